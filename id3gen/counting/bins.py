"""A number column's bins, and finding them for numbers in memory."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from id3gen.learn.tuning import BINS, EXACT_BINS_ROWS
from id3gen.schema.table import Cells

GRID = 1 << 16  # cells in the lookup table that spares most rows a search


@dataclass(frozen=True)
class Bins:
    """A number column's bins: bin i holds `edges[i - 1] < x <= edges[i]`.

    The edges are all the distinct values (`exact`) or, past the limit, the distinct ones among
    the values at `edge_ranks`. Every source gives the same edges, and so the same rules.
    """

    edges: NDArray[np.float64]
    lowest: float
    exact: bool


def bin_limit(rows: int, classic: bool) -> int:
    """How many distinct values a number column may have and still be counted value by value."""
    return max(rows, 1) if classic or rows <= EXACT_BINS_ROWS else BINS


def edge_ranks(numbers: int) -> NDArray[np.intp]:
    """The positions of the edges, from 1, among so many sorted numbers. The last is the largest."""
    return -(-np.arange(1, BINS + 1) * numbers // BINS)


def bins_of(
    numbers: NDArray[np.float64], limit: int, counts: NDArray[np.float64] | None = None
) -> Bins:
    """`counts` says how many rows each number stands for."""
    ordered = np.sort(numbers)
    ordered = ordered[: ordered.searchsorted(np.inf, "right")]  # NaN sorts last
    if not len(ordered):
        return Bins(ordered, 0.0, exact=True)
    last_of_value = np.append(ordered[1:] != ordered[:-1], True)
    if np.count_nonzero(last_of_value) <= limit:
        return Bins(ordered[last_of_value], float(ordered[0]), exact=True)
    if counts is None:
        at_edges = edge_ranks(len(ordered)) - 1
    else:
        ranks = counts[numbers.argsort()[: len(ordered)]].cumsum()
        at_edges = ranks.searchsorted(edge_ranks(int(ranks[-1])))
    return Bins(np.unique(ordered[at_edges]), float(ordered[0]), exact=False)


def bin_codes(bins: Bins, numbers: NDArray[np.float64]) -> Cells:
    """Each number's bin, and one past the last bin for a missing number.

    This is `edges.searchsorted(numbers)`, but several times faster on a long column. An even grid
    over the range settles most rows by one lookup. Only those that share a grid cell with an edge
    are searched for.
    """
    edges, kind = bins.edges, np.min_scalar_type(len(bins.edges))
    span = float(edges[-1]) - bins.lowest if len(edges) else 0
    if len(numbers) < GRID or not 1e-290 < span < math.inf:
        return edges.searchsorted(numbers).astype(kind)

    def grid_cell(values: NDArray[np.float64]) -> NDArray[np.intp]:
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
