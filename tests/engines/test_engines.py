"""The table of engines, and one contract for every adapter."""

import math
import subprocess
import sys

import pytest
from support import databases

from id3gen.engines.adapter import SentColumn
from id3gen.engines.connection import connect, dialect_of
from id3gen.engines.dialects import DIALECTS, ENGINES, dialect_named
from id3gen.engines.urls import with_password_escaped, without_passwords

AWKWARD = 'it\'s "100%" `x`'


@pytest.fixture(params=databases.ENGINES)
def db(request, tmp_path):
    with databases.database(request.param, tmp_path) as made:
        made.create(
            "things", {"n": "INTEGER", "word": "VARCHAR(9)"}, [(1, "a"), (2, "b"), (3, "c")]
        )
        yield made


def test_the_table_loads_no_driver_and_no_later_stage():
    script = "import sys, id3gen.engines.connection; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "id3gen.engines.duckdb" in loaded
    assert not loaded & {
        "numpy",
        "pyarrow",
        "sqlite3",
        "duckdb",
        "sqlalchemy",
        "psycopg",
        "pymysql",
    }
    assert not loaded & {"id3gen.emit", "id3gen.sources", "id3gen.counting"}


@pytest.mark.parametrize("name", ENGINES)
def test_a_flag_and_a_url_name_an_engine_alike(name):
    for spelling in (name, name.upper(), *ENGINES[name].aliases):
        assert dialect_named(spelling).name == dialect_of(f"{spelling}+driver://") == name


@pytest.mark.parametrize("name", databases.EMBEDDED)
def test_a_database_file_is_known_by_its_first_bytes(name, tmp_path):
    with databases.database(name, tmp_path) as db:
        assert dialect_of(db.url.partition(":///")[2]) == name
    (tmp_path / "table.db").write_text("a,b\n1,2\n")
    assert dialect_of(tmp_path / "table.db") is None


def test_a_password_is_hidden_in_each_of_its_forms():
    url = "postgresql://ann:se@cret@/name"
    assert with_password_escaped(url) == "postgresql://ann:se%40cret@/name"
    assert without_passwords("se@cret or se%40cret", url) == "*** or ***"


def test_a_listed_table_can_be_reached_by_its_quoted_name(db):
    with connect(db.url) as connection:
        [(name, parts)] = connection.tables().items()
        table = ".".join(map(DIALECTS[db.dialect].quoted, parts))
        assert name == "things" and connection.rows(f"SELECT COUNT(*) FROM {table}") == [(3,)]


def test_a_result_comes_column_by_column_even_with_no_rows(db):
    with connect(db.url) as connection:
        full = connection.columns("SELECT n, word FROM things ORDER BY n")
        empty = connection.columns("SELECT n, word FROM things WHERE n > 3")
    assert list(map(list, full)) == [[1, 2, 3], ["a", "b", "c"]]
    assert list(map(list, empty)) == [[], []]


def test_sent_cells_come_back_unchanged(db):
    name = DIALECTS[db.dialect].quoted(AWKWARD)
    columns = [
        SentColumn("n", int, range(3)),
        SentColumn(name, str, [AWKWARD, "", None]),
        SentColumn("x", float, [0.1, math.nextafter(0.1, 1), None]),
        SentColumn("b", bool, [True, False, None]),
    ]
    with connect(db.url) as connection:
        rows = connection.select_from(f"n, {name}, x, b", columns).fetchall()
    assert sorted(rows) == list(zip(*(column.cells for column in columns), strict=True))
