"""What the model makes of a cell."""

import pytest

import id3gen
from id3gen.model import Column, NewValue, Target, saved
from id3gen.model.cells import code_reader, notation_of, parse_number, read_cell


@pytest.mark.parametrize(
    ("values", "text", "expected"),
    [
        (("gold", "tin"), " GoLd ", "gold"),
        (("gold", "tin"), " ? ", None),
        (("gold", "tin"), "t\u0130n", NewValue("t\u0130n")),
        (("AA", "Aa", "aa"), "Aa ", "Aa"),
        (("AA", "aa"), "Aa", NewValue("Aa")),
        (("a", "a "), " a", NewValue(" a")),
        (("café", "thé"), "CAFE\u0301", "café"),
        (("0", "1"), "1.00", "1"),
        (("2.50", "3.25"), "2.5", "2.50"),
        (("1.1", "1.10"), "1.10", "1.10"),
        (("no", "yes"), "True", "yes"),
        (("f", "t"), "0", "f"),
        (("F", "M"), "false", NewValue("false")),
        (("maybe", "no", "yes"), "true", NewValue("true")),
    ],
)
def test_the_category_that_a_text_spells(values, text, expected):
    assert read_cell(Column("x", "category", values), text) == expected


@pytest.mark.parametrize(
    ("text", "mark", "number"),
    [
        (" $(1,087.00)", ".", -1087),
        (" $-   ", ".", 0),
        ("- €", ",", 0),
        ("($ 5)", ".", -5),
        ("1.200,50 EUR", ",", 1200.5),
        ("R$ 1.200", ",", 1200),
        ("1\u202f200,5", ",", 1200.5),
        ("１２．５", ".", 12.5),
        ("7 %", ".", 0.07),
        ("1,200.5-", ".", -1200.5),
        ("-Inf", ".", float("-inf")),
    ],
)
def test_generated_code_reads_whatever_training_read(text, mark, number):
    column = Column("x", "number", decimal=mark, notation=notation_of([text], mark))
    assert parse_number(text, mark) == code_reader(column)(text) == number


@pytest.mark.parametrize("text", ["1,5", "0,125", "1234,567", "1.200,500", "15%", "$"])
def test_a_separator_out_of_place_is_refused(text):
    column = Column("x", "number", notation=notation_of(["$1,200"], "."))
    assert code_reader(column)(text) == NewValue(text)


def test_a_saved_model_keeps_its_notation(tmp_path):
    rows = {"pay": ["$(5)", "$1,200"] * 9, "y": ["a", "b"] * 9}
    model = id3gen.train(rows, "y").rule_list
    assert model.columns[0].notation.group == ","
    (path := tmp_path / "model.json").write_text(saved.dumps(model))
    assert id3gen.load(path).rule_list.columns == model.columns


def test_a_label_can_be_named_by_any_pair():
    assert [Target("y", ("no", "yes")).index(label) for label in ("true", "F", 1)] == [1, 0, 1]
