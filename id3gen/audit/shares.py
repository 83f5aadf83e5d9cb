"""Shares of rows, and whether two of them differ: by more than chance, and by enough to matter."""

from dataclasses import dataclass
from functools import cache
from math import log, sqrt
from statistics import NormalDist

INTERVAL_Z = NormalDist().inv_cdf(0.975)
# Of a false alarm from one kind of test. An audit has ten kinds, and may err once in 20.
ALARM_RISK = 0.005
# Rules are chosen to fit their training rows, which therefore say less than fresh rows would.
TRAINING_WORTH = 0.5


@dataclass(frozen=True)
class Share:
    """A part of some rows, or of their weight."""

    part: float
    whole: float
    rows_per_unit: float = 1  # how many rows of evidence a unit of weight stands for

    @property
    def value(self) -> float | None:
        return self.part / self.whole if self.whole else None

    @property
    def evidence(self) -> float:
        return self.whole * self.rows_per_unit

    def interval(self) -> tuple[float, float]:
        """Wilson's score interval, of a share of some rows."""
        p, n, z = self.part / self.whole, self.evidence, INTERVAL_Z
        middle = n * p + z * z / 2
        reach = z * sqrt(n * p * (1 - p) + z * z / 4)
        low, high = (middle - reach) / (n + z * z), (middle + reach) / (n + z * z)
        return low if p > 0 else 0, high if p < 1 else 1  # rounding would miss these ends


@dataclass(frozen=True)
class Tolerance:
    """How far a share may move before it matters: it must pass both limits, or else `always`."""

    points: float
    odds_ratio: float
    always: float = 1

    def is_passed(self, was: float, now: float) -> bool:
        """
        >>> RATE.is_passed(0.01, 0.02), RATE.is_passed(0.20, 0.21), RATE.is_passed(0.4, 0.46)
        (True, False, True)
        """
        low, high = sorted((was, now))
        odds_moved = high * (1 - low) >= self.odds_ratio * low * (1 - high)
        return high - low >= self.always or (high - low >= self.points and odds_moved)


RATE = Tolerance(points=0.005, odds_ratio=1.5, always=0.05)  # one rule's rate or accuracy
OVERALL = Tolerance(points=0.002, odds_ratio=1.25, always=0.03)  # the whole table's
COVERAGE = Tolerance(points=0.02, odds_ratio=2)  # the rows of a rule, or with missing or new values


@dataclass(frozen=True)
class Shift:
    """A share that differs significantly from training's."""

    was: float
    now: float
    matters: bool

    @property
    def rose(self) -> bool:
        return self.now > self.was


def shift(
    was: float | None, trained: float, now: Share, limit: Tolerance, tests: int
) -> Shift | None:
    """The move from a share of `trained` rows, unless chance explains it in one of so many tests.

    This is the two-sample likelihood-ratio (G) test, which stays sound for rare events.
    """
    if was is None or now.value is None or not trained:
        return None
    before = trained * now.rows_per_unit * TRAINING_WORTH
    pooled = (was * before + now.value * now.evidence) / (before + now.evidence)
    if not 0 < pooled < 1:
        return None
    g = 2 * (before * _divergence(was, pooled) + now.evidence * _divergence(now.value, pooled))
    if g < critical_z(2 * tests) ** 2:
        return None
    return Shift(was, now.value, limit.is_passed(was, now.value))


@cache
def critical_z(tests: int) -> float:
    """The normal deviate that any of some one-sided tests passes only rarely (Bonferroni)."""
    return -NormalDist().inv_cdf(ALARM_RISK / tests)


def _divergence(share: float, expected: float) -> float:
    pairs = ((share, expected), (1 - share, 1 - expected))
    return sum(p * log(p / q) for p, q in pairs if p > 0)
