"""Running a SQL file on an engine. Test rows travel inside the query, so nothing is written."""

import json
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache
from typing import Any

import pyarrow as pa

from id3gen.emit.code.sql import RETURNS
from id3gen.emit.code.sql_header import Header
from id3gen.emit.code.sql_names import column_names, qualified
from id3gen.emit.formats import emit
from id3gen.engines.connection import Connection
from id3gen.engines.dialects import dialect_named
from id3gen.errors import Id3genError
from id3gen.model import Tree
from id3gen.verify import sql_text
from id3gen.verify.comparison import Answer
from id3gen.verify.probes import Row

ROW = "id3gen_row"
TYPES = {
    "sqlite": {str: "TEXT", float: "REAL", int: "INTEGER", bool: "INTEGER"},
    "duckdb": {str: "string", float: "float64", int: "int64", bool: "bool"},  # Arrow's names
    "postgres": {str: "text", float: "float8", int: "bigint", bool: "boolean"},
    "mysql": {str: "TEXT CHARACTER SET utf8mb4", float: "DOUBLE", int: "BIGINT", bool: "BOOLEAN"},
}
# In one query. SQLite limits its parameters and MySQL its bytes; DuckDB plans a long CASE slowly.
CELLS = {"sqlite": 32_000, "duckdb": 5_000_000, "postgres": 500_000, "mysql": 200_000}


class SqlFile:
    def __init__(self, tree: Tree, text: str, header: Header, db: Connection) -> None:
        self.tree, self.text, self.header, self.db = tree, text, header, db
        self.engine, self.version, self.typed = db.dialect, db.version, header.typed
        self.dialect, self.positive = dialect_named(header.dialect), header.positive
        self.names = [*column_names(tree, self.dialect, header.rename, header.quote_names).values()]
        self.outputs = RETURNS[: len(header.columns)] or (header.returns or "label",)
        self.cells = CELLS[db.dialect]
        self.strays = ("12 kg",) if self.dialect.stray else ()  # else the engine itself objects
        self.literals, self.select = sql_text.literals, cache(self._select)
        self.notes: list[str] = []
        if self.dialect.name != db.dialect:
            self.notes.append(f"The file was written for {header.dialect}, not for {db.dialect}.")

    def compiled(self, flat: bool) -> str:
        options = {name: value for name, value in vars(self.header).items() if value is not None}
        del options["fingerprint"], options["columns"]
        if "positive" in options:
            options["positive"] = self.tree.target.labels[options["positive"]]
        return emit(self.tree, "sql", **options, flat=flat)

    def run(self, rows: Sequence[Row]) -> list[Answer]:
        columns = [range(len(rows)), *zip(*rows, strict=True)]
        usual = [int, *(float if c.kind == "number" else str for c in self.tree.columns)]
        # Only DuckDB and PostgreSQL have NaN, and only among doubles.
        kinds = [
            next((type(cell) for cell in cells if cell is not None and cell == cell), kind)
            for cells, kind in zip(columns, usual, strict=True)
        ]
        stored = [
            [c if c == c or (kind is float and self.engine != "mysql") else None for c in cells]
            for cells, kind in zip(columns, kinds, strict=True)
        ]
        cursor = self.db.wait(lambda: self._query(stored, [TYPES[self.engine][k] for k in kinds]))
        found = {row: a for part in self._fetch(cursor, 1) for row, a in zip(*part, strict=True)}
        if found.keys() != {(number,) for number in range(len(rows))}:
            raise Id3genError("It does not give one answer for each row.")
        return [found[number,] for number in range(len(rows))]

    def on_table(self, table: str) -> Iterator[tuple[list[Row], list[Answer]]]:
        """A table's rows in batches, beside the answers that the file gives them there."""
        listed = ", ".join([*self.names, self.select()[0]])
        cursor = self.db.execute(f"SELECT {listed} FROM {self.table(table)}", stream=True)
        return self._fetch(cursor, len(self.names))

    def table(self, name: str) -> str:
        return qualified(dialect_named(self.engine), name, self.header.quote_names)

    def _select(self) -> tuple[str, dict[int, tuple[str, int]]]:
        """The file's answers, then the arm that gives each, as a SELECT list; and those arms."""
        answers, line = sql_text.answers(self.text, self.header)
        traced, arms = sql_text.traced(answers, line)
        if not arms and len(self.tree.rules) > 1 and self.outputs != ("rule",):
            self.notes.append("The arms lack their rule comments, so the check is a weaker one.")
        return f"{answers}, {traced}", arms

    def _query(self, columns: list[list[Any]], types: list[str]) -> Any:
        def escaped(text: str) -> str:
            return text.replace("%", "%%") if self.engine in ("postgres", "mysql") else text

        names, driver = [ROW, *map(escaped, self.names)], self.db.driver
        fields = list(enumerate(zip(names, types, strict=True)))
        parameters: list[Any] = []
        if self.engine == "sqlite":
            listed = ", ".join(f"CAST(column{i + 1} AS {t}) AS {name}" for i, (name, t) in fields)
            values = ", ".join([f"({', '.join('?' * len(names))})"] * len(columns[0]))
            source = f"(SELECT {listed} FROM (VALUES {values}))"
            parameters = [cell for row in zip(*columns, strict=True) for cell in row]
        elif self.engine == "duckdb":
            arrays = {f"c{i}": pa.array(columns[i], t) for i, (_, t) in fields}
            driver.register("id3gen_rows", pa.table(arrays))
            source = f"id3gen_rows AS t ({', '.join(names)})"
        elif self.engine == "postgres":
            source = f"unnest({', '.join(f'%s::{t}[]' for t in types)}) AS t ({', '.join(names)})"
            parameters = columns
        else:
            listed = ", ".join(f"{name} {t} PATH '$[{i}]'" for i, (name, t) in fields)
            source = f"JSON_TABLE(%s, '$[*]' COLUMNS ({listed})) AS t"
            parameters = [json.dumps(list(zip(*columns, strict=True)))]
        cursor = driver if self.engine == "duckdb" else driver.cursor()
        cursor.execute(f"SELECT {ROW}, {escaped(self.select()[0])} FROM {source}", parameters)
        return cursor

    def _fetch(self, cursor: Any, start: int) -> Iterator[tuple[list[Row], list[Answer]]]:
        arms, count = self.select()[1], len(self.outputs)
        named = [each[0].lower() for each in cursor.description[start:]]
        wanted = [name.lower() for name in self.header.columns]
        if len(named) != 2 * count or named[: len(wanted)] != wanted:
            raise Id3genError("It does not give the columns that its header lists.")

        @cache
        def answer(cells: tuple[Any, ...]) -> Answer:
            values = zip(self.outputs, map(_plain, cells), strict=False)
            return Answer(tuple(values), tuple(arms[at] for at in cells[count:] if at in arms))

        while rows := self.db.wait(lambda: cursor.fetchmany(50_000)):
            yield [tuple(map(_plain, r[:start])) for r in rows], [answer(r[start:]) for r in rows]


def _plain(value: Any) -> Any:
    """A driver's value as one that JSON can hold."""
    if isinstance(value, Decimal):
        return int(value) if re.fullmatch(r"-?\d+", str(value)) else float(value)
    return value if value is None or isinstance(value, str | int | float) else str(value)
