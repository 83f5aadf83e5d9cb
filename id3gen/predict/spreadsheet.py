"""A table as an Excel workbook, in which numbers are numbers and no text becomes a formula."""

import io
import re
import tempfile
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from functools import cache
from itertools import chain
from math import isfinite
from typing import Any, BinaryIO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from id3gen.errors import Id3genError
from id3gen.model.cells import Mark

TIME_FORMATS = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}
FIRST_DAY = date(1900, 3, 1)  # Excel has no days before 1900, and takes that for a leap year
EXACT_BELOW = 1e15  # Excel shows 15 digits, so a longer integer is written as text
# 007, +44 and 12E3 are more often codes than numbers.
NUMBERS = {
    mark: re.compile(rf"-?(?:0|[1-9][0-9]*)(?:[{mark}]([0-9]+))?([eE][-+][0-9]{{1,3}})?")
    for mark in ".,"
}


class _AllDigits(float):
    """xlsxwriter formats a number to 16 digits, and a double can need 17."""

    def __format__(self, spec: str) -> str:
        return repr(float(self)).removesuffix(".0")


def write_workbook(
    stream: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[Any]], mark: Mark | None
) -> None:
    """Write one sheet. With a decimal `mark`, text that is a plain number becomes that number."""
    packed = io.BytesIO()  # a zip file that fails to close tries again, noisily, at exit
    with tempfile.TemporaryDirectory(prefix="id3gen-") as scratch:
        options = {"constant_memory": True, "remove_timezone": True, "tmpdir": scratch}
        book = xlsxwriter.Workbook(packed, options)
        page = _Page(book)
        for number, row in enumerate(chain([header], rows)):
            for position, cell in enumerate(row):
                if page.write(number, position, cell, mark if number else None) != 0:
                    raise Id3genError(
                        f"Row {number + 1:,} is past Excel's limits: 1,048,576 rows, 16,384 "
                        "columns, 32,767 characters in a cell. Write .csv or .parquet instead."
                    )
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError
    stream.write(packed.getbuffer())


class _Page:
    def __init__(self, book: Any) -> None:
        self.sheet = book.add_worksheet()
        self.sheet.freeze_panes(1, 0)
        self.style = cache(lambda code: book.add_format({"num_format": code}))

    def write(self, row: int, column: int, cell: Any, mark: Mark | None) -> Any:
        """Write a cell by its type. Nonzero if it does not fit."""
        if cell is None or cell != cell:  # NaN of any type
            return 0
        if isinstance(cell, str):
            return self._write_text(row, column, cell, mark)
        if isinstance(cell, bool):
            return self.sheet.write_boolean(row, column, cell)
        if isinstance(cell, float) and isfinite(cell):
            return self.sheet.write_number(row, column, _AllDigits(cell))
        if isinstance(cell, int | Decimal):
            return self._write_text(row, column, str(cell), ".")
        if isinstance(cell, date) and cell.toordinal() < FIRST_DAY.toordinal():
            return self.sheet.write_string(row, column, str(cell))
        for kind in (datetime, date, time):
            if isinstance(cell, kind):
                return self.sheet.write_datetime(row, column, cell, self.style(TIME_FORMATS[kind]))
        return self.sheet.write_string(row, column, str(cell))

    def _write_text(self, row: int, column: int, text: str, mark: Mark | None) -> Any:
        found = NUMBERS[mark].fullmatch(text) if mark else None
        if not found or (value := _exact(text.replace(",", "."))) is None:
            return self.sheet.write_string(row, column, text)
        decimals, exponent = found.groups()
        style = None
        if decimals and decimals.endswith("0") and not exponent:  # 1.10 is not to show as 1.1
            style = self.style("0." + "0" * len(decimals))
        return self.sheet.write_number(row, column, value, style)


def _exact(text: str) -> float | None:
    """The number, unless a spreadsheet would lose some of its digits."""
    value = float(text)
    if abs(value) >= EXACT_BELOW:
        return None
    if len(text) <= 15 and value:
        return value
    return _AllDigits(value) if Decimal(repr(value)) == Decimal(text) else None
