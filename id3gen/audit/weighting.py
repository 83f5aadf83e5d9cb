"""The weights of an audit's rows, on the scale that training used."""

from dataclasses import dataclass

import numpy as np

from id3gen.audit.metrics import Array
from id3gen.errors import Id3genError
from id3gen.model import Column, RuleList
from id3gen.schema.conform import conform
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
    name = model.training.options.get("weight")
    if name is None:
        return RowWeights()
    if match(name, sheet.cells.column_names) is None:
        note = (
            f"Training weighted its rows by {name!r}, which this table lacks. "
            "Each row counts once, and no rule is tested against training."
        )
        return RowWeights(comparable=False, notes=(note,))
    values = conform(sheet, [Column(name, "number")])[name]
    if not (np.isfinite(values).all() and values.min() >= 0 and values.any()):
        raise Id3genError(f"Give every row a weight from 0 up in {name!r}, and some more than 0.")
    if _trained_on_counts(model):
        note = f"As in training, each row counts as many times as {name!r} says."
        return RowWeights(values, are_counts=not np.any(values % 1), notes=(note,))
    note = f"As in training, rows are weighted by {name!r}, scaled to average 1."
    return RowWeights(values / values[values > 0].mean(), are_counts=False, notes=(note,))


def _trained_on_counts(model: RuleList) -> bool:
    """Training keeps whole counts as they are, and scales any other weights to average 1."""
    totals = model.counts
    return sum(totals) > model.training.rows and all(total % 1 == 0 for total in totals)
