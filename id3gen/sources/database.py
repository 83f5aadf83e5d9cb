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
MIXED = pa.large_string()  # text that may hold numbers, and is read as in a CSV file


@dataclass(frozen=True)
class Relation:
    """Rows that SQL can reach."""

    sql: str  # what follows FROM
    fields: Sequence[str]  # SQL for each column
    head: Sheet  # the columns' names and types, with no rows

    def with_dates_as_text(self) -> "Relation":
        """For fetching through Python's dates, which cannot hold infinity or the year 12024."""
        schema = self.head.cells.schema
        fields = [f.with_type(TEXT) if pa.types.is_temporal(f.type) else f for f in schema]
        return replace(self, head=replace(self.head, cells=self.head.cells.cast(pa.schema(fields))))


@dataclass(frozen=True)
class OpenTable:
    """A relation with its connection, which can stand for a URL as the data to read."""

    db: Connection
    rows: Relation

    @property
    def select_list(self) -> str:
        """SQL for the cells, in the types that `sheet_of` takes."""
        fields = zip(self.rows.fields, self.rows.head.cells.schema.types, strict=True)
        casts = self.db.adapter.casts
        return ", ".join(casts.get(str(kind), "{}").format(field) for field, kind in fields)

    def sheet_of(self, columns: Sequence[Sequence[Any]]) -> Sheet:
        schema = self.rows.head.cells.schema
        cells = pa.table(list(map(_column, columns, schema.types)), names=schema.names)
        return replace(self.rows.head, cells=cells.cast(schema))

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
    return described(db, sql)


def described(db: Connection, sql: str, only: Sequence[str] = ()) -> Relation:
    """The rows of `FROM sql`, with all their columns, or `only` some that are given as SQL."""
    description = db.execute(f"SELECT {', '.join(only) or '*'} FROM {sql} LIMIT 0").description
    names, codes = [column[0] for column in description], [column[1] for column in description]
    fields = list(map(db.adapter.field, only or map(DIALECTS[db.dialect].quoted, names), codes))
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
    size = max(BATCH_CELLS // len(rows.fields), 1)
    batches = db.adapter.batches(f"SELECT {table.select_list} FROM {rows.sql}", size)
    columns = db.wait(lambda: next(batches, None)) or [()] * len(rows.fields)  # even if empty
    while columns:
        yield table.sheet_of(columns)
        columns = db.wait(lambda: next(batches, ()))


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
