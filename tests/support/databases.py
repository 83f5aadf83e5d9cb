"""An empty database on each real engine. `.ci/with-databases` starts the two servers."""

import os
import sqlite3
import uuid
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

EMBEDDED = ["sqlite", "duckdb"]
SERVERS = [pytest.param(name, marks=pytest.mark.server) for name in ("postgres", "mysql")]
ENGINES = [*EMBEDDED, *SERVERS]  # for pytest.mark.parametrize; the names are those of dialects


@dataclass(frozen=True)
class Database:
    """No connection stays open between calls, since DuckDB locks its file."""

    dialect: str
    url: str

    @contextmanager
    def connect(self):
        """The driver's own connection, which commits each statement."""
        path = self.url.partition(":///")[2]
        if self.dialect == "sqlite":
            connection = sqlite3.connect(path, isolation_level=None)
        elif self.dialect == "duckdb":
            import duckdb

            connection = duckdb.connect(path)
        else:
            from sqlalchemy import NullPool, create_engine

            engine = create_engine(self.url, poolclass=NullPool, isolation_level="AUTOCOMMIT")
            connection = engine.raw_connection()
        with closing(connection):
            yield connection

    def run(self, *statements):
        """Run statements exactly as written, and return the rows of the last."""
        with self.connect() as connection:
            cursor = connection.cursor()
            for statement in statements:
                cursor.execute(statement)
            return [tuple(row) for row in cursor.fetchall()] if cursor.description else []

    def create(self, table, columns, rows):
        """Create and fill a table. `columns` maps each name, which is quoted, to its SQL type."""
        quote = "`" if self.dialect == "mysql" else '"'
        listed = (f"{quote}{n.replace(quote, quote * 2)}{quote} {t}" for n, t in columns.items())
        marks = ", ".join(["?" if self.dialect in EMBEDDED else "%s"] * len(columns))
        with self.connect() as connection:
            cursor = connection.cursor()
            cursor.execute(f"CREATE TABLE {table} ({', '.join(listed)})")
            cursor.execute("BEGIN")
            if rows := [tuple(row) for row in rows]:
                cursor.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
            cursor.execute("COMMIT")


@contextmanager
def database(dialect, folder):
    """A new database: a file in `folder`, or one on a server, which is dropped afterwards."""
    name = f"test_{uuid.uuid4().hex[:12]}"
    if dialect in EMBEDDED:
        made = Database(dialect, f"{dialect}:///{Path(folder, name)}.{dialect}")
        made.run("CREATE TABLE first (x INTEGER)", "DROP TABLE first")  # so that the file exists
        yield made
        return
    variable = f"ID3GEN_TEST_{dialect.upper()}"
    if variable not in os.environ:
        pytest.fail(f"{variable} is not set. Run: .ci/with-databases pytest -m server")
    server = Database(dialect, os.environ[variable])
    server.run(f"CREATE DATABASE {name}")
    try:
        yield Database(dialect, server.url.replace("/id3gen?", f"/{name}?"))
    finally:
        force = " WITH (FORCE)" if dialect == "postgres" else ""
        server.run(f"DROP DATABASE {name}{force}")
