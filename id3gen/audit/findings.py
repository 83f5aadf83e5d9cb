"""What an audit found, in sentences, each with whether it matters and what it concerns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from id3gen.audit import drift
from id3gen.audit.column_drift import ColumnAudit
from id3gen.audit.printing import from_to, some
from id3gen.emit.words import answer, named, percent, plural, quoted

if TYPE_CHECKING:
    from id3gen.audit.evaluate import Audit

MOST_VALUES = 4
HEADLINES = {
    drift.HIGHER_RATE: "A higher rate of {positive} than in training",
    drift.LOWER_RATE: "A lower rate of {positive} than in training",
    drift.WORSE: "Significantly less accurate than in training",
    drift.BETTER: "Significantly more accurate than in training",
    drift.MORE_ROWS: "A larger share of the rows than in training",
    drift.FEWER_ROWS: "A smaller share of the rows than in training",
}


@dataclass(frozen=True)
class Finding:
    text: str
    matters: bool  # it is both more than chance and large, so `--strict` fails
    rules: tuple[str, ...] = ()
    column: str | None = None


def findings(audit: "Audit") -> list[Finding]:
    """Those that matter come first."""
    found = [*_ranking(audit), *_accuracy(audit), *_changed_rules(audit), *_idle_rules(audit)]
    if audit.shifted:
        text = f"The rows fall over the rules otherwise than in training: PSI {audit.psi:.2f}."
        found.append(Finding(text, matters=True))
    for column in audit.columns:
        found += _changed_column(column, audit.has_evidence)
    return sorted(found, key=lambda finding: not finding.matters)


def _ranking(audit: "Audit") -> Iterator[Finding]:
    if audit.ranking is None:
        return
    if fall := audit.ranking.auc_shift:
        text = f"AUC is {fall.now:.3f}, significantly below the {fall.was:.3f} expected."
        yield Finding(text, fall.matters)
    if moved := audit.ranking.rate_shift:
        verb = "risen" if moved.rose else "fallen"
        text = f"The overall rate of {answer(audit.positive)} has {verb}"
        yield Finding(f"{text}: {from_to(moved.was, moved.now)}.", moved.matters)


def _accuracy(audit: "Audit") -> Iterator[Finding]:
    fall = audit.accuracy_shift
    if audit.below_baseline:  # if training expected as much, nothing has changed
        text = f"Always answering {answer(audit.baseline_label)} would be right more often."
        yield Finding(text, bool(fall and fall.matters))
    if fall:
        text = f"Accuracy is significantly below the {percent(fall.was)} expected."
        yield Finding(text, fall.matters)
    if audit.new_labels:
        which = "that training never saw" if audit.has_evidence else "that the rules do not declare"
        missed = "" if audit.answers else ", so always missed"
        text = f"Labels {which}{missed}: {_counted(audit.new_labels)}."
        yield Finding(text, audit.new_labels_matter)


def _changed_rules(audit: "Audit") -> Iterator[Finding]:
    for flag, headline in HEADLINES.items():
        for matters, rules in _flagged(audit, flag):
            shifts = [(rule.id, rule.shifts[flag]) for rule in rules]
            moves = [f"{name} ({from_to(moved.was, moved.now)})" for name, moved in shifts]
            text = f"{headline.format(positive=answer(audit.positive))}: {some(moves)}."
            yield Finding(text, matters, tuple(rule.id for rule in rules))


def _idle_rules(audit: "Audit") -> Iterator[Finding]:
    for matters, rules in _flagged(audit, drift.NEVER_FIRES):
        ids, subject = tuple(rule.id for rule in rules), plural(len(rules), "rule")
        if share := sum(rule.training_share or 0 for rule in rules):
            subject += f" with {percent(share)} of the training rows"
        yield Finding(f"{subject} never fired: {some(ids)}.", matters, ids)


def _changed_column(column: ColumnAudit, has_evidence: bool) -> Iterator[Finding]:
    name = named(column.column)
    if moved := column.shifted:
        text = (
            f"The values of {name} have shifted (PSI {column.psi:.2f}): {moved.condition} in "
            f"{percent(moved.now)} of rows, against {percent(moved.was)} in training."
        )
        yield Finding(text, matters=True, column=column.column)
    if column.new_values:
        which = "" if has_evidence else ", which the rules do not name"
        text = f"New values in {name}{which}: {_counted(column.new_values)}."
        yield Finding(text, column.new_values_matter, column=column.column)
    if column.more_gaps or column.gap_shift:
        text = (
            f"{'More' if column.more_gaps else 'Fewer'} missing values in {name}: "
            f"{percent(column.gap_share)} of rows, "
            f"against {percent(column.training_gap_share)} in training."
        )
        matters = bool(column.gap_shift and column.gap_shift.matters)
        yield Finding(text, matters, column=column.column)


def _flagged(audit: "Audit", flag: str) -> Iterator[tuple[bool, list[drift.RuleAudit]]]:
    """The rules with a flag, largest first: those where it matters, and then the others."""
    flagged = [rule for rule in audit.rules if flag in rule.flags]
    flagged.sort(key=lambda rule: (-rule.rows, -rule.training_rows))
    for matters in (True, False):
        if rules := [rule for rule in flagged if rule.shifts[flag].matters == matters]:
            yield matters, rules


def _counted(rows_by_text: Mapping[str, int]) -> str:
    texts = [f"{quoted(text)} ({plural(rows, 'row')})" for text, rows in rows_by_text.items()]
    return some(texts, MOST_VALUES)
