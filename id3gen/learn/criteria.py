"""The criterion: how impure some rows are, from statistics that add up over rows.

Statistics lie along the first axis of an array, and any further axes run over sets of rows. The
search only adds and subtracts them, and asks the criterion what they mean.
"""

from typing import Protocol

import numpy as np

from id3gen.counting.histograms import Flags, Floats, Ints
from id3gen.learn import tuning


class Criterion(Protocol):
    def rows(self, statistics: Floats) -> Floats:
        """The number of rows, or their weight."""

    def impurity(self, statistics: Floats, rows: Floats | None = None) -> Floats:
        """The impurity in bits, summed over the rows. Giving `rows` saves counting them again."""

    def is_pure(self, statistics: Floats) -> Flags:
        """Whether all the rows agree on the target."""

    def are_apart(self, one: Floats, other: Floats) -> Flags:
        """Whether no value of the target is found in both sets of rows."""

    def parameters(self, statistics: Floats) -> Floats:
        """How many free figures it takes to describe the rows' target."""

    def residuals(self, statistics: Floats, expected: Floats) -> Floats:
        """How far the rows are from `expected` statistics per row, in standard units."""


class Entropy:
    """The criterion for labels, whose statistics are the rows of each label.

    >>> float(Entropy().impurity(np.array([4.0, 4.0])))
    8.0
    """

    # np.add.reduce sums along the first axis, with less overhead than `sum` on a small array.

    def rows(self, statistics: Floats) -> Floats:
        return np.asarray(np.add.reduce(statistics))

    def impurity(self, statistics: Floats, rows: Floats | None = None) -> Floats:
        if rows is None:
            rows = self.rows(statistics)
        return np.asarray(_xlogx(rows) - np.add.reduce(_xlogx(statistics)))

    def is_pure(self, statistics: Floats) -> Flags:
        return np.asarray(np.add.reduce(statistics > 0) <= 1)

    def are_apart(self, one: Floats, other: Floats) -> Flags:
        return np.asarray(np.add.reduce(one * other) == 0)

    def parameters(self, statistics: Floats) -> Floats:
        return np.asarray(np.add.reduce(statistics > 0) - 1.0)

    def residuals(self, statistics: Floats, expected: Floats) -> Floats:
        excess = statistics - self.rows(statistics) * expected
        return np.asarray(excess / np.sqrt(np.maximum(expected, tuning.TINY)))


def split_information(branch_rows: Floats) -> Floats:
    """The gain ratio's divisor: the bits that it takes to say which branch each row follows."""
    return Entropy().impurity(branch_rows)


def split_information_of_runs(branch_rows: Floats, starts: Ints) -> Floats:
    """The same for many splits, whose branches lie end to end from each of `starts`."""
    rows = np.add.reduceat(branch_rows, starts)
    return np.asarray(_xlogx(rows) - np.add.reduceat(_xlogx(branch_rows), starts))


def _xlogx(x: Floats) -> Floats:
    bits = np.log2(x + tuning.TINY)  # 0 log 0 is 0
    bits *= x
    return np.asarray(bits)
