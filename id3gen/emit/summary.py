"""The facts that open every document: what was learnt, from what, and how to read it."""

import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from id3gen.emit.words import listed, lookalikes, named, percent, plural, quoted, visible
from id3gen.model import Column, Tree


def summary(tree: Tree) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """Headings, each with its lines. Users' text in them is already unambiguous."""
    training, estimate = tree.training, tree.training.estimate
    left_out = [f"{named(name)}: {visible(why)}" for name, why in training.left_out.items()]
    twin_names = lookalikes(tree.column)
    facts = {
        "Target": [f"{named(tree.target.name)}: {_labels(tree)}"],
        "Learnt from": [plural(training.rows, "row")],
        "Fingerprint": [tree.fingerprint],
        "Options": [visible(" ".join(_flags(training.options))) or "the defaults"],
        "Accuracy": [
            f"{percent(estimate.accuracy)} expected on new rows ({visible(estimate.method)}); "
            f"always giving the commonest answer scores {percent(estimate.baseline)}"
        ]
        if estimate
        else [],
        "Columns used": [_column(column, twin_names) for column in tree.columns] or ["none"],
        "Not needed": [", ".join(map(named, training.unused))] if training.unused else [],
        "Left out": left_out,
        "Missing, new": list(_unknowns(tree)) if tree.columns else [],
    }
    return tuple((heading, tuple(lines)) for heading, lines in facts.items() if lines)


def _labels(tree: Tree) -> str:
    counts, twins = tree.nodes[0].counts, lookalikes(tree.target.labels)
    shares = zip(tree.target.labels, (count / sum(counts) for count in counts), strict=True)
    return ", ".join(f"{quoted(label, twins)} ({percent(share)})" for label, share in shares)


def _flags(options: Mapping[str, Any]) -> Iterator[str]:
    """The options as they would be typed."""
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(given, Mapping):
            given = [f"{key}={value}" for key, value in given.items()]
        for value in given if isinstance(given, list | tuple) else [given]:
            if isinstance(value, bool) and name != "positive":
                yield flag if value else f"--no-{flag[2:]}"
            else:
                yield f"{flag} {value if str(value).isalnum() else shlex.quote(str(value))}"


def _column(column: Column, twin_names: frozenset[str]) -> str:
    """A column's known values: a reader needs them to tell whether a value is new."""
    twins = lookalikes(column.values)
    values = []
    for value in column.values:
        others = [quoted(v) for v in column.variants.get(value, ()) if _loose(v) != _loose(value)]
        values.append(quoted(value, twins) + (f" (or {listed(others)})" if others else ""))
    number = "a number" + ", written with a decimal comma" * (column.decimal == ",")
    gaps = listed(sorted({quoted(text.strip()) for text in column.missing if text.strip()}))
    known = number if column.kind == "number" else ", ".join(values)
    return f"{named(column.name, twin_names)}: {known}" + f" ({gaps} means missing)" * bool(gaps)


def _loose(text: str) -> list[str]:
    return text.casefold().split()


def _unknowns(tree: Tree) -> Iterator[str]:
    if any(column.kind == "category" for column in tree.columns):
        yield "An empty cell is missing. A value not listed above, in any case or spacing, is new."
    else:
        yield "An empty cell is missing."
    yield "Each condition says when it takes such a cell."
    if tree.abstains:
        yield "A row that no other rule takes matches R0, and gets no answer."
