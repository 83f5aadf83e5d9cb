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
TIMES_CHANCE = 3  # copies make at least so many times the pairs that chance would
DISAGREEING_SHARE = 0.1  # of the pairs with the same cells; more differ in label only by chance
COMMON_CASE_SHARE = 0.05  # of the rows: one group that is as large as this,
COMMON_CASE_TIMES = 25  # and so many times the usual group, is a common case such as all zeros


def find_copies(model: RuleList, source: HistogramSource, root: Histogram) -> Repeats | None:
    """How the rows of the table, or of a slice of it, repeat, if that is by copying."""
    columns = range(len(source.schema.columns))
    subset = _slice(source, root)
    alike = source.repeats(subset, columns, by_label=True)
    if copied_share(alike) < LEAST_COPIED_SHARE or _has_common_case(alike):
        return None
    same_cells = source.repeats(subset, columns, by_label=False)
    if alike.pairs < (1 - DISAGREEING_SHARE) * same_cells.pairs:
        return None
    free = _free_columns(model, source, subset, same_cells)
    chance = _pairs_by_chance(source, subset, free, same_cells)
    return alike if alike.pairs >= TIMES_CHANCE * chance else None


def copied_share(copies: Repeats) -> float:
    return 1 - copies.groups / copies.rows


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


def _slice(source: HistogramSource, root: Histogram) -> Subset:
    """All the rows, or those with the first few values of the column that divides most finely.

    Unlike a sample, a slice holds every copy of each of its rows.
    """
    everything, share = Subset(source.totals), SLICE_ROWS / source.schema.rows
    cells = [_rows_by_cell(source, root, column) for column in range(len(source.schema.columns))]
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


def _pairs_by_chance(
    source: HistogramSource, subset: Subset, columns: list[int], same_cells: Repeats
) -> float:
    """How many identical pairs of rows the nearly identical ones foretell.

    Copies make no near pairs, but columns that go together do. The columns are taken in thirds.
    Among the pairs that agree on one third, the other two are taken to agree independently.
    """
    if len(columns) == 1:
        return inf  # each value then simply has its label

    def near_pairs(*thirds: int) -> float:
        """The pairs that agree on some thirds, and are not identical."""
        chosen = [column for i, column in enumerate(columns) if i % 3 in thirds]
        if not chosen:
            return same_cells.rows * (same_cells.rows - 1) / 2 - same_cells.pairs
        return source.repeats(subset, chosen, by_label=False).pairs - same_cells.pairs

    differ_in = [near_pairs(1, 2), near_pairs(0, 2), near_pairs(0, 1)]
    foretold = [0.0]
    for third in range(3):
        one, other = differ_in[third - 1], differ_in[third - 2]
        if one and other:
            both = near_pairs(third) - one - other
            foretold.append(one * other / max(both, 1))
    return max(foretold)
