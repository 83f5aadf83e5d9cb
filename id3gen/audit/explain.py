"""Why one row gets its answer. Given the row's cells, this needs no table library."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from math import isfinite, isnan
from typing import TYPE_CHECKING, Any, Literal

from id3gen.audit.explain_text import explain_text
from id3gen.audit.nearest import nearest_rules
from id3gen.audit.printing import some
from id3gen.emit.documents.summary import tilt
from id3gen.emit.words import describe
from id3gen.errors import Id3genError, unknown_name
from id3gen.model import Clause, Column, Condition, Interval, Label, NewValue, RuleList, Value
from id3gen.model.cells import read_cell, text_of
from id3gen.model.ranking import stated_rate
from id3gen.sources.column_names import match

if TYPE_CHECKING:
    from id3gen.options import ReadOptions

NEAREST = 3
State = Literal["known", "missing", "new", "not given"]


@dataclass(frozen=True)
class Check:
    """A condition beside the row's value."""

    column: str
    condition: str
    value: str | float | None
    state: State


@dataclass(frozen=True)
class PassedOver:
    """Neighbouring rules of the list, and a condition of theirs that the row does not meet."""

    rules: tuple[str, ...]
    needs: Check


@dataclass(frozen=True)
class Neighbour:
    """A rule with another answer, and what would have to change for it to take the row."""

    rule: str
    label: Label | None
    confidence: float | None
    rate: float | None  # of the positive label, if the model has one
    training_rows: float
    needs: tuple[Check, ...]


@dataclass(frozen=True, repr=False)
class Explanation:
    target: str
    fingerprint: str
    label: Label | None
    rule: str
    conditions: tuple[Check, ...]  # the rule's whole conditions
    listed_conditions: tuple[Check, ...]  # those that the list prints
    passed_over: tuple[PassedOver, ...]  # the rules above it
    confidence: float | None
    positive: Label | None
    rate: float | None
    training_rows: float
    training_share: float | None  # None if the model holds no counts
    weighted: bool
    counts: tuple[dict[str, Any], ...]  # the rule's training rows by label, commonest first
    nearest: tuple[Neighbour, ...]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        return explain_text(self)


def explain(model: RuleList, row: Mapping[str, Any]) -> Explanation:
    """Explain a mapping from column name to value. Columns that decide nothing may be absent."""
    if not hasattr(row, "items") or hasattr(row, "columns"):
        raise Id3genError("Give one row as a mapping from column to value, or a table and row=N.")
    known = model.table_columns
    if model.training.weighted:
        known.append(model.training.options["weight"])
    values = {}
    for given, cell in row.items():
        name = match(str(given), known)
        if name is None:
            raise unknown_name("column", given, known)
        if name in values:
            raise Id3genError(f"Column {name!r} is given twice.")
        if name in model.column:
            values[name] = _read(model.column[name], cell)
    return _explain(model, values)


def explain_row(model: RuleList, data: Any, number: int, reading: "ReadOptions") -> Explanation:
    """Explain a table's row, counted from 1 after the header, read just as `predict` reads it."""
    from id3gen.schema.conform import conform, locate
    from id3gen.sources.load import batches

    rows = 0
    for sheet in batches(data, reading):
        at = number - 1 - rows
        if 0 <= at < sheet.cells.num_rows:
            cells, values = conform(sheet, model.columns), {}
            for column, source in zip(
                model.columns, locate(sheet, list(model.column)), strict=True
            ):
                text = text_of(sheet.cells[source][at].as_py())
                values[column.name] = value_of(column, cells[column.name][at], text)
            return _explain(model, values)
        rows += sheet.cells.num_rows
    raise Id3genError(f"There is no row {number}: the table has {rows:,}, counted from 1.")


def value_of(column: Column, cell: Any, text: str = "") -> Value:
    """The value in one of a column's `Cells`."""
    if column.kind == "number":
        return None if isnan(cell) else float(cell)
    if cell < len(column.values):
        return column.values[int(cell)]
    return None if cell == len(column.values) else NewValue(text)


def _read(column: Column, cell: Any) -> Value:
    """The value of any Python object."""
    if isinstance(cell, str):
        return read_cell(column, text_of(cell))
    if type(cell).__name__ in ("NAType", "NaTType"):  # pandas' own, told without importing it
        return None
    return read_cell(replace(column, decimal="."), text_of(cell))  # a float prints with a point


def _explain(model: RuleList, values: Mapping[str, Value]) -> Explanation:
    place = _first_match(model.clauses, values)
    clause, positive = model.clauses[place], model.training.positive
    rule, trained = clause.rule, sum(model.counts)
    counts = sorted(zip(model.target.labels, rule.counts, strict=False), key=lambda pair: -pair[1])
    against_majority = rule.confidence is not None and counts[0][0] != rule.label
    listed = tuple(_check(model, condition, values) for condition in clause.conditions)
    return Explanation(
        target=model.target.name,
        fingerprint=model.fingerprint,
        label=rule.label,
        rule=rule.id,
        conditions=tuple(_check(model, whole, values) for whole in rule.conditions) or listed,
        listed_conditions=listed,
        passed_over=tuple(_passed_over(model, model.clauses[:place], values)),
        confidence=rule.confidence,
        positive=None if positive is None else model.target.labels[positive],
        rate=stated_rate(model, rule),
        training_rows=rule.rows,
        training_share=rule.rows / trained if trained else None,
        weighted=model.training.weighted,
        counts=tuple({"label": label, "rows": rows} for label, rows in counts if rows),
        nearest=_nearest(model, clause, values),
        notes=tuple(tilt(model)) if against_majority else (),
    )


def _first_failed(clause: Clause, values: Mapping[str, Value]) -> Condition | None:
    """The first condition that one of the values given does not meet."""
    for condition in clause.conditions:
        if condition.column in values and values[condition.column] not in condition:
            return condition
    return None


def _first_match(clauses: Sequence[Clause], values: Mapping[str, Value]) -> int:
    """The place of the row's clause. It is an error if a column not given could change that."""
    wanted: dict[str, None] = {}
    for place, clause in enumerate(clauses):
        if _first_failed(clause, values) is not None:
            continue
        absent = [test.column for test in clause.conditions if test.column not in values]
        if not absent and not wanted:
            return place
        if not absent:
            break
        wanted |= dict.fromkeys(absent)
    raise _not_given(*wanted)


def _passed_over(
    model: RuleList, above: Sequence[Clause], values: Mapping[str, Value]
) -> Iterator[PassedOver]:
    for failed, clauses in groupby(above, key=lambda clause: _first_failed(clause, values)):
        assert failed is not None
        ids = tuple(dict.fromkeys(clause.rule.id for clause in clauses))
        yield PassedOver(ids, _check(model, failed, values))


def _not_given(name: str, *later: str) -> Id3genError:
    message = (
        f"The rules need {name!r} for this row. Give {name + '=VALUE'!r}, "
        f"or {name + '='!r} if its value is missing."
    )
    if later:
        message += f" They may also need {some(list(map(repr, later)))}."
    return Id3genError(message)


def _nearest(model: RuleList, own: Clause, values: Mapping[str, Value]) -> tuple[Neighbour, ...]:
    return tuple(
        Neighbour(
            rule.id,
            rule.label,
            rule.confidence,
            stated_rate(model, rule),
            rule.rows,
            tuple(_check(model, _ordinary(condition), values) for condition in needs),
        )
        for rule, needs in nearest_rules(model, own, values)[:NEAREST]
    )


def _ordinary(condition: Condition) -> Condition:
    """What a row would need is a value, where one will do, and not a missing or new one."""
    if isinstance(condition, Interval):
        return replace(condition, missing=False) if condition.has_numbers else condition
    return replace(condition, missing=False, new=False) if condition.values else condition


def _check(model: RuleList, condition: Condition, values: Mapping[str, Value]) -> Check:
    name, value = condition.column, values.get(condition.column)
    words = describe(condition, model.column[name])
    if isinstance(value, NewValue):
        return Check(name, words, value.text, "new")
    if value is None:
        return Check(name, words, None, "missing" if name in values else "not given")
    if isinstance(value, str) or isfinite(value):
        return Check(name, words, value, "known")
    return Check(name, words, str(value), "known")  # JSON has no infinity
