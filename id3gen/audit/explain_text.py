"""The terminal text of an explanation."""

from typing import TYPE_CHECKING

from id3gen.audit.printing import show, some
from id3gen.emit.words import amount, answer, evidence, percent, quoted, rate_digits, row_count
from id3gen.emit.wrapping import table
from id3gen.model.columns import format_number

if TYPE_CHECKING:
    from id3gen.audit.explain import Check, Explanation, Neighbour

MOST_LABELS = 4
MOST_PASSED_OVER = 15  # lines; those nearest to the rule are kept
MOST_RULE_IDS = 3


def explain_text(explanation: "Explanation") -> str:
    return show(
        "explain",
        explanation.to_dict(),
        covered=row_count(explanation.training_rows, weighted=explanation.weighted),
        condition_table=_condition_table(explanation),
        label_shares=_label_shares(explanation),
        passed_over_table=_passed_over_table(explanation),
        hidden_rules=sum(len(run.rules) for run in explanation.passed_over[:-MOST_PASSED_OVER]),
        missing_or_new=_missing_or_new(explanation),
        nearest_table=_nearest_table(explanation),
    )


def _condition_table(explanation: "Explanation") -> str:
    rows = [
        ["and" if index else "if", check.condition, _value(check)]
        for index, check in enumerate(explanation.listed_conditions)
    ]
    return table([explanation.rule, "Condition", "This row"], rows)


def _passed_over_table(explanation: "Explanation") -> str:
    rows = []
    for run in explanation.passed_over[-MOST_PASSED_OVER:]:
        ids = ", ".join(run.rules)
        if len(run.rules) > MOST_RULE_IDS:
            ids = f"{run.rules[0]} to {run.rules[-1]}"
        rows.append([ids, run.needs.condition, _value(run.needs)])
    return table(["Rule", "Needs", "This row"], rows)


def _missing_or_new(explanation: "Explanation") -> list["Check"]:
    deciding = [*(run.needs for run in explanation.passed_over), *explanation.listed_conditions]
    return list({check.column: check for check in deciding if check.state != "known"}.values())


def _digits(explanation: "Explanation") -> int:
    if explanation.positive is None:
        return 0
    return rate_digits([explanation.rate, *(other.rate for other in explanation.nearest)])


def _label_shares(explanation: "Explanation") -> str:
    shares, digits = [], _digits(explanation)
    for count in explanation.counts:
        share = percent(count["rows"] / explanation.training_rows, digits)
        shares.append(f"{answer(count['label'])} in {amount(count['rows'])} ({share})")
    return some(shares, MOST_LABELS)


def _nearest_table(explanation: "Explanation") -> str:
    has_evidence, rows = explanation.training_share is not None, []
    for neighbour in explanation.nearest:
        start = [neighbour.rule, answer(neighbour.label)]
        if has_evidence:
            start.append(_support(explanation, neighbour))
        for index, check in enumerate(neighbour.needs):
            if index == 0:
                rows.append([*start, check.condition, _value(check)])
            else:
                rows.append([*("" for _ in start), f"and {check.condition}", _value(check)])
    header = ["Rule", "Answer", "In training"] if has_evidence else ["Rule", "Answer"]
    return table([*header, "Would need", "This row"], rows)


def _support(explanation: "Explanation", neighbour: "Neighbour") -> str:
    share = percent(neighbour.confidence, 0)
    if neighbour.rate is not None:
        share = f"{answer(explanation.positive)} in {percent(neighbour.rate, _digits(explanation))}"
    elif neighbour.confidence is None:
        return row_count(neighbour.training_rows, weighted=explanation.weighted)
    return evidence(share, neighbour.training_rows, weighted=explanation.weighted, empty="no rows")


def _value(check: "Check") -> str:
    if check.value is None:
        return f"({check.state})"
    if not isinstance(check.value, str):
        return format_number(check.value)
    return f"{quoted(check.value)} (new)" if check.state == "new" else quoted(check.value)
