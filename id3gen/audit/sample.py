"""A table's rows with their true labels and weights, and what their totals are worth as evidence.

The variance of a total is the sum of its rows' squared weights. That sum, over the total, is the
*typical weight*: the total holds as much evidence as total / typical plain rows would (Kish).
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from id3gen.audit.metrics import Array, total_by
from id3gen.audit.shares import Share
from id3gen.errors import Id3genError
from id3gen.model import Column, RuleList
from id3gen.schema.conform import conform
from id3gen.schema.weights import WeightsByLabel
from id3gen.sources.column_names import match
from id3gen.sources.sheet import Sheet

MOST_ROWS = 2**53  # that a double counts exactly


@dataclass(frozen=True)
class Totals:
    """The weight of the rows in some bins, and each bin's typical weight."""

    rows: Array
    typical: Array

    def __getitem__(self, bins: slice) -> "Totals":
        return Totals(self.rows[bins], self.typical[bins])

    @cached_property
    def whole(self) -> float:
        whole: float = self.rows.sum().item()
        return whole

    @cached_property
    def squares(self) -> float:
        return float((self.rows * self.typical).sum())

    @property
    def typical_weight(self) -> float:
        return self.squares / self.whole if self.squares else 1

    def share(self, index: int) -> Share:
        """One bin among all."""
        part, whole, inside = self.rows.item(index), self.whole, self.typical.item(index)
        rest, squares = whole - part, self.squares - part * inside
        outside = squares / rest if rest > 0 and squares > 0 else self.typical.max().item()
        return Share(part, whole, inside, outside)


@dataclass(frozen=True)
class Sample:
    labels: int  # how many the target has
    actual: Array  # each line's true label: one of those, then missing, then new
    weights: Array  # integers if they count rows; a line of weight 0 is left out

    @property
    def is_weighted(self) -> bool:
        return self.weights.dtype.kind == "f"

    @cached_property
    def rows(self) -> Array:
        """How many rows each line stands for, whatever their weight."""
        return (self.weights > 0).astype(int) if self.is_weighted else self.weights

    @cached_property
    def labelled(self) -> "Sample":
        is_missing = self.actual == self.labels
        if not is_missing.any():
            return self
        return replace(self, weights=np.where(is_missing, 0, self.weights))

    def totals(self, bins: Array, size: int) -> Totals:
        """From each line's bin, below `size`."""
        # A bin may hold only light rows by chance, so none is trusted more than the whole table.
        own = self._totals(bins, if_empty=np.zeros(size))
        return Totals(own.rows, np.maximum(own.typical, own.typical_weight))

    def accuracy(self, given: Array) -> Share:
        """From each line's answer, coded as its label is."""
        if_empty = np.full(2, self._typical_by_label.max())
        return self.labelled._totals(self.actual != given, if_empty).share(0)

    def outcomes(self, parts: Array | int, size: int) -> list[Totals]:
        """The labelled rows of each part, such as a rule, with a bin for each code of `actual`."""
        width = self.labels + 2
        if_empty = np.tile(self._typical_by_label, size)
        totals = self.labelled._totals(parts * width + self.actual, if_empty)
        return [totals[start : start + width] for start in range(0, size * width, width)]

    def _totals(self, bins: Array, if_empty: Array) -> Totals:
        """A bin's typical weight is at least that of its rows' labels in the whole table."""
        rows = total_by(bins, self.weights, len(if_empty))
        if not self.is_weighted:
            return Totals(rows, np.ones(len(rows)))
        own = np.bincount(bins, self.weights**2, len(rows))
        usual = np.bincount(bins, self.weights * self._typical_by_label[self.actual], len(rows))
        return Totals(rows, np.divide(np.maximum(own, usual), rows, out=if_empty, where=rows > 0))

    @cached_property
    def _typical_by_label(self) -> Array:
        """Weights often follow the label, as when only a tenth of the good rows are kept."""
        size = self.labels + 2
        if not self.is_weighted or not self.weights.any():
            return np.ones(size)
        totals = np.bincount(self.actual, self.weights, size)
        squares = np.bincount(self.actual, self.weights**2, size)
        if_absent = np.full(size, squares.sum() / totals.sum())
        return np.asarray(np.divide(squares, totals, out=if_absent, where=totals > 0))


def read_weights(model: RuleList, sheet: Sheet) -> tuple[Array, list[str]]:
    """Each line's weight, on the scale that training used, and a note if it used any."""
    counted, ones = "count" in model.training.options, np.ones(sheet.cells.num_rows, int)
    name = model.training.options.get("count" if counted else "weight")
    if name is None or not len(ones):
        return ones, []
    if match(name, sheet.cells.column_names) is None:
        if counted:
            return ones, [
                f"Training counted its lines by {name!r}, which this table lacks. Each is one row."
            ]
        return ones, [
            f"Training weighted its rows by {name!r}, which this table lacks. "
            "Its rows are taken as the population itself, each with weight 1."
        ]
    values = conform(sheet, [Column(name, "number")])[name]
    usable = np.isfinite(values).all() and values.min() >= 0 and values.any()
    if counted:
        if not usable or np.any(values % 1) or values.sum() > MOST_ROWS:
            raise Id3genError(
                f"Give every line a whole count from 0 up in {name!r}, and some more than 0."
            )
        note = f"As in training, each line counts as many times as {name!r} says."
        return values.astype(int), [note]
    if not usable:
        raise Id3genError(f"Give every row a weight from 0 up in {name!r}, and some more than 0.")
    positive = values[values > 0]
    mean = WeightsByLabel.of(positive, np.zeros(len(positive), int), classes=1).mean
    return values / mean, [f"As in training, rows are weighted by {name!r}, scaled to average 1."]
