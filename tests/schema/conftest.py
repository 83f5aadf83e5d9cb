"""Every test of the reader runs twice: on a table in memory, and on one counted in place."""

import csv
from typing import NamedTuple

import numpy as np
import pytest

from id3gen.counting.open import open_source
from id3gen.engines.scans import numbers
from id3gen.options import ReadOptions
from id3gen.schema.memory_profile import read_table
from id3gen.schema.reader import decide_table
from id3gen.schema.sql_profile import SqlProfile
from id3gen.schema.table import Schema
from id3gen.sources.in_place import place_of


class Result(NamedTuple):
    schema: Schema
    cells: tuple  # for each column, its numbers or its categories' codes
    labels: list
    weights: list | None


def in_memory(data, options):
    table = read_table(data, options)
    weights = None if table.weights is None else table.weights.tolist()
    return Result(table.schema, table.cells, table.labels.tolist(), weights)


def in_place(data, options):
    """Fetch what the SQL that counting uses makes of each row. DuckDB keeps a file's order."""
    with open_source(data, options, in_database=True) as source:
        asked = [each.name if each.bins else each.sql for each in source.groupings]
        labels, *found = source.engine.run(f"SELECT {', '.join(['y', *asked])} FROM {source.rows}")
    cells = []
    for grouping, column in zip(source.groupings, found, strict=True):
        if grouping.by == "text":
            cells.append(grouping.cells_of_values({"t": column}, np.arange(len(column))))
        else:
            cells.append(numbers(column))
    weights = weights_in_place(data, options) if options.weight_column else None
    return Result(source.schema, tuple(cells), labels.tolist(), weights)


def weights_in_place(data, options):
    """The weights as they were read, before counting scales them."""
    with place_of(data, options) as (engine, relation):
        weight = decide_table(SqlProfile.of(engine, relation, options), options).weight
        return engine.run(f"SELECT {weight.number} FROM {weight.rows}")[0].tolist()


READERS = {"in_memory": in_memory, "in_place": in_place}


@pytest.fixture(params=READERS)
def read_data(request):
    """Read a file, a frame or a dictionary of columns."""
    return lambda data, **options: READERS[request.param](data, ReadOptions(**options))


@pytest.fixture
def read(read_data, tmp_path):
    """Save columns as a CSV file, with a plain feature and label unless given, and read it."""

    def run(columns, /, separator=",", **options):
        rows = len(next(iter(columns.values())))
        columns = {**columns, "plain": ["p", "p", "q"] * rows}
        columns["y"] = columns.pop("y", ["a", "b"] * rows)
        with open(tmp_path / "t.csv", "w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, delimiter=separator)
            writer.writerows([columns, *zip(*columns.values(), strict=False)])
        return read_data(tmp_path / "t.csv", **options)

    return run
