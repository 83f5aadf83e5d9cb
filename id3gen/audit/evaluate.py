"""The audit: how a model does on a table, as a whole, by label, by rule and by group."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from id3gen.audit.audit_text import audit_text
from id3gen.audit.drift import ColumnAudit, RuleAudit, audit_columns, audit_rules, count_values
from id3gen.audit.findings import findings
from id3gen.audit.groups import audit_groups
from id3gen.audit.metrics import Array, ClassScore, Confusion, Crosstab, Group
from id3gen.audit.shares import Share
from id3gen.audit.weighting import RowWeights, read_weights
from id3gen.errors import Id3genError
from id3gen.model import Label, RuleList, Target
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
            "findings": findings(self),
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
    actual, new_labels = _true_labels(model.target, sheet, reading)
    cells = conform(sheet, model.columns)
    rules_met = route(model, cells, rows)
    answers = _answer_codes(model).take(rules_met)
    weights = read_weights(model, sheet)
    groups = () if by is None else audit_groups(model, sheet, by, actual, answers, weights.values)
    return Audit(
        target=model.target.name,
        fingerprint=model.fingerprint,
        rows=rows,
        **_overall_scores(model, actual, answers, weights),
        positive=_positive_label(model),
        rules=tuple(audit_rules(model, rules_met, actual, weights)),
        columns=tuple(audit_columns(model, sheet, cells)),
        new_labels=new_labels,
        by=by,
        groups=tuple(groups),
        notes=(*sheet.notes, *weights.notes),
    )


def _true_labels(
    target: Target, sheet: Sheet, reading: ReadOptions
) -> tuple[Array, dict[str, int]]:
    """Each row's true label, coded as for a `Crosstab`, and the rows of each new label."""
    names, missing = sheet.cells.column_names, len(target.labels)
    source = find(reading.target, names) if reading.target else match(target.name, names)
    if source is None:
        return np.full(sheet.cells.num_rows, missing), {}
    codes = conform_labels(sheet, Target(source, target.labels))
    return codes, count_values(sheet, source, codes > missing)


def _answer_codes(model: RuleList) -> Array:
    """Each rule's answer, coded as for a `Crosstab`."""
    code = {label: index for index, label in enumerate((*model.target.labels, None))}
    return np.array([code[rule.label] for rule in model.rules])


def _overall_scores(
    model: RuleList, actual: Array, answers: Array, weights: RowWeights
) -> dict[str, Any]:
    """The fields of an `Audit` that set the answers against the true labels."""
    no_label = len(model.target.labels)  # the code of a missing label, and of no answer
    table = Crosstab.of(model.target.labels, actual, answers, weights.values)
    is_labelled = actual != no_label
    _, rows_per_unit = weights.rows_per_unit(is_labelled, 2).tolist()
    accuracy, expected = table.accuracy(rows_per_unit), _expected_accuracy(model, rows_per_unit)
    has_labels, scores = accuracy.whole > 0, table.scores()
    commonest = max(scores, key=lambda score: score.rows)
    return {
        "labelled": int(is_labelled.sum()),
        "abstained": int((answers == no_label).sum()),
        "accuracy": accuracy.value,
        "interval": accuracy.interval() if has_labels else None,
        "answered_accuracy": table.answered_accuracy().value,
        "baseline": commonest.actual,
        "baseline_label": commonest.label if has_labels else None,
        "expected_accuracy": expected.value,
        "below_expected": weights.comparable and accuracy.below(expected, tests=1),
        "confusion": table.confusion() if has_labels else None,
        "classes": scores if has_labels else (),
    }


def _expected_accuracy(model: RuleList, rows_per_unit: float) -> Share:
    """Training's estimate, as a share of the training rows; of no rows if it made none."""
    if model.training.estimate is None:
        return Share(0, 0)
    trained = sum(model.counts)
    return Share(model.training.estimate.accuracy * trained, trained, rows_per_unit)


def _positive_label(model: RuleList) -> Label:
    """The label chosen in training, or else the rarest there."""
    if model.training.positive is not None:
        return model.target.labels[model.training.positive]
    return model.target.labels[np.argmin(model.counts)]
