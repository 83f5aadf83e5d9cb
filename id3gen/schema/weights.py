"""The scale on which rows' weights count.

A weight says how much a row matters, and is no evidence that the row occurred again. So it is
taken apart into two factors. The learner counts the first, which is scaled so that each label's
rows add up to their effective number (Kish's). The second is one figure for each label: like a
class weight, it only chooses answers, and turns the learner's counts back into weighted ones.

The first factor is rounded to whole steps. Sums of those are exact, and so do not depend on the
order of the rows or on the engine that adds them.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from id3gen.engines.scans import Engine, double, numbers, switch

WEIGHT_STEP = 2.0**-20  # sums stay exact up to 2**33 rows
SCALE_DIGITS = 6  # few enough to hide the order in which the weights were added

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class WeightsByLabel:
    """The weights of each label's rows. Sums are of weights as shares of the label's largest."""

    rows: Floats
    largest: Floats
    total: Floats
    squares: Floats

    @classmethod
    def of(cls, weights: Floats, labels: NDArray[Any], classes: int) -> "WeightsByLabel":
        largest = np.zeros(classes)
        np.maximum.at(largest, labels, weights)
        shares = weights / largest[labels]
        rows, total, squares = (np.bincount(labels, w, classes) for w in (None, shares, shares**2))
        return cls(rows.astype(float), largest, total.astype(float), squares.astype(float))

    @classmethod
    def in_sql(cls, engine: Engine, rows: str, classes: int) -> "WeightsByLabel":
        """The summary of rows that have a label's position `y` and a weight `w`."""
        count, largest, total, squares = np.zeros((4, classes))
        labels, found = engine.run(f"SELECT y, MAX(w) FROM {rows} GROUP BY y")
        largest[np.asarray(labels, int)] = numbers(found)
        shares = f"(SELECT y, w / {_by_label('y', largest)} AS r FROM {rows}) AS shares"
        labels, *sums = engine.run(
            f"SELECT y, COUNT(*), SUM(r), SUM(r * r) FROM {shares} GROUP BY y"
        )
        for figures, found in zip((count, total, squares), sums, strict=True):
            figures[np.asarray(labels, int)] = numbers(found)
        return cls(count, largest, total, squares)

    @property
    def mean(self) -> float:
        return float((self.largest * (self.total / self.rows.sum())).sum())

    def scale(self, classic: bool = False) -> "WeightScale":
        """The textbook's tree weighs no evidence, so it counts the weights, scaled to average 1."""
        heaviest = self.largest / self.mean
        counted = _rounded(heaviest if classic else self.total / self.squares)
        label_weights = np.ones(len(counted)) if classic else _rounded(heaviest / counted)
        return WeightScale(self.largest, counted / WEIGHT_STEP, label_weights)


@dataclass(frozen=True)
class WeightScale:
    """For each label, how its rows' weights are taken apart.

    What the learner counts, times the label's weight, is the row's weight scaled to average 1.

    >>> weights, labels = np.array([10.0, 10.0, 5.0, 5.0]), np.array([0, 0, 1, 1])
    >>> scale = WeightsByLabel.of(weights, labels, classes=2).scale()
    >>> scale.counted(weights, labels).tolist(), scale.label_weights.tolist()
    ([1.0, 1.0, 1.0, 1.0], [1.33333, 0.666667])
    """

    largest: Floats
    steps: Floats  # of the largest weight
    label_weights: Floats

    def counted(self, weights: Floats, labels: NDArray[Any]) -> Floats:
        """What the learner counts for each row, which is at least one step."""
        steps = np.floor(weights / self.largest[labels] * self.steps[labels] + 0.5)
        return np.asarray(np.maximum(steps, 1) * WEIGHT_STEP)

    def steps_in_sql(self, engine: Engine, weight: str, label: str) -> str:
        """The same as SQL, in steps."""
        scaled = f"{weight} / {_by_label(label, self.largest)} * {_by_label(label, self.steps)}"
        rounded = engine.grammar.floor.format(f"{scaled} + 5e-1")
        return engine.dialect.double.format(c=f"CASE WHEN {scaled} < 1 THEN 1 ELSE {rounded} END")


def _rounded(figures: Floats) -> Floats:
    return np.array([float(f"{figure:.{SCALE_DIGITS}g}") for figure in figures])


def _by_label(label: str, figures: Floats) -> str:
    return switch(label, {str(i): double(figure) for i, figure in enumerate(figures)})
