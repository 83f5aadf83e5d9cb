"""The chosen splits as a model's nodes, with siblings that say the same merged."""

from dataclasses import replace

import numpy as np

from id3gen import model
from id3gen.learn.candidates import Candidate
from id3gen.learn.search import information
from id3gen.model import Column, Condition, Values
from id3gen.options import LearnOptions

Branch = tuple[Condition, Candidate]


def assemble(root: Candidate, learning: LearnOptions) -> list[model.Node]:
    """The nodes in depth-first order."""
    nodes: list[model.Node] = []
    stack: list[tuple[int | None, Condition | None, Candidate]] = [(None, None, root)]
    while stack:
        parent, condition, node = stack.pop()
        label = node.label if node.rows or parent is None else nodes[parent].label
        counts = tuple(int(n) if n.is_integer() else n for n in node.counts.tolist())
        nodes.append(model.Node(parent, condition, counts, label))
        branches = node.branches
        if len(branches) > 1 and not learning.classic:
            branches = _merged(branches if learning.splits else _raised(node), learning.risk_bands)
            branches = branches if len(branches) > 1 else []
        stack += [(len(nodes) - 1, *branch) for branch in reversed(branches)]
    return nodes


def _raised(node: Candidate) -> list[Branch]:
    """A node's branches, with those that test the same column again raised beside them."""
    assert node.chosen
    branches, stack = [], node.chosen.branches[::-1]
    while stack:
        condition, child = stack.pop()
        if child.chosen and child.chosen.column == node.chosen.column:
            stack += [(condition & test, each) for test, each in reversed(child.chosen.branches)]
        else:
            branches.append((condition, child))
    return branches


def _merged(branches: list[Branch], bands: bool) -> list[Branch]:
    """Leaves with one label become one, wherever one condition can hold them both."""
    kept: list[Branch] = []
    for condition, node in branches:
        for i, (earlier, leaf) in enumerate(kept if not node.chosen else []):
            alike = not (leaf.chosen or leaf.label != node.label or (bands and _differ(leaf, node)))
            if alike and (both := earlier.union(condition)) is not None:
                kept[i] = both, replace(leaf, counts=leaf.counts + node.counts)
                break
        else:
            kept.append((condition, node))
    return kept


def _differ(one: Candidate, other: Candidate) -> bool:
    """Whether two leaves' rates differ by more than it takes to state a second set of them."""
    both = one.counts + other.counts
    saved = information(both) - information(one.counts) - information(other.counts)
    return bool(saved > (np.count_nonzero(both) - 1) / 2 * np.log2(both.sum()))


def abstaining(node: model.Node, columns: dict[str, Column]) -> model.Node:
    """A node that takes no new value, and no gap in a column that had none: those match R0."""
    if (test := node.condition) is None:
        return node
    test = replace(test, missing=test.missing and columns[test.column].has_missing)
    return replace(node, condition=replace(test, new=False) if isinstance(test, Values) else test)
