"""Run a model, its generated Python and its generated SQL on the rows that the oracle answers."""

import math
from contextlib import contextmanager
from functools import cache

import duckdb
import pyarrow as pa
import pytest

import id3gen
from id3gen.emit.formats import emit
from id3gen.engines.dialects import DIALECTS
from id3gen.errors import Id3genError
from support import databases
from support.oracle import by_oracle

ENGINES = [*databases.ENGINES, pytest.param("spark", marks=pytest.mark.spark)]
TYPES = {str: "TEXT", float: "DOUBLE PRECISION", int: "BIGINT", bool: "BOOLEAN"}


def python(tree, **options):
    return emit(tree, "python", **options)


def sql(tree, **options):
    return emit(tree, "sql", **options)


def answer_type(tree):
    return type(tree.rules[0].label)


def by_model(tree, data):
    """Each row's label, rule and confidence. `data` is a path or a list of rows."""
    rules = {rule.id: rule for rule in tree.rules}
    found = id3gen.Model(tree).decide(data)["rule"]
    return [(rules[each].label, each, rules[each].confidence) for each in found]


def module(tree, **options):
    names = {"__name__": __name__}
    exec(python(tree, **options), names)
    return names


def by_python(tree, rows, **options):
    names = module(tree, **options)
    decisions = [names["decide"](row) for row in rows]
    assert [names["predict"](row) for row in rows] == [each.label for each in decisions]
    assert {type(each.label) for each in decisions} <= {answer_type(tree), type(None)}
    return [each[:3] for each in decisions]


def as_text(rows):
    """The rows as a CSV file holds them."""
    return [{k: "" if v is None or v != v else str(v) for k, v in row.items()} for row in rows]


def renames(tree, dialect):
    """Other names for the columns that an engine cannot have."""

    def is_allowed(name):
        try:
            DIALECTS[dialect].identifier(name)
        except Id3genError:
            return False
        return dialect != "mysql" or "%" not in name  # the driver's placeholder

    return {name: f"renamed{i}" for i, name in enumerate(tree.column) if not is_allowed(name)}


def load(db, table, rows, rename=None):
    """A table whose columns have the types of their cells, after one that numbers the rows."""
    kinds = {name: {type(r[name]) for r in rows} - {type(None)} or {str} for name in rows[0]}
    types = {(rename or {}).get(name, name): TYPES[kind] for name, (kind,) in kinds.items()}
    holds_nan = db.dialect != "mysql"
    cells = [
        (i, *(v if holds_nan or v == v else None for v in row.values()))
        for i, row in enumerate(rows)
    ]
    db.create(table, {"row_position": "BIGINT"} | types, cells)


def by_sql(tree, db, table, **options):
    query = sql(tree, dialect=db.dialect, shape="select", table=table, **options)
    rows = db.run(query.removesuffix(";\n") + " ORDER BY row_position")
    kind = answer_type(tree)
    return [
        (label if label is None or kind is str else kind(label), rule, share and float(share))
        for *_, label, rule, share in rows
    ]


def check_model(tree, rows):
    expected = by_oracle(tree, rows)
    assert by_model(tree, rows) == expected
    assert by_model(tree, as_text(rows)) == expected


def check_python(tree, rows, **options):
    expected = by_oracle(tree, rows)
    assert by_python(tree, rows, **options) == expected
    assert by_python(tree, as_text(rows), **options) == expected


def check_sql(tree, rows, db, **options):
    """The SQL agrees with the oracle on a typed table, with `typed` too, and on an all-text one."""
    expected, rename = by_oracle(tree, rows), renames(tree, db.dialect)
    options |= {"rename": rename, "quote_names": db.dialect == "postgres"}
    load(db, "with_types", rows, rename)
    load(db, "all_text", as_text(rows), rename)
    try:
        assert by_sql(tree, db, "with_types", **options) == expected
        assert by_sql(tree, db, "all_text", **options) == expected
        assert by_sql(tree, db, "with_types", typed=True, **options) == expected
    finally:
        db.run("DROP TABLE with_types", "DROP TABLE all_text")


def around(*cuts):
    return [math.nextafter(cut, to) for cut in cuts for to in (-math.inf, cut, math.inf)]


def _arrow(columns, rows):
    types = {"TEXT": pa.string(), "BIGINT": pa.int64(), "BOOLEAN": pa.bool_()}
    pairs = zip(columns.values(), zip(*rows, strict=True), strict=True)
    arrays = [pa.array(cells, types.get(kind, pa.float64())) for kind, cells in pairs]
    return pa.table(arrays, names=list(columns))


class DuckDB:
    """DuckDB in memory, which is much quicker than the file of `databases.Database`."""

    dialect = "duckdb"

    def __init__(self):
        self.connection = duckdb.connect(config={"threads": 1})

    def run(self, *statements):
        return [self.connection.execute(statement).fetchall() for statement in statements][-1]

    def create(self, table, columns, rows):
        self.connection.from_arrow(_arrow(columns, rows)).create(table)


class Spark:
    """Spark in local mode, with the methods of `databases.Database`."""

    dialect = "spark"

    def __init__(self):
        from pyspark.sql import SparkSession

        builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
        builder = builder.config("spark.driver.host", "127.0.0.1")
        self.session = builder.config("spark.sql.shuffle.partitions", "1").getOrCreate()

    def run(self, *statements):
        for statement in statements:
            statement = statement.replace("CREATE VIEW", "CREATE OR REPLACE TEMPORARY VIEW")
            rows = self.session.sql(statement).collect()
        return [tuple(row) for row in rows]

    def create(self, table, columns, rows):
        self.session.createDataFrame(_arrow(columns, rows)).createOrReplaceTempView(table)


spark = cache(Spark)


@contextmanager
def database(dialect, folder):
    if dialect == "spark":
        yield spark()
    elif dialect == "duckdb":
        yield DuckDB()
    else:
        with databases.database(dialect, folder) as db:
            yield db
