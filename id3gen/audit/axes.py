"""One frame for the conditions of two models, which may each know a column differently.

A column's cells fall into atoms: sets of cells that neither model tells apart. Each atom is one bit
of an integer, and each column has its own range of bits, so that a whole region is one integer.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from math import inf, nextafter

from id3gen.errors import Id3genError
from id3gen.model import Column, Condition, Interval, NewValue, Tree, Value, Values
from id3gen.model.cells import cell_reader, parse_number

GAP, NEW = 1, 2  # a column's first atoms; only a category has the second
OTHER = NewValue("")

Cut = tuple[float, bool]  # where some numbers begin, and whether they include that bound


@dataclass(frozen=True)
class Axis:
    """One column's atoms. A `side` is 0 for the old model and 1 for the new."""

    column: Column  # as the two models know it together
    offset: int  # of its bits within a region
    size: int
    readings: Sequence[
        Mapping[Value, int]
    ]  # for each side, the atoms of each category and of a gap
    starts: Sequence[float] = ()  # the first double of each atom of numbers
    cuts: Sequence[Cut] = ()  # each start as it was written

    @cached_property
    def whole(self) -> int:
        return ((1 << self.size) - 1) << self.offset

    def cell(self, side: int, value: Value) -> int:
        """The atoms that one model reads as a value."""
        if isinstance(value, float):
            return 1 << bisect_right(self.starts, value) << self.offset
        return self.readings[side][_key(value)] << self.offset

    def parts(self, side: int, condition: Condition) -> Iterator[int]:
        """One model's condition, as sets of atoms that each make one condition on this axis."""
        reading = self.readings[side]
        atoms = reading[None] if condition.missing else 0
        if isinstance(condition, Values):
            atoms |= sum(reading.get(value, 0) for value in condition.values)
            atoms |= reading[OTHER] if condition.new else 0
        elif condition.has_numbers:
            low, high = (_start(cut) for cut in _cuts(condition))
            first = bisect_left(self.starts, low)
            last = self.size - 1 if condition.high == inf else bisect_left(self.starts, high)
            atoms |= ((2 << last) - (2 << first)) & ~reading[None]
        while atoms:
            part = atoms & (GAP | _first_run(atoms & ~GAP)) if self.starts else atoms
            yield part << self.offset
            atoms ^= part

    def is_condition(self, region: int) -> bool:
        """Whether one condition can state a region's atoms: numbers must form one interval."""
        numbers = (region & self.whole) >> self.offset + 1
        return not self.starts or numbers == _first_run(numbers)

    def condition(self, region: int) -> Condition:
        atoms, name = (region & self.whole) >> self.offset, self.column.name
        missing = bool(atoms & GAP)
        if not self.starts:
            values = compress(self.column.values, map(int, reversed(f"{atoms >> 2:b}")))
            return Values(name, frozenset(values), missing, bool(atoms & NEW))
        if not (numbers := atoms >> 1):
            return Interval.only_missing(name)
        low, low_closed = self.cuts[(numbers & -numbers).bit_length() - 1]
        high, high_open = self.cuts[numbers.bit_length()]
        return Interval(name, low, high, low_closed, not high_open, missing)


def shared_axes(old: Tree, new: Tree) -> dict[str, Axis]:
    """An axis for each column that either model tests, in the order first tested."""
    cuts: dict[str, set[Cut]] = {}
    for test in filter(None, (node.condition for node in (*old.nodes, *new.nodes))):
        own = cuts.setdefault(test.column, set())
        if isinstance(test, Interval) and test.has_numbers:
            own.update(_cuts(test))
    axes, offset, either = {}, 0, old.column | new.column
    for name in cuts:
        sides = [tree.column.get(name, either[name]) for tree in (old, new)]
        if all(side.kind == "category" for side in sides):
            axes[name] = _category_axis(sides, offset)
        else:
            axes[name] = _number_axis(sides, offset, cuts[name])
        offset += axes[name].size
    return axes


def _category_axis(sides: list[Column], offset: int) -> Axis:
    texts = [text for side in sides for text in side.values]
    texts += [text for side in sides for each in side.spellings.values() for text in each]
    names: dict[tuple[Value, ...], str] = {}
    readers = [cell_reader(side) for side in sides]
    for text in (*texts, *sides[0].missing, *sides[1].missing, "NA"):  # a gap if true/false
        names.setdefault(tuple(_key(read(text)) for read in readers), text)
    atoms = sorted(names.keys() - {(None, None), (OTHER, OTHER)}, key=names.__getitem__)
    readings: list[dict[Value, int]] = [{None: GAP, OTHER: NEW} for _ in sides]
    for at, atom in enumerate(atoms, 2):
        for reading, value in zip(readings, atom, strict=True):
            reading[value] = reading.get(value, 0) | 1 << at
    gaps = tuple(t for side in sides for t in side.missing if not any(read(t) for read in readers))
    column = Column(sides[0].name, "category", tuple(names[atom] for atom in atoms), missing=gaps)
    return Axis(column, offset, len(atoms) + 2, readings)


def _number_axis(sides: list[Column], offset: int, cuts: set[Cut]) -> Axis:
    points = [_points(side) for side in sides]
    cuts = cuts | {(x, closed) for each in points for x in each for closed in (True, False)}
    by_start = {_start(cut): cut for cut in sorted({*cuts, (-inf, True)}) if cut[0] < inf}
    starts = sorted(by_start)
    readings: list[dict[Value, int]] = [{None: GAP} for _ in sides]
    for reading, each in zip(readings, points, strict=True):
        for number, value in each.items():
            reading[value] = reading.get(value, 0) | 1 << bisect_right(starts, number)
        reading[OTHER] = (2 << len(starts)) - 1 - sum(reading.values())
    bounds = [*map(by_start.__getitem__, starts), (inf, False)]
    return Axis(Column(sides[0].name, "number"), offset, len(bounds), readings, starts, bounds)


def _points(column: Column) -> dict[float, Value]:
    """The numbers that one model takes for a category, or for a gap as -999 often is."""
    points: dict[float, Value] = {}
    for text in (*column.values, *column.missing):
        value = text if text in column.values else None
        number = parse_number(text, column.decimal)
        if number is not None and points.setdefault(number, value) == value:
            continue
        if value is not None:
            raise Id3genError(
                f"These models cannot be compared: one reads {column.name!r} as numbers, and the "
                f"other as categories such as {text!r}. Compile both with --categorical, or both "
                "with --numeric, for that column."
            )
    return points


def _key(value: Value) -> Value:
    return OTHER if isinstance(value, NewValue) else value


def _cuts(interval: Interval) -> tuple[Cut, Cut]:
    """Where an interval begins, and where the numbers above it begin."""
    return (interval.low, interval.low_closed), (interval.high, not interval.high_closed)


def _start(cut: Cut) -> float:
    bound, closed = cut
    return bound if closed else nextafter(bound, inf)


def _first_run(bits: int) -> int:
    """The lowest run of ones."""
    return bits & ~(bits + (bits & -bits))
