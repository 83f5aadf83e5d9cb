"""The scale on which rows' weights count.

Weights are rounded to whole steps. Sums of those are exact, and so do not depend on the order of
the rows or on the engine that adds them.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from id3gen.engines.scans import Engine, double

WEIGHT_STEP = 2.0**-12


@dataclass(frozen=True)
class WeightSummary:
    """The positive weights of a table."""

    rows: int
    total: float
    least: float
    whole: bool

    @classmethod
    def of(cls, weights: NDArray[np.float64]) -> "WeightSummary":
        return cls(len(weights), math.fsum(weights), float(weights.min()), not np.any(weights % 1))

    @property
    def are_frequencies(self) -> bool:
        """Whether each weight says how many times its row occurred."""
        # A long table of frequencies has rare combinations. With none, these are amounts or survey
        # weights, and taking each for thousands of rows would turn every accident into a rule.
        return self.whole and (self.rows < 500 or self.least < 10)

    @property
    def scale(self) -> float:
        """Frequencies count as they are, and other weights are scaled to average 1."""
        return 1.0 if self.are_frequencies else float(f"{self.rows / self.total:.6g}")


def scaled_weights(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Positive weights, scaled and rounded to at least one step."""
    steps = np.floor(weights * WeightSummary.of(weights).scale / WEIGHT_STEP + 0.5)
    return np.maximum(steps, 1) * WEIGHT_STEP


def steps_in_sql(engine: Engine, weight: str, summary: WeightSummary) -> str:
    """The same rounding as SQL, which gives each row's weight as a number of steps."""
    scaled = f"{weight} * {double(summary.scale / WEIGHT_STEP)}"
    rounded = engine.grammar.floor.format(f"{scaled} + 5e-1")
    return engine.dialect.double.format(c=f"CASE WHEN {scaled} < 1 THEN 1 ELSE {rounded} END")
