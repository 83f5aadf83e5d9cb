"""Exact reasoning about ordered lists whose rules overlap, without ever expanding them.

Every question comes down to one: is there a row in this region that meets none of those? That is
satisfiability, so the search for such a row has a budget, and refuses rather than guess.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache

from id3gen.errors import Id3genError
from id3gen.model.axes import Atoms, Axis, shared_axes
from id3gen.model.conditions import Condition, Region, region_of
from id3gen.model.rule_list import RuleList

BUDGET = 2_000_000  # comparisons of two regions in one search, which take a few seconds
MOST_TO_TRIM = 30  # among more hiding rules than this, finding the needless ones helps no reader


class TooIntricateError(Id3genError):
    """A search ran past its budget."""


class Space:
    """All possible rows, as one or two models see them. A region of them is one integer.

    Adding all of a column's bits to some of them carries into the guard bit above, unless there
    were none. One addition thus tells in which columns a region has any atom.
    """

    def __init__(self, *models: RuleList) -> None:
        self.axes = shared_axes(*models)
        self.whole = sum(axis.whole for axis in self.axes.values())
        self._below_guard = {1 << (axis.offset + axis.size): axis for axis in self.axes.values()}
        self.guards = sum(self._below_guard)
        self._meeting = cache(self._region_of_condition)

    def region(self, conditions: Iterable[Condition], side: int = 0) -> Atoms:
        """The rows that meet some conditions, as the model on that side reads them."""
        region = self.whole
        for condition in conditions:
            region &= self._meeting(condition, side)
        return region

    def has_rows(self, region: Atoms) -> bool:
        return (region + self.whole) & self.guards == self.guards

    def axes_in(self, atoms: Atoms) -> Iterator[Axis]:
        """The columns in which there is one of some atoms."""
        guards = (atoms + self.whole) & self.guards
        while guards:
            lowest = guards & -guards
            yield self._below_guard[lowest]
            guards -= lowest

    def count_columns(self, atoms: Atoms) -> int:
        return ((atoms + self.whole) & self.guards).bit_count()

    def outside(self, region: Atoms, excluded: Iterable[Atoms]) -> Atoms | None:
        """A part of a region that meets no excluded region, or None if they cover it."""
        return self._search(region, list(excluded), used=set())

    def narrow(self, region: Atoms, excluded: Iterable[Atoms]) -> tuple[Atoms | None, list[Atoms]]:
        """A region less all that can be taken from it in one piece, and what still overlaps it.

        The region is None if nothing is left. Otherwise the rest may yet cover it: ask `outside`.
        """
        if not self.has_rows(region):
            return None, []
        return self._propagate(region, excluded, used=set())

    def cover(self, region: Atoms, excluded: Sequence[Atoms]) -> list[Atoms]:
        """Of some regions that together cover another, a few that are enough."""
        used: set[Atoms] = set()
        self._search(region, list(excluded), used)
        needed = [each for each in dict.fromkeys(excluded) if each in used]
        if len(needed) <= MOST_TO_TRIM:
            with suppress(TooIntricateError):  # the longer answer is also true
                for spare in needed[::-1]:
                    rest = [each for each in needed if each != spare]
                    if self.outside(region, rest) is None:
                        needed = rest
        return needed

    def _search(self, region: Atoms, excluded: list[Atoms], used: set[Atoms]) -> Atoms | None:
        """Davis-Putnam search. It notes in `used` the excluded regions that it reasons from."""
        pending = [(region, excluded)] if self.has_rows(region) else []
        spent = 0
        while pending:
            region, excluded = pending.pop()
            spent += len(excluded)
            if spent > BUDGET:
                raise TooIntricateError(
                    "These rules overlap in too many ways to be checked exactly. Shorten the "
                    "list, or let more of its rules test the same columns."
                )
            left, excluded = self._propagate(region, excluded, used)
            if left is None:
                continue
            if not excluded:
                return left
            tightest = excluded[0]
            used.add(tightest)
            pending += [(part, excluded) for part in self.subtract(left, tightest)][::-1]
        return None

    def _propagate(
        self, region: Atoms, excluded: Iterable[Atoms], used: set[Atoms]
    ) -> tuple[Atoms | None, list[Atoms]]:
        """A region less each excluded one that leaves it one way out, until there is none such.

        The excluded regions that still overlap it come with it, those with two ways out first.
        """
        whole, guards = self.whole, self.guards
        while True:
            before = region
            tight: list[Atoms] = []
            loose: list[Atoms] = []
            for each in excluded:
                both = region & each
                if (both + whole) & guards != guards:
                    continue
                ways_out = ((region ^ both) + whole) & guards
                ways = ways_out.bit_count()
                if ways > 1:
                    (tight if ways == 2 else loose).append(each)
                    continue
                used.add(each)
                if not ways:
                    return None, []
                region &= ~(each & self._below_guard[ways_out].whole)
            excluded = tight + loose
            if region == before:
                return region, excluded

    def subtract(self, region: Atoms, taken: Atoms) -> Iterator[Atoms]:
        """Disjoint parts that make up a region outside another, which it must meet."""
        for axis in self.axes_in(region & ~taken):
            yield region & ~(taken & axis.whole)
            region &= taken | ~axis.whole

    def _region_of_condition(self, condition: Condition, side: int) -> Atoms:
        axis = self.axes[condition.column]
        return (self.whole & ~axis.whole) | axis.atoms_of_condition(side, condition)


class Reach:
    """Which rows get as far as each clause of a list. Make one, and ask it many questions."""

    def __init__(self, model: RuleList) -> None:
        self.space = Space(model)
        self.regions = [self.space.region(clause.conditions) for clause in model.clauses]
        # For each clause: a region that stands for it and its neighbours above, and the position
        # of the first of those. A whole subtree of a learnt list thus becomes one region.
        self._runs: list[tuple[Atoms, int]] = []
        for position, region in enumerate(self.regions):
            first = position
            while first:
                above, start = self._runs[first - 1]
                if above & ~region and self.space.count_columns(above ^ region) > 1:
                    break
                region, first = region | above, start
            self._runs.append((region, first))

    def witness(self, position: int, conditions: Iterable[Condition] = ()) -> Region | None:
        """Some rows that meet the conditions and no clause above a position, or None if none do.

        Every row of the region is such a row, whatever it holds in the columns left out. The
        conditions may have any cuts. Give a clause's own to get rows that it answers.
        """
        given = region_of(conditions)
        found = self.space.outside(self.space.region(given.values()), self.regions_above(position))
        if found is None:
            return None
        needed = [
            axis.condition(next(axis.pieces(found)))
            for axis in self.space.axes.values()
            if axis.whole & ~found
        ]
        return region_of([*given.values(), *needed])

    def can_fire(self, position: int) -> bool:
        return self.space.outside(self.regions[position], self.regions_above(position)) is not None

    def hiding(self, position: int) -> list[int]:
        """The positions of clauses that between them take every row of one that cannot fire."""
        region, above = self.regions[position], self.regions[:position]
        if not self.space.has_rows(region):
            return []
        alone = [each for each in above if not region & ~each]
        return [above.index(each) for each in alone[:1] or self.space.cover(region, above)]

    def regions_above(self, position: int) -> list[Atoms]:
        """A few regions that hold just the rows of the clauses above a position."""
        regions = []
        while position:
            region, position = self._runs[position - 1]
            regions.append(region)
        return regions[::-1]
