"""The neighbours of each leaf under --monotone, and the splits that their rates allow it.

Two leaves are neighbours if a row can move from one to the other by a change in one monotone
column. A tree is monotone if the rates of all neighbours are in order.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from id3gen.counting.histograms import Flags, Floats, Histogram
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

# A leaf's neighbours: 1 for those whose rates may only be higher than its own, and -1 for lower.
Neighbours = dict[Candidate, int]


class Leaves:
    """The leaves of a growing tree, and which of them are neighbours."""

    def __init__(self, root: Candidate, constraints: Constraints) -> None:
        self.constraints = constraints
        self.neighbours: dict[Candidate, Neighbours] = {root: {}}
        self.rate = cache(self._stated_rate)

    def divide(self, node: Candidate, split: Split) -> None:
        of_children = self._of_children(node, split)
        for other in self.neighbours.pop(node):
            del self.neighbours[other][node]
        self.neighbours |= of_children
        for child, neighbours in of_children.items():
            for other, sign in neighbours.items():
                self.neighbours[other][child] = -sign

    def allow(self, node: Candidate, split: Split) -> bool:
        return self._agree(self._of_children(node, split))

    def are_monotone(self) -> bool:
        return self._agree(self.neighbours)

    def _agree(self, neighbours: dict[Candidate, Neighbours]) -> bool:
        return not any(
            sign * (self.rate(other) - self.rate(leaf)) < 0
            for leaf, own in neighbours.items()
            for other, sign in own.items()
        )

    def _of_children(self, node: Candidate, split: Split) -> dict[Candidate, Neighbours]:
        """A child keeps the neighbours that its own rows can still move to."""
        found: dict[Candidate, Neighbours] = {}
        for condition, child in split.branches:
            found[child] = {
                other: sign
                for other, sign in self.neighbours[node].items()
                if _faces(condition, node, other)
            }
        sign = int(self.constraints.signs[split.column])
        if sign and all(_has_values(condition) for condition, _ in split.branches):
            low, high = split.children
            found[low][high], found[high][low] = sign, -sign
        return found

    def _stated_rate(self, node: Candidate) -> float:
        """The rate that the node's rule would have, rounded as it would be."""
        weights, counts = self.constraints.label_weights, node.counts
        if np.any(weights != 1):
            counts = (counts * weights).round(tuning.COUNT_DIGITS)
        rows, positive = sum(counts.tolist()), float(counts[self.constraints.positive])
        return round(positive / rows, SHARE_DIGITS) if rows else np.nan


def _faces(condition: Condition, node: Candidate, neighbour: Candidate) -> bool:
    """Whether some row of a node that meets a condition can move to a neighbour."""
    theirs = neighbour.region.get(condition.column)
    if theirs is None:
        return True
    if _lie_apart(node, theirs):
        return _has_values(condition)
    return bool(condition & theirs)


def _lie_apart(node: Candidate, theirs: Condition) -> bool:
    """Whether a neighbour's condition is the one that parts it from a node."""
    return theirs.column in node.region and not node.region[theirs.column] & theirs


def _has_values(condition: Condition) -> bool:
    """Whether it holds more than missing and new values, which are outside any order."""
    return condition.has_numbers if isinstance(condition, Interval) else bool(condition.values)


def bounded_search(node: Candidate, leaves: Leaves, problem: Problem) -> BestSplits:
    """Each column's best split among those that seem, from the node's histogram, to be allowed."""
    layout, constraints = problem.source.layout, problem.constraints
    histogram, neighbours = node_histograms([node], problem)[node], leaves.neighbours[node]
    if not neighbours or not constraints.guides_search:
        return best_splits(histogram, layout, problem.criterion, problem.options, constraints)
    faced = np.array([_cells_facing(node, other, problem)[histogram.keys] for other in neighbours])
    rates = np.array([leaves.rate(other) for other in neighbours])
    criterion = _BoundedEntropy(constraints, rates, np.array(list(neighbours.values())))
    extended = Histogram(histogram.keys, np.vstack([histogram.classes, faced]))
    splits = best_splits(extended, layout, criterion, problem.options, constraints)
    return replace(splits, histogram=histogram)


def _cells_facing(node: Candidate, neighbour: Candidate, problem: Problem) -> Floats:
    """For each cell, 1 if the node's rows in it can move to the neighbour. A bin is its top."""
    layout = problem.source.layout
    faced = np.ones(layout.width)
    for index, (column, bins) in enumerate(zip(layout.columns, layout.bins, strict=True)):
        if theirs := neighbour.region.get(column.name):
            if _lie_apart(node, theirs):
                faced[layout.missing[index]] = 0
            else:
                cells = np.append(bins.edges, np.nan) if bins else np.arange(layout.sizes[index])
                faced[layout.first[index] : layout.missing[index] + 1] = meets(
                    theirs, column, cells
                )
    return faced


@dataclass(frozen=True)
class _BoundedEntropy(Entropy):
    """Entropy that is infinite where a rate is on the wrong side of a neighbour's.

    After the labels' counts comes one statistic for each neighbour: the cells that face it.
    """

    constraints: Constraints
    rates: Floats  # of each neighbour
    signs: Floats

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
