"""Scoring: the rule that each row of a table meets, and what follows from it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from id3gen.model import Column, Condition, Interval, Tree
from id3gen.read.arrays import strings, to_arrow
from id3gen.read.conform import conform, loosely_read
from id3gen.read.load import batches
from id3gen.read.table import Cells, Reading, Sheet

if TYPE_CHECKING:
    import pandas as pd

Index = NDArray[np.intp]
FEW_BRANCHES = 6  # up to here, a pass per branch is quicker than a sort


def route(tree: Tree, cells: Mapping[str, Cells], rows: int) -> Index:
    """Each row's rule, as an index into `tree.rules`."""
    return _rules_at(tree).take(_walk(tree, cells, rows))


def labels(tree: Tree, data: Any, reading: Reading) -> NDArray[Any]:
    """Each row's label, of the target's own type; None where the model abstains."""
    return _labels(tree).take(_routes(tree, data, reading))


def probabilities(tree: Tree, data: Any, reading: Reading) -> NDArray[np.float64]:
    """Rows × labels, in the order of the target's labels; NaN where the model abstains."""
    return _probabilities(tree).take(_routes(tree, data, reading), axis=0)


def decide(
    tree: Tree, data: Any, reading: Reading, *, probabilities: bool = False
) -> "pd.DataFrame":
    """Each row's prediction, rule, confidence and note, with the index of a DataFrame given."""
    import pandas as pd

    parts = [_decisions(tree, sheet, probabilities) for sheet in batches(data, reading)]
    table = pa.concat_tables(parts)
    frame: pd.DataFrame = table.to_pandas(integer_object_nulls=True).fillna({"note": ""})
    return frame.set_axis(data.index) if isinstance(data, pd.DataFrame) else frame


def scored(
    tree: Tree, data: Any, reading: Reading, *, probabilities: bool = False
) -> Iterator[Sheet]:
    """A table in batches, its cells unchanged, with the columns of `decide` added last."""
    for sheet in batches(data, reading):
        added = _decisions(tree, sheet, probabilities)
        names = sheet.cells.column_names
        taken = {name.casefold() for name in names}  # spreadsheets and databases ignore case
        for name in added.column_names:
            while name.casefold() in taken:
                name = f"id3gen_{name}"
            names.append(name)
        cells = pa.table([*sheet.cells.columns, *added.columns], names=names)
        header = (*sheet.header, *names[len(sheet.header) :])
        loose = tuple(
            f"Column {name!r} has spellings that predict understands and generated code does not."
            for name in loosely_read(sheet, tree.columns)
        )
        yield replace(sheet, cells=cells, header=header, notes=sheet.notes + loose)


def _routes(tree: Tree, data: Any, reading: Reading) -> Index:
    sheets = batches(data, reading, only=list(tree.column))
    parts = [route(tree, conform(sheet, tree.columns), sheet.cells.num_rows) for sheet in sheets]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _labels(tree: Tree) -> NDArray[Any]:
    boxed = tree.abstains or isinstance(tree.target.labels[0], str)
    return np.array([rule.label for rule in tree.rules], object if boxed else None)


def _probabilities(tree: Tree) -> NDArray[np.float64]:
    unknown = (np.nan,) * len(tree.target.labels)
    return np.array([rule.probabilities or unknown for rule in tree.rules])


def _rules_at(tree: Tree) -> Index:
    """Each node's rule. A row that stops short of a leaf meets R0, which is listed last."""
    rules = np.full(len(tree.nodes), len(tree.rules) - 1)
    rules[list(tree.rule_at)] = np.arange(len(tree.rule_at))
    return rules


def _walk(tree: Tree, cells: Mapping[str, Cells], rows: int) -> Index:
    """The node at which each row stops."""
    stops = np.zeros(rows, np.intp)
    waiting = [(0, np.arange(rows))]
    while waiting:
        node, here = waiting.pop()
        branches = tree.branches(node)
        if not branches:
            stops[here] = node
            continue
        tests = [test for test, _ in branches]
        values = cells[tests[0].column]
        taken = _branch(tree.column[tests[0].column], tests, values.take(here) if node else values)
        *parts, refused = _partition(here, taken, len(tests) + 1)
        stops[refused] = node
        waiting += [(child, p) for (_, child), p in zip(branches, parts, strict=True) if len(p)]
    return stops


def _branch(column: Column, tests: Sequence[Condition], values: Cells) -> NDArray[Any]:
    """The test that each cell meets, or `len(tests)` for none."""
    size = len(values) if column.kind == "number" else len(column.values) + 2
    taken = np.full(size, len(tests), np.min_scalar_type(len(tests)))
    code = {value: index for index, value in enumerate(column.values)}
    for index, test in enumerate(tests):
        if isinstance(test, Interval):
            inside = values >= test.low if test.low_closed else values > test.low
            inside &= values <= test.high if test.high_closed else values < test.high
            if test.missing:
                inside |= np.isnan(values)
            np.minimum(taken, len(tests) - inside * taken.dtype.type(len(tests) - index), out=taken)
        else:
            special = [size - 2] * test.missing + [size - 1] * test.other
            taken[[*(code[value] for value in test.values), *special]] = index
    return taken if column.kind == "number" else taken.take(values)


def _partition(rows: Index, taken: NDArray[Any], parts: int) -> list[Index]:
    if parts <= FEW_BRANCHES:
        return [rows.compress(taken == part) for part in range(parts)]
    ends = np.bincount(taken, minlength=parts).cumsum()
    return np.split(rows.take(np.argsort(taken, kind="stable")), ends[:-1])


def _decisions(tree: Tree, sheet: Sheet, probabilities: bool) -> pa.Table:
    cells = conform(sheet, tree.columns)
    stops = _walk(tree, cells, sheet.cells.num_rows)
    by_rule = {
        "prediction": pa.array([rule.label for rule in tree.rules]),
        "rule": strings([rule.id for rule in tree.rules]),
        "confidence": pa.array([rule.confidence for rule in tree.rules], pa.float64()),
    }
    if probabilities:
        for label, shares in zip(tree.target.labels, _probabilities(tree).T, strict=True):
            by_rule[f"probability_{label}"] = pa.array(shares, from_pandas=True)
    decisions = pa.table(by_rule).take(to_arrow(_rules_at(tree).take(stops)))
    return decisions.append_column("note", _notes(tree, cells, stops))


def _notes(tree: Tree, cells: Mapping[str, Cells], stops: Index) -> pa.Array:
    """For each row, the gaps and new values that its path tested."""
    notes, codes = [""], np.zeros(len(stops), np.intp)
    tested = [
        {*region, *(test.column for test, _ in tree.branches(node))}
        for node, region in enumerate(tree.regions)
    ]
    for column in tree.columns:
        values, gap = cells[column.name], len(column.values)
        on_path = np.array([column.name in names for names in tested])
        odd = (
            {"missing": np.isnan(values)}
            if column.kind == "number"
            else {"missing": values == gap, "new": values > gap}
        )
        for word, found in odd.items():
            rows = np.flatnonzero(found)
            rows = rows[on_path[stops[rows]]]
            before, which = np.unique(codes[rows], return_inverse=True)
            codes[rows] = len(notes) + which
            notes += [f"{notes[i]}{'; ' * bool(i)}{word} {column.name}" for i in before]
    return strings(notes).take(to_arrow(codes))
