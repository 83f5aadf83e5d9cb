"""Documents of a list that a person wrote: its rules overlap, and it may have no evidence."""

import csv
from dataclasses import replace

import pytest
from support.small_models import GOLD, POLICY, written

from id3gen.audit.evaluate import evaluate
from id3gen.emit.documents.context import context
from id3gen.emit.documents.report import notebook_table
from id3gen.emit.documents.rule_tables import to_dict, to_frame
from id3gen.emit.formats import emit
from id3gen.errors import Id3genError
from id3gen.model import Column, Interval, Target, Training
from id3gen.options import ReadOptions

FORMATS = ("markdown", "csv", "html", "tree", "dot", "mermaid")
DECLINING = written(
    ("R0", (Interval("age", high=17.0),), None),
    ("GOLD", (GOLD,), "yes"),
    ("R0", (Interval("age", low=90.0),), None),
    ("REST", (), "no"),
)


def counted(model):
    clauses = tuple(
        replace(clause, rule=clause.rule.with_evidence(model.target, counts))
        for clause, counts in zip(model.clauses, [(5, 1), (0, 0), (1, 5), (4, 2)], strict=True)
    )
    return replace(model, clauses=clauses, counts=(10, 8), training=Training(18))


@pytest.mark.parametrize(
    "model",
    [
        POLICY,
        replace(POLICY, target=Target("buys", ())),
        POLICY.with_positive("yes"),
        counted(POLICY),
        counted(POLICY).with_positive("yes"),
        DECLINING,
    ],
)
def test_every_document_names_every_rule(model):
    for text in [*(emit(model, format) for format in FORMATS), notebook_table(model)]:
        assert all(rule.id in text for rule in model.rules)


@pytest.mark.parametrize("model", [POLICY, counted(POLICY).with_positive("yes"), DECLINING])
def test_the_report_of_an_audit_names_every_rule(model):
    rows = [{"age": age, "plan": "gold", "buys": "yes" if age > 20 else "no"} for age in range(40)]
    page = emit(model, "html", audit=evaluate(model, rows, ReadOptions(), by="plan").to_dict())
    assert all(page.count(f'id="rule-{rule.id}"') == 1 for rule in model.rules)


def test_without_a_table_there_are_no_figures():
    for text in (emit(POLICY, "markdown"), emit(POLICY, "html"), notebook_table(POLICY)):
        assert "there is no evidence" in text and "Rows" not in text and "0 rows" not in text


def test_an_answer_that_is_no_label_shows_the_commonest_label():
    evidence = [rule.evidence for rule in context(counted(POLICY))["rules"]]
    assert evidence[:3] == ["83% of 6 rows are no", "no training rows", "83% of 6 rows are yes"]


def test_tables_keep_the_order_and_say_that_it_matters():
    header, *rows = csv.reader(emit(DECLINING, "csv").lstrip("\ufeff").splitlines())
    assert header[0] == "order (first match wins)"
    assert [row[:5] for row in rows] == [
        ["1", "R0", "<= 17", "", "no answer"],
        ["2", "GOLD", "", "is gold", "yes"],
        ["3", "R0", ">= 90", "", "no answer"],
        ["4", "REST", "", "", "no"],
    ]
    frame = to_frame(DECLINING)
    assert "first match wins" in str(frame)
    assert frame["conditions"].tolist() == ["age <= 17", "plan is gold", "age >= 90", ""]
    assert frame["label"].tolist() == [None, "yes", None, "no"]


def test_nothing_reorders_the_rules_or_makes_them_a_tree():
    assert emit(POLICY, "markdown", flat=True) == emit(POLICY, "markdown")
    for format in ("markdown", "csv", "html"):
        with pytest.raises(Id3genError, match="would change their answers"):
            emit(POLICY, format, sort="rows")
    with pytest.raises(Id3genError, match="has no tree"):
        to_dict(POLICY)


def test_the_outline_is_the_nested_list():
    assert emit(POLICY, "tree").splitlines()[1:] == [
        "if age <= 17: decline  [MINOR]",
        "else if plan is gold",
        "|  if age <= 25: refer  [YOUNG]",
        "|  otherwise: accept  [GOLD]",
        "otherwise: refer  [REST]",
    ]


def test_a_picture_has_one_arrow_for_each_unrelated_rule():
    columns = tuple(Column(f"x{number}", "number") for number in range(90))
    tests = [Interval(column.name, high=1.0) for column in columns]
    lines = [(f"K{at}", tuple(tests[at : at + 3]), "no") for at in range(0, 90, 3)]
    model = replace(written(*lines, ("REST", (), "yes")), columns=columns)
    assert emit(model, "dot").count(" -> ") == 31
