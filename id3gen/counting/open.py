"""Opening training data: read into memory, or counted where it lives."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from id3gen.counting.histograms import HistogramSource
from id3gen.counting.in_memory import MemorySource
from id3gen.engines.connection import connect, dialect_of
from id3gen.options import ReadOptions
from id3gen.progress import progress
from id3gen.schema.memory_profile import read_table
from id3gen.sources import files, memory
from id3gen.sources.database import relation

TOO_LARGE = "The table is too large for memory, so it was counted in place, as by --in-database."


@contextmanager
def open_source(
    data: Any, reading: ReadOptions, *, classic: bool = False, in_database: bool = False
) -> Iterator[HistogramSource]:
    """The histograms of any training data, for as long as the block lasts."""
    asked = in_database or hasattr(type(data), "sparkSession")
    if not asked and _fits(data, reading):
        yield MemorySource(read_table(data, reading), classic)
        return
    # Imported only here, so that a small run starts quickly.
    from id3gen.counting.in_database import open_table
    from id3gen.sources.in_place import place_of

    with place_of(data, reading) as (engine, rows):
        with progress("Examining the columns"):
            source = open_table(engine, rows, reading, classic)
        if not asked:
            source.schema = replace(source.schema, notes=(*source.schema.notes, TOO_LARGE))
        yield source


def _fits(data: Any, reading: ReadOptions) -> bool:
    if dialect_of(data):
        with connect(data) as db, progress("Counting the rows"):
            rows = relation(db, reading)
            most = int(memory.available_bytes() / memory.CELL_BYTES / len(rows.fields))
            head = f"(SELECT 1 AS one FROM {rows.sql} LIMIT {most}) AS head"
            return bool(db.rows(f"SELECT COUNT(*) FROM {head}")[0][0] < most)
    if not isinstance(data, str | os.PathLike):
        return True
    fits = (
        sum(map(memory.estimated_footprint, files.matching(os.fspath(data))))
        <= memory.available_bytes()
    )
    if not fits and not find_spec("duckdb"):
        raise memory.too_large("Run pip install duckdb, and give")
    return fits
