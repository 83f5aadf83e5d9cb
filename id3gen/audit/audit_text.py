"""The terminal text of an audit. Without a limit, nothing in it is shortened."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from id3gen.audit.drift import NEVER_FIRES, RuleAudit
from id3gen.audit.metrics import ClassScore, Confusion, Group
from id3gen.audit.printing import answer, show, some
from id3gen.emit.words import amount, percent, plural
from id3gen.emit.wrapping import hang, table

if TYPE_CHECKING:
    from id3gen.audit.evaluate import Audit

WIDEST_MATRIX = 8  # answers; with more, the commonest mistakes take its place
MOST_MISTAKES = 10
MOST_GROUP_ANSWERS = 4


def audit_text(audit: "Audit", limit: int | None) -> str:
    confusion, rules = audit.confusion, _rules_to_show(audit.rules, limit)
    has_labels = confusion is not None
    has_matrix = confusion is not None and len(confusion.predicted) <= WIDEST_MATRIX
    is_binary = all(len(group.outcomes) <= 2 for group in audit.groups)
    confusion_table = None
    if confusion:
        confusion_table = _matrix(confusion) if has_matrix else _mistakes(confusion, limit)
    return show(
        "audit",
        audit.to_dict(),
        figures=list(_figures(audit)),
        has_matrix=has_matrix,
        confusion_table=confusion_table,
        label_table=_label_table(audit.classes),
        rule_table=_rule_table(rules, has_labels),
        hidden_rules=len(audit.rules) - len(rules),
        has_group_errors=is_binary and has_labels,
        group_table=_binary_group_table(audit) if is_binary else _group_table(audit, limit),
    )


def _figures(audit: "Audit") -> Iterator[str]:
    """The lines at the top, each with a name, a share and a remark."""
    if audit.interval:
        low, high = audit.interval
        remark = f"95% interval {percent(low)} to {percent(high)}"
        if audit.expected_accuracy is not None:
            remark += f"; training expected {percent(audit.expected_accuracy)}"
        yield _lead("Accuracy", audit.accuracy) + remark
        remark = f"by always answering {answer(audit.baseline_label)}"
        yield hang(remark, _lead("Baseline", audit.baseline))
        if audit.labelled < audit.rows:
            rows = plural(audit.rows - audit.labelled, "row")
            lead = _lead("No label", 1 - audit.labelled / audit.rows)
            yield f"{lead}{rows}, counted in coverage and not in accuracy"
    if audit.abstained:
        remark = plural(audit.abstained, "row")
        if audit.labelled:
            remark += ", counted as wrong"
        if audit.answered_accuracy is not None:
            remark += f"; of the answers given, {percent(audit.answered_accuracy)} are right"
        yield _lead("No answer", audit.abstained / audit.rows) + remark


def _lead(name: str, share: float | None) -> str:
    return f"{name:<10} {percent(share):>6}  "


def _matrix(confusion: Confusion) -> str:
    said = ["no answer" if one is None else f"said {answer(one)}" for one in confusion.predicted]
    rows = [
        [f"truly {answer(label)}", *map(amount, counts)]
        for label, counts in zip(confusion.actual, confusion.counts, strict=True)
    ]
    return table(["", *said], rows, align="<" + ">" * len(said))


def _mistakes(confusion: Confusion, limit: int | None) -> str | None:
    mistakes = [
        (truly, said, count)
        for truly, counts in zip(confusion.actual, confusion.counts, strict=True)
        for said, count in zip(confusion.predicted, counts, strict=True)
        if count and said != truly
    ]
    if not mistakes:
        return None
    mistakes.sort(key=lambda mistake: -mistake[2])
    if limit:
        mistakes = mistakes[:MOST_MISTAKES]
    rows = [[answer(truly), answer(said), amount(count)] for truly, said, count in mistakes]
    return table(["Truly", "Said", "Rows"], rows, align="<<>")


def _label_table(scores: Sequence[ClassScore]) -> str:
    rows = []
    for score in scores:
        rates = (score.precision, score.recall, score.f1)
        rows.append([answer(score.label), amount(score.rows), *map(percent, rates)])
    return table(["Label", "Rows", "Precision", "Recall", "F1"], rows, align="<>>>>")


def _rules_to_show(rules: Sequence[RuleAudit], limit: int | None) -> list[RuleAudit]:
    """Those that changed since training and then the largest, in the model's order."""

    def rank(rule: RuleAudit) -> tuple[bool, float]:
        changed = any(flag != NEVER_FIRES for flag in rule.flags)
        return not changed, -rule.rows

    kept = {rule.id for rule in sorted(rules, key=rank)[:limit]}
    return [rule for rule in rules if rule.id in kept]


def _rule_table(rules: Sequence[RuleAudit], has_labels: bool) -> str:
    figures = ["Rows", "was", "Share", "was"]
    if has_labels:
        figures += ["Right", "was", "95% interval"]
    rows = []
    for rule in rules:
        row = [rule.id, answer(rule.label), amount(rule.rows), amount(rule.training_rows)]
        row += [percent(rule.share), percent(rule.training_share)]
        if has_labels:
            span = " to ".join(percent(end, 0) for end in rule.interval) if rule.interval else "-"
            row += [percent(rule.accuracy, 0), percent(rule.training_accuracy, 0), span]
        rows.append([*row, ", ".join(rule.flags)])
    return table(["Rule", "Answer", *figures, ""], rows, align="<<" + ">" * len(figures))


def _binary_group_table(audit: "Audit") -> str:
    """Each group's rates for the positive label."""
    positive = answer(audit.positive)
    header = [*_group_header(audit), f"Said {positive}"]
    if audit.confusion:
        header += [f"Truly {positive}", "Missed", "False alarms"]
    rows = []
    for group in audit.groups:
        score = next(score for score in group.outcomes if score.label == audit.positive)
        rates = [score.predicted]
        if audit.confusion:
            rates += [score.actual, score.false_negative_rate, score.false_positive_rate]
        rows.append([*_group_cells(audit, group), *map(percent, rates)])
    return table(header, rows, align="<".ljust(len(header), ">"))


def _group_table(audit: "Audit", limit: int | None) -> str:
    """Each group's answers, commonest first."""
    rows = []
    for group in audit.groups:
        given = [score for score in group.outcomes if score.predicted]
        given.sort(key=lambda score: score.predicted or 0, reverse=True)
        shares = [f"{answer(score.label)} {percent(score.predicted, 0)}" for score in given]
        most = MOST_GROUP_ANSWERS if limit else len(shares)
        rows.append([*_group_cells(audit, group), some(shares, most)])
    header = _group_header(audit)
    return table([*header, "Answers"], rows, align="<".ljust(len(header), ">"))


def _group_header(audit: "Audit") -> list[str]:
    return ["Group", "Rows", "Wrong"] if audit.confusion else ["Group", "Rows"]


def _group_cells(audit: "Audit", group: Group) -> list[str]:
    cells = ["(missing)" if group.group is None else group.group, amount(group.rows)]
    return [*cells, percent(group.error_rate)] if audit.confusion else cells
