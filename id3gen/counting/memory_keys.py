"""A table's rows as keys, laid out so that one gather and one bincount serve every column."""

from collections.abc import Sequence

import numpy as np

from id3gen.counting.histograms import Floats, HistogramLayout, Ints, sum_by_key
from id3gen.counting.packing import key_count, pack_columns
from id3gen.schema.table import Cells
from id3gen.sources.arrow import map_on_threads

PACK_ROWS = 50_000  # in a smaller table, unpacking costs more than packing saves
PACK_KEYS = 4096  # the combinations in one pack, few enough to stay in the processor's cache
CHUNK = 1 << 18  # keys handled at a time, for the same reason
NO_CELL = -1


class RowKeys:
    """Each row has one key for each pack of columns, which stands for its cells and its label."""

    def __init__(
        self, layout: HistogramLayout, codes: Sequence[Cells], labels: Cells, classes: int
    ) -> None:
        rows = len(labels)
        self.classes, self.width = classes, layout.width
        self.packs = pack_columns(layout.sizes, PACK_KEYS // classes if rows >= PACK_ROWS else 0)
        self.span = key_count(self.packs) * classes  # every key is below this
        self.chunk_rows = max(256, CHUNK // max(len(self.packs), 1))
        self._cells = self._cells_by_key(layout)
        self.matrix = np.empty((rows, len(self.packs)), np.min_scalar_type(self.span))
        step = max(self.chunk_rows, 8192)
        blocks = [slice(start, start + step) for start in range(0, rows, step)]
        map_on_threads(lambda block: self._fill(block, codes, labels), blocks, rows)

    def unpack(self, keys: Ints, sums: Floats, subsets: int) -> tuple[Ints, Floats]:
        """Turn sums by packed key into sums by cell.

        The keys given are `subset * span + key`, and those returned are
        `(subset * width + cell) * classes + label`.
        """
        if self._cells.shape[1] == 1:
            return keys, sums
        subset, key = np.divmod(keys, self.span)
        cells = self._cells.take(key // self.classes, axis=0)
        offsets, labels = (subset * self.width)[:, None], key[:, None] % self.classes
        unpacked = (cells + offsets) * self.classes + labels
        real = cells.ravel() != NO_CELL
        sums = sums.repeat(cells.shape[1]).compress(real)
        size = subsets * self.width * self.classes
        return sum_by_key(unpacked.ravel().compress(real), sums, size)

    def _cells_by_key(self, layout: HistogramLayout) -> Ints:
        """The layout's cells that each key stands for, padded where its pack is short."""
        longest = max((len(pack.columns) for pack in self.packs), default=1)
        cells = np.full((key_count(self.packs), longest), NO_CELL)
        for pack in self.packs:
            own = pack.cells(np.arange(pack.start, pack.stop))
            for i, column in enumerate(pack.columns):
                cells[pack.start : pack.stop, i] = layout.first[column] + own[i]
        return cells

    def _fill(self, rows: slice, codes: Sequence[Cells], labels: Cells) -> None:
        block = np.zeros(self.matrix[rows].shape[::-1], self.matrix.dtype)
        for keys, pack in zip(block, self.packs, strict=True):
            for column, size in zip(pack.columns, pack.sizes, strict=True):
                keys *= size
                np.add(keys, codes[column][rows], out=keys, casting="unsafe")
            keys += pack.start
        block *= self.classes
        block += labels[rows].astype(block.dtype)
        self.matrix[rows] = block.T
