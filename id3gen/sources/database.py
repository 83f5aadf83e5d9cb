"""A database's table or query as a table to read, with its columns typed as the engine has them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import pyarrow as pa

from id3gen.engines.connection import BEGIN, Connection, connect
from id3gen.errors import Id3genError, unknown_name
from id3gen.model.cells import text_of
from id3gen.options import ReadOptions
from id3gen.sources.arrow import strings
from id3gen.sources.column_names import match
from id3gen.sources.objects import from_arrow
from id3gen.sources.sheet import Sheet

BATCH_CELLS = 1 << 19
TEXT, WHOLE, DOUBLE = pa.string(), pa.int64(), pa.float64()
MIXED = pa.large_string()  # a SQLite column that holds both numbers and text
# By the driver's type code. All other types are read as the text that generated SQL compares.
TYPES = {
    "postgres": {16: pa.bool_(), 1082: pa.date32(), 1114: pa.timestamp("us")}
    | dict.fromkeys((20, 21, 23), WHOLE)
    | dict.fromkeys((700, 701), DOUBLE),
    "mysql": dict.fromkeys((1, 2, 3, 8, 9, 13), WHOLE) | dict.fromkeys((4, 5), DOUBLE),
}
DECIMALS = {"postgres": 1700, "mysql": 246}
CASTS = {
    "duckdb": {TEXT: "CAST({} AS VARCHAR)"},
    "postgres": {TEXT: "CAST({} AS text)", DOUBLE: "CAST({} AS double precision)"},
    "mysql": {TEXT: "CONVERT({} USING utf8mb4)", DOUBLE: "CAST({} AS DOUBLE)"},
}
_LISTED = "SELECT table_schema, table_name FROM information_schema.tables WHERE "
TABLES = {
    "sqlite": "SELECT 'main', name FROM sqlite_master "
    "WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite!_%' ESCAPE '!'",
    "duckdb": _LISTED + "table_catalog = current_database()",
    "mysql": _LISTED + "table_schema = DATABASE()",
    # information_schema would hide materialized views, and tables that this user may not read.
    "postgres": "SELECT CAST(CAST(relnamespace AS regnamespace) AS text), relname FROM pg_class "
    "WHERE relkind IN ('r', 'v', 'm', 'f', 'p') AND pg_table_is_visible(oid) "
    "AND CAST(CAST(relnamespace AS regnamespace) AS text) <> 'pg_catalog'",
}


@dataclass(frozen=True)
class Relation:
    """Rows that SQL can reach."""

    sql: str  # what follows FROM
    fields: Sequence[str]  # each column, as SQL names it
    head: Sheet  # the columns' names and types, with no rows


def quoted(name: str, dialect: str) -> str:
    mark = '"' if dialect in ("postgres", "duckdb") else "`"
    return mark + name.replace(mark, mark * 2) + mark


def read_database(url: str | os.PathLike[str], reading: ReadOptions) -> Iterator[Sheet]:
    with connect(url) as db:
        yield from fetch(db, relation(db, reading))


def relation(db: Connection, reading: ReadOptions) -> Relation:
    """The table or query that the options name."""
    if db.dialect not in BEGIN:
        raise Id3genError(
            f"Cannot read from {db.dialect}. Use SQLite, DuckDB, PostgreSQL or MySQL, "
            "or export the table as CSV or Parquet."
        )
    if reading.table and reading.query:
        raise Id3genError("Give either --table or --query, not both.")
    if reading.query:
        sql = f"(\n{reading.query.strip().rstrip(';')}\n) AS given"
    else:
        sql = _table(db, reading.table)
    cursor = db.execute(nothing := f"SELECT * FROM {sql} LIMIT 0")
    names = [column[0] for column in cursor.description]
    fields = [quoted(name, db.dialect) for name in names]
    if db.dialect == "duckdb":
        types = db.driver.sql(nothing).to_arrow_table().schema.types
        types = [TEXT if pa.types.is_nested(kind) else kind for kind in types]
    elif db.dialect == "sqlite":
        types = _stored_types(db, sql, fields)
    else:
        types = [_declared_type(db.dialect, column) for column in cursor.description]
    empty = pa.table([pa.nulls(0, kind) for kind in types], names=names)
    return Relation(sql, fields, typed_head(empty, db.dialect))


def typed_head(empty: pa.Table, dialect: str) -> Sheet:
    """Text columns are categories, whatever they look like, unless the table has no other type."""
    head = replace(from_arrow(empty), dialect=dialect)
    texts = {field.name for field in head.cells.schema if field.type == TEXT}
    if len(texts) == head.cells.num_columns:
        return replace(head, typed=False, notes=("Every column is text; read as a CSV file is.",))
    return replace(head, categories=head.categories | texts)


def fetch(db: Connection, rows: Relation) -> Iterator[Sheet]:
    """The rows, a batch at a time. They stay on the server until they are asked for."""
    schema, casts = rows.head.cells.schema, CASTS.get(db.dialect, {})
    fields = (casts.get(t, "{}").format(f) for f, t in zip(rows.fields, schema.types, strict=True))
    sql, size = f"SELECT {', '.join(fields)} FROM {rows.sql}", max(BATCH_CELLS // len(schema), 1)
    if db.dialect == "duckdb":
        cursor = db.wait(lambda: db.driver.sql(sql).to_arrow_reader(size))
    else:
        cursor = db.execute(sql, stream=True)

    def more() -> list[pa.Array]:
        if db.dialect == "duckdb":
            return list(next(cursor, ()))
        return list(map(_column, zip(*cursor.fetchmany(size), strict=True), schema.types))

    columns = db.wait(more) or rows.head.cells.columns
    while columns:
        yield replace(rows.head, cells=pa.table(columns, names=schema.names).cast(schema))
        columns = db.wait(more)


def _table(db: Connection, name: str | None) -> str:
    names = {table: schema for schema, table in db.rows(TABLES[db.dialect])}
    if name is None and len(names) != 1:
        listed = ", ".join(sorted(names)[:12]) + ", …" * (len(names) > 12) or "none"
        raise Id3genError(f"Name the rows to read with --table or --query. Tables: {listed}.")
    if found := next(iter(names)) if name is None else match(name, names):
        parts = [names[found], found] if db.dialect == "duckdb" else [found]
    elif len(parts := str(name).split(".")) == 1:
        raise unknown_name("table", name, sorted(names))
    return ".".join(quoted(part, db.dialect) for part in parts)


def _declared_type(dialect: str, column: Sequence[Any]) -> pa.DataType:
    _, code, _, _, digits, scale, *_ = column
    if code == DECIMALS[dialect]:
        return pa.decimal128(38, scale) if digits and 0 <= scale <= digits <= 38 else DOUBLE
    return TYPES[dialect].get(code, TEXT)


def _stored_types(db: Connection, sql: str, fields: Sequence[str]) -> list[pa.DataType]:
    """SQLite types each cell and not the column, so finding a column's type takes a scan."""
    asked = ", ".join(f"group_concat(DISTINCT typeof({field}))" for field in fields)
    stored = [
        set((each or "").split(",")) - {"null"} for each in db.rows(f"SELECT {asked} FROM {sql}")[0]
    ]
    rules = (({"text", "blob"}, TEXT), ({"integer"}, WHOLE), ({"integer", "real"}, DOUBLE))
    return [next((kind for allowed, kind in rules if each <= allowed), MIXED) for each in stored]


def _column(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    if kind == MIXED:
        return strings(list(map(text_of, values)))
    if kind == TEXT:
        values = [v.decode(errors="replace") if type(v) is bytes else v for v in values]
    elif kind == DOUBLE:
        values = [None if value is None else float(value) for value in values]
    elif pa.types.is_decimal(kind):
        values = [v if isinstance(v, Decimal) and v.is_finite() else None for v in values]
    return pa.array(values, kind)
