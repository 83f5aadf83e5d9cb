"""From a URL to a read-only connection that sees one snapshot. No message holds the password."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from id3gen.engines.adapter import Adapter, SentColumn, ServerAdapter
from id3gen.engines.dialects import ADAPTERS, standard_name
from id3gen.engines.urls import SCHEME, without_passwords
from id3gen.errors import Id3genError

T = TypeVar("T")

ADVICE = {
    r"permission denied|command denied": "This user needs the right to SELECT from it.",
    r"lost connection|gone away|(closed|terminating) .*connection|connection .*(closed|lost)": (
        "The connection was lost. Nothing was changed; run the command again."
    ),
}


@dataclass(frozen=True, repr=False)
class Connection:
    """An open database. Failures are Id3genErrors, and Ctrl-C cancels the running query."""

    dialect: str  # as --dialect names it
    adapter: Adapter  # to be called through `wait`
    url: str

    @property
    def scratch(self) -> str:
        """The engine's private folder, which is removed at the end."""
        return self.adapter.scratch

    @property
    def version(self) -> str:
        """The engine's own version text, such as 15.18 or 10.11.19-MariaDB."""
        return str(self.rows(self.adapter.version_query)[0][0])

    def tables(self) -> dict[str, tuple[str, ...]]:
        """The tables and views by name, each with the parts of the name that reaches it."""
        return {
            table: (schema, table) if self.adapter.names_need_schema else (table,)
            for schema, table in self.rows(self.adapter.tables_query)
        }

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        """All the rows of a statement, which is sent as it is: % and : are not placeholders."""
        cursor = self.execute(sql)
        return list(map(tuple, self.wait(cursor.fetchall))) if cursor.description else []

    def columns(self, sql: str) -> Sequence[Any]:
        """A query's whole result, column by column."""
        return self.wait(lambda: self.adapter.columns(sql))

    def execute(self, sql: str, stream: bool = False) -> Any:
        """A cursor to fetch from, through `wait`. With `stream` the rows stay on the server."""
        return self.wait(lambda: self.adapter.execute(sql, stream))

    def select_from(self, selected: str, columns: Sequence[SentColumn]) -> Any:
        """A cursor on a SELECT list, run on the given cells without writing them anywhere."""
        return self.wait(lambda: self.adapter.select_from(selected, columns))

    def wait(self, call: Callable[[], T]) -> T:
        """Call the driver on another thread, since most drivers are deaf to Ctrl-C."""
        with ThreadPoolExecutor(1) as pool:
            try:
                running = pool.submit(call)
                while not wait([running], 0.1).done:  # an endless wait can miss the signal
                    pass
                return running.result()
            except KeyboardInterrupt:
                with suppress(Exception):
                    self.adapter.cancel()
                raise
            except Exception as error:
                raise _failure("The query failed", error, self.url) from None

    def __repr__(self) -> str:
        return f"<Connection to {self.dialect}>"


def dialect_of(data: object) -> str | None:
    """The dialect of a database URL, or of a SQLite or DuckDB file. None for any other data."""
    if not isinstance(data, str | os.PathLike):
        return None
    text = os.fspath(data)
    if scheme := SCHEME.match(text):
        return standard_name(scheme[1])
    if not os.path.isfile(text) or not os.access(text, os.R_OK):
        return None
    with open(text, "rb") as file:
        head = file.read(16)
    return next((name for name, adapter in ADAPTERS.items() if adapter.owns_file(head)), None)


@contextmanager
def connect(url: str | os.PathLike[str]) -> Iterator[Connection]:
    """Open a SQLAlchemy URL or a database file. `sqlite://` and `duckdb://` are empty ones.

    An engine with no adapter of its own gets a transaction that is never committed.
    """
    url, dialect = os.fspath(url), dialect_of(url)
    if dialect is None:
        raise Id3genError(
            "That is neither a SQLite or DuckDB file nor a URL such as postgresql://user@host/name."
        )
    adapter = ADAPTERS.get(dialect, ServerAdapter)
    with ExitStack() as stack:
        try:
            connection = Connection(dialect, adapter(url, stack), url)
        except ImportError as error:
            packages = adapter.packages or error.name
            raise Id3genError(
                f"The driver for {dialect} is not installed. Run: pip install {packages}"
            ) from None
        except Exception as error:
            raise _failure("Cannot open the database", error, url) from None
        for statement in adapter.begin:
            connection.execute(statement)
        yield connection


def _failure(what: str, error: Exception, url: str) -> Id3genError:
    cause = getattr(error, "orig", None) or error
    numbered = len(cause.args) == 2 and isinstance(cause.args[0], int)
    text = str(cause.args[1] if numbered else cause).strip() or "the connection is closed"
    if "sqlalchemy.dialects" in text:
        text = "its scheme is unknown. Use sqlite://, duckdb://, postgresql:// or mysql://"
    elif type(cause) is ValueError or "Could not parse" in text:  # these quote parts of the URL
        text = "the URL is not of the form postgresql://user:password@host:port/name"
    line = without_passwords(text, url).splitlines()[0][:400].rstrip(".")
    advice = [remedy for sign, remedy in ADVICE.items() if re.search(sign, line, re.IGNORECASE)]
    return Id3genError(" ".join([f"{what}: {line}.", *advice[:1]]))
