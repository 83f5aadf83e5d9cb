"""The neighbours of each leaf under --monotone, and the splits that their rates allow it.

Two leaves are neighbours if a row can move from one to the other by a change in one monotone
column. A tree is monotone if the rates of all neighbours are in order.
"""

from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from id3gen.counting.histograms import Flags, Floats, Histogram, HistogramLayout, Ints
from id3gen.learn import tuning
from id3gen.learn.candidates import Candidate, Split
from id3gen.learn.constraints import Constraints
from id3gen.learn.criteria import Entropy
from id3gen.learn.problem import Problem
from id3gen.learn.search import BestSplits, best_splits
from id3gen.learn.subtraction import node_histograms
from id3gen.model import Condition, Interval
from id3gen.model.rules import SHARE_DIGITS
from id3gen.schema.membership import meets


class _Side(NamedTuple):
    """Where a neighbour lies."""

    column: int  # the monotone one that parts it from the leaf
    sign: int  # 1 if its rate may only be higher than the leaf's, and -1 if only lower


Neighbours = dict[Candidate, _Side]


class Leaves:
    """The leaves of a growing tree, and which of them are neighbours."""

    def __init__(self, root: Candidate, problem: Problem) -> None:
        self.problem = problem
        self.neighbours: dict[Candidate, Neighbours] = {root: {}}
        self._rate = cache(partial(_stated_rate, problem.constraints))
        self._cells = cache(partial(_cells_held, problem.source.layout))

    def divide(self, node: Candidate, split: Split) -> None:
        of_children = self._of_children(node, split)
        for other in self.neighbours.pop(node):
            del self.neighbours[other][node]
        self.neighbours |= of_children
        for child, neighbours in of_children.items():
            for other, (column, sign) in neighbours.items():
                self.neighbours[other][child] = _Side(column, -sign)

    def allow(self, node: Candidate, split: Split) -> bool:
        return self._agree(self._of_children(node, split))

    def are_monotone(self) -> bool:
        return self._agree(self.neighbours)

    def search(self, node: Candidate) -> BestSplits:
        """Each column's best split among those that seem, from the histogram, to be allowed."""
        problem, neighbours = self.problem, self.neighbours[node]
        layout, constraints = problem.source.layout, problem.constraints
        histogram = node_histograms([node], problem)[node]
        if not neighbours or not constraints.guides_search:
            return best_splits(histogram, layout, problem.criterion, problem.options, constraints)
        columns, signs = np.array(list(neighbours.values())).T
        cells = histogram.keys
        # For each neighbour and cell: whether the node's rows in the cell can move to it.
        faces = np.where(
            layout.column_of[cells] == columns[:, None],
            cells != layout.missing[columns, None],
            [self._cells(other)[cells] for other in neighbours],
        )
        rates = np.array([self._rate(other) for other in neighbours])
        extended = Histogram(cells, np.vstack([histogram.classes, faces]))
        criterion = _BoundedEntropy(constraints, rates, signs)
        splits = best_splits(extended, layout, criterion, problem.options, constraints)
        return replace(splits, histogram=histogram)

    def _agree(self, neighbours: dict[Candidate, Neighbours]) -> bool:
        return not any(
            side.sign * (self._rate(other) - self._rate(leaf)) < 0
            for leaf, own in neighbours.items()
            for other, side in own.items()
        )

    def _of_children(self, node: Candidate, split: Split) -> dict[Candidate, Neighbours]:
        """A child keeps the neighbours that its own rows can still move to."""
        found: dict[Candidate, Neighbours] = {}
        for condition, child in split.branches:
            found[child] = {}
            for other, side in self.neighbours[node].items():
                theirs = other.region.get(condition.column, condition)
                if _has_values(condition) if side.column == split.column else condition & theirs:
                    found[child][other] = side
        sign = int(self.problem.constraints.signs[split.column])
        if sign and all(_has_values(condition) for condition, _ in split.branches):
            low, high = split.children
            found[low][high] = _Side(split.column, sign)
            found[high][low] = _Side(split.column, -sign)
        return found


def _has_values(condition: Condition) -> bool:
    """Whether it holds more than missing and new values, which are outside any order."""
    return condition.has_numbers if isinstance(condition, Interval) else bool(condition.values)


def _stated_rate(constraints: Constraints, node: Candidate) -> float:
    """The rate that the node's rule would have, rounded as it would be."""
    weights, counts = constraints.label_weights, node.counts
    if np.any(weights != 1):
        counts = (counts * weights).round(tuning.COUNT_DIGITS)
    rows, positive = sum(counts.tolist()), float(counts[constraints.positive])
    return round(positive / rows, SHARE_DIGITS) if rows else np.nan


def _cells_held(layout: HistogramLayout, node: Candidate) -> Flags:
    """For each cell, whether it is in the node's region. A bin goes with its highest value."""
    held = np.ones(layout.width, bool)
    for index, (column, bins) in enumerate(zip(layout.columns, layout.bins, strict=True)):
        if condition := node.region.get(column.name):
            cells = np.append(bins.edges, np.nan) if bins else np.arange(layout.sizes[index])
            held[layout.column_of == index] = meets(condition, column, cells)
    return held


@dataclass(frozen=True)
class _BoundedEntropy(Entropy):
    """Entropy that is infinite where a rate is on the wrong side of a neighbour's.

    After the labels' counts comes one statistic for each neighbour: the cells that face it.
    """

    constraints: Constraints
    rates: Floats  # of each neighbour
    signs: Ints

    def impurity(self, statistics: Floats, rows: Floats | None = None) -> Floats:
        counts, faced = self._counts(statistics), statistics[-len(self.rates) :]
        rise = self.rates[:, None] - self.constraints.rates(counts)
        is_wrong = (faced > 0) & (self.signs[:, None] * rise < -(10.0**-SHARE_DIGITS))
        return np.where(is_wrong.any(axis=0), np.inf, Entropy().impurity(counts, rows))

    def rows(self, statistics: Floats) -> Floats:
        return super().rows(self._counts(statistics))

    def is_pure(self, statistics: Floats) -> Flags:
        return super().is_pure(self._counts(statistics))

    def are_apart(self, one: Floats, other: Floats) -> Flags:
        return super().are_apart(self._counts(one), self._counts(other))

    def parameters(self, statistics: Floats) -> Floats:
        return super().parameters(self._counts(statistics))

    def residuals(self, statistics: Floats, expected: Floats) -> Floats:
        return Entropy().residuals(self._counts(statistics), self._counts(expected))

    def _counts(self, statistics: Floats) -> Floats:
        return statistics[: -len(self.rates)]
