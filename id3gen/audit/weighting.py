"""The weights of an audit's rows, on the scale that training used."""

from dataclasses import dataclass

import numpy as np

from id3gen.audit.metrics import Array
from id3gen.errors import Id3genError
from id3gen.model import Column, RuleList
from id3gen.schema.conform import conform
from id3gen.schema.weights import WeightsByLabel
from id3gen.sources.column_names import match
from id3gen.sources.sheet import Sheet


@dataclass(frozen=True)
class RowWeights:
    values: Array | None = None  # None if every row counts once
    are_counts: bool = True  # whether a unit of weight is one row's worth of evidence
    comparable: bool = True  # with the counts of training
    notes: tuple[str, ...] = ()

    def rows_per_unit(self, parts: Array, size: int) -> Array:
        """In each part of the rows, the evidence in a unit of weight (Kish's effective size).

        `parts` gives each row's part, below `size`. An empty part gets the whole table's figure.
        """
        if self.values is None or self.are_counts:
            return np.ones(size)
        totals = np.bincount(parts, self.values, size)
        squares = np.bincount(parts, self.values**2, size)
        ratios = np.full(size, totals.sum() / squares.sum())
        np.divide(totals, squares, out=ratios, where=squares > 0)
        return ratios


def read_weights(model: RuleList, sheet: Sheet) -> RowWeights:
    counted = "count" in model.training.options
    name = model.training.options.get("count" if counted else "weight")
    if name is None:
        return RowWeights()
    if match(name, sheet.cells.column_names) is None:
        if counted:
            note = (
                f"Training counted its lines by {name!r}, which this table lacks. Each is one row."
            )
            return RowWeights(notes=(note,))
        note = (
            f"Training weighted its rows by {name!r}, which this table lacks. "
            "Each row counts once, and no rule is tested against training."
        )
        return RowWeights(comparable=False, notes=(note,))
    values = conform(sheet, [Column(name, "number")])[name]
    usable = np.isfinite(values).all() and values.min() >= 0 and values.any()
    if counted:
        if not usable or np.any(values % 1):
            raise Id3genError(
                f"Give every line a whole count from 0 up in {name!r}, and some more than 0."
            )
        note = f"As in training, each line counts as many times as {name!r} says."
        return RowWeights(values, notes=(note,))
    if not usable:
        raise Id3genError(f"Give every row a weight from 0 up in {name!r}, and some more than 0.")
    positive = values[values > 0]
    mean = WeightsByLabel.of(positive, np.zeros(len(positive), int), classes=1).mean
    note = f"As in training, rows are weighted by {name!r}, scaled to average 1."
    return RowWeights(values / mean, are_counts=False, notes=(note,))
