"""The population stability index (PSI): how far rows fall over some bins otherwise than before."""

from collections.abc import Sequence
from math import log, sqrt

from id3gen.audit.sample import Totals
from id3gen.audit.shares import TRAINING_WORTH, critical_z

LEAST_SHARE = 0.0001  # stands in for an empty bin's share, which has no logarithm
LARGE_PSI = 0.1  # by custom, a population under this is stable
LEAST_ROWS_IN_BIN = 5  # to be expected, for the chi-squared distribution to hold


def psi_term(was: float, now: float) -> float:
    """One bin's part of the index, from its two shares."""
    was, now = max(was, LEAST_SHARE), max(now, LEAST_SHARE)
    return (now - was) * log(now / was)


def psi(was: Sequence[float], now: Sequence[float]) -> float:
    """The index, from the rows in each bin.

    >>> round(psi([50, 50], [30, 70]), 3)
    0.169
    """
    return sum(map(psi_term, _shares(was), _shares(now)))


def has_shifted(trained: Sequence[float], totals: Totals, tests: int) -> bool:
    """Whether the index is large, and larger than chance makes it in one of so many tests."""
    before = sum(trained) * TRAINING_WORTH / totals.typical_weight
    after = totals.whole / totals.typical_weight
    if not before or not after:
        return False
    least = LEAST_ROWS_IN_BIN / min(before, after)
    was, now = _pooled(_shares(trained), _shares(totals.rows.tolist()), least)
    if len(was) < 2 or psi(was, now) < LARGE_PSI:
        return False
    chi_squared = sum(
        before * after * (p - q) ** 2 / (before * p + after * q)
        for p, q in zip(was, now, strict=True)
    )
    return chi_squared > _critical_chi_squared(len(was) - 1, tests)


def _shares(rows: Sequence[float]) -> list[float]:
    total = sum(rows)
    return [part / total for part in rows]


def _pooled(
    was: Sequence[float], now: Sequence[float], least: float
) -> tuple[list[float], list[float]]:
    """Neighbouring bins joined, until each had some least share of the training rows."""
    pooled_was, pooled_now, left = [0.0], [0.0], sum(was)
    for before, after in zip(was, now, strict=True):
        if pooled_was[-1] >= least and left >= least:
            pooled_was.append(0)
            pooled_now.append(0)
        pooled_was[-1] += before
        pooled_now[-1] += after
        left -= before
    return pooled_was, pooled_now


def _critical_chi_squared(freedom: int, tests: int) -> float:
    """Wilson and Hilferty's approximation."""
    variance = 2 / (9 * freedom)
    return freedom * (1 - variance + critical_z(tests) * sqrt(variance)) ** 3
