"""Where to put a cut between two neighbouring training values."""

import math
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal, localcontext
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from id3gen.counting.histograms import Floats
from id3gen.learn import tuning

BITS_PER_DIGIT = math.log2(10)
_EXACT = Context(prec=tuning.DECIMAL_PRECISION)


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


@lru_cache(maxsize=4096)  # a column of few values asks for the same cuts in node after node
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
        if upper - lower > span / tuning.WIDE_STRETCH_DIVISOR:
            low, high = (low + middle) / 2, (high + middle) / 2
        for cut in _ever_finer(middle, magnitude=max(abs(low), abs(high)).adjusted() + 1):
            if low <= cut <= high:
                at = float(cut) + 0.0  # never -0.0
                # A value moves when it is stored as float32, and 0.4 comes back as 0.4000000059.
                # Neither form of a value may be the cut, unless the two are the same.
                stored = _as_float32(at)
                if stored == at or (lower < at < upper and stored not in (lower, upper)):
                    return Cut(at, closed=at < upper)
    return Cut(lower)


def digits(lower: Floats, upper: Floats) -> Floats:
    """Roughly how many decimal places the roundest cut between each pair needs; tens are -1."""
    places = np.arange(-tuning.CUT_PLACES, tuning.CUT_PLACES + 1)[:, None]
    with np.errstate(all="ignore"):
        scale = 2 * 10.0**places  # halves count as round
        fits = np.floor(upper * scale) >= np.ceil(lower * scale)
    return np.asarray(tuning.CUT_PLACES + 1 - fits.sum(axis=0), float)


def _ever_finer(middle: Decimal, magnitude: int) -> Iterator[Decimal]:
    """The two multiples around `middle`, nearer first, of 5 × 10^magnitude, then 1 ×, 0.5 ×..."""
    for exponent in range(magnitude, magnitude - tuning.CUT_DIGITS, -1):
        for digit in (5, 1):
            step = Decimal(digit).scaleb(exponent)
            steps = middle / step
            below = steps.quantize(1, ROUND_FLOOR) * step
            above = steps.quantize(1, ROUND_CEILING) * step
            yield from (below, above) if middle - below <= above - middle else (above, below)


def _as_float32(number: float) -> float:
    return float(np.float32(number)) if abs(number) < tuning.FLOAT32_LIMIT else math.inf


def _beside_infinity(lower: float, upper: float) -> Cut:
    if math.isfinite(lower):
        return Cut(lower)
    return Cut(upper, closed=False) if math.isfinite(upper) else Cut(0.0)
