"""SQLite, through the standard library."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any

from id3gen.engines.adapter import Adapter, Description, SentColumn
from id3gen.engines.spec import EngineSpec, Grammar
from id3gen.engines.syntax import Dialect
from id3gen.engines.urls import database_file

if TYPE_CHECKING:
    import pyarrow as pa

IS_NUMBER = "CAST({c} AS NUMERIC) = {c}"
SENT_TYPES = {str: "TEXT", float: "REAL", int: "INTEGER", bool: "INTEGER"}


class SqliteAdapter(Adapter):
    embedded = True
    begin = ("BEGIN",)
    version_query = "SELECT sqlite_version()"
    tables_query = (
        "SELECT 'main', name FROM sqlite_master "
        "WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite!_%' ESCAPE '!'"
    )
    cells_per_query = 32_000  # each is a parameter, and those are limited

    def __init__(self, url: str, stack: ExitStack) -> None:
        import sqlite3

        path = database_file(url)
        name = f"{path.as_uri()}?mode=ro" if path else ":memory:"
        self.driver = sqlite3.connect(name, uri=True, isolation_level=None, check_same_thread=False)
        stack.callback(self.driver.close)
        self.driver.text_factory = partial(str, errors="replace")  # any bytes can pass for text

    @staticmethod
    def owns_file(head: bytes) -> bool:
        return head == b"SQLite format 3\0"

    def cancel(self) -> None:
        self.driver.interrupt()

    def column_types(
        self, rows: str, fields: Sequence[str], description: Description
    ) -> list[pa.DataType]:
        """SQLite types each cell and not the column, so finding a column's type takes a scan."""
        asked = ", ".join(f"group_concat(DISTINCT typeof({field}))" for field in fields)
        [found] = self.execute(f"SELECT {asked} FROM {rows}").fetchall()
        return [_arrow_type(set((listed or "").split(",")) - {"null"}) for listed in found]

    def select_from(self, selected: str, columns: Sequence[SentColumn]) -> Any:
        fields = ", ".join(
            f"CAST(column{number} AS {SENT_TYPES[column.kind]}) AS {column.name}"
            for number, column in enumerate(columns, 1)
        )
        rows = list(zip(*(column.cells for column in columns), strict=True))
        placeholders = f"({', '.join('?' for _ in columns)})"
        values = ", ".join(placeholders for _ in rows)
        sql = f"SELECT {selected} FROM (SELECT {fields} FROM (VALUES {values}))"
        return self.driver.execute(sql, [cell for row in rows for cell in row])


def _arrow_type(stored: set[str]) -> pa.DataType:
    import pyarrow as pa

    if stored <= {"text", "blob"}:
        return pa.string()
    if stored <= {"integer"}:
        return pa.int64()
    if stored <= {"integer", "real"}:
        return pa.float64()
    return pa.large_string()  # numbers mixed with text, to be read as a file's cells are


SQLITE = EngineSpec(
    Dialect(
        "sqlite",
        quotes="``",  # an unknown "name" would be read as a string
        character="char({})",
        truths=("0", "1"),  # a column called "true" would take the place of TRUE
        misreads=True,  # up to 3.46
        exact="{text} COLLATE BINARY",
        strict=False,
        lower="{} COLLATE NOCASE",  # twice as quick as LOWER, and as blind beyond ASCII
        concat="{} || {}",
        thousands="printf('%,d', {})",
        not_numeral="CAST({c} AS NUMERIC)\n<> {c}",
        number="CASE WHEN CAST({c} AS NUMERIC) = {c} THEN CAST({c} AS DOUBLE) END",
        not_a_number="CAST({c} AS NUMERIC) <> {c}",
        is_number=IS_NUMBER,
        depth=8,  # up to 3.45 the parser's stack is full at about 12; leave room for a query
    ),
    grammar=Grammar(
        series="(SELECT column1 AS j FROM (VALUES {rows})) AS js",
        fence=" LIMIT -1 OFFSET 0",
        floor="CAST({} AS INTEGER)",
        matches=IS_NUMBER,
        depth=3,
    ),
    adapter=SqliteAdapter,
)
