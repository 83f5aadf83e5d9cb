import json
import subprocess
import sys
from dataclasses import replace

import pytest
from support.small_models import AGE, GOLD, PLAN, POLICY, build, by_plan, cut

from id3gen import Id3genError, Model, train
from id3gen.audit.explain import explain, explain_row
from id3gen.emit.words import describe
from id3gen.model import Training, Values
from id3gen.options import ReadOptions

TREE = replace(
    build(by_plan(cut(40, "no", cut(60, "yes", "no")), "no")),
    training=Training(2, unused=("city",), left_out={"id": "an identifier"}),
)


def test_each_condition_stands_beside_the_rows_value():
    result = explain(TREE, {"Plan": " GOLD", "age": "45", "city": "Oslo", "id": 7})
    assert (result.label, result.rule, result.training_rows) == ("yes", "R2", 2)
    assert [(check.condition, check.value) for check in result.conditions] == [
        ("plan is gold", "gold"),
        ("40 < age <= 60", 45),
    ]
    assert "No missing or new value" in str(result)


@pytest.mark.parametrize(("age", "order"), [(42, ["R1", "R3", "R4"]), (59, ["R3", "R1", "R4"])])
def test_the_nearest_rule_needs_the_smallest_change(age, order):
    nearest = explain(TREE, {"plan": "gold", "age": age}).nearest
    assert [other.rule for other in nearest] == order
    assert [[check.column for check in other.needs] for other in nearest] == [
        ["age"],
        ["age"],
        ["plan"],
    ]


def test_missing_and_new_values_are_named():
    assert "A missing value helped to decide this: age" in str(
        explain(TREE, {"plan": "gold", "age": None})
    )
    assert "never saw silver in plan" in str(explain(TREE, {"plan": "silver"}))


def test_an_abstention_names_the_value_refused():
    tree = build([(GOLD, "yes"), (Values("plan", frozenset({"basic"})), "no")])
    result = explain(tree, {"plan": "silver"})
    assert (result.rule, result.label, result.passed_over[-1].needs.state) == ("R0", None, "new")
    assert "No answer" in str(result) and "never saw silver in plan" in str(result)


def test_an_answer_against_the_majority_is_accounted_for():
    rows = [{"a": "x", "y": y} for y in "nnny"]
    model = train(rows, target="y", classic=True, positive="y", cutoff=0.2)
    assert all("With --cutoff" in text for text in (str(model.explain({})), model.emit("text")))


def test_a_float_is_not_misread_by_a_model_of_decimal_commas():
    tree = build(cut(40, "no", "yes"), [replace(AGE, decimal=","), PLAN])
    assert [explain(tree, {"age": age}).label for age in (1.234, "1.234")] == ["no", "yes"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"plna": "gold"}, "Did you mean 'plan'"),
        ({"plan": "gold"}, "'age=' if its value is missing"),
        ({}, "They may also need 'age'"),
        ("table.csv", "a table and row=N"),
        ({"plan": "gold", "age": "old"}, "takes a number"),
        ({"plan": "gold", "PLAN": "basic"}, "twice"),
    ],
)
def test_a_bad_row_is_refused(row, message):
    with pytest.raises(Id3genError, match=message):
        explain(TREE, row)


def test_a_tables_row_is_explained_as_its_cells_are():
    rows = [{"plan": "gold", "age": 50}, {"plan": "tin", "age": 20}, {"plan": "gold", "age": None}]
    for number, row in enumerate(rows, 1):
        assert explain_row(TREE, rows, number, ReadOptions()) == explain(TREE, row)
    for number in (0, 4):
        with pytest.raises(Id3genError, match="the table has 3"):
            explain_row(TREE, rows, number, ReadOptions())


def test_a_value_cannot_fake_a_line():
    text = str(explain(TREE, {"plan": "x\nAND \x1b[2J" + "很" * 80}))
    assert "\x1b" not in text and "\nAND" not in text


def test_the_command_loads_no_table_library(tmp_path):
    Model(TREE).save(tmp_path / "m.json")
    command = [sys.executable, "-X", "importtime", "-m", "id3gen", "explain", "m.json"]
    done = subprocess.run(
        [*command, "plan=gold", "age=", "--json"], cwd=tmp_path, capture_output=True, text=True
    )
    assert json.loads(done.stdout)["rule"] == "R1"
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and not imported & {"numpy", "pandas", "pyarrow"}


@pytest.mark.parametrize("age", [20, 50, 70, None])
@pytest.mark.parametrize("plan", ["gold", "basic", "tin"])
def test_the_rule_is_as_listed_and_each_rule_above_is_accounted_for(plan, age):
    result = explain(TREE, {"plan": plan, "age": age})
    ids = [clause.rule.id for clause in TREE.clauses]
    place = ids.index(result.rule)
    assert [result.rule] == list(Model(TREE).decide([{"plan": plan, "age": age}]).rule)
    assert [check.condition for check in result.listed_conditions] == [
        describe(condition, TREE.column[condition.column])
        for condition in TREE.clauses[place].conditions
    ]
    assert [rule for run in result.passed_over for rule in run.rules] == ids[:place]


def test_a_written_list_is_explained_by_its_first_match():
    result = explain(POLICY, {"plan": "gold", "age": 22})
    assert (result.rule, result.label, result.training_share) == ("YOUNG", "refer", None)
    assert [(run.rules, run.needs.condition) for run in result.passed_over] == [
        (("MINOR",), "age <= 17")
    ]
    assert "no counts" in str(result)
    assert explain(POLICY, {"age": 9}).rule == "MINOR"


def test_a_rule_is_not_offered_if_one_above_would_still_take_the_row():
    nearest = explain(POLICY, {"plan": "basic", "age": 22}).nearest
    assert [other.rule for other in nearest] == ["MINOR"]
