"""Making a tree monotone, with each leaf's rate still that of its own rows.

The tree is built again one split at a time, and is monotone after each. A node keeps its chosen
split if its neighbours allow that, and otherwise takes the best that they do allow.
"""

from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np

from id3gen.learn import tuning
from id3gen.learn.branches import partitions
from id3gen.learn.candidates import Candidate, Split, evaluate_as_leaves
from id3gen.learn.neighbours import Leaves
from id3gen.learn.problem import Problem
from id3gen.learn.prune import Costs
from id3gen.learn.splitter import Splitter

Splits = dict[Candidate, Split]


def make_monotone(
    root: Candidate, problem: Problem, costs: Costs | None = None, most: int | None = None
) -> None:
    """Mend the chosen tree, within so many leaves. Without `costs`, seek no other splits."""
    leaves, chosen = Leaves(root, problem), {}
    stack = [root]
    while stack:
        node = stack.pop()
        if node.chosen:
            chosen[node] = node.chosen
            leaves.divide(node, node.chosen)
            stack += node.chosen.children
    if leaves.are_monotone():
        return

    tree = _rebuild(root, chosen, problem, costs, most)
    if costs:  # a first split can forbid much, so others are tried too
        firsts = _allowed_splits(root, Leaves(root, problem), costs)
        others = (split for split in firsts if split.column != chosen[root].column)
        rivals = [
            _rebuild(root, {root: split}, problem, costs, most)
            for split in islice(others, tuning.MONOTONE_TRIES)
        ]
        tree = max([tree, *rivals], key=lambda own: sum(_saving(n, own[n], costs) for n in own))
    for node in chosen | tree:
        node.chosen = tree.get(node)
        node.splits = [tree[node]] if node in tree else []


def _rebuild(
    root: Candidate, wanted: Splits, problem: Problem, costs: Costs | None, most: int | None
) -> Splits:
    """A monotone tree, in which a node has its `wanted` split if that is allowed."""
    leaves = Leaves(root, problem)
    tree: Splits = {}
    found: dict[Candidate, Split | None] = {}

    @cache
    def is_worth_splitting(node: Candidate) -> bool:
        """Whether it would have a split if it had no neighbours."""
        return bool(costs and any(_allowed_splits(node, Leaves(node, problem), costs)))

    def best_split(node: Candidate) -> Split | None:
        for split in (wanted.get(node), found.get(node)):
            if split and leaves.allow(node, split):
                return split
        if costs and (node not in found or found[node]):
            found[node] = next(_allowed_splits(node, leaves, costs), None)
        return found.get(node)

    while (room := (most or tuning.MAX_RULES) - len(leaves.neighbours)) > 0:
        # Large leaves go first, since a coarse neighbour is what most often forbids a split.
        largest_first = sorted(leaves.neighbours, key=lambda node: -node.rows)
        offers = ((node, split) for node in largest_first if (split := best_split(node)))
        offers = ((node, split) for node, split in offers if len(split.branches) - 1 <= room)
        if costs and most:
            offer = max(offers, key=lambda offer: _saving(offer[0], offer[1], costs), default=None)
        else:
            offer = next(offers, None)
        if offer is None:
            break
        node, split = offer
        for other in leaves.neighbours[node]:
            if other in found and not found[other] and is_worth_splitting(other):
                del found[other]  # finer neighbours may allow it a split
        tree[node], node.splits = split, [split]
        node.reparent_children(split)
        leaves.divide(node, split)
    return tree


def _saving(node: Candidate, split: Split, costs: Costs) -> float:
    return costs.leaf(node) - sum(map(costs.leaf, split.children)) - costs.split(split)


def _allowed_splits(node: Candidate, leaves: Leaves, costs: Costs) -> Iterator[Split]:
    """For each column, the best first, a split that pays and that the neighbours allow."""
    problem, options = leaves.problem, leaves.problem.options
    if node.depth == options.max_depth or node.rows < 2 * options.min_leaf or not node.parameters:
        return
    splits = leaves.search(node)
    splits.gain[splits.gain <= tuning.BAND_SPLIT_FACTOR * splits.penalty] = -np.inf
    splitter = Splitter(problem, options.criterion == "gain-ratio", needs_evidence=False)
    node.splits = []  # or their columns would be passed over
    while choice := next(splitter.best_columns([node], splits), None):
        best_gain = splits.gain[0, choice.column]  # the cut that is made may gain less
        splits.gain[0, choice.column] = -np.inf
        (partition,) = partitions([choice], problem)
        branches = [(test, node.child(test, counts)) for test, counts in partition.branches]
        split = Split(choice.column, branches, choice.penalty)
        evaluate_as_leaves(split.children, problem)
        saving = _saving(node, split, costs)
        if -np.inf < saving <= node.gain(split) - best_gain:
            return  # even the best gain would not pay, and the later columns have less
        if saving > 0 and leaves.allow(node, split):
            yield split
