"""The profile's SQL gives the decisions of memory on every engine."""

import pytest
from support import databases

from id3gen.counting.open import open_source
from id3gen.errors import Id3genError
from id3gen.options import ReadOptions
from id3gen.schema.memory_profile import read_table

TYPES = {"ref": "VARCHAR(9)", "late": "INTEGER", "n": "INTEGER", "w": "FLOAT", "y": "VARCHAR(9)"}
ROWS = [(f"k{i}", i, i % 4 * 3, i / 2, "ab"[i % 2]) for i in range(1, 40)]


@pytest.fixture(params=databases.ENGINES)
def url(request, tmp_path):
    with databases.database(request.param, tmp_path) as db:
        db.create("tally", TYPES, [("k0", -99, 5, 0, "a"), *ROWS])
        yield db.url


def test_counts_and_markers_of_missing_values(url):
    options = ReadOptions(count="n", missing=["late=-99", "late=-98"])
    with open_source(url, options, in_database=True) as source:
        schema = source.schema
    assert schema == read_table(url, options).schema
    assert (schema.rows, schema.left_out, schema.columns[1].has_missing) == (185, {}, True)
    assert [note for note in schema.notes if "--missing" in note] == [
        "--missing 'late=-98' matches no cell in the columns that are used."
    ]


def test_a_fraction_is_no_count(url):
    with (
        pytest.raises(Id3genError, match=r"count in 20 of the rows.*whole number"),
        open_source(url, ReadOptions(count="w"), in_database=True),
    ):
        pass
