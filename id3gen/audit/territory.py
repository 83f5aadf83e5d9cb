"""The rows that each rule of a list takes, as regions of atoms, and the rules that a region meets.

A rule takes the rows of its conditions, less those of the rules above. In a flattened tree, what
is left is again one region. In a written list it may be too many to count, so the rules above that
still overlap it are kept beside it, and are never subtracted.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from id3gen.model import Clause, RuleList
from id3gen.model.axes import Atoms, NumberAxis
from id3gen.model.grouping import Chain
from id3gen.model.regions import Space

MOST_BRANCHES = 16  # that a region tries at one node


class Claim(NamedTuple):
    """The rows of one clause: those in `region` that are in no region of `unless`."""

    rule: int  # its place in the model's rules
    region: Atoms
    unless: frozenset[Atoms]
    stated: Atoms  # by its conditions alone
    broken: bool  # whether, in some column, the region's numbers are not one interval


Branch = tuple[Atoms, "Claim | list[Branch]"]  # a region that holds all the claims below it


class Territory:
    """One model's claims, nested as its chain is, so that a region need try only a few."""

    def __init__(self, model: RuleList, side: int, space: Space) -> None:
        self.space = space
        self._numbers = [axis for axis in space.axes.values() if isinstance(axis, NumberAxis)]
        self.claims: list[Claim] = []
        self._root: list[Branch] = []
        waiting: list[tuple[Chain, Atoms, Atoms, list[Atoms], list[Branch]]] = [
            (model.chain, space.whole, space.whole, [], self._root)
        ]
        while waiting:
            chain, stated, left, above, branches = waiting.pop()
            for arm in chain:
                own = space.region(arm.conditions, side)
                region, unless = space.narrow(left & own, above)
                if region is not None and isinstance(arm, Clause):
                    claim = self._claim(model.position[arm.rule.id], region, unless, stated & own)
                    self.claims.append(claim)
                    branches.append((region, claim))
                elif region is not None and not isinstance(arm, Clause):
                    inner: list[Branch] = []
                    waiting.append((arm.chain, stated & own, region, unless, inner))
                    branches.append((region, inner))
                rest, above = space.narrow(left, [*above, own])
                if rest is None:
                    break
                left = rest
            while len(branches) > MOST_BRANCHES:
                branches[:] = _grouped(branches)

    def claims_in(self, region: Atoms) -> Iterator[tuple[Claim, Atoms]]:
        """Each claim whose region meets this one, with the part that they share."""
        whole, guards = self.space.whole, self.space.guards
        stack = [self._root]
        while stack:
            for bounds, below in stack.pop():
                part = region & bounds
                if (part + whole) & guards != guards:  # `has_rows`, spared millions of calls
                    continue
                if isinstance(below, list):
                    stack.append(below)
                else:
                    yield below, part

    def _claim(self, rule: int, region: Atoms, unless: list[Atoms], stated: Atoms) -> Claim:
        broken = not all(axis.is_condition(region) for axis in self._numbers)
        return Claim(rule, region, frozenset(unless), stated, broken)


def _grouped(branches: Sequence[Branch]) -> list[Branch]:
    """Branches under new nodes, or each region would try all of a split's thousands."""
    starts = range(0, len(branches), MOST_BRANCHES)
    groups = [list(branches[start : start + MOST_BRANCHES]) for start in starts]
    return [(reduce(or_, (bounds for bounds, _ in group)), group) for group in groups]
