"""Rows counted into bins, with what their weights are worth as evidence."""

from dataclasses import dataclass
from functools import cached_property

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

    @cached_property
    def whole(self) -> float:
        whole: float = self.rows.sum().item()
        return whole

    @cached_property
    def squares(self) -> float:
        """The sum of the squares of the rows' weights."""
        return float((self.rows / self.units).sum())

    @property
    def rows_per_unit(self) -> float:
        return self.whole / self.squares if self.squares else 1

    def share(self, index: int) -> Share:
        """One bin among all. The weights of the rarer side do most to make a share uncertain."""
        part, whole = self.rows.item(index), self.whole
        if not 0 < part < whole:
            return Share(part, whole, self.rows_per_unit)
        inside = 1 / self.units.item(index)
        outside = max(self.squares - part * inside, 0) / (whole - part)
        return Share(part, whole, whole / (inside * (whole - part) + outside * part))
