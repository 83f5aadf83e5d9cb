"""Which cells meet a condition: `value in condition`, for a whole column at once."""

from math import inf
from operator import ge, gt, le, lt

import numpy as np
from numpy.typing import NDArray

from id3gen.model import Column, Condition, Interval
from id3gen.schema.codes import accepted_codes
from id3gen.schema.table import Cells


def meets(condition: Condition, column: Column, cells: Cells) -> NDArray[np.bool_]:
    if isinstance(condition, Interval):
        return _within(condition, cells)
    chosen = np.array(accepted_codes(condition, column))
    if len(cells) < 20_000 or len(chosen) > 32:
        return chosen.take(cells)
    # Testing one bit of a mask is several times quicker than a lookup, which widens each code.
    kind = np.min_scalar_type((1 << len(chosen)) - 1)
    mask = kind.type(int.from_bytes(np.packbits(chosen, bitorder="little").tobytes(), "little"))
    return np.asarray(np.right_shift(mask, cells, dtype=kind, casting="unsafe") & 1 != 0)


def _within(interval: Interval, numbers: Cells) -> NDArray[np.bool_]:
    low, high = interval.low, interval.high
    above = ge if interval.low_closed else gt
    below = le if interval.high_closed else lt
    if low == -inf and interval.low_closed:
        hits = below(numbers, high)
    elif high == inf and interval.high_closed:
        hits = above(numbers, low)
    else:
        hits = above(numbers, low) & below(numbers, high)
    return np.asarray(hits | np.isnan(numbers) if interval.missing else hits)
