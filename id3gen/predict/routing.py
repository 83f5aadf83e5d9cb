"""Routing: the rule that each row meets, found for whole columns at once."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from id3gen.model import Column, Condition, Tree, Values
from id3gen.schema.membership import meets
from id3gen.schema.table import Cells

Index = NDArray[np.intp]
FEW_BRANCHES = 6  # up to here, a pass per branch is quicker than a sort


def route(tree: Tree, cells: Mapping[str, Cells], rows: int) -> Index:
    """Each row's rule, as an index into `tree.rules`."""
    return rule_of_node(tree).take(last_nodes(tree, cells, rows))


def rule_of_node(tree: Tree) -> Index:
    """The rule for a row that stops at each node. Short of a leaf that is R0, the last rule."""
    rules = np.full(len(tree.nodes), len(tree.rules) - 1)
    rules[list(tree.rule_at)] = np.arange(len(tree.rule_at))
    return rules


def last_nodes(tree: Tree, cells: Mapping[str, Cells], rows: int) -> Index:
    """The node at which each row stops: a leaf, or a split of which no branch takes it."""
    stops = np.zeros(rows, np.intp)
    waiting = [(0, np.arange(rows))]
    while waiting:
        node, here = waiting.pop()
        branches = tree.branches(node)
        if not branches or tree.abstains:
            stops[here] = node  # a row that goes further is marked again there
        if not branches:
            continue
        conditions = [condition for condition, _ in branches]
        column = tree.column[conditions[0].column]
        values = cells[column.name] if node == 0 else cells[column.name].take(here)
        parts = _split(here, conditions, column, values)
        for (_, child), part in zip(branches, parts, strict=True):
            if len(part):
                waiting.append((child, part))
    return stops


def _split(
    rows: Index, conditions: Sequence[Condition], column: Column, values: Cells
) -> list[Index]:
    """The rows that meet each condition of a split."""
    if column.kind == "number" or len(conditions) <= FEW_BRANCHES:
        return [rows.compress(meets(condition, column, values)) for condition in conditions]
    branches = _branch_of_code(conditions, column).take(values)
    sizes = np.bincount(branches, minlength=len(conditions))[: len(conditions)]
    in_order = rows.take(np.argsort(branches, kind="stable"))
    *parts, _refused = np.split(in_order, sizes.cumsum())
    return parts


def _branch_of_code(conditions: Sequence[Condition], column: Column) -> Cells:
    """The branch for each code of a category column; one past the last if none takes it.

    Asking `meets` about each branch would take branches × values steps, and both may be thousands.
    """
    code = {value: index for index, value in enumerate(column.values)}
    missing, new = len(code), len(code) + 1
    branches = np.full(len(code) + 2, len(conditions), np.min_scalar_type(len(conditions)))
    for branch, condition in enumerate(conditions):
        assert isinstance(condition, Values)
        branches[[code[value] for value in condition.values]] = branch
        if condition.missing:
            branches[missing] = branch
        if condition.new:
            branches[new] = branch
    return branches
