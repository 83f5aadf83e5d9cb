"""The decision tree that the learner gives.

Nodes sit in one flat tuple, parents first, so that nothing here recurses however deep the tree.
"""

from dataclasses import dataclass
from functools import cached_property

from id3gen.model.columns import Column, Target
from id3gen.model.conditions import Condition, Region, anything, narrow, unclaimed
from id3gen.model.record import Training

# What an imported tree records as its option `rules`, which says where given rules came from.
FROM_SKLEARN = "a tree fitted by scikit-learn"


@dataclass(frozen=True)
class Node:
    """One node. Siblings test one column and never overlap among the rows that reach them."""

    parent: int | None
    condition: Condition | None  # what leads here from the parent
    counts: tuple[float, ...]  # training rows per label
    label: int  # an index into the target's labels
    rule: str | None = None  # a leaf's ID, once the tree is flattened


@dataclass(frozen=True)
class Tree:
    """`nodes` are in depth-first order; `columns` are those that it tests."""

    target: Target
    columns: tuple[Column, ...]
    nodes: tuple[Node, ...]
    training: Training

    @cached_property
    def column(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.nodes]
        for index, node in enumerate(self.nodes):
            if node.parent is not None:
                children[node.parent].append(index)
        return children

    @cached_property
    def leaves(self) -> list[int]:
        return [index for index, children in enumerate(self.children) if not children]

    @cached_property
    def leaf_of(self) -> dict[str | None, int]:
        """Each rule's leaf, by its ID."""
        return {self.nodes[leaf].rule: leaf for leaf in self.leaves}

    @cached_property
    def regions(self) -> list[Region]:
        """For each node, the tests on its path, merged into one condition per column."""
        regions: list[Region] = []
        for node in self.nodes:
            if node.parent is None or node.condition is None:
                regions.append({})
            else:
                regions.append(narrow(regions[node.parent], node.condition))
        return regions

    def branches(self, index: int) -> list[tuple[Condition, int]]:
        """A node's children, each with the condition that leads to it."""
        tests = ((self.nodes[child].condition, child) for child in self.children[index])
        return [(test, child) for test, child in tests if test is not None]

    def nearest_counts(self, index: int) -> tuple[float, ...]:
        """A node's counts or, if no training row reached it, those of the nearest node above."""
        node = self.nodes[index]
        while not any(node.counts) and node.parent is not None:
            node = self.nodes[node.parent]
        return node.counts

    def reaching(self, index: int, name: str) -> Condition:
        """What a column can hold in the rows that reach a node."""
        region = self.regions[index]
        return region[name] if name in region else anything(self.column[name])

    def refused(self, index: int) -> Condition | None:
        """The missing or new values that reach a node and that no branch takes: they match R0."""
        tests = [test for test, _ in self.branches(index)]
        if not tests:
            return None
        return unclaimed(self.reaching(index, tests[0].column), tests) or None
