"""Turning a chosen split into branches: their conditions, with exact cuts, and their counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from id3gen.counting.histograms import Bins, Flags, Floats, Histogram, HistogramLayout, Ints, Window
from id3gen.learn import cuts, tuning
from id3gen.learn.candidates import Candidate
from id3gen.learn.problem import Problem
from id3gen.learn.search import BestSplits
from id3gen.model import Condition, Interval, Values


@dataclass(frozen=True)
class Choice:
    """A split of one node on one column, as a side for each cell that has rows there."""

    node: Candidate
    column: int
    histogram: Histogram
    goes_left: Flags
    penalty: float
    neighbours: tuple[float, float] | None = None  # between which the cut must lie, if known

    @classmethod
    def from_search(
        cls, node: Candidate, column: int, splits: BestSplits, position: int
    ) -> "Choice":
        """A column's best split, for the node at this position in the search."""
        histogram, goes_left = splits.sides(position, column)
        return cls(node, column, histogram, goes_left, float(splits.penalty[position, column]))

    def branches(self, problem: Problem) -> int:
        """How many branches it will have, at most."""
        layout = problem.source.layout
        has_cut = layout.is_number[self.column] or problem.constraints.is_ordered[self.column]
        if has_cut or not problem.options.multiway:
            return 2
        if problem.options.classic:
            return max(len(layout.columns[self.column].values), len(self.goes_left))
        return len(self.goes_left)


class Partition(NamedTuple):
    branches: list[tuple[Condition, Floats]]  # each with its counts
    neighbours: tuple[float, float] | None = None  # the training values on either side of a cut


def partitions(choices: Sequence[Choice], problem: Problem) -> list[Partition]:
    """Each choice's branches. Cuts between bins take one more request, all together."""
    layout = problem.source.layout
    windows = {i: window for i, choice in enumerate(choices) if (window := _window(choice, layout))}
    by_value: dict[int, Histogram] = {}
    if windows:
        histograms = problem.source.value_histograms(list(windows.values()))
        by_value = dict(zip(windows, histograms, strict=True))
    return [
        _number_partition(choice, problem, by_value.get(i))
        if layout.is_number[choice.column]
        else _category_partition(choice, problem)
        for i, choice in enumerate(choices)
    ]


# Categories. A value's code is its place among the column's values; missing comes after them.


def _category_partition(choice: Choice, problem: Problem) -> Partition:
    """The largest branch also takes whatever can reach the node and has no rows there."""
    layout = problem.source.layout
    column = layout.columns[choice.column]
    reaching = choice.node.region.get(column.name) or layout.anything[choice.column]
    assert isinstance(reaching, Values)
    if problem.constraints.is_ordered[choice.column]:
        groups = _runs(choice, reaching, problem)
    else:
        groups = _groups(choice, reaching, problem)
    counts = [own for _, own in groups]
    rows = [sum(own.tolist()) for own in counts]
    largest = rows.index(max(rows))
    del groups[largest]

    missing_code = len(column.values)
    tests = []
    for codes, _ in groups:
        values = frozenset([column.values[code] for code in codes if code != missing_code])
        tests.append(Values(column.name, values, missing=missing_code in codes))
    rest = Values(
        column.name,
        reaching.values.difference(*[test.values for test in tests]),
        missing=reaching.missing and not any(test.missing for test in tests),
        new=reaching.new,
    )
    tests.insert(largest, rest)
    return Partition(list(zip(tests, counts, strict=True)))


def _groups(choice: Choice, reaching: Values, problem: Problem) -> list[tuple[list[int], Floats]]:
    """Each branch's codes and counts, in the order of their first codes."""
    layout, (keys, statistics) = problem.source.layout, choice.histogram
    codes = keys - layout.first[choice.column]
    if not problem.options.multiway:
        with_first = choice.goes_left == choice.goes_left[0]
        counts = statistics @ with_first
        return [
            (codes[with_first].tolist(), counts),
            (codes[~with_first].tolist(), choice.node.counts - counts),
        ]
    by_code = dict(zip(codes.tolist(), np.asarray(statistics).T, strict=True))
    if problem.options.classic:  # the textbook also gives a value with no rows its own branch
        no_rows = np.zeros_like(choice.node.counts)
        for code, value in enumerate(layout.columns[choice.column].values):
            if value in reaching:
                by_code.setdefault(code, no_rows)
    return [([code], by_code[code]) for code in sorted(by_code)]


def _runs(choice: Choice, reaching: Values, problem: Problem) -> list[tuple[list[int], Floats]]:
    """The same for a cut along an order. A value with no rows here follows its nearer neighbour."""
    layout, (keys, statistics) = problem.source.layout, choice.histogram
    values, first = layout.columns[choice.column].values, layout.first[choice.column]
    places = problem.constraints.place[keys]
    is_low = choice.goes_left == choice.goes_left[places.argmin()]
    is_missing = keys == layout.missing[choice.column]
    above = places[~is_low & ~is_missing]
    cut = (places[is_low & ~is_missing].max() + above.min()) / 2 if len(above) else np.inf

    low: list[int] = []
    high: list[int] = []
    for code, value in enumerate(values):
        if value in reaching:
            (low if problem.constraints.place[first + code] <= cut else high).append(code)
    if is_missing.any():
        (low if is_low[-1] else high).append(len(values))
    counts = statistics @ is_low
    return [(low, counts), (high, choice.node.counts - counts)]


# Numbers


def _occupied_bins(choice: Choice, layout: HistogramLayout) -> tuple[Bins, Ints, int]:
    """The column's bins, those with rows in the node, and how many of these go left."""
    bins = layout.bins[choice.column]
    assert bins
    occupied = choice.histogram.keys - layout.first[choice.column]
    if occupied[-1] == len(bins.edges):  # the cell of missing values
        occupied = occupied[:-1]
    return bins, occupied, int(np.count_nonzero(choice.goes_left[: len(occupied)]))


def _window(choice: Choice, layout: HistogramLayout) -> Window | None:
    """The rows to count value by value, where bins are too coarse to place the cut."""
    bins = layout.bins[choice.column]
    if bins is None or bins.exact:
        return None
    bins, occupied, on_left = _occupied_bins(choice, layout)
    if choice.neighbours:
        first, last = bins.edges.searchsorted(choice.neighbours)
    elif on_left == len(occupied):  # numbers against missing values: there is no cut
        return None
    else:
        nearby = occupied[max(on_left - tuning.WINDOW_BINS, 0) : on_left + tuning.WINDOW_BINS]
        first, last = nearby[0], nearby[-1]
    low = float(bins.edges[first - 1]) if first else None
    return Window(choice.node, choice.column, low, float(bins.edges[last]))


def _number_partition(choice: Choice, problem: Problem, by_value: Histogram | None) -> Partition:
    """`by_value` is the histogram of the choice's window, if it has one."""
    layout, total = problem.source.layout, choice.node.counts
    name, statistics = layout.columns[choice.column].name, choice.histogram.classes
    bins, occupied, on_left = _occupied_bins(choice, layout)
    has_missing = len(occupied) < len(choice.goes_left)
    missing_left = has_missing and bool(choice.goes_left[-1])

    if by_value is not None:
        before_window = choice.goes_left.copy()  # missing values keep their side
        before_window[: len(occupied)] = bins.edges[occupied] < by_value.keys[0]
        left, lower, upper = _exact_cut(choice, statistics @ before_window, by_value, problem)
    else:
        left = statistics @ choice.goes_left
        if on_left == len(occupied):
            return Partition([(Interval(name), left), (Interval.only_missing(name), total - left)])
        lower, upper = bins.edges[occupied[on_left - 1 : on_left + 1]].tolist()

    if problem.options.classic:
        cut = cuts.midpoint(lower, upper)
    else:
        cut = cuts.roundest(lower, upper, span=float(bins.edges[-1]) - bins.lowest)
    if not has_missing:  # any that come later follow most of the rows
        missing_left = bool(2 * left.sum() >= total.sum())
    under, over = _intervals(choice.node, name, cut, missing_left=missing_left)
    return Partition([(under, left), (over, total - left)], (lower, upper))


def _intervals(
    node: Candidate, name: str, cut: cuts.Cut, *, missing_left: bool
) -> tuple[Interval, Interval]:
    """The two sides of a cut. Neither takes missing values if they cannot reach the node."""
    reaching = node.region.get(name)
    missing = reaching is None or reaching.missing
    return (
        Interval(name, high=cut.at, high_closed=cut.closed, missing=missing and missing_left),
        Interval(name, low=cut.at, low_closed=not cut.closed, missing=missing and not missing_left),
    )


def _exact_cut(
    choice: Choice, before_window: Floats, by_value: Histogram, problem: Problem
) -> tuple[Floats, float, float]:
    """The best cut among a window's values: the counts to its left, and its two neighbours.

    A cut is penalised for each of its digits, or noise would turn a policy's 750 into 750.02.
    """
    criterion = problem.criterion
    lower, upper = by_value.keys[:-1], by_value.keys[1:]
    left, loss = cut_impurities(choice.node, before_window, by_value, problem)
    right = choice.node.counts[:, None] - left
    if choice.neighbours:
        loss[(lower < choice.neighbours[0]) | (upper > choice.neighbours[1])] = np.inf

    purest = loss.argmin()
    near = np.flatnonzero(loss <= loss[purest] + tuning.ROUNDING_DIGITS * cuts.BITS_PER_DIGIT)
    for side in (left, right):
        if criterion.is_pure(side[:, purest]):  # roundness never spoils a pure side
            near = near[criterion.is_pure(side[:, near])]
    penalised = loss[near] + cuts.BITS_PER_DIGIT * cuts.digits(lower[near], upper[near])
    best = near[np.argmax(penalised <= penalised.min() + tuning.TIE * choice.node.rows)]
    # A view would keep the whole window's array alive.
    return left[:, best].copy(), float(lower[best]), float(upper[best])


def cut_impurities(
    node: Candidate, before_window: Floats, by_value: Histogram, problem: Problem
) -> tuple[Floats, Floats]:
    """For each cut among a window's values, the counts to its left and the impurity it leaves."""
    criterion = problem.criterion
    left = before_window[:, None] + np.asarray(by_value.classes).cumsum(axis=1)[:, :-1]
    right = node.counts[:, None] - left
    left_rows, right_rows = criterion.rows(left), criterion.rows(right)
    impurity = criterion.impurity(left, left_rows) + criterion.impurity(right, right_rows)
    impurity[np.minimum(left_rows, right_rows) < problem.options.min_leaf] = np.inf
    return left, impurity
