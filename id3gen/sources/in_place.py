"""The places where rows are counted: a database, embedded DuckDB over files, and Spark."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from id3gen.engines.connection import connect
from id3gen.engines.scans import Columns, Engine
from id3gen.errors import Id3genError
from id3gen.options import ReadOptions
from id3gen.progress import progress
from id3gen.sources import files
from id3gen.sources.database import OpenTable, Relation, is_database, open_database, typed_head
from id3gen.sources.load import batches
from id3gen.sources.memory import parquet_cells
from id3gen.sources.sheet import Sheet

Place = tuple[Engine, Relation]
METHOD_LIMIT = "spark.sql.codegen.hugeMethodLimit"


def place_of(data: Any, reading: ReadOptions) -> AbstractContextManager[Place]:
    if hasattr(type(data), "sparkSession"):
        return _in_spark(data)
    if is_database(data):
        return _in_database(data, reading)
    return _in_duckdb(data, reading)


@contextmanager
def _in_database(data: OpenTable | str, reading: ReadOptions) -> Iterator[Place]:
    with open_database(data, reading) as table:
        yield Engine(table.db.dialect, table.db.columns), table.rows


@contextmanager
def _in_duckdb(data: Any, reading: ReadOptions) -> Iterator[Place]:
    """Count files or frames in an embedded DuckDB.

    Parquet files are counted as they are. Other rows are first copied to a temporary one, so that
    they are parsed once, and by the same reader as in memory.
    """
    paths = files.matching(os.fspath(data)) if isinstance(data, str | os.PathLike) else []
    with connect("duckdb://") as db:
        sheets = batches(data, reading)
        first = next(sheets)
        # Taking no rows keeps an ordered column's values, and so their order.
        head = replace(first, cells=first.cells.take(pa.array([], pa.int32())))
        if not paths or None in map(parquet_cells, paths):
            paths = [os.path.join(db.scratch, "rows.parquet")]
            _spool(chain([first], sheets), paths[0], head.cells.schema)
        del first, sheets  # their rows would stay in memory for as long as the counting lasts
        engine = Engine(db.dialect, db.columns)
        # Brackets make a pattern's signs stand for themselves.
        exact = (os.path.abspath(p).translate({ord(c): f"[{c}]" for c in "*?["}) for p in paths)
        listed = ", ".join(map(engine.dialect.string, exact))
        # Parquet's statistics leave NaN out, so DuckDB would conclude that there is none.
        settings = "hive_partitioning = false, union_by_name = true, can_have_nan = true"
        rows = f"read_parquet([{listed}], {settings})"
        names = [row[0] for row in db.rows(f"DESCRIBE FROM {rows}")]
        fields = [
            engine.dialect.quoted(name) for name in names if not name.startswith("__index_level_")
        ]
        if len(fields) != head.cells.num_columns:
            raise Id3genError("The Parquet files have different columns.")
        yield engine, Relation(rows, fields, head)


def _spool(sheets: Iterable[Sheet], path: str, schema: pa.Schema) -> None:
    try:
        with (
            pa.parquet.ParquetWriter(path, schema, store_schema=False) as writer,
            progress("Reading") as report,
        ):
            for sheet in sheets:
                writer.write_table(sheet.cells)
                report(f"{sheet.offset:,} rows")
    except OSError as error:
        raise Id3genError(
            f"Cannot write a working copy of the table: {error}. Set TMPDIR to a folder with room."
        ) from error


@contextmanager
def _in_spark(frame: Any) -> Iterator[Place]:
    from pyspark.errors import PySparkException

    def run(sql: str) -> Columns:
        try:
            return [column.to_numpy() for column in session.sql(sql).toArrow().columns]
        except PySparkException as error:
            raise Id3genError(f"The query failed: {str(error).splitlines()[0]}") from error

    session, view = frame.sparkSession, f"id3gen_{uuid.uuid4().hex}"
    head = typed_head(frame.limit(0).toArrow(), "spark")
    fields = [f"f{i}" for i in range(len(frame.columns))]
    with ExitStack() as stack:
        if session.conf.get(METHOD_LIMIT, None) is None:
            session.conf.set(METHOD_LIMIT, "8000")  # the JVM compiles no longer method
            stack.callback(session.conf.unset, METHOD_LIMIT)
        # Dropping a view uncaches any frame that equals it, so this one has a column more.
        frame.toDF(*fields).selectExpr("*", "0 AS spare").createTempView(view)
        stack.callback(session.catalog.dropTempView, view)
        yield Engine("spark", run), Relation(view, fields, head)
