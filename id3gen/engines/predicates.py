"""Conditions as SQL predicates, with a guard only where the data or the engine needs one."""

from collections.abc import Iterable, Mapping
from functools import cache
from math import isfinite

from id3gen.engines.cell_sql import CellSql, among, either
from id3gen.engines.syntax import Dialect
from id3gen.model import Column, Condition, Interval, Region, Values
from id3gen.model.cells import numbers_among
from id3gen.model.conditions import spellings_to_find
from id3gen.model.pieces import Code, Pieces

LOWERED_TO_ASCII = {"i": "\u0130", "k": "\u212a"}  # the dotted capital I, and the Kelvin sign


class Predicates:
    """Writes tests on some columns. A row that fails one gives false or NULL, so never negate it.

    `names` holds each column's SQL, already quoted. With `typed`, number columns hold no text, and
    categories are only as `Column.spellings` has them. With `exact`, categories compare exactly
    under any collation, not only under the default one.
    """

    def __init__(
        self,
        dialect: Dialect,
        columns: Iterable[Column],
        names: Mapping[str, str],
        *,
        typed: bool = False,
        exact: bool = False,
    ) -> None:
        self.dialect, self.typed, self.exact = dialect, typed, exact
        self.cells = {
            column.name: CellSql(dialect, column, names[column.name]) for column in columns
        }
        self.category = cache(self._category)
        self.number = cache(self._number)
        self.pieces = cache(self._pieces)

    def condition(self, test: Condition) -> str:
        """One condition on one line, safe to join to others with AND."""
        return str(self.pieces(test))

    def region(self, region: Region) -> str:
        return " AND ".join(map(self.condition, region.values())) or "1 = 1"

    def refusals(self) -> list[tuple[Pieces, str]]:
        """The tests for a row that the engine cannot read as the model does, each with why."""
        if self.typed:
            return []
        numbers = (c.not_a_number() for c in self.cells.values() if c.column.kind == "number")
        refusals = [(test, "not a number") for test in numbers if test]
        for letter, lookalike in LOWERED_TO_ASCII.items():
            texts = [c.text for c in self.cells.values() if _may_be_mistaken(c.column, letter)]
            if texts and self.dialect.lowers_to_ascii:
                before, after = (
                    part.format(code=ord(lookalike), utf8=lookalike.encode().hex().upper())
                    for part in self.dialect.lowers_to_ascii.split("{texts}")
                )
                reason = f"LOWER would take this letter for {letter}"
                refusals.append((before + Pieces.commas(texts) + after, reason))
        return refusals

    def _number(self, name: str) -> Pieces:
        """A cell as a double that is NULL if missing."""
        cell = self.cells[name]
        value = Pieces.of(cell.name) if self.typed else cell.number()
        for number in filter(isfinite, cell.column.missing_numbers):
            value = "NULLIF(" + value + f", {self.dialect.cut(number)})"
        return value

    def _category(self, name: str) -> str:
        """A cell as text to compare with the literals of its categories."""
        cell, dialect = self.cells[name], self.dialect
        column = cell.column
        if self.typed:
            text = dialect.text.format(c=cell.name)
            needs_case = len({v.casefold().rstrip() for v in column.values}) < len(column.values)
        else:
            text, lookup = cell.key, column.lookup
            has_letters = any(key.lower() != key.upper() for key in column.values)
            needs_case = not lookup.trims or (has_letters and not lookup.lowers)
        if self.exact or dialect.lenient or needs_case:
            return dialect.exact.format(text=text)
        spellings = (spelling for texts in column.spellings.values() for spelling in texts)
        if self.typed and not numbers_among(spellings):  # else it may be stored as a number
            return cell.name
        return text

    def _pieces(self, test: Condition) -> Pieces:
        """A condition, with the places at which its line may break."""
        return self._values(test) if isinstance(test, Values) else self._interval(test)

    def _values(self, test: Values) -> Pieces:
        cell, value = self.cells[test.column], self.category(test.column)
        listed, missing = map(self._literals, self._texts_to_find(test, cell.column))
        found: list[Code] = [among(value, listed, negated=test.new)] if listed else []
        if test.new and test.missing:
            return either([f"{cell.name} IS NULL", *(found or [f"{cell.name} IS NOT NULL"])])
        if not test.new and not test.missing:
            return either(found)
        text = cell.text if value == cell.name else value
        if text == value and test.new:
            return among(value, [*listed, *missing], negated=True)
        if text == value:
            return either([f"{cell.name} IS NULL", among(value, [*listed, *missing])])
        if test.new:
            return Pieces.joined("AND ", [*found, among(text, missing, negated=True)])
        return either([*found, among(f"COALESCE({text}, {missing[0]})", missing)])

    def _texts_to_find(self, test: Values, column: Column) -> tuple[list[str], list[str]]:
        """The texts that pass, or if new values pass, those that fail; and the missing ones."""
        if not self.typed:
            values = set(column.values) - test.values if test.new else test.values
            return column.lookup.keys_of(values), column.lookup.keys_of([None])
        missing = ["", *column.missing]
        # Categories that are all numbers may be stored as doubles, so NaN is missing too.
        if self.dialect.nan and len(numbers_among(column.values)) == len(column.values):
            missing.append(self.dialect.nan_text)
        return spellings_to_find(test, column), list(dict.fromkeys(missing))

    def _literals(self, texts: Iterable[str]) -> list[str]:
        return self.dialect.strings(text + self.dialect.pad for text in texts)

    def _interval(self, test: Interval) -> Pieces:
        if not test:
            return either([])
        dialect, cell, value = self.dialect, self.cells[test.column], self.number(test.column)
        is_bare = not self.typed and cell.missing_casts_to_zero
        if is_bare or (self.typed and test.needs_doubles):
            value = Pieces.of(dialect.double.format(c=cell.name if is_bare else value))
        comparisons = [value + f" {sign} {dialect.cut(cut)}" for sign, cut in test.bounds]
        numbers = Pieces.joined("AND ", comparisons or [value + " IS NOT NULL"])
        if is_bare and dialect.not_a_number and dialect.is_number:
            patterns = dialect.not_a_number, dialect.is_number
            return _minding_stand_in(test, cell.name, numbers, patterns, passes=0.0 in test)
        if self.typed and dialect.nan:  # only a typed value can still be NaN
            passes = test.has_numbers and all(
                ">" in sign and dialect.nan_is_greatest for sign, _ in test.bounds
            )
            return _minding_stand_in(test, str(value), numbers, dialect.nan, passes=passes)
        if not test.missing:
            return numbers
        if comparisons and not self.typed and dialect.booleans:
            return "COALESCE(" + numbers + f", {dialect.literal(True)})"
        is_null = value + " IS NULL"
        return either([numbers, is_null] if test.has_numbers else [is_null])


def _minding_stand_in(
    test: Interval, value: str, numbers: Pieces, patterns: tuple[str, str], *, passes: bool
) -> Pieces:
    """A test where a missing value may be compared as a number: NaN, or text that casts to 0.

    `patterns` test for such a stand-in and against it; `passes` is whether it meets `numbers`.
    """
    is_stand_in, is_real = (pattern.format(c=value) for pattern in patterns)
    if not test.missing:
        return Pieces.joined("AND ", [numbers, is_real]) if passes else numbers
    alternatives: list[Code] = [numbers] if test.has_numbers else []
    alternatives.append(f"{value} IS NULL")
    if not passes:
        alternatives.append(is_stand_in)
    return either(alternatives)


def _may_be_mistaken(column: Column, letter: str) -> bool:
    """Whether lowering some other letter to this one could turn a new value into a column's key."""
    if column.kind == "number" or not column.lookup.lowers:
        return False
    return any(letter in key for key in column.lookup.meanings)
