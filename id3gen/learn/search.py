"""Split search: the best split of every column in every node of a batch, all at once.

Gains and penalties are in bits, summed over a node's rows. The tests hold the same search as
plain loops over rows, in tests/support/reference_search.py.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from id3gen.counting.histograms import Flags, Floats, Histogram, HistogramLayout, Ints
from id3gen.counting.sparse import SparseCounts
from id3gen.learn import tuning
from id3gen.learn.category_order import category_order
from id3gen.learn.constraints import Constraints
from id3gen.learn.criteria import Criterion, split_information, split_information_of_runs
from id3gen.learn.penalties import cut_penalties, group_penalties, multiway_penalties
from id3gen.learn.segments import Segments
from id3gen.options import LearnOptions


@dataclass(frozen=True)
class BestSplits:
    """The best split of each column in each node."""

    # Node × column.
    gain: Floats  # -inf where the column cannot split the node
    penalty: Floats
    split_information: Floats

    # The cells of all nodes and columns, end to end.
    histogram: Histogram  # keyed by cell
    goes_left: Flags  # each cell's side, where the split is binary
    bounds: Ints  # where each node and column starts, and where the last ends

    @property
    def cells(self) -> Ints:
        """How many cells have rows, node × column."""
        return np.diff(self.bounds).reshape(self.gain.shape)

    @property
    def saved_bits(self) -> Floats:
        """For each node, the most that a split gains beyond its penalty."""
        return np.asarray((self.gain - self.penalty).max(axis=1))

    def sides(self, node: int, column: int) -> tuple[Histogram, Flags]:
        """One node's histogram of one column, and which of its cells go left."""
        segment = node * self.gain.shape[1] + column
        own = slice(*self.bounds[segment : segment + 2].tolist())
        keys, statistics = self.histogram
        return Histogram(keys[own], statistics[:, own]), self.goes_left[own]


class _Winners(NamedTuple):
    """The best split of each segment."""

    gain: Floats
    penalty: Floats
    split_information: Floats
    goes_left: Flags  # for each cell


def best_splits(
    histogram: Histogram,
    layout: HistogramLayout,
    criterion: Criterion,
    options: LearnOptions,
    constraints: Constraints | None = None,
) -> BestSplits:
    """Search the histogram of some nodes, which is keyed by `node * layout.width + cell`."""
    node, cell = np.divmod(histogram.keys, layout.width)
    column = layout.column_of[cell]
    nodes, columns = int(node[-1]) + 1, len(layout.columns)
    bounds = (node * columns + column).searchsorted(np.arange(nodes * columns + 1))
    sizes = (bounds[1:] - bounds[:-1]).reshape(nodes, columns)

    dense = _dense_statistics(histogram, node, options)
    is_ordered = constraints.is_ordered if constraints else np.zeros(columns, bool)
    place, in_order = cell, None
    if constraints and is_ordered.any():  # sorted so, these categories are searched as bins are
        in_order = np.lexsort((constraints.place[cell], node))
        place, dense = constraints.place[cell[in_order]], dense.take(in_order, axis=1)

    figures, goes_left = np.empty((3, nodes, columns)), np.empty(len(cell), bool)
    has_cuts = layout.is_number | is_ordered
    for by_cuts in set(has_cuts.tolist()):
        own_columns = has_cuts == by_cuts
        own_cells = own_columns[column]
        statistics = dense if own_columns.all() else dense.compress(own_cells, axis=1)
        segments = Segments(statistics, sizes[:, own_columns].ravel(), criterion)
        if by_cuts:
            winners = _best_cuts(segments, place[own_cells], layout, options, constraints)
        elif options.multiway:
            winners = _branch_per_value(segments, options)
        else:
            winners = _best_groups(segments, options)
        found = np.array([winners.gain, winners.penalty, winners.split_information])
        figures[:, :, own_columns] = found.reshape(3, nodes, -1)
        goes_left[own_cells] = winners.goes_left
    if in_order is not None:
        goes_left[in_order] = goes_left.copy()
    gain, penalty, information = figures
    by_cell = Histogram(cell, histogram.classes)
    return BestSplits(gain, penalty, information, by_cell, goes_left, bounds)


def _dense_statistics(histogram: Histogram, node: Ints, options: LearnOptions) -> Floats:
    """The counts as an array of bounded size.

    A node with too many cells and labels for that is searched with its labels pooled. A split that
    parts the pools also parts their labels, and further down there are few enough to see singly.
    """
    if not isinstance(histogram.classes, SparseCounts):
        return np.asarray(histogram.classes)
    most = tuning.MAX_COUNTS if options.classic else tuning.COUNTS_PER_NODE
    pools = np.maximum(most // np.bincount(node), tuning.MANY_LABELS + 1)
    return histogram.classes.condensed(node, most_rows=pools)


# Numbers, and categories that have an order


def _best_cuts(
    segments: Segments,
    bins: Ints,
    layout: HistogramLayout,
    options: LearnOptions,
    constraints: Constraints | None,
) -> _Winners:
    """Try the cut after each bin, with missing values on its right and then on its left."""
    segment, last_bin = segments.segment, bins[segments.last]
    column = layout.column_of[last_bin]
    has_missing = last_bin == layout.missing[column]

    signs = None
    if constraints and constraints.guides_search:
        signs = constraints.signs[column][segment]
        signs[segments.last[has_missing & (segments.sizes > 1)] - 1] = 0  # missing against the rest

    def gains(left: Floats, cuts: Ints | slice) -> Floats:
        gain = segments.gains(left, segment[cuts], options.min_leaf)
        if constraints and signs is not None:
            rise = constraints.rates(segments.totals)[segment[cuts]] - constraints.rates(left)
            gain[signs[cuts] * rise < -tuning.TIE] = -np.inf
        return gain

    left = segments.running_totals(segments.statistics)
    gain = gains(left, slice(None))
    penalty = cut_penalties(segments, bins, has_missing)

    missing_left = np.zeros(len(bins), bool)
    if has_missing.any():
        cuts, with_missing = _missing_on_the_left(segments, left, has_missing)
        their_gain = gains(with_missing, cuts)
        better = their_gain > gain[cuts] + segments.tie[segment[cuts]]
        cuts = cuts[better]
        left[:, cuts], gain[cuts] = with_missing[:, better], their_gain[better]
        missing_left[cuts] = True

    merit = _merit(gain, penalty, options)
    best = chosen = segments.argmax(merit)
    if not options.classic:
        chosen = _median_plausible_cuts(segments, merit, best, left.take(best, axis=1))

    goes_left = np.arange(len(bins)) <= chosen[segment]
    goes_left[segments.last[missing_left[chosen]]] = True
    information = _binary_split_information(segments, left.take(chosen, axis=1))
    # A column competes with its best cut, even where the median one is made.
    return _Winners(gain[best], penalty[best], information, goes_left)


def _missing_on_the_left(
    segments: Segments, left: Floats, has_missing: Flags
) -> tuple[Ints, Floats]:
    """The cuts in segments that have missing values, and their left with those added."""
    is_cut = has_missing[segments.segment]
    is_cut[segments.last] = False
    cuts = is_cut.nonzero()[0]
    segment = segments.segment[cuts]
    missing = segments.statistics.take(segments.last[segment], axis=1)
    return cuts, left.take(cuts, axis=1) + missing


def _median_plausible_cuts(segments: Segments, merit: Floats, best: Ints, left: Floats) -> Ints:
    """The median of the cuts, weighted by plausibility, which varies less than the best one.

    The best one, whose `left` is given, stays where it leaves a side pure, or no label on both.
    """
    is_pure, highest = segments.criterion.is_pure, merit[best]
    right = segments.totals - left
    stays = is_pure(left) | is_pure(right) | (highest == -np.inf)
    stays |= segments.criterion.are_apart(left, right)
    if stays.all():
        return best
    highest[stays] = np.inf  # makes every cut of those segments implausible
    halvings = (highest[segments.segment] - merit) / tuning.PLAUSIBILITY_BITS
    # Whole numbers, so that a running sum does not depend on the other nodes of a batch.
    exponent = np.maximum(tuning.PLAUSIBILITY_PRECISION - halvings, -1)
    plausibility = np.exp2(exponent).astype(np.int64)
    running = plausibility.cumsum()
    halfway = running[segments.last] - np.add.reduceat(plausibility, segments.first) // 2
    return np.where(stays, best, running.searchsorted(halfway))


# Categories


def _best_groups(segments: Segments, options: LearnOptions) -> _Winners:
    """Order the values. At each place, try all the values up to it, and then its value alone."""
    segment = segments.segment
    places, values = np.arange(len(segment)), segments.sizes[segment]
    order = category_order(segments)
    ordered = segments.statistics.take(order, axis=1)
    left = segments.running_totals(ordered)
    gain = segments.gains(left, segment, options.min_leaf)
    penalty = group_penalties(values, chosen=places - segments.first[segment] + 1)

    alone = np.zeros(len(places), bool)
    if segments.sizes.max() > 2:
        lone_gain = segments.gains(ordered, segment, options.min_leaf)
        lone_penalty = np.log2(values)
        to_beat = _merit(gain, penalty, options) + segments.tie[segment]
        alone = (values > 2) & (_merit(lone_gain, lone_penalty, options) > to_beat)
        left = np.where(alone, ordered, left)
        gain = np.where(alone, lone_gain, gain)
        penalty = np.where(alone, lone_penalty, penalty)

    best = segments.argmax(_merit(gain, penalty, options))
    end = best[segment]
    goes_left = np.empty(len(places), bool)
    goes_left[order] = np.where(alone[end], places == end, places <= end)
    information = _binary_split_information(segments, left.take(best, axis=1))
    return _Winners(gain[best], penalty[best], information, goes_left)


def _branch_per_value(segments: Segments, options: LearnOptions) -> _Winners:
    """The one multiway split of each segment."""
    rows = segments.criterion.rows(segments.statistics)
    gain = segments.impurity - segments.sum(segments.criterion.impurity(segments.statistics, rows))
    smallest = np.minimum.reduceat(rows, segments.first)
    gain[(segments.sizes == 1) | (smallest < options.min_leaf)] = -np.inf
    information = split_information_of_runs(rows, segments.first)
    return _Winners(gain, multiway_penalties(segments), information, np.zeros(len(rows), bool))


# Both


def _merit(gain: Floats, penalty: Floats, options: LearnOptions) -> Floats:
    """What the splits of one column compete on. The textbook has no penalty."""
    return gain if options.classic else gain - penalty


def _binary_split_information(segments: Segments, left: Floats) -> Floats:
    rows = segments.criterion.rows(left)
    return split_information(np.array([rows, segments.rows - rows]))
