"""The terminal text of `inspect`."""

from collections.abc import Mapping, Sequence
from typing import Any

from id3gen.audit.printing import show, some
from id3gen.emit.words import amount, named, percent, plural, quoted
from id3gen.emit.wrapping import table
from id3gen.model import Label
from id3gen.model.columns import format_number

MOST_LABELS = 12
HEADER = ["Column", "Kind", "Missing", "Cond. entropy", "Gain", "Gain ratio", "Cut"]


def inspect_text(facts: Mapping[str, Any]) -> str:
    """`facts` is what `Inspection.to_dict` gives."""
    labels = [count["label"] for count in facts["labels"]]
    return show(
        "inspect",
        facts,
        label_counts=_counts(labels, [count["rows"] for count in facts["labels"]]),
        column_table=_table(facts["columns"]),
        worked=[
            step
            | {"label_counts": _counts(labels, step["counts"]), "table": _table(step["columns"])}
            for step in facts["steps"]
        ],
    )


def _counts(labels: Sequence[Label], counts: Sequence[float]) -> str:
    pairs = zip(labels, counts, strict=True)
    return some([f"{quoted(label)} ({amount(rows)})" for label, rows in pairs if rows], MOST_LABELS)


def _table(columns: Sequence[Mapping[str, Any]]) -> str:
    return table(HEADER, map(_row, columns), align="<<>>>><")


def _row(column: Mapping[str, Any]) -> list[str]:
    values, cut = column["values"], column["cut"]
    return [
        named(column["name"]),
        column["kind"] if values is None else f"category, {plural(values, 'value')}",
        percent(column["gaps"]),
        f"{column['conditional_entropy']:.3f}",
        f"{column['gain']:.3f}",
        f"{column['gain_ratio']:.3f}",
        "" if cut is None else f"<= {format_number(cut)}",
    ]
