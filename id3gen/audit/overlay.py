"""Laying one tree over another, and joining the pieces where their answers or rates differ.

Each rule of the old tree is a region, held as atoms (see `axes`). Sent down the new tree, the
region breaks into one piece for each new rule that it meets. Pieces with the same change of label
are then joined where they are neighbours: `age <= 30, gold` and `30 < age <= 45, gold` agree on
every column but one, and there make one interval, so they become `age <= 45, gold`.
"""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

from id3gen.audit.shares import RATE
from id3gen.model import Label, Rule, RuleList
from id3gen.model.axes import NEW, OLD, Atoms, Axis

# Large models on different columns cross in millions of places. Past this many, only the pairs of
# rules that are wanted, because a table has rows in them, are kept.
MOST_REGIONS = 250_000
MOST_RATE_REGIONS = 10_000
MOST_BRANCHES = 16  # that a region tries at one node
ALL_ATOMS = -1  # every bit is set

RulePair = tuple[int, int]  # an old and a new rule, as indexes
Regions = dict[Atoms, list[RulePair]]  # with the pairs of rules that meet in each

# The atoms that take a branch, the mask that narrows a region to them, and the node it leads to.
AtomBranch = tuple[Atoms, Atoms, int]


@dataclass
class Differing:
    """The parts in which two models differ in one way, kept by the change that each makes."""

    most: int
    wanted: Container[RulePair]
    found: int = 0
    kept: int = 0
    by_change: dict[Hashable, Regions] = field(default_factory=lambda: defaultdict(dict))

    def add(self, change: Hashable, piece: Atoms, pair: RulePair) -> None:
        self.found += 1
        if self.found <= self.most or pair in self.wanted:
            self.by_change[change][piece] = [pair]
            self.kept += 1

    @property
    def unlisted(self) -> int:
        return self.found - self.kept

    def joined(self, axes: Mapping[str, Axis]) -> Regions:
        """Disjoint regions, each with one change."""
        regions: Regions = {}
        for pieces in self.by_change.values():
            if len(pieces) > 1:
                _join(pieces, axes)
            regions.update(pieces)
        return regions


def differences(
    old: RuleList, new: RuleList, axes: Mapping[str, Axis], wanted: Container[RulePair] = ()
) -> tuple[Differing, Differing, float]:
    """Where the answer changes; where it stays and the rate moves far; the largest such move."""
    everything = sum(axis.whole for axis in axes.values())
    old_tree, new_tree = AtomTree(old, OLD, axes), AtomTree(new, NEW, axes)
    positive = shared_positive(old, new)
    old_outcomes, new_outcomes = (
        [(untyped(rule.label), rate_of(model, rule, positive)) for rule in model.rules]
        for model in (old, new)
    )
    answers, rates = Differing(MOST_REGIONS, wanted), Differing(MOST_RATE_REGIONS, wanted)
    largest = 0.0
    for old_rule, region in old_tree.rules_in(everything):
        was, old_rate = old_outcomes[old_rule]
        for new_rule, piece in new_tree.rules_in(region):
            now, new_rate = new_outcomes[new_rule]
            if was != now:
                answers.add((was, now), piece, (old_rule, new_rule))
            elif old_rate != new_rate and old_rate is not None and new_rate is not None:
                largest = max(largest, abs(new_rate - old_rate))
                if RATE.is_passed(old_rate, new_rate):
                    rates.add((was, old_rate, new_rate), piece, (old_rule, new_rule))
    return answers, rates, largest


def shared_positive(old: RuleList, new: RuleList) -> Label | None:
    """The label whose rate matters to the new model, or else to the old."""
    for model in (new, old):
        if model.training.positive is not None:
            return model.target.labels[model.training.positive]
    return None


def rate_of(model: RuleList, rule: Rule, positive: Label | None) -> float | None:
    """A rule's probability of the positive label; if there is none, of its own answer."""
    if positive is None or not rule.probabilities:
        return rule.confidence
    labels = map(untyped, model.target.labels)
    return dict(zip(labels, rule.probabilities, strict=True)).get(untyped(positive), 0)


def untyped(label: Label | None) -> str | None:
    """A label without its type, which depends on the file that a model was trained from."""
    if isinstance(label, float) and label.is_integer():
        label = int(label)
    return None if label is None else str(label)


class AtomTree:
    """A tree whose conditions are sets of atoms, with one more leaf for R0."""

    def __init__(self, model: RuleList, side: int, axes: Mapping[str, Axis]) -> None:
        r0_leaf = len(model.nodes)
        leaves = (model.tree.leaf_of[rule.id] for rule in model.answering)
        self.rule_at = {leaf: rule for rule, leaf in enumerate([*leaves, r0_leaf])}
        self.branches: list[list[AtomBranch]] = [[] for _ in range(r0_leaf + 1)]
        for node in range(len(model.nodes)):
            branches = []
            for condition, child in (
                *model.tree.branches(node),
                (model.tree.refused(node), r0_leaf),
            ):
                if condition:
                    axis = axes[condition.column]
                    for atoms in axis.pieces(axis.atoms_of_condition(side, condition)):
                        branches.append((atoms, atoms | ~axis.whole, child))
            while len(branches) > MOST_BRANCHES:
                branches = self._add_level(branches)
            self.branches[node] = branches

    def _add_level(self, branches: list[AtomBranch]) -> list[AtomBranch]:
        """Group branches under new nodes, or each region would try all of a split's thousands."""
        above = []
        for start in range(0, len(branches), MOST_BRANCHES):
            group = branches[start : start + MOST_BRANCHES]
            union = reduce(or_, (atoms for atoms, _, _ in group))
            above.append((union, ALL_ATOMS, len(self.branches)))
            self.branches.append(group)
        return above

    def rules_in(self, region: Atoms) -> Iterator[tuple[int, Atoms]]:
        """Each rule that meets a region, with the part that it takes."""
        stack = [(0, region)]
        while stack:
            node, part = stack.pop()
            if node in self.rule_at:
                yield self.rule_at[node], part
                continue
            for atoms, mask, child in self.branches[node]:
                if part & atoms:
                    stack.append((child, part & mask))


def _join(regions: Regions, axes: Mapping[str, Axis]) -> None:
    """Join neighbours along each column in turn, until a round saves no more than one in 100."""
    while True:
        before = len(regions)
        for axis in reversed(list(axes.values())):
            _join_along(axis, regions)
        if before - len(regions) <= before // 100:
            return


def _join_along(axis: Axis, regions: Regions) -> None:
    lines = defaultdict(list)  # regions that agree on every other column
    for region in regions:
        lines[region | axis.whole].append(region)
    for line in lines.values():
        if len(line) == 1:
            continue
        grown, *rest = sorted(line)  # disjoint bits sort as their intervals do
        for region in rest:
            if axis.is_condition(grown | region):
                pairs = regions.pop(grown)
                pairs += regions.pop(region)
                grown |= region
                regions[grown] = pairs
            else:
                grown = region
