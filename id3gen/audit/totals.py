"""Rows counted into bins, with what their weights are worth as evidence."""

from dataclasses import dataclass

import numpy as np

from id3gen.audit.metrics import Array
from id3gen.audit.shares import Share
from id3gen.audit.weighting import RowWeights


@dataclass(frozen=True)
class Totals:
    """The weight of the rows in some bins, and the evidence that a unit of each bin's holds."""

    rows: Array
    units: Array

    @classmethod
    def of(cls, bins: Array, size: int, weights: RowWeights) -> "Totals":
        """From each row's bin, below `size`."""
        rows = np.bincount(bins, weights.values, size)
        if weights.are_counts or not rows.any():
            return cls(rows, np.ones(size))
        own = cls(rows, weights.rows_per_unit(bins, size))
        # A bin may hold only light rows by chance, so none is trusted more than the whole table.
        return cls(rows, np.minimum(own.units, own.rows_per_unit))

    def __getitem__(self, bins: slice) -> "Totals":
        return Totals(self.rows[bins], self.units[bins])

    @property
    def rows_per_unit(self) -> float:
        squares = (self.rows / self.units).sum()
        return float(self.rows.sum() / squares) if squares else 1

    def share(self, index: int) -> Share:
        """One bin among all. The weights of the rarer side do most to make a share uncertain."""
        part, whole = self.rows[index].item(), self.rows.sum().item()
        if not 0 < part < whole or (self.units == 1).all():
            return Share(part, whole, self.rows_per_unit)
        squares = self.rows / self.units
        inside = squares[index] / part
        outside = (squares.sum() - squares[index]) / (whole - part)
        spread = (inside * (whole - part) + outside * part) / whole
        return Share(part, whole, float(1 / spread))
