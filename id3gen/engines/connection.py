"""From a URL to a read-only connection that sees one snapshot. No message holds the password."""

import importlib
import os
import re
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote, unquote

from id3gen.errors import Id3genError
from id3gen.sources.files import path_in

T = TypeVar("T")

SCHEME = re.compile(r"([a-z][\w:.-]+)(\+\w+)?://", re.IGNORECASE)
DIALECTS = {"postgresql": "postgres", "mariadb": "mysql"}  # where the scheme is not its name
DRIVERS = {"postgres": "postgresql+psycopg", "mysql": "mysql+pymysql"}
PACKAGES = {
    "duckdb": "duckdb",
    "postgres": 'sqlalchemy "psycopg[binary]"',
    "mysql": "sqlalchemy pymysql",
}
BEGIN = {
    "sqlite": ("BEGIN",),
    "duckdb": ("SET enable_progress_bar = false", "BEGIN"),
    "postgres": (
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY",
        "SET LOCAL jit = off",  # compiling a long CASE takes far longer than running it
        "SET LOCAL extra_float_digits = 3",
    ),
    "mysql": (
        "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
        "START TRANSACTION WITH CONSISTENT SNAPSHOT",
    ),
}
VERSION = {
    "sqlite": "SELECT sqlite_version()",
    "duckdb": "SELECT ltrim(version(), 'v')",
    "postgres": "SHOW server_version",
    "mysql": "SELECT version()",
}
DUCKDB_MEMORY = "1GB"  # past this, it works on disk
ADVICE = {
    r"permission denied|command denied": "This user needs the right to SELECT from it.",
    r"lost connection|gone away|(closed|terminating) .*connection|connection .*(closed|lost)": (
        "The connection was lost. Nothing was changed; run the command again."
    ),
}


@dataclass
class Connection:
    """An open database. Failures are Id3genErrors, and Ctrl-C cancels the running query."""

    dialect: str  # as --dialect names it
    driver: Any  # the DB-API connection
    cancel: Callable[[], object]
    url: str = ""
    scratch: str = ""  # DuckDB's private folder, removed at the end

    @property
    def version(self) -> str:
        """The engine's own version text, such as 15.18 or 10.11.19-MariaDB."""
        return str(self.rows(VERSION[self.dialect])[0][0]) if self.dialect in VERSION else ""

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        """All the rows of a statement, which is sent as it is: % and : are not placeholders."""
        cursor = self.execute(sql)
        return list(map(tuple, self.wait(cursor.fetchall))) if cursor.description else []

    def execute(self, sql: str, stream: bool = False) -> Any:
        """A cursor to fetch from, through `wait`. With `stream` the rows stay on the server."""

        def start() -> Any:
            if self.dialect == "duckdb":  # its cursors are connections, with their own snapshots
                cursor = self.driver
            elif stream and self.dialect == "postgres":
                cursor = self.driver.cursor("id3gen")
            elif stream and self.dialect == "mysql":
                cursor = self.driver.cursor(importlib.import_module("pymysql.cursors").SSCursor)
            else:
                cursor = self.driver.cursor()
            cursor.execute(sql)
            return cursor

        return self.wait(start)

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
                    self.cancel()
                raise
            except Exception as error:
                raise _failure("The query failed", error, self.url) from None

    def __repr__(self) -> str:
        return f"<Connection to {self.dialect}>"


def dialect_of(data: object) -> str | None:
    """The dialect of a database URL, or of a SQLite or DuckDB file. None for any other data."""
    if not isinstance(data, str | os.PathLike):
        return None
    if scheme := SCHEME.match(text := os.fspath(data)):
        return DIALECTS.get(scheme[1].lower(), scheme[1].lower())
    if not os.path.isfile(text) or not os.access(text, os.R_OK):
        return None
    with open(text, "rb") as file:
        head = file.read(16)
    if head == b"SQLite format 3\0":
        return "sqlite"
    return "duckdb" if head[8:12] == b"DUCK" and head.endswith(b"\0\0") else None


@contextmanager
def connect(url: str | os.PathLike[str]) -> Iterator[Connection]:
    """Open a SQLAlchemy URL or a database file. `sqlite://` and `duckdb://` are empty ones.

    Engines other than the four in BEGIN get a transaction that is never committed.
    """
    url, dialect = os.fspath(url), dialect_of(url)
    if dialect is None:
        raise Id3genError(
            "That is neither a SQLite or DuckDB file nor a URL such as postgresql://user@host/name."
        )
    opener = {"sqlite": _sqlite, "duckdb": _duckdb}.get(dialect, _server)
    with ExitStack() as stack:
        try:
            connection = opener(dialect, url, stack)
        except ImportError as error:
            packages = PACKAGES.get(dialect, error.name)
            raise Id3genError(
                f"The driver for {dialect} is not installed. Run: pip install {packages}"
            ) from None
        except Exception as error:
            raise _failure("Cannot open the database", error, url) from None
        for statement in BEGIN.get(dialect, ()):
            connection.execute(statement)
        yield connection


def _file(url: str) -> Path | None:
    name = path_in(url) if SCHEME.match(url) else url
    if name in ("", ":memory:"):
        return None
    if not os.path.isfile(name):
        raise FileNotFoundError(f"there is no file {name} (an absolute path takes four slashes)")
    return Path(name).resolve()


def _sqlite(dialect: str, url: str, stack: ExitStack) -> Connection:
    name = f"{path.as_uri()}?mode=ro" if (path := _file(url)) else ":memory:"
    driver = sqlite3.connect(name, uri=True, isolation_level=None, check_same_thread=False)
    stack.callback(driver.close)
    driver.text_factory = partial(str, errors="replace")  # SQLite lets any bytes pass for text
    return Connection(dialect, driver, driver.interrupt)


def _duckdb(dialect: str, url: str, stack: ExitStack) -> Connection:
    import duckdb

    scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="id3gen-"))
    settings = {"memory_limit": DUCKDB_MEMORY, "temp_directory": scratch}
    driver = duckdb.connect(config={**settings, "autoinstall_known_extensions": False})
    stack.callback(driver.close)
    if path := _file(url):  # attached, so that other connections keep their own settings
        name = str(path).replace("'", "''")
        driver.execute(f"ATTACH '{name}' AS source (READ_ONLY); USE source")
    return Connection(dialect, driver, driver.interrupt, scratch=scratch)


def _server(dialect: str, url: str, stack: ExitStack) -> Connection:
    import sqlalchemy

    for password in _passwords(url)[:1]:  # a bare @ would push the rest into the host's name
        url = url.replace(f":{password}@", f":{quote(unquote(password), safe='')}@", 1)
    address = sqlalchemy.make_url(url)
    address = address.set(drivername=DRIVERS.get(dialect, address.drivername))
    engine = sqlalchemy.create_engine(address, poolclass=sqlalchemy.NullPool)
    pooled = engine.raw_connection()
    stack.callback(pooled.invalidate)  # closes without a rollback, which a dead line cannot take
    driver: Any = pooled.driver_connection

    def cancel() -> None:
        if dialect != "mysql":
            return driver.cancel()  # type: ignore[no-any-return]
        with engine.connect() as second:
            second.exec_driver_sql(f"KILL QUERY {driver.thread_id()}")

    return Connection(dialect, driver, cancel, url)


def _passwords(url: str) -> list[str]:
    login = re.findall(r"://[^:/]*:(?!\d+/[^@]*\?)(.+)@", url, re.DOTALL)
    return [*login, *re.findall(r"(?i)(?:password|passwd|pwd)(?:=|%3D)([^&;]+)", url)]


def _failure(what: str, error: Exception, url: str) -> Id3genError:
    cause = getattr(error, "orig", None) or error
    numbered = len(cause.args) == 2 and isinstance(cause.args[0], int)
    text = str(cause.args[1] if numbered else cause).strip() or "the connection is closed"
    if "sqlalchemy.dialects" in text:
        text = "its scheme is unknown. Use sqlite://, duckdb://, postgresql:// or mysql://"
    elif type(cause) is ValueError or "Could not parse" in text:  # these quote parts of the URL
        text = "the URL is not of the form postgresql://user:password@host:port/name"
    for password in _passwords(url):
        for form in (password, unquote(password)):
            text = re.sub(rf"(?<!\w){re.escape(form)}(?!\w)", "***", text)
    line = text.splitlines()[0][:400].rstrip(".")
    advice = [remedy for sign, remedy in ADVICE.items() if re.search(sign, line, re.IGNORECASE)]
    return Id3genError(" ".join([f"{what}: {line}.", *advice[:1]]))
