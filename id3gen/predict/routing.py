"""Scoring: the rule that each row of a table meets, and what follows from it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from id3gen.model import Column, Condition, Tree, Values
from id3gen.options import ReadOptions
from id3gen.schema.conform import conform, conform_loosely
from id3gen.schema.membership import meets
from id3gen.schema.table import Cells
from id3gen.sources.arrow import column_of, strings, to_arrow
from id3gen.sources.load import batches
from id3gen.sources.sheet import Sheet

if TYPE_CHECKING:
    import pandas as pd

Index = NDArray[np.intp]
FEW_BRANCHES = 6  # up to here, a pass per branch is quicker than a sort


def route(tree: Tree, cells: Mapping[str, Cells], rows: int) -> Index:
    """Each row's rule, as an index into `tree.rules`."""
    return _rules_at(tree).take(_walk(tree, cells, rows))


def labels(tree: Tree, data: Any, reading: ReadOptions) -> NDArray[Any]:
    """Each row's label, of the target's own type; None where the model abstains."""
    return _labels(tree).take(_routes(tree, data, reading))


def probabilities(tree: Tree, data: Any, reading: ReadOptions) -> NDArray[np.float64]:
    """Rows × labels, in the order of the target's labels; NaN where the model abstains."""
    return _probabilities(tree).take(_routes(tree, data, reading), axis=0)


def decide(
    tree: Tree, data: Any, reading: ReadOptions, *, probabilities: bool = False
) -> "pd.DataFrame":
    """Each row's prediction, rule, confidence and note, with the index of a DataFrame given."""
    import pandas as pd

    answers = _answerer(tree, probabilities)
    sheets = batches(data, reading, only=list(tree.column))
    table = pa.concat_tables(answers(conform(s, tree.columns), s.cells.num_rows) for s in sheets)
    frame: pd.DataFrame = table.to_pandas(integer_object_nulls=True).fillna({"note": ""})
    return frame.set_axis(data.index) if isinstance(data, pd.DataFrame) else frame


def scored(
    tree: Tree, data: Any, reading: ReadOptions, *, probabilities: bool = False
) -> Iterator[Sheet]:
    """A table in batches, its cells unchanged, with the columns of `decide` added last."""
    answers = _answerer(tree, probabilities)
    for sheet in batches(data, reading):
        values, notes = conform_loosely(sheet, tree.columns)
        added = answers(values, sheet.cells.num_rows)
        names = sheet.cells.column_names
        taken = {name.casefold() for name in names}  # spreadsheets and databases ignore case
        for name in added.column_names:
            while name.casefold() in taken:
                name = f"id3gen_{name}"
            names.append(name)
        cells = pa.table([*sheet.cells.columns, *added.columns], names=names)
        header = (*sheet.header, *names[len(sheet.header) :])
        yield replace(sheet, cells=cells, header=header, notes=(*sheet.notes, *notes))


def _routes(tree: Tree, data: Any, reading: ReadOptions) -> Index:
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
        if not branches or tree.abstains:
            stops[here] = node
        if branches:
            tests = [test for test, _ in branches]
            values = cells[tests[0].column]
            column = tree.column[tests[0].column]
            parts = _split(here, tests, column, values.take(here) if node else values)
            waiting += [
                (to, part) for (_, to), part in zip(branches, parts, strict=True) if len(part)
            ]
    return stops


def _split(rows: Index, tests: Sequence[Condition], column: Column, values: Cells) -> list[Index]:
    """The rows that meet each test."""
    if column.kind == "number" or len(tests) <= FEW_BRANCHES:
        return [rows.compress(meets(test, column, values)) for test in tests]
    code, gap = {value: index for index, value in enumerate(column.values)}, len(column.values)
    branch = np.full(gap + 2, len(tests), np.min_scalar_type(len(tests)))
    for index, test in enumerate(tests):
        assert isinstance(test, Values)
        branch[[*map(code.__getitem__, test.values), *[gap] * test.missing, *[-1] * test.new]] = (
            index
        )
    taken = branch.take(values)
    ends = np.bincount(taken, minlength=len(tests))[: len(tests)].cumsum()
    return np.split(rows.take(np.argsort(taken, kind="stable")), ends)[:-1]


def _answerer(tree: Tree, probabilities: bool) -> Callable[[Mapping[str, Cells], int], pa.Table]:
    """The function from a batch's cells and length to the columns that scoring adds."""
    by_rule: dict[str, list[Any]] = {
        "prediction": [rule.label for rule in tree.rules],
        "rule": [rule.id for rule in tree.rules],
        "confidence": [rule.confidence for rule in tree.rules],
    }
    if probabilities:
        for label, shares in zip(tree.target.labels, _probabilities(tree).T, strict=True):
            by_rule[f"probability_{label}"] = shares.tolist()
    by_node = pa.table(list(map(column_of, by_rule.values())), names=list(by_rule))
    by_node = by_node.take(to_arrow(_rules_at(tree)))
    on_path = {name: np.zeros(len(tree.nodes), bool) for name in tree.column}
    for node, region in enumerate(tree.regions):
        for name in (*region, *(test.column for test, _ in tree.branches(node))):
            on_path[name][node] = True

    def answers(cells: Mapping[str, Cells], rows: int) -> pa.Table:
        stops = _walk(tree, cells, rows)
        notes = _notes(tree, cells, stops, on_path)
        return by_node.take(to_arrow(stops)).append_column("note", notes)

    return answers


def _notes(
    tree: Tree, cells: Mapping[str, Cells], stops: Index, on_path: Mapping[str, NDArray[np.bool_]]
) -> pa.Array:
    """For each row, the gaps and new values that its path tested."""
    notes, codes = [""], np.zeros(len(stops), np.intp)
    for column in tree.columns:
        values, gap = cells[column.name], len(column.values)
        odd = (
            {"missing": np.isnan(values)}
            if column.kind == "number"
            else {"missing": values == gap, "new": values > gap}
        )
        for word, found in odd.items():
            rows = np.flatnonzero(found)
            rows = rows[on_path[column.name][stops[rows]]]
            before, which = np.unique(codes[rows], return_inverse=True)
            codes[rows] = len(notes) + which
            notes += [f"{notes[i]}{'; ' * bool(i)}{word} {column.name}" for i in before]
    return strings(notes).take(to_arrow(codes))
