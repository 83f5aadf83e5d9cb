"""Columns of unusual types: one model in memory and in place, whose SQL is right on its table."""

import duckdb
import pyarrow as pa
import pyarrow.parquet
import pytest
from support import databases

import id3gen

LABELS = ("no", "yes", "no", "maybe")
BLOBS = ["'gold'", r"'caf\xC3\xA9'", r"'\x00\xFF'", r"'it\x27s \x5C'"]
UNSIGNED = ["1", "5000", str(2**63), str(2**64 - 1)]
DAYS = ["'2024-01-31'", "'infinity'", "'-infinity'", "'12024-01-31'"]
ON_SERVER = [
    ("mysql", "INT(5) ZEROFILL", ["1", "42", "501", "12345"]),
    ("mysql", "DECIMAL(6, 2) ZEROFILL", ["1", "4.2", "50", "123.45"]),
    ("mysql", "BIGINT UNSIGNED", UNSIGNED),
    ("mysql", "DATE", ["'2024-01-31'", "'0000-00-00'", "'9999-12-31'", "'2024-02-00'"]),
    ("mysql", "TIME", ["'01:00'", "'02:30'", "'-12:00'", "'100:00'"]),
    ("postgres", "bytea", ["'gold'", "'ab'", "'cd'", "'ef'"]),
    ("postgres", "date", DAYS),
    ("postgres", "timestamp", DAYS),
    ("postgres", "timestamptz", DAYS),
    ("postgres", "interval", ["'1 day'", "'2 months'", "'90 minutes'", "'1 year 3 days'"]),
]
TYPES = [
    ("duckdb", "BLOB", BLOBS),
    ("duckdb", "INTERVAL", ["'1 day'", "'2 months'", "'90 minutes'", "'1 year 3 days'"]),
    ("duckdb", "BIT", ["'0'", "'01'", "'101'", "'111100001'"]),
    ("duckdb", "UUID", [f"'{n:032x}'" for n in range(10, 14)]),
    ("duckdb", "TIME", ["'01:00'", "'02:30:00.5'", "'12:00'", "'24:00:00'"]),
    ("duckdb", "TIMETZ", [f"'0{hour}:30:00+0{hour}'" for hour in range(4)]),
    ("duckdb", "UBIGINT", UNSIGNED),
    ("duckdb", "DATE", DAYS),
    ("duckdb", "TIMESTAMP", DAYS),
    ("duckdb", "TIMESTAMPTZ", DAYS),
    *(pytest.param(*case, marks=pytest.mark.server) for case in ON_SERVER),
]


@pytest.mark.parametrize(("dialect", "kind", "values"), TYPES)
def test_a_column_of_any_type_is_read_as_its_engine_spells_it(dialect, kind, values, tmp_path):
    pairs = zip(values, LABELS, strict=True)
    rows = [f"({value}, {i % 2}, '{label}')" for value, label in pairs for i in range(20)]
    with databases.database(dialect, tmp_path) as db:
        db.run(
            f"CREATE TABLE t (x {kind}, other INTEGER, y VARCHAR(9))",
            f"INSERT INTO t VALUES {', '.join(rows)}",
        )
        model = id3gen.train(db.url, categorical=["x"])
        assert model == id3gen.train(db.url, categorical=["x"], in_database=True)
        answers = db.run(f"SELECT y, {model.emit('sql')}\nFROM t")
        assert all(label == answer for label, answer in answers)
        assert list(model.predict(db.url)) == [label for label, _ in answers]
        assert id3gen.train(db.url) == id3gen.train(db.url, in_database=True)
        assert len(id3gen.train(db.url, ignore=["x"]).rules) == 1
        assert is_verified(model, db, tmp_path)


@pytest.mark.server
@pytest.mark.parametrize(
    ("dialect", "kind", "values"),
    [("postgres", "money", ["-5", "0.25", "1200.5", "3000000"]), ("mysql", "BIT(1)", "0011")],
)
def test_money_and_bits_are_numbers(dialect, kind, values, tmp_path):
    rows = [f"({value}, {i % 2}, {at // 2})" for at, value in enumerate(values) for i in range(20)]
    with databases.database(dialect, tmp_path) as db:
        db.run(
            f"CREATE TABLE t (x {kind}, other INTEGER, y INTEGER)",
            f"INSERT INTO t VALUES {', '.join(rows)}",
        )
        model = id3gen.train(db.url)
        assert [(c.kind, c.has_missing) for c in model.tree.columns] == [("number", False)]
        assert model == id3gen.train(db.url, in_database=True)
        assert all(y == answer for y, answer in db.run(f"SELECT y, {model.emit('sql')}\nFROM t"))
        assert is_verified(model, db, tmp_path)


def is_verified(model, db, folder):
    (path := folder / "rules.sql").write_text(model.emit("sql"), encoding="utf-8")
    return model.verify(path, db=db.url, table="t").passed


@pytest.mark.parametrize(
    "column",
    [
        pa.array([b"gold", "café".encode(), b"\0\xff", b"it's \\"]),
        pa.array([b"ab", b"\0\1", b'"\x7f', b"~ "], pa.binary(2)),
        pa.array([19753, 2**31 - 1, -(2**31) + 1, 3_700_000], pa.date32()),
        pa.array([0, 2**63 - 1, -(2**63) + 1, 4 * 10**17], pa.timestamp("us")),
    ],
    ids=lambda column: str(column.type),
)
def test_a_parquet_column_is_read_as_duckdb_spells_it(column, tmp_path):
    path = str(tmp_path / "t.parquet")
    table = pa.table({"x": column, "other": [1] * 4, "y": LABELS})
    pa.parquet.write_table(pa.concat_tables([table] * 20), path)
    model = id3gen.train(path, categorical=["x"])
    assert model == id3gen.train(path, categorical=["x"], in_database=True)
    answers = duckdb.sql(f"SELECT y, {model.emit('sql', dialect='duckdb')}\nFROM '{path}'")
    assert all(label == answer for label, answer in answers.fetchall())
    assert list(model.predict(path)) == list(LABELS) * 20
