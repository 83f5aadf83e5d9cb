"""Scoring splits: the best one for every part and column of a request, all at once.

A request's counts fall into segments, one per part and column, whose cells are values or bins.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from id3gen.learn.counts import Counts, Floats, Ints, Layout
from id3gen.learn.options import Learning
from id3gen.learn import tune as T

TIE = 1e-9  # gains this close, in bits per row, are equal


def information(counts: Floats) -> Floats:
    """Entropy times rows, in bits, of class counts laid along the first axis."""
    return np.asarray(_xlogx(counts.sum(axis=0)) - _xlogx(counts).sum(axis=0))


def _xlogx(x: Floats) -> Floats:
    return np.asarray(x * np.log2(np.maximum(x, 1e-300)))


def first_best(scores: Floats, starts: Ints, segment: Ints, tie: Floats) -> Ints:
    """In each segment, the first position whose score ties with the highest."""
    good = np.flatnonzero(scores >= (np.maximum.reduceat(scores, starts) - tie)[segment])
    return good[good.searchsorted(starts)]


@dataclass(frozen=True)
class Scores:
    """Each segment's best split. Figures are in bits over all the part's rows, part × column."""

    gain: Floats  # -inf where the column cannot split the part
    charge: Floats  # what it takes to name this split among the column's others
    spread: Floats  # split information, the divisor of the gain ratio
    cells: Counts  # keyed by cell
    bounds: Ints  # where each segment starts in `cells`, and where the last ends
    left: NDArray[np.bool_]  # for each cell, its side of a two-way split


def score(counts: Counts, layout: Layout, learning: Learning) -> Scores:
    part, cell = np.divmod(counts.keys, layout.width)
    column = layout.column_of[cell]
    segment = part * len(layout.columns) + column
    bounds = segment.searchsorted(np.arange(segment[-1] + 2))
    is_gap, is_number = cell == layout.gap[column], layout.is_number[column]
    segments = Segments(counts.classes, segment, bounds)
    gain, charge, spread, left = _two_way(segments, is_number, is_gap, learning, cell, layout, column)
    if learning.multiway:
        categories = ~is_number[segments.starts]
        every_gain, every_spread = segments.one_branch_each(learning.min_leaf)
        gain = np.where(categories, every_gain, gain)
        spread = np.where(categories, every_spread, spread)
        charge = np.where(categories, (segments.sizes - 1) * (segments.present - 1.0), charge)
    gain, charge, spread = (x.reshape(-1, len(layout.columns)) for x in (gain, charge, spread))
    return Scores(gain, charge, spread, Counts(cell, counts.classes), bounds, left)


class Segments:
    """Cells' class counts, with the totals of the segment that each belongs to."""

    def __init__(self, classes: Floats, segment: Ints, bounds: Ints) -> None:
        self.classes, self.of = classes, segment
        self.starts, self.sizes = bounds[:-1], np.diff(bounds)
        self.totals = np.add.reduceat(classes, self.starts, axis=1)
        self.rows = self.totals.sum(axis=0)
        self.present = np.count_nonzero(self.totals, axis=0)
        self.information = information(self.totals)

    def gains(self, left: Floats, segment: Ints, min_leaf: float) -> Floats:
        """The gain of parting each `left` from the rest of its segment."""
        right = self.totals.take(segment, axis=1) - left
        gains = self.information[segment] - information(left) - information(right)
        smaller = np.minimum(left.sum(axis=0), right.sum(axis=0))
        return np.where(smaller >= min_leaf, gains, -np.inf)

    def one_branch_each(self, min_leaf: float) -> tuple[Floats, Floats]:
        """The gain and the split information of giving every cell its own branch."""
        rows = self.classes.sum(axis=0)
        gain = self.information - np.add.reduceat(information(self.classes), self.starts)
        allowed = (self.sizes > 1) & (np.minimum.reduceat(rows, self.starts) >= min_leaf)
        spread = _xlogx(self.rows) - np.add.reduceat(_xlogx(rows), self.starts)
        return np.where(allowed, gain, -np.inf), spread

    def leaning(self, cells: Ints) -> Floats:
        """Each cell's place on the axis along which its segment's class shares differ most.

        With two classes the best grouping is a prefix of this order (Breiman); with more it
        nearly always is (Coppersmith). Rare values lean less, having less evidence.
        """
        counts, of = self.classes.take(cells, axis=1), self.of[cells]
        fresh = np.append(True, of[1:] != of[:-1])
        starts, local = np.flatnonzero(fresh), fresh.cumsum() - 1
        rows, shares = counts.sum(axis=0), (self.totals / self.rows).take(of, axis=1)
        excess = (counts - rows * shares) / np.sqrt(np.maximum(shares, 1e-300))
        tilt = excess / (rows + T.shrink)
        boldest = first_best(
            (excess * tilt).sum(axis=0), starts, local, TIE * self.rows[of[starts]]
        )
        axis = tilt.take(boldest, axis=1)
        for _ in range(3 if len(counts) > 2 else 0):  # power iteration
            place = (tilt * axis.take(local, axis=1)).sum(axis=0)
            axis = np.add.reduceat(excess * place, starts, axis=1)
            axis /= np.abs(axis).sum(axis=0) + 1e-300
        return np.asarray(-(tilt * axis.take(local, axis=1)).sum(axis=0).round(9))


def _two_way(
    segments: Segments, is_number: NDArray[np.bool_], is_gap: NDArray[np.bool_], learning: Learning, cell, layout, column
) -> tuple[Floats, Floats, Floats, NDArray[np.bool_]]:
    """Try every prefix of each segment's order, and a variant of each.

    The variant of a cut moves the gaps, which come last, to its left. The variant of a group of
    categories is its last value alone.
    """
    of, starts = segments.of, segments.starts
    size, order = segments.sizes[of], np.arange(len(of))
    grouped = np.flatnonzero(~is_number & (size > 2))
    if len(grouped):
        order[grouped] = grouped[np.lexsort((segments.leaning(grouped), of[grouped]))]
    ordered = segments.classes.take(order, axis=1)
    left = ordered.copy()
    left[:, starts[1:]] -= segments.totals[:, :-1]  # so that the running sum restarts
    left.cumsum(axis=1, out=left)
    last = starts + segments.sizes - 1
    rank = np.arange(len(of)) - starts[of]
    gain = segments.gains(left, of, learning.min_leaf)
    charge = _charges(size, rank + 1, is_number)

    if T.margin:
        width = np.maximum(np.append(np.diff(cell), 1), 1)
        at_gap = np.append(is_gap[1:], False)
        top = np.where(is_gap[last] & (last > starts), cell[last - 1], cell[last])
        span = np.maximum(top - cell[starts], 1)[of]
        wide = np.log2(span / np.minimum(width, span))
        charge = np.where(is_number & ~at_gap, charge * (1 - T.margin) + T.margin * wide, charge)
    some = np.flatnonzero(np.where(is_number, is_gap[last][of] & ~is_gap, size > 2))
    with_gaps = left.take(some, axis=1) + ordered.take(last[of[some]], axis=1)
    variant = np.where(is_number[some], with_gaps, ordered.take(some, axis=1))
    variant_gain = segments.gains(variant, of[some], learning.min_leaf)
    variant_charge = _charges(size[some], np.ones_like(some), is_number[some])
    variant_charge = np.where(is_number[some], charge[some], variant_charge)
    toll, tie = (0 if learning.classic else T.toll), TIE * segments.rows
    merit = gain - toll * charge
    variant_merit = variant_gain - toll * variant_charge
    better = variant_merit > merit[some] + tie[of[some]]
    varied = np.zeros(len(of), bool)
    varied[some[better]] = True
    merit[varied], left[:, varied] = variant_merit[better], variant[:, better]
    gain[varied], charge[varied] = variant_gain[better], variant_charge[better]

    best = first_best(merit, starts, of, tie)
    end, is_varied = rank[best][of], varied[best][of]
    side = np.empty(len(of), bool)
    side[order] = np.where(is_varied & ~is_number, rank == end, rank <= end)
    side |= is_varied & is_number & is_gap
    rows = left.take(best, axis=1).sum(axis=0)
    return gain[best], charge[best], information(np.stack([rows, segments.rows - rows])), side


def _charges(cells: Ints, chosen: Ints, is_number: NDArray[np.bool_]) -> Floats:
    """Bits to name a cut among `cells` values, or a group of `chosen` of them."""
    log_factorial = np.append(0, np.log2(np.arange(1, cells.max(initial=1) + 1)).cumsum())
    ways = log_factorial[cells] - log_factorial[chosen] - log_factorial[cells - chosen]
    group = (
        ways
        + T.sizebits * np.log2(np.maximum(np.minimum(chosen, cells - chosen), 1))
        - (cells == 2)
    )
    return np.where(is_number, T.cutbits * np.log2(np.maximum(cells - 1, 1)), T.groupbits * group)
