"""Mending greedy growth, which copies a subtree under each side of a wrong first test.

Where most of a subtree's rows meet one test further down, on both sides, that test is tried at
the top and the subtree regrown. Pruning then keeps whichever tree is cheaper.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from id3gen.counting.histograms import HistogramLayout
from id3gen.learn import tuning
from id3gen.learn.branches import Choice
from id3gen.learn.candidates import Candidate, Split
from id3gen.learn.grow import Grower
from id3gen.learn.prune import Costs, prune
from id3gen.model import Interval, Value, Values


class _Occurrence(NamedTuple):
    """A split somewhere below a node."""

    split: Split
    rows: float  # that meet it
    branch: int  # of the node, under which it lies


def rearrange(root: Candidate, grower: Grower, costs: Costs) -> None:
    """Add other first tests to a pruned tree, which is left pruned."""
    options = grower.problem.options
    if options.min_gain > 0 or (options.multiway and options.min_leaf > 1):
        return  # a test that met these limits further down might break them at the top
    most_effort = _effort(root) + tuning.REARRANGE_NODES
    for _ in range(tuning.REARRANGE_ROUNDS):
        choices = _proposals([root], grower.problem.source.layout)
        if not choices or _effort(root) > most_effort:
            return
        grower.grow(grower.add_splits(choices))
        prune(root, costs)


def _effort(root: Candidate) -> int:
    """A count that rises with each node grown, and falls with each leaf saved."""
    return len(root.bottom_up()) + tuning.NODES_PER_SAVED_LEAF * len(list(root.leaves()))


def _proposals(subtrees: list[Candidate], layout: HistogramLayout) -> list[Choice]:
    """A test to try at each of the highest nodes that have one. These nodes never overlap."""
    choices, stack = [], list(subtrees)
    while stack:
        node = stack.pop()
        if not (node.chosen and node.histogram):
            continue
        if found := _proposals_at(node, layout):
            choices += found
        else:
            stack += node.reparent_children(node.chosen)
    return choices


def _proposals_at(node: Candidate, layout: HistogramLayout) -> list[Choice]:
    for split in _copied_splits(node, layout):
        tried = next((own for own in node.splits if _same_test(own, split, layout)), None)
        if tried:
            # It lost, but perhaps only because its own subtrees need mending.
            if found := _proposals(node.reparent_children(tried), layout):
                return found
        elif len(node.splits) <= tuning.REARRANGE_TRIES:
            return [_as_choice_for(node, split, layout)]
    return []


def _copied_splits(node: Candidate, layout: HistogramLayout) -> list[Split]:
    """The tests that most of the rows meet, under several branches. The most met comes first."""
    rows_meeting: dict[Split, float] = {}
    for _, occurrences in sorted(_first_occurrences(node).items()):
        largest = max(occurrences, key=lambda occurrence: occurrence.rows).split
        copies = [other for other in occurrences if _same_test(other.split, largest, layout)]
        rows = sum(copy.rows for copy in copies)
        if 2 * rows > node.rows and len({copy.branch for copy in copies}) > 1:
            rows_meeting[largest] = rows
    return sorted(rows_meeting, key=lambda split: -rows_meeting[split])


def _first_occurrences(node: Candidate) -> dict[int, list[_Occurrence]]:
    """For each column but the node's own, the first split on it along each path below."""
    assert node.chosen
    occurrences = defaultdict(list)
    fewest_rows = node.rows / tuning.COPY_ROWS_DIVISOR
    tested = frozenset([node.chosen.column])
    stack = [(branch, child, tested) for branch, child in enumerate(node.chosen.children)]
    while stack:
        branch, below, tested = stack.pop()
        split = below.chosen
        if split and below.rows >= fewest_rows:
            if split.column not in tested:
                occurrences[split.column].append(_Occurrence(split, below.rows, branch))
            stack += [(branch, child, tested | {split.column}) for child in split.children]
    return occurrences


def _same_test(one: Split, other: Split, layout: HistogramLayout) -> bool:
    """Whether two splits differ only by noise."""
    if one.column != other.column:
        return False
    if bins := layout.bins[one.column]:
        here, there = bins.edges.searchsorted([_cut(one), _cut(other)])
        return bool(abs(here - there) <= tuning.SAME_CUT_SHARE * len(bins.edges))
    small, large = _smallest_and_largest_group(one)
    other_small, other_large = _smallest_and_largest_group(other)
    return (
        _mostly_within(small, other_small)
        or _mostly_within(other_small, small)
        or _mostly_within(large, other_small)
        or _mostly_within(other_large, small)
    )


def _cut(split: Split) -> float:
    under, _ = split.branches[0]
    assert isinstance(under, Interval)
    return under.high


def _smallest_and_largest_group(split: Split) -> tuple[frozenset[str], frozenset[str]]:
    """The values of the branch with the fewest rows, and of that with the most."""
    by_rows = sorted(split.branches, key=lambda branch: branch[1].rows)
    (smallest, _), (largest, _) = by_rows[0], by_rows[-1]
    assert isinstance(smallest, Values) and isinstance(largest, Values)
    return smallest.values, largest.values


def _mostly_within(group: frozenset[str], other: frozenset[str]) -> bool:
    return len(group & other) >= tuning.SAME_GROUP_SHARE * len(group)


def _as_choice_for(node: Candidate, split: Split, layout: HistogramLayout) -> Choice:
    """A split from further down, as a choice for `node`."""
    assert node.histogram
    histogram = layout.of_column(node.histogram, split.column)
    values: list[Value]  # one for each of the column's cells
    if bins := layout.bins[split.column]:
        left, _ = split.branches[0]
        values = [*bins.edges.tolist(), None]
    else:
        left, _ = min(split.branches, key=lambda branch: branch[1].rows)
        values = [*layout.columns[split.column].values, None]
    codes = (histogram.keys - layout.first[split.column]).tolist()
    goes_left = np.array([values[code] in left for code in codes])
    return Choice(node, split.column, histogram, goes_left, split.penalty, split.neighbours)
