"""The rows on which a file is tried: derived from the rules, from a user's data, or in a table."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any

from id3gen.model import Rule
from id3gen.model.cells import text_of
from id3gen.options import ReadOptions
from id3gen.predict.routing import route
from id3gen.schema.conform import conform, conform_with_notes, locate
from id3gen.sources.arrow import python_values
from id3gen.sources.load import batches
from id3gen.sources.sheet import Sheet
from id3gen.verify.comparison import AnswerComparison, Result
from id3gen.verify.probe_rows import ProbeRows
from id3gen.verify.probes import Probes, Row
from id3gen.verify.runner import Runner

MAX_EDIT_TRIALS = 20_000  # literals × rules × columns: how far a much edited file is followed


def try_derived_rows(runner: Runner, comparison: AnswerComparison) -> None:
    """Try the edges of the rules, in every kind of table that the file takes."""
    model = runner.job.model
    rows = ProbeRows(model, is_clean=runner.typed, lowers_unicode=runner.lowers_unicode)
    forms = {"typed": Probes.typed}
    if not runner.typed:
        forms["text"] = Probes.text
    if runner.takes_objects or any(probes.coded for probes in rows.probes):
        forms["native"] = Probes.native

    def try_in_every_form(source: str, cases: list[Row]) -> None:
        if not runner.takes_nul:
            cases = [row for row in cases if not _has_nul(row)]
        for name, form in forms.items():
            stored = rows.stored(form, cases)
            comparison.add(f"{source} ({name})", _results(runner, stored, rows.rules(stored)))

    if model.fingerprint not in runner.job.text:
        runner.notes.append("The file does not carry this model's fingerprint.")
    try_in_every_form("the rules", list(rows.edges()))
    if not runner.typed:
        unreadable = list(rows.unreadable(runner.not_numbers))
        no_rules = [None] * len(unreadable)
        comparison.add("text that is no number", _results(runner, unreadable, no_rules))
    if comparison.passed and (literals := _edited_literals(runner, comparison.uncompared)):
        try_in_every_form("edited literals", list(rows.holding(literals)))


def try_data(runner: Runner, comparison: AnswerComparison, data: Any, reading: ReadOptions) -> None:
    """Try a user's rows, given to the file as they are."""
    for sheet in batches(data, reading):
        rules = _predicted(runner, sheet)
        comparison.add("your data", _results(runner, _raw_rows(runner, sheet), rules))


def try_table(
    runner: Runner, comparison: AnswerComparison, table: str, reading: ReadOptions
) -> None:
    """Try every row of a database table, where it is."""
    source = f"table {table}"
    comparison.rows[source] = 0  # listed even if it is empty
    comparison.add(source, _table_results(runner, table, reading))


def _has_nul(row: Row) -> bool:
    return any(isinstance(cell, str) and "\0" in cell for cell in row)


def _edited_literals(runner: Runner, shares: Collection[float]) -> list[str | float]:
    """The literals that the file has gained or lost, beside one fresh from the compiler.

    No row derived from the rules would find an exception made for a value that they never name.
    A file that gives `shares`, evidence which the model lacks, has those and further CASEs besides.
    """
    model, text = runner.job.model, runner.job.text
    changes = []
    for flat in (False, True):
        with suppress(ValueError, LookupError, RecursionError):  # too large, or another's header
            compiled = runner.compiled(flat)
            if compiled == text.replace("\r\n", "\n"):
                return []
            own, fresh = Counter(runner.literals(text)), Counter(runner.literals(compiled))
            if shares:
                changes.append([x for x in own if x not in fresh and x not in shares])
            else:
                changes.append([*(own - fresh), *(fresh - own)])
    if not shares:
        runner.notes.append("The file's text is not what compile writes for this model.")
    edited = min(changes, key=len, default=[])
    most = 2 + MAX_EDIT_TRIALS // (len(model.clauses) * len(model.columns) + 1)
    if len(edited) > most or not changes:
        runner.notes.append("Not all of the literals that differ could be tried.")
    return edited[:most]


def _results(runner: Runner, rows: Sequence[Row], rules: Sequence[Rule | None]) -> Iterator[Result]:
    size = runner.batch_cells // (len(runner.job.model.columns) + 1)
    parts = (runner.run(rows[at : at + size]) for at in range(0, len(rows), size))
    return zip(rows, rules, (answer for part in parts for answer in part), strict=True)


def _raw_rows(runner: Runner, sheet: Sheet) -> list[Row]:
    model = runner.job.model
    values = conform(sheet, model.columns) if runner.typed else {}
    columns = []
    for column, name in zip(model.columns, locate(sheet, list(model.column)), strict=True):
        cells = python_values(sheet.cells[name])
        if runner.typed and column.kind == "number":  # such SQL is not meant for text
            cells = values[column.name].tolist()
        columns.append([c if isinstance(c, int | float | None) else text_of(c) for c in cells])
    return list(zip(*columns, strict=True)) or [()] * sheet.cells.num_rows


def _table_results(runner: Runner, table: str, reading: ReadOptions) -> Iterator[Result]:
    for fetched, answers in runner.run_on_table(table):
        [sheet] = batches(fetched, reading)
        yield from zip(_raw_rows(runner, sheet), _predicted(runner, sheet), answers, strict=True)


def _predicted(runner: Runner, sheet: Sheet) -> list[Rule]:
    """The rules that `predict` gives a user's rows."""
    model = runner.job.model
    cells, notes = conform_with_notes(sheet, model.columns)
    runner.notes += notes
    return [model.rules[at] for at in route(model, cells, sheet.cells.num_rows)]
