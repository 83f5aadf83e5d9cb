"""A table's rows as keys, laid out so that one gather and one bincount serve every column."""

from collections.abc import Sequence
from math import prod

import numpy as np

from id3gen.counting.histograms import Floats, HistogramLayout, Ints, tally
from id3gen.schema.table import Cells

PACK_ROWS = 50_000  # in a smaller table, unpacking costs more than packing saves
PACK_KEYS = 4096  # the combinations in one pack, few enough to stay in the processor's cache


class Keys:
    """Each row has one key for each pack of columns, which stands for its cells there and label.

    Counting costs the same for each key, so columns with few values share one.
    """

    def __init__(self, layout: HistogramLayout, classes: int, rows: int) -> None:
        self.classes, self.sizes = classes, (layout.gap + 1 - layout.first).tolist()
        self.packs = _packs(self.sizes, PACK_KEYS // classes if rows >= PACK_ROWS else 0)
        shapes = [[self.sizes[column] for column in pack] for pack in self.packs]
        self.starts = np.cumsum([0, *map(prod, shapes)])
        self.span, self.width = int(self.starts[-1]) * classes, layout.width
        self.matrix = np.empty((rows, len(self.packs)), np.min_scalar_type(self.span))
        # The cells in each combination; -1 pads those of short packs.
        self.cells = np.full((self.starts[-1], max(map(len, shapes), default=1)), -1)
        for pack, shape, start in zip(self.packs, shapes, self.starts, strict=False):
            codes = np.indices(shape).reshape(len(shape), -1).T
            self.cells[start : start + len(codes), : len(pack)] = codes + layout.first[pack]

    def fill(self, rows: slice, codes: Sequence[Cells], labels: Cells) -> None:
        block = np.zeros(self.matrix[rows].shape[::-1], self.matrix.dtype)
        for keys, pack in zip(block, self.packs, strict=True):
            for column in pack:
                keys *= self.sizes[column]
                np.add(keys, codes[column][rows], out=keys, casting="unsafe")
        block += self.starts[:-1, None].astype(block.dtype)
        block *= self.classes
        block += labels[rows].astype(block.dtype)
        self.matrix[rows] = block.T

    def unpack(self, keys: Ints, sums: Floats, parts: int) -> tuple[Ints, Floats]:
        """Sums by `part * span + key`, as sums by `(part * width + cell) * classes + label`."""
        if self.cells.shape[1] == 1:
            return keys, sums
        part, key = np.divmod(keys, self.span)
        cells = self.cells.take(key // self.classes, axis=0)
        plain = (cells + (part * self.width)[:, None]) * self.classes + key[:, None] % self.classes
        real = cells.ravel() >= 0
        sums = sums.repeat(cells.shape[1]).compress(real)
        return tally(plain.ravel().compress(real), sums, parts * self.width * self.classes)


def _packs(sizes: list[int], most: int) -> list[list[int]]:
    """Each column joins the latest pack of small columns, if that has room for it."""
    packs: list[list[int]] = []
    latest: list[int] = []
    for column, size in enumerate(sizes):
        if latest and size * prod(sizes[each] for each in latest) <= most:
            latest.append(column)
        else:
            packs.append([column])
            latest = packs[-1] if size * size <= most else latest
    return packs
