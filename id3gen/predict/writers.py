"""Writing a scored table, a batch at a time, with its cells as they came."""

import codecs
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from datetime import date, datetime, time
from itertools import chain
from math import isfinite
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from id3gen.errors import Id3genError
from id3gen.progress import progress
from id3gen.sources.arrow import each, holds, joined, strings, texts_of
from id3gen.sources.files import is_utf8
from id3gen.sources.sheet import Sheet

Writer = Callable[[BinaryIO, Sheet, Iterable[pa.Table]], None]


def writer_for(path: Path | None) -> Writer:
    """The writer that a file's extension asks for; CSV without one."""
    suffix = path.suffix.lower() if path else ""
    if suffix and suffix not in WRITERS:
        raise Id3genError(f"Cannot write a table as {suffix}. Choose from: {', '.join(WRITERS)}.")
    return WRITERS[suffix or ".csv"]


def write(sheets: Iterator[Sheet], writer: Writer, stream: BinaryIO) -> list[str]:
    """Write the batches that `predict.scored` gives, and return the lines of a summary."""
    rows = marked = 0
    remarks: dict[str, None] = {}

    def tables() -> Iterator[pa.Table]:
        nonlocal rows, marked
        for sheet in chain([first], sheets):
            notes = sheet.cells.column(-1)
            rows, marked = rows + len(notes), marked + len(notes) - notes.null_count
            remarks.update(dict.fromkeys(sheet.notes))
            report(f"{rows:,} rows")
            yield sheet.cells

    # Rows that scroll past on a terminal are their own progress.
    with nullcontext(lambda _: None) if stream.isatty() else progress("Scoring") as report:
        first = next(sheets)
        writer(stream, first, tables())
    if not rows and not first.dialect:  # a query may well find nothing, but a file is cut short
        raise Id3genError("The table has no rows to score: nothing follows its header.")
    met = f"; {marked:,} met a missing or new value (see {first.header[-1]!r})" if marked else ""
    return [*remarks, f"Scored {rows:,} row{'s' * (rows != 1)}{met}."]


def _rows(table: pa.Table) -> Iterator[tuple[Any, ...]]:
    columns = (
        c.cast(c.type.value_type) if pa.types.is_dictionary(c.type) else c for c in table.columns
    )
    return zip(*(column.to_pylist() for column in columns), strict=True)


def _csv(stream: BinaryIO, first: Sheet, tables: Iterable[pa.Table]) -> None:
    # Semicolons stay, since they tell a spreadsheet that commas are decimal marks.
    _delimited(stream, first, tables, ";" if first.separator == ";" else ",")


def _tsv(stream: BinaryIO, first: Sheet, tables: Iterable[pa.Table]) -> None:
    _delimited(stream, first, tables, "\t")


def _delimited(stream: BinaryIO, first: Sheet, tables: Iterable[pa.Table], mark: str) -> None:
    if not is_utf8(first.encoding) or first.encoding.lower().endswith("sig"):
        stream.write(codecs.BOM_UTF8 * stream.seekable())  # Excel needs it to read UTF-8
    stream.write(_lines([pa.chunked_array([strings([name])]) for name in first.header], mark))
    stream.writelines(_lines(table.columns, mark) for table in tables)


def _lines(columns: Sequence[pa.ChunkedArray], mark: str) -> bytes:
    """Rows as CSV, quoted where they must be. Arrow's writer quotes either every text or none."""
    separator, quote, newline, nothing = strings([mark, '"', "\n", ""], [True] * 4)

    def field(column: pa.ChunkedArray) -> pa.ChunkedArray:
        texts, special = texts_of(column), f'"\r\n{mark}'
        if not holds(texts, special):
            return texts
        inner = pc.replace_substring(texts, '"', '""')
        quoted = pc.binary_join_element_wise(quote, inner, quote, nothing)
        return pc.if_else(pc.match_substring_regex(texts, f"[{special}]"), quoted, texts)

    *fields, last = each(field, columns, len(columns[0]))
    last = pc.binary_join_element_wise(last, newline, nothing, null_handling="replace")
    rows = pc.binary_join_element_wise(*fields, last, separator, null_handling="replace")
    return b"".join(map(joined, rows.chunks))


def _parquet(stream: BinaryIO, first: Sheet, tables: Iterable[pa.Table]) -> None:
    import pyarrow.parquet

    # Without Arrow's schema, text that was only stored as a dictionary reads back as text.
    with pyarrow.parquet.ParquetWriter(
        stream, first.cells.schema, store_schema=first.typed
    ) as file:
        for table in tables:
            file.write_table(table)


def _records(tables: Iterable[pa.Table]) -> Iterator[bytes]:
    for table in tables:
        names = table.column_names
        for row in _rows(table):
            cells = (
                c if not isinstance(c, float) or isfinite(c) else None if c != c else str(c)
                for c in row
            )
            record = dict(zip(names, cells, strict=True))
            yield json.dumps(record, ensure_ascii=False, default=str).encode()


def _jsonl(stream: BinaryIO, first: Sheet, tables: Iterable[pa.Table]) -> None:
    stream.writelines(record + b"\n" for record in _records(tables))


def _json(stream: BinaryIO, first: Sheet, tables: Iterable[pa.Table]) -> None:
    stream.write(b"[")
    stream.writelines(b"," * bool(i) + b"\n" + r for i, r in enumerate(_records(tables)))
    stream.write(b"\n]\n")


def _xlsx(stream: BinaryIO, first: Sheet, tables: Iterable[pa.Table]) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(stream, {"constant_memory": True, "remove_timezone": True}) as book:
        page = book.add_worksheet()
        page.freeze_panes(1, 0)
        styles = {kind: book.add_format({"num_format": style}) for kind, style in _TIMES.items()}
        for number, row in enumerate(
            chain([first.header], chain.from_iterable(map(_rows, tables)))
        ):
            for position, cell in enumerate(row):
                if _write_cell(page, (number, position), cell, styles):
                    raise Id3genError(
                        f"Row {number + 1:,} is past Excel's limits: 1,048,576 rows, 16,384 "
                        "columns, 32,767 characters in a cell. Write .csv or .parquet instead."
                    )


def _write_cell(page: Any, at: tuple[int, int], cell: Any, styles: dict[type, Any]) -> int:
    """Write by type, never by content, so that no text becomes a formula. Nonzero if it is cut."""
    if cell is None or cell != cell:
        return 0
    if isinstance(cell, bool):
        return int(page.write_boolean(*at, cell))
    if (isinstance(cell, float) and isfinite(cell)) or (isinstance(cell, int) and abs(cell) < 1e15):
        return int(page.write_number(*at, cell))
    if type(cell) in styles:
        return int(page.write_datetime(*at, cell, styles[type(cell)]))
    return int(page.write_string(*at, str(cell)))


_TIMES = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}
WRITERS: dict[str, Writer] = {
    ".csv": _csv,
    ".tsv": _tsv,
    ".xlsx": _xlsx,
    ".parquet": _parquet,
    ".json": _json,
    ".jsonl": _jsonl,
}
