"""The decision tree, and its flattening into rules.

Nodes sit in one flat tuple, parents first, so that nothing here recurses however deep the tree.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from id3gen.model.columns import Column, Label, Target, Value
from id3gen.model.conditions import Condition, Region, anything, as_dict, narrow, unclaimed
from id3gen.model.rules import ABSTAIN, Rule

SHARE_DIGITS = 6  # shares are rounded once, here, so that every output holds the same number


@dataclass(frozen=True)
class Node:
    """One node. Siblings test one column and never overlap among the rows that reach them."""

    parent: int | None
    condition: Condition | None  # what leads here from the parent
    counts: tuple[float, ...]  # training rows per label
    label: int  # an index into the target's labels


@dataclass(frozen=True)
class Estimate:
    """The accuracy to expect on unseen rows."""

    accuracy: float
    baseline: float  # of always answering the commonest label
    method: str


@dataclass(frozen=True)
class Training:
    """How the tree came about. None of this changes an answer."""

    rows: int
    options: Mapping[str, Any] = field(default_factory=dict)  # those not at their default
    unused: tuple[str, ...] = ()  # columns that the learner saw and did not need
    left_out: Mapping[str, str] = field(default_factory=dict)  # column -> reason
    gaps: Mapping[str, float] = field(default_factory=dict)  # tested column -> its share missing
    positive: int | None = None  # the label whose probability matters
    estimate: Estimate | None = None
    dialect: str | None = None  # of the database that held the rows

    @property
    def weighted(self) -> bool:
        return "weight" in self.options


@dataclass(frozen=True)
class Tree:
    """A whole model. `nodes` are in depth-first order; `columns` are those that it tests."""

    target: Target
    columns: tuple[Column, ...]
    nodes: tuple[Node, ...]
    training: Training

    @cached_property
    def column(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def table_columns(self) -> list[str]:
        """The names known from the training table, whether the rules test them or not."""
        return [*self.column, *self.training.unused, *self.training.left_out, self.target.name]

    def with_positive(self, label: Label) -> "Tree":
        """The same rules, with another label as the one whose probability outputs give."""
        return replace(self, training=replace(self.training, positive=self.target.index(label)))

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.nodes]
        for index, node in enumerate(self.nodes):
            if node.parent is not None:
                children[node.parent].append(index)
        return children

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

    def follow(self, values: Mapping[str, Value]) -> int:
        """The node at which a row stops: its leaf, which `rule_at` holds, unless it stops early.

        It does so at a split whose column `values` lacks, or that refuses its value (R0).
        """
        index = 0
        while branches := self.branches(index):
            name = branches[0][0].column
            if name not in values:
                break
            taken = [child for condition, child in branches if values[name] in condition]
            if not taken:
                break
            index = taken[0]
        return index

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

    @cached_property
    def abstains(self) -> bool:
        return any(self.refused(index) for index in range(len(self.nodes)))

    @cached_property
    def rule_at(self) -> dict[int, Rule]:
        """The flattening: each leaf's rule, by node."""
        leaves = [index for index, children in enumerate(self.children) if not children]
        return {leaf: self._rule(f"R{number}", leaf) for number, leaf in enumerate(leaves, 1)}

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        answering = tuple(self.rule_at.values())
        return (*answering, ABSTAIN) if self.abstains else answering

    def _rule(self, rule_id: str, leaf: int) -> Rule:
        node = evidence = self.nodes[leaf]
        while not any(evidence.counts) and evidence.parent is not None:
            evidence = self.nodes[evidence.parent]
        rows = sum(evidence.counts)
        shares = tuple(round(count / rows, SHARE_DIGITS) for count in evidence.counts)
        label, conditions = self.target.labels[node.label], tuple(self.regions[leaf].values())
        return Rule(rule_id, label, conditions, node.counts, shares[node.label], shares)

    @cached_property
    def fingerprint(self) -> str:
        """A short hash of all that decides an answer, for matching one output to another."""
        columns = [(c.name, c.spellings, c.missing, c.decimal) for c in self.columns]
        nodes = [
            (n.parent, n.condition and as_dict(n.condition), n.counts, n.label) for n in self.nodes
        ]
        text = json.dumps([vars(self.target), columns, nodes], default=sorted)
        return hashlib.sha256(text.encode()).hexdigest()[:12]
