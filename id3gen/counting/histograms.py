"""All that the learner knows of a table: class counts, asked of a source for many parts at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from id3gen.model import Column, Condition, Region, anything
from id3gen.schema.table import Schema

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]

BINS = 255  # per number column of a large table
SMALL_TABLE = 5000  # up to this many rows, every distinct number has its own bin


def bin_limit(rows: int, classic: bool) -> int:
    """How many distinct values a number column may have and still be counted value by value."""
    return max(rows, 1) if classic or rows <= SMALL_TABLE else BINS


@dataclass(frozen=True)
class Bins:
    """A number column's bins: bin i holds `edges[i - 1] < x <= edges[i]`.

    The edges are all the distinct values (`exact`) or, past the limit, the distinct ones among
    the values at `ranks`. Every source gives the same edges, and so the same rules.
    """

    edges: Floats
    lowest: float
    exact: bool

    @staticmethod
    def ranks(numbers: int) -> Ints:
        """Positions, from 1, among the column's sorted numbers. The last is the largest."""
        return -(-np.arange(1, BINS + 1) * numbers // BINS)


class HistogramLayout:
    """One run of cell numbers for all columns: each column's values or bins, then its gap."""

    def __init__(self, columns: Sequence[Column], bins: Sequence[Bins | None]) -> None:
        self.columns, self.bins = columns, bins
        self.anything = [anything(column) for column in columns]
        pairs = zip(columns, bins, strict=True)
        sizes = np.array([len(b.edges if b else c.values) + 1 for c, b in pairs], np.intp)
        self.gap = np.cumsum(sizes) - 1
        self.first = self.gap + 1 - sizes
        self.width = int(sizes.sum())
        self.column_of = np.repeat(np.arange(len(sizes)), sizes)
        self.is_number = np.array([column.kind == "number" for column in columns], bool)

    def of_column(self, cells: "Histogram", column: int) -> "Histogram":
        """One column's share of a part's counts."""
        own = slice(*cells.keys.searchsorted([self.first[column], self.gap[column] + 1]))
        return Histogram(cells.keys[own], cells.classes[:, own])


class Histogram(NamedTuple):
    """Rows per class under each key. Keys ascend, and those with no rows are absent."""

    keys: NDArray[Any]
    classes: Floats  # class × key


@dataclass(eq=False)
class Subset:
    """The rows that reach one node: those of the parent that meet the condition."""

    counts: Floats
    parent: "Subset | None" = None
    condition: Condition | None = None
    region: Region = field(default_factory=dict)
    depth: int = 0


class Window(NamedTuple):
    """A part's rows with `low < x <= high` in one number column; a low of None is no bound."""

    part: Subset
    column: int
    low: float | None
    high: float


class HistogramSource(Protocol):
    """Rows, wherever they are. The parts of one request never overlap, and lie in one tree."""

    schema: Schema
    layout: HistogramLayout
    totals: Floats  # rows per class

    def histograms(self, parts: Sequence[Subset]) -> Histogram:
        """Counts keyed by `position in parts * layout.width + cell`."""

    def value_histograms(self, windows: Sequence[Window]) -> list[Histogram]:
        """For each window, counts keyed by exact value."""


WEIGHT_STEP = 2.0**-12


def weight_scale(rows: int, total: float, whole: bool, least: float) -> float:
    """What to multiply weights by, before rounding them to a multiple of WEIGHT_STEP.

    Whole weights count as so many rows; others are scaled to average 1. On that grid sums are
    exact, so they do not depend on the order of the rows.
    """
    # A long tally has rare combinations. With none, these are amounts or survey weights, and
    # taking each for thousands of rows would turn every accident into a rule.
    tallied = whole and (rows < 500 or least < 10)
    return 1.0 if tallied else float(f"{rows / total:.6g}")


def tally(keys: Ints, weights: Floats | None, size: int) -> tuple[Ints, Floats]:
    """The distinct keys, all below `size`, and the total weight of each."""
    if size <= 8 * len(keys):
        sums = np.bincount(keys, weights)
        present = np.flatnonzero(sums > 0)
        return present, sums[present].astype(float)
    if weights is None:
        present, sums = np.unique(keys, return_counts=True)
        return present.astype(np.intp), sums.astype(float)
    present, position = np.unique(keys, return_inverse=True)
    return present.astype(np.intp), np.bincount(position, weights).astype(float)


def by_class(keys: NDArray[Any], labels: Ints, sums: Floats, classes: int) -> Histogram:
    """Counts from (key, label, sum) records that are distinct and sorted by key."""
    fresh = np.ones(len(keys), bool)
    fresh[1:] = keys[1:] != keys[:-1]
    table = np.zeros((classes, np.count_nonzero(fresh)))
    table[labels, np.cumsum(fresh) - 1] = sums
    return Histogram(keys[fresh], table)


def gathered(keys: NDArray[Any], labels: Ints, weights: Floats | None, classes: int) -> Histogram:
    """Counts from (key, label, weight) records in any order, which may repeat."""
    keys, position = np.unique(keys, return_inverse=True)
    sums = np.bincount(labels.astype(np.intp) * len(keys) + position, weights, classes * len(keys))
    return Histogram(keys, sums.reshape(classes, -1).astype(float))
