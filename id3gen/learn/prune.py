"""What leaves and splits cost, and the cheapest tree among the splits that have been tried."""

from collections.abc import Sequence
from copy import copy
from math import log2
from typing import Protocol

import numpy as np

from id3gen.learn.candidates import Candidate, Split
from id3gen.learn.labeller import Labeller
from id3gen.learn.search import TIE, information

# Prices, in wrong rows.
LEAF = 0.3
SPLIT_BIT = 0.18
NOISE, NOISE_POWER = 1.2, 0.4  # about the standard deviation of a leaf's errors
IMPURITY_BIT = 0.2  # of two trees with equal errors, the one with purer leaves does better
FULL_PRICE_ROWS = 40  # a smaller table has no rows to spare for proof, so its splits are cheaper


class Costs(Protocol):
    def leaf(self, node: Candidate) -> float: ...
    def split(self, split: Split) -> float: ...


class Bits:
    """Description length: a split pays only if the rates on its sides really differ."""

    def __init__(self, columns: int, labels: int) -> None:
        self.column, self.label = log2(max(columns, 1)) + 1, log2(labels)

    def leaf(self, node: Candidate) -> float:
        return node.information + self.label + (node.classes - 1) / 2 * log2(node.rows + 1)

    def split(self, split: Split) -> float:
        return self.column + split.charge


class Errors:
    """Wrong rows, plus for each split about as many as it would have saved by chance."""

    def __init__(self, bits: Bits, rows: float) -> None:
        self.bits, self.scale, self.noise = bits, min(1, rows / FULL_PRICE_ROWS), 0.0
        self.impurity = IMPURITY_BIT

    def leaf(self, node: Candidate) -> float:
        return node.errors + self.impurity * node.information

    def split(self, split: Split) -> float:
        leaves = (LEAF + self.noise) * (len(split.branches) - 1)
        return self.scale * (leaves + SPLIT_BIT * self.bits.split(split))

    def calibrate(self, root: Candidate) -> None:
        """Price a leaf by the mean errors of a leaf in the tree that results: a fixed point."""
        nodes = root.explored()
        for _ in range(4):
            _settle(nodes, self)
            errors = [leaf.errors for leaf in root.leaves()]
            self.noise = NOISE * (sum(errors) / len(errors)) ** NOISE_POWER

    def for_budget(self) -> "Errors":
        """The prices under a limit on rules, which only splits that mend errors should use up."""
        cheaper = copy(self)
        cheaper.impurity, cheaper.scale = 0, self.scale / 2
        return cheaper


def price(nodes: Sequence[Candidate], labeller: Labeller) -> None:
    """Fill in what each node would be as a leaf."""
    if not nodes:
        return
    counts = np.array([node.counts for node in nodes]).T
    labels = labeller.labels(counts)
    figures = (labels, labeller.errors(counts, labels), information(counts), (counts > 0).sum(0))
    for node, *own in zip(nodes, *(each.tolist() for each in figures), strict=True):
        node.label, node.errors, node.information, node.classes = own


def settle(root: Candidate, costs: Costs) -> float:
    """Choose the cheapest tree, and return its cost. A tie goes to the leaf or earlier split."""
    return _settle(root.explored(), costs)[root]


def _settle(nodes: list[Candidate], costs: Costs) -> dict[Candidate, float]:
    cheapest: dict[Candidate, float] = {}
    for node in nodes:
        least, node.chosen = costs.leaf(node), None
        for split in node.splits:
            cost = costs.split(split)
            for _, child in split.branches:
                cost += cheapest[child]
            if cost < least - TIE * node.rows:
                least, node.chosen = cost, split
        cheapest[node] = least
    return cheapest


def keep_all(root: Candidate) -> None:
    """The textbook's tree, which is not pruned."""
    for node in root.explored():
        node.chosen = node.splits[0] if node.splits else None


def collapse(root: Candidate) -> None:
    """Drop the splits that change no label."""
    for node in root.explored():
        if node.chosen and all(not n.chosen and n.label == node.label for _, n in node.branches):
            node.chosen = None
