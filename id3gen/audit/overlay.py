"""Laying one tree over another, and joining the pieces where their labels differ."""

from collections import defaultdict
from collections.abc import Container, Iterator
from functools import reduce
from operator import or_

from id3gen.audit.axes import Axis
from id3gen.model import Label, Tree

# Large models on different columns cross in millions of places. Past this many, only the pairs of
# rules that are wanted, because a table has rows in them, are kept.
MOST_REGIONS = 250_000
FAN = 16

Pair = tuple[int, int]  # an old and a new rule, as indexes
Regions = dict[int, list[Pair]]  # each region's atoms, and the pairs of rules that meet in it


def differences(
    old: Tree, new: Tree, axes: dict[str, Axis], wanted: Container[Pair] = ()
) -> tuple[Regions, int]:
    """Disjoint regions, each with one change of label, and how many more were left unlisted."""
    everything = sum(axis.whole for axis in axes.values())
    before, after = _Walk(old, 0, axes), _Walk(new, 1, axes)
    was, now = ([_meaning(rule.label) for rule in tree.rules] for tree in (old, new))
    groups: dict[tuple[str | None, str | None], Regions] = defaultdict(dict)
    found = 0
    for first, region in before.rules_in(everything):
        for second, piece in after.rules_in(region):
            if was[first] != now[second]:
                found += 1
                if found <= MOST_REGIONS or (first, second) in wanted:
                    groups[was[first], now[second]][piece] = [(first, second)]
    unlisted = found - sum(map(len, groups.values()))
    joined = (_join(group, axes) for group in groups.values())
    return {region: pairs for group in joined for region, pairs in group.items()}, unlisted


def _meaning(label: Label | None) -> str | None:
    """A label without its type, which depends on the file that a model was trained from."""
    if isinstance(label, float) and label.is_integer():
        label = int(label)
    return None if label is None else str(label)


class _Walk:
    """A tree whose tests are atoms."""

    def __init__(self, tree: Tree, side: int, axes: dict[str, Axis]) -> None:
        abstain = len(tree.nodes)  # stands for R0's leaf
        self.rule_at = {leaf: rule for rule, leaf in enumerate([*tree.rule_at, abstain])}
        self.branches = [
            [
                (atoms, atoms | ~axes[test.column].whole, child)
                for test, child in (*tree.branches(node), (tree.refused(node), abstain))
                if test
                for atoms in axes[test.column].parts(side, test)
            ]
            for node in range(len(tree.nodes))
        ]
        self.branches.append([])  # R0's
        for branches in self.branches:
            # A split on thousands of values becomes a few levels, or each region would try all.
            while len(branches) > FAN:
                groups = [branches[at : at + FAN] for at in range(0, len(branches), FAN)]
                unions = (reduce(or_, (atoms for atoms, _, _ in group)) for group in groups)
                branches[:] = [(u, -1, node) for node, u in enumerate(unions, len(self.branches))]
                self.branches += groups

    def rules_in(self, region: int) -> Iterator[tuple[int, int]]:
        """Each rule that meets a region, with the part that it takes."""
        stack = [(0, region)]
        while stack:
            node, part = stack.pop()
            if node in self.rule_at:
                yield self.rule_at[node], part
                continue
            for atoms, narrowing, child in self.branches[node]:
                if part & atoms:
                    stack.append((child, part & narrowing))


def _join(regions: Regions, axes: dict[str, Axis]) -> Regions:
    """Join neighbours along each column in turn, until a round saves no more than one in 100."""
    while True:
        count = len(regions)
        for axis in reversed(axes.values()):
            _join_along(axis, regions)
        if count - len(regions) <= count // 100:
            return regions


def _join_along(axis: Axis, regions: Regions) -> None:
    lines = defaultdict(list)  # regions that agree on every other column
    for region in regions:
        lines[region | axis.whole].append(region)
    for line in lines.values():
        if len(line) > 1:
            line.sort()  # disjoint bits sort as their intervals do
            grown = line[0]
            for region in line[1:]:
                if axis.is_condition(grown | region):
                    pairs = regions.pop(grown)
                    pairs += regions.pop(region)
                    region |= grown
                    regions[region] = pairs
                grown = region
