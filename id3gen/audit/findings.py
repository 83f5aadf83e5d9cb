"""What needs attention in an audit, in sentences."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from id3gen.audit.drift import FEWER_ROWS, MORE_ROWS, NEVER_FIRES, WORSE, RuleAudit
from id3gen.audit.printing import answer, some
from id3gen.emit.words import named, percent, plural, quoted

if TYPE_CHECKING:
    from id3gen.audit.evaluate import Audit

MOST_VALUES = 4


def findings(audit: "Audit") -> list[str]:
    """Gravest first."""
    return [*_overall(audit), *_changed_rules(audit), *_changed_columns(audit), *_idle_rules(audit)]


def _overall(audit: "Audit") -> Iterator[str]:
    declined = audit.abstained / audit.rows  # a model that was asked to abstain is not at fault
    if audit.interval and audit.baseline and audit.interval[1] + declined < audit.baseline:
        yield f"Always answering {answer(audit.baseline_label)} would be right more often."
    if audit.below_expected:
        yield f"Accuracy is significantly below the {percent(audit.expected_accuracy)} expected."
    if audit.new_labels:
        yield f"Labels that training never saw, so always missed: {_counted(audit.new_labels)}."


def _changed_rules(audit: "Audit") -> Iterator[str]:
    falls = [
        f"{rule.id} ({percent(rule.training_accuracy, 0)} → {percent(rule.accuracy, 0)})"
        for rule in _flagged(audit, WORSE)
    ]
    if falls:
        yield f"Significantly less accurate than in training: {some(falls)}."
    for flag, word in ((MORE_ROWS, "larger"), (FEWER_ROWS, "smaller")):
        moves = [
            f"{rule.id} ({percent(rule.training_share)} → {percent(rule.share)})"
            for rule in _flagged(audit, flag)
        ]
        if moves:
            yield f"A {word} share of the rows than in training: {some(moves)}."


def _changed_columns(audit: "Audit") -> Iterator[str]:
    for column in audit.columns:
        name = named(column.column)
        if column.new_values:
            yield f"New values in {name}: {_counted(column.new_values)}."
        if column.more_gaps:
            yield (
                f"More missing values in {name}: {percent(column.gap_share)} of rows, "
                f"against {percent(column.training_gap_share)} in training."
            )


def _idle_rules(audit: "Audit") -> Iterator[str]:
    idle = sorted(_flagged(audit, NEVER_FIRES), key=lambda rule: -rule.training_rows)
    if idle:
        trained = sum(rule.training_rows for rule in audit.rules)
        share = percent(sum(rule.training_rows for rule in idle) / trained)
        ids = some([rule.id for rule in idle])
        yield f"{plural(len(idle), 'rule')} with {share} of the training rows never fired: {ids}."


def _flagged(audit: "Audit", flag: str) -> list[RuleAudit]:
    """The rules with a flag, largest first."""
    return sorted((rule for rule in audit.rules if flag in rule.flags), key=lambda rule: -rule.rows)


def _counted(rows_by_text: Mapping[str, int]) -> str:
    texts = [f"{quoted(text)} ({plural(rows, 'row')})" for text, rows in rows_by_text.items()]
    return some(texts, MOST_VALUES)
