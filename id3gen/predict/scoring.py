"""Scoring a table: each row's label, probabilities, rule, confidence and note."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from id3gen.errors import Id3genError
from id3gen.model import RuleList
from id3gen.model.columns import added_name
from id3gen.options import ReadOptions
from id3gen.predict.routing import Arrival, Index, arrivals, route
from id3gen.schema.conform import conform, conform_with_notes
from id3gen.schema.table import Cells
from id3gen.sources.arrow import column_of, strings, to_arrow
from id3gen.sources.load import batches
from id3gen.sources.sheet import Sheet

if TYPE_CHECKING:
    import pandas as pd


def labels(model: RuleList, data: Any, reading: ReadOptions) -> NDArray[Any]:
    """Each row's answer, in its own type; None where the model abstains."""
    answers = [rule.label for rule in model.rules]
    as_objects = model.abstains or isinstance(answers[0], str)
    by_rule = np.array(answers, object if as_objects else None)
    return by_rule.take(_rules_met(model, data, reading))


def probabilities(model: RuleList, data: Any, reading: ReadOptions) -> NDArray[np.float64]:
    """Rows × labels, in the order of the target's labels; NaN for a rule that has none."""
    return _probabilities_by_rule(model).take(_rules_met(model, data, reading), axis=0)


def decide(
    model: RuleList, data: Any, reading: ReadOptions, *, probabilities: bool = False
) -> "pd.DataFrame":
    """Each row's prediction, rule, confidence and note, with the index of a DataFrame given."""
    import pandas as pd

    scorer = Scorer(model, probabilities=probabilities)
    table = pa.concat_tables(
        scorer.added_columns(conform(sheet, model.columns), sheet.cells.num_rows)
        for sheet in batches(data, reading, only=list(model.column))
    )
    frame: pd.DataFrame = table.to_pandas(integer_object_nulls=True).fillna({"note": ""})
    return frame.set_axis(data.index) if isinstance(data, pd.DataFrame) else frame


def scored(
    model: RuleList, data: Any, reading: ReadOptions, *, probabilities: bool = False
) -> Iterator[Sheet]:
    """A table in batches, its cells unchanged, with the columns of `decide` added last."""
    scorer = Scorer(model, probabilities=probabilities)
    for sheet in batches(data, reading):
        values, notes = conform_with_notes(sheet, model.columns)
        added = scorer.added_columns(values, sheet.cells.num_rows)
        own = sheet.cells.column_names
        names = [*own, *(added_name(name, own) for name in added.column_names)]
        cells = pa.table([*sheet.cells.columns, *added.columns], names=names)
        header = (*sheet.header, *names[len(sheet.header) :])
        yield replace(sheet, cells=cells, header=header, notes=(*sheet.notes, *notes))


class Scorer:
    """What follows from meeting each rule, worked out once for all batches."""

    def __init__(self, model: RuleList, *, probabilities: bool) -> None:
        self.model = model
        self.by_rule = _answers_by_rule(model, probabilities)

    def added_columns(self, cells: Mapping[str, Cells], rows: int) -> pa.Table:
        """The columns that scoring adds to a batch."""
        ways = list(arrivals(self.model, cells, rows))
        way_of_row = np.empty(rows, np.intp)
        for number, way in enumerate(ways):
            way_of_row[way.rows] = number
        rules = np.array([self.model.position[way.rule.id] for way in ways], np.intp)
        added = self.by_rule.take(to_arrow(rules.take(way_of_row)))
        return added.append_column("note", self._notes(cells, ways, way_of_row))

    def _notes(
        self, cells: Mapping[str, Cells], ways: Sequence[Arrival], way_of_row: Index
    ) -> pa.Array:
        """For each row, the missing and new values that its path tested: `missing age; new plan`.

        Rows are many and distinct notes are few, so a row holds only an index into the notes.
        """
        notes, note_of_row = [""], np.zeros(len(way_of_row), np.intp)
        for column in self.model.columns:
            values = cells[column.name]
            tested = np.array([column.name in way.tested for way in ways], bool)
            if column.kind == "number":
                found = {"missing": np.isnan(values)}
            else:
                known = len(column.values)
                found = {"missing": values == known, "new": values > known}
            for word, mask in found.items():
                rows = np.flatnonzero(mask)
                rows = rows[tested[way_of_row[rows]]]
                earlier, which = np.unique(note_of_row[rows], return_inverse=True)
                note_of_row[rows] = len(notes) + which
                remark = f"{word} {column.name}"
                notes += [f"{notes[at]}; {remark}" if notes[at] else remark for at in earlier]
        return strings(notes).take(to_arrow(note_of_row))


def _rules_met(model: RuleList, data: Any, reading: ReadOptions) -> Index:
    sheets = batches(data, reading, only=list(model.column))
    parts = [route(model, conform(sheet, model.columns), sheet.cells.num_rows) for sheet in sheets]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _probabilities_by_rule(model: RuleList) -> NDArray[np.float64]:
    if not model.has_evidence:
        raise Id3genError(
            "These rules have no probabilities, because they were not counted on a table. "
            "Count them first: id3gen compile DATA --rules FILE -o model.json"
        )
    no_answer = (np.nan,) * len(model.target.labels)
    return np.array([rule.probabilities or no_answer for rule in model.rules])


def _answers_by_rule(model: RuleList, probabilities: bool) -> pa.Table:
    columns = {
        "prediction": column_of(rule.label for rule in model.rules),
        "rule": column_of(rule.id for rule in model.rules),
        "confidence": _shares(np.array([rule.confidence for rule in model.rules], float)),
    }
    if probabilities:
        for label, shares in zip(model.target.labels, _probabilities_by_rule(model).T, strict=True):
            columns[f"probability_{label}"] = _shares(shares)
    return pa.table(list(columns.values()), names=list(columns))


def _shares(shares: NDArray[np.float64]) -> pa.Array:
    """A column of doubles, even if every one is missing."""
    return to_arrow(shares, (~np.isnan(shares)).tolist())
