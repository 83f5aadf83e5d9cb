"""Making a tree monotone, with each leaf's rate still that of its own rows.

Two leaves conflict if a row can move from one to the other by a change in one monotone column,
and the rate then goes the wrong way. Each round finds the lowest subtrees that hold a conflict,
bans the splits that are cheapest to lose, tries other columns in their place, and prunes again.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from math import inf

import numpy as np

from id3gen.counting.histograms import Flags, Floats, Ints
from id3gen.learn import tuning
from id3gen.learn.candidates import Candidate, Split
from id3gen.learn.problem import Problem
from id3gen.learn.prune import BitCosts, Costs, ErrorCosts, chosen_cost
from id3gen.model import Interval
from id3gen.model.axes import Edge
from id3gen.model.rules import SHARE_DIGITS
from id3gen.schema.membership import meets


def make_monotone(
    root: Candidate,
    problem: Problem,
    costs: Costs,
    choose: Callable[[Costs], None],
    grow: Callable[[list[Candidate]], None],
) -> None:
    """Mend the chosen tree. `choose` prunes by `costs`, and `grow` tries another column."""
    banned: set[Split] = set()
    least, best = inf, {}
    for rounds in count():  # each bans a split, and only the first ones add any
        tree = _ChosenTree(root, problem, costs)
        chosen = {node: node.chosen for node in tree.nodes}
        # A later round can end worse, so each one's tree is also mended by undoing alone.
        tree.undo_conflicts()
        if (cost := chosen_cost(root, costs)) < least - tuning.TIE * root.rows:
            least, best = cost, {node: node.chosen for node in tree.nodes}

        offenders = list(tree.lowest_offenders())
        if not offenders:
            break
        tops = [tree.nodes[top] for top in offenders]
        undone = [tree.nodes[i] for top in offenders for i in tree.cheapest_to_undo(top)]
        banned.update(split for node in undone if (split := chosen[node]))
        if rounds < tuning.MONOTONE_ROUNDS:
            # The nodes of one request must not overlap.
            for nodes in ([node for node in undone if node not in tops], tops):
                grow([node for node in nodes if len(node.splits) <= tuning.MONOTONE_TRIES])
        choose(_CostsWithBans(costs, banned))
    for node, split in best.items():
        node.chosen = split


def prune_to_monotone(root: Candidate, problem: Problem) -> None:
    """Only undo splits, for a table that is too small to grow another tree from."""
    costs = ErrorCosts(BitCosts(columns=1, labels=len(root.counts)), split_factor=0)
    _ChosenTree(root, problem, costs).undo_conflicts()


@dataclass(frozen=True)
class _CostsWithBans:
    costs: Costs
    banned: set[Split]

    def leaf(self, node: Candidate) -> float:
        return self.costs.leaf(node)

    def split(self, split: Split) -> float:
        return inf if split in self.banned else self.costs.split(split)


class _ChosenTree:
    """The chosen tree as arrays, depth first, so that subtree i is the slice `i : ends[i]`."""

    def __init__(self, root: Candidate, problem: Problem, costs: Costs) -> None:
        self.nodes: list[Candidate] = []
        stack = [root]
        while stack:
            self.nodes.append(node := stack.pop())
            if node.chosen:
                stack += node.reparent_children(node.chosen)[::-1]
        position = {node: i for i, node in enumerate(self.nodes)}
        self.children = [[position[child] for _, child in node.branches] for node in self.nodes]
        self.ends = np.arange(len(self.nodes)) + 1
        for i in reversed(range(len(self.nodes))):
            if self.children[i]:
                self.ends[i] = self.ends[self.children[i][-1]]
        self.is_leaf = np.array([not node.chosen for node in self.nodes])
        self.leaf_costs = np.array([costs.leaf(node) for node in self.nodes])
        self.split_costs = np.array([costs.split(n.chosen) if n.chosen else 0 for n in self.nodes])
        self.conflicts = _conflicts(self.nodes, problem)

    def undo_conflicts(self) -> None:
        """Make the nodes' tree monotone. These arrays go on describing it as it was."""
        for i in self.cheapest_to_undo(0):
            self.nodes[i].chosen = None

    def lowest_offenders(self) -> Iterator[int]:
        """The nodes with conflicting leaves below them, but none within any one branch."""
        stack = [0] if self._offends(0) else []
        while stack:
            top = stack.pop()
            if below := [child for child in self.children[top] if self._offends(child)]:
                stack += below
            else:
                yield top

    def _offends(self, top: int) -> bool:
        leaves = top + np.flatnonzero(self.is_leaf[top : self.ends[top]])
        return bool(self.conflicts[np.ix_(leaves, leaves)].any())

    def cheapest_to_undo(self, top: int) -> list[int]:
        """The nodes to make leaves, chosen in turn by the least loss for each conflict ended."""
        own = slice(top, self.ends[top])
        conflicts, ends = self.conflicts[own, own], self.ends[own] - top
        is_leaf, leaf_costs = self.is_leaf[own].copy(), self.leaf_costs[own]
        is_split = ~is_leaf
        while conflicts[np.ix_(is_leaf, is_leaf)].any():
            as_leaf = conflicts[:, is_leaf].sum(axis=1)
            below = _subtree_sums(as_leaf * is_leaf, ends)
            # A step that makes as many conflicts as it ends may still lead to the cheapest repair.
            progress = below**2 / (below + tuning.NEW_CONFLICT_WEIGHT * as_leaf + tuning.TINY)
            now = _subtree_sums(leaf_costs * is_leaf + self.split_costs[own] * is_split, ends)
            loss = np.full(len(now), inf)
            np.divide(leaf_costs - now, progress, out=loss, where=is_split & (below > 0))
            best = int(loss.round(tuning.MONOTONE_TIE_DIGITS).argmin())
            is_leaf[best : ends[best]] = is_split[best : ends[best]] = False
            is_leaf[best] = True
        return list(top + np.flatnonzero(is_leaf & ~self.is_leaf[own]))


def _subtree_sums(by_node: Floats, ends: Ints) -> Floats:
    running = np.append(0, by_node.cumsum())
    return np.asarray(running[ends] - running[:-1])


def _conflicts(nodes: list[Candidate], problem: Problem) -> Flags:
    """For each two nodes, whether they would conflict if both were leaves."""
    signs = problem.constraints.signs
    rates = np.array([_stated_rate(node, problem) for node in nodes])
    falls = rates[:, None] > rates
    tested = sorted({node.chosen.column for node in nodes if node.chosen})
    apart_once, apart_twice, wrong_way = np.zeros((3, len(nodes), len(nodes)), bool)
    for column in tested:
        ranked, unranked = _cells_held(nodes, column, problem)
        held = np.hstack([ranked, unranked]).astype(np.float32)
        apart = held @ held.T == 0
        apart_twice |= apart_once & apart
        apart_once |= apart
        if signs[column]:
            # A node holds one run of the order, or nothing but missing values.
            start = np.where(ranked.any(axis=1), signs[column] * ranked.argmax(axis=1), np.nan)
            wrong_way |= apart & (start[:, None] < start) & falls
    wrong_way &= ~apart_twice
    return np.asarray(wrong_way | wrong_way.T)


def _cells_held(nodes: list[Candidate], index: int, problem: Problem) -> tuple[Flags, Flags]:
    """Which of some telling cells each node holds: values in rising order, then missing and new."""
    layout = problem.source.layout
    column = layout.columns[index]
    conditions = [node.region.get(column.name, layout.anything[index]) for node in nodes]
    if column.kind == "number":
        ranges = (each for each in conditions if isinstance(each, Interval) and each.has_numbers)
        starts = sorted({Edge(each.low, each.low_closed).first_number for each in ranges})
        cells, ranked = np.array([*starts, np.nan]), len(starts)
    else:
        ranked = len(column.values)
        places = problem.constraints.place[layout.first[index] : layout.missing[index]]
        cells = np.append(places.argsort(), [ranked, ranked + 1])
    met = {condition: meets(condition, column, cells) for condition in set(conditions)}
    held = np.array([met[condition] for condition in conditions])
    return held[:, :ranked], held[:, ranked:]


def _stated_rate(node: Candidate, problem: Problem) -> float:
    """The rate that the node's rule would have, rounded as it would be."""
    constraints, counts = problem.constraints, node.counts
    if np.any(constraints.label_weights != 1):
        counts = (counts * constraints.label_weights).round(tuning.COUNT_DIGITS)
    rows = sum(counts.tolist())
    return round(float(counts[constraints.positive]) / rows, SHARE_DIGITS) if rows else np.nan
