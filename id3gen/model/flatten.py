"""A tree as an ordered list, in which each rule states only what the rules above leave open.

At each split one branch goes last and needs no condition: its rows are those that are left. Every
rule under another branch repeats that branch's condition, so the last should have the most rules.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from id3gen.model.conditions import Condition, Interval, Region, narrow, remainder, simplify
from id3gen.model.rule_list import RuleList
from id3gen.model.rules import ABSTAIN, Clause, Rule
from id3gen.model.tree import Tree

# What it costs to state a condition, where 1 is a plain one.
NEGATED = 1.1  # `is not A`
WITH_EXCEPTION = 1.5  # `> 30 or missing`

Branch = tuple[Condition, int | None]  # None stands for R0, which has no node


def flatten(tree: Tree, ids: Mapping[int, str] | None = None) -> RuleList:
    """The tree's rules. Unless `ids` names each leaf, they are numbered in the list's order."""
    stated = list(_stated_conditions(tree))
    if ids is None:
        leaves = (leaf for leaf, _ in stated if leaf is not None)
        ids = {leaf: f"R{number}" for number, leaf in enumerate(leaves, 1)}
    clauses = tuple(
        Clause(tuple(region.values()), ABSTAIN if leaf is None else _rule(tree, leaf, ids[leaf]))
        for leaf, region in stated
    )
    nodes = tuple(replace(node, rule=ids.get(index)) for index, node in enumerate(tree.nodes))
    return RuleList(tree.target, tree.columns, clauses, tree.training, nodes[0].counts, nodes)


def _stated_conditions(tree: Tree) -> Iterator[tuple[int | None, Region]]:
    """The leaves in the order of the list, each with the conditions that it must state."""
    sizes = _leaves_under(tree)
    stack: list[tuple[int | None, Region]] = [(0, {})]
    while stack:
        index, stated = stack.pop()
        if index is None or not tree.children[index]:
            yield index, stated
            continue
        *tested, (condition, last) = _in_list_order(tree, index, sizes)
        column = tree.column[condition.column]
        left = tree.reaching(index, column.name)
        children = []
        for condition, child in tested:
            taken = condition & left
            children.append((child, narrow(stated, simplify(taken, left, column))))
            left = remainder(left, taken)
        stack += [(last, stated), *reversed(children)]


def _leaves_under(tree: Tree) -> dict[int | None, int]:
    sizes: dict[int | None, int] = {None: 1}
    for index in reversed(range(len(tree.nodes))):
        sizes[index] = sum(sizes[child] for child in tree.children[index]) or 1
    return sizes


def _in_list_order(tree: Tree, index: int, sizes: Mapping[int | None, int]) -> list[Branch]:
    """A split's branches, with the one that would cost most to state at the end."""
    branches: list[Branch] = list(tree.branches(index))
    if refused := tree.refused(index):
        branches.insert(0, (refused, None))
    costs = [sizes[child] * _cost(condition) for condition, child in branches]
    last = max(reversed(range(len(branches))), key=costs.__getitem__)
    before, after = branches[:last], branches[last + 1 :]
    if isinstance(branches[last][0], Interval):
        after.reverse()  # closing in from both ends, each range needs only one cut
    return [*before, *after, branches[last]]


def _cost(condition: Condition) -> float:
    if condition.missing and condition.new:
        return NEGATED
    ordinary = condition.has_numbers if isinstance(condition, Interval) else condition.values
    return WITH_EXCEPTION if ordinary and (condition.missing or condition.new) else 1


def _rule(tree: Tree, leaf: int, rule_id: str) -> Rule:
    node = tree.nodes[leaf]
    rule = Rule(rule_id, tree.target.labels[node.label], tuple(tree.regions[leaf].values()))
    return rule.with_evidence(tree.target, node.counts, tree.nearest_counts(leaf))
