"""Opening training data: read into memory, or counted where it lives."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from id3gen.learn.arrays import Arrays
from id3gen.learn.counts import Source
from id3gen.read import files, memory
from id3gen.read.connect import connect, dialect_of
from id3gen.read.database import relation
from id3gen.read.progress import progress
from id3gen.read.table import Reading
from id3gen.read.typed import read_table

TOO_LARGE = "The table is too large for memory, so it was counted in place, as by --in-database."


@contextmanager
def open_source(
    data: Any, reading: Reading, *, classic: bool = False, in_database: bool = False
) -> Iterator[Source]:
    """The counts of any training data, for as long as the block lasts."""
    asked = in_database or hasattr(type(data), "sparkSession")
    if not asked and _fits(data, reading):
        yield Arrays(read_table(data, reading), classic)
        return
    from id3gen.remote.places import place_of
    from id3gen.remote.table import open_table

    with place_of(data, reading) as (engine, rows):
        with progress("Examining the columns"):
            source = open_table(engine, rows, reading, classic)
        if not asked:
            source.schema = replace(source.schema, notes=(*source.schema.notes, TOO_LARGE))
        yield source


def _fits(data: Any, reading: Reading) -> bool:
    if dialect_of(data):
        with connect(data) as db, progress("Counting the rows"):
            rows = relation(db, reading)
            most = int(memory.room() / memory.CELL_BYTES / len(rows.fields))
            head = f"(SELECT 1 AS one FROM {rows.sql} LIMIT {most}) AS head"
            return bool(db.rows(f"SELECT COUNT(*) FROM {head}")[0][0] < most)
    if not isinstance(data, str | os.PathLike):
        return True
    fits = sum(map(memory.foreseen, files.matching(os.fspath(data)))) <= memory.room()
    if not fits and not find_spec("duckdb"):
        raise memory.too_large("Run pip install duckdb, and give")
    return fits
