"""The chosen splits as a model, with siblings that say the same merged."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from id3gen.learn.candidates import Branch, Candidate
from id3gen.learn.criteria import Criterion
from id3gen.learn.problem import Problem
from id3gen.model import Column, Condition, Node, RuleList, Training, Tree, Values
from id3gen.model.flatten import flatten
from id3gen.options import LearnOptions


def assemble(root: Candidate, problem: Problem, options: LearnOptions) -> RuleList:
    """`options` are the user's own: a kind of split that they ask for is kept as it is."""
    schema = problem.source.schema
    nodes = _nodes(root, problem, options)
    tested = {node.condition.column for node in nodes if node.condition is not None}
    used = {column.name: column for column in schema.columns if column.name in tested}
    if options.on_unknown == "abstain":
        nodes = [_abstaining(node, used) for node in nodes]
    training = Training(
        schema.rows,
        unused=tuple(column.name for column in schema.columns if column.name not in tested),
        left_out=schema.left_out,
        positive=problem.labeller.positive,
        dialect=schema.dialect,
    )
    return flatten(Tree(schema.target, tuple(used.values()), tuple(nodes), training))


def _nodes(root: Candidate, problem: Problem, options: LearnOptions) -> list[Node]:
    """In depth-first order."""
    nodes: list[Node] = []
    stack: list[tuple[int | None, Condition | None, Candidate]] = [(None, None, root)]
    while stack:
        parent, condition, node = stack.pop()
        label = node.label if node.rows or parent is None else nodes[parent].label
        counts = tuple(int(n) if n.is_integer() else n for n in node.counts.tolist())
        nodes.append(Node(parent, condition, counts, label))
        branches = _final_branches(node, problem, options)
        stack += [(len(nodes) - 1, *branch) for branch in reversed(branches)]
    return nodes


def _final_branches(node: Candidate, problem: Problem, options: LearnOptions) -> list[Branch]:
    if options.classic or len(node.branches) <= 1:
        return node.branches
    branches = node.branches if options.splits else _branches_on_one_column(node)
    if options.risk_bands and options.max_rules:  # the limit was spent on these very leaves
        return branches
    branches = _merge_leaves(branches, problem, options)
    return branches if len(branches) > 1 else []


def _branches_on_one_column(node: Candidate) -> list[Branch]:
    """A node's branches, where a child that tests the same column gives way to its own."""
    assert node.chosen
    branches, stack = [], node.chosen.branches[::-1]
    while stack:
        condition, child = stack.pop()
        if child.chosen and child.chosen.column == node.chosen.column:
            stack += [(condition & test, below) for test, below in reversed(child.branches)]
        else:
            branches.append((condition, child))
    return branches


def _merge_leaves(branches: list[Branch], problem: Problem, options: LearnOptions) -> list[Branch]:
    """Leaves with one label become one, wherever one condition can hold them both."""
    criterion, orders = problem.criterion, problem.source.schema.orders

    def merged(earlier: Branch, later: Branch) -> Branch | None:
        (condition, leaf), (other_condition, other) = earlier, later
        if leaf.chosen or leaf.label != other.label:
            return None
        if options.monotone and not criterion.is_pure(leaf.counts + other.counts):
            return None  # the joint rate could conflict with a neighbour of either leaf
        if options.risk_bands and _rates_differ(leaf, other, criterion):
            return None
        either = condition.union(other_condition)
        if either is None or not _is_one_run(either, orders.get(either.column, ())):
            return None
        return either, replace(leaf, counts=leaf.counts + other.counts)

    kept: list[Branch] = []
    for condition, node in branches:
        if node.chosen:
            kept.append((condition, node))
            continue
        for i, earlier in enumerate(kept):
            if both := merged(earlier, (condition, node)):
                kept[i] = both
                break
        else:
            kept.append((condition, node))
    return kept


def _is_one_run(condition: Condition, order: Sequence[str]) -> bool:
    places = [place for place, value in enumerate(order) if value in condition]
    return not places or places[-1] - places[0] + 1 == len(places)


def _rates_differ(one: Candidate, other: Candidate, criterion: Criterion) -> bool:
    """Whether two leaves' rates differ by more than it takes to state a second set of them."""
    both, impurity = one.counts + other.counts, criterion.impurity
    gain = impurity(both) - impurity(one.counts) - impurity(other.counts)
    return bool(gain > criterion.parameters(both) / 2 * np.log2(criterion.rows(both)))


def _abstaining(node: Node, columns: dict[str, Column]) -> Node:
    """A node that leaves to R0 new values, and missing ones in a column that had none."""
    if node.condition is None:
        return node
    missing = node.condition.missing and columns[node.condition.column].has_missing
    if isinstance(node.condition, Values):
        return replace(node, condition=replace(node.condition, missing=missing, new=False))
    return replace(node, condition=replace(node.condition, missing=missing))
