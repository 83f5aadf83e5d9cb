"""Telling copied rows from rows that repeat by chance.

A copy is no further evidence, and a model that is tested on copies of its own rows seems perfect.
Rows that repeat by chance, as in a table of few categories, will come again in new data too.
"""

from math import inf

import numpy as np

from id3gen.counting.histograms import Floats, Histogram, HistogramSource, Repeats, Subset
from id3gen.model import Interval, RuleList, Values

SLICE_ROWS = 50_000  # of a larger table, about so many rows are examined
LEAST_COPIED_SHARE = 0.02  # of the rows; fewer copies cannot move an estimate far
TIMES_CHANCE = 4  # copies make at least so many times the pairs that independent columns would
DISAGREEING_SHARE = 0.1  # of the pairs with the same cells; more differ in label only by chance
COMMON_CASE_SHARE = 0.05  # of the rows: one group that is as large as this,
COMMON_CASE_TIMES = 25  # and so many times the usual group, is a common case such as all zeros


def find_copies(model: RuleList, source: HistogramSource, root: Histogram) -> Repeats | None:
    """How the rows of the table, or of a slice of it, repeat, if that is by copying."""
    columns = range(len(source.schema.columns))
    cells = [_rows_by_cell(source, root, column) for column in columns]
    subset = _slice(source, cells)
    alike = source.repeats(subset, columns, by_label=True)
    if not 1 - alike.groups / alike.rows >= LEAST_COPIED_SHARE or _has_common_case(alike):
        return None
    same_cells = source.repeats(subset, columns, by_label=False)
    if alike.pairs < (1 - DISAGREEING_SHARE) * same_cells.pairs:
        return None
    chance = alike.rows * (alike.rows - 1) / 2
    for column in _free_columns(model, source, subset, same_cells):
        chance *= _chance_of_match(source, subset, column, cells[column])
    return alike if alike.pairs >= TIMES_CHANCE * chance else None


def rows_per_original(copies: Repeats) -> float:
    """How many rows are like the average row, itself included."""
    return 1 + 2 * copies.pairs / copies.rows


def _has_common_case(alike: Repeats) -> bool:
    size = rows_per_original(alike)
    is_large = size > COMMON_CASE_SHARE**2 * alike.rows
    return is_large and size > COMMON_CASE_TIMES * alike.rows / alike.groups


def _rows_by_cell(source: HistogramSource, root: Histogram, column: int) -> Floats:
    keys, counts = source.layout.of_column(root, column)
    rows = np.zeros(source.layout.sizes[column])
    rows[keys - source.layout.first[column]] = counts.sum(axis=0)
    return rows


def _slice(source: HistogramSource, cells: list[Floats]) -> Subset:
    """All the rows, or those with the first few values of the column that divides most finely.

    Unlike a sample, a slice holds every copy of each of its rows.
    """
    everything, share = Subset(source.totals), SLICE_ROWS / source.schema.rows
    finest = min(range(len(cells)), key=lambda column: cells[column].max())
    rows, column = cells[finest], source.schema.columns[finest]
    last = int(rows.cumsum().searchsorted(share * rows.sum()))
    if last >= len(rows) - 1:
        return everything
    if bins := source.layout.bins[finest]:
        return Subset(
            source.totals, everything, Interval(column.name, -inf, float(bins.edges[last]))
        )
    return Subset(
        source.totals, everything, Values(column.name, frozenset(column.values[: last + 1]))
    )


def _free_columns(
    model: RuleList, source: HistogramSource, subset: Subset, same_cells: Repeats
) -> list[int]:
    """All the columns; or in a lookup table, the tested categories, from which the rest follow."""
    columns = source.schema.columns
    tested = [i for i, column in enumerate(columns) if column.name in model.column]
    are_keys = 0 < len(tested) < len(columns) and all(columns[i].kind == "category" for i in tested)
    if are_keys and source.repeats(subset, tested, by_label=False).groups == same_cells.groups:
        return tested
    return list(range(len(columns)))


def _chance_of_match(source: HistogramSource, subset: Subset, column: int, rows: Floats) -> float:
    """That two of a subset's rows have one value in a column, given all the rows by cell."""
    bins = source.layout.bins[column]
    is_sliced = subset.condition and subset.condition.column == source.schema.columns[column].name
    if is_sliced or (bins and not bins.exact):
        same = source.repeats(subset, [column], by_label=False)
        return rows_per_original(same) / same.rows
    return float(((rows / rows.sum()) ** 2).sum())
