"""The order of a column's categories along which the split search tries groups."""

import numpy as np

from id3gen.counting.histograms import Flags, Floats, Ints
from id3gen.learn import tuning
from id3gen.learn.segments import Segments


def category_order(segments: Segments) -> Ints:
    """The cells, with each segment's sorted along the axis on which their targets differ most.

    With two labels the best group is a prefix of the order of their rates (Breiman); with more
    it nearly always is one of this order (Coppersmith). Rare values, having less evidence, are
    drawn toward the middle.
    """
    criterion, segment = segments.criterion, segments.segment
    if segments.sizes.max() <= 2:
        return np.arange(len(segment))
    expected = (segments.totals / segments.rows).take(segment, axis=1)
    residuals = criterion.residuals(segments.statistics, expected)
    points = residuals / (criterion.rows(segments.statistics) + tuning.CATEGORY_PRIOR_ROWS)

    def along(axis: Floats) -> Floats:
        return np.asarray((points * axis.take(segment, axis=1)).sum(axis=0))

    most_unusual = segments.argmax((residuals * points).sum(axis=0))
    axis = points.take(most_unusual, axis=1)
    if len(points) > 2 and segments.sizes.max() > tuning.MANY_LABELS:
        # In a lookup all axes are equally good, and that of one value would peel off one label.
        axis = np.where(_may_be_long_lookup(segments), _halving_axis(segments, len(points)), axis)
    if len(points) > 2:  # the points of two labels lie on one line already
        for _ in range(tuning.POWER_ITERATIONS):
            axis = segments.sum(residuals * along(axis))
            axis /= np.abs(axis).sum(axis=0) + tuning.TINY
    position = -along(axis).round(tuning.TIE_DIGITS)
    position[(segments.sizes <= 2)[segment]] = 0  # two values keep their order
    return np.lexsort((position, segment))


def _may_be_long_lookup(segments: Segments) -> Flags:
    """Whether each segment has many values, and either many labels or one for each value."""
    criterion = segments.criterion
    has_many_labels = criterion.parameters(segments.totals) >= tuning.MANY_LABELS
    is_exact = np.logical_and.reduceat(criterion.is_pure(segments.statistics), segments.first)
    return np.asarray((segments.sizes > tuning.MANY_LABELS) & (has_many_labels | is_exact))


def _halving_axis(segments: Segments, labels: int) -> Floats:
    """For each segment, an axis that sets the labels of half its rows against the others."""
    shares = segments.totals[:labels] / segments.rows
    in_first_half = shares.cumsum(axis=0) - shares / 2 < 0.5
    return np.asarray(np.where(in_first_half, 1, -1) * np.sqrt(shares))
