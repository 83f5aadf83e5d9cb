"""The terminal text of an explanation."""

from typing import TYPE_CHECKING

from id3gen.audit.printing import answer, show, some
from id3gen.emit.words import amount, evidence, percent, quoted, row_count
from id3gen.emit.wrapping import table
from id3gen.model.columns import format_number

if TYPE_CHECKING:
    from id3gen.audit.explain import Check, Explanation

MOST_LABELS = 4


def explain_text(explanation: "Explanation") -> str:
    return show(
        "explain",
        explanation.to_dict(),
        covered=row_count(explanation.training_rows, weighted=explanation.weighted),
        condition_table=_condition_table(explanation),
        label_shares=_label_shares(explanation),
        missing_or_new=[check for check in explanation.conditions if check.state != "known"],
        nearest_table=_nearest_table(explanation),
    )


def _condition_table(explanation: "Explanation") -> str:
    rows = [
        ["AND" if index else "IF", check.condition, _value(check)]
        for index, check in enumerate(explanation.conditions)
    ]
    return table(["", "Condition", "This row"], rows)


def _label_shares(explanation: "Explanation") -> str:
    shares = []
    for count in explanation.counts:
        share = percent(count["rows"] / explanation.training_rows, 0)
        shares.append(f"{answer(count['label'])} in {amount(count['rows'])} ({share})")
    return some(shares, MOST_LABELS)


def _nearest_table(explanation: "Explanation") -> str:
    rows = []
    for neighbour in explanation.nearest:
        right = percent(neighbour.confidence, 0)
        support = evidence(
            right, neighbour.training_rows, weighted=explanation.weighted, empty="no rows"
        )
        for index, check in enumerate(neighbour.needs):
            if index == 0:
                start = [neighbour.rule, answer(neighbour.label), support, check.condition]
            else:
                start = ["", "", "", f"and {check.condition}"]
            rows.append([*start, _value(check)])
    return table(["Rule", "Answer", "In training", "Would need", "This row"], rows)


def _value(check: "Check") -> str:
    if check.value is None:
        return f"({check.state})"
    if not isinstance(check.value, str):
        return format_number(check.value)
    return f"{quoted(check.value)} (new)" if check.state == "new" else quoted(check.value)
