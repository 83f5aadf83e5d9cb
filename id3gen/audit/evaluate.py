"""The audit: how a model does on a table, as a whole, by class, by rule and by group."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from id3gen.audit.drift import ColumnAudit, RuleAudit, audit_columns, audit_rules, commonest
from id3gen.audit.groups import groups_in
from id3gen.audit.predict import route
from id3gen.audit.scores import Array, ClassScore, Confusion, Group, confusion, score, tally
from id3gen.audit.shares import Share
from id3gen.audit.text import answer, show, some
from id3gen.emit.words import named, percent, plural, quoted
from id3gen.model import Column, Id3genError, Label, Target, Tree
from id3gen.read.conform import conform, conform_labels
from id3gen.read.load import load
from id3gen.read.names import find, match
from id3gen.read.table import Reading, Sheet


@dataclass(frozen=True, repr=False)
class Audit:
    """Shares run from 0 to 1, and are None where no row bears on them."""

    target: str
    fingerprint: str
    rows: int
    labelled: int
    abstained: int
    accuracy: float | None  # over labelled rows; no answer is a wrong answer
    interval: tuple[float, float] | None
    baseline: float | None  # of always giving the table's commonest label
    baseline_label: Label | None
    expected_accuracy: float | None  # on unseen rows, as training estimated it
    below_expected: bool
    positive: Label  # the label that the text's group rates are about
    confusion: Confusion | None
    classes: tuple[ClassScore, ...]
    rules: tuple[RuleAudit, ...]
    columns: tuple[ColumnAudit, ...]
    new_labels: Mapping[str, int]
    by: str | None
    groups: tuple[Group, ...]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"findings": list(_findings(self))}

    def text(self, limit: int | None = 30) -> str:
        """The report for a terminal. Past `limit` rules it keeps the flagged and the largest."""
        ranked = sorted(self.rules, key=lambda r: (not {*r.flags} - {"never fires"}, -r.rows))
        return show("audit", self.to_dict(), shown={r.id for r in ranked[:limit]}, limit=limit)

    __repr__ = text


def evaluate(tree: Tree, data: Any, reading: Reading, *, by: str | None = None) -> Audit:
    """Audit a model on a table, whose rows may all have labels, or some, or none."""
    sheet = load(data, reading)
    rows, names, size = sheet.cells.num_rows, sheet.cells.column_names, len(tree.target.labels)
    if not rows:
        raise Id3genError("The table has no rows to audit.")
    by = None if by is None else find(by, names)
    source = find(reading.target, names) if reading.target else match(tree.target.name, names)
    cells = conform(sheet, tree.columns)
    rules, actual = route(tree, cells, rows), np.full(rows, size)
    if source is not None:
        actual = conform_labels(sheet, Target(source, tree.target.labels))
    answers = np.array([(*tree.target.labels, None).index(rule.label) for rule in tree.rules])[
        rules
    ]
    weights, compare, notes = _weights(tree, sheet)

    table = tally(actual, answers, (size + 2, size + 1), weights)
    whole = score(tree.target, table)
    right = Share(table[:size].trace().item(), whole.labelled, _worth(weights, rules * 0, 1).item())
    commonest_class = max(whole.outcomes, key=lambda outcome: outcome.rows)
    by_rule = tally(rules, actual, (len(tree.rules), size + 2), weights)
    positive, estimate, trained = tree.training.positive, tree.training.estimate, tree.training.rows
    expected = Share(estimate.accuracy * trained, trained) if estimate else Share(0, 0)
    return Audit(
        tree.target.name,
        tree.fingerprint,
        rows,
        labelled=int((actual != size).sum()),
        abstained=int((answers == size).sum()),
        accuracy=right.value,
        interval=right.interval() if right.whole else None,
        baseline=commonest_class.actual,
        baseline_label=commonest_class.label if right.whole else None,
        expected_accuracy=expected.value,
        below_expected=compare and right.below(expected, tests=1),
        positive=tree.target.labels[
            np.argmin(tree.nodes[0].counts) if positive is None else positive
        ],
        confusion=confusion(tree.target, table) if right.whole else None,
        classes=whole.outcomes if right.whole else (),
        rules=tuple(audit_rules(tree, by_rule, _worth(weights, rules, len(tree.rules)), compare)),
        columns=tuple(audit_columns(tree, sheet, cells)),
        new_labels={} if source is None else commonest(sheet, source, actual > size),
        by=by,
        groups=() if by is None else tuple(_groups(tree, sheet, by, actual, answers, weights)),
        notes=(*sheet.notes, *notes),
    )


def _weights(tree: Tree, sheet: Sheet) -> tuple[Array | None, bool, list[str]]:
    """Weights as in training, whether the counts can be compared with training's, and a note."""
    name = tree.training.options.get("weight")
    if name is None:
        return None, True, []
    if match(name, sheet.cells.column_names) is None:
        note = f"Training weighted its rows by {name!r}, which this table lacks."
        return (
            None,
            False,
            [f"{note} Each row counts once, and no rule is tested against training."],
        )
    weights = conform(sheet, [Column(name, "number")])[name]
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise Id3genError(f"Give every row a weight from 0 up in {name!r}, and some more than 0.")
    return (
        weights,
        True,
        [f"Rates and the tables' counts are weighted by {name!r}, as in training."],
    )


def _worth(weights: Array | None, parts: Array, size: int) -> Array:
    """In each part of the rows, the evidence in a unit of weight (from Kish's effective size)."""
    if weights is None:
        return np.ones(size)
    total, squares = (np.bincount(parts, w, size) for w in (weights, weights**2))
    worth = np.full(size, total.sum() / squares.sum())
    np.divide(total, squares, out=worth, where=squares > 0)
    return worth


def _groups(
    tree: Tree, sheet: Sheet, by: str, actual: Array, answers: Array, weights: Array | None
) -> Iterator[Group]:
    names, codes = groups_in(sheet, by, tree)
    size, ends = len(tree.target.labels), np.bincount(codes, minlength=len(names)).cumsum()
    for name, rows in zip(names, np.split(np.argsort(codes), ends[:-1]), strict=True):
        if len(rows):
            own = None if weights is None else weights[rows]
            table = tally(actual[rows], answers[rows], (size + 2, size + 1), own)
            yield score(tree.target, table, name)


def _findings(audit: Audit) -> Iterator[str]:
    """What needs attention, gravest first."""

    def flagged(flag: str) -> list[RuleAudit]:
        return sorted((rule for rule in audit.rules if flag in rule.flags), key=lambda r: -r.rows)

    def counted(texts: Mapping[str, int]) -> str:
        return some([f"{quoted(text)} ({plural(rows, 'row')})" for text, rows in texts.items()], 4)

    if audit.interval and audit.baseline and audit.interval[1] < audit.baseline:
        yield f"Always answering {answer(audit.baseline_label)} would be right more often."
    if audit.below_expected:
        yield f"Accuracy is significantly below the {percent(audit.expected_accuracy)} expected."
    if audit.new_labels:
        yield f"Labels that training never saw, so always missed: {counted(audit.new_labels)}."
    if worse := flagged("worse"):
        falls = [
            f"{r.id} ({percent(r.training_accuracy, 0)} → {percent(r.accuracy, 0)})" for r in worse
        ]
        yield f"Significantly less accurate than in training: {some(falls)}."
    for flag, word in (("more rows", "larger"), ("fewer rows", "smaller")):
        if moves := [
            f"{r.id} ({percent(r.training_share)} → {percent(r.share)})" for r in flagged(flag)
        ]:
            yield f"A {word} share of the rows than in training: {some(moves)}."
    for each in audit.columns:
        if each.new_values:
            yield f"New values in {named(each.column)}: {counted(each.new_values)}."
        if each.more_gaps:
            yield (
                f"More gaps in {named(each.column)}: {percent(each.gap_share)} of rows, "
                f"against {percent(each.training_gap_share)} in training."
            )
    if idle := [rule.id for rule in flagged("never fires")]:
        yield f"{plural(len(idle), 'rule')} never fired: {some(idle)}."
