"""What leaves and splits cost, and the cheapest tree among the splits that have been tried."""

from dataclasses import dataclass, replace
from math import lgamma, log, log2
from typing import Protocol

from id3gen.learn import tuning
from id3gen.learn.candidates import Candidate, Split


class Costs(Protocol):
    """A tree costs the sum of its leaves and its splits."""

    def leaf(self, node: Candidate) -> float: ...
    def split(self, split: Split) -> float: ...


class BitCosts:
    """Description length: a split pays only if the rates on its sides really differ."""

    def __init__(self, columns: int, labels: int) -> None:
        self.column_bits = log2(max(columns, 1)) + 1  # one more says that the node is no leaf
        self.label_bits = log2(labels)
        # By a leaf's number of further labels: the bits that say which ones they are.
        self._further_label_bits = [_log2_choose(labels - 1, count) for count in range(labels)]

    def leaf(self, node: Candidate) -> float:
        """Which labels it has, their rates, and then each row's label."""
        if node.parameters <= 0:
            return self.label_bits
        labels = self.label_bits + self._further_label_bits[int(node.parameters)]
        rates = node.parameters / 2 * log2(node.rows / node.parameters + 1)
        return labels + rates + node.impurity

    def split(self, split: Split) -> float:
        return self.column_bits + split.penalty


def _log2_choose(among: int, count: int) -> float:
    return (lgamma(among + 1) - lgamma(count + 1) - lgamma(among - count + 1)) / log(2)


@dataclass(frozen=True)
class ErrorCosts:
    """Wrong rows, plus for each split about as many as it would have mended by chance."""

    bits: BitCosts
    split_factor: float  # 1 is the full cost, and 0 makes splits free
    noise: float = 0  # the errors that a further leaf mends by chance
    impurity_cost: float = tuning.IMPURITY_BIT_COST

    def leaf(self, node: Candidate) -> float:
        return node.errors + self.impurity_cost * node.impurity

    def split(self, split: Split) -> float:
        leaves = (tuning.LEAF_COST + self.noise) * (len(split.branches) - 1)
        return self.split_factor * (leaves + tuning.SPLIT_BIT_COST * self.bits.split(split))

    def for_budget(self) -> "ErrorCosts":
        """The costs under a limit on rules, which only splits that mend errors should use up."""
        split_factor = self.split_factor * tuning.BUDGET_SPLIT_FACTOR
        return replace(self, split_factor=split_factor, impurity_cost=0)


def prune(root: Candidate, costs: Costs) -> float:
    """Choose the cheapest tree, and return its cost. A tie goes to the leaf or earlier split."""
    return _choose_cheapest(root.bottom_up(), costs)[root]


def prune_to_noise(root: Candidate, costs: ErrorCosts) -> ErrorCosts:
    """Prune with costs whose noise is that of the tree which they choose, and return them."""
    nodes = root.bottom_up()
    for _ in range(tuning.CALIBRATION_ROUNDS):
        _choose_cheapest(nodes, costs)
        errors = [leaf.errors for leaf in root.leaves()]
        noise = tuning.NOISE_FACTOR * (sum(errors) / len(errors)) ** tuning.NOISE_POWER
        if noise == costs.noise:
            return costs
        costs = replace(costs, noise=noise)
    _choose_cheapest(nodes, costs)
    return costs


def _choose_cheapest(bottom_up: list[Candidate], costs: Costs) -> dict[Candidate, float]:
    cheapest: dict[Candidate, float] = {}
    for node in bottom_up:
        least, node.chosen = costs.leaf(node), None
        for split in node.splits:
            cost = costs.split(split)
            for child in split.children:
                cost += cheapest[child]
            if cost < least - tuning.TIE * node.rows:
                least, node.chosen = cost, split
        cheapest[node] = least
    return cheapest


def chosen_cost(root: Candidate, costs: Costs) -> float:
    """The cost of the tree that is now chosen."""
    cost, stack = 0.0, [root]
    while stack:
        node = stack.pop()
        if node.chosen:
            cost += costs.split(node.chosen)
            stack += node.chosen.children
        else:
            cost += costs.leaf(node)
    return cost


def keep_all(root: Candidate) -> None:
    """Choose the textbook's tree, which is not pruned."""
    for node in root.bottom_up():
        node.chosen = node.splits[0] if node.splits else None


def collapse(root: Candidate) -> None:
    """Drop the splits that change no label."""
    for node in root.bottom_up():
        if not node.chosen:
            continue
        if all(not child.chosen and child.label == node.label for child in node.chosen.children):
            node.chosen = None
