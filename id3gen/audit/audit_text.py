"""The terminal text of an audit. Without a limit, no rule or mistake is left out."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from id3gen.audit.drift import NEVER_FIRES, RATE_FLAGS, RuleAudit
from id3gen.audit.metrics import ClassScore, Confusion
from id3gen.audit.printing import show
from id3gen.audit.separation import Separation
from id3gen.emit.words import amount, answer, fixed, named, percent, plural, rate_digits
from id3gen.emit.wrapping import hang, table
from id3gen.model import Label

if TYPE_CHECKING:
    from id3gen.audit.evaluate import Audit

WIDEST_MATRIX = 8  # answers; with more, the commonest mistakes take its place
MOST_MISTAKES = 10
MOST_LABELS = 4
PAST = ("was", "PSI")  # the headings of figures that need counts from training


def audit_text(audit: "Audit", limit: int | None) -> str:
    confusion, rules = audit.confusion, _rules_to_show(audit.rules, limit)
    has_labels = confusion is not None
    has_matrix = confusion is not None and len(confusion.predicted) <= WIDEST_MATRIX
    is_binary = not audit.answers and all(len(group.outcomes) <= 2 for group in audit.groups)
    confusion_table = None
    if confusion:
        confusion_table = _matrix(confusion) if has_matrix else _mistakes(confusion, limit)
    return show(
        "audit",
        audit.to_dict(),
        figures=[*_ranking_figures(audit), *_figures(audit)],
        serious=[finding.text for finding in audit.findings if finding.matters],
        slight=[finding.text for finding in audit.findings if not finding.matters],
        rate_table=_rate_table(audit, rules) if audit.ranking else None,
        gains_table=_gains_table(audit.ranking, rules) if audit.ranking else None,
        column_table=_column_table(audit),
        answer_table=_answer_table(audit) if audit.answers else None,
        has_matrix=has_matrix,
        confusion_table=confusion_table,
        label_table=_label_table(audit.classes),
        rule_table=_rule_table(audit, rules, has_accuracy=has_labels and not audit.ranking),
        hidden_rules=len(audit.rules) - len(rules),
        has_group_errors=is_binary and has_labels,
        group_table=_group_table(audit, is_binary=is_binary) if audit.groups else None,
    )


def _ranking_figures(audit: "Audit") -> Iterator[str]:
    """The first lines, where rates are the point."""
    if not (ranking := audit.ranking):
        return
    if ranking.auc is not None:
        for name, now, expected in (
            ("AUC", ranking.auc, ranking.expected_auc),
            ("KS", ranking.ks, ranking.expected_ks),
        ):
            remark = "" if expected is None else f"training expected {expected:.3f}"
            yield (_lead(name, fixed(now, 3)) + remark).rstrip()
    digits = rate_digits([ranking.rate, ranking.training_rate])
    remark = f"{answer(audit.positive)} in {plural(ranking.positives, 'row')}"
    if ranking.training_rate is not None:
        remark += f"; {percent(ranking.training_rate, digits)} in training"
    yield hang(remark, _lead("Rate", percent(ranking.rate, digits)))


def _figures(audit: "Audit") -> Iterator[str]:
    """The lines at the top, each with a name, a share and a remark."""
    if audit.interval:
        low, high = audit.interval
        remark = f"95% interval {percent(low)} to {percent(high)}"
        if audit.expected_accuracy is not None:
            remark += f"; training expected {percent(audit.expected_accuracy)}"
        yield _lead("Accuracy", percent(audit.accuracy)) + remark
        if not audit.ranking:
            remark = f"by always answering {answer(audit.baseline_label)}"
            yield hang(remark, _lead("Baseline", percent(audit.baseline)))
    if audit.psi is not None:
        remark = "population stability index, over the rules; under 0.1 is stable"
        yield _lead("PSI", fixed(audit.psi, 3)) + remark
    if 0 < audit.labelled < audit.rows:
        scores = "rates" if audit.ranking or audit.answers else "accuracy"
        rows = plural(audit.rows - audit.labelled, "row")
        lead = _lead("No label", percent(1 - audit.labelled / audit.rows))
        yield f"{lead}{rows}, left out of the {scores}"
    if audit.abstained:
        remark = plural(audit.abstained, "row")
        if audit.accuracy is not None:
            remark += ", counted as wrong"
        if audit.answered_accuracy is not None:
            remark += f"; of the answers given, {percent(audit.answered_accuracy)} are right"
        yield _lead("No answer", percent(audit.abstained / audit.rows)) + remark


def _lead(name: str, figure: str) -> str:
    return f"{name:<10} {figure:>6}  "


def _table(header: list[str], rows: Iterable[Sequence[str]], names: int = 1) -> str:
    """Some columns of names, and then figures."""
    return table(header, rows, align=("<" * names).ljust(len(header), ">"))


def _matrix(confusion: Confusion) -> str:
    said = ["no answer" if one is None else f"said {answer(one)}" for one in confusion.predicted]
    rows = [
        [f"truly {answer(label)}", *map(amount, counts)]
        for label, counts in zip(confusion.actual, confusion.counts, strict=True)
    ]
    return _table(["", *said], rows)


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
    return _table(["Truly", "Said", "Rows"], rows, names=2)


def _label_table(scores: Sequence[ClassScore]) -> str:
    rows = []
    for score in scores:
        rates = (score.precision, score.recall, score.f1)
        rows.append([answer(score.label), amount(score.rows), *map(percent, rates)])
    return _table(["Label", "Rows", "Precision", "Recall", "F1"], rows)


def _rules_to_show(rules: Sequence[RuleAudit], limit: int | None) -> list[RuleAudit]:
    """Those that changed since training and then the largest, in the model's order."""

    def rank(rule: RuleAudit) -> tuple[bool, float]:
        changed = any(flag != NEVER_FIRES for flag in rule.flags)
        return not changed, -rule.rows

    kept = {rule.id for rule in sorted(rules, key=rank)[:limit]}
    return [rule for rule in rules if rule.id in kept]


def _rule_table(audit: "Audit", rules: Sequence[RuleAudit], *, has_accuracy: bool) -> str:
    figures = ["Rows", "was", "Share", "was", "PSI"]
    if has_accuracy:
        figures += ["Right", "was", "95% interval"]
    rows = []
    for rule in rules:
        row = [rule.id, answer(rule.label), amount(rule.rows), amount(rule.training_rows)]
        row += [percent(rule.share), percent(rule.training_share), fixed(rule.psi, 3)]
        if has_accuracy:
            row += [percent(rule.accuracy, 0), percent(rule.training_accuracy, 0)]
            row.append(_span(rule.interval, 0))
        flags = [flag for flag in rule.flags if flag not in RATE_FLAGS]
        rows.append([*row, ", ".join(flags)])
    return _comparison(audit, ["Rule", "Answer", *figures, ""], rows, names=2)


def _comparison(audit: "Audit", header: list[str], rows: list[list[str]], names: int) -> str:
    """A table of some names, then figures, then flags. Without evidence, only today's figures."""
    kept = [at for at, name in enumerate(header) if audit.has_evidence or name not in PAST]
    header, *rows = ([row[at] for at in kept] for row in (header, *rows))
    return table(header, rows, align=("<" * names).ljust(len(header) - 1, ">"))


def _span(interval: tuple[float, float] | None, digits: int) -> str:
    return " to ".join(percent(end, digits) for end in interval) if interval else "-"


def _rate_table(audit: "Audit", rules: Sequence[RuleAudit]) -> str:
    digits, rows = _digits(rules), []
    for rule in rules:
        now, was = rule.positive, rule.training_positive
        assert now and was
        row = [rule.id, amount(now.rows), amount(now.positives), amount(was.positives)]
        row += [percent(now.rate, digits), percent(was.rate, digits), _span(now.interval, digits)]
        row += [fixed(now.lift, 2), fixed(was.lift, 2)]
        rows.append([*row, ", ".join(flag for flag in rule.flags if flag in RATE_FLAGS)])
    figures = ["Rows", "Positives", "was", "Rate", "was", "95% interval", "Lift", "was"]
    return _comparison(audit, ["Rule", *figures, ""], rows, names=1)


def _answer_table(audit: "Audit") -> str:
    """Each answer's rate of the positive label, or else its shares of the commonest labels."""
    header = ["Answer", "Rows", "Share"]
    rows = [[answer(one.answer), amount(one.rows), percent(one.share)] for one in audit.answers]
    if audit.ranking:
        header += ["Positives", "Rate", "95% interval", "Lift"]
        digits = _digits(audit.rules)
        for row, one in zip(rows, audit.answers, strict=True):
            assert one.positive
            row += [amount(one.positive.positives), percent(one.positive.rate, digits)]
            row += [_span(one.positive.interval, digits), fixed(one.positive.lift, 2)]
    elif audit.labelled:
        by_label = list(zip(*(one.labels for one in audit.answers), strict=True))
        by_label.sort(key=lambda shares: -sum(share.rows for share in shares))
        for shares in by_label[:MOST_LABELS]:
            header.append(f"Truly {answer(shares[0].label)}")
            for row, share in zip(rows, shares, strict=True):
                row.append(percent(share.share))
    return _table(header, rows)


def _digits(rules: Sequence[RuleAudit]) -> int:
    """Enough to tell the rules apart, now and in training."""
    now = rate_digits(rule.positive.rate for rule in rules if rule.positive)
    was = rate_digits(rule.training_positive.rate for rule in rules if rule.training_positive)
    return max(now, was)


def _gains_table(ranking: Separation, rules: Sequence[RuleAudit]) -> str | None:
    digits, shown = _digits(rules), {rule.id for rule in rules}
    rows = []
    for line in ranking.gains:
        if line.rule in shown:
            totals = [percent(line.cumulative_share), percent(line.cumulative_rate, digits)]
            rows.append([line.rule, percent(line.rate, digits), *totals, percent(line.caught)])
    header = ["Rule", "Rate", "Rows so far", "Rate so far", "Positives caught"]
    return _table(header, rows) if rows else None


def _column_table(audit: "Audit") -> str:
    rows = []
    for column in audit.columns:
        shares = map(percent, (column.gap_share, column.training_gap_share, column.new_share))
        flag = "shifted" if column.shifted else ""
        rows.append([named(column.column), fixed(column.psi, 3), *shares, flag])
    return _comparison(audit, ["Column", "PSI", "Missing", "was", "New", ""], rows, names=1)


def _group_table(audit: "Audit", *, is_binary: bool) -> str:
    """Each group's share of the positive answer, or else of the commonest, and its true rates."""
    groups, positive = audit.groups, audit.positive

    def scores(label: Label | None) -> list[ClassScore]:
        return [score for group in groups for score in group.outcomes if score.label == label]

    shares: dict[str, list[float | None]] = {}
    if audit.confusion:
        shares["Wrong"] = [group.error_rate for group in groups]
    for label in (positive,) if is_binary else audit.group_labels:
        shares[f"Said {answer(label)}"] = [score.predicted for score in scores(label)]
    if audit.ranking or (is_binary and audit.confusion):
        shares[f"Truly {answer(positive)}"] = [score.actual for score in scores(positive)]
    if is_binary and audit.confusion:
        shares["Missed"] = [score.false_negative_rate for score in scores(positive)]
        shares["False alarms"] = [score.false_positive_rate for score in scores(positive)]
    columns = {
        "Group": ["(missing)" if group.group is None else group.group for group in groups],
        "Rows": [amount(group.rows) for group in groups],
        **{heading: list(map(percent, column)) for heading, column in shares.items()},
    }
    stated = [group.stated_rate for group in groups]
    if any(stated):
        digits = rate_digits(stated)
        columns["Stated rate"] = [percent(rate, digits) for rate in stated]
    return _table(list(columns), zip(*columns.values(), strict=True))
