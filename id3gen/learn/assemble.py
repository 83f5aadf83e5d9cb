"""The chosen splits as a model's nodes, with siblings that say the same merged."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from id3gen import model
from id3gen.learn.labels import Labeller
from id3gen.learn.options import Learning
from id3gen.learn.splits import Node
from id3gen.model import Column, Condition, Interval, Values

Branch = tuple[Condition, Node]


def assemble(root: Node, labeller: Labeller, learning: Learning) -> list[model.Node]:
    """The nodes in depth-first order."""
    nodes: list[model.Node] = []
    stack: list[tuple[int | None, Condition | None, Node]] = [(None, None, root)]
    while stack:
        parent, condition, node = stack.pop()
        label = node.label if node.rows or parent is None else nodes[parent].label
        counts = tuple(int(n) if n.is_integer() else n for n in node.counts.tolist())
        nodes.append(model.Node(parent, condition, counts, label))
        branches = node.chosen.branches if node.chosen else []
        if branches and not (learning.classic or learning.risk_bands or learning.splits):
            branches = _siblings(node)
        if not (learning.classic or learning.risk_bands):
            branches = _merged(branches)
        stack += [(len(nodes) - 1, *branch) for branch in reversed(branches)]
    return nodes


def _siblings(node: Node) -> list[Branch]:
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


def _merged(branches: list[Branch]) -> list[Branch]:
    """Leaves with one label become one, wherever one condition can hold them both."""
    kept: list[Branch] = []
    for condition, node in branches:
        for i, (earlier, leaf) in enumerate(kept if not node.chosen else []):
            alike = not leaf.chosen and leaf.label == node.label
            if alike and (both := _union(earlier, condition)) is not None:
                kept[i] = both, replace(leaf, counts=leaf.counts + node.counts)
                break
        else:
            kept.append((condition, node))
    return kept


def _union(a: Condition, b: Condition) -> Condition | None:
    missing = a.missing or b.missing
    if isinstance(a, Values):
        assert isinstance(b, Values)
        return Values(a.column, a.values | b.values, missing, a.other or b.other)
    assert isinstance(b, Interval)
    if not (a.has_numbers and b.has_numbers):
        return replace(a if a.has_numbers else b, missing=missing)
    touch = a.high == b.low
    return replace(a, high=b.high, high_closed=b.high_closed, missing=missing) if touch else None


def abstaining(node: model.Node, columns: dict[str, Column]) -> model.Node:
    """A node that takes no new value, and no gap in a column that had none: those match R0."""
    if (test := node.condition) is None:
        return node
    test = replace(test, missing=test.missing and columns[test.column].has_gaps)
    return replace(node, condition=replace(test, other=False) if isinstance(test, Values) else test)
