"""Answering count requests from a table in memory."""

import copy
import math
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from id3gen.counting.histograms import (
    WEIGHT_STEP,
    Bins,
    Floats,
    Histogram,
    HistogramLayout,
    Ints,
    Subset,
    Window,
    bin_limit,
    by_class,
    gathered,
    tally,
    weight_scale,
)
from id3gen.counting.packing import Keys
from id3gen.schema.membership import meets
from id3gen.schema.table import Cells, Table
from id3gen.sources.arrow import each

CHUNK = 1 << 18  # cells handled at a time, few enough to stay in the processor's cache
GRID = 1 << 16


class MemorySource:
    """A source of counts whose rows are in memory."""

    def __init__(self, table: Table, classic: bool = False) -> None:
        self.table, self.schema = table, table.schema
        self.classes = len(self.schema.target.labels)
        self.weights = None if table.weights is None else _on_grid(table.weights)
        self.all_rows: Ints = np.arange(len(table.labels), dtype=np.int32)
        self.totals = self.class_counts(self.all_rows)
        self._rows: WeakKeyDictionary[Subset, Ints] = WeakKeyDictionary()
        self._position = {column.name: i for i, column in enumerate(self.schema.columns)}
        limit = bin_limit(len(table.labels), classic)

        def code(i: int) -> tuple[Bins | None, Cells]:
            numbers = self.schema.columns[i].kind == "number"
            return _binned(table.cells[i], limit) if numbers else (None, table.cells[i])

        coded = each(code, range(len(table.cells)), len(table.labels))
        self.layout = HistogramLayout(self.schema.columns, [bins for bins, _ in coded])
        self._codes = [codes for _, codes in coded]
        self._keys = keys = Keys(self.layout, self.classes, len(table.labels))
        self._step = max(256, CHUNK // max(len(keys.packs), 1))
        step = max(self._step, 8192)
        blocks = [slice(start, start + step) for start in range(0, len(table.labels), step)]
        each(lambda rows: keys.fill(rows, self._codes, table.labels), blocks, len(table.labels))

    def subset(self, rows: Ints) -> "MemorySource":
        """A source of only some rows, which shares this one's arrays."""
        source = copy.copy(self)
        source.all_rows, source._rows = rows, WeakKeyDictionary()
        source.totals = self.class_counts(rows)
        return source

    def class_counts(self, rows: Ints) -> Floats:
        weights = None if self.weights is None else self.weights.take(rows)
        return np.bincount(self.table.labels.take(rows), weights, self.classes).astype(float)

    def histograms(self, parts: Sequence[Subset]) -> Histogram:
        chosen = [self.rows(part) for part in parts]
        rows = np.concatenate(chosen)
        owner = np.repeat(np.arange(len(parts), dtype=np.int32), list(map(len, chosen)))
        size = self._keys.span

        def count_chunk(start: int) -> tuple[Ints, Floats]:
            chunk, owners = rows[start : start + self._step], owner[start : start + self._step]
            keys = self._keys.matrix.take(chunk, axis=0)
            first, last = int(owners[0]), int(owners[-1])
            if last > first:
                keys = keys + (owners - first).astype(np.intp)[:, None] * size
            weights = None if self.weights is None else self.weights[chunk].repeat(keys.shape[1])
            present, sums = tally(keys.ravel(), weights, (last - first + 1) * size)
            return present + first * size, sums

        starts = range(0, len(rows), self._step)
        chunks = each(count_chunk, starts, CHUNK * (len(starts) > 2))
        keys, sums = (np.concatenate(arrays) for arrays in zip(*chunks, strict=True))
        if len(chunks) > 1:
            keys, sums = tally(keys, sums, len(parts) * size)
        keys, sums = self._keys.unpack(keys, sums, len(parts))
        return by_class(keys // self.classes, keys % self.classes, sums, self.classes)

    def value_histograms(self, windows: Sequence[Window]) -> list[Histogram]:
        rows = sum(len(self.rows(window.part)) for window in windows)
        return each(self._zoom, windows, rows // 8 * (len(windows) > 1))

    def _zoom(self, window: Window) -> Histogram:
        bins = self.layout.bins[window.column]
        assert bins
        first = 0 if window.low is None else int(bins.edges.searchsorted(window.low)) + 1
        last = int(bins.edges.searchsorted(window.high))
        rows = self.rows(window.part)
        codes = self._codes[window.column].take(rows)
        rows = rows.compress((codes >= first) & (codes <= last))
        values, labels = self.table.cells[window.column][rows], self.table.labels[rows]
        weights = None if self.weights is None else self.weights[rows]
        return gathered(values, labels, weights, self.classes)

    def rows(self, part: Subset) -> Ints:
        """A part's row numbers, filtered from its nearest ancestor whose rows are known."""
        path = []
        while part.parent is not None and part not in self._rows:
            path.append(part)
            part = part.parent
        rows = self._rows.get(part, self.all_rows)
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


def _on_grid(weights: Floats) -> Floats:
    whole = not np.any(weights % 1)
    scale = weight_scale(len(weights), math.fsum(weights), whole, weights.min())
    return np.maximum(np.floor(weights * scale / WEIGHT_STEP + 0.5), 1) * WEIGHT_STEP


def _binned(numbers: Floats, limit: int) -> tuple[Bins, Cells]:
    """A number column's bins, and each row's bin; gaps come after the last."""
    ordered = np.sort(numbers)
    ordered = ordered[: ordered.searchsorted(np.inf, "right")]
    last_of_value = np.append(ordered[1:] != ordered[:-1], True)[: len(ordered)]
    exact = np.count_nonzero(last_of_value) <= limit
    edges = ordered[last_of_value] if exact else np.unique(ordered[Bins.ranks(len(ordered)) - 1])
    bins = Bins(edges, float(ordered[0]) if len(ordered) else 0.0, bool(exact))
    return bins, _search(bins, numbers)


def _search(bins: Bins, numbers: Floats) -> Cells:
    """`edges.searchsorted(numbers)`, but several times faster on a long column.

    An even grid over the range settles most rows by one lookup. Only those that share a grid
    cell with an edge are searched for.
    """
    edges, kind = bins.edges, np.min_scalar_type(len(bins.edges))
    span = float(edges[-1]) - bins.lowest if len(edges) else 0
    if len(numbers) < GRID or not 1e-290 < span < math.inf:
        return edges.searchsorted(numbers).astype(kind)

    def grid_cell(values: Floats) -> Ints:
        return np.fmin((values - bins.lowest) * ((GRID - 1) / span), GRID).astype(np.intp)

    edge_cells = grid_cell(edges)
    below = np.bincount(edge_cells + 1, minlength=GRID + 1).cumsum().astype(kind)
    unsure = np.bincount(edge_cells, minlength=GRID + 1) > (1 if bins.exact else 0)
    codes = np.empty(len(numbers), kind)
    for start in range(0, len(numbers), GRID):
        values, out = numbers[start : start + GRID], codes[start : start + GRID]
        cells = grid_cell(values)
        below.take(cells, out=out, mode="clip")
        doubtful = np.flatnonzero(unsure.take(cells))
        out[doubtful] = edges.searchsorted(values[doubtful])
    return codes
