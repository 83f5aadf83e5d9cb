"""Which column the reader takes for the target, and which rows it learns from."""

import numpy as np
import pytest

from id3gen.errors import Id3genError


@pytest.fixture
def read_lines(read_data, tmp_path):
    def run(lines, **options):
        (tmp_path / "t.csv").write_text("\n".join(lines) + "\n", "utf-8")
        return read_data(tmp_path / "t.csv", **options)

    return run


@pytest.mark.parametrize("remark", ["", " ", "check"])
def test_a_remark_in_the_margin_is_no_target(read_lines, remark):
    schema = read_lines(["a,y,", f"p,m,{remark}", *["q,n,", "p,m, "] * 5]).schema
    assert (schema.target.name, schema.target_assumed) == ("y", True)


def test_a_full_column_without_a_name_is_the_target(read_lines):
    assert read_lines(["a,b,", *["p,m,yes", "q,n,no"] * 5]).schema.target.labels == ("no", "yes")


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("options", [{}, {"weight": "w"}])
def test_a_repeated_header_is_refused(read_lines, mark, options):
    rows = ["p,1,m", "q,2,n"] * 2
    with pytest.raises(Id3genError, match="Data row 5 repeats the header"):
        read_lines(["a,w,y", *rows, f"{mark}a,w,y", *rows], **options)


def test_a_label_may_be_the_name_of_the_target(read_lines):
    assert read_lines(["a,spam", *["p,spam", "q,ham"] * 3]).schema.target.labels == ("ham", "spam")


def test_a_header_alone_is_refused(read_lines):
    with pytest.raises(Id3genError, match="no rows to learn from"):
        read_lines(["a,y"])


def test_skipped_rows_leave_no_values_or_labels_behind(read):
    columns = {"v": list("xzgghx"), "w": [1, 1, "", 1, 0, 1], "y": ["a", "b", "", "?", "c", "a"]}
    table = read(columns, weight="w")
    assert table.schema.notes[:2] == (
        "Skipped 2 rows with no label in 'y'.",
        "Skipped 1 row with weight 0.",
    )
    assert (table.schema.columns[0].values, table.schema.target.labels) == (("x", "z"), ("a", "b"))
    assert table.labels == [0, 1, 0]


def test_a_word_among_weights_is_named_without_advice_on_categories(read):
    with pytest.raises(Id3genError, match=r"'heavy' \(first in data row 2\)") as error:
        read({"w": ["1", "heavy"]}, weight="w")
    assert "--categorical" not in str(error.value)


@pytest.mark.parametrize(
    "last", [[f"C{n}" for n in range(30)], ["same"] * 30, ["a@b.org", "c@d.org"] * 15]
)
def test_an_id_or_a_constant_is_never_the_assumed_target(read, last):
    with pytest.raises(Id3genError, match=r"The last column, 'y'.*--target"):
        read({"y": last})
    assert len(read({"y": last}, target="y").schema.target.labels) == len(set(last))


def test_many_labels_that_recur_may_be_the_assumed_target(read):
    assert len(read({"y": [f"queue{n}" for n in range(50)] * 3}).schema.target.labels) == 50


@pytest.mark.parametrize("bad", ["1.5", "-1", "", "inf"])
def test_a_count_is_a_whole_number(read, bad):
    with pytest.raises(Id3genError, match=r"The count in data row 2.*whole number.*--weight"):
        read({"n": ["1", bad]}, count="n")


def test_counted_lines_are_read_as_the_rows_they_stand_for(read):
    lines = {
        "key": [f"k{i}" for i in range(24)],  # an ID, line by line
        "ticket_no": [None, *range(101, 124)],
        "size": [*[1, 2] * 11, 3, "more"],  # a stray word, line by line
        "unit": ["m", "M", *["x", "x", "z", "z"] * 5, "Z", "z"],  # one value, line by line
        "y": ["a", "b"] * 12,
    }
    counts = [9, 9, 0, *[3] * 19, 90, 40]
    rows = {name: np.repeat(np.array(cells, object), counts) for name, cells in lines.items()}
    counted, expanded = read({**lines, "n": counts}, count="n").schema, read(rows).schema
    assert counted.columns[:4] == expanded.columns[:4]
    assert [column.name for column in counted.columns[:4]] == ["key", "ticket_no", "size", "unit"]
    assert (counted.target, counted.rows, counted.counted) == (expanded.target, sum(counts), True)
    assert counted.notes[0] == "Skipped 1 line with count 0."


def test_weighted_rows_count_once(read):
    schema = read({"key": [f"k{i}" for i in range(24)], "w": [9] * 24}, weight="w").schema
    assert (list(schema.left_out), schema.rows, schema.counted) == (["key"], 24, False)
