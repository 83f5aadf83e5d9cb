"""Answers against true labels: the confusion matrix, and the rates that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from id3gen.audit.shares import Share
from id3gen.model import Label, RuleList

Array = NDArray[Any]
NEW_LABELS = "(new labels)"


@dataclass(frozen=True)
class ClassScore:
    """One label against all the others. A rate is None where no row bears on it."""

    label: Label
    rows: float  # that truly have the label
    predicted: float | None  # the share of all rows that get it
    actual: float | None  # the share of labelled rows that have it
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    false_positive_rate: float | None = None
    false_negative_rate: float | None = None


@dataclass(frozen=True)
class Confusion:
    actual: tuple[Label, ...]
    predicted: tuple[Label | None, ...]  # None where the model abstains
    counts: list[list[float]]  # actual × predicted


def answer_codes(model: RuleList) -> Array:
    """Each rule's answer: its place among the model's, which begin with the labels, or none."""
    code: dict[Label | None, int] = {label: at for at, label in enumerate(model.answers)}
    return np.array([code.get(rule.label, len(code)) for rule in model.rules])


def ranges_of(numbers: Array, cuts: Sequence[float]) -> Array:
    """The range that each number falls in, a cut in the one below it. Missing ones come last."""
    return np.where(np.isnan(numbers), len(cuts) + 1, np.searchsorted(cuts, numbers))


def total_by(bins: Array, weights: Array, size: int) -> Array:
    """The weight in each bin. Counts of rows stay whole numbers."""
    totals = np.zeros(size, weights.dtype)
    np.add.at(totals, bins.astype(np.intp, copy=False), weights)
    return totals


@dataclass(frozen=True)
class Crosstab:
    """Rows counted by true label and by answer. No answer is a wrong answer.

    `counts` has a row for each label, then one for a missing label and one for a new label.
    It has a column for each label, then one for no answer.
    """

    labels: tuple[Label, ...]
    counts: Array

    @classmethod
    def of(
        cls, labels: tuple[Label, ...], actual: Array, given: Array, weights: Array
    ) -> "Crosstab":
        """From each row's codes, which follow the layout of `counts`."""
        height, width = len(labels) + 2, len(labels) + 1
        counts = total_by(actual.astype(np.intp) * width + given, weights, height * width)
        return cls(labels, counts.reshape(height, width))

    @cached_property
    def labelled(self) -> Array:
        """The counts without the rows whose label is missing."""
        return np.delete(self.counts, len(self.labels), axis=0)

    @property
    def right(self) -> float:
        right: float = self.counts[: len(self.labels)].trace().item()
        return right

    @property
    def answered_accuracy(self) -> float | None:
        return Share(self.right, self.labelled[:, :-1].sum().item()).value

    def confusion(self) -> Confusion:
        """The matrix, with a row for new labels and a column for no answer only where needed."""
        actual = self.labels
        predicted: tuple[Label | None, ...] = self.labels
        if self.labelled[-1].any():
            actual += (NEW_LABELS,)
        if self.labelled[:, -1].any():
            predicted += (None,)
        return Confusion(actual, predicted, self.labelled[: len(actual), : len(predicted)].tolist())

    def scores(self) -> tuple[ClassScore, ...]:
        rows, labelled = self.counts.sum().item(), self.labelled.sum().item()
        by_label = zip(
            self.labels,
            self.labelled.diagonal().tolist(),
            self.labelled.sum(axis=1).tolist(),
            self.labelled.sum(axis=0).tolist(),
            self.counts.sum(axis=0).tolist(),
            strict=False,  # the lists end with a new label or no answer
        )
        return tuple(
            ClassScore(
                label,
                rows=truly,
                predicted=Share(said_of_all, rows).value,
                actual=Share(truly, labelled).value,
                precision=Share(right, said).value,
                recall=Share(right, truly).value,
                f1=Share(2 * right, truly + said).value,
                false_positive_rate=Share(said - right, labelled - truly).value,
                false_negative_rate=Share(truly - right, truly).value,
            )
            for label, right, truly, said, said_of_all in by_label
        )
