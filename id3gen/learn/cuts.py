"""Where to put a cut between two neighbouring training values."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal, localcontext
from typing import NamedTuple

import numpy as np

from id3gen.counting.histograms import Floats

_EXACT = Context(prec=60)


class Cut(NamedTuple):
    at: float
    closed: bool = True  # whether the cut itself belongs to the lower side


def midpoint(lower: float, upper: float) -> Cut:
    """The textbook's cut. Decimal arithmetic gives 0.4 for 0.1 and 0.7, where doubles do not."""
    if math.isinf(lower) or math.isinf(upper):
        return _beside_infinity(lower, upper)
    with localcontext(_EXACT):
        middle = float((Decimal(repr(lower)) + Decimal(repr(upper))) / 2)
    return Cut(middle if middle < upper else lower)


def roundest(lower: float, upper: float, span: float) -> Cut:
    """The roundest decimal that parts two values of a column whose range is `span`.

    >>> roundest(499.99, 500, 1000), roundest(0.1, 0.2, 5)
    (Cut(at=500.0, closed=False), Cut(at=0.15, closed=True))
    """
    if math.isinf(lower) or math.isinf(upper):
        return _beside_infinity(lower, upper)
    with localcontext(_EXACT):
        low, high = Decimal(repr(lower)), Decimal(repr(upper))
        middle = (low + high) / 2
        if upper - lower > span / 10:
            low, high = (low + middle) / 2, (high + middle) / 2
        top = max(abs(low), abs(high)).adjusted() + 1
        for step in (Decimal(d).scaleb(e) for e in range(top, top - 19, -1) for d in (5, 1)):
            near = [(middle / step).quantize(1, way) * step for way in (ROUND_FLOOR, ROUND_CEILING)]
            for cut in sorted(near, key=lambda cut: abs(cut - middle)):
                at = float(cut) + 0.0  # never -0.0
                # A value stored as float32 moves, so only one that cannot move may be the cut.
                if low <= cut <= high and (lower < at < upper or _is_float32(at)):
                    return Cut(at, at < upper)
    return Cut(lower)


def digits(lower: Floats, upper: Floats) -> Floats:
    """Roughly how many decimal places the roundest cut in each gap needs; negative for tens."""
    places = np.arange(-15, 16)[:, None]
    with np.errstate(all="ignore"):
        scale = 2 * 10.0**places  # halves count as round
        fits = np.floor(upper * scale) >= np.ceil(lower * scale)
    return np.asarray(16 - fits.sum(axis=0), float)


def _is_float32(number: float) -> bool:
    return abs(number) < 3e38 and float(np.float32(number)) == number


def _beside_infinity(lower: float, upper: float) -> Cut:
    if math.isfinite(lower):
        return Cut(lower)
    return Cut(upper, closed=False) if math.isfinite(upper) else Cut(0.0)
