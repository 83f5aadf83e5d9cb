"""Scoring a table: routing, tolerance, the added columns, and the files written."""

import csv
import io
import math
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support.building import model_of

from id3gen.errors import Id3genError
from id3gen.model import Column, Interval, Node, Target, Training, Values, saved
from id3gen.options import ReadOptions
from id3gen.predict import scoring
from id3gen.predict.writers import WRITERS, write
from id3gen.schema.conform import conform_labels
from id3gen.sources.load import load

CUT = 1100.1


def tree(labels=("no", "yes"), decimal="."):
    """R1: sun and pay <= CUT. R2: sun and more, or a gap. R3: rain or a gap. R0: a new sky."""
    nodes = (
        Node(None, None, (5, 7), 1),
        Node(0, Values("sky", frozenset({"Sun"})), (4, 4), 0),
        Node(1, Interval("pay", high=CUT), (3, 1), 0),
        Node(1, Interval("pay", low=CUT, low_closed=False, missing=True), (1, 3), 1),
        Node(0, Values("sky", frozenset({"Rain"}), missing=True), (1, 3), 1),
    )
    columns = (Column("sky", "category", ("Rain", "Sun")), Column("pay", "number", decimal=decimal))
    return model_of(Target("go", labels), columns, nodes, Training(12))


FRAME = pd.DataFrame(
    {
        "sky": ["Sun", " sun", "Sun", "Rain", None, "Fog"],
        "pay": [CUT, math.nextafter(CUT, math.inf), None, None, 1, 1],
    },
    index=list("abcdef"),
)


def test_decisions_and_what_each_path_met():
    decided = scoring.decide(tree(), FRAME, ReadOptions())
    assert list(decided.index) == list("abcdef")
    assert list(decided.rule) == ["R1", "R2", "R2", "R3", "R3", "R0"]
    assert list(decided.note) == ["", "", "missing pay", "", "missing sky", "new sky"]
    np.testing.assert_equal(decided.confidence.to_numpy(), [0.75] * 5 + [np.nan])


@pytest.mark.parametrize("labels", [("no", "yes"), (3, 100), (False, True)])
def test_labels_keep_their_type(labels):
    no, yes = labels
    answers = scoring.labels(tree(labels), FRAME, ReadOptions()).tolist()
    assert repr(answers) == repr([no, yes, yes, yes, yes, None])


def test_probabilities():
    shares = scoring.probabilities(tree(), FRAME, ReadOptions())
    np.testing.assert_equal(shares[[0, 1, 5]], [[0.75, 0.25], [0.25, 0.75], [np.nan] * 2])


def test_many_branches():
    values = tuple(f"v{n:03}" for n in range(300))
    leaves = (Node(0, Values("v", frozenset({value})), (1,), 0) for value in values)
    nodes = (Node(None, None, (300,), 0), *leaves)
    wide = model_of(Target("y", ("a",)), (Column("v", "category", values),), nodes, Training(300))
    rules = scoring.decide(wide, {"v": ["v299", "new", "v000", "v256"]}, ReadOptions()).rule
    assert list(rules) == ["R300", "R0", "R1", "R257"]


def test_columns_in_any_order_and_case_but_none_absent():
    rows = [{"extra": 1, "PAY ": "$1,200", "Sky": "SUN"}]
    assert list(scoring.labels(tree(), rows, ReadOptions())) == ["yes"]
    with pytest.raises(Id3genError, match=r"lacks.*'pay'"):
        scoring.labels(tree(), [{"sky": "Rain"}], ReadOptions())
    with pytest.raises(Id3genError, match=r"'lots' \(first in data row 2\)"):
        scoring.labels(tree(), {"sky": ["Sun"] * 2, "pay": ["1", "lots"]}, ReadOptions())


@pytest.mark.parametrize(
    ("trained", "body", "answer"),
    [
        (",", "sky;pay\nSun;1.200\n", "yes"),
        (".", "sky,pay\nSun,1.200\n", "no"),
        (".", "sky;pay\nSun;1.200\nSun;0,5\n", None),
        (",", "sky,pay\nSun,1.200\nSun,0.5\n", "no"),
        (",", "sky,pay\nSun,1.200\n", None),
        (".", "sky;pay\nSun;1,200\n", None),
    ],
)
def test_another_decimal_mark_is_never_misread(tmp_path, trained, body, answer):
    (path := tmp_path / "new.csv").write_text(body)
    if answer is None:
        with pytest.raises(Id3genError, match="--decimal"):
            scoring.labels(tree(decimal=trained), path, ReadOptions())
    else:
        assert scoring.labels(tree(decimal=trained), path, ReadOptions())[0] == answer


def test_labels_to_audit():
    sheet = load({"GO": ["1.0", "0", "NA", "2", None]}, ReadOptions())
    assert conform_labels(sheet, Target("go", (0, 1))).tolist() == [1, 0, 2, 3, 2]


CELLS = [
    ["id", "sky", "pay", "Rule", "", "id"],
    ["007", " sun", "$1,200", "=1+1", "a\rb", "1.50"],
    ["1e5", "Rain", "", '"q", r', "x\ny", "http://example.org"],
]


def written(tmp_path, suffix, rows=CELLS):
    with open(tmp_path / "in.csv", "w", newline="") as file:
        csv.writer(file).writerows(rows)
    sheets, out = scoring.scored(tree(), tmp_path / "in.csv", ReadOptions()), io.BytesIO()
    write(sheets, WRITERS[suffix], out)
    (path := tmp_path / f"out{suffix}").write_bytes(out.getvalue())
    return path


def test_cells_come_back_unchanged_and_no_column_is_overwritten(tmp_path):
    with open(written(tmp_path, ".csv"), newline="") as file:
        rows = list(csv.reader(file))
    assert [row[:6] for row in rows] == CELLS
    assert rows[0][6:] == ["prediction", "id3gen_rule", "confidence", "note"]
    assert rows[1][6:] == ["yes", "R2", "0.75", ""]


def test_text_stays_text_in_a_workbook(tmp_path):
    row = openpyxl.load_workbook(written(tmp_path, ".xlsx")).active[2]
    assert [(row[i].value, row[i].data_type) for i in (0, 3, 8)] == [
        ("007", "s"),
        ("=1+1", "s"),
        (0.75, "n"),
    ]
    with pytest.raises(Id3genError, match="Excel's limits"):
        written(tmp_path, ".xlsx", [["sky", "pay", "long"], ["Sun", "1", "x" * 40_000]])


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_output_reads_back(tmp_path, suffix):
    cells = load(written(tmp_path, suffix), ReadOptions()).cells
    assert cells.select(["id", "id3gen_rule"]).to_pydict() == {
        "id": ["007", "1e5"],
        "id3gen_rule": ["R2", "R3"],
    }


def test_a_header_alone_is_refused_but_an_empty_frame_is_not(tmp_path):
    with pytest.raises(Id3genError, match="no rows to score"):
        written(tmp_path, ".csv", CELLS[:1])
    assert len(scoring.decide(tree(), FRAME[:0], ReadOptions())) == 0


def test_the_command(cli, tmp_path):
    (tmp_path / "m.json").write_text(saved.dumps(tree()))
    done = cli("predict", "m.json", "-", "--probabilities", stdin="sky,pay\nsun,5\nFog,5\n")
    assert done.stdout.splitlines() == [
        "sky,pay,prediction,rule,confidence,probability_no,probability_yes,note",
        "sun,5,no,R1,0.75,0.75,0.25,",
        "Fog,5,,R0,,,,new sky",
    ]
    assert "Column 'sky'" not in done.stderr
    assert "Scored 2 rows; 1 met" in done.stderr


def test_a_failed_run_leaves_files_whole(cli, tmp_path):
    (tmp_path / "m.json").write_text(saved.dumps(tree()))
    (tmp_path / "in.csv").write_text("sky,pay\nSun,lots\n")
    (tmp_path / "out.csv").write_text("earlier")
    cli("predict", "m.json", "in.csv", "-o", "out.csv", status=2)
    assert (tmp_path / "out.csv").read_text() == "earlier"
    assert "is an input" in cli("predict", "m.json", "in.csv", "-o", "in.csv", status=2).stderr


@pytest.mark.parametrize(
    ("trained", "pay", "options", "loose"),
    [
        (".", "1.5", {}, False),
        (".", "", {}, False),
        (".", "$5", {}, True),
        (".", "NA", {}, True),
        (".", "1,5", {}, True),
        (".", "-999", {"missing": "-999"}, True),
        (",", "15", {}, False),
        (",", "1.5", {}, False),
        (",", "1.500", {"decimal": ","}, True),
    ],
)
def test_cells_that_generated_code_would_not_read_are_noted(trained, pay, options, loose):
    rows = {"sky": ["Sun", "Fog"], "pay": ["1", pay]}
    (sheet,) = scoring.scored(tree(decimal=trained), rows, ReadOptions(**options))
    assert ["'pay'" in note for note in sheet.notes] == [True] * loose


@pytest.mark.slow
def test_memory_does_not_grow_with_the_file(tmp_path):
    (tmp_path / "m.json").write_text(saved.dumps(tree()))
    # A small parent, since a child's peak starts from that of the process that forked it.
    measure = (
        "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-m", "id3gen", "predict", "m.json", "in.csv", "-o", "out.csv"]

    def peak(rows):
        (tmp_path / "in.csv").write_text("sky,pay,text\n" + f"Sun,5,{'x' * 100}\n" * rows)
        return int(subprocess.check_output([sys.executable, "-c", measure, *command], cwd=tmp_path))

    assert peak(3_000_000) < 1.3 * peak(750_000)


def test_a_file_that_a_pattern_reads_is_not_overwritten(cli, tmp_path):
    (tmp_path / "m.json").write_text(saved.dumps(tree()))
    (tmp_path / "in.csv").write_text("sky,pay\nSun,1\n")
    assert "is an input" in cli("predict", "m.json", "i*.csv", "-o", "in.csv", status=2).stderr
