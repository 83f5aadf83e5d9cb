"""Why one row gets its answer. Given the row's cells, this needs no table library."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from math import isfinite, isnan
from typing import TYPE_CHECKING, Any, Literal

from id3gen.audit.explain_text import explain_text
from id3gen.audit.text import some
from id3gen.emit.documents.summary import tilt
from id3gen.emit.words import describe
from id3gen.errors import Id3genError, unknown_name
from id3gen.model import Column, Condition, Interval, Label, NewValue, Rule, Tree, Value
from id3gen.model.cells import read_cell, text_of
from id3gen.model.rules import ABSTAIN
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
class Neighbour:
    """A rule with another label, and those of its conditions that the row does not meet."""

    rule: str
    label: Label | None
    confidence: float | None
    training_rows: float
    needs: tuple[Check, ...]


@dataclass(frozen=True, repr=False)
class Explanation:
    target: str
    fingerprint: str
    label: Label | None
    rule: str
    conditions: tuple[Check, ...]
    confidence: float | None
    training_rows: float
    training_share: float
    weighted: bool
    counts: tuple[dict[str, Any], ...]  # the rule's training rows by label, commonest first
    nearest: tuple[Neighbour, ...]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        return explain_text(self)


def explain(tree: Tree, row: Mapping[str, Any]) -> Explanation:
    """Explain a mapping from column name to value. Columns off the row's path may be absent."""
    if not hasattr(row, "items") or hasattr(row, "columns"):
        raise Id3genError("Give one row as a mapping from column to value, or a table and row=N.")
    training, values = tree.training, {}
    known = tree.table_columns
    known += [training.options["weight"]] if "weight" in training.options else []
    for given, cell in row.items():
        if (name := match(str(given), known)) is None:
            raise unknown_name("column", given, known)
        if name in values:
            raise Id3genError(f"Column {name!r} is given twice.")
        if column := tree.column.get(name):
            text = "" if type(cell).__name__ in ("NAType", "NaTType") else text_of(cell)
            values[name] = read_cell(
                column if isinstance(cell, str) else replace(column, decimal="."), text
            )
    return _explain(tree, values)


def explain_row(tree: Tree, data: Any, number: int, reading: "ReadOptions") -> Explanation:
    """Explain a table's row, counted from 1 after the header, read just as `predict` reads it."""
    from id3gen.schema.conform import conform, locate
    from id3gen.sources.load import batches

    rows = 0
    for sheet in batches(data, reading):
        at, rows = number - 1 - rows, rows + sheet.cells.num_rows
        if 0 <= at < sheet.cells.num_rows:
            cells, values = conform(sheet, tree.columns), {}
            for column, source in zip(tree.columns, locate(sheet, list(tree.column)), strict=True):
                text = text_of(sheet.cells[source][at].as_py())
                values[column.name] = value_of(column, cells[column.name][at], text)
            return _explain(tree, values)
    raise Id3genError(f"There is no row {number}: the table has {rows:,}, counted from 1.")


def value_of(column: Column, cell: Any, text: str = "") -> Value:
    """The value in one of a column's `Cells`."""
    if column.kind == "number":
        return None if isnan(cell) else float(cell)
    known = len(column.values)
    return column.values[int(cell)] if cell < known else None if cell == known else NewValue(text)


def _explain(tree: Tree, values: Mapping[str, Value]) -> Explanation:
    rule, conditions = _follow(tree, values)
    counts = sorted(zip(tree.target.labels, rule.counts, strict=False), key=lambda pair: -pair[1])
    return Explanation(
        tree.target.name,
        tree.fingerprint,
        rule.label,
        rule.id,
        tuple(_check(tree, test, values) for test in conditions),
        rule.confidence,
        rule.rows,
        rule.rows / sum(tree.nodes[0].counts),
        "weight" in tree.training.options,
        tuple({"label": label, "rows": rows} for label, rows in counts if rows),
        _nearest(tree, rule, values),
        tuple(tilt(tree)) if counts and counts[0][0] != rule.label else (),
    )


def _follow(tree: Tree, values: Mapping[str, Value]) -> tuple[Rule, tuple[Condition, ...]]:
    """The row's rule and the conditions on its path; for R0 the last is the one refused."""
    node = 0
    while branches := tree.branches(node):
        name = branches[0][0].column
        if name not in values:
            later = [repr(each) for each in _reachable(tree, node, values) if each != name]
            raise Id3genError(
                f"The rules need {name!r} for this row. Give {name + '=VALUE'!r}, "
                f"or {name + '='!r} if its value is missing."
                + f" They may also need {some(later)}."
                * bool(later)
            )
        child = next((child for test, child in branches if values[name] in test), None)
        if child is None:
            path = [test for test in tree.regions[node].values() if test.column != name]
            return ABSTAIN, (*path, *filter(None, [tree.refused(node)]))
        node = child
    return tree.rule_at[node], tree.rule_at[node].conditions


def _reachable(tree: Tree, start: int, values: Mapping[str, Value]) -> list[str]:
    """The columns not given that a row may yet be asked for, from a node down."""
    waiting, names = [start], []
    for node in waiting:
        for test, child in tree.branches(node):
            if test.column not in values:
                names.append(test.column)
            if test.column not in values or values[test.column] in test:
                waiting.append(child)
    return list(dict.fromkeys(names))


def _nearest(tree: Tree, own: Rule, values: Mapping[str, Value]) -> tuple[Neighbour, ...]:
    """The rules with another label that need the fewest columns changed, then the least moved."""

    def unmet(rule: Rule) -> list[Condition]:
        return [c for c in rule.conditions if c.column not in values or values[c.column] not in c]

    def distance(rule: Rule) -> tuple[int, float, float]:
        tests = unmet(rule)
        return len(tests), sum(_move(test, values.get(test.column)) for test in tests), -rule.rows

    others = (rule for rule in tree.rule_at.values() if rule.label != own.label)
    return tuple(
        Neighbour(
            rule.id,
            rule.label,
            rule.confidence,
            rule.rows,
            tuple(_check(tree, test, values) for test in unmet(rule)),
        )
        for rule in sorted(others, key=distance)[:NEAREST]
    )


def _move(test: Condition, value: Value) -> float:
    """How far a value is from a condition: a number relative to its size, anything else 1."""
    if isinstance(test, Interval) and test.has_numbers and isinstance(value, float):
        bound = test.low if value <= test.low else test.high
        if isfinite(value):
            return abs(bound - value) / (max(abs(bound), abs(value)) or 1)
    return 1


def _check(tree: Tree, test: Condition, values: Mapping[str, Value]) -> Check:
    name, value = test.column, values.get(test.column)
    words = describe(test, tree.column[name])
    if isinstance(value, NewValue):
        return Check(name, words, value.text, "new")
    if value is None:
        return Check(name, words, None, "missing" if name in values else "not given")
    return Check(
        name, words, value if isinstance(value, str) or isfinite(value) else str(value), "known"
    )
