"""Any source to its cells: the one way in, for every command and the library."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import IO, Any

import pyarrow as pa

from id3gen.read import files, formats
from id3gen.read.delimited import read_delimited
from id3gen.read.objects import from_object
from id3gen.read.table import Reading, Sheet

WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def load(data: Any, reading: Reading) -> Sheet:
    """A whole table, from a path, `-` for standard input, a DataFrame, or lists and dicts."""
    first, *rest = batches(data, reading)
    if not rest:
        return first
    return replace(first, cells=pa.concat_tables([sheet.cells for sheet in (first, *rest)]))


def batches(data: Any, reading: Reading, only: Sequence[str] = ()) -> Iterator[Sheet]:
    """A table in one or more runs of rows. CSV and Parquet files are never held whole.

    Columns that are not among `only` may be absent.
    """
    if isinstance(data, str | os.PathLike):
        sheets = _from_file(os.fspath(data), reading)
    else:
        sheets = iter([data if isinstance(data, Sheet) else from_object(data, only)])
    offset = 0
    for sheet in sheets:
        decimal, missing = reading.decimal or sheet.decimal, (*sheet.missing, *reading.missing)
        yield replace(sheet, decimal=decimal, missing=missing, offset=sheet.offset + offset)
        offset += sheet.cells.num_rows


def _from_file(path: str, reading: Reading) -> Iterator[Sheet]:
    with files.opened(path) as stream, files.progress(stream) as show:
        magic = files.peek(stream, 5)
        if magic == b"PAR1\x15":
            sheets = formats.read_parquet(stream)
        elif magic.startswith(WORKBOOKS):
            sheets = iter([formats.read_workbook(stream, reading)])
        else:
            sheets = _from_text(stream, PurePath(path.lower().removesuffix(".gz")).suffix, reading)
        for sheet in sheets:
            show()
            yield sheet


def _from_text(stream: IO[bytes], suffix: str, reading: Reading) -> Iterator[Sheet]:
    encoding = reading.encoding or files.detect_encoding(stream)
    plain = encoding.lower() in ("utf-8", "utf-8-sig", "ascii")
    notes = () if plain else (f"Read as {encoding} text; --encoding overrules that.",)
    with files.decoded(stream, encoding) as text:
        start = text.read(1 << 16)
        text.seek(0)
        if suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\s*(\[\s*)?\{\s*"', start):
            sheets = iter([formats.read_json(text.read())])
        elif suffix == ".arff" or re.search(r"(?im)^@relation\s", start):
            sheets = iter([formats.read_arff(text.read())])
        else:
            sheets = read_delimited(text, reading.no_header)
        for sheet in sheets:
            yield replace(sheet, notes=notes + sheet.notes, encoding=encoding)
