"""Many small histograms laid end to end, so that one NumPy call works on all of them.

A segment is one node's histogram of one column. Its cells are the values or bins that have rows
there, in order, with missing values last.
"""

import numpy as np

from id3gen.counting.histograms import Floats, Ints
from id3gen.learn import tuning
from id3gen.learn.criteria import Criterion


class Segments:
    def __init__(self, statistics: Floats, sizes: Ints, criterion: Criterion) -> None:
        self.criterion = criterion

        # For each segment.
        self.sizes = sizes  # in cells
        self.last = sizes.cumsum() - 1
        self.first = self.last + 1 - sizes
        self.totals = self.sum(statistics)
        self.rows = criterion.rows(self.totals)
        self.impurity = criterion.impurity(self.totals, self.rows)
        self.tie = tuning.TIE * self.rows  # gains this close are equal

        # For each cell.
        self.statistics = statistics
        self.segment = np.arange(len(sizes)).repeat(sizes)

    def sum(self, by_cell: Floats) -> Floats:
        """Each segment's sum."""
        return np.add.reduceat(by_cell, self.first, axis=-1)

    def running_totals(self, statistics: Floats) -> Floats:
        """The statistics of each cell together with those before it in its segment."""
        running = statistics.copy()
        running[:, self.first[1:]] -= self.totals[:, :-1]  # so that each segment starts afresh
        return running.cumsum(axis=1, out=running)

    def argmax(self, by_cell: Floats) -> Ints:
        """In each segment, the first cell whose figure ties with the highest."""
        enough = np.maximum.reduceat(by_cell, self.first) - self.tie
        tying: Ints = (by_cell >= enough[self.segment]).nonzero()[0]
        return np.asarray(tying[tying.searchsorted(self.first)])

    def gains(self, left: Floats, segment: Ints, min_leaf: float) -> Floats:
        """The gain of parting each `left` from the rest of its `segment`; -inf if too small."""
        right = self.totals.take(segment, axis=1) - left
        gains = self.impurity.take(segment)
        for side in (left, right):
            rows = self.criterion.rows(side)
            gains -= self.criterion.impurity(side, rows)
            gains[rows < min_leaf] = -np.inf
        return gains
