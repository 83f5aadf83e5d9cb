"""DuckDB, which also counts files that are too large for memory."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, ClassVar

from id3gen.engines.adapter import LISTED_TABLES, Adapter, Description, SentColumn
from id3gen.engines.spec import EngineSpec, Grammar
from id3gen.engines.syntax import Dialect
from id3gen.engines.urls import database_file

if TYPE_CHECKING:
    import pyarrow as pa

MEMORY_LIMIT = "1GB"  # past this, it works on disk
SENT_TYPES = {str: "string", float: "float64", int: "int64", bool: "bool"}  # Arrow's names


class DuckdbAdapter(Adapter):
    embedded = True
    packages = "duckdb"
    begin = ("SET enable_progress_bar = false", "BEGIN")
    version_query = "SELECT ltrim(version(), 'v')"
    tables_query = f"{LISTED_TABLES} WHERE table_catalog = current_database()"
    names_need_schema = True
    casts: ClassVar[Mapping[str, str]] = {"string": "CAST({} AS VARCHAR)"}
    cells_per_query = 5_000_000  # it plans a long CASE slowly, so few queries are best

    def __init__(self, url: str, stack: ExitStack) -> None:
        import tempfile

        import duckdb

        self.scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="id3gen-"))
        settings = {"memory_limit": MEMORY_LIMIT, "temp_directory": self.scratch}
        self.driver = duckdb.connect(config={**settings, "autoinstall_known_extensions": False})
        stack.callback(self.driver.close)
        if path := database_file(url):  # attached, so that other connections keep their settings
            name = str(path).replace("'", "''")
            self.driver.execute(f"ATTACH '{name}' AS source (READ_ONLY); USE source")

    @staticmethod
    def owns_file(head: bytes) -> bool:
        return head[8:12] == b"DUCK" and head.endswith(b"\0\0")

    def cancel(self) -> None:
        self.driver.interrupt()

    def cursor(self, stream: bool = False) -> Any:
        return self.driver  # its cursors are connections, with their own snapshots

    def columns(self, sql: str) -> Sequence[Any]:
        return [column.to_numpy() for column in self.driver.sql(sql).to_arrow_table().columns]

    def batches(self, sql: str, size: int) -> Iterator[Sequence[Any]]:
        for batch in self.driver.sql(sql).to_arrow_reader(size):
            yield batch.columns

    def column_types(
        self, rows: str, fields: Sequence[str], description: Description
    ) -> list[pa.DataType]:
        import pyarrow as pa

        head = f"SELECT {', '.join(fields)} FROM {rows} LIMIT 0"
        types = self.driver.sql(head).to_arrow_table().schema.types
        return [kind if _is_read_as_typed(kind) else pa.string() for kind in types]

    def select_from(self, selected: str, columns: Sequence[SentColumn]) -> Any:
        import pyarrow as pa

        arrays = {
            f"c{at}": pa.array(column.cells, SENT_TYPES[column.kind])
            for at, column in enumerate(columns)
        }
        self.driver.register("id3gen_rows", pa.table(arrays))
        names = ", ".join(column.name for column in columns)
        return self.execute(f"SELECT {selected} FROM id3gen_rows AS t ({names})")


def _is_read_as_typed(kind: pa.DataType) -> bool:
    """All other types, such as BLOB and INTERVAL, are read as the text that SQL compares."""
    from pyarrow import types

    if types.is_timestamp(kind):
        return kind.tz is None
    tests = (types.is_integer, types.is_floating, types.is_decimal, types.is_boolean)
    return any(test(kind) for test in (*tests, types.is_date, types.is_dictionary))


DUCKDB = EngineSpec(
    Dialect(
        "duckdb",
        only_column="COLUMNS(['{bare}'])",
        exponent=True,
        exact='{text} COLLATE "C"',
        trim="TRIM({}, ' ')",
        lowers_to_ascii="contains(CONCAT({texts}), chr({code}))",
        translates=True,
        matches="regexp_matches({text},\n{pattern})",
        number="NULLIF(TRY_CAST({c} AS DOUBLE), 'NaN')",
        not_a_number="TRY_CAST({c} AS DOUBLE) IS NULL",
        is_text="regexp_matches(typeof({c}), '^(VARCHAR|ENUM)')",
        nan=("isnan({c})", "NOT isnan({c})"),
        nan_text="nan",
    ),
    grammar=Grammar(
        without_nan="NULLIF({}, 'NaN')",
        matches="regexp_matches({c}, {pattern})",
        element="CAST('[{items}]' AS {type}[])[1 + CAST({index} AS INTEGER)]",
        pairs="SELECT UNNEST([{texts}]) AS cell, UNNEST([{numbers}]) AS number",
    ),
    adapter=DuckdbAdapter,
)
