"""The rules as data: a spreadsheet's decision table, a DataFrame, and the tutorials' dict."""

import csv
import io
import re
from dataclasses import replace
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from id3gen.emit import words
from id3gen.emit.documents.condition_views import star_note
from id3gen.emit.documents.context import context
from id3gen.emit.documents.rule_views import RuleView
from id3gen.errors import Id3genError
from id3gen.model import Column, Condition, Interval, RuleList, Values
from id3gen.model.columns import format_number
from id3gen.options import EmitOptions

if TYPE_CHECKING:
    import pandas as pd

FIGURES = ("rows", "confidence", "share", "lift")
RATE_FIGURES = ("positives", "rate")
FIRST_MATCH_WINS = "first match wins"


def decision_table(model: RuleList, options: EmitOptions) -> str:
    """CSV with a row per rule and a column per tested column, in which no cell is a formula.

    A spreadsheet would also turn 007 into 7 and 1-2 into a date, so users' text never starts a
    cell bare: names follow IF or THEN, values follow "is", and labels at risk get quotes.
    """
    names = [column.name for column in model.columns]
    tests = [f"IF {words.named(name)}" for name in names]
    shown = _figures(model)
    rows = [["rule", *tests, f"THEN {words.named(model.target.name)}", *shown, "fingerprint"]]
    rules = context(model, options.sort, starred=True)["rules"]
    for rule in rules:
        demands = {test.column: test.demand for test in rule.conditions}
        otherwise = "no other rule matches" if rule.label is None and model.nodes else ""
        figures = (getattr(rule, name) for name in shown)
        rows.append(
            [rule.id, *(demands.get(name, otherwise) for name in names), _label_cell(rule)]
            + ["" if each is None else format_number(round(each, 6)) for each in figures]
            + [f"#{model.fingerprint}"]
        )
    # A footnote would be a row that is no rule, so it has a column instead.
    if note := star_note(test for rule in rules for test in rule.conditions):
        rows = [[*row, cell] for row, cell in zip_longest(rows, ["note", *note], fillvalue="")]
    if not model.nodes:
        places = [f"order ({FIRST_MATCH_WINS})", *map(str, range(1, len(rows)))]
        rows = [[place, *row] for place, row in zip(places, rows, strict=True)]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    # Excel needs the byte order mark to read UTF-8, and in many countries starts a cell after ";".
    return "\ufeff" + re.sub(r';(?=[ "]*[-+=@])', r"\\x3b", text.getvalue())


def _figures(model: RuleList) -> tuple[str, ...]:
    if not model.has_evidence:
        return ()
    return FIGURES if model.training.positive is None else FIGURES + RATE_FIGURES


def _label_cell(rule: RuleView) -> str:
    at_risk = isinstance(rule.label, str) and re.match(r"[-+=@＝＋－＠\d.$(']", rule.answer)
    return f'"{rule.answer}"' if at_risk else rule.answer


def to_frame(model: RuleList) -> "pd.DataFrame":
    """A row per rule, indexed by its ID. Labels keep their type."""
    import pandas as pd

    rules: tuple[RuleView, ...] = context(model)["rules"]
    index = pd.Index([rule.id for rule in rules], name="rule")
    labels = pd.Series([rule.label for rule in rules], index, object if model.abstains else None)
    conditions = [" AND ".join(test.text for test in rule.conditions) for rule in rules]
    figures = {name: [getattr(rule, name) for rule in rules] for name in _figures(model)}
    frame = pd.DataFrame({"conditions": conditions, "label": labels, **figures}, index)
    if not model.nodes:
        frame.insert(0, "order", range(1, len(rules) + 1))
        frame.columns.name = FIRST_MATCH_WINS
    return frame


def to_dict(model: RuleList) -> Any:
    """The tree as ID3 tutorials print it, `{column: {value: subtree or label}}`."""
    if not model.nodes:
        raise Id3genError("These rules are a written list, which has no tree. Use to_frame().")
    built: dict[int, Any] = {}
    for index in reversed(range(len(model.nodes))):
        if branches := model.tree.branches(index):
            column = model.column[branches[0][0].column]
            keys = _keys([test for test, _ in branches], column)
            subtrees = (built.pop(child) for _, child in branches)
            built[index] = {column.name: dict(zip(keys, subtrees, strict=True))}
        else:
            built[index] = model.rule_at[index].label
    return built[0]


def _keys(tests: list[Condition], column: Column) -> list[str]:
    """Bare values where each branch has just one, else the branches in words."""
    if all(isinstance(test, Values) and len(test.values) == 1 for test in tests):
        return [value for test in tests if isinstance(test, Values) for value in test.values]
    if not column.has_missing:
        tests = [
            replace(test, missing=False)
            if isinstance(test, Interval) and test.has_numbers
            else test
            for test in tests
        ]
    twins = words.lookalikes(column.values)
    return [words.demand(test, column, twins).removeprefix("is ") for test in tests]
