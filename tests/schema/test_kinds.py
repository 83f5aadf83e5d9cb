"""What the reader makes of columns: kinds, values, labels, and what it leaves out."""

import random
from datetime import date

import numpy as np
import pandas as pd
import pytest

import id3gen
from id3gen.errors import Id3genError
from id3gen.model import Column, NewValue
from id3gen.model.cells import parse_number, read_cell

NUMBERS = [str(n * n) for n in range(2, 32)]


@pytest.mark.parametrize(
    ("text", "mark", "number"),
    [
        ("$1,200.50", ".", 1200.5),
        ("1.200,5 €", ",", 1200.5),
        ("1\u00a0234,5", ",", 1234.5),
        ("12,34,567", ".", 1234567),
        ("1'000", ".", 1000),
        ("7%", ".", 0.07),
        ("($5)", ".", -5),
        ("5-", ".", -5),
        ("−３", ".", -3),
        ("1,5E-3", ",", 0.0015),
        ("1,20", ".", None),
        ("0,697", ".", None),
        ("1.2.3", ",", None),
        ("1,23,456", ",", None),
        ("10-14", ".", None),
        ("1_000", ".", None),
        ("--5", ".", None),
    ],
)
def test_numbers(text, mark, number):
    assert parse_number(text, mark) == number


@pytest.mark.parametrize(
    "spelling", ["", " ", "?", "NA", "N/A", "#N/A", "null", "unknown", "-", "NaN"]
)
def test_missing_values_among_numbers(read, spelling):
    table = read({"v": [spelling, *NUMBERS]})
    column = table.schema.columns[0]
    assert (column.kind, column.has_missing) == ("number", True)
    assert column.missing == ((spelling,) if spelling else ())
    np.testing.assert_equal(table.cells[0][:2], [np.nan, 4])


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["NA", "EU", "None", "?", " "], ("EU", "NA", "None")),
        (["007", "7", "07", "7"], ("007", "07", "7")),
        (["12345678901234567", "12345678901234568"], ("12345678901234567", "12345678901234568")),
        (["2", "4", "more", "2"], ("2", "4", "more")),
        (["true", "false", "NA"], ("false", "true")),
        (["Yes", "yes", "YES ", "Yes", " no"], ("Yes", "no")),
        (["café", "cafe\u0301", "café", "tea"], ("café", "tea")),
        (["x", "", "x", ""], ("x",)),
    ],
)
def test_categories_and_all_their_spellings(read, texts, values):
    column = read({"v": texts}).schema.columns[0]
    assert (column.name, column.values) == ("v", values)
    assert set(texts) <= {"", *column.missing}.union(*column.spellings.values())


def test_own_spellings_of_missing(read, read_data):
    table = read(
        {"v": ["-999", "5", "7", "-999.0"], "w": ["x", "n.k.", "z", "x"]}, missing=["-999", "N.K."]
    )
    np.testing.assert_equal(table.cells[:2], ([np.nan, 5, 7, np.nan], [0, 2, 1, 0]))
    typed = read_data({"v": [-999, 5, 7], "y": [0, 1, 1]}, missing="-999")
    np.testing.assert_equal(typed.cells[0], [np.nan, 5, 7])


def test_stray_words_stop_the_run_until_they_are_explained(read):
    columns = {"v": [*NUMBERS, "soon"], "y": ["", *"ab" * 15]}
    with pytest.raises(Id3genError, match=r"'soon' \(first in data row 31\).*--missing.*--categ"):
        read(columns)
    assert read(columns, missing="soon").schema.columns[0].kind == "number"
    assert len(read(columns, categorical="v").schema.columns[0].values) == 30


def test_a_mark_that_could_go_either_way(read):
    sales = ["1.200", "2.500", "900"]
    assert read({"v": sales, "rate": ["0.5", "1.25", "2"]}).cells[0][0] == 1.2
    assert read({"v": sales, "rate": ["0,5", "1,25", "2"]}, ";").cells[0][0] == 1200
    with pytest.raises(Id3genError, match="--decimal"):
        read({"v": sales}, ";")
    table = read({"v": sales}, ";", decimal=",")
    assert (table.cells[0][0], table.schema.columns[0].decimal) == (1200, ",")
    assert table.schema.columns[0].notation.group == "."


@pytest.mark.parametrize("separator", ",\t|")
@pytest.mark.parametrize("cells", [["950", "1.234", "8.289"], ["5", "1.200"], ["950 €", "2.000 €"]])
def test_a_point_that_may_group_thousands_is_asked_about(read, separator, cells):
    with pytest.raises(Id3genError, match="--decimal"):
        read({"v": cells}, separator)
    assert read({"v": cells}, separator, decimal=",").cells[0][1] >= 1200


@pytest.mark.parametrize(
    "cells", [["1.200", "3.456"], ["1.200", "0"], ["1.2", "950", "3.456"], ["1.234", "5", "7.001"]]
)
def test_three_decimals_are_no_cause_to_ask(read, cells):
    assert read({"v": cells}).cells[0].tolist() == list(map(float, cells))


@pytest.mark.parametrize(("separator", "unit"), [(",", " €"), ("\t", ""), (";", "")])
def test_three_digits_after_every_point_are_asked_about_on_any_sign(read, separator, unit):
    columns = {"v": [f"8.186{unit}", f"2.057{unit}"]}
    with pytest.raises(Id3genError, match="--decimal"):
        read(columns, separator)
    assert read(columns, separator, decimal=",").cells[0].tolist() == [8186, 2057]
    assert read({"v": [f"8.186{unit}", f"0.057{unit}"]}, separator).cells[0][0] == 8.186


def test_a_common_word_among_more_numbers_than_a_scale_has_is_an_error(read):
    with pytest.raises(Id3genError, match="also 'tbc'"):
        read({"v": [*range(1, 13), "tbc"] * 20})
    assert read({"v": [*range(1, 8), "never"] * 20}).schema.columns[0].kind == "category"


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("animal", [f"{letter}at" for letter in "bcefghkmprtv"]),
        ("assignee", ["John Smith", "Mary Jones", "Peter Brown"] * 9),
        ("queue_id", ["Q1", "Q2", "Q3"] * 9),
    ],
)
def test_a_last_column_of_few_labels_is_assumed(read_data, name, labels):
    schema = read_data({"v": [n % 3 for n in range(len(labels))], name: labels}).schema
    assert schema.target.labels == tuple(sorted(set(labels)))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("customer_id", [f"C{n}" for n in range(50)] * 4),
        ("created", ["2024-02-23", "2024-03-10"] * 9),
        ("row", list(range(18))),
    ],
)
def test_a_last_column_of_ids_or_dates_is_not_assumed(read_data, name, cells):
    columns = {"v": [n % 3 for n in range(len(cells))], name: cells}
    with pytest.raises(Id3genError, match=r"unlikely to be the one to predict.*--target"):
        read_data(columns)
    assert read_data(columns, target=name).schema.target.name == name


@pytest.mark.parametrize("largest", [" 1,575.00 ", " 575.00 "])
def test_the_padded_dash_of_a_spreadsheet_is_zero_in_every_output(read, tmp_path, largest):
    table = read({"v": [" -   ", " 5.00 ", largest] * 20, "y": list("abb" * 20)})
    assert table.cells[0][:2].tolist() == [0, 5]
    model = id3gen.train(tmp_path / "t.csv")
    assert list(model.predict({"v": [" -   ", "5"]})) == ["a", "b"]
    for name, code in (
        ("r.py", model.emit("python")),
        ("r.sql", model.emit("sql", dialect="sqlite")),
    ):
        (tmp_path / name).write_text(code, encoding="utf-8")
        assert model.verify(tmp_path / name, data=tmp_path / "t.csv").passed


def test_zeros_and_ones_are_numbers(read):
    table = read({"v": ["0", "1.0", "1", "NA"]})
    assert table.schema.columns[0].kind == "number"
    np.testing.assert_equal(table.cells[0], [0, 1, 1, np.nan])


@pytest.mark.parametrize("numbers", [[*range(1, 16)], [*range(1, 16)] * 20, [0, 1] * 50])
def test_a_rare_word_among_few_numbers_is_an_error(read, numbers):
    with pytest.raises(Id3genError, match=rf"'tbc' \(first in data row {len(numbers) + 1}\)"):
        read({"v": [*numbers, "tbc"]})


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["2", "4", "more"] * 9, "'more'"),
        (["1", "2", "3"] * 30 + ["4+"], "'4+'"),
        (["007", "012", "130"] * 9, "codes"),
        ([4000000023757, 4000000031676] * 9, "codes"),
    ],
)
def test_the_notes_name_numbers_that_are_read_as_categories(read, cells, cause):
    [note] = read({"v": cells}).schema.notes
    assert note.startswith("Read 'v' as categories, not numbers")
    assert cause in note
    assert read({"v": cells}, categorical="v").schema.notes == ()


@pytest.mark.parametrize("others", [["3.5"], [f"2.{n}" for n in range(1, 10)]])
def test_versions_are_two_values_if_their_labels_differ(read, others):
    cells = ["1.1", "1.10"] * 4 + others
    apart = read({"v": cells, "y": list("ab" * 9)}).schema
    assert apart.columns[0].values[:2] == ("1.1", "1.10")
    assert "1.1 and 1.10 have different labels" in apart.notes[0]
    assert read({"v": cells, "y": list("aabb" * 5)}).schema.columns[0].kind == "number"


@pytest.mark.parametrize("copies", [1, 2, 50])
def test_where_case_matters_each_spelling_is_a_value(read, copies):
    table = read({"v": ["AA", "Aa", "aa"] * copies, "y": list("aab" * copies)})
    assert table.schema.columns[0].values == ("AA", "Aa", "aa")


def test_a_label_that_may_mean_missing_gets_a_note(read):
    columns = {"v": [2, 3, 4], "y": ["F", "M", "NA"]}
    assert "--missing 'y=NA'" in read(columns).schema.notes[0]
    assert read(columns, missing="y=NA").schema.target.labels == ("F", "M")


@pytest.mark.parametrize("typed", [False, True])
def test_missing_in_one_column(read, read_data, typed):
    columns = {"late": [-99, 2, 3], "Net": [-99, 5, 7], "w": ["a=b", "x", "z"], "y": list("aba")}
    table = (read_data if typed else read)(columns, missing=["Late=-99", "a=b"])
    np.testing.assert_equal(table.cells[:3], ([np.nan, 2, 3], [-99, 5, 7], [2, 0, 1]))
    assert table.schema.notes == ()


@pytest.mark.parametrize("typed", [False, True])
@pytest.mark.parametrize("given", ["-98", "net=-99", "lates=-99", "soon", "y=-99"])
def test_a_missing_that_matches_nothing_says_so(read, read_data, typed, given):
    columns = {"late": [-99, 2, 3], "net": [None, 5, 7], "y": list("aba")}
    [note] = (read_data if typed else read)(columns, missing=given).schema.notes
    assert note.startswith(f"--missing {given!r} matches no cell")


def test_mixed_decimal_marks_are_named(read):
    with pytest.raises(Id3genError, match=r"mixes decimal marks: '2.5' \(first in data row 3"):
        read({"v": ["1,5", "3,25", "2.5"]})


def test_spellings_that_predict_differently_stay_apart(read):
    table = read({"v": ["m", "M", "x", "X"] * 10, "y": list("abaa" * 10)})
    assert table.schema.columns[0].values == ("M", "X", "m")


def test_labels_merge_unless_the_columns_separate_them(read):
    labels = ["hid", "hId", "had", "HAD", "had"] * 12
    heights = [base + i / 7 for i in range(12) for base in (10, 20, 30, 30, 30)]
    table = read({"v": heights, "y": labels})
    assert table.schema.target.labels == ("hId", "had", "hid")
    assert table.labels[:5] == [2, 0, 1, 1, 1]


def test_counted_lines_separate_labels_as_their_rows_would(read_data):
    lines = {"v": ["p", "q", "r"], "n": [12, 12, 12], "y": ["hid", "hId", "had"]}
    assert read_data(lines, count="n").schema.target.labels == ("hId", "had", "hid")
    assert len(read_data(lines, weight="n").schema.target.labels) == 2


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        (["0", "1", "1.0", "NA"], (0, 1)),
        (["100", "3", "7"], (3, 7, 100)),
        (["TRUE", "false"], (False, True)),
        (["0.5", "2"], (0.5, 2.0)),
        (["007", "7"], ("007", "7")),
        (["1.1", "1.10"], ("1.1", "1.10")),
        (["NA", "EU", "?"], ("EU", "NA")),
    ],
)
def test_labels_keep_their_type(read, texts, labels):
    assert repr(read({"y": texts}).schema.target.labels) == repr(labels)


@pytest.mark.parametrize("labels", [("0", "1"), (0, 1), (0.0, 1.0), (False, True)])
def test_a_frame_keeps_its_own_label_type(read_data, labels):
    frame = pd.DataFrame({"v": [5, 6], "y": labels})
    assert repr(read_data(frame).schema.target.labels) == repr(labels)


def test_a_measurement_is_no_target(read):
    with pytest.raises(Id3genError, match="a measurement"):
        read({"y": range(300)})
    assert len(read({"y": range(300)}, categorical="y").schema.target.labels) == 300


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("PassengerId", range(500, 530), "ID"),
        ("序号", range(1, 4), "ID"),
        ("case", range(1, 31), "ID"),
        ("ref", [f"K-{n}" for n in range(30)], "ID"),
        ("Name", ["Ann", "Bo", "Cy"], "names"),
        ("joined", [f"{1 + n % 3}/2/2024" for n in range(30)], "dates"),
        ("when", [date(2024, 1, 1 + n % 2) for n in range(30)], "dates"),
        ("order_date", [20240101, 20240105, 20240101], "dates"),
        ("day", [20240101, 20240105, 20240101], "dates"),
        ("order_id", [*range(500, 530), 500], "ID"),
        ("DateOfBirth", range(21_000, 36_000, 499), "dates"),
        ("created_at", range(1_700_000_000, 1_700_090_000, 2999), "dates"),
        ("joined", [*range(45_300, 45_600, 11)], "day numbers"),
        ("mass", [f"{n} kg" for n in range(30)], "without their unit"),
        ("same", ["x", "X "] * 2, "one value"),
        ("blank", [""] * 4, "empty"),
    ],
)
def test_useless_columns_are_left_out_with_a_note(read, name, cells, reason):
    schema = read({name: list(cells), "y": ["a", "a", "b", "b"] * 10}).schema
    assert reason in schema.left_out[name]
    assert [name in note for note in schema.notes] == [True]
    assert read({name: list(cells)}, categorical=name).schema.columns[0].name == name


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("salary", range(30_000, 90_000, 997), "number"),
        ("age", range(18, 80), "number"),
        ("x", range(100), "number"),
        ("paid", range(5), "number"),
        ("weather", ["sun", "rain"], "category"),
        ("ZIP Code", [94720, 90089] * 20, "category"),
        ("ref", [4000000023757, 4000000031676] * 20, "category"),
        ("store_id", [3, 17, 120] * 20, "category"),
        ("zip", ["94110", "10001", "60614"] * 20 + ["SW1A"], "category"),
        ("place", ["02134", "01002", *range(10_001, 10_060)] * 3, "category"),
        ("score", [*range(300, 850, 7), "0767"], "number"),
        ("score", [*range(300, 850, 7), "085"], "number"),
        ("amount", [*range(300, 850, 7), "9999999999999999"], "number"),
        ("sales_to_date", range(20_000, 59_000, 997), "number"),
        ("due_date_balance", range(20_000, 59_000, 997), "number"),
        ("expiry_date", range(70_000, 990_000, 9973), "number"),
        ("spend_on_card", range(1_000_000, 9_000_000, 99_991), "number"),
        ("savings_account", range(1_000_000, 9_000_000, 99_991), "number"),
        ("sales_by_phone", range(1_000_000, 9_000_000, 99_991), "number"),
        ("income_by_zip", range(20_000, 59_000, 997), "number"),
        ("logins_per_id", [*range(2, 9)] * 9, "number"),
        ("has_id", [0, 1] * 9, "number"),
        ("salary", range(42_100, 49_000, 97), "number"),
        ("age", [f"{n:02}" for n in range(1, 91)] * 3, "number"),
        ("age", [f"{n:02}" for n in range(1, 25)] * 3, "number"),
        ("region_id", [f"{n:02}" for n in range(1, 91)] * 3, "category"),
        ("store", [f"{n % 30:03}" for n in range(90)], "category"),
        ("balance", ["00000"] * 9 + [f"{n * 17:05}" for n in range(30)], "number"),
    ],
)
def test_real_predictors_stay(read, name, cells, kind):
    column = read({name: list(cells)}).schema.columns[0]
    assert (column.name, column.kind) == (name, kind)


def test_the_only_feature_stays_although_it_counts_rows(read_data):
    table = read_data({"step": range(1500), "y": [0, 1] * 750})
    assert [column.name for column in table.schema.columns] == ["step"]


def test_a_declared_category_stays_one(read_data):
    frame = pd.DataFrame({"v": pd.Categorical([3, 5, 3], [3, 5, 9]), "y": list("aba")})
    assert read_data(frame).schema.columns[0].values == ("3", "5")


def test_options_name_columns(read):
    columns = {"a": [2, 3], "b": [4, 6], "a,b": [7, 9]}

    def names(**options):
        return [column.name for column in read(columns, **options).schema.columns]

    assert names(ignore="a,b") == ["a", "b"]
    assert names(ignore=["B,a"]) == ["a,b"]
    assert names(columns="b,plain") == ["b", "plain"]
    with pytest.raises(Id3genError, match="Did you mean 'plain'"):
        names(target="plane")


def test_weights(read):
    table = read({"v": ["x", "z", "gone", "x"], "w": [2, 0.5, 0, 1]}, weight="w")
    assert table.weights == [2, 0.5, 1]
    assert table.schema.columns[0].values == ("x", "z")
    assert table.schema.notes[0] == "Skipped 1 row with weight 0."
    for bad in ("-1", "", "inf"):
        with pytest.raises(Id3genError, match="weight in data row 2"):
            read({"w": ["1", bad]}, weight="w")


def test_row_order_changes_nothing(read_data, tmp_path):
    draw = random.Random(1)
    pools = (
        ["a", "A", "b ", "?"],
        [*NUMBERS, "NA"],
        [*map(str, range(900)), "07"],
        ["no", "No", "y"],
    )
    lines = [",".join(map(draw.choice, pools)) for _ in range(3000)]
    schemas = []
    for order in (lines, sorted(lines), sorted(lines, reverse=True)):
        (tmp_path / "t.csv").write_text("\n".join(["u,v,w,y", *order]))
        schemas.append(read_data(tmp_path / "t.csv").schema)
    assert schemas[0] == schemas[1] == schemas[2]


def test_one_cell():
    sector = Column("s", "category", ("M", "Private", "m"))
    texts = (" private", "m ", "?", "new")
    assert [read_cell(sector, text) for text in texts] == ["Private", "m", None, NewValue("new")]
    pay = Column("pay", "number", decimal=",")
    assert [read_cell(pay, text) for text in ("1.200", "1.5", "n/a")] == [1200, 1.5, None]
    with pytest.raises(Id3genError, match="takes a number"):
        read_cell(pay, "lots")


@pytest.mark.parametrize(
    ("name", "target", "left_out"),
    [
        ("titanic_train.csv", "Survived", {"PassengerId", "Name", "Ticket", "Cabin"}),
        ("Telco-Customer-Churn.csv", None, {"customerID"}),
        ("Bank_Personal_Loan_Modelling.xlsx", "Personal Loan", {"ID"}),
        ("bankloan_zh.csv", None, {"ID"}),
        ("lesson_gbk.csv", None, {"序号"}),
        *(
            (name, None, set())
            for name in ("bank.csv", "adult.data", "credit.g.arff", "labor.arff")
        ),
    ],
)
def test_files_as_published(read_data, data, name, target, left_out):
    schema = read_data(data / "wild" / name, target=target).schema
    assert set(schema.left_out) == left_out
    assert len(schema.target.labels) == 2
    assert all(c.kind == "number" for c in schema.columns if c.name in ("TotalCharges", "Age"))


@pytest.mark.parametrize(
    "read_data", ["in_memory", pytest.param("in_place", marks=pytest.mark.slow)], indirect=True
)
def test_public_tables_lose_only_constant_columns(read_data, data):
    for path in [*data.glob("uci/*.csv"), *data.glob("textbook/*.csv")]:
        reasons = set(read_data(path).schema.left_out.values())
        assert reasons <= {"it has one value", "it is empty"}, path.name
