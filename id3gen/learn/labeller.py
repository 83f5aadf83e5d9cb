"""Choosing a label from class counts, and counting what that choice gets wrong."""

import math

import numpy as np

from id3gen.counting.histograms import Floats, Ints
from id3gen.errors import Id3genError
from id3gen.learn import tuning
from id3gen.model import Target
from id3gen.model.relabel import CUTOFF_TIE
from id3gen.options import LearnOptions, parse_pairs


class Labeller:
    """The majority label, unless class weights or a cutoff tilt the choice.

    Only the choice is tilted: counts, and so confidences, stay those of the real rows.
    """

    def __init__(self, target: Target, totals: Floats, options: LearnOptions) -> None:
        self.cutoff = options.cutoff
        self.positive = None if options.positive is None else target.index(options.positive)
        weights = class_weights(target, totals, options)
        if self.cutoff is not None:
            weights[self.positive] = (1 - self.cutoff) / self.cutoff
        # Kish's scale: a heavy row is still one piece of evidence, so errors stay comparable.
        scale = math.fsum(weights * totals) / math.fsum(weights**2 * totals)
        self.weights = (weights * scale)[:, None]

    def labels(self, counts: Floats) -> Ints:
        """The label for each column of a label × node array; a tie goes to the first."""
        votes = (counts * self.weights).round(tuning.TIE_DIGITS)
        if self.cutoff is not None:
            enough = counts[self.positive] >= (self.cutoff - CUTOFF_TIE) * counts.sum(axis=0)
            votes[self.positive] = np.where(enough, np.inf, -1)
        return np.asarray(votes.argmax(axis=0))

    def errors(self, counts: Floats, labels: Ints) -> Floats:
        """The weight of the rows that each node's label gets wrong."""
        votes = counts * self.weights
        return np.asarray(votes.sum(axis=0) - votes[labels, np.arange(len(labels))])


def class_weights(target: Target, totals: Floats, options: LearnOptions) -> Floats:
    weights = np.ones(len(totals))
    if options.class_weight in ("balanced", ["balanced"], ("balanced",)):
        return weights / np.maximum(totals, tuning.TIE)
    usage = "--class-weight takes balanced or LABEL=WEIGHT"
    for label, weight in parse_pairs(options.class_weight, usage).items():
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
