"""Shares of rows, and whether two of them differ by more than chance."""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

RISK = 0.05


@dataclass(frozen=True)
class Share:
    """A part of some rows, or of their weight."""

    part: float
    whole: float
    rows_per_unit: float = 1  # how many rows of evidence a unit of weight stands for

    @property
    def value(self) -> float | None:
        return self.part / self.whole if self.whole else None

    def interval(self, risk: float = RISK) -> tuple[float, float]:
        """Wilson's score interval."""
        if not self.whole:
            return 0, 1
        p = self.part / self.whole
        n = self.whole * self.rows_per_unit
        z = NormalDist().inv_cdf(risk / 2)
        middle = n * p + z * z / 2
        reach = sqrt(max(0, z * z * (n * p * (1 - p) + z * z / 4)))
        return max(0, (middle - reach) / (n + z * z)), min(1, (middle + reach) / (n + z * z))

    def below(self, that: "Share", tests: int) -> bool:
        """Whether the intervals lie apart, once widened for the number of tests (Bonferroni).

        That asks more than a two-sample test would. The margin absorbs the optimism of a rule's
        training accuracy, which comes from the very rows that the rule was chosen to fit.
        """
        return self.interval(RISK / tests)[1] < that.interval(RISK / tests)[0]
