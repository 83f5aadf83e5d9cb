"""The audit: how a model does on a table, as a whole, by label, by rule and by group."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, is_dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from id3gen.audit.audit_text import audit_text
from id3gen.audit.column_drift import ColumnAudit, audit_columns, new_ones_matter
from id3gen.audit.drift import AnswerAudit, RuleAudit, audit_answers, audit_rules
from id3gen.audit.findings import Finding, findings
from id3gen.audit.groups import Group, audit_groups
from id3gen.audit.labels import new_labels, true_labels, with_labels
from id3gen.audit.metrics import Array, ClassScore, Confusion, Crosstab, answer_codes
from id3gen.audit.sample import Sample, read_weights
from id3gen.audit.separation import Separation, separation
from id3gen.audit.shares import OVERALL, Shift, shift
from id3gen.audit.stability import has_shifted, psi
from id3gen.emit.documents.summary import answers_are_labels, tilt
from id3gen.emit.words import plural
from id3gen.errors import Id3genError
from id3gen.model import Label, RuleList
from id3gen.options import ReadOptions
from id3gen.predict.routing import route
from id3gen.schema.conform import conform
from id3gen.sources.column_names import find
from id3gen.sources.load import load

MOST_GROUP_LABELS = 4
ROUNDING = 1e-3  # more than training loses of a sum of weights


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

    @property
    def tested(self) -> bool:
        """Whether anything could be set against training. If not, silence is no pass."""
        return self.has_evidence and bool(self.columns or self.labelled)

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
            "tested": self.tested,
        }

    def text(self, limit: int | None = 30) -> str:
        """The report for a terminal. Past `limit` rules it keeps the flagged and the largest."""
        return audit_text(self, limit)

    __repr__ = text


def evaluate(model: RuleList, data: Any, reading: ReadOptions, *, by: str | None = None) -> Audit:
    """Audit a model on a table, whose rows may all have labels, or some, or none."""
    sheet = load(data, reading)
    if not sheet.cells.num_rows:
        raise Id3genError("The table has no rows to audit.")
    if by is not None:
        by = find(by, sheet.cells.column_names)
    fingerprint, model = model.fingerprint, with_labels(model, sheet, reading)
    weights, weight_notes = read_weights(model, sheet)
    table = Sample(len(model.target.labels), true_labels(model.target, sheet, reading), weights)
    positive, has_accuracy = _positive_label(model, table), answers_are_labels(model)
    if not has_accuracy and table.labels == 2:
        model = replace(model, training=replace(model.training, positive=positive))
    cells = conform(sheet, model.columns)
    rules_met = route(model, cells, sheet.cells.num_rows)
    sample = table.labelled if _is_training_table(model, table, rules_met) else table
    rules = tuple(audit_rules(model, sample, rules_met))
    trained, coverage = [rule.rows for rule in model.rules], sample.totals(rules_met, len(rules))
    shifted = has_shifted(trained, coverage, tests=1)
    # Where only accepted applicants have an outcome, the labelled rows alone look shifted.
    labelled_coverage = sample.labelled.totals(rules_met, len(rules))
    selective = not shifted and has_shifted(trained, labelled_coverage, tests=1)
    skipped = int(table.rows.sum() - sample.rows.sum())
    return Audit(
        target=model.target.name,
        fingerprint=fingerprint,
        has_evidence=model.has_evidence,
        rows=int(table.rows.sum()),
        labelled=int(table.labelled.rows.sum()),
        abstained=int(sample.rows[rules_met >= len(model.answering)].sum()),
        expected_accuracy=model.training.estimate.accuracy if model.training.estimate else None,
        **_accuracy_fields(model, sample, rules_met, selective=selective),
        **_label_fields(model, sample, rules, selective=selective),
        psi=psi(trained, coverage.rows.tolist()) if any(trained) else None,
        shifted=shifted,
        positive=None if positive is None else model.target.labels[positive],
        answers=() if has_accuracy else tuple(audit_answers(model, sample, rules_met)),
        rules=rules,
        columns=tuple(audit_columns(model, sheet, cells, sample)),
        new_labels=new_labels(model.target, sheet, reading, sample),
        by=by,
        groups=() if by is None else tuple(audit_groups(model, sheet, by, sample, rules_met)),
        group_labels=() if by is None else _commonest_answers(model, rules),
        notes=(*sheet.notes, *weight_notes, *_limits(model, skipped, selective=selective)),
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


def _is_training_table(model: RuleList, table: Sample, rules_met: Array) -> bool:
    """Whether the labelled rows are those of training, which then skipped the table's others."""
    if not model.has_evidence or table.labelled.rows.sum() != model.training.rows:
        return False
    outcomes = table.outcomes(rules_met, len(model.rules))
    scale = sum(model.counts) / table.labelled.weights.sum()
    return all(
        np.allclose(scale * own.rows[: table.labels], rule.counts or 0, ROUNDING, ROUNDING)
        for rule, own in zip(model.answering, outcomes, strict=False)
    )


def _limits(model: RuleList, skipped: int, *, selective: bool) -> Iterator[str]:
    """What could not be tested, so that silence is not taken for a pass."""
    if skipped:
        yield (
            "The labelled rows are those of training, so the audit skips "
            f"{plural(skipped, 'row')} with no label, as training did. "
            "To test unlabelled rows, audit them on their own."
        )
    if selective:
        yield (
            "Some rules have far more of their rows labelled than others. So each rule is tested "
            "against training, but the overall accuracy, rate and AUC are not."
        )
    remedy = "id3gen compile DATA --rules FILE -o model.json"
    if not model.has_evidence:
        yield (
            "The model holds no counts from training, so nothing is tested against it. "
            f"To give it some: {remedy}"
        )
    elif model.columns and not model.training.distributions:
        yield (
            "The model does not record how its columns' values were spread, so they have no PSI. "
            f"To record that for the same rules: {remedy}"
        )


def _accuracy_fields(
    model: RuleList, sample: Sample, rules_met: Array, *, selective: bool
) -> dict[str, Any]:
    """The fields of an `Audit` that set the answers against the true labels, if any can be."""
    if not answers_are_labels(model) or not sample.labelled.weights.any():
        return {}
    given, estimate = answer_codes(model)[rules_met], model.training.estimate
    table = Crosstab.of(model.target.labels, sample.actual, given, sample.weights)
    accuracy = sample.accuracy(given)
    scores = table.scores()
    commonest = max(scores, key=lambda score: score.rows)
    expected = estimate.accuracy if estimate and not selective else None
    moved = shift(expected, sum(model.counts), accuracy, OVERALL, tests=1)
    fall = None if moved and moved.rose else moved
    declined = table.labelled[:, -1].sum() / accuracy.whole  # as it was asked to, so no fault
    loses = accuracy.interval()[1] + declined < (commonest.actual or 0)
    return {
        "accuracy": accuracy.value,
        "interval": accuracy.interval(),
        "answered_accuracy": table.answered_accuracy,
        "baseline": commonest.actual,
        "baseline_label": commonest.label,
        "below_expected": fall is not None,
        "accuracy_shift": fall,
        "below_baseline": bool(loses) and model.training.positive is None and not tilt(model),
        "confusion": table.confusion(),
        "classes": scores,
    }


def _label_fields(
    model: RuleList, sample: Sample, rules: Sequence[RuleAudit], *, selective: bool
) -> dict[str, Any]:
    """The fields of an `Audit` that follow from the true labels, whatever the answers."""
    positive, (totals,) = model.training.positive, sample.outcomes(parts=0, size=1)
    ranking = None
    if positive is not None and totals.whole:
        ranking = separation(model, rules, totals.share(positive), selective=selective)
    seen_once = sum(count == 1 for count in model.counts)
    matter = new_ones_matter(totals.share(sample.labels + 1), seen_once, sum(model.counts), tests=1)
    return {"ranking": ranking, "new_labels_matter": matter}


def _commonest_answers(model: RuleList, rules: Sequence[RuleAudit]) -> tuple[Label, ...]:
    given = {rule.label for rule in rules}
    rows = {label: 0.0 for label in model.answers if answers_are_labels(model) or label in given}
    for rule in rules:
        if rule.label is not None:
            rows[rule.label] += rule.rows
    return tuple(sorted(rows, key=lambda label: -rows[label])[:MOST_GROUP_LABELS])


def _positive_label(model: RuleList, table: Sample) -> int | None:
    """The label that the model names, or else the rarest in training, or else in the table."""
    if model.training.positive is not None or not table.labels:
        return model.training.positive
    rows = model.counts or np.bincount(table.actual, table.weights, table.labels)[: table.labels]
    return int(np.argmin(rows))
