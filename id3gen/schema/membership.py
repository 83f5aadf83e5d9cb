"""Which cells meet a condition: `value in condition`, for a whole column at once."""

from collections.abc import Sequence
from math import inf
from operator import ge, gt, le, lt

import numpy as np
from numpy.typing import NDArray

from id3gen.model import Column, Condition, Interval, Values
from id3gen.schema.codes import accepted_codes, missing_code, new_code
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


def first_met(conditions: Sequence[Condition], column: Column, cells: Cells) -> Cells:
    """For each cell of a category, the first condition that it meets; one past the last if none.

    Asking `meets` about each would take conditions × values steps, and both may be thousands.
    """
    code = {value: index for index, value in enumerate(column.values)}
    first = np.full(new_code(column) + 1, len(conditions), np.min_scalar_type(len(conditions)))
    for place, condition in reversed(list(enumerate(conditions))):
        assert isinstance(condition, Values)
        first[[code[value] for value in condition.values]] = place
        if condition.missing:
            first[missing_code(column)] = place
        if condition.new:
            first[new_code(column)] = place
    return first.take(cells)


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
