"""Turning a winning score into a split: exact cuts, conditions, and the parts that they make."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from id3gen.counting.histograms import (
    Bins,
    Flags,
    Floats,
    Histogram,
    HistogramLayout,
    HistogramSource,
    Ints,
    Window,
)
from id3gen.learn import cuts
from id3gen.learn.candidates import Candidate, Split
from id3gen.learn.search import TIE, Scores, information
from id3gen.model import Condition, Interval, Value, Values
from id3gen.options import LearnOptions

REACH = 3  # bins, on each side of the winning boundary, in which the exact cut is sought
DIGIT_BITS = math.log2(10)


@dataclass(frozen=True)
class Choice:
    """A split of one node on one column, as sides for the cells that have rows there."""

    node: Candidate
    column: int
    cells: Histogram
    left: Flags
    charge: float
    between: tuple[float, float] | None = None  # where the cut must lie, if that is settled

    @classmethod
    def scored(cls, node: Candidate, column: int, scores: Scores, part: int) -> "Choice":
        """The best split that scoring found for a column, in one part of a request."""
        segment = part * scores.gain.shape[1] + column
        own = slice(*scores.bounds[segment : segment + 2].tolist())
        cells = Histogram(scores.cells.keys[own], scores.cells.classes[:, own])
        return cls(node, column, cells, scores.left[own], float(scores.charge[part, column]))


Branches = list[tuple[Condition, Floats]]


def resolve(
    choices: Sequence[Choice], source: HistogramSource, learning: LearnOptions
) -> list[tuple[Branches, tuple[float, float] | None]]:
    """Each choice's conditions and class counts. Binned cuts take one more request, together."""
    layout = source.layout
    windows = {i: w for i, choice in enumerate(choices) if (w := _window(choice, layout))}
    zoomed = dict(
        zip(
            windows, source.value_histograms(list(windows.values())) if windows else [], strict=True
        )
    )
    return [
        _number_branches(choice, layout, learning, zoomed.get(i))
        if layout.is_number[choice.column]
        else (_category_branches(choice, layout, learning), None)
        for i, choice in enumerate(choices)
    ]


def _category_branches(choice: Choice, layout: HistogramLayout, learning: LearnOptions) -> Branches:
    """The largest branch also takes whatever can reach the node and has no rows there."""
    column, (keys, classes) = layout.columns[choice.column], choice.cells
    reaching = choice.node.region.get(column.name) or layout.anything[choice.column]
    assert isinstance(reaching, Values)
    codes, gap = keys - layout.first[choice.column], len(column.values)
    if learning.multiway:
        tallies = dict(zip(codes.tolist(), classes.T, strict=True))
        if learning.classic:  # the textbook also gives a value with no rows its own branch
            empty = np.zeros_like(choice.node.counts)
            tallies = {i: empty for i, v in enumerate(column.values) if v in reaching} | tallies
        groups = [([code], tallies[code]) for code in sorted(tallies)]
    else:
        first = choice.left == choice.left[0]
        counts = classes @ first
        groups = [(codes[first].tolist(), counts)]
        groups.append((codes[~first].tolist(), choice.node.counts - counts))
    rows = [sum(counts.tolist()) for _, counts in groups]
    largest = groups.pop(place := rows.index(max(rows)))[1]
    tests = [
        Values(column.name, frozenset([column.values[i] for i in some if i != gap]), gap in some)
        for some, _ in groups
    ]
    rest = reaching.values.difference(*(test.values for test in tests))
    missing = reaching.missing and not any(test.missing for test in tests)
    branches: Branches = [(test, counts) for test, (_, counts) in zip(tests, groups, strict=True)]
    branches.insert(place, (Values(column.name, rest, missing, reaching.new), largest))
    return branches


def _numbers(choice: Choice, layout: HistogramLayout) -> tuple[Bins, Ints, int]:
    """The column's bins, those with rows here, and how many of them lie left of the cut."""
    bins = layout.bins[choice.column]
    assert bins
    codes = choice.cells.keys - layout.first[choice.column]
    codes = codes[: len(codes) - (codes[-1] == len(bins.edges))]
    return bins, codes, int(np.count_nonzero(choice.left[: len(codes)]))


def _window(choice: Choice, layout: HistogramLayout) -> Window | None:
    bins = layout.bins[choice.column]
    if bins is None or bins.exact:
        return None
    bins, codes, below = _numbers(choice, layout)
    if choice.between:
        first, last = bins.edges.searchsorted(choice.between)
    elif below == len(codes):
        return None
    else:
        first, last = codes[max(below - REACH, 0)], codes[min(below + REACH, len(codes)) - 1]
    low = float(bins.edges[first - 1]) if first else None
    return Window(choice.node, choice.column, low, float(bins.edges[last]))


def _number_branches(
    choice: Choice, layout: HistogramLayout, learning: LearnOptions, zoomed: Histogram | None
) -> tuple[Branches, tuple[float, float] | None]:
    name, total = layout.columns[choice.column].name, choice.node.counts
    bins, codes, below = _numbers(choice, layout)
    has_missing = len(codes) < len(choice.left)
    gaps_left = has_missing and bool(choice.left[-1])
    left = choice.cells.classes @ choice.left
    if zoomed is None and below == len(codes):
        return [(Interval(name), left), (Interval.only_missing(name), total - left)], None
    if zoomed is None:
        lower, upper = bins.edges[codes[below - 1 : below + 1]].tolist()
    else:
        before = np.append(bins.edges[codes] < zoomed.keys[0], [gaps_left] * has_missing)
        left, lower, upper = _exact_cut(choice, choice.cells.classes @ before, zoomed, learning)
    span = float(bins.edges[-1]) - bins.lowest
    cut = cuts.midpoint(lower, upper) if learning.classic else cuts.roundest(lower, upper, span)
    if not has_missing:
        gaps_left = bool(2 * left.sum() >= total.sum())
    reaching = choice.node.region.get(name)
    reach = reaching is None or reaching.missing
    under = Interval(name, high=cut.at, high_closed=cut.closed, missing=reach and gaps_left)
    over = Interval(name, low=cut.at, low_closed=not cut.closed, missing=reach and not gaps_left)
    return [(under, left), (over, total - left)], (lower, upper)


def _exact_cut(
    choice: Choice, before: Floats, zoomed: Histogram, learning: LearnOptions
) -> tuple[Floats, float, float]:
    """The best cut among exact values: the class counts to its left, and its two neighbours.

    Each further digit of a cut must earn its bits, or noise would turn a policy's 750 into 750.02.
    """
    lower, upper = zoomed.keys[:-1], zoomed.keys[1:]
    left = before[:, None] + zoomed.classes.cumsum(axis=1)[:, :-1]
    right = choice.node.counts[:, None] - left
    loss = information(left) + information(right)
    loss[np.minimum(left.sum(axis=0), right.sum(axis=0)) < learning.min_leaf] = np.inf
    if choice.between:
        loss[(lower < choice.between[0]) | (upper > choice.between[1])] = np.inf
    near = np.flatnonzero(loss <= loss.min() + 6 * DIGIT_BITS)
    best = near[loss[near].argmin()]
    for side in (left, right):  # roundness never spoils a side that is of one class
        if np.count_nonzero(side[:, best]) == 1:
            near = near[np.count_nonzero(side[:, near], axis=0) == 1]
    loss[near] += DIGIT_BITS * cuts.digits(lower[near], upper[near])
    best = near[np.argmax(loss[near] <= loss[near].min() + TIE * choice.node.rows)]
    return left[:, best], float(lower[best]), float(upper[best])


def borrow(node: Candidate, split: Split, layout: HistogramLayout) -> Choice:
    """A split from further down, as a choice for `node`."""
    assert node.cells
    cells, bins = layout.of_column(node.cells, split.column), layout.bins[split.column]
    codes = (cells.keys - layout.first[split.column]).tolist()
    values: list[Value]
    if bins:
        test, values = split.branches[0][0], [*bins.edges.tolist(), None]
    else:
        test = min(split.branches, key=lambda branch: branch[1].rows)[0]
        values = [*layout.columns[split.column].values, None]
    left = np.array([values[code] in test for code in codes])
    return Choice(node, split.column, cells, left, split.charge, split.between)
