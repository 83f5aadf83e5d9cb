"""A split's penalty: the bits that it takes to name it among the other splits of its column.

The penalty comes off the gain, so a column with many ways to split has no head start.
"""

import numpy as np

from id3gen.counting.histograms import Flags, Floats, Ints
from id3gen.learn import tuning
from id3gen.learn.segments import Segments


def cut_penalties(segments: Segments, bins: Ints, has_missing: Flags) -> Floats:
    """The penalty of the cut after each cell, given the cells' bins.

    It is the mean of two codes: one among the cuts that the node allows, and one among the whole
    table's, under which a cut in a wide empty stretch is cheap.
    """
    among_node = np.log2(np.maximum(segments.sizes - 1, 1))[segments.segment]

    last_number = segments.last - (has_missing & (segments.sizes > 1))
    span = np.maximum(bins[last_number] - bins[segments.first], 1)[segments.segment]
    stretch = np.ones_like(bins)
    stretch[:-1] = bins[1:] - bins[:-1]
    stretch[last_number] = stretch[segments.last] = 1  # no number follows these
    among_table = np.log2(span / stretch)

    bits = (among_node + among_table) / 2
    bits[last_number] = among_node[last_number]  # parting numbers from missing values needs no cut
    return np.asarray(tuning.CUT_PENALTY_FACTOR * bits)


def group_penalties(values: Ints, chosen: Ints) -> Floats:
    """The penalty of a group of `chosen` out of so many `values`: its size, then its members.

    >>> group_penalties(np.array([2, 4, 4]), np.array([1, 1, 2])).round(2).tolist()
    [0.0, 2.0, 3.58]
    """
    log_factorial = np.zeros(values.max() + 1)
    log_factorial[1:] = np.log2(np.arange(1, len(log_factorial))).cumsum()
    others = values - chosen
    size = np.log2(np.maximum(np.minimum(chosen, others), 1))
    members = log_factorial[values] - log_factorial[chosen] - log_factorial[others]
    return np.where(values > 2, size + members, 0)  # two values part in only one way


def multiway_penalties(segments: Segments) -> Floats:
    """The penalty of a branch for each value: a bit for each rate of each further branch."""
    return np.asarray((segments.sizes - 1) * segments.criterion.parameters(segments.totals))
