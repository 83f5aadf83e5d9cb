"""Conditions as SQL predicates, with a guard only where the data or the engine needs one."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from id3gen.emit.code.lines import BREAK, EXACT_INTEGERS, commas, numbers_among, spelt
from id3gen.engines.dialects import Dialect
from id3gen.model import Column, Condition, Interval, Region, Values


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
        self.breakable = cache(self._breakable)

    def condition(self, test: Condition) -> str:
        """One condition, safe to join to others with AND."""
        return self.breakable(test).replace(BREAK, " ")

    def region(self, region: Region) -> str:
        return " AND ".join(map(self.condition, region.values())) or "1 = 1"

    def stray(self, name: str) -> str | None:
        """The test for text that is neither a gap nor a plain number, unless the engine objects."""
        column = self.columns[name]
        if self.typed or column.kind != "number":
            return None
        pointed = f"{self.dialect.is_text} AND {{text}} LIKE '%.%'"  # 1.200 was 1200 in training
        signs = [sign for sign in (self.dialect.stray, pointed * (column.decimal == ",")) if sign]
        if not signs:
            return None
        filled = self._among(self._fill("{text}", column), self._gaps(column), negated=True)
        return f"{self._fill(_either(signs), column)}{BREAK}AND {filled}"

    def _value(self, name: str) -> str:
        """A number column as a double with NULL for gaps, or a category as comparable text."""
        column, dialect = self.columns[name], self.dialect
        if column.kind == "number":
            value = self.names[name] if self.typed else self._fill(dialect.number, column)
            for sentinel in numbers_among(column.missing):
                value = f"NULLIF({value}, {dialect.cut(sentinel)})"
            return value
        cast = dialect.text.format(c=self.names[name])
        folded = {value.casefold().rstrip() for value in column.values}
        if self.exact or dialect.lenient or len(folded) < len(column.values):
            return dialect.exact.format(c=self.names[name], text=cast)
        texts = [text for texts in column.spellings.values() for text in texts]
        return cast if numbers_among(texts) else self.names[name]  # it may be stored as a number

    def _breakable(self, test: Condition) -> str:
        column = self.columns[test.column]
        if isinstance(test, Values):
            return self._values(test, column)
        return self._interval(test, column)

    def _values(self, test: Values, column: Column) -> str:
        name, value, dialect = self.names[column.name], self.value(column.name), self.dialect
        listed = self._strings(each + dialect.pad for each in spelt(test, column))
        among = [self._among(value, listed, negated=test.new)] if listed else []
        if test.new and test.missing:
            return _either([f"{name} IS NULL", *(among or [f"{name} IS NOT NULL"])])
        if not (test.new or test.missing):
            return _either(among)
        text = self._fill("{text}", column) if value == name else value
        spellings = ["", *column.missing]
        if dialect.nan and len(numbers_among(column.values)) == len(column.values):
            spellings.append(dialect.nan_text)
        gaps = self._strings(gap + dialect.pad for gap in dict.fromkeys(spellings))
        if test.new:
            return f"{BREAK}AND ".join([*among, self._among(text, gaps, negated=True)])
        return _either([*among, self._among(f"COALESCE({text}, {gaps[0]})", gaps)])

    def _interval(self, test: Interval, column: Column) -> str:
        value, dialect, ends = self.value(column.name), self.dialect, test.bounds
        if self.typed and any(abs(cut) >= EXACT_INTEGERS for _, cut in ends):
            value = dialect.double.format(c=value)
        tests = [f"{value} {sign} {dialect.cut(cut)}" for sign, cut in ends]
        nan = [each.format(c=value) for each in dialect.nan or () if self.typed]
        numbers = f"{BREAK}AND ".join(tests or [f"{value} IS NOT NULL"])
        nan_passes = all(">" in sign and dialect.nan_is_greatest for sign, _ in ends)
        if not test.missing:
            numbers = " AND ".join([numbers, *nan[1:] * nan_passes])
            return numbers if test else _either([])
        if ends and not self.typed and dialect.booleans:
            return f"COALESCE({numbers}, TRUE)"
        if not (self.typed or dialect.nan or numbers_among(column.missing)):
            value = self._fill("{filled}", column)
        gaps = [f"{value} IS NULL", *nan[:1] * (not (nan_passes and test.has_numbers))]
        return _either([numbers] * test.has_numbers + gaps)

    def _fill(self, pattern: str, column: Column) -> str:
        name, gaps = self.names[column.name], self._gaps(column)
        filled = text = self.dialect.text.format(c=name) if self.dialect.strict else name
        listed = f"({', '.join(gaps)})"
        for gap in gaps:
            filled = f"NULLIF({filled}, {gap})"
        if len(gaps) > 2:
            filled = f"CASE WHEN {text} NOT IN {listed} THEN {text} END"
        return pattern.format(c=name, text=text, gaps=listed, filled=filled)

    def _gaps(self, column: Column) -> list[str]:
        return self._strings(["", *column.missing])

    def _strings(self, texts: Iterable[str]) -> list[str]:
        return [self.dialect.string(t) for t in texts if self.dialect.nul or "\0" not in t]

    @staticmethod
    def _among(value: str, literals: Sequence[str], negated: bool = False) -> str:
        if len(literals) == 1:
            return f"{value} {'<>' if negated else '='} {literals[0]}"
        return f"{value} {'NOT ' * negated}IN ({commas(literals)})"


def _either(tests: Sequence[str]) -> str:
    return f"({f'{BREAK}OR '.join(tests)})" if tests[1:] else "".join(tests) or "1 = 0"
