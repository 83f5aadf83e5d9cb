"""One frame for the conditions of a model, or of two that may each know a column differently.

A column's cells fall into atoms: sets of cells that no condition tells apart. Each atom is one bit
of an integer, and each column has its own range of bits, so that a whole region is one integer.

Say that the old model cuts `age` at 40 and the new one at 45, and that both know two plans:

                                     plan                         age
    bit                       7     6    5     4        3      2      1       0
    atom                    gold  basic new missing   > 45   40..45 <= 40  missing

    old: age > 40             1     1    1     1        1      1      0       0
    new: age <= 45, gold      1     0    0     0        0      1      1       0
    both (&)                  1     0    0     0        0      1      0       0

The last line reads `40 < age <= 45 and plan is gold`. A region has every bit of a column that it
says nothing about. Large models cross in millions of regions, and here each crossing is one `&`.
Above each column's bits lies one spare bit, not shown, which `regions.Space` uses as a guard.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf, nextafter
from typing import NamedTuple

from id3gen.errors import Id3genError
from id3gen.model.cells import cell_reader, parse_number
from id3gen.model.columns import Column, NewValue, Value
from id3gen.model.conditions import Condition, Interval, Values
from id3gen.model.rule_list import RuleList

Atoms = int  # a set of atoms, one bit each

OLD, NEW = 0, 1  # the two sides of a comparison
MISSING_ATOM = 0b01  # every column's first atom
NEW_ATOM = 0b10  # a category column's second
FIRST_CATEGORY_BIT = 2
ANY_NEW_VALUE = NewValue("")


class Edge(NamedTuple):
    """Where a range of numbers begins: at a cut, or just above it."""

    cut: float
    closed: bool

    @property
    def first_number(self) -> float:
        return self.cut if self.closed else nextafter(self.cut, inf)


@dataclass(frozen=True)
class Axis(ABC):
    """One column's atoms. Public methods take and give them at their place in a region."""

    column: Column  # as the models know it together
    offset: int  # of its bits within a region
    size: int
    readings: Sequence[Mapping[Value, Atoms]]  # by side: the atoms read as each value, from bit 0

    @cached_property
    def whole(self) -> Atoms:
        return _bits(self.offset, self.offset + self.size)

    def atoms_of_value(self, side: int, value: Value) -> Atoms:
        """The atoms that one model reads as a value."""
        return self.readings[side][_key(value)] << self.offset

    @abstractmethod
    def atoms_of_condition(self, side: int, condition: Condition) -> Atoms:
        """The atoms that meet one model's condition."""

    @abstractmethod
    def pieces(self, region: Atoms) -> Iterator[Atoms]:
        """A region's atoms on this axis, in sets that each make one condition."""

    @abstractmethod
    def hull(self, region: Atoms) -> Atoms:
        """The fewest atoms that make one condition and hold all of a region's on this axis."""

    def is_condition(self, region: Atoms) -> bool:
        """Whether one condition can state a region's atoms on this axis."""
        return self.hull(region) == region & self.whole

    @abstractmethod
    def condition(self, region: Atoms) -> Condition:
        """A region's atoms on this axis, as a condition."""

    def _category_atoms(self, side: int, condition: Values) -> Atoms:
        reading = self.readings[side]
        atoms = sum(reading.get(value, 0) for value in condition.values)
        if condition.missing:
            atoms |= reading[None]
        if condition.new:
            atoms |= reading[ANY_NEW_VALUE]
        return atoms


@dataclass(frozen=True)
class CategoryAxis(Axis):
    """The atoms are missing, new, and then each of the column's values."""

    def atoms_of_condition(self, side: int, condition: Condition) -> Atoms:
        assert isinstance(condition, Values)
        return self._category_atoms(side, condition) << self.offset

    def pieces(self, region: Atoms) -> Iterator[Atoms]:
        if atoms := region & self.whole:
            yield atoms

    def hull(self, region: Atoms) -> Atoms:
        return region & self.whole

    def condition(self, region: Atoms) -> Values:
        atoms = (region & self.whole) >> self.offset
        digits = reversed(f"{atoms >> FIRST_CATEGORY_BIT:b}")  # quicker than a shift per value
        pairs = zip(self.column.values, digits, strict=False)
        values = frozenset(value for value, digit in pairs if digit == "1")
        return Values(self.column.name, values, bool(atoms & MISSING_ATOM), bool(atoms & NEW_ATOM))


@dataclass(frozen=True)
class NumberAxis(Axis):
    """The atoms are missing, and then the ranges between edges, in rising order.

    One of the models may read the column as categories. Each of those is a range of one number.
    """

    edges: Sequence[Edge]  # range i runs from edge i to edge i + 1, and is bit i + 1
    starts: Sequence[float]  # each range's first number

    def atoms_of_value(self, side: int, value: Value) -> Atoms:
        if isinstance(value, float):
            return _atom_of_number(self.starts, value) << self.offset
        return super().atoms_of_value(side, value)

    def atoms_of_condition(self, side: int, condition: Condition) -> Atoms:
        if isinstance(condition, Values):
            return self._category_atoms(side, condition) << self.offset
        return self._interval_atoms(side, condition) << self.offset

    def pieces(self, region: Atoms) -> Iterator[Atoms]:
        atoms = (region & self.whole) >> self.offset
        while atoms:  # one unbroken run of ranges at a time; missing goes with the first
            part = (atoms & MISSING_ATOM) | _lowest_run(atoms & ~MISSING_ATOM)
            yield part << self.offset
            atoms &= ~part

    def hull(self, region: Atoms) -> Atoms:
        atoms = region & self.whole
        ranges = atoms & ~(MISSING_ATOM << self.offset)
        return atoms | ((1 << ranges.bit_length()) - _lowest_bit(ranges)) if ranges else atoms

    def condition(self, region: Atoms) -> Interval:
        atoms = (region & self.whole) >> self.offset
        ranges, missing = atoms >> 1, bool(atoms & MISSING_ATOM)
        if not ranges:
            return Interval.only_missing(self.column.name)
        low = self.edges[_lowest_bit(ranges).bit_length() - 1]
        above = self.edges[ranges.bit_length()]
        return Interval(self.column.name, low.cut, above.cut, low.closed, not above.closed, missing)

    def _interval_atoms(self, side: int, interval: Interval) -> Atoms:
        missing = self.readings[side][None]  # with any number, such as -999, that is read so
        atoms = missing if interval.missing else 0
        if interval.has_numbers:
            low, above = (edge.first_number for edge in _edges(interval))
            if low < above or low == inf:  # a cut that no model makes takes in its whole range
                first, last = bisect_right(self.starts, low), bisect_left(self.starts, above)
                atoms |= _bits(first, last + 1) & ~missing
        return atoms


def shared_axes(*models: RuleList) -> dict[str, Axis]:
    """An axis for each of the models' columns, in the order first tested."""
    clauses = [clause for model in models for clause in model.clauses]
    known = {column.name: column for model in models for column in model.columns}
    edges: dict[str, set[Edge]] = {}
    for condition in dict.fromkeys(test for clause in clauses for test in clause.conditions):
        found = edges.setdefault(condition.column, set())
        if isinstance(condition, Interval) and condition.has_numbers:
            found.update(_edges(condition))
    axes: dict[str, Axis] = {}
    offset = 0
    for name in dict.fromkeys([*edges, *known]):
        sides = [model.column.get(name, known[name]) for model in models]
        if all(side.kind == "category" for side in sides):
            axes[name] = _category_axis(sides, offset)
        else:
            axes[name] = _number_axis(sides, offset, edges.get(name, set()))
        offset += axes[name].size + 1
    return axes


def _category_axis(sides: list[Column], offset: int) -> CategoryAxis:
    """Texts share an atom if no model tells them apart."""
    readers = [cell_reader(side) for side in sides]
    missing_texts = [text for side in sides for text in side.missing]
    texts = [text for side in sides for text in side.values]
    texts += [text for side in sides for group in side.spellings.values() for text in group]
    texts += [*missing_texts, "NA"]  # which a true/false column always reads as missing
    names: dict[tuple[Value, ...], str] = {}  # from the readings to the first such text
    for text in texts:
        names.setdefault(tuple(_key(read(text)) for read in readers), text)
    for common in (None, ANY_NEW_VALUE):
        names.pop(tuple(common for _ in sides), None)
    atoms = sorted(names, key=lambda values: names[values])

    readings: list[dict[Value, Atoms]] = [
        {None: MISSING_ATOM, ANY_NEW_VALUE: NEW_ATOM} for _ in sides
    ]
    for bit, values in enumerate(atoms, FIRST_CATEGORY_BIT):
        for reading, value in zip(readings, values, strict=True):
            reading[value] = reading.get(value, 0) | (1 << bit)
    missing = tuple(text for text in missing_texts if not any(read(text) for read in readers))
    column = Column(sides[0].name, "category", tuple(names[a] for a in atoms), missing=missing)
    return CategoryAxis(column, offset, FIRST_CATEGORY_BIT + len(atoms), readings)


def _number_axis(sides: list[Column], offset: int, tested: set[Edge]) -> NumberAxis:
    special = [_special_numbers(side) for side in sides]
    found = tested | {Edge(-inf, True)}
    for number in set().union(*special):
        found |= {Edge(number, True), Edge(number, False)}
    # Two edges can be one place: just above a double is at the next double.
    by_start = {edge.first_number: edge for edge in sorted(found) if edge.cut < inf}
    starts = sorted(by_start)
    edges = [*(by_start[start] for start in starts), Edge(inf, False)]
    size = 1 + len(starts)

    readings = []
    for numbers in special:
        reading: dict[Value, Atoms] = {None: MISSING_ATOM}
        for number, value in numbers.items():
            reading[value] = reading.get(value, 0) | _atom_of_number(starts, number)
        reading[ANY_NEW_VALUE] = _bits(0, size) - sum(reading.values())
        readings.append(reading)
    return NumberAxis(Column(sides[0].name, "number"), offset, size, readings, edges, starts)


def _special_numbers(column: Column) -> dict[float, Value]:
    """The numbers that one model reads as a category, or as missing, as -999 often is."""
    special: dict[float, Value] = {}
    for text in column.values:
        number = parse_number(text, column.decimal)
        if number is None or number in special:
            raise Id3genError(
                f"These models cannot be compared: one reads {column.name!r} as numbers, and the "
                f"other as categories such as {text!r}. Compile both with --categorical, or both "
                "with --numeric, for that column."
            )
        special[number] = text
    for text in column.missing:
        number = parse_number(text, column.decimal)
        if number is not None:
            special.setdefault(number, None)
    return special


def _key(value: Value) -> Value:
    return ANY_NEW_VALUE if isinstance(value, NewValue) else value


def _edges(interval: Interval) -> tuple[Edge, Edge]:
    """Where an interval begins, and where the numbers above it begin."""
    above_is_closed = not interval.high_closed
    return Edge(interval.low, interval.low_closed), Edge(interval.high, above_is_closed)


def _atom_of_number(starts: Sequence[float], number: float) -> Atoms:
    return 1 << bisect_right(starts, number)


def _bits(first: int, stop: int) -> int:
    """Ones from bit `first` up to bit `stop`, which is left out."""
    return (1 << stop) - (1 << first)


def _lowest_bit(bits: int) -> int:
    return bits & -bits


def _lowest_run(bits: int) -> int:
    """The lowest run of ones. Adding the lowest bit carries through just that run, and clears it.

    >>> bin(_lowest_run(0b1101110))
    '0b1110'
    """
    return bits & ~(bits + _lowest_bit(bits))
