"""Laying one list over another, and joining the pieces where their answers or rates differ.

Each rule of the old list claims a region, held as atoms (see `territory`), which breaks into one
piece for each new rule that it meets. Pieces with the same change of answer are then joined where
they are neighbours: `age <= 30, gold` and `30 < age <= 45, gold` agree on every column but one,
and there make one interval, so they become `age <= 45, gold`.

Where earlier rules of a written list overlap a piece, it is not cut up further. It is *partial*:
the change holds for those of its rows that the two rules take, and a search shows that some do.
"""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from id3gen.audit.shares import RATE
from id3gen.audit.territory import Claim, Territory
from id3gen.model import Label, Rule, RuleList
from id3gen.model.axes import NEW, OLD, Atoms, Axis
from id3gen.model.regions import Space

# Large models on different columns cross in millions of places. Past this many, only the pairs of
# rules that are wanted, because a table has rows in them, are kept.
MOST_REGIONS = 250_000
MOST_RATE_REGIONS = 10_000
MOST_PIECES = 256  # into which holes among the numbers, such as -999, may break one pair's region

RulePair = tuple[int, int]  # an old and a new rule, as indexes
Pieces = dict[Atoms, list[RulePair]]  # with the pairs of rules that meet in each


class Area(NamedTuple):
    """A region with one change, and the pairs of rules that meet in it."""

    region: Atoms
    pairs: list[RulePair]
    partial: bool = False  # if so, other rules take some of its rows, and those are no part of it


@dataclass
class Differing:
    """The parts in which two models differ in one way, kept by the change that each makes."""

    space: Space
    most: int
    wanted: Container[RulePair]
    edited: Sequence[Container[int]]  # by side: the rules whose conditions the other model lacks
    found: int = 0
    kept: int = 0
    exact: dict[Hashable, Pieces] = field(default_factory=lambda: defaultdict(dict))
    partial: dict[Hashable, list[Area]] = field(default_factory=lambda: defaultdict(list))

    def add(self, change: Hashable, piece: Atoms, pair: RulePair, partial: bool) -> None:
        self.found += 1
        if self.found > self.most and pair not in self.wanted:
            return
        self.kept += 1
        if partial:
            self.partial[change, self._cause(pair)].append(Area(piece, [pair]))
        else:
            self.exact[change][piece] = [pair]

    @property
    def unlisted(self) -> int:
        return self.found - self.kept

    def joined(self) -> Iterator[Area]:
        """Areas that share no row. All that one edit does is one area, if any of it is partial."""
        for change, pieces in self.exact.items():
            if self.partial:
                for piece, pairs in list(pieces.items()):
                    if areas := self.partial.get((change, self._cause(pairs[0]))):
                        areas.append(Area(piece, pieces.pop(piece)))
            if len(pieces) > 1:
                _join(pieces, self.space.axes)
            yield from (Area(region, pairs) for region, pairs in pieces.items())
        for areas in self.partial.values():
            union = reduce(or_, (area.region for area in areas))
            hull = sum(axis.hull(union) for axis in self.space.axes.values())
            yield Area(hull, [pair for area in areas for pair in area.pairs], partial=True)

    def _cause(self, pair: RulePair) -> tuple[int | None, int | None]:
        """The one rule of a pair that was edited, added or dropped; failing that, both."""
        old, new = pair
        if (old in self.edited[OLD]) == (new in self.edited[NEW]):
            return pair
        return (old, None) if old in self.edited[OLD] else (None, new)


def differences(
    old: RuleList, new: RuleList, space: Space, wanted: Container[RulePair] = ()
) -> tuple[Differing, Differing, float]:
    """Where the answer changes; where it stays and the rate moves far; the largest such move."""
    before, after = Territory(old, OLD, space), Territory(new, NEW, space)
    positive = shared_positive(old, new)
    old_outcomes, new_outcomes = (
        [(untyped(rule.label), rate_of(model, rule, positive)) for rule in model.rules]
        for model in (old, new)
    )
    edited = (_edited(before, other=after), _edited(after, other=before))
    answers = Differing(space, MOST_REGIONS, wanted, edited)
    rates = Differing(space, MOST_RATE_REGIONS, wanted, edited)
    largest = 0.0
    for first in before.claims:
        was, old_rate = old_outcomes[first.rule]
        for second, shared in after.claims_in(first.region):
            now, new_rate = new_outcomes[second.rule]
            pair = (first.rule, second.rule)
            if was != now:
                for piece, partial in _common(space, first, second, shared):
                    answers.add((was, now), piece, pair, partial)
            elif old_rate != new_rate and old_rate is not None and new_rate is not None:
                for piece, partial in _common(space, first, second, shared):
                    largest = max(largest, abs(new_rate - old_rate))
                    if RATE.is_passed(old_rate, new_rate):
                        rates.add((was, old_rate, new_rate), piece, pair, partial)
    return answers, rates, largest


def _edited(territory: Territory, other: Territory) -> set[int]:
    known = {claim.stated for claim in other.claims}
    return {claim.rule for claim in territory.claims if claim.stated not in known}


def _common(space: Space, first: Claim, second: Claim, shared: Atoms) -> list[tuple[Atoms, bool]]:
    """The rows that two claims both take, as pieces, each with whether it is partial."""
    if not (first.unless or second.unless or first.broken or second.broken):
        return [(shared, False)]
    if first.stated in second.unless or second.stated in first.unless:
        return []  # as for most pairs of a list and its edited copy
    region, unless = space.narrow(shared, first.unless | second.unless)
    if region is None or space.outside(region, unless) is None:
        return []
    if not unless and (pieces := _unbroken(space, region)):
        return [(piece, False) for piece in pieces]
    # What "unless an earlier rule takes the row" says of other columns needs no conditions.
    said = [claim.stated if claim.unless else claim.region for claim in (first, second)]
    tested = sum(axis.whole for axis in space.axes_in(space.whole & ~(said[OLD] & said[NEW])))
    return [(region | (space.whole & ~tested), True)]


def _unbroken(space: Space, region: Atoms) -> list[Atoms] | None:
    """A region as pieces that conditions can state, unless they are too many."""
    pieces = [region]
    for axis in space.axes_in(space.whole & ~region):
        if not axis.is_condition(region):
            pieces = [each & ~axis.whole | part for each in pieces for part in axis.pieces(region)]
            if len(pieces) > MOST_PIECES:
                return None
    return pieces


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


def _join(regions: Pieces, axes: Mapping[str, Axis]) -> None:
    """Join neighbours along each column in turn, until a round saves no more than one in 100."""
    varying = reduce(or_, regions) & ~reduce(and_, regions)
    differing = [axis for axis in reversed(list(axes.values())) if axis.whole & varying]
    while True:
        before = len(regions)
        for axis in differing:
            _join_along(axis, regions)
        if before - len(regions) <= before // 100:
            return


def _join_along(axis: Axis, regions: Pieces) -> None:
    whole = axis.whole
    lines = defaultdict(list)  # regions that agree on every other column
    for region in regions:
        lines[region | whole].append(region)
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
