"""The short forms in which SQL reads a cell, and the bare one for a typed table."""

import re
import sqlite3
from itertools import product

import duckdb
import pytest

from id3gen.engines.dialects import DIALECTS, dialect_named
from id3gen.engines.predicates import Predicates
from id3gen.model import Column, Interval, Values
from id3gen.model.cells import notation_of, read_cell

AMOUNTS = Column("x", "number", notation=notation_of(["$(1,087.00)", "$25"], "."))


def predicates(dialect, column, **options):
    return Predicates(dialect_named(dialect), [column], {"x": "x"}, **options)


@pytest.mark.parametrize("spellings", [(), ("N/A",), ("5 or so",), ("0",)])
def test_sqlite_never_takes_missing_text_for_zero(spellings):
    column = Column("x", "number", missing=spellings)
    cells = ["-7", "0", "5", " 7 ", "", " ? ", *spellings]
    ends = [{"high": -3}, {"high": 0}, {"high": 6}, {"low": -3}, {"low": 3}, {"low": 1, "high": 0}]
    db = sqlite3.connect(":memory:")
    for bounds, missing, cell in product([{}, *ends], (False, True), cells):
        test = Interval("x", **bounds, missing=missing)
        query = f"SELECT {predicates('sqlite', column).condition(test)} FROM (SELECT ? AS x)"
        assert bool(db.execute(query, [cell]).fetchone()[0]) == (read_cell(column, cell) in test)
        assert bool(db.execute(query, [None]).fetchone()[0]) == missing
    db.close()


@pytest.mark.parametrize(
    ("values", "refused"),
    [(("gold", "blue"), ""), (("pink", "red"), "\u0130\u212a"), (("black", "red"), "\u212a")],
)
def test_a_letter_is_refused_only_where_lowering_it_could_give_a_known_value(values, refused):
    refusals = predicates("duckdb", Column("x", "category", values)).refusals()
    query = (
        f"SELECT {' OR '.join(['FALSE', *(str(test) for test, _ in refusals)])} FROM (SELECT ? x)"
    )
    with duckdb.connect() as db:
        for letter in "\u0130\u212aé":
            assert db.execute(query, [f"a{letter}"]).fetchone() == (letter in refused,)


def test_one_call_removes_all_symbols_where_the_engine_has_one():
    number = str(predicates("duckdb", AMOUNTS).number("x"))
    assert "REPLACE" not in number
    with duckdb.connect() as db:
        assert db.execute(f"SELECT {number} FROM (SELECT '$(2,000.5)' x)").fetchone() == (-2000.5,)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_typed_sql_is_bare(dialect):
    numbers = predicates(dialect, AMOUNTS, typed=True)
    assert numbers.condition(Interval("x", high=30)) == "x <= 30"
    words = predicates(dialect, Column("x", "category", ("kiwi", "lime")), typed=True)
    assert not re.search("TRIM|LOWER|NOCASE", words.condition(Values("x", frozenset({"kiwi"}))))
    assert numbers.refusals() == words.refusals() == []
