"""The terminal text of `inspect`."""

from collections.abc import Mapping
from typing import Any

from id3gen.audit.printing import show, some
from id3gen.emit.words import amount, named, percent, plural, quoted
from id3gen.emit.wrapping import table
from id3gen.model.columns import format_number

MOST_LABELS = 12
HEADER = ["Column", "Kind", "Missing", "Cond. entropy", "Gain", "Gain ratio", "Cut"]


def inspect_text(facts: Mapping[str, Any]) -> str:
    """`facts` is what `Inspection.to_dict` gives."""
    counts = [f"{quoted(count['label'])} ({amount(count['rows'])})" for count in facts["labels"]]
    return show(
        "inspect",
        facts,
        label_counts=some(counts, MOST_LABELS),
        column_table=table(HEADER, map(_row, facts["columns"]), align="<<>>>><"),
    )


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
