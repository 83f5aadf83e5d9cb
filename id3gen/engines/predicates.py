"""Conditions as SQL predicates, with a guard only where the data or the engine needs one."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from id3gen.engines.syntax import Dialect
from id3gen.model import Column, Condition, Interval, Region, Values
from id3gen.model.cells import numbers_among
from id3gen.model.conditions import spellings_to_find
from id3gen.model.pieces import Code, Pieces


class Predicates:
    """Writes tests on some columns. A row that fails one gives false or NULL, so never negate it.

    `names` holds each column's SQL, already quoted. With `typed`, number columns hold no text.
    With `exact`, categories compare exactly under any collation, not only under the default one.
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
        self.dialect, self.names, self.typed, self.exact = dialect, names, typed, exact
        self.columns = {column.name: column for column in columns}
        self.value = cache(self._value)
        self.pieces = cache(self._pieces)

    def condition(self, test: Condition) -> str:
        """One condition on one line, safe to join to others with AND."""
        return str(self.pieces(test))

    def region(self, region: Region) -> str:
        return " AND ".join(map(self.condition, region.values())) or "1 = 1"

    def not_a_number(self, name: str) -> Pieces | None:
        """The test for text that is neither missing nor a number, unless the engine objects."""
        column, dialect = self.columns[name], self.dialect
        if self.typed or column.kind != "number":
            return None
        patterns = [dialect.not_a_number] if dialect.not_a_number else []
        if column.decimal == ",":  # 1.200 was 1200 in training
            patterns.append(dialect.is_text + " AND {text} LIKE '%.%'")
        if not patterns:
            return None
        no_number = _either([self._expand(pattern, column) for pattern in patterns])
        present = _among(self._text(column), self._missing_literals(column), negated=True)
        return Pieces.joined("AND ", [no_number, present])

    def _value(self, name: str) -> str:
        """How a cell is read: as a double that is NULL if missing, or as comparable text."""
        column, dialect, cell = self.columns[name], self.dialect, self.names[name]
        if column.kind == "number":
            value = cell if self.typed else self._expand(dialect.number, column)
            for number in numbers_among(column.missing):
                value = f"NULLIF({value}, {dialect.cut(number)})"
            return value
        cast = dialect.text.format(c=cell)
        folded = {value.casefold().rstrip() for value in column.values}
        if self.exact or dialect.lenient or len(folded) < len(column.values):
            return dialect.exact.format(c=cell, text=cast)
        texts = [text for texts in column.spellings.values() for text in texts]
        return cast if numbers_among(texts) else cell  # it may be stored as a number

    def _pieces(self, test: Condition) -> Pieces:
        """A condition, with the places at which its line may break."""
        column = self.columns[test.column]
        if isinstance(test, Values):
            return self._values(test, column)
        return self._interval(test, column)

    def _values(self, test: Values, column: Column) -> Pieces:
        cell, value = self.names[column.name], self.value(column.name)
        listed = self._literals(text + self.dialect.pad for text in spellings_to_find(test, column))
        among: list[Code] = [_among(value, listed, negated=test.new)] if listed else []
        if test.new and test.missing:
            return _either([f"{cell} IS NULL", *(among or [f"{cell} IS NOT NULL"])])
        if not test.new and not test.missing:
            return _either(among)
        text = self._text(column) if value == cell else value
        missing = self._missing_category_literals(column)
        if test.new:
            return Pieces.joined("AND ", [*among, _among(text, missing, negated=True)])
        return _either([*among, _among(f"COALESCE({text}, {missing[0]})", missing)])

    def _interval(self, test: Interval, column: Column) -> Pieces:
        if not test:
            return _either([])
        dialect, value = self.dialect, self.value(column.name)
        if self.typed and test.needs_doubles:
            value = dialect.double.format(c=value)
        comparisons = [f"{value} {sign} {dialect.cut(cut)}" for sign, cut in test.bounds]
        numbers = Pieces.joined("AND ", comparisons or [f"{value} IS NOT NULL"])
        if self.typed and dialect.nan:  # only a typed value can still be NaN
            return self._minding_nan(test, value, numbers, dialect.nan)
        if not test.missing:
            return numbers
        if comparisons and not self.typed and dialect.booleans:
            return "COALESCE(" + numbers + ", TRUE)"
        if not (self.typed or dialect.nan or numbers_among(column.missing)):
            value = self._expand("{filled}", column)  # the same NULLs, without the cast
        is_null = f"{value} IS NULL"
        return _either([numbers, is_null] if test.has_numbers else [is_null])

    def _minding_nan(
        self, test: Interval, value: str, numbers: Pieces, patterns: tuple[str, str]
    ) -> Pieces:
        """A test on a value that may be NaN, which is missing but passes some comparisons."""
        is_nan, not_nan = (pattern.format(c=value) for pattern in patterns)
        nan_passes = test.has_numbers and all(
            ">" in sign and self.dialect.nan_is_greatest for sign, _ in test.bounds
        )
        if not test.missing:
            return numbers + f" AND {not_nan}" if nan_passes else numbers
        alternatives: list[Code] = [numbers] if test.has_numbers else []
        alternatives.append(f"{value} IS NULL")
        if not nan_passes:
            alternatives.append(is_nan)
        return _either(alternatives)

    def _text(self, column: Column) -> str:
        """A cell in a form that can be compared with text."""
        cell = self.names[column.name]
        return self.dialect.text.format(c=cell) if self.dialect.strict else cell

    def _expand(self, pattern: str, column: Column) -> str:
        """One of the dialect's patterns, for a column."""
        text, missing = self._text(column), self._missing_literals(column)
        listed = f"({', '.join(missing)})"
        if len(missing) > 2:
            filled = f"CASE WHEN {text} NOT IN {listed} THEN {text} END"
        else:
            filled = text
            for spelling in missing:
                filled = f"NULLIF({filled}, {spelling})"
        return pattern.format(c=self.names[column.name], text=text, missing=listed, filled=filled)

    def _missing_literals(self, column: Column) -> list[str]:
        return self._literals(["", *column.missing])

    def _missing_category_literals(self, column: Column) -> list[str]:
        """Categories that are all numbers may be stored as doubles, so NaN is missing too."""
        dialect, spellings = self.dialect, ["", *column.missing]
        if dialect.nan and len(numbers_among(column.values)) == len(column.values):
            spellings.append(dialect.nan_text)
        return self._literals(text + dialect.pad for text in dict.fromkeys(spellings))

    def _literals(self, texts: Iterable[str]) -> list[str]:
        """The texts that the engine can hold, in quotes."""
        return [self.dialect.string(text) for text in texts if self.dialect.nul or "\0" not in text]


def _among(value: str, literals: Sequence[str], *, negated: bool = False) -> Pieces:
    if len(literals) == 1:
        return Pieces.of(f"{value} {'<>' if negated else '='} {literals[0]}")
    return f"{value} {'NOT IN' if negated else 'IN'} (" + Pieces.commas(literals) + ")"


def _either(tests: Sequence[Code]) -> Pieces:
    if not tests:
        return Pieces.of("1 = 0")
    if len(tests) == 1:
        return Pieces.of(tests[0])
    return "(" + Pieces.joined("OR ", tests) + ")"
