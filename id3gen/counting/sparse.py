"""Counts of many labels, of which only those that are not zero are held."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.integer[Any]]
Counts = NDArray[np.float64]


@dataclass(frozen=True)
class SparseCounts:
    """A label × key array, with the few operations of an array that a histogram's users need.

    Entries are in the order of their keys and then of their labels, and every key has one.
    """

    shape: tuple[int, int]
    label: Positions
    key: Positions  # the position of the entry's key
    count: Counts

    @classmethod
    def side_by_side(cls, arrays: Sequence["SparseCounts"]) -> "SparseCounts":
        starts = np.cumsum([0, *(array.shape[1] for array in arrays)]).tolist()
        return cls(
            (arrays[0].shape[0], starts[-1]),
            np.concatenate([array.label for array in arrays]),
            np.concatenate([array.key + at for array, at in zip(arrays, starts[:-1], strict=True)]),
            np.concatenate([array.count for array in arrays]),
        )

    def __array__(self, dtype: object = None, copy: object = None) -> Counts:
        dense = np.zeros(self.shape)
        dense[self.label, self.key] = self.count
        return dense

    def __getitem__(self, index: tuple[slice, slice | NDArray[np.bool_]]) -> "SparseCounts":
        """Some of the keys, as in `counts[:, start:stop]` or `counts[:, chosen]`."""
        _, chosen = index
        if not isinstance(chosen, slice):
            kept = chosen[self.key]
            key = chosen.cumsum()[self.key[kept]] - 1
            shape = self.shape[0], int(chosen.sum())
            return SparseCounts(shape, self.label[kept], key, self.count[kept])
        start, stop, _ = chosen.indices(self.shape[1])
        own = slice(*self.key.searchsorted([start, stop]).tolist())
        shape = self.shape[0], stop - start
        return SparseCounts(shape, self.label[own], self.key[own] - start, self.count[own])

    def __mul__(self, by_label: Counts) -> "SparseCounts":
        """Each label's counts times its own factor, from a label × 1 array."""
        return replace(self, count=self.count * by_label[self.label, 0])

    def __matmul__(self, chosen: NDArray[np.bool_]) -> Counts:
        """Each label's total over the chosen keys."""
        return np.bincount(self.label, self.count * chosen[self.key], self.shape[0]).astype(float)

    def copy(self) -> "SparseCounts":
        return SparseCounts(self.shape, self.label.copy(), self.key.copy(), self.count.copy())

    def sum(self, axis: Literal[0]) -> Counts:
        return np.add.reduceat(self.count, self._starts())

    def max(self, axis: Literal[0]) -> Counts:
        return np.maximum.reduceat(self.count, self._starts())

    def argmax(self, axis: Literal[0]) -> Positions:
        highest = np.flatnonzero(self.count == self.max(axis)[self.key])
        return np.asarray(self.label[highest[highest.searchsorted(self._starts())]])

    def of_label(self, label: int) -> Counts:
        return np.bincount(self.key, self.count * (self.label == label), self.shape[1]).astype(
            float
        )

    def condensed(self, node: Positions, most_rows: Positions) -> Counts:
        """A dense array in which each node has a row only for the labels that it has.

        `node` gives each key's node. Where a node has more labels than its `most_rows`,
        neighbouring labels share a row.

        >>> labels, keys = np.array([1, 5, 8, 2]), np.array([0, 0, 1, 2])
        >>> counts = SparseCounts((9, 3), labels, keys, np.array([1.0, 2.0, 3.0, 4.0]))
        >>> counts.condensed(node=np.array([0, 0, 1]), most_rows=np.array([2, 2])).tolist()
        [[3.0, 0.0, 4.0], [0.0, 3.0, 0.0]]
        """
        labels, keys = self.shape
        owner = node[self.key]
        is_present = np.zeros((len(most_rows), labels), bool)
        is_present[owner, self.label] = True
        rank = is_present.cumsum(axis=1) - 1
        present = is_present.sum(axis=1)
        rows = np.minimum(present, most_rows)
        row = rank[owner, self.label] * rows[owner] // present[owner]
        dense = np.bincount(row * keys + self.key, self.count, int(rows.max()) * keys)
        return np.asarray(dense.reshape(-1, keys), float)

    def _starts(self) -> Positions:
        return np.asarray(self.key.searchsorted(np.arange(self.shape[1])))
