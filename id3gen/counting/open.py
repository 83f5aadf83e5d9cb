"""Opening training data: read into memory, or counted where it lives."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from id3gen.counting.histograms import HistogramSource
from id3gen.counting.in_memory import MemorySource
from id3gen.options import ReadOptions
from id3gen.progress import progress
from id3gen.schema.memory_profile import read_table
from id3gen.sources import files, memory
from id3gen.sources.database import OpenTable, is_database, open_database

TOO_LARGE = "The table is too large for memory, so it was counted in place, as by --in-database."


@contextmanager
def open_source(
    data: Any, reading: ReadOptions, *, classic: bool = False, in_database: bool = False
) -> Iterator[HistogramSource]:
    """The histograms of any training data, for as long as the block lasts."""
    asked = in_database or hasattr(type(data), "sparkSession")
    with ExitStack() as stack:
        if is_database(data):
            data = stack.enter_context(open_database(data, reading))
        if not asked and _fits(data):
            in_memory = MemorySource(read_table(data, reading), classic)
            stack.close()  # learning needs no connection
            yield in_memory
            return
        # Imported only here, so that a small run starts quickly.
        from id3gen.counting.in_database import open_table
        from id3gen.sources.in_place import place_of

        engine, rows = stack.enter_context(place_of(data, reading))
        with progress("Examining the columns"):
            source = open_table(engine, rows, reading, classic)
        if not asked:
            source.schema = replace(source.schema, notes=(*source.schema.notes, TOO_LARGE))
        yield source


def _fits(data: Any) -> bool:
    if isinstance(data, OpenTable):
        with progress("Counting the rows"):
            return data.has_fewer_cells(memory.available_bytes() / memory.CELL_BYTES)
    if not isinstance(data, str | os.PathLike):
        return True
    fits = (
        sum(map(memory.estimated_footprint, files.matching(os.fspath(data))))
        <= memory.available_bytes()
    )
    if not fits and not find_spec("duckdb"):
        raise memory.too_large("Run pip install duckdb, and give")
    return fits
