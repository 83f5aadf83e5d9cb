"""Finding the rows in memory that repeat, and dealing rows into folds, whatever their order."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from id3gen.counting.histograms import Floats, Ints
from id3gen.schema.table import Cells

# Any well-mixing hash would do, but another would deal other folds.
_HASH_MULTIPLIER, _HASH_SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(29)
_HASHED_FOR_MISSING = -1e300  # NaN has many bit patterns


def row_hashes(columns: Iterable[Cells], rows: int) -> NDArray[np.uint64]:
    hashes = np.zeros(rows, np.uint64)
    for cells in columns:
        doubles = cells + 0.0  # which also turns -0.0 into 0.0
        doubles[np.isnan(doubles)] = _HASHED_FOR_MISSING
        hashes ^= doubles.view(np.uint64)
        for _ in range(2):  # round numbers differ only in their highest bits
            hashes ^= hashes >> _HASH_SHIFT
            hashes *= _HASH_MULTIPLIER
    return hashes


def held_out(sizes: Floats, labels: Ints, folds: int) -> Iterator[Floats]:
    """For each fold, how many rows it takes from each group of identical rows.

    Groups are dealt in turn, label by label. A group of several rows is scattered at random: an
    even deal would make each fold mirror the others' noise.
    """
    turn = np.empty(len(sizes), np.intp)
    scattered = sizes > 1
    turn[np.lexsort((labels, scattered))] = np.arange(len(sizes)) % folds
    random = np.random.RandomState(0)  # unlike a Generator's, its stream is frozen
    left = sizes[scattered].astype(np.int64)
    for fold in range(folds):
        taken = np.where(turn == fold, sizes, 0.0)
        drawn = random.binomial(left, 1 / (folds - fold))
        taken[scattered] = drawn
        left -= drawn
        yield taken


def held_out_together(
    sizes: Floats, labels: Ints, cases: NDArray[np.uint64], folds: int
) -> Iterator[Floats]:
    """The same, where all the groups of one case must go to one fold."""
    _, first, case = np.unique(cases, return_index=True, return_inverse=True)
    for taken in held_out(np.ones(len(first)), labels[first], folds):
        yield sizes * taken[case]
