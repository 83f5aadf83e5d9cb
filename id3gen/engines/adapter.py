"""What an engine's file supplies so that id3gen can connect to it.

Emitting SQL loads these files for their dialects, so Arrow and drivers are imported where used.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from id3gen.engines.urls import with_password_escaped

if TYPE_CHECKING:
    import pyarrow as pa

Description = Sequence[Sequence[Any]]  # of a DB-API cursor
LISTED_TABLES = "SELECT table_schema, table_name FROM information_schema.tables"


class SentColumn(NamedTuple):
    """A column of rows that travel inside a query."""

    name: str  # as SQL
    kind: type  # str, float, int or bool
    cells: Sequence[Any]


class Adapter:
    """A driver's open connection. Its calls block, and raise the driver's own errors.

    The defaults are those of the DB-API. `Connection` adds Ctrl-C and clear messages.
    """

    embedded: ClassVar[bool] = False  # whether it runs in this process, and needs no server
    packages: ClassVar[str | None] = None  # for pip to install
    begin: ClassVar[tuple[str, ...]] = ()  # starts a read-only transaction on one snapshot
    version_query: ClassVar[str]
    tables_query: ClassVar[str]  # gives each table's schema and name
    names_need_schema: ClassVar[bool] = False
    casts: ClassVar[Mapping[str, str]] = {}  # to fetch a column as an Arrow type, by its name
    cells_per_query: ClassVar[int]  # the most to give `select_from`

    driver: Any  # the DB-API connection
    scratch = ""  # a private folder, if the engine has one

    def __init__(self, url: str, stack: ExitStack) -> None:
        """Connect, and leave on the stack whatever must be closed."""
        raise NotImplementedError

    @staticmethod
    def owns_file(head: bytes) -> bool:
        """Whether a file that starts with these 16 bytes is a database of this engine."""
        return False

    def cancel(self) -> None:
        """Stop the running query, from another thread."""
        self.driver.cancel()

    def cursor(self, stream: bool = False) -> Any:
        """With `stream`, the rows stay on the server until they are fetched."""
        return self.driver.cursor()

    def execute(self, sql: str, stream: bool = False) -> Any:
        cursor = self.cursor(stream)
        cursor.execute(sql)
        return cursor

    def columns(self, sql: str) -> Sequence[Any]:
        """A query's whole result, column by column."""
        cursor = self.execute(sql)
        return list(zip(*cursor.fetchall(), strict=True)) or [()] * len(cursor.description)

    def batches(self, sql: str, size: int) -> Iterator[Sequence[Any]]:
        """A query's result, `size` rows at a time. A column is a tuple or an Arrow array."""
        cursor = self.execute(sql, stream=True)
        while rows := cursor.fetchmany(size):
            yield list(zip(*rows, strict=True))

    def field(self, name: str, code: Any) -> str:
        """SQL for a column's cells, given its quoted name and the driver's code for its type."""
        return name

    def column_types(
        self, rows: str, fields: Sequence[str], description: Description
    ) -> list[pa.DataType]:
        """The Arrow type in which to read each of `SELECT fields FROM rows`."""
        raise NotImplementedError

    def select_from(self, selected: str, columns: Sequence[SentColumn]) -> Any:
        """A cursor on a SELECT list, run on the given cells without writing them anywhere."""
        raise NotImplementedError


class ServerAdapter(Adapter):
    """An engine that SQLAlchemy reaches, and whose columns declare their types."""

    scheme: ClassVar[str | None] = None  # which picks SQLAlchemy's driver
    # By the driver's type code. All other types are read as the text that generated SQL compares.
    arrow_types: ClassVar[Mapping[int, str]]
    decimal_code: ClassVar[int]

    def __init__(self, url: str, stack: ExitStack) -> None:
        import sqlalchemy

        address = sqlalchemy.make_url(with_password_escaped(url))
        address = address.set(drivername=self.scheme or address.drivername)
        self.server = sqlalchemy.create_engine(address, poolclass=sqlalchemy.NullPool)
        pooled = self.server.raw_connection()
        # This closes without a rollback, which a lost connection cannot take.
        stack.callback(pooled.invalidate)
        self.driver = pooled.driver_connection

    def column_types(
        self, rows: str, fields: Sequence[str], description: Description
    ) -> list[pa.DataType]:
        import pyarrow as pa

        types = []
        for _, code, _, _, digits, scale, *_ in description:
            if code != self.decimal_code:
                types.append(pa.type_for_alias(self.arrow_types.get(code, "string")))
            elif digits and 0 <= scale <= digits <= 38:
                types.append(pa.decimal128(38, scale))
            else:
                types.append(pa.float64())
        return types


def escape_percent(sql: str) -> str:
    """For a driver that takes % for a placeholder, once a query has parameters."""
    return sql.replace("%", "%%")
