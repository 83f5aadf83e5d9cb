"""Excel workbooks, through calamine."""

import re
import zipfile
import zlib
from dataclasses import replace
from typing import IO, Any

from id3gen.errors import Id3genError, unknown_name
from id3gen.options import ReadOptions
from id3gen.sources import limits
from id3gen.sources.column_names import match
from id3gen.sources.files import size_of
from id3gen.sources.objects import from_grid
from id3gen.sources.sheet import Sheet


def read_workbook(stream: IO[bytes], reading: ReadOptions) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _check_size(stream)
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        names = book.sheet_names
        if reading.sheet is None:
            sheets = book.sheets_metadata
            names = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible] or names
        else:
            if (found := match(str(reading.sheet), names)) is None:
                raise unknown_name("sheet", reading.sheet, names)
            names = [found]
        grids = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in names
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise Id3genError(
            f"The file is not a workbook that can be read ({error}). "
            "Unzip it, or save it again as .xlsx without a password."
        ) from error
    name = max(grids, key=lambda name: _likeness(grids[name], reading.target))
    sheet = from_grid(grids[name], reading.no_header)
    if reading.sheet is not None or len(book.sheet_names) == 1:
        return sheet
    note = f"Read sheet {name!r}, of {len(book.sheet_names)}; --sheet picks another."
    return replace(sheet, notes=(note, *sheet.notes))


def _likeness(grid: list[list[Any]], target: str | None) -> tuple[bool, int]:
    """How much a sheet is like the table: it has the target as a column, and the most cells."""
    top = ([str(cell) for cell in row if cell != ""] for row in grid[:20])
    named = target is not None and any(len(r) > 2 and match(str(target), r) for r in top)
    return named, sum(len(row) - row.count("") for row in grid)


def _check_size(stream: IO[bytes]) -> None:
    """calamine fills a sheet's whole rectangle, so one far cell would exhaust memory."""
    if not zipfile.is_zipfile(stream):
        return
    with zipfile.ZipFile(stream) as archive:
        limits.check_unpacked(sum(part.file_size for part in archive.infolist()), size_of(stream))
        for name in (name for name in archive.namelist() if "worksheets/" in name):
            xml = archive.read(name)
            # Cells that only carry a style close themselves, and calamine ignores them.
            far = set(re.findall(rb' r="([A-Z]{2,3})\d+"[^>]*(?<!/)>', xml))
            width = max((_column_number(letters) for letters in far), default=26)
            last = xml.rfind(b' r="', 0, max(xml.rfind(b"</c>"), 0))
            height = re.compile(rb' r="[A-Z]*(\d+)').match(xml, max(last, 0))
            limits.check(
                "cells in a sheet", width * int(height[1] if height else 0), "The workbook"
            )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
