"""MySQL and MariaDB, through PyMySQL."""

from __future__ import annotations

import importlib
import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from id3gen.engines.adapter import (
    LISTED_TABLES,
    Description,
    SentColumn,
    ServerAdapter,
    escape_percent,
)
from id3gen.engines.spec import EngineSpec, Grammar
from id3gen.engines.syntax import NUMBER, Dialect

if TYPE_CHECKING:
    import pyarrow as pa

BIGINT, BIT = 8, 16  # type codes
UNSIGNED, ZEROFILL = 32, 64  # flags of a column
SENT_TYPES = {str: "TEXT CHARACTER SET utf8mb4", float: "DOUBLE", int: "BIGINT", bool: "BOOLEAN"}


class MysqlAdapter(ServerAdapter):
    scheme = "mysql+pymysql"
    packages = 'sqlalchemy "pymysql[rsa]"'
    begin = (
        "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
        "START TRANSACTION WITH CONSISTENT SNAPSHOT",
    )
    version_query = "SELECT version()"
    tables_query = f"{LISTED_TABLES} WHERE table_schema = DATABASE()"
    arrow_types: ClassVar[Mapping[int, str]] = {
        **dict.fromkeys((1, 2, 3, 8, 9, 13), "int64"),
        **dict.fromkeys((4, 5), "double"),
        BIT: "uint64",
    }
    decimal_code = 246
    casts: ClassVar[Mapping[str, str]] = {
        "string": "CONVERT({} USING utf8mb4)",
        "double": "CAST({} AS DOUBLE)",
    }
    cells_per_query = 200_000  # the bytes in a statement are limited

    def cancel(self) -> None:
        with self.server.connect() as second:
            second.exec_driver_sql(f"KILL QUERY {self.driver.thread_id()}")

    def cursor(self, stream: bool = False) -> Any:
        if stream:
            return self.driver.cursor(importlib.import_module("pymysql.cursors").SSCursor)
        return self.driver.cursor()

    def field(self, name: str, code: Any) -> str:
        return f"CAST({name} AS UNSIGNED)" if code == BIT else name

    def column_types(
        self, rows: str, fields: Sequence[str], description: Description
    ) -> list[pa.DataType]:
        import pyarrow as pa

        from id3gen.engines.zero_filled import ZeroFilled

        # The DB-API's description leaves out the flags.
        declared = self.execute(f"SELECT {', '.join(fields)} FROM {rows} LIMIT 0")._result.fields
        types = []
        for field, kind in zip(
            declared, super().column_types(rows, fields, description), strict=True
        ):
            if field.type_code == BIGINT and field.flags & UNSIGNED:
                kind = pa.uint64()
            if field.flags & ZEROFILL and kind not in (pa.string(), pa.float64()):
                kind = ZeroFilled(kind, field.length)
            types.append(kind)
        return types

    def select_from(self, selected: str, columns: Sequence[SentColumn]) -> Any:
        fields = ", ".join(
            f"{escape_percent(column.name)} {SENT_TYPES[column.kind]} PATH '$[{at}]'"
            for at, column in enumerate(columns)
        )
        # MySQL has no NaN.
        cells = ([cell if cell == cell else None for cell in column.cells] for column in columns)
        source = f"JSON_TABLE(%s, '$[*]' COLUMNS ({fields})) AS t"
        rows = json.dumps(list(zip(*cells, strict=True)))
        cursor = self.cursor()
        cursor.execute(f"SELECT {escape_percent(selected)} FROM {source}", [rows])
        return cursor


MYSQL = EngineSpec(
    Dialect(
        "mysql",
        quotes="``",
        bad_name=r"(?s)^$|[\x00\U00010000-\U0010ffff]|[ \t-\r]$|.{65}",
        hexadecimal=True,  # means the same in every sql_mode and client character set
        text="CONVERT({c} USING utf8mb4)",
        exact="CAST({text} AS BINARY)",
        lenient=True,
        lowers_to_ascii="INSTR(CAST(CONCAT_WS('', {texts}) AS BINARY), X'{utf8}')",
        matches="({text}\nREGEXP {pattern})",
        number="IF({key} IN {missing}, NULL, CAST({c} AS DOUBLE))",
        # A BIT is a number, though its text is a byte.
        not_a_number="CHARSET({c}) <> 'binary' AND {text} NOT REGEXP " + NUMBER,
        is_text="CHARSET({c}) <> 'binary'",
        size=16 * 2**20,
    ),
    aliases=("mariadb",),
    grammar=Grammar(series="({union}) AS js", long="({})"),
    adapter=MysqlAdapter,
)
