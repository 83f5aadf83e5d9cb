"""The audit: how a model does on a table, as a whole, by label, by rule and by group."""

from collections.abc import Mapping
from dataclasses import dataclass, is_dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from id3gen.audit.answers import AnswerAudit, audit_answers
from id3gen.audit.audit_text import audit_text
from id3gen.audit.column_drift import ColumnAudit, audit_columns, new_ones_matter
from id3gen.audit.drift import RuleAudit, audit_rules
from id3gen.audit.findings import Finding, findings
from id3gen.audit.groups import audit_groups
from id3gen.audit.labels import true_labels, with_labels
from id3gen.audit.metrics import Array, ClassScore, Confusion, Crosstab, Group
from id3gen.audit.printing import gives_labels
from id3gen.audit.separation import Separation, separation
from id3gen.audit.shares import OVERALL, Shift, shift
from id3gen.audit.stability import has_shifted, psi
from id3gen.audit.totals import Totals
from id3gen.audit.weighting import RowWeights, read_weights
from id3gen.emit.documents.summary import tilt
from id3gen.emit.words import plural
from id3gen.errors import Id3genError
from id3gen.model import Label, RuleList
from id3gen.options import ReadOptions
from id3gen.predict.routing import route
from id3gen.schema.conform import conform
from id3gen.sources.column_names import find
from id3gen.sources.load import load

MOST_GROUP_LABELS = 4


@dataclass(frozen=True, repr=False, kw_only=True)
class Audit:
    """Shares run from 0 to 1, and are None where no row bears on them."""

    target: str
    fingerprint: str
    rows: int
    labelled: int
    abstained: int
    has_evidence: bool  # whether the model holds counts from training, to be tested against
    accuracy: float | None = None  # over labelled rows; no answer is a wrong answer
    interval: tuple[float, float] | None = None
    answered_accuracy: float | None = None  # over the labelled rows that got an answer
    baseline: float | None = None  # of always giving the table's commonest label
    baseline_label: Label | None = None
    expected_accuracy: float | None  # on unseen rows, as training estimated it
    below_expected: bool = False
    accuracy_shift: Shift | None = None  # only a fall
    below_baseline: bool = False  # never, for a model that does not aim at accuracy
    positive: Label | None  # the label that rates are about
    ranking: Separation | None  # if the model has a positive label, and some rows have labels
    psi: float | None  # over the rules
    shifted: bool  # whether that is large, and more than chance
    confusion: Confusion | None = None
    classes: tuple[ClassScore, ...] = ()
    answers: tuple[AnswerAudit, ...]  # only if some are not labels, and so have no accuracy
    rules: tuple[RuleAudit, ...]
    columns: tuple[ColumnAudit, ...]
    new_labels: Mapping[str, int]
    new_labels_matter: bool
    by: str | None
    groups: tuple[Group, ...]
    group_labels: tuple[Label, ...]  # the commonest answers, to show for every group
    notes: tuple[str, ...]

    @cached_property
    def findings(self) -> list[Finding]:
        return findings(self)

    @property
    def needs_attention(self) -> bool:
        """Whether any finding matters, which is when `--strict` fails."""
        return any(finding.matters for finding in self.findings)

    def to_dict(self) -> dict[str, Any]:
        return {name: _plain(value) for name, value in vars(self).items()} | {
            "findings": [finding.text for finding in self.findings],
            "finding_details": _plain(self.findings),
            "needs_attention": self.needs_attention,
        }

    def text(self, limit: int | None = 30) -> str:
        """The report for a terminal. Past `limit` rules it keeps the flagged and the largest."""
        return audit_text(self, limit)

    __repr__ = text


def evaluate(model: RuleList, data: Any, reading: ReadOptions, *, by: str | None = None) -> Audit:
    """Audit a model on a table, whose rows may all have labels, or some, or none."""
    sheet = load(data, reading)
    rows = sheet.cells.num_rows
    if not rows:
        raise Id3genError("The table has no rows to audit.")
    if by is not None:
        by = find(by, sheet.cells.column_names)
    fingerprint, model = model.fingerprint, with_labels(model, sheet, reading)
    actual, new_labels = true_labels(model.target, sheet, reading)
    weights = read_weights(model, sheet)
    positive = _positive_label(model, actual, weights)
    has_accuracy = gives_labels(model)
    if not has_accuracy and len(model.target.labels) == 2:
        model = replace(model, training=replace(model.training, positive=positive))
    cells = conform(sheet, model.columns)
    rules_met = route(model, cells, rows)
    answers = _answer_codes(model).take(rules_met)
    groups = () if by is None else audit_groups(model, sheet, by, actual, answers, weights.values)
    compared = _rows_to_compare(model, actual, weights)
    compared_weights = _of_rows(weights, compared)
    coverage = Totals.of(rules_met[compared], len(model.rules), compared_weights)
    rules = tuple(audit_rules(model, rules_met, actual, weights, coverage))
    return Audit(
        target=model.target.name,
        fingerprint=fingerprint,
        has_evidence=model.has_evidence,
        rows=rows,
        labelled=int((actual != len(model.target.labels)).sum()),
        expected_accuracy=model.training.estimate.accuracy if model.training.estimate else None,
        abstained=int((rules_met >= len(model.answering)).sum()),
        **(_overall_scores(model, actual, answers, weights) if has_accuracy else {}),
        **_label_shifts(model, rules, actual, weights),
        **_stability(model, coverage, comparable=weights.comparable),
        positive=None if positive is None else model.target.labels[positive],
        answers=() if has_accuracy else tuple(audit_answers(model, answers, actual, weights)),
        rules=rules,
        columns=tuple(audit_columns(model, sheet, cells, compared_weights, compared)),
        new_labels=new_labels,
        by=by,
        groups=tuple(groups),
        group_labels=() if by is None else _commonest_answers(model, answers, weights),
        notes=(*sheet.notes, *weights.notes, *_limits(model, compared)),
    )


def _plain(value: Any) -> Any:
    """Records as dictionaries, however deep. `asdict` is many times slower."""
    if value is None or isinstance(value, str | int | float):
        return value
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    return list(map(_plain, value)) if value and is_dataclass(value[0]) else value


def _rows_to_compare(model: RuleList, actual: Array, weights: RowWeights) -> Array:
    """Training skipped rows with no label or no weight, so a labelled table is compared without.

    Where most rows have no label yet, it is those that are being watched, and they all count.
    """
    rows = np.ones(len(actual)) if weights.values is None else weights.values
    if not weights.are_counts:
        rows = rows > 0
    is_labelled = actual != len(model.target.labels)
    labelled = rows[is_labelled].sum()
    is_like_training = 2 * labelled >= rows.sum() or 0 < labelled == model.training.rows
    compared: Array = rows > 0
    return compared & is_labelled if is_like_training and model.has_evidence else compared


def _of_rows(weights: RowWeights, chosen: Array) -> RowWeights:
    return weights if weights.values is None else replace(weights, values=weights.values[chosen])


def _limits(model: RuleList, compared: Array) -> list[str]:
    """What could not be tested, so that silence is not taken for a pass."""
    notes = []
    if skipped := int((~compared).sum()):
        notes.append(
            f"As in training, the tests skip {plural(skipped, 'row')} with no label or no weight. "
            "To test unlabelled rows, audit them on their own."
        )
    if not model.has_evidence:
        notes.append(
            "The model holds no counts from training, so nothing is tested against it. "
            "To give it some: id3gen compile DATA --rules FILE -o model.json"
        )
    elif model.columns and not model.training.distributions:
        notes.append(
            "The model does not record how its columns' values were spread, so they have no PSI. "
            "Compile it again to get one."
        )
    return notes


def _answer_codes(model: RuleList) -> Array:
    """Each rule's answer: its place among the model's, which begin with the labels, or none."""
    code: dict[Label | None, int] = {label: at for at, label in enumerate(model.answers)}
    return np.array([code.get(rule.label, len(code)) for rule in model.rules])


def _overall_scores(
    model: RuleList, actual: Array, answers: Array, weights: RowWeights
) -> dict[str, Any]:
    """The fields of an `Audit` that set the answers against the true labels, if any can be."""
    labels, estimate = model.target.labels, model.training.estimate
    is_labelled = actual != len(labels)
    table = Crosstab.of(labels, actual, answers, weights.values)
    is_wrong = (actual != answers)[is_labelled]
    accuracy = Totals.of(is_wrong, 2, _of_rows(weights, is_labelled)).share(0)
    if not accuracy.whole:
        return {}
    scores = table.scores()
    commonest = max(scores, key=lambda score: score.rows)
    moved = None
    if estimate and estimate.accuracy is not None and weights.comparable:
        moved = shift(estimate.accuracy, sum(model.counts), accuracy, OVERALL, tests=1)
    fall = None if moved and moved.rose else moved
    declined = (answers == len(labels)).mean()  # a model that was asked to abstain is not at fault
    loses = accuracy.interval()[1] + declined < (commonest.actual or 0)
    return {
        "accuracy": accuracy.value,
        "interval": accuracy.interval(),
        "answered_accuracy": table.answered_accuracy().value,
        "baseline": commonest.actual,
        "baseline_label": commonest.label,
        "below_expected": fall is not None,
        "accuracy_shift": fall,
        "below_baseline": bool(loses) and model.training.positive is None and not tilt(model),
        "confusion": table.confusion(),
        "classes": scores,
    }


def _label_shifts(
    model: RuleList, rules: tuple[RuleAudit, ...], actual: Array, weights: RowWeights
) -> dict[str, Any]:
    """The fields of an `Audit` that follow from the true labels, whatever the answers."""
    missing, positive = len(model.target.labels), model.training.positive
    is_labelled = actual != missing
    totals = Totals.of(actual[is_labelled], missing + 2, _of_rows(weights, is_labelled))
    ranking = None
    if positive is not None and totals.rows.any():
        rate = totals.share(positive)
        ranking = separation(model, positive, rules, rate, comparable=weights.comparable)
    seen_once = sum(count == 1 for count in model.counts)
    matter = new_ones_matter(totals.share(missing + 1), seen_once, sum(model.counts), tests=1)
    return {"ranking": ranking, "new_labels_matter": matter}


def _stability(model: RuleList, coverage: Totals, *, comparable: bool) -> dict[str, Any]:
    """The fields of an `Audit` that say how the rows fall over the rules."""
    was, now = [rule.rows for rule in model.rules], coverage.rows.tolist()
    if not sum(was) or not sum(now):
        return {"psi": None, "shifted": False}
    shifted = comparable and has_shifted(was, now, coverage.rows_per_unit, tests=1)
    return {"psi": psi(was, now), "shifted": shifted}


def _commonest_answers(model: RuleList, answers: Array, weights: RowWeights) -> tuple[Label, ...]:
    given = {rule.label for rule in model.answering}
    rows = np.bincount(answers, weights.values, len(model.answers))[: len(model.answers)]
    ranked = [model.answers[at] for at in np.argsort(-rows, kind="stable")]
    if not gives_labels(model):
        ranked = [label for label in ranked if label in given]
    return tuple(ranked[:MOST_GROUP_LABELS])


def _positive_label(model: RuleList, actual: Array, weights: RowWeights) -> int | None:
    """The label that the model names, or else the rarest in training, or else in the table."""
    labels = len(model.target.labels)
    if model.training.positive is not None or not labels:
        return model.training.positive
    rows = model.counts or np.bincount(actual, weights.values, labels)[:labels]
    return int(np.argmin(rows))
