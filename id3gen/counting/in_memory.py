"""Histograms from a table in memory."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from id3gen.counting.bins import Bins, bin_codes, bin_limit, bins_of
from id3gen.counting.histograms import (
    Floats,
    Histogram,
    HistogramLayout,
    Ints,
    Repeats,
    Subset,
    Window,
    histogram_of,
    sorted_histogram,
    sum_by_key,
)
from id3gen.counting.memory_folds import held_out, held_out_together, row_hashes
from id3gen.counting.memory_keys import CHUNK, RowKeys
from id3gen.schema.membership import meets
from id3gen.schema.table import Cells, Table
from id3gen.schema.weights import WeightsByLabel
from id3gen.sources.arrow import map_on_threads


class MemorySource:
    """A source of histograms whose rows are in memory."""

    def __init__(self, table: Table, classic: bool = False) -> None:
        self.table, self.schema = table, table.schema
        self.classes = len(self.schema.target.labels)
        self._line_rows = table.weights if self.schema.counted else None  # None if each is one
        self.weights, self.label_weights = self._line_rows, np.ones(self.classes)
        if table.weights is not None and not self.schema.counted:
            scale = WeightsByLabel.of(table.weights, table.labels, self.classes).scale(classic)
            self.weights = scale.counted(table.weights, table.labels)
            self.label_weights = scale.label_weights
        self.all_rows: Ints = np.arange(len(table.labels), dtype=np.int32)
        self.totals = self.class_counts(self.all_rows)
        self._rows: WeakKeyDictionary[Subset, Ints] = WeakKeyDictionary()
        self._position = {column.name: i for i, column in enumerate(self.schema.columns)}
        limit = bin_limit(self.schema.rows, classic)

        def code(i: int) -> tuple[Bins | None, Cells]:
            if self.schema.columns[i].kind != "number":
                return None, table.cells[i]
            bins = bins_of(table.cells[i], limit, self._line_rows)
            return bins, bin_codes(bins, table.cells[i])

        coded = map_on_threads(code, range(len(table.cells)), len(table.labels))
        self.layout = HistogramLayout(self.schema.columns, [bins for bins, _ in coded])
        self._codes = [codes for _, codes in coded]
        self._keys = RowKeys(self.layout, self._codes, table.labels, self.classes)

    def subset(self, rows: Ints) -> "MemorySource":
        """A source of only some rows, which shares this one's arrays."""
        source = copy.copy(self)
        source.all_rows, source._rows = rows, WeakKeyDictionary()
        source.totals = self.class_counts(rows)
        return source

    def folds(
        self, folds: int, together: bool, by: Sequence[int] | None = None
    ) -> Iterator[tuple["MemorySource", "MemorySource"]]:
        table = self.table
        columns = [*table.cells, table.labels]
        if self.weights is not None and not (together or self.schema.counted):
            columns.append(self.weights)
        hashes = row_hashes(columns, len(table.labels))
        _, lines, group = np.unique(hashes, return_index=True, return_inverse=True)
        sizes = np.bincount(group, self._line_rows).astype(float)
        sums = np.bincount(group, self.weights)
        if together:
            alike = table.cells if by is None else [table.cells[column] for column in by]
            cases = row_hashes((cells[lines] for cells in alike), len(lines))
            dealt = held_out_together(sizes, table.labels[lines], cases, folds)
        else:
            dealt = held_out(sizes, table.labels[lines], folds)
        for taken in dealt:
            others, own = (
                self._of_lines(lines, rows, sums * rows / sizes) for rows in (sizes - taken, taken)
            )
            yield others, own

    def _of_lines(self, lines: Ints, rows: Floats, weights: Floats) -> "MemorySource":
        """A source in which each of some lines stands for so many rows, of such a total weight."""
        source = copy.copy(self)
        source.schema = replace(self.schema, rows=int(rows.sum()))
        source._line_rows = np.bincount(lines, rows, len(self.table.labels)).astype(float)
        if self.weights is not None or rows.max() > 1:
            source.weights = np.bincount(lines, weights, len(self.table.labels)).astype(float)
        return source.subset(np.flatnonzero(source._line_rows).astype(np.int32))

    def counts(self, subsets: Sequence[Subset]) -> Floats:
        return np.array([self.class_counts(self.rows(subset)) for subset in subsets])

    def repeats(self, subset: Subset, columns: Sequence[int], by_label: bool) -> Repeats:
        rows, alike = self.rows(subset), [self.table.cells[column] for column in columns]
        if by_label:
            alike.append(self.table.labels)
        hashes = row_hashes((cells.take(rows) for cells in alike), len(rows))
        group = np.unique(hashes, return_inverse=True)[1]
        sizes = np.bincount(group, None if self._line_rows is None else self._line_rows[rows])
        return Repeats(float(sizes.sum()), len(sizes), float((sizes * (sizes - 1.0)).sum() / 2))

    def class_counts(self, rows: Ints) -> Floats:
        weights = None if self.weights is None else self.weights.take(rows)
        return np.bincount(self.table.labels.take(rows), weights, self.classes).astype(float)

    def histograms(self, subsets: Sequence[Subset]) -> Histogram:
        chosen = [self.rows(subset) for subset in subsets]
        rows = np.concatenate(chosen)
        owner = np.repeat(np.arange(len(subsets), dtype=np.int32), list(map(len, chosen)))
        size, step = self._keys.span, self._keys.chunk_rows

        def count_chunk(start: int) -> tuple[Ints, Floats]:
            chunk, owners = rows[start : start + step], owner[start : start + step]
            keys = self._keys.matrix.take(chunk, axis=0)
            first, last = int(owners[0]), int(owners[-1])
            if last > first:
                keys = keys + (owners - first).astype(np.intp)[:, None] * size
            weights = None if self.weights is None else self.weights[chunk].repeat(keys.shape[1])
            present, sums = sum_by_key(keys.ravel(), weights, (last - first + 1) * size)
            return present + first * size, sums

        starts = range(0, len(rows), step)
        work = CHUNK if len(starts) > 2 else 0  # threads repay their cost only on several chunks
        chunks = map_on_threads(count_chunk, starts, work)
        keys, sums = (np.concatenate(arrays) for arrays in zip(*chunks, strict=True))
        if len(chunks) > 1:
            keys, sums = sum_by_key(keys, sums, len(subsets) * size)
        keys, sums = self._keys.unpack(keys, sums, len(subsets))
        return sorted_histogram(keys // self.classes, keys % self.classes, sums, self.classes)

    def value_histograms(self, windows: Sequence[Window]) -> list[Histogram]:
        rows = sum(len(self.rows(window.subset)) for window in windows)
        work = rows // 8 if len(windows) > 1 else 0  # a window keeps few of its subset's rows
        return map_on_threads(self._value_histogram, windows, work)

    def _value_histogram(self, window: Window) -> Histogram:
        bins = self.layout.bins[window.column]
        assert bins
        first = 0 if window.low is None else int(bins.edges.searchsorted(window.low)) + 1
        last = int(bins.edges.searchsorted(window.high))
        rows = self.rows(window.subset)
        codes = self._codes[window.column].take(rows)
        rows = rows.compress((codes >= first) & (codes <= last))
        values, labels = self.table.cells[window.column][rows], self.table.labels[rows]
        weights = None if self.weights is None else self.weights[rows]
        return histogram_of(values, labels, weights, self.classes)

    def rows(self, subset: Subset) -> Ints:
        """A subset's row numbers, filtered from its nearest ancestor whose rows are known."""
        path = []
        while subset.parent is not None and subset not in self._rows:
            path.append(subset)
            subset = subset.parent
        rows = self._rows.get(subset, self.all_rows)
        for step in reversed(path):
            assert step.condition is not None
            i = self._position[step.condition.column]
            cells = self.table.cells[i]
            if len(rows) < len(cells):
                cells = cells.take(rows)
            rows = self._rows[step] = rows.compress(
                meets(step.condition, self.schema.columns[i], cells)
            )
        return rows
