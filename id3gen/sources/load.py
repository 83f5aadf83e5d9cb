"""Any source to its cells: the one way in, for every command and the library."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf
from pathlib import PurePath
from typing import IO, Any

import pyarrow as pa

from id3gen.errors import Id3genError
from id3gen.options import ReadOptions
from id3gen.progress import progress
from id3gen.sources import files, memory
from id3gen.sources.arff import read_arff
from id3gen.sources.arrow import contains_any
from id3gen.sources.boosters import check_not_booster
from id3gen.sources.database import is_database, read_database
from id3gen.sources.delimited import NotPlainError, read_delimited
from id3gen.sources.encoding import detect_encoding
from id3gen.sources.json_table import read_json
from id3gen.sources.numbers import table_mark
from id3gen.sources.objects import from_object
from id3gen.sources.parquet import read_parquet
from id3gen.sources.sheet import Sheet
from id3gen.sources.workbook import read_workbook

WORKBOOKS = (files.ZIP, b"\xd0\xcf\x11\xe0")


def load(data: Any, reading: ReadOptions, *, to_learn: bool = False) -> Sheet:
    """A whole table, from a path, `-` for standard input, a DataFrame, or lists and dicts.

    Cells that are only `to_learn` from need not be given back, so they are held in quicker forms.
    """
    try:
        sheets = _gather(data, reading, to_learn, quick=to_learn)
    except NotPlainError:
        sheets = _gather(data, reading, to_learn, quick=False)
    first, cells = sheets[0], pa.concat_tables([sheet.cells for sheet in sheets])
    # The first batch may not speak for the rest, if there is any sign of a decimal comma.
    unsure = len(sheets) > 1 and first.separator and not reading.decimal
    if unsure and (
        first.separator == ";" or any(contains_any(column, ",") for column in cells.columns)
    ):
        first = replace(first, decimal=table_mark(cells))
    return replace(first, cells=cells)


def _gather(data: Any, reading: ReadOptions, to_learn: bool, quick: bool) -> list[Sheet]:
    sheets = []
    bytes_left = (
        memory.available_bytes() if to_learn and isinstance(data, str | os.PathLike) else inf
    )
    with progress("Reading") as report:
        for sheet in batches(data, reading, quick=quick):
            sheets.append(sheet)
            bytes_left -= memory.footprint(sheet.cells)
            if bytes_left < 0:
                raise memory.too_large()
            report(f"{sheet.offset + sheet.cells.num_rows:,} rows")
    return sheets


def batches(
    data: Any, reading: ReadOptions, only: Sequence[str] = (), *, quick: bool = False
) -> Iterator[Sheet]:
    """A table in one or more runs of rows. CSV and Parquet files are never held whole.

    Columns that are not among `only` may be absent. `quick` is for `load`, which can start again.
    """
    if is_database(data):
        sheets = read_database(data, reading)
    elif reading.table or reading.query:
        raise Id3genError("--table and --query choose rows of a database, and the data is none.")
    elif isinstance(data, str | os.PathLike):
        sheets = _from_files(files.matching(os.fspath(data)), reading, quick)
    else:
        sheets = iter([data if isinstance(data, Sheet) else from_object(data, only)])
    offset, decimal = 0, reading.decimal
    for sheet in sheets:
        if not offset and not decimal:
            decimal = sheet.decimal or (table_mark(sheet.cells) if sheet.separator else None)
        missing = (*sheet.missing, *reading.missing)
        is_given = sheet.decimal_is_given or reading.decimal is not None
        sheet = replace(sheet, decimal=decimal, decimal_is_given=is_given)
        yield replace(sheet, missing=missing, offset=sheet.offset + offset)
        offset += sheet.cells.num_rows


def _from_files(paths: Sequence[str], reading: ReadOptions, quick: bool) -> Iterator[Sheet]:
    """The parts of one table, each held as the first is."""
    quick = quick and len(paths) == 1 and os.path.isfile(paths[0])  # a pipe cannot start again
    schema = None
    for path in paths:
        for sheet in _from_file(path, reading, quick):
            if schema is None:
                schema = sheet.cells.schema
            if sheet.cells.schema != schema:
                try:
                    sheet = replace(sheet, cells=sheet.cells.cast(schema))
                except (ValueError, pa.ArrowException) as error:
                    raise Id3genError(f"{path} has other columns than {paths[0]}.") from error
            yield sheet


def _from_file(path: str, reading: ReadOptions, quick: bool) -> Iterator[Sheet]:
    with files.opened(path) as stream:
        start = files.peek(stream, 1024)
        check_not_booster(start)
        if start.startswith(b"PAR1\x15"):
            yield from read_parquet(stream, quick)
        elif start.startswith(WORKBOOKS):
            yield read_workbook(stream, reading)
        else:
            suffix = PurePath(path.lower().removesuffix(".gz")).suffix
            yield from _from_text(stream, suffix, reading, quick)


def _from_text(raw: IO[bytes], suffix: str, reading: ReadOptions, quick: bool) -> Iterator[Sheet]:
    encoding = reading.encoding or detect_encoding(raw)
    with files.in_utf8(raw, encoding) as stream:
        start = stream.read(1 << 16)
        stream.seek(-len(start), os.SEEK_CUR)
        if suffix in (".json", ".jsonl", ".ndjson") or re.match(rb'\s*(\[\s*)?\{\s*"', start):
            sheets = iter([read_json(stream.read().decode(), reading.no_header)])
        elif suffix == ".arff" or re.search(rb"(?im)^@relation\s", start):
            sheets = iter([read_arff(stream.read().decode())])
        else:
            numbers = quick and not (reading.categorical or reading.missing)
            sheets = read_delimited(stream, reading.no_header, numbers)
        note = f"Read as {encoding} text; --encoding overrules that."
        notes = () if files.is_utf8(encoding) else (note,)
        for sheet in sheets:
            yield replace(sheet, notes=notes + sheet.notes, encoding=encoding)
