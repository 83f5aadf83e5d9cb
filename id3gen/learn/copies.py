"""Finding repeated cases that the rules may have learnt by heart, and whether they are copies.

A case is a combination of values in the columns that the rules test. Rules that have learnt cases
by heart are right on those cases only. That is enough if the cases will come again, as in a lookup
table or a log of decisions. It is worthless if the repeats are copies. The data cannot always say
which, so the estimate measures both, and this module only says which is likelier.
"""

from dataclasses import dataclass
from math import inf, prod

import numpy as np

from id3gen.counting.histograms import Floats, Histogram, HistogramSource, Repeats, Subset
from id3gen.learn import tuning
from id3gen.learn.tuning import SLICE_ROWS
from id3gen.model import Interval, RuleList, Values


@dataclass(frozen=True)
class Cases:
    """How the rows repeat in the columns that the rules test."""

    columns: list[int]
    repeats: Repeats  # in a slice, if the table is large
    are_copies: bool  # or else they are likelier to come again


def find_cases(model: RuleList, source: HistogramSource, root: Histogram) -> Cases | None:
    """The repeated cases, if the rules may have learnt them by heart."""
    every = range(len(source.schema.columns))
    tested = [i for i in every if source.schema.columns[i].name in model.column]
    if not tested:
        return None
    subset = _slice(source, root, tested)
    repeats = source.repeats(subset, tested, by_label=False)
    cases = source.schema.rows * repeats.groups / repeats.rows
    if repeats.repeated_share < tuning.LEAST_REPEATED_SHARE:
        return None
    if not tuning.LEAST_CASES <= cases <= tuning.CASES_PER_CHOICE * _choices(model):
        return None
    if source.repeats(subset, tested, by_label=True).pairs < tuning.AGREEING_SHARE * repeats.pairs:
        return None

    are_whole_rows = 2 * source.repeats(subset, every, by_label=False).pairs >= repeats.pairs
    if cases < tuning.FEW_CASES and not are_whole_rows:
        return None
    if cases < tuning.CASES_PER_LABEL * len(source.totals) or _has_key(source, subset, tested):
        return Cases(tested, repeats, are_copies=False)
    times = tuning.TIMES_CHANCE if are_whole_rows else tuning.TIMES_CHANCE_IN_PART
    if repeats.chance_of_pair >= times * _chance_of_pair(source, subset, tested):
        return Cases(tested, repeats, are_copies=not _is_log(repeats, cases))
    if are_whole_rows or len(tested) == 1:
        return Cases(tested, repeats, are_copies=False)
    return None  # different rows, which happen to agree in a few columns


def find_copies(model: RuleList, source: HistogramSource, root: Histogram) -> Cases | None:
    """The same, but only if the repeats are likelier to be copies."""
    cases = find_cases(model, source, root)
    return cases if cases and cases.are_copies else None


def _choices(model: RuleList) -> int:
    """The rules, and the categories that they list: each can be fitted to a case."""
    listed = {
        (condition.column, value)
        for clause in model.clauses
        for condition in clause.conditions
        if isinstance(condition, Values)
        for value in condition.values
    }
    return len(model.rules) + len(listed)


def _is_log(repeats: Repeats, cases: float) -> bool:
    """Whether cases come often, and are few or come as unevenly as events do."""
    mean = repeats.rows / repeats.groups
    return mean >= tuning.OFTEN_ROWS and (
        cases < tuning.FEW_CASES or repeats.rows_alike - mean >= tuning.UNEVEN
    )


def _has_key(source: HistogramSource, subset: Subset, tested: list[int]) -> bool:
    """Whether one category names the cases, so that the tested columns follow from it."""

    def groups(*columns: int) -> float:
        return source.repeats(subset, sorted(set(columns)), by_label=False).groups

    cases = groups(*tested)
    return any(
        groups(i) == groups(i, *tested)
        for i, column in enumerate(source.schema.columns)
        if len(column.values) + column.has_missing >= cases
    )


def _chance_of_pair(source: HistogramSource, subset: Subset, tested: list[int]) -> float:
    """How likely two rows would be to agree in the tested columns, if none were copies."""
    bins = source.layout.bins[tested[0]]
    if len(tested) == 1 and bins:
        # A lone number has no other column to coincide with, but could take any step of its range.
        steps = np.diff(bins.edges[np.isfinite(bins.edges)])
        return float(steps.min() / steps.sum()) if len(steps) else 1.0
    return prod(source.repeats(subset, [i], by_label=False).chance_of_pair for i in tested)


def _rows_by_cell(source: HistogramSource, root: Histogram, column: int) -> Floats:
    keys, counts = source.layout.of_column(root, column)
    rows = np.zeros(source.layout.sizes[column])
    rows[keys - source.layout.first[column]] = counts.sum(axis=0)
    return rows


def _slice(source: HistogramSource, root: Histogram, tested: list[int]) -> Subset:
    """All the rows, or those with the first few values of the column that divides most finely.

    Unlike a sample, a slice holds every row of each of its cases.
    """
    everything, share = Subset(source.totals), SLICE_ROWS / source.schema.rows
    cells = {column: _rows_by_cell(source, root, column) for column in tested}
    finest = min(cells, key=lambda column: cells[column].max())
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
