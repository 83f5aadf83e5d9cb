"""The audit: how a model does on a table, as a whole, by class, by rule and by group."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from id3gen.audit.drift import ColumnAudit, RuleAudit, audit_columns, audit_rules, commonest
from id3gen.audit.groups import groups_in
from id3gen.audit.metrics import Array, ClassScore, Confusion, Group, confusion, score, tally
from id3gen.audit.shares import Share
from id3gen.audit.text import answer, show, some
from id3gen.emit.words import named, percent, plural, quoted
from id3gen.errors import Id3genError
from id3gen.model import Column, Label, Target, Tree
from id3gen.options import ReadOptions
from id3gen.predict.routing import route
from id3gen.schema.conform import conform, conform_labels
from id3gen.sources.column_names import find, match
from id3gen.sources.load import load
from id3gen.sources.sheet import Sheet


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
    answered_accuracy: float | None  # over the labelled rows that got an answer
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
        def plain(records: Iterable[object]) -> list[dict[str, Any]]:
            return [dict(vars(record)) for record in records]  # asdict is many times slower

        return vars(self) | {
            "confusion": self.confusion and dict(vars(self.confusion)),
            "classes": plain(self.classes),
            "rules": plain(self.rules),
            "columns": plain(self.columns),
            "groups": [vars(group) | {"outcomes": plain(group.outcomes)} for group in self.groups],
            "findings": list(_findings(self)),
        }

    def text(self, limit: int | None = 30) -> str:
        """The report for a terminal. Past `limit` rules it keeps the flagged and the largest."""
        ranked = sorted(self.rules, key=lambda r: (not {*r.flags} - {"never fires"}, -r.rows))
        return show("audit", self.to_dict(), shown={r.id for r in ranked[:limit]}, limit=limit)

    __repr__ = text


def evaluate(tree: Tree, data: Any, reading: ReadOptions, *, by: str | None = None) -> Audit:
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
    code = {label: at for at, label in enumerate((*tree.target.labels, None))}
    answers = np.array([code[rule.label] for rule in tree.rules]).take(rules)
    weights = _weights(tree, sheet)

    table = tally(actual, answers, (size + 2, size + 1), weights.each)
    by_rule = tally(rules, actual, (len(tree.rules), size + 2), weights.each)
    whole, worth = score(tree.target, table), weights.worth(actual == size, 2)[0].item()
    right = Share(table[:size].trace().item(), whole.labelled, worth)
    unanswered = np.delete(table[:, size], size).sum().item()
    commonest_class = max(whole.outcomes, key=lambda outcome: outcome.rows)
    positive, estimate = tree.training.positive, tree.training.estimate
    trained = sum(tree.nodes[0].counts)
    expected = Share(estimate.accuracy * trained, trained, worth) if estimate else Share(0, 0)
    return Audit(
        tree.target.name,
        tree.fingerprint,
        rows,
        labelled=int((actual != size).sum()),
        abstained=int((answers == size).sum()),
        accuracy=right.value,
        interval=right.interval() if right.whole else None,
        answered_accuracy=Share(right.part, right.whole - unanswered).value,
        baseline=commonest_class.actual,
        baseline_label=commonest_class.label if right.whole else None,
        expected_accuracy=expected.value,
        below_expected=weights.comparable and right.below(expected, tests=1),
        positive=tree.target.labels[
            np.argmin(tree.nodes[0].counts) if positive is None else positive
        ],
        confusion=confusion(tree.target, table) if right.whole else None,
        classes=whole.outcomes if right.whole else (),
        rules=tuple(
            audit_rules(tree, by_rule, weights.worth(rules, len(tree.rules)), weights.comparable)
        ),
        columns=tuple(audit_columns(tree, sheet, cells)),
        new_labels={} if source is None else commonest(sheet, source, actual > size),
        by=by,
        groups=() if by is None else tuple(_groups(tree, sheet, by, actual, answers, weights.each)),
        notes=(*sheet.notes, *weights.notes),
    )


class Weights(NamedTuple):
    each: Array | None = None
    tallies: bool = True  # whether a unit of weight is one row's worth of evidence
    comparable: bool = True  # with the counts of training
    notes: tuple[str, ...] = ()

    def worth(self, parts: Array, size: int) -> Array:
        """In each part of the rows, the evidence in a unit of weight (Kish's effective size)."""
        if self.each is None or self.tallies:
            return np.ones(size)
        total, squares = (np.bincount(parts, w, size) for w in (self.each, self.each**2))
        worth = np.full(size, total.sum() / squares.sum())
        np.divide(total, squares, out=worth, where=squares > 0)
        return worth


def _weights(tree: Tree, sheet: Sheet) -> Weights:
    """The rows' weights, on the scale that training used."""
    name, counts = tree.training.options.get("weight"), tree.nodes[0].counts
    if name is None:
        return Weights()
    if match(name, sheet.cells.column_names) is None:
        note = (
            f"Training weighted its rows by {name!r}, which this table lacks. "
            "Each row counts once, and no rule is tested against training."
        )
        return Weights(comparable=False, notes=(note,))
    each = conform(sheet, [Column(name, "number")])[name]
    if not (np.isfinite(each).all() and each.min() >= 0 and each.any()):
        raise Id3genError(f"Give every row a weight from 0 up in {name!r}, and some more than 0.")
    # Training keeps tallies whole, and scales any other weights to average 1.
    if sum(counts) > tree.training.rows and not any(count % 1 for count in counts):
        note = f"As in training, each row counts as many times as {name!r} says."
        return Weights(each, tallies=not np.any(each % 1), notes=(note,))
    note = f"As in training, rows are weighted by {name!r}, scaled to average 1."
    return Weights(each / each[each > 0].mean(), tallies=False, notes=(note,))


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

    declined = audit.abstained / audit.rows  # a model that was asked to abstain is not at fault
    if audit.interval and audit.baseline and audit.interval[1] + declined < audit.baseline:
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
    if idle := sorted(flagged("never fires"), key=lambda rule: -rule.training_rows):
        share = percent(
            sum(r.training_rows for r in idle) / sum(r.training_rows for r in audit.rules)
        )
        ids = some([rule.id for rule in idle])
        yield f"{plural(len(idle), 'rule')} with {share} of the training rows never fired: {ids}."
