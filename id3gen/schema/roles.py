"""The role that the options give each column, and the schema that results from the verdicts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from id3gen.errors import Id3genError
from id3gen.model import Target
from id3gen.options import ReadOptions
from id3gen.schema.conform import usual_mark
from id3gen.schema.kinds import Hints, Verdict
from id3gen.schema.table import Schema
from id3gen.sources.column_names import find, find_all
from id3gen.sources.sheet import Sheet


@dataclass(frozen=True)
class Plan:
    target: str
    assumed: bool
    classes: bool  # whether the target is known to be a category, however many numbers it holds
    weight: str | None
    hints: tuple[Hints, ...]  # one for each column that may be learnt from


def make_plan(sheet: Sheet, reading: ReadOptions, is_blank: Callable[[str], bool]) -> Plan:
    """Resolve the options against a sheet's names. None of its rows is looked at."""
    names = sheet.cells.column_names
    only, ignore, categorical, numeric = (
        find_all(option, names)
        for option in (reading.columns, reading.ignore, reading.categorical, reading.numeric)
    )
    if both := categorical & numeric:
        raise Id3genError(f"{min(both)!r} is given to both --categorical and --numeric. Pick one.")
    weight = None if reading.weight is None else find(reading.weight, names)
    if reading.target is None:
        spare = (name for name in reversed(names) if name != weight and name not in ignore)
        # A separator at the end of each line, or a remark in the margin, makes a nameless column.
        target = next((n for n in spare if not (n.startswith("Unnamed: ") and is_blank(n))), None)
    else:
        target = find(reading.target, names)
    if target is None or target == weight:
        raise Id3genError("No column is left to predict. Name one with --target.")
    if len(names) == 1:
        raise Id3genError(
            f"The table has only one column, {target[:60]!r}, so there is nothing to learn from. "
            "Separate columns with commas, semicolons or tabs."
        )
    declared = (sheet.categories | categorical) - numeric
    hints = tuple(
        Hints(
            name,
            kind="number" if name in numeric else "category" if name in declared else None,
            wanted=name in only or name in categorical or name in numeric,
            dates=name in categorical,
            first=name == names[0],
            missing=sheet.missing,
            decimal=sheet.decimal or ("." if usual_mark(sheet) == "." else None),
        )
        for name in names
        if name not in (target, weight) and name not in ignore and (name in only or not only)
    )
    return Plan(target, reading.target is None, target in declared, weight, hints)


def make_schema(
    plan: Plan, target: Target, rows: int, verdicts: Sequence[Verdict], notes: Sequence[str]
) -> Schema:
    lenient = all(verdict.reason for verdict in verdicts)
    columns, left_out, lines = [], {}, list(notes)
    for hints, verdict in zip(plan.hints, verdicts, strict=True):
        reason = verdict.reason
        if reason and not (lenient and reason.doubtful):
            left_out[hints.name] = reason.text
            remedy = f" ({reason.flag} keeps it)" if reason.flag else ""
            lines.append(f"Left out {hints.name!r}: {reason.text}{remedy}.")
        elif verdict.column:
            columns.append(verdict.column)
            lines.extend([verdict.note] if verdict.note else [])
    return Schema(target, tuple(columns), rows, left_out, tuple(lines), plan.assumed)
