"""PostgreSQL, through psycopg."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from id3gen.engines import keywords
from id3gen.engines.adapter import SentColumn, ServerAdapter, escape_percent
from id3gen.engines.spec import EngineSpec, Grammar
from id3gen.engines.syntax import Dialect

MONEY = 790  # a type code
SENT_TYPES = {str: "text", float: "float8", int: "bigint", bool: "boolean"}


def _or_infinite(finite: str, largest: int) -> str:
    """SQL for a moment as a number, with the largest numbers standing for the infinities."""
    ends = f"WHEN 'infinity' THEN {largest} WHEN '-infinity' THEN {-largest}"
    return f"CASE {{0}} {ends} ELSE {finite} END"


class PostgresAdapter(ServerAdapter):
    scheme = "postgresql+psycopg"
    packages = 'sqlalchemy "psycopg[binary]"'
    begin = (
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY",
        "SET LOCAL jit = off",  # compiling a long CASE takes far longer than running it
        "SET LOCAL extra_float_digits = 3",
    )
    version_query = "SHOW server_version"
    # information_schema would hide materialized views, and tables that this user may not read.
    tables_query = (
        "SELECT CAST(CAST(relnamespace AS regnamespace) AS text), relname FROM pg_class "
        "WHERE relkind IN ('r', 'v', 'm', 'f', 'p') AND pg_table_is_visible(oid) "
        "AND CAST(CAST(relnamespace AS regnamespace) AS text) <> 'pg_catalog'"
    )
    arrow_types: ClassVar[Mapping[int, str]] = {
        16: "bool",
        **dict.fromkeys((20, 21, 23), "int64"),
        **dict.fromkeys((700, 701), "double"),
        MONEY: "large_string",  # as $1,200.00, since no cast makes a double of it
        1082: "date32",
        1114: "timestamp[us]",
    }
    decimal_code = 1700
    casts: ClassVar[Mapping[str, str]] = {
        "string": "CAST({} AS text)",
        "double": "CAST({} AS double precision)",
        # As Arrow counts them, since the driver refuses infinity and years past 9999.
        "date32[day]": _or_infinite("{0} - DATE '1970-01-01'", 2**31 - 1),
        "timestamp[us]": _or_infinite("CAST(extract(epoch FROM {0}) * 1e6 AS bigint)", 2**63 - 1),
    }
    cells_per_query = 500_000

    def cursor(self, stream: bool = False) -> Any:
        return self.driver.cursor("id3gen") if stream else self.driver.cursor()

    def field(self, name: str, code: Any) -> str:
        return f"CAST({name} AS text)" if code == MONEY else name

    def select_from(self, selected: str, columns: Sequence[SentColumn]) -> Any:
        arrays = ", ".join(f"%s::{SENT_TYPES[column.kind]}[]" for column in columns)
        names = ", ".join(escape_percent(column.name) for column in columns)
        sql = f"SELECT {escape_percent(selected)} FROM unnest({arrays}) AS t ({names})"
        return self.cursor().execute(sql, [list(column.cells) for column in columns])


POSTGRES = EngineSpec(
    Dialect(
        "postgres",
        reserved=keywords.POSTGRES,
        folds="lower",
        name_bytes=63,
        backslashes=True,
        escaped_prefix="E",
        nul=False,
        text="{c}::text",
        exact='{text} COLLATE "C"',
        lower='LOWER({} COLLATE "C")',  # which lowers only ASCII, in any locale
        translates=True,
        matches="{text}\n~ {pattern}",
        double="{c}::float8",
        number="NULLIF({filled}::float8, 'NaN')",
        is_text="pg_typeof({c}) IN ('text', 'varchar', 'bpchar', 'money')",
        nan=("{c} = 'NaN'::float8", "{c} <> 'NaN'::float8"),
    ),
    aliases=("postgresql",),
    grammar=Grammar(fence=" OFFSET 0", without_nan="NULLIF({}, 'NaN')", matches="{c} ~ {pattern}"),
    adapter=PostgresAdapter,
)
