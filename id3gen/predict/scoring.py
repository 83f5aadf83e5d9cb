"""Scoring a table: each row's label, probabilities, rule, confidence and note."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from id3gen.model import Tree
from id3gen.model.columns import added_name
from id3gen.options import ReadOptions
from id3gen.predict.routing import Index, last_nodes, route, rule_of_node
from id3gen.schema.conform import conform, conform_loosely
from id3gen.schema.table import Cells
from id3gen.sources.arrow import column_of, strings, to_arrow
from id3gen.sources.load import batches
from id3gen.sources.sheet import Sheet

if TYPE_CHECKING:
    import pandas as pd


def labels(tree: Tree, data: Any, reading: ReadOptions) -> NDArray[Any]:
    """Each row's label, of the target's own type; None where the model abstains."""
    as_objects = tree.abstains or isinstance(tree.target.labels[0], str)
    by_rule = np.array([rule.label for rule in tree.rules], object if as_objects else None)
    return by_rule.take(_rules_met(tree, data, reading))


def probabilities(tree: Tree, data: Any, reading: ReadOptions) -> NDArray[np.float64]:
    """Rows × labels, in the order of the target's labels; NaN where the model abstains."""
    return _probabilities_by_rule(tree).take(_rules_met(tree, data, reading), axis=0)


def decide(
    tree: Tree, data: Any, reading: ReadOptions, *, probabilities: bool = False
) -> "pd.DataFrame":
    """Each row's prediction, rule, confidence and note, with the index of a DataFrame given."""
    import pandas as pd

    scorer = Scorer(tree, probabilities=probabilities)
    table = pa.concat_tables(
        scorer.added_columns(conform(sheet, tree.columns), sheet.cells.num_rows)
        for sheet in batches(data, reading, only=list(tree.column))
    )
    frame: pd.DataFrame = table.to_pandas(integer_object_nulls=True).fillna({"note": ""})
    return frame.set_axis(data.index) if isinstance(data, pd.DataFrame) else frame


def scored(
    tree: Tree, data: Any, reading: ReadOptions, *, probabilities: bool = False
) -> Iterator[Sheet]:
    """A table in batches, its cells unchanged, with the columns of `decide` added last."""
    scorer = Scorer(tree, probabilities=probabilities)
    for sheet in batches(data, reading):
        values, notes = conform_loosely(sheet, tree.columns)
        added = scorer.added_columns(values, sheet.cells.num_rows)
        own = sheet.cells.column_names
        names = [*own, *(added_name(name, own) for name in added.column_names)]
        cells = pa.table([*sheet.cells.columns, *added.columns], names=names)
        header = (*sheet.header, *names[len(sheet.header) :])
        yield replace(sheet, cells=cells, header=header, notes=(*sheet.notes, *notes))


class Scorer:
    """What follows from stopping at each node of a tree, worked out once for all batches."""

    def __init__(self, tree: Tree, *, probabilities: bool) -> None:
        self.tree = tree
        self.by_node = _answers_by_rule(tree, probabilities).take(to_arrow(rule_of_node(tree)))
        self.tested = _tested_by_node(tree)

    def added_columns(self, cells: Mapping[str, Cells], rows: int) -> pa.Table:
        """The columns that scoring adds to a batch."""
        nodes = last_nodes(self.tree, cells, rows)
        return self.by_node.take(to_arrow(nodes)).append_column("note", self._notes(cells, nodes))

    def _notes(self, cells: Mapping[str, Cells], nodes: Index) -> pa.Array:
        """For each row, the missing and new values that its path tested: `missing age; new plan`.

        Rows are many and distinct notes are few, so a row holds only an index into the notes.
        """
        notes, note_of_row = [""], np.zeros(len(nodes), np.intp)
        for column in self.tree.columns:
            values = cells[column.name]
            if column.kind == "number":
                found = {"missing": np.isnan(values)}
            else:
                known = len(column.values)
                found = {"missing": values == known, "new": values > known}
            for word, mask in found.items():
                rows = np.flatnonzero(mask)
                rows = rows[self.tested[column.name][nodes[rows]]]
                earlier, which = np.unique(note_of_row[rows], return_inverse=True)
                note_of_row[rows] = len(notes) + which
                remark = f"{word} {column.name}"
                notes += [f"{notes[at]}; {remark}" if notes[at] else remark for at in earlier]
        return strings(notes).take(to_arrow(note_of_row))


def _rules_met(tree: Tree, data: Any, reading: ReadOptions) -> Index:
    sheets = batches(data, reading, only=list(tree.column))
    parts = [route(tree, conform(sheet, tree.columns), sheet.cells.num_rows) for sheet in sheets]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _probabilities_by_rule(tree: Tree) -> NDArray[np.float64]:
    no_answer = (np.nan,) * len(tree.target.labels)
    return np.array([rule.probabilities or no_answer for rule in tree.rules])


def _answers_by_rule(tree: Tree, probabilities: bool) -> pa.Table:
    columns: dict[str, list[Any]] = {
        "prediction": [rule.label for rule in tree.rules],
        "rule": [rule.id for rule in tree.rules],
        "confidence": [rule.confidence for rule in tree.rules],
    }
    if probabilities:
        for label, shares in zip(tree.target.labels, _probabilities_by_rule(tree).T, strict=True):
            columns[f"probability_{label}"] = shares.tolist()
    return pa.table([column_of(values) for values in columns.values()], names=list(columns))


def _tested_by_node(tree: Tree) -> dict[str, NDArray[np.bool_]]:
    """For each column and node, whether a row that stops there has had that column tested."""
    tested = {name: np.zeros(len(tree.nodes), bool) for name in tree.column}
    for node, region in enumerate(tree.regions):
        for name in region:
            tested[name][node] = True
        for condition, _ in tree.branches(node):
            tested[condition.column][node] = True
    return tested
