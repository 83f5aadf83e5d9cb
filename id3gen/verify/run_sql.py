"""Running a SQL file on an engine. Test rows travel inside the query, so nothing is written."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import cache, cached_property
from typing import Any

from id3gen.emit.code.sql import RETURNS
from id3gen.emit.code.sql_header import Header, read_header
from id3gen.emit.code.sql_names import column_names, qualified
from id3gen.emit.formats import emit
from id3gen.engines.adapter import SentColumn
from id3gen.engines.connection import Connection, connect, dialect_of
from id3gen.engines.dialects import ADAPTERS, DIALECTS, dialect_named
from id3gen.errors import Id3genError
from id3gen.sources.database import OpenTable, described
from id3gen.sources.sheet import Sheet
from id3gen.verify import sql_text
from id3gen.verify.probes import Cell, Row
from id3gen.verify.runner import NOT_A_NUMBER, Answer, Job, Runner

ROW_NUMBER = "id3gen_row"
FETCHED_ROWS = 50_000  # at a time


@contextmanager
def open_sql(job: Job) -> Iterator[Runner]:
    header = read_header(job.text)
    with connect(_url(job, header)) as db:
        runner = SqlRunner(job, header, db)
        if job.table is not None:  # a wrong name is the user's mistake, not the file's
            db.rows(f"SELECT 1 FROM {runner.table_sql(job.table)} WHERE 1 = 0")
        yield runner


def _url(job: Job, header: Header) -> str:
    """Where to run a file: on the database given, or on an empty one of an embedded engine."""
    if job.db is None and job.table is not None:
        raise Id3genError("--table needs the database that holds it: add --db URL.")
    engine = header.dialect if job.db is None else dialect_of(job.db)
    if engine and engine not in ADAPTERS:
        raise Id3genError(f"verify cannot run SQL on {engine}, only on {', '.join(ADAPTERS)}.")
    if job.db is None and engine and not ADAPTERS[engine].embedded:
        raise Id3genError(f"{job.name} is for {engine}. Say where to run it: --db URL.")
    return job.db or f"{engine}://"


class SqlRunner(Runner):
    takes_objects = False

    def __init__(self, job: Job, header: Header, db: Connection) -> None:
        self.job, self.header, self.db = job, header, db
        self.engine, self.version = db.dialect, db.version
        self.batch_cells = db.adapter.cells_per_query
        self.takes_nul = DIALECTS[db.dialect].nul
        self.typed, self.positive = header.typed, header.positive
        dialect = dialect_named(header.dialect)
        self.names = [*column_names(job.model, dialect, header.rename, header.quote_names).values()]
        self.outputs = RETURNS[: len(header.columns)] or (header.returns or "label",)
        self.not_numbers = (
            (NOT_A_NUMBER,) if dialect.not_a_number else ()
        )  # else the engine objects
        self.lowers_unicode = bool(dialect.lowers_to_ascii)
        self.notes = []
        if dialect.name != db.dialect:
            self.notes.append(f"The file was written for {header.dialect}, not for {db.dialect}.")

    def compiled(self, flat: bool) -> str:
        options = {name: value for name, value in vars(self.header).items() if value is not None}
        del options["fingerprint"], options["columns"]
        if not self.job.model.has_evidence and self.outputs[0] in ("confidence", "probability"):
            options["returns"] = "rule"  # which makes the same tests
        if not self.job.model.has_evidence and self.job.model.training.positive is None:
            options.pop("positive", None)
        if "positive" in options:
            options["positive"] = self.job.model.target.labels[options["positive"]]
        return emit(self.job.model, "sql", **options, flat=flat)

    def literals(self, text: str) -> list[str | float]:
        return sql_text.literals(text)

    def run(self, rows: Sequence[Row]) -> list[Answer]:
        sent = [SentColumn(ROW_NUMBER, int, range(len(rows)))]
        columns = zip(self.job.model.columns, self.names, zip(*rows, strict=True), strict=True)
        for column, name, cells in columns:
            sent.append(_sent_column(name, cells, float if column.kind == "number" else str))
        selected, _ = self._select_list
        cursor = self.db.select_from(f"{ROW_NUMBER}, {selected}", sent)
        found: dict[Row, Answer] = {}
        for numbers, answers in self._fetch(cursor, inputs=1):
            found.update(zip(numbers, answers, strict=True))
        if found.keys() != {(number,) for number in range(len(rows))}:
            raise Id3genError("It does not give one answer for each row.")
        return [found[number,] for number in range(len(rows))]

    def run_on_table(self, table: str) -> Iterator[tuple[Sheet, list[Answer]]]:
        """The cells are fetched as the reader does it: a driver spells some otherwise."""
        source, model = self.table_sql(table), self.job.model
        names = self.names or ["1"]  # a sheet with no columns has no rows
        fetched = OpenTable(self.db, described(self.db, source, names).with_dates_as_text())
        selected, _ = self._select_list
        sql = f"SELECT {fetched.select_list}, {selected} FROM {source}"
        cursor = self.db.execute(sql, stream=True)
        for rows, answers in self._fetch(cursor, inputs=len(names)):
            cells = fetched.sheet_of(list(zip(*rows, strict=True))).cells
            yield Sheet(cells.rename_columns(list(model.column) or [ROW_NUMBER])), answers

    def table_sql(self, name: str) -> str:
        return qualified(DIALECTS[self.engine], name, self.header.quote_names)

    @cached_property
    def _select_list(self) -> tuple[str, dict[int, tuple[str, int]]]:
        """The file's answers, then the arm that gives each, as a SELECT list; and those arms."""
        answers, line = sql_text.answers(self.job.text, self.header)
        traced, arms = sql_text.traced(answers, line)
        if not arms and len(self.job.model.rules) > 1 and self.outputs != ("rule",):
            self.notes.append("The arms lack their rule comments, so the check is a weaker one.")
        return f"{answers}, {traced}", arms

    def _fetch(self, cursor: Any, inputs: int) -> Iterator[tuple[list[Row], list[Answer]]]:
        """Batches of a result, each row split into its first `inputs` cells and its answer."""
        arms, count = self._select_list[1], len(self.outputs)
        named = [field[0].lower() for field in cursor.description[inputs:]]
        wanted = [name.lower() for name in self.header.columns]
        if len(named) != 2 * count or named[: len(wanted)] != wanted:
            raise Id3genError("It does not give the columns that its header lists.")

        @cache
        def answer(cells: tuple[Any, ...]) -> Answer:
            values = zip(self.outputs, map(_plain, cells), strict=False)
            return Answer(tuple(values), tuple(arms[at] for at in cells[count:] if at in arms))

        while rows := self.db.wait(lambda: cursor.fetchmany(FETCHED_ROWS)):
            yield [row[:inputs] for row in rows], [answer(row[inputs:]) for row in rows]


def _sent_column(name: str, cells: Sequence[Cell], usual: type) -> SentColumn:
    """Cells with the type of the first that is not missing. Only doubles can hold NaN."""
    kind = next((type(cell) for cell in cells if cell is not None and cell == cell), usual)
    if kind is not float:
        cells = [cell if cell == cell else None for cell in cells]
    return SentColumn(name, kind, cells)


def _plain(value: Any) -> Any:
    """A driver's value as one that JSON can hold."""
    if isinstance(value, Decimal):
        return int(value) if re.fullmatch(r"-?\d+", str(value)) else float(value)
    return value if value is None or isinstance(value, str | int | float) else str(value)
