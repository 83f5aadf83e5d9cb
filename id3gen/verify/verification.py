"""Whether a generated file answers as its model does, found by running it."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from id3gen.audit.text import show
from id3gen.emit.code.sql_header import read_header
from id3gen.engines.connection import connect, dialect_of
from id3gen.errors import Id3genError
from id3gen.model import Rule, Tree, saved
from id3gen.model.cells import text_of
from id3gen.options import ReadOptions
from id3gen.predict.routing import route
from id3gen.schema.conform import conform, conform_loosely, locate
from id3gen.sources.load import batches
from id3gen.sources.sheet import Sheet
from id3gen.verify.comparison import Comparison, Difference, Outcome
from id3gen.verify.probes import Probes, Row, Rows
from id3gen.verify.run_python import PythonFile
from id3gen.verify.run_sql import TYPES, SqlFile

File = PythonFile | SqlFile
PLACES = 20_000  # literals × rules × columns: how far a much edited file is followed


@dataclass(frozen=True)
class Trial:
    source: str
    rows: int
    differing: int


@dataclass(frozen=True, repr=False)
class Verification:
    passed: bool
    id3gen: str
    fingerprint: str
    rules: int
    model_sha256: str
    file: str
    file_sha256: str
    engine: str
    engine_version: str
    compared: tuple[str, ...]
    rows: int
    differing: int
    trials: tuple[Trial, ...]
    differences: tuple[Difference, ...]
    error: str | None  # why the file could not be run to the end
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return show("verify", self.to_dict())


def verify(
    tree: Tree,
    file: str | Path,
    *,
    db: str | None = None,
    data: Any = None,
    table: str | None = None,
    reading: ReadOptions | None = None,
) -> Verification:
    """Execute a .py or .sql file, and compare its answers with the model's."""
    path, reading = Path(file), reading or ReadOptions()
    try:
        source = path.read_bytes()
    except OSError as error:
        raise Id3genError(f"Cannot read {path}: {error.strerror}.") from error
    with ExitStack() as stack:
        subject = _open(tree, path, source, db, table, stack)
        tally = Comparison(tree, subject.positive)
        _try_derived(tree, subject, tally)
        for sheet in () if data is None else batches(data, reading):
            rules = _predicted(tree, subject, sheet)
            tally.add("your data", _outcomes(subject, _as_they_are(tree, subject, sheet), rules))
        if table is not None and isinstance(subject, SqlFile):
            tally.rows[f"table {table}"] = 0  # listed even if it is empty
            tally.add(f"table {table}", _in_place(tree, subject, table, reading))
    return Verification(
        tally.passed,
        version("id3gen"),
        tree.fingerprint,
        len(tree.rules),
        hashlib.sha256(saved.dumps(tree).encode()).hexdigest(),
        path.name,
        hashlib.sha256(source).hexdigest(),
        subject.engine,
        subject.version,
        tuple(tally.compared),
        tally.rows.total(),
        tally.differing.total(),
        tuple(Trial(name, count, tally.differing[name]) for name, count in tally.rows.items()),
        tuple(sorted(tally.differences.values(), key=lambda each: each.model == each.file)),
        tally.error,
        tuple(dict.fromkeys(subject.notes)),
    )


def _open(
    tree: Tree, path: Path, source: bytes, db: str | None, table: str | None, stack: ExitStack
) -> File:
    suffix = path.suffix.lower()
    if suffix not in (".py", ".sql"):
        raise Id3genError(f"verify runs .py and .sql files, and {path.name} is neither.")
    if suffix == ".py":
        if db is not None or table is not None:
            raise Id3genError("--db and --table are for SQL. To add rows, give --data FILE.")
        return PythonFile(tree, path.name, source)
    text = source.decode("utf-8-sig", "replace")
    header = read_header(text)
    if db is None and table is not None:
        raise Id3genError("--table needs the database that holds it: add --db URL.")
    if db is None and header.dialect in ("postgres", "mysql"):
        raise Id3genError(f"{path.name} is for {header.dialect}. Say where to run it: --db URL.")
    if (engine := header.dialect if db is None else dialect_of(db)) and engine not in TYPES:
        raise Id3genError(f"verify cannot run SQL on {engine}, only on {', '.join(TYPES)}.")
    file = SqlFile(tree, text, header, stack.enter_context(connect(db or f"{engine}://")))
    if table is not None:  # a wrong name is the user's mistake, not the file's
        file.db.rows(f"SELECT 1 FROM {file.table(table)} WHERE 1 = 0")
    return file


def _try_derived(tree: Tree, file: File, tally: Comparison) -> None:
    rows = Rows(tree)
    forms = {"typed": Probes.typed} | ({} if file.typed else {"text": Probes.text})
    if file.engine == "python" or any(each.coded for each in rows.probes):
        forms["native"] = Probes.native

    def trial(source: str, cases: list[Row]) -> None:
        if file.engine == "postgres":  # which cannot hold a NUL
            cases = [r for r in cases if not any("\0" in c for c in r if isinstance(c, str))]
        for name, form in forms.items():
            stored = rows.stored(form, cases)
            tally.add(f"{source} ({name})", _outcomes(file, stored, rows.rules(stored)))

    if tree.fingerprint not in file.text:
        file.notes.append("The file does not carry this model's fingerprint.")
    trial("the rules", list(rows.edges()))
    if not file.typed:
        strays = list(rows.unreadable(file.strays))
        tally.add("text that is no number", _outcomes(file, strays, [None] * len(strays)))
    if tally.passed and (literals := _edited_literals(tree, file)):
        trial("edited literals", list(rows.holding(literals)))


def _edited_literals(tree: Tree, file: File) -> list[str | float]:
    """The literals that the file has gained or lost, beside one fresh from the compiler.

    No row derived from the rules would find an exception made for a value that they never name.
    """
    changes = []
    for flat in (False, True):
        with suppress(ValueError, LookupError, RecursionError):  # too large, or another's header
            if (text := file.compiled(flat)) == file.text.replace("\r\n", "\n"):
                return []
            own, fresh = Counter(file.literals(file.text)), Counter(file.literals(text))
            changes.append([*(own - fresh), *(fresh - own)])
    file.notes.append("The file's text is not what compile writes for this model.")
    edited = min(changes, key=len, default=[])
    most = 2 + PLACES // (len(tree.rules) * len(tree.columns) + 1)
    if len(edited) > most or not changes:
        file.notes.append("Not all of the literals that differ could be tried.")
    return edited[:most]


def _outcomes(file: File, rows: Sequence[Row], rules: Sequence[Rule | None]) -> Iterator[Outcome]:
    size = file.cells // (len(file.tree.columns) + 1)
    parts = (file.run(rows[at : at + size]) for at in range(0, len(rows), size))
    return zip(rows, rules, (answer for part in parts for answer in part), strict=True)


def _as_they_are(tree: Tree, file: File, sheet: Sheet) -> list[Row]:
    columns = []
    for column, name in zip(tree.columns, locate(sheet, list(tree.column)), strict=True):
        cells = sheet.cells[name].to_pylist()
        if file.typed and column.kind == "number":  # such SQL is not meant for text
            cells = conform(sheet, [column])[column.name].tolist()
        columns.append([c if isinstance(c, int | float | None) else text_of(c) for c in cells])
    return list(zip(*columns, strict=True)) or [()] * sheet.cells.num_rows


def _in_place(tree: Tree, file: SqlFile, table: str, reading: ReadOptions) -> Iterator[Outcome]:
    for rows, answers in file.on_table(table):
        columns = dict(zip(tree.column, map(list, zip(*rows, strict=True)), strict=True))
        sheet = next(batches(columns or {"none": [0] * len(rows)}, reading))
        yield from zip(rows, _predicted(tree, file, sheet), answers, strict=True)


def _predicted(tree: Tree, file: File, sheet: Sheet) -> list[Rule]:
    """The rules that `predict` gives a user's rows."""
    cells, notes = conform_loosely(sheet, tree.columns)
    file.notes += notes
    return [tree.rules[at] for at in route(tree, cells, sheet.cells.num_rows)]
