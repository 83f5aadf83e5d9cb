"""Counting several columns under one key.

Counting costs about the same for each key, in memory and in SQL, and taking a key apart afterwards
is cheap. So columns with few cells share a key, whose digits are their cells.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from id3gen.counting.histograms import Ints


@dataclass(frozen=True)
class Pack:
    """Columns that share the keys from `start` up to `stop`."""

    columns: tuple[int, ...]
    sizes: tuple[int, ...]  # the number of cells in each
    start: int

    @property
    def stop(self) -> int:
        return self.start + prod(self.sizes)

    @property
    def strides(self) -> list[int]:
        """What each column's cell is multiplied by in a key."""
        return [prod(self.sizes[i + 1 :]) for i in range(len(self.sizes))]

    def cells(self, keys: Ints) -> Sequence[Ints]:
        """For each column, its cell in each key."""
        return np.unravel_index(keys - self.start, self.sizes)


def pack_columns(sizes: Sequence[int], most: float, alone: Collection[int] = ()) -> list[Pack]:
    """Group columns, smallest first, into packs of at most so many keys.

    A column that is larger than that, or is listed in `alone`, gets a pack to itself. Packs are in
    the order of their first columns, so where nothing is packed the keys are the layout's cells.

    >>> [pack.columns for pack in pack_columns([3, 200, 4, 5], most=20)]
    [(0, 2), (1,), (3,)]
    """
    groups: list[list[int]] = []
    keys = 1  # in the last group
    for column in sorted(set(range(len(sizes))) - set(alone), key=lambda i: (sizes[i], i)):
        if groups and keys * sizes[column] <= most:
            groups[-1].append(column)
            keys *= sizes[column]
        else:
            groups.append([column])
            keys = sizes[column]
    packs: list[Pack] = []
    for group in sorted(groups + [[column] for column in alone]):
        packs.append(Pack(tuple(group), tuple(sizes[i] for i in group), key_count(packs)))
    return packs


def key_count(packs: Sequence[Pack]) -> int:
    return packs[-1].stop if packs else 0
