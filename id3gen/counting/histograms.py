"""All that the learner knows of a table: class counts, asked for many subsets of rows at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from id3gen.counting.bins import Bins as Bins
from id3gen.counting.sparse import SparseCounts
from id3gen.learn.tuning import MANY_LABELS
from id3gen.model import Column, Condition, Region, anything
from id3gen.schema.codes import missing_code
from id3gen.schema.table import Schema

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]


class HistogramLayout:
    """One run of cell numbers for all columns: each column's values or bins, then missing."""

    def __init__(self, columns: Sequence[Column], bins: Sequence[Bins | None]) -> None:
        self.columns, self.bins = columns, bins
        self.anything = [anything(column) for column in columns]
        self.sizes = [
            (len(own.edges) if own else missing_code(column)) + 1
            for column, own in zip(columns, bins, strict=True)
        ]
        self.width = sum(self.sizes)
        sizes = np.array(self.sizes, np.intp)
        self.first = np.cumsum(sizes) - sizes  # each column's first cell
        self.missing = self.first + sizes - 1  # and its last, which counts its missing values
        self.column_of = np.repeat(np.arange(len(sizes)), sizes)
        self.is_number = np.array([column.kind == "number" for column in columns], bool)

    def of_column(self, cells: "Histogram", column: int) -> "Histogram":
        """One column's share of a subset's counts."""
        own = slice(*cells.keys.searchsorted([self.first[column], self.missing[column] + 1]))
        return Histogram(cells.keys[own], cells.classes[:, own])


class Histogram(NamedTuple):
    """Rows per class under each key. Keys ascend, and those with no rows are absent."""

    keys: NDArray[Any]
    classes: Floats | SparseCounts  # class × key; sparse if the target has many labels

    def of_labels(self, labels: Sequence[int]) -> Floats:
        """The counts of some labels only."""
        if isinstance(self.classes, SparseCounts):
            return np.array([self.classes.of_label(label) for label in labels])
        return np.asarray(self.classes[list(labels)])


@dataclass(eq=False)
class Subset:
    """The rows that reach one node: those of the parent that meet the condition."""

    counts: Floats
    parent: "Subset | None" = None
    condition: Condition | None = None
    region: Region = field(default_factory=dict)
    depth: int = 0


class Window(NamedTuple):
    """A subset's rows with `low < x <= high` in one number column; a low of None is no bound."""

    subset: Subset
    column: int
    low: float | None
    high: float


class Repeats(NamedTuple):
    """How some rows fall into groups that are alike. Weights play no part, but counts do."""

    rows: float
    groups: float
    pairs: float  # of rows that share a group

    @property
    def repeated_share(self) -> float:
        return 1 - self.groups / self.rows

    @property
    def chance_of_pair(self) -> float:
        """That two rows share a group."""
        return 2 * self.pairs / (self.rows * (self.rows - 1))

    @property
    def rows_alike(self) -> float:
        """How many rows are like the average row, itself included."""
        return 1 + 2 * self.pairs / self.rows


class HistogramSource(Protocol):
    """Rows, wherever they are. The subsets of one request never overlap, and lie in one tree."""

    schema: Schema
    layout: HistogramLayout
    totals: Floats  # rows per class
    label_weights: Floats  # what turns each class's counts into weighted ones; see schema/weights

    def histograms(self, subsets: Sequence[Subset]) -> Histogram:
        """Counts keyed by `position in subsets * layout.width + cell`."""

    def value_histograms(self, windows: Sequence[Window]) -> list[Histogram]:
        """For each window, counts keyed by exact value."""

    def counts(self, subsets: Sequence[Subset]) -> Floats:
        """Rows per class in each subset, whose own `counts` need not be known."""

    def repeats(self, subset: Subset, columns: Sequence[int], by_label: bool) -> Repeats:
        """A subset's rows, grouped by their exact values in some columns."""

    def folds(
        self, folds: int, together: bool, by: Sequence[int] | None = None
    ) -> Iterator[tuple["HistogramSource", "HistogramSource"]]:
        """For each fold, the other rows and its own.

        Rows may be kept `together` if they agree in the columns `by`, or else in all.
        """


def side_by_side(histograms: Sequence[Histogram], width: int) -> Histogram:
    """Several subsets' histograms as one, keyed by `position * width + cell`."""
    keys = np.concatenate([own.keys + i * width for i, own in enumerate(histograms)])
    sparse = [own.classes for own in histograms if isinstance(own.classes, SparseCounts)]
    if sparse:
        return Histogram(keys, SparseCounts.side_by_side(sparse))
    return Histogram(keys, np.concatenate([own.classes for own in histograms], axis=1))


def sum_by_key(keys: Ints, weights: Floats | None, size: int) -> tuple[Ints, Floats]:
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


def sorted_histogram(keys: NDArray[Any], labels: Ints, sums: Floats, classes: int) -> Histogram:
    """A histogram from (key, label, sum) records that are distinct and sorted by key."""
    starts_key = np.ones(len(keys), bool)
    starts_key[1:] = keys[1:] != keys[:-1]
    keys = keys[starts_key]
    counts = SparseCounts((classes, len(keys)), labels, np.cumsum(starts_key) - 1, sums)
    return Histogram(keys, counts if classes > MANY_LABELS else np.asarray(counts))


def histogram_of(
    keys: NDArray[Any], labels: Ints, weights: Floats | None, classes: int
) -> Histogram:
    """A histogram from (key, label, weight) records in any order, which may repeat."""
    keys, position = np.unique(keys, return_inverse=True)
    if classes > MANY_LABELS:
        pairs, sums = sum_by_key(position * classes + labels, weights, classes * len(keys))
        return sorted_histogram(keys[pairs // classes], pairs % classes, sums, classes)
    table = np.bincount(labels.astype(np.intp) * len(keys) + position, weights, classes * len(keys))
    return Histogram(keys, table.reshape(classes, -1).astype(float))
