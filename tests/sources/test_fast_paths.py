"""Each short cut for long tables gives what the plain way gives."""

import math
import random

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from id3gen.errors import Id3genError
from id3gen.model import Column, Interval, NewValue, Values
from id3gen.options import ReadOptions
from id3gen.schema import memory_profile
from id3gen.schema.left_out import TOO_MANY
from id3gen.schema.membership import meets
from id3gen.sources import delimited
from id3gen.sources.arrow import column_of, count_codes
from id3gen.sources.sheet import Sheet

CELLS = [
    *("", " ", "NA", " n/a", "nan", "NaN", "nUlL", "?", "-", "inf", "x", "-999", "-999.0"),
    *("0", "1", "5", " 7", "007", "+3", "1e3", "2.5", "2,5", "1.200", "1,200", "1234567890123456"),
]


def outcome(data, **options):
    try:
        table = memory_profile.read_table(data, ReadOptions(**options))
    except Id3genError as error:
        return str(error)
    return table.schema, [repr(cells.tolist()) for cells in table.cells]


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(CELLS), min_size=1, max_size=4),
    st.sampled_from([{}, {"decimal": ","}, {"missing": ["-999", "x"]}, {"numeric": "v"}]),
    st.sampled_from(",;"),
)
def test_whole_columns_read_as_their_cells_do(texts, options, separator):
    columns = {"v": [text or None for text in texts], "y": ["a"] * len(texts)}
    cells = pa.table({name: column_of(values) for name, values in columns.items()})
    sheet = Sheet(cells, header=tuple(columns), typed=False, separator=separator)
    quick = outcome(sheet, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(memory_profile, "read_numbers", lambda *_: None)
        assert quick == outcome(sheet, **options)


@pytest.mark.parametrize("late", ["7", "", "NA", "nan", "inf", "soon", "$1", '"1,5"', '"a\nb"'])
def test_a_late_cell_counts_as_an_early_one_does(tmp_path, monkeypatch, late):
    monkeypatch.setattr(delimited, "BLOCK", 2000)
    monkeypatch.setattr(delimited, "BLOCK_PER_COLUMN", 0)
    lines = [f"{n * 1.25},{'ab'[n % 2]}" for n in range(600)]
    results = []
    for order in ([*lines, f"{late},a"], [f"{late},a", *lines]):
        (tmp_path / "t.csv").write_text("\n".join(["v,y", *order]))
        result = outcome(tmp_path / "t.csv")
        results.append(result.replace("601", "1") if isinstance(result, str) else result[0])
    assert results[0] == results[1]


def test_the_last_row_can_settle_another_columns_decimal_mark(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 2000)
    monkeypatch.setattr(delimited, "BLOCK_PER_COLUMN", 0)
    (tmp_path / "t.csv").write_text("v;rate;y\n" + "1.200;1;a\n" * 500 + "2.500;0,5;b\n")
    assert memory_profile.read_table(tmp_path / "t.csv", ReadOptions()).cells[0][0] == 1200


@pytest.mark.parametrize(
    "cells",
    [[1, None], [1, 2.5], [True, None], ["", None, "é"], [None], [2**53 + 1], [], [[1], None]],
)
def test_objects_come_back_from_a_column(cells):
    assert column_of(cells).to_pylist() == cells


@pytest.mark.parametrize("cells", [[2**53 + 1, 0.5], [2**70], [True, 2], [1, "a"]])
def test_objects_that_a_type_would_change_become_text(cells):
    assert column_of(cells).to_pylist() == list(map(str, cells))


@pytest.mark.parametrize("size", [1, 7, 256, 257])
def test_counting_codes(size):
    codes = np.random.default_rng(0).integers(size, size=30_001)
    assert count_codes(codes, size).tolist() == np.bincount(codes, minlength=size).tolist()


ENDS = [-math.inf, 1.0, 2.0, math.inf]


@given(st.builds(Interval, st.just("v"), *[st.sampled_from(ENDS)] * 2, *[st.booleans()] * 3))
def test_numbers_meet_an_interval_as_one_number_does(interval):
    values = [*ENDS, 0.5, 1.5, 3.0, None]
    found = meets(interval, Column("v", "number"), np.array(values, float))
    assert found.tolist() == [value in interval for value in values]


@pytest.mark.parametrize("size", [1, 6, 7, 14, 15, 30, 31, 300])
@pytest.mark.parametrize("rows", [400, 20_000])
def test_categories_meet_a_set_as_one_category_does(size, rows):
    draw, known = random.Random(size), tuple(map(str, range(size)))
    chosen = Values("v", frozenset(draw.sample(known, size // 2)), size % 2 == 0, size % 3 > 0)
    codes = (np.arange(rows) % (size + 2)).astype(np.min_scalar_type(size + 2))
    expected = np.array([value in chosen for value in (*known, None, NewValue("new"))])
    assert (meets(chosen, Column("v", "category", known), codes) == expected[codes]).all()


def test_a_long_column_of_ids_is_left_out_and_one_of_repeats_is_not():
    rows = range(2 * memory_profile.FIRST_ROWS + 1)
    columns = {
        "ref": [f"K{n}" for n in rows],
        "v": ["pq"[n % 2] for n in rows],
        "y": [n % 3 for n in rows],
    }
    assert memory_profile.read_table(columns, ReadOptions()).schema.left_out == {
        "ref": TOO_MANY.text
    }
