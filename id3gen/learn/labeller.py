"""Choosing a label from class counts, and counting what that choice gets wrong."""

import math

import numpy as np

from id3gen.counting.histograms import Floats, Ints
from id3gen.errors import Id3genError
from id3gen.model import Target
from id3gen.options import LearnOptions, parse_pairs


class Labeller:
    """The majority label, unless class weights or a cutoff tilt the choice.

    Only the choice is tilted: counts, and so confidences, stay those of the real rows.
    """

    def __init__(self, target: Target, totals: Floats, learning: LearnOptions) -> None:
        self.cutoff = learning.cutoff
        self.positive = None if learning.positive is None else target.index(learning.positive)
        weights = _class_weights(target, totals, learning)
        if self.cutoff is not None:
            weights[self.positive] = (1 - self.cutoff) / self.cutoff
        # Kish's scale: a heavy row is still one piece of evidence, so errors stay comparable.
        scale = math.fsum(weights * totals) / math.fsum(weights**2 * totals)
        self.weights = (weights * scale)[:, None]

    def labels(self, counts: Floats) -> Ints:
        """The label for each column of a class × node array; a tie goes to the first."""
        votes = (counts * self.weights).round(9)
        if self.cutoff is not None:
            enough = counts[self.positive] >= (self.cutoff - 1e-12) * counts.sum(axis=0)
            votes[self.positive] = np.where(enough, np.inf, -1)
        return np.asarray(votes.argmax(axis=0))

    def errors(self, counts: Floats, labels: Ints) -> Floats:
        """The weight of the rows that each node's label gets wrong."""
        votes = counts * self.weights
        return np.asarray(votes.sum(axis=0) - votes[labels, np.arange(len(labels))])


def _class_weights(target: Target, totals: Floats, learning: LearnOptions) -> Floats:
    weights = np.ones(len(totals))
    if learning.class_weight in ("balanced", ["balanced"], ("balanced",)):
        return weights / np.maximum(totals, 1e-9)
    usage = "--class-weight takes balanced or LABEL=WEIGHT"
    for label, weight in parse_pairs(learning.class_weight, usage).items():
        try:
            number = float(weight)
        except (TypeError, ValueError):
            number = math.nan
        if not 0 < number < math.inf:
            raise Id3genError(
                f"--class-weight needs a number above 0 for {label!r}, not {weight!r}."
            )
        weights[target.index(label)] = number
    return weights
