"""Writing a scored table, a batch at a time, with its cells as they came."""

import codecs
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import chain
from math import isfinite, isnan
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from id3gen.errors import Id3genError
from id3gen.progress import progress
from id3gen.sources.arrow import (
    contains_any,
    map_on_threads,
    python_values,
    strings,
    texts_of,
    utf8_bytes,
)
from id3gen.sources.files import is_utf8
from id3gen.sources.sheet import Sheet

Writer = Callable[[BinaryIO, Sheet, Iterable[pa.Table]], None]
"""Writes batches to a stream. The sheet is the first batch, which gives the header and format."""


def writer_for(path: Path | None) -> Writer:
    """The writer that a file's extension asks for; CSV without one."""
    suffix = path.suffix.lower() if path else ""
    if suffix and suffix not in WRITERS:
        raise Id3genError(f"Cannot write a table as {suffix}. Choose from: {', '.join(WRITERS)}.")
    return WRITERS[suffix or ".csv"]


def write(sheets: Iterator[Sheet], writer: Writer, stream: BinaryIO) -> list[str]:
    """Write the batches that `scoring.scored` gives, and return the lines of a summary."""
    totals = _Totals()
    # Rows that scroll past on a terminal are their own progress.
    with nullcontext(lambda _: None) if stream.isatty() else progress("Scoring") as report:
        first = next(sheets)
        writer(stream, first, totals.count(chain([first], sheets), report))
    if not totals.rows and not first.dialect:  # a query may find nothing, but a file is cut short
        raise Id3genError("The table has no rows to score: nothing follows its header.")
    return totals.lines(note_column=first.header[-1])


@dataclass
class _Totals:
    """What has gone by on the way to a writer."""

    rows: int = 0
    noted_rows: int = 0
    remarks: list[str] = field(default_factory=list)

    def count(self, sheets: Iterable[Sheet], report: Callable[[str], None]) -> Iterator[pa.Table]:
        for sheet in sheets:
            notes = sheet.cells.column(-1)
            self.rows += len(notes)
            self.noted_rows += len(notes) - notes.null_count
            self.remarks = list(dict.fromkeys([*self.remarks, *sheet.notes]))
            report(f"{self.rows:,} rows")
            yield sheet.cells

    def lines(self, note_column: str) -> list[str]:
        scored = "Scored 1 row" if self.rows == 1 else f"Scored {self.rows:,} rows"
        if self.noted_rows:
            scored += f"; {self.noted_rows:,} met a missing or new value (see {note_column!r})"
        return [*self.remarks, f"{scored}."]


def _rows(table: pa.Table) -> Iterator[tuple[Any, ...]]:
    columns = [
        column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
        for column in table.columns
    ]
    return zip(*map(python_values, columns), strict=True)


def _csv(stream: BinaryIO, first: Sheet, tables: Iterable[pa.Table]) -> None:
    # Semicolons stay, since they tell a spreadsheet that commas are decimal marks.
    _delimited(stream, first, tables, ";" if first.separator == ";" else ",")


def _tsv(stream: BinaryIO, first: Sheet, tables: Iterable[pa.Table]) -> None:
    _delimited(stream, first, tables, "\t")


def _delimited(stream: BinaryIO, first: Sheet, tables: Iterable[pa.Table], mark: str) -> None:
    was_plain_utf8 = is_utf8(first.encoding) and not first.encoding.lower().endswith("sig")
    if not was_plain_utf8 and stream.seekable():  # a file, not a pipe
        stream.write(codecs.BOM_UTF8)  # Excel needs it to read UTF-8
    stream.write(_lines([pa.chunked_array([strings([name])]) for name in first.header], mark))
    stream.writelines(_lines(table.columns, mark) for table in tables)


def _lines(columns: Sequence[pa.ChunkedArray], mark: str) -> bytes:
    """Rows as CSV, quoted where they must be. Arrow's writer quotes either every text or none."""
    separator, quote, newline, nothing = strings([mark, '"', "\n", ""], [True] * 4)

    def escaped(column: pa.ChunkedArray) -> pa.ChunkedArray:
        texts, special = texts_of(column), f'"\r\n{mark}'
        if not contains_any(texts, special):
            return texts
        inner = pc.replace_substring(texts, '"', '""')
        quoted = pc.binary_join_element_wise(quote, inner, quote, nothing)
        return pc.if_else(pc.match_substring_regex(texts, f"[{special}]"), quoted, texts)

    *fields, last = map_on_threads(escaped, columns, len(columns[0]))
    last = pc.binary_join_element_wise(last, newline, nothing, null_handling="replace")
    rows = pc.binary_join_element_wise(*fields, last, separator, null_handling="replace")
    return b"".join(map(utf8_bytes, rows.chunks))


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
            cells = [_json_number(cell) if isinstance(cell, float) else cell for cell in row]
            record = dict(zip(names, cells, strict=True))
            yield json.dumps(record, ensure_ascii=False, default=str).encode()


def _json_number(number: float) -> float | str | None:
    """JSON has no NaN and no infinity."""
    if isfinite(number):
        return number
    return None if isnan(number) else str(number)


def _jsonl(stream: BinaryIO, first: Sheet, tables: Iterable[pa.Table]) -> None:
    stream.writelines(record + b"\n" for record in _records(tables))


def _json(stream: BinaryIO, first: Sheet, tables: Iterable[pa.Table]) -> None:
    stream.write(b"[")
    for index, record in enumerate(_records(tables)):
        stream.write((b",\n" if index else b"\n") + record)
    stream.write(b"\n]\n")


def _xlsx(stream: BinaryIO, first: Sheet, tables: Iterable[pa.Table]) -> None:
    from id3gen.predict.spreadsheet import write_workbook

    rows = (row for table in tables for row in _rows(table))
    # Only a source that cannot tell the text "1" from the number 1 has numbers among its texts.
    write_workbook(stream, first.header, rows, None if first.typed else first.decimal or ".")


WRITERS: dict[str, Writer] = {
    ".csv": _csv,
    ".tsv": _tsv,
    ".xlsx": _xlsx,
    ".parquet": _parquet,
    ".json": _json,
    ".jsonl": _jsonl,
}
