"""Conditions on one column, and their algebra: intersection, union, emptiness and membership."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf, isfinite
from typing import Any, ClassVar

from id3gen.model.columns import Column, NewValue, Value

EXACT_INTEGERS = 2**53  # up to here, every integer is a double


@dataclass(frozen=True)
class Values:
    """A set of categories, which may include missing values and new ones."""

    column: str
    values: frozenset[str] = frozenset()
    missing: bool = False
    new: bool = False
    # Whether a person wrote it with `is not`. That decides its wording, and nothing else.
    negated: bool = field(default=False, compare=False, repr=False)

    def __and__(self, that: "Condition") -> "Values":
        assert isinstance(that, Values)
        missing, new = self.missing and that.missing, self.new and that.new
        return Values(self.column, self.values & that.values, missing, new)

    def union(self, that: "Condition") -> "Values":
        assert isinstance(that, Values)
        missing, new = self.missing or that.missing, self.new or that.new
        return Values(self.column, self.values | that.values, missing, new)

    def __bool__(self) -> bool:
        return bool(self.values) or self.missing or self.new

    def __contains__(self, value: Value) -> bool:
        if value is None:
            return self.missing
        return self.new if isinstance(value, NewValue) else value in self.values


@dataclass(frozen=True)
class Interval:
    """A range of doubles, and maybe missing values. With `low > high` it holds no number."""

    column: str
    low: float = -inf
    high: float = inf
    low_closed: bool = True
    high_closed: bool = True
    missing: bool = False
    new: ClassVar[bool] = False  # only a category can be new

    @classmethod
    def only_missing(cls, column: str, missing: bool = True) -> "Interval":
        """The condition that no number meets."""
        return cls(column, inf, -inf, missing=missing)

    @property
    def has_numbers(self) -> bool:
        closed = self.low_closed and self.high_closed
        return self.low < self.high or (self.low == self.high and closed)

    @property
    def bounds(self) -> tuple[tuple[str, float], ...]:
        """The comparisons that a number must pass, as signs and cuts."""
        low = (">=" if self.low_closed else ">", self.low)
        high = ("<=" if self.high_closed else "<", self.high)
        return tuple(end for end in (low, high) if isfinite(end[1]) and self.has_numbers)

    @property
    def needs_doubles(self) -> bool:
        """Whether a cut is so large that an integer and its double can fall on two sides of it."""
        return any(abs(cut) >= EXACT_INTEGERS for _, cut in self.bounds)

    def __and__(self, that: "Condition") -> "Interval":
        assert isinstance(that, Interval)
        low, low_open = max((self.low, not self.low_closed), (that.low, not that.low_closed))
        high, high_closed = min((self.high, self.high_closed), (that.high, that.high_closed))
        missing = self.missing and that.missing
        both = Interval(self.column, low, high, not low_open, high_closed, missing)
        return both if both.has_numbers else Interval.only_missing(self.column, missing)

    def union(self, that: "Condition") -> "Interval | None":
        """The cells that meet either condition, or None if their numbers are not one interval."""
        assert isinstance(that, Interval)
        missing = self.missing or that.missing
        if not (self.has_numbers and that.has_numbers):
            return replace(self if self.has_numbers else that, missing=missing)
        first, second = sorted((self, that), key=lambda each: (each.low, not each.low_closed))
        touching = first.high == second.low and (first.high_closed or second.low_closed)
        if first.high <= second.low and not touching:
            return None
        high, high_closed = max((self.high, self.high_closed), (that.high, that.high_closed))
        return replace(first, high=high, high_closed=high_closed, missing=missing)

    def __bool__(self) -> bool:
        return self.has_numbers or self.missing

    def __contains__(self, value: Value) -> bool:
        if value is None:
            return self.missing
        assert isinstance(value, int | float)
        above = value >= self.low if self.low_closed else value > self.low
        return above and (value <= self.high if self.high_closed else value < self.high)


Condition = Values | Interval

Region = Mapping[str, Condition]
"""The rows that meet one condition on each of some columns, in the order first tested."""


def anything(column: Column) -> Condition:
    """The condition that every cell of a column meets."""
    if column.kind == "number":
        return Interval(column.name, missing=True)
    return Values(column.name, frozenset(column.values), missing=True, new=True)


def as_dict(condition: Condition) -> dict[str, Any]:
    """A condition's fields, under the names that fingerprints and JSON reports give them."""
    if isinstance(condition, Interval):
        return dict(vars(condition))
    column, values, missing = condition.column, condition.values, condition.missing
    return {"column": column, "values": values, "missing": missing, "other": condition.new}


def narrow(region: Region, condition: Condition) -> Region:
    """The part of a region that also meets a condition."""
    before = region.get(condition.column)
    return {**region, condition.column: condition if before is None else before & condition}


def region_of(conditions: Iterable[Condition]) -> Region:
    """The rows that meet all of some conditions."""
    region: Region = {}
    for condition in conditions:
        region = narrow(region, condition)
    return region


def unclaimed(reaching: Condition, branches: Sequence[Condition]) -> Condition:
    """The missing and new values in `reaching` that none of a split's branches takes."""
    missing = reaching.missing and not any(branch.missing for branch in branches)
    if isinstance(reaching, Interval):
        return Interval.only_missing(reaching.column, missing)
    new = reaching.new and not any(branch.new for branch in branches)
    return Values(reaching.column, missing=missing, new=new)


def simplify(condition: Condition, given: Condition, column: Column) -> Condition:
    """A condition that is shorter to write, and the same for the cells that meet `given`.

    >>> simplify(Interval("x", 1, 2), Interval("x", 1, 9), Column("x", "number")).bounds
    (('<=', 2),)
    """
    if isinstance(condition, Values):
        assert isinstance(given, Values)
        if not condition.new:
            return condition
        # It is written as the values that fail, and those outside `given` need no mention.
        failing = given.values - condition.values
        missing = condition.missing or not given.missing
        return replace(condition, values=frozenset(column.values) - failing, missing=missing)
    assert isinstance(given, Interval)
    if not condition.has_numbers:
        return condition
    if _start_together(condition, given):
        return replace(condition, low=-inf, low_closed=True)
    if _end_together(condition, given):
        return replace(condition, high=inf, high_closed=True)
    return condition


def remainder(whole: Condition, taken: Condition) -> Condition:
    """A condition that all of `whole` outside `taken` meets.

    Among numbers it is narrower than `whole` only where `taken` is one end of it.
    """
    left = replace(whole, missing=whole.missing and not taken.missing)
    if isinstance(left, Interval) and isinstance(taken, Interval) and taken.has_numbers:
        if _start_together(left, taken):
            return replace(left, low=taken.high, low_closed=not taken.high_closed)
        if _end_together(left, taken):
            return replace(left, high=taken.low, high_closed=not taken.low_closed)
    return left


def is_within(inner: Sequence[Condition], outer: Sequence[Condition]) -> bool:
    """Whether some conditions imply others, because they narrow each of them."""
    by_column = {condition.column: condition for condition in inner}
    for condition in outer:
        own = by_column.get(condition.column)
        if own is None or own & condition != own:
            return False
    return True


def _end_together(one: Interval, another: Interval) -> bool:
    return (one.high, one.high_closed) == (another.high, another.high_closed)


def _start_together(one: Interval, another: Interval) -> bool:
    return (one.low, one.low_closed) == (another.low, another.low_closed)


def spellings_to_find(condition: Values, column: Column) -> list[str]:
    """The texts that code looks for: those that pass, or if new values pass, those that fail."""
    values = set(column.values) - condition.values if condition.new else condition.values
    return [text for value in sorted(values) for text in column.spellings[value]]
