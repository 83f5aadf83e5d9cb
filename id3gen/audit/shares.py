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
    """A part of some rows, or of their weight.

    Tests and intervals work on the plain rows that would hold as much evidence. A sample of every
    bad row at weight 1, and a tenth of the good at weight 10, is thus tested on the rows drawn.
    """

    part: float
    whole: float
    inside: float = 1  # the typical weight of a row in the part
    outside: float = 1  # and of one in the rest

    @property
    def value(self) -> float | None:
        return self.part / self.whole if self.whole else None

    def evidence(self) -> tuple[float, float]:
        """As plain rows: those in the part, and those in the rest."""
        return self.part / self.inside, (self.whole - self.part) / self.outside

    def in_training(self, was: float, trained: float) -> "Share":
        """The same share of the training rows, taken to have been weighted as these are."""
        whole = trained * TRAINING_WORTH
        return Share(was * whole, whole, self.inside, self.outside)

    def interval(self) -> tuple[float, float]:
        """Wilson's score interval, of a share of some rows."""
        (part, rest), z = self.evidence(), INTERVAL_Z
        reach = z * sqrt(part * rest / (part + rest) + z * z / 4)

        def end(move: float) -> float:
            inside = (part + z * z / 2 + move) * self.inside
            return inside / (inside + (rest + z * z / 2 - move) * self.outside)

        return end(-reach) if part else 0, end(reach) if rest else 1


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
    before = now.in_training(was, trained)
    if _g_statistic(before.evidence(), now.evidence()) < critical_z(2 * tests) ** 2:
        return None
    return Shift(was, now.value, limit.is_passed(was, now.value))


@cache
def critical_z(tests: int) -> float:
    """The normal deviate that any of some one-sided tests passes only rarely (Bonferroni)."""
    return -NormalDist().inv_cdf(ALARM_RISK / tests)


def _g_statistic(*table: tuple[float, float]) -> float:
    totals = [sum(column) for column in zip(*table, strict=True)]
    return 2 * sum(
        count * log(count * sum(totals) / (sum(row) * total))
        for row in table
        for count, total in zip(row, totals, strict=True)
        if count > 0
    )
