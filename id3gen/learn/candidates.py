"""The learner's working tree: every split that was tried, and the ones now chosen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from id3gen.counting.histograms import Floats, Histogram, Subset
from id3gen.learn.problem import Problem
from id3gen.model import Condition, narrow


@dataclass(eq=False)
class Candidate(Subset):
    """A node, with every split that has been tried on it. Two splits may share a descendant."""

    splits: list["Split"] = field(default_factory=list)
    chosen: "Split | None" = None  # None at a leaf
    histogram: Histogram | None = None  # kept on large nodes, to subtract from and to search again
    rows: float = 0
    no_split_found: bool = False  # by the latest search of it

    # What the node would be as a leaf; see `evaluate_as_leaves`.
    label: int = 0
    errors: float = 0
    impurity: float = 0
    parameters: float = 0  # its free rates: one fewer than the labels that have rows here

    @property
    def branches(self) -> list["Branch"]:
        return self.chosen.branches if self.chosen else []

    def child(self, condition: Condition, counts: Floats) -> "Candidate":
        region, rows = narrow(self.region, condition), sum(counts.tolist())
        return Candidate(counts, self, condition, region, self.depth + 1, rows=rows)

    def gain(self, split: "Split") -> float:
        return self.impurity - sum(child.impurity for child in split.children)

    def leaves(self) -> Iterator["Candidate"]:
        """The leaves of the chosen tree."""
        stack = [self]
        while stack:
            node = stack.pop()
            if node.chosen:
                stack += node.chosen.children
            else:
                yield node

    def bottom_up(self) -> list["Candidate"]:
        """This node and all that have been tried below it, children before their parents."""
        nodes, level = [], [self]
        while level:
            nodes += level
            below = [child for node in level for split in node.splits for child in split.children]
            level = list(dict.fromkeys(below))
        return nodes[::-1]

    def reparent_children(self, split: "Split") -> list["Candidate"]:
        """Make this node the parent of a split's children, and return them.

        A shared child has one parent at a time, and the nodes of a request must lie in one tree.
        """
        for condition, child in split.branches:
            child.parent, child.condition = self, condition
        return split.children


Branch = tuple[Condition, Candidate]


@dataclass(eq=False)
class Split:
    column: int
    branches: list[Branch]
    penalty: float  # bits to name it among its column's splits
    neighbours: tuple[float, float] | None = None  # the training values on either side of a cut
    children: list[Candidate] = field(init=False)

    def __post_init__(self) -> None:
        self.children = [child for _, child in self.branches]


def evaluate_as_leaves(nodes: Sequence[Candidate], problem: Problem) -> None:
    """Fill in what each node would be as a leaf."""
    if not nodes:
        return
    counts = np.array([node.counts for node in nodes]).T
    labels = problem.labeller.labels(counts)
    errors = problem.labeller.errors(counts, labels).tolist()
    impurity = problem.criterion.impurity(counts).tolist()
    parameters = problem.criterion.parameters(counts).tolist()
    for node, *figures in zip(nodes, labels.tolist(), errors, impurity, parameters, strict=True):
        node.label, node.errors, node.impurity, node.parameters = figures
