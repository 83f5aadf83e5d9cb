"""Which cells meet a condition: `value in condition`, for a whole column at once."""

from math import inf

import numpy as np
from numpy.typing import NDArray

from id3gen.model import Column, Condition, Interval
from id3gen.read.table import Cells


def meets(condition: Condition, column: Column, cells: Cells) -> NDArray[np.bool_]:
    if isinstance(condition, Interval):
        return _within(condition, cells)
    known = map(condition.values.__contains__, column.values)
    chosen = np.array([*known, condition.missing, condition.other])
    if len(cells) < 20_000 or len(chosen) > 32:
        return chosen.take(cells)
    # Testing one bit of a mask is several times quicker than a lookup, which widens each code.
    kind = np.min_scalar_type((1 << len(chosen)) - 1)
    mask = kind.type(int.from_bytes(np.packbits(chosen, bitorder="little").tobytes(), "little"))
    return np.right_shift(mask, cells, dtype=kind, casting="unsafe") & 1 != 0


def _within(interval: Interval, numbers: Cells) -> NDArray[np.bool_]:
    low, high = interval.low, interval.high
    # A gap is NaN and fails every comparison, so negating the opposite one takes gaps in.
    if interval.missing:
        above = np.less if interval.low_closed else np.less_equal
        below = np.greater if interval.high_closed else np.greater_equal
    else:
        above = np.greater_equal if interval.low_closed else np.greater
        below = np.less_equal if interval.high_closed else np.less
    if low == -inf and interval.low_closed:
        hits = below(numbers, high)
    elif high == inf and interval.high_closed:
        hits = above(numbers, low)
    else:
        both = np.logical_or if interval.missing else np.logical_and
        hits = both(above(numbers, low), below(numbers, high))
    return np.asarray(~hits if interval.missing else hits)
