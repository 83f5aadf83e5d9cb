"""The columns of a rules file, and its conditions on them.

A column is read as it is declared, or else as the table has it, or else as the rules use it.
"""

import difflib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from math import isfinite

from id3gen.errors import unknown_name
from id3gen.importers.rules_declarations import REQUIRED, category, declared_column
from id3gen.importers.rules_source import Mistake, RulesSource, Span
from id3gen.importers.rules_syntax import (
    TWO_RULES,
    Comparison,
    Declaration,
    Membership,
    Stated,
    Statements,
    spells_number,
)
from id3gen.model import Column, Condition, Interval, Values
from id3gen.model.cells import MARKS, fold, parse_number, tidy
from id3gen.model.notation import PLAIN_NUMBER
from id3gen.sources.column_names import match

MOST_COLUMNS = 5_000
# Bare text that nothing declares, and that was more likely meant as syntax than as a value.
DOUBTFUL_VALUES = {
    r"^(null|nan|empty|blank|\?|)$": "For a cell without a value, write `is missing`.",
    r"^[<>=≤≥]|^((greater|less|more) than|above|below|over|under|at least|at most|between) \W?\d": (
        "Compare numbers with a sign and without `is`, as in `age > 30`."
    ),
    r"[<>=≤≥≠]": TWO_RULES,
    r"^[^()]*\)|\([^()]*$|^[(\[].*[)\]]$|^in [(\[]": "Conditions and lists take no brackets.",
}


def resembled(text: str, known: Iterable[str]) -> str | None:
    """The known text of which this one may be a slip of the fingers. `x1` is no slip for `x2`."""
    folded = fold(text)[:100]
    digits = re.findall(r"\d+", folded)
    alike = {fold(other): other for other in known if re.findall(r"\d+", other) == digits}
    close = difflib.get_close_matches(folded, alike, n=1, cutoff=0.75)
    close += [other for other in alike if sorted(other) == sorted(folded)]
    return alike[close[0]] if close else None


class ColumnScope:
    """Which column each name in the rules means, and what each condition on it holds."""

    def __init__(self, table: Sequence[Column] | None) -> None:
        self.table = None if table is None else {column.name: column for column in table}
        self.declared: dict[str, Column] = {}
        self.required: set[str] = set()  # those kept though no rule tests them
        self.columns: dict[str, Column] = {}  # by each way in which the rules write their names
        self._values: dict[str, dict[str, str]] = {}  # each column's values, by their spellings

    def gather(self, statements: Statements, source: RulesSource) -> None:
        for declaration in statements.columns:
            with source.noting():
                self._declare(declaration)
        source.stop_if_mistaken()
        uses: dict[str, list[Stated]] = defaultdict(list)
        for rule in statements.rules:
            for stated in rule.conditions:
                with source.noting():
                    uses[stated.name.text("a column's name")].append(stated)
                if len(uses) > MOST_COLUMNS:
                    source.note(Mistake(stated.name, f"The limit is {MOST_COLUMNS:,} columns."))
                    source.stop_if_mistaken()
        undeclared: dict[str, list[str]] = defaultdict(list)
        for name, (first, *_) in uses.items():
            with source.noting():
                if column := self._known(name, first.name):
                    self.columns[name] = column
                else:
                    undeclared[re.sub("[ _]", "", fold(name))].append(name)
        for names in undeclared.values():
            column = _inferred(names[0], [use for name in names for use in uses[name]])
            self.columns |= dict.fromkeys(names, column)

    def in_order(self, tested: Collection[str]) -> tuple[Column, ...]:
        """The model's columns. A declaration that outlived its rules asks nothing of the data."""
        found = {column.name: column for column in self.columns.values()}
        declared = {match(name, self.table or ()) or name: c for name, c in self.declared.items()}
        return tuple(
            column
            for name, column in (declared | found).items()
            if name in tested or (name in self.required and self.table is None)
        )

    def condition(self, stated: Stated) -> Condition | None:
        """None if the column's name was a mistake, which has been noted."""
        try:
            column = self.columns[stated.name.text("a column's name")]
        except (Mistake, KeyError):
            return None
        if isinstance(stated, Comparison):
            return _interval(stated, column)
        if column.kind == "number":
            return _one_number(stated, column)
        values = frozenset(self._value(span, column) for span in stated.values)
        if stated.negated:
            values = frozenset(column.values) - values
        missing, new = stated.missing != stated.negated, stated.new != stated.negated
        return Values(column.name, values, missing, new, stated.negated)

    def _declare(self, declaration: Declaration) -> None:
        column = declared_column(declaration)
        if column.name in self.declared:
            raise Mistake(declaration.subject, f"Column {column.name!r} is declared twice.")
        if any(fact.words == REQUIRED for fact in declaration.facts):
            self.required.add(column.name)
        self.declared[column.name] = column

    def _known(self, name: str, span: Span) -> Column | None:
        declared = match(name, self.declared)
        if self.table is not None:
            if (found := match(declared or name, self.table)) is None:
                raise Mistake(span, unknown_name("column", name, self.table))
            column = self.table[found]
            if declared is None:
                return column
            return replace(self.declared[declared], name=found, has_missing=column.has_missing)
        if declared is not None:
            return self.declared[declared]
        if close := resembled(name, self.declared):
            remedy = "If it is another column, declare it."
            raise Mistake(span, f"There is no column {name!r}. Did you mean {close!r}? {remedy}")
        if not span.is_quoted and (name.count("(") != name.count(")") or spells_number(span)):
            raise Mistake(span, "Expected a column's name. If this is one, put it in quotes.")
        if not name.strip():
            raise Mistake(span, "A column's name cannot be empty.")
        return None

    def _value(self, span: Span, column: Column) -> str:
        if column.name not in self._values:
            spellings = column.spellings.items()
            self._values[column.name] = {text: v for v, texts in spellings for text in texts}
        values, text = self._values[column.name], span.text("a value")
        if text in values:
            return values[text]
        meant = {value for spelling, value in values.items() if fold(spelling) == fold(text)}
        if len(meant) == 1:
            return meant.pop()
        if (found := match(text, column.values)) is not None:
            return found
        _refuse_if_doubtful(span)
        message = str(unknown_name(f"value of {column.name} called", text, column.values))
        if match(column.name, self.declared):
            message += " To test another value, add it to the column's declaration."
        raise Mistake(span, message)


def _inferred(name: str, uses: Sequence[Stated]) -> Column:
    """A column of numbers if it is compared, or only ever equals one number at a time."""
    sets = [use for use in uses if isinstance(use, Membership)]
    naming = [use for use in sets if use.values or use.new]
    if len(sets) < len(uses) or (naming and all(map(_equals_a_number, naming))):
        return Column(name, "number")
    spellings: dict[str, dict[str, None]] = defaultdict(dict)
    for span in (span for use in sets for span in use.values):
        try:
            text = span.text("a value")
            _refuse_if_doubtful(span)
        except Mistake:
            continue  # noted when the condition is read
        # A word processor may have changed a dash or an apostrophe, so the plain form counts too.
        spellings[fold(text)] |= dict.fromkeys([text] if span.is_quoted else [text, tidy(text)])
    return category(name, {v: tuple(rest) for v, *rest in sorted(map(list, spellings.values()))})


def _equals_a_number(use: Membership) -> bool:
    if use.negated or use.new or len(use.values) > 1:
        return False
    code = use.values[0].code  # a leading zero, or more digits than a double holds, is a code's
    return bool(PLAIN_NUMBER.fullmatch(code)) and not re.match(r"0\d|\d{16}", code)


def _refuse_if_doubtful(span: Span) -> None:
    text = span.text("a value")
    for pattern, advice in DOUBTFUL_VALUES.items():
        if (not span.is_quoted or not text) and re.search(pattern, text[:200], re.IGNORECASE):
            raise Mistake(span, f"{advice} If this is a value, put it in quotes.")


def _interval(stated: Comparison, column: Column) -> Interval:
    if column.kind != "number":
        raise Mistake(
            stated.name,
            f"{column.name!r} holds categories, which have no order. Name them after `is`, "
            f"or declare `column {stated.name.code}: number`.",
        )
    ends = []
    for sign, span in stated.bounds:
        cut, whole = _number(span, column), Interval(column.name, missing=stated.missing)
        if sign.startswith(">"):
            ends.append(replace(whole, low=cut, low_closed=sign == ">="))
        else:
            ends.append(replace(whole, high=cut, high_closed=sign == "<="))
    interval = reduce(Interval.__and__, ends)
    if not interval.has_numbers:
        raise Mistake(stated.bounds[0][1], "No number is in this range.")
    return interval


def _one_number(stated: Membership, column: Column) -> Interval:
    missing = stated.missing != stated.negated
    if not stated.values:
        if stated.new and not stated.missing:
            raise Mistake(stated.name, f"{column.name!r} holds numbers, and no number is new.")
        if stated.negated:
            return Interval(column.name, missing=missing)
        return Interval.only_missing(column.name, missing)
    for span in stated.values:
        if not spells_number(span):
            _refuse_if_doubtful(span)
            message = f"{column.name!r} holds numbers, and this is not one. Use <, <=, > or >=."
            raise Mistake(span, message)
    if stated.negated or len(stated.values) > 1:
        raise Mistake(
            stated.values[-1],
            f"{column.name!r} holds numbers, so a condition on it is one number or one range. "
            "Write a rule for each.",
        )
    number = _number(stated.values[0], column)
    return Interval(column.name, number, number, missing=missing)


def _number(span: Span, column: Column) -> float:
    """A cut. A point is always a decimal point, whatever the column's cells use."""
    text = tidy(span.code)
    readings: set[float]
    if not spells_number(span) or re.search(r"[()]|-$", text):  # (5) is not meant as -5 here
        readings = set()
    elif PLAIN_NUMBER.fullmatch(text):
        readings = {float(text)}
    else:
        readings = {x for mark in MARKS if (x := parse_number(text, mark)) is not None}
    if not readings or not all(map(isfinite, readings)):
        raise Mistake(span, "Expected a number, such as 43, -0.5 or 1e6.")
    if len(readings) > 1 and (column.notation.group == "," or column.decimal == ","):
        readings &= {parse_number(text, column.decimal)}
    if "%" in text and not column.notation.percent:
        readings.add(parse_number(text.replace("%", "")) or 0.0)
    if len(readings) > 1:
        choices = " or ".join(f"{reading:.15g}" for reading in sorted(readings))
        raise Mistake(span, f"This could mean {choices}. Write the one that you mean.")
    return readings.pop()
