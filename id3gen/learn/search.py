"""Scoring splits: the best one for every part and column of a request, all at once.

A request's counts fall into segments, one per part and column, whose cells are values or bins.
"""

from dataclasses import dataclass

import numpy as np

from id3gen.counting.histograms import Flags, Floats, Histogram, HistogramLayout, Ints
from id3gen.options import LearnOptions

TIE = 1e-9  # gains this close, in bits per row, are equal
DOUBT_BITS = 3  # a cut that gains this much less than another is half as plausible
CUT_PRICE = 1.25  # cuts overfit a little more than their bits account for


def information(counts: Floats) -> Floats:
    """Entropy times rows, in bits, of class counts laid along the first axis."""
    return np.asarray(_xlogx(counts.sum(axis=0)) - _xlogx(counts).sum(axis=0))


def _xlogx(x: Floats) -> Floats:
    bits = np.log2(x + 1e-300)  # 0 log 0 is 0
    bits *= x
    return np.asarray(bits)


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
    cells: Histogram  # keyed by cell
    bounds: Ints  # where each segment starts in `cells`, and where the last ends
    left: Flags  # for each cell, its side of a two-way split


def score(counts: Histogram, layout: HistogramLayout, learning: LearnOptions) -> Scores:
    segments = Segments(counts, layout)
    gain, charge, spread, left = _two_way(segments, learning)
    if learning.multiway:
        categories = ~segments.is_number[segments.starts]
        every_gain, every_spread = segments.one_branch_each(learning.min_leaf)
        gain = np.where(categories, every_gain, gain)
        spread = np.where(categories, every_spread, spread)
        rates = (segments.sizes - 1) * (np.count_nonzero(segments.totals, axis=0) - 1.0)
        charge = np.where(categories, rates, charge)
    gain, charge, spread = (x.reshape(-1, len(layout.columns)) for x in (gain, charge, spread))
    return Scores(
        gain, charge, spread, Histogram(segments.cell, counts.classes), segments.bounds, left
    )


class Segments:
    """Cells' class counts, with the totals of the segment that each belongs to."""

    def __init__(self, counts: Histogram, layout: HistogramLayout) -> None:
        part, self.cell = np.divmod(counts.keys, layout.width)
        column = layout.column_of[self.cell]
        self.is_gap, self.is_number = self.cell == layout.gap[column], layout.is_number[column]
        self.classes, self.of = counts.classes, part * len(layout.columns) + column
        self.bounds = self.of.searchsorted(np.arange(self.of[-1] + 2))
        self.starts, self.sizes = self.bounds[:-1], np.diff(self.bounds)
        self.last = self.bounds[1:] - 1
        self.rank = np.arange(len(self.of)) - self.starts[self.of]
        self.totals = np.add.reduceat(self.classes, self.starts, axis=1)
        self.rows = self.totals.sum(axis=0)
        self.information = information(self.totals)

    def gains(self, left: Floats, segment: Ints, min_leaf: float) -> Floats:
        """The gain of parting each `left` from the rest of its segment."""
        right = self.totals.take(segment, axis=1) - left
        gains = self.information.take(segment)
        for side in (left, right):
            rows = side.sum(axis=0)
            gains -= _xlogx(rows) - _xlogx(side).sum(axis=0)
            gains[rows < min_leaf] = -np.inf
        return gains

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
        tilt = excess / (rows + 1)
        boldest = first_best(
            (excess * tilt).sum(axis=0), starts, local, TIE * self.rows[of[starts]]
        )
        axis = tilt.take(boldest, axis=1)
        for _ in range(3 if len(counts) > 2 else 0):  # power iteration
            place = (tilt * axis.take(local, axis=1)).sum(axis=0)
            axis = np.add.reduceat(excess * place, starts, axis=1)
            axis /= np.abs(axis).sum(axis=0) + 1e-300
        return np.asarray(-(tilt * axis.take(local, axis=1)).sum(axis=0).round(9))


def _two_way(segments: Segments, learning: LearnOptions) -> tuple[Floats, Floats, Floats, Flags]:
    """Try every prefix of each segment's order, and a variant of each.

    The variant of a cut moves the gaps, which come last, to its left. The variant of a group of
    categories is its last value alone.
    """
    of, starts, last, rank = segments.of, segments.starts, segments.last, segments.rank
    is_number, is_gap = segments.is_number, segments.is_gap
    size, order = segments.sizes[of], np.arange(len(of))
    grouped = np.flatnonzero(~is_number & (size > 2))
    if len(grouped):
        order[grouped] = grouped[np.lexsort((segments.leaning(grouped), of[grouped]))]
    ordered = segments.classes.take(order, axis=1)
    left = ordered.copy()
    left[:, starts[1:]] -= segments.totals[:, :-1]  # so that the running sum restarts
    left.cumsum(axis=1, out=left)
    gain = segments.gains(left, of, learning.min_leaf)
    charge = CUT_PRICE * _cut_bits(segments) if is_number.any() else np.zeros(len(of))
    charge[grouped] = _group_bits(size[grouped], rank[grouped] + 1)

    some = np.flatnonzero(np.where(is_number, is_gap[last][of] & ~is_gap, size > 2))
    with_gaps = left.take(some, axis=1) + ordered.take(last[of[some]], axis=1)
    variant = np.where(is_number[some], with_gaps, ordered.take(some, axis=1))
    variant_gain = segments.gains(variant, of[some], learning.min_leaf)
    variant_charge = np.where(is_number[some], charge[some], np.log2(size[some]))
    toll, tie = not learning.classic, TIE * segments.rows
    better = variant_gain - toll * variant_charge > gain[some] - toll * charge[some] + tie[of[some]]
    varied = np.zeros(len(of), bool)
    varied[some[better]] = True
    left[:, varied] = variant[:, better]
    gain[varied], charge[varied] = variant_gain[better], variant_charge[better]

    merit = gain - toll * charge
    peak = first_best(merit, starts, of, tie)
    best = peak if learning.classic else _steadiest(segments, merit, peak, left.take(peak, axis=1))
    end, is_varied = rank[best][of], varied[best][of]
    side = np.empty(len(of), bool)
    side[order] = np.where(is_varied & ~is_number, rank == end, rank <= end)
    side |= is_varied & is_number & is_gap
    rows = left.take(best, axis=1).sum(axis=0)
    return gain[peak], charge[peak], information(np.stack([rows, segments.rows - rows])), side


def _steadiest(segments: Segments, merit: Floats, peak: Ints, left: Floats) -> Ints:
    """The median of the plausible cuts, which moves less with the sample than the best one.

    The best one stays where it leaves a side of one class.
    """
    of, starts, top = segments.of, segments.starts, merit[peak]
    mixed = np.minimum((left > 0).sum(axis=0), (segments.totals > left).sum(axis=0)) > 1
    movable = segments.is_number[starts] & mixed & (top > -np.inf)
    if not movable.any():
        return peak
    doubt = (merit - np.where(movable, top, np.inf)[of]) / DOUBT_BITS
    # Whole numbers, so that a running sum does not depend on the other parts of a request.
    odds = (np.exp2(doubt.clip(-30) + 20)).astype(np.int64)
    running = odds.cumsum()
    halfway = running[segments.last] - np.add.reduceat(odds, starts) // 2
    return np.where(movable, running.searchsorted(halfway), peak)


def _cut_bits(segments: Segments) -> Floats:
    """Bits to name the cut after each cell.

    The mean of two codes: one among the cuts that the part allows, and one among the whole
    table's, under which a cut in a wide empty stretch is cheap.
    """
    cell, last = segments.cell, segments.last
    top = cell[last - (segments.is_gap[last] & (segments.sizes > 1))]
    span = np.maximum(top - cell[segments.starts], 1)[segments.of]
    stretch = np.clip(np.append(np.diff(cell), 1), 1, span)
    here = np.log2(np.maximum(segments.sizes - 1, 1))[segments.of]
    before_gap = np.append(segments.is_gap[1:], False)
    return np.asarray(
        np.where(before_gap, here, (here + np.log2(span / stretch)) / 2) * segments.is_number
    )


def _group_bits(values: Ints, chosen: Ints) -> Floats:
    """Bits to name a group of `chosen` out of `values`: its size, then its members."""
    log_factorial = np.append(0, np.log2(np.arange(1, values.max(initial=1) + 1)).cumsum())
    members = log_factorial[values] - log_factorial[chosen] - log_factorial[values - chosen]
    size = np.log2(np.maximum(np.minimum(chosen, values - chosen), 1))
    return np.asarray(size + members)
