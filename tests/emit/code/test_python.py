"""The generated module as a piece of Python. Agreement with the model is in test_one_answer."""

import ast
import subprocess
import sys
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from support import trees
from support.hard_models import CASES, UNTIDY, balanced, lookup, seen_elsewhere
from support.one_answer import module, python
from support.written_lists import random_lists

import id3gen

TENNIS = trees.tennis()
SUNNY = {"Outlook": "Sunny", "Humidity": 70, "Wind": "Weak"}
MISSING = [None, "", float("nan"), np.float32("nan"), pd.NA, pd.NaT, Decimal("NaN")]


def test_plain_data_gives_plain_code():
    assert '    if outlook == "Overcast":\n        return R1  # Yes (4 of 4 rows)\n' in python(
        TENNIS
    )


def test_a_decision_has_label_rule_confidence_and_probabilities():
    names = module(TENNIS)
    decision = names["decide"](pd.Series(SUNNY))
    assert (decision.label, decision.rule, decision.confidence) == decision[:3] == ("Yes", "R4", 1)
    assert dict(zip(names["LABELS"], decision.probabilities, strict=True)) == {"No": 0, "Yes": 1}


def test_a_column_that_the_row_lacks_is_an_error_even_off_its_path():
    with pytest.raises(KeyError, match="Wind"):
        module(TENNIS)["predict"]({"Outlook": "Overcast", "Humidity": 70})


@pytest.mark.parametrize("cell", MISSING, ids=repr)
def test_every_kind_of_missing_value(cell):
    assert module(TENNIS)["decide"](SUNNY | {"Humidity": cell}).rule == "R5"
    assert module(TENNIS)["decide"](SUNNY | {"Outlook": cell}).rule == "R3"
    rows = [{"x": x, "y": y} for x, y in [("None", 1), ("nan", 2), ("<NA>", 3), (None, 4)]]
    predict = module(id3gen.train(rows * 9, "y").rule_list)["predict"]
    assert [predict({"x": x}) for x in ("None", "nan", "<NA>", cell)] == [1, 2, 3, 4]


@pytest.mark.parametrize("number", [77.5, "77.5", " 7.75e1 ", np.int8(77), Decimal("77.5")])
def test_every_kind_of_number(number):
    assert module(TENNIS)["decide"](SUNNY | {"Humidity": number}).rule == "R4"


def test_narrow_and_wide_numbers_compare_as_doubles():
    tree, _ = lookup([0.05, 0.15, 2.0**54 - 4, 2.0**54 + 4])
    predict = module(tree)["predict"]
    assert predict({"x": np.float32(0.1)}) == "label 1"  # a little over 0.1
    assert predict({"x": 2**54 + 1}) == "label 2"  # as a double, on the cut


@pytest.mark.parametrize("cell", ["$1,200", "1_000", "１２", "high", "12\n", b"12", [12]])
def test_anything_else_is_an_error_that_names_the_column(cell):
    with pytest.raises(ValueError, match="'Humidity' takes a number"):
        module(TENNIS)["predict"](SUNNY | {"Humidity": cell})


def comma_tree():
    tree, _ = lookup([1.0, 2.0, 3.0])
    return replace(tree, columns=(replace(tree.columns[0], decimal=","),))


def test_a_point_is_refused_in_text_where_the_mark_was_a_comma():
    predict = module(comma_tree())["predict"]
    assert [predict({"x": x}) for x in (1.2, "2")] == ["label 0", "label 1"]
    with pytest.raises(ValueError, match=r"1\.200"):
        predict({"x": "1.200"})


def test_true_and_false_in_every_form():
    predict = module(lookup([True, False], ["on", "off"])[0])["predict"]
    assert {predict({"x": x}) for x in (True, np.True_, 1, 1.0, "1", "true", "TRUE")} == {"on"}
    assert {predict({"x": x}) for x in (False, np.False_, 0, 0.0, "0", "False")} == {"off"}


DRIVER_CELLS = [
    *(True, False, np.True_, "true", "false", "TRUE", 1, 0.0, Decimal(1), Decimal("1.00")),
    *(Decimal("1.000"), Decimal("1E+1"), Decimal("NaN"), b"1", b"gold", b"", bytearray(b"gold")),
    *(memoryview(b"gold"), ["gold"], {"gold": 1}),
]


@pytest.mark.parametrize(
    "trained", [[0, 1], [True, False], ["gold", "tin"], ["0", "1", "10", "gold"], [0.5, 1.5, 20.0]]
)
def test_a_drivers_cell_gets_the_models_answer_or_an_error(trained):
    tree, _ = lookup(trained)
    predict, answered = module(tree)["predict"], 0
    for cell in DRIVER_CELLS:
        try:
            given = predict({"x": cell})
        except (TypeError, ValueError):
            continue
        answered += 1
        assert given == id3gen.Model(tree).predict([{"x": cell}])[0], cell
    assert answered >= 9


def test_a_number_column_of_zeros_and_ones_takes_truths():
    tree, _ = lookup([0, 1], ["off", "on"], numeric=["x"])
    for cells in ([False, True], ["false", "true"], ["FALSE", "True"]):
        assert id3gen.Model(tree).predict([{"x": x} for x in cells]).tolist() == ["off", "on"]
    assert [module(tree)["predict"]({"x": x}) for x in (False, True)] == ["off", "on"]


@pytest.mark.slow
def test_modules_are_clean_and_stand_alone(tmp_path):
    made = [make()[0] for make in (*CASES.values(), *UNTIDY.values(), lambda: balanced(9))]
    made += [TENNIS, comma_tree(), seen_elsewhere()[0], *map(trees.awkward_tree, range(4))]
    made += [model for model, _ in random_lists(10)]
    for index, tree in enumerate(made):
        for flat in (False, True):
            text = python(tree, flat=flat)
            ast.parse(text, feature_version=(3, 9))
            (tmp_path / f"rules_{index}_{flat:d}.py").write_text(text, encoding="utf-8")
    imports = "; ".join(f"import {path.stem}" for path in tmp_path.glob("*.py"))
    for command in (
        ["-m", "ruff", "check", "--isolated", "--target-version", "py39"],
        ["-m", "mypy", "--strict", "."],
        ["-S", "-W", "error", "-c", imports],  # -S: without installed packages
    ):
        done = subprocess.run([sys.executable, *command], cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()
