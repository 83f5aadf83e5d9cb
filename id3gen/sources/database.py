"""A database's table or query as a table to read, with its columns typed as the engine has them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import pyarrow as pa

from id3gen.engines.connection import Connection, connect, dialect_of
from id3gen.engines.dialects import ADAPTERS, DIALECTS
from id3gen.engines.zero_filled import ZeroFilled
from id3gen.errors import Id3genError, unknown_name
from id3gen.model.cells import text_of
from id3gen.options import ReadOptions
from id3gen.sources.arrow import strings
from id3gen.sources.column_names import match
from id3gen.sources.objects import from_arrow
from id3gen.sources.sheet import Sheet

BATCH_CELLS = 1 << 19
LISTED_TABLES = 12  # in a message
TEXT, DOUBLE = pa.string(), pa.float64()
MIXED = pa.large_string()  # a column that holds both numbers and text


@dataclass(frozen=True)
class Relation:
    """Rows that SQL can reach."""

    sql: str  # what follows FROM
    fields: Sequence[str]  # each column, as SQL names it
    head: Sheet  # the columns' names and types, with no rows


@dataclass(frozen=True)
class OpenTable:
    """A relation with its connection, which can stand for a URL as the data to read."""

    db: Connection
    rows: Relation

    def has_fewer_cells(self, limit: float) -> bool:
        most = int(limit / len(self.rows.fields))
        head = f"(SELECT 1 AS one FROM {self.rows.sql} LIMIT {most}) AS head"
        return bool(self.db.rows(f"SELECT COUNT(*) FROM {head}")[0][0] < most)


def is_database(data: object) -> bool:
    return isinstance(data, OpenTable) or dialect_of(data) is not None


@contextmanager
def open_database(data: OpenTable | str, reading: ReadOptions) -> Iterator[OpenTable]:
    """Connect to a URL or a file. A table that is already open is left so."""
    if isinstance(data, OpenTable):
        yield data
        return
    with connect(data) as db:
        yield OpenTable(db, relation(db, reading))


def read_database(data: OpenTable | str, reading: ReadOptions) -> Iterator[Sheet]:
    with open_database(data, reading) as table:
        yield from fetch(table)


def relation(db: Connection, reading: ReadOptions) -> Relation:
    """The table or query that the options name."""
    if db.dialect not in ADAPTERS:
        raise Id3genError(
            f"Cannot read from {db.dialect}. Use SQLite, DuckDB, PostgreSQL or MySQL, "
            "or export the table as CSV or Parquet."
        )
    if reading.table and reading.query:
        raise Id3genError("Give either --table or --query, not both.")
    if reading.query:
        sql = f"(\n{reading.query.strip().rstrip(';')}\n) AS given"
    else:
        sql = ".".join(map(DIALECTS[db.dialect].quoted, _table_name(db, reading.table)))
    description = db.execute(f"SELECT * FROM {sql} LIMIT 0").description
    names = [column[0] for column in description]
    fields = [DIALECTS[db.dialect].quoted(name) for name in names]
    types = db.wait(lambda: db.adapter.column_types(sql, fields, description))
    empty = pa.table([pa.nulls(0, kind) for kind in types], names=names)
    return Relation(sql, fields, typed_head(empty, db.dialect))


def typed_head(empty: pa.Table, dialect: str) -> Sheet:
    """Text columns are categories, whatever they look like, unless the table has no other type."""
    head = replace(from_arrow(empty), dialect=dialect)
    texts = {field.name for field in head.cells.schema if field.type == TEXT}
    if len(texts) == head.cells.num_columns:
        return replace(head, typed=False, notes=("Every column is text; read as a CSV file is.",))
    return replace(head, categories=head.categories | texts)


def fetch(table: OpenTable) -> Iterator[Sheet]:
    """The rows, a batch at a time. They stay on the server until they are asked for."""
    db, rows = table.db, table.rows
    schema = rows.head.cells.schema
    selected = ", ".join(
        db.adapter.casts.get(str(kind), "{}").format(field)
        for field, kind in zip(rows.fields, schema.types, strict=True)
    )
    size = max(BATCH_CELLS // len(schema), 1)
    batches = db.adapter.batches(f"SELECT {selected} FROM {rows.sql}", size)

    def next_batch() -> list[pa.Array]:
        return list(map(_column, next(batches, ()), schema.types))

    columns = db.wait(next_batch) or rows.head.cells.columns  # no rows still give one batch
    while columns:
        yield replace(rows.head, cells=pa.table(columns, names=schema.names).cast(schema))
        columns = db.wait(next_batch)


def _table_name(db: Connection, name: str | None) -> Sequence[str]:
    """The parts of the name of the table that is asked for, or else of the only one."""
    tables = db.tables()
    if name is None:
        if len(tables) == 1:
            return next(iter(tables.values()))
        listed = ", ".join(sorted(tables)[:LISTED_TABLES]) or "none"
        if len(tables) > LISTED_TABLES:
            listed += ", …"
        raise Id3genError(f"Name the rows to read with --table or --query. Tables: {listed}.")
    if found := match(name, tables):
        return tables[found]
    if "." not in name:
        raise unknown_name("table", name, sorted(tables))
    return name.split(".")


def _column(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    if isinstance(values, pa.Array):
        return values
    if isinstance(kind, ZeroFilled):
        return kind.wrap_array(_column(values, kind.storage_type))
    if kind == MIXED:
        return strings(list(map(text_of, values)))
    if kind == TEXT:
        values = [v.decode(errors="replace") if type(v) is bytes else v for v in values]
    elif kind == DOUBLE:
        values = [None if value is None else float(value) for value in values]
    elif pa.types.is_decimal(kind):
        values = [v if isinstance(v, Decimal) and v.is_finite() else None for v in values]
    return pa.array(values, kind)
