"""Excel, Parquet, JSON and ARFF files, each through its own library."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

import pyarrow as pa

from id3gen.errors import Id3genError, unknown_name
from id3gen.model import saved
from id3gen.options import ReadOptions
from id3gen.sources import limits
from id3gen.sources.arrow import column_of, is_text
from id3gen.sources.column_names import match
from id3gen.sources.files import size_of
from id3gen.sources.objects import from_arrow, from_columns, from_grid, from_object
from id3gen.sources.sheet import Sheet

PARQUET_BATCH = 1 << 17


def read_parquet(stream: IO[bytes], whole: bool) -> Iterator[Sheet]:
    """A file in batches, or `whole`, with its text left coded as the file holds it."""
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 20)
        # pandas saves a frame's index as a last column, where it would pass for the target.
        fields = [f for f in file.schema_arrow if not f.name.startswith("__index_level_")]
        names, rows = [field.name for field in fields], file.metadata.num_rows
        limits.check("columns", len(names))
        if whole or not rows:
            texts = [field.name for field in fields if is_text(field.type) and rows]
            sheet = from_arrow(pa.parquet.ParquetFile(stream, read_dictionary=texts).read(names))
            yield replace(sheet, categories=sheet.categories.difference(texts))
        else:
            for batch in file.iter_batches(PARQUET_BATCH, columns=names):
                yield from_arrow(pa.Table.from_batches([batch]))
    except (pa.ArrowException, OSError) as error:
        raise Id3genError(f"The Parquet file is damaged: {error}") from error


def read_workbook(stream: IO[bytes], reading: ReadOptions) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_size(stream)
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        names = book.sheet_names
        if reading.sheet is not None:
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
    chosen = [f"Read sheet {name!r}, of {len(grids)}; --sheet picks another."] * (len(grids) > 1)
    return replace(sheet, notes=(*chosen, *sheet.notes))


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


def read_json(text: str, no_header: bool) -> Sheet:
    """An array of records or of rows, an object that holds one, or a record on each line."""
    decoder, space, values, end = json.JSONDecoder(), re.compile(r"\s*"), [], 0
    try:
        while (start := space.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            value, end = decoder.raw_decode(text, start)
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise Id3genError(f"The file is not valid JSON: {error}.") from error
    if values in ([], [[]]):
        raise Id3genError("The file is empty. It needs at least one row.")
    data: Any = values[0] if len(values) == 1 else values
    if isinstance(data, dict):
        if saved.MARK in data:
            raise Id3genError(
                "That is a saved model, where a table is needed. "
                "To use the model, give its file's name to compile, or to id3gen.load."
            )
        if isinstance(data.get("data"), list) and _is_grid([data.get("columns"), *data["data"]]):
            data = [data["columns"], *data["data"]]  # pandas' orient="split"
        elif len(tables := [v for v in data.values() if _are(dict, v)]) == 1:
            data = tables[0]
    if _is_grid(data):
        return from_grid(data, no_header)
    if not (isinstance(data, dict) or _are(dict, data)):
        raise Id3genError("The JSON holds no table. Give an array with one object for each row.")
    return from_object(data)


def _are(kind: type, items: Any) -> bool:
    return isinstance(items, list) and set(map(type, items)) == {kind}


def _is_grid(rows: Any) -> bool:
    return _are(list, rows) and len(set(map(len, rows))) == 1


def read_arff(text: str) -> Sheet:
    import arff

    # liac-arff has no dates, and cuts the fractions that Weka allows in an integer attribute.
    declared = r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)"""
    text = re.sub(declared + r"date\b.*", r"\1string", text)
    text = re.sub(declared + r"integer\b", r"\1numeric", text)
    try:
        parsed = arff.loads(text)
    except (arff.ArffException, ValueError) as error:
        raise Id3genError(f"The file is not valid ARFF: {error}") from error
    kinds = dict(parsed["attributes"])
    columns = [column_of([row[i] for row in parsed["data"]]) for i in range(len(kinds))]
    nominal = frozenset(name for name, kind in kinds.items() if isinstance(kind, list))
    return from_columns(kinds, columns, categories=nominal, typed=False)
