"""Answers against true labels: the confusion matrix, and the rates that follow from it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from id3gen.audit.shares import Share
from id3gen.model import Label, Target

Array = NDArray[Any]
NEW_LABELS = "(new labels)"


@dataclass(frozen=True)
class ClassScore:
    """One label against all the others. A rate is None where no row bears on it."""

    label: Label
    rows: float  # that truly have the label
    predicted: float | None  # the share of all rows that get it
    actual: float | None  # the share of labelled rows that have it
    precision: float | None
    recall: float | None
    f1: float | None
    false_positive_rate: float | None
    false_negative_rate: float | None


@dataclass(frozen=True)
class Confusion:
    actual: tuple[Label, ...]
    predicted: tuple[Label | None, ...]  # None where the model abstains
    counts: list[list[float]]  # actual × predicted


@dataclass(frozen=True)
class Group:
    group: str | None  # None for a gap
    rows: float
    labelled: float
    error_rate: float | None
    outcomes: tuple[ClassScore, ...]


def tally(first: Array, second: Array, shape: tuple[int, int], weights: Array | None) -> Array:
    """The rows, or their weight, for each pair of codes."""
    pairs = first.astype(np.intp) * shape[1] + second
    return np.bincount(pairs, weights, shape[0] * shape[1]).reshape(shape)


def confusion(target: Target, table: Array) -> Confusion:
    """`table` counts rows by true label (then none, then a new one) and by answer (then none)."""
    size = len(target.labels)
    rows = [*range(size), *[size + 1] * bool(table[-1].any())]
    columns = size + bool(table[rows, -1].any())
    actual, predicted = (*target.labels, NEW_LABELS), (*target.labels, None)
    return Confusion(actual[: len(rows)], predicted[:columns], table[rows, :columns].tolist())


def score(target: Target, table: Array, name: str | None = None) -> Group:
    """The rates in a table of counts, laid out as for `confusion`. No answer is a wrong answer."""
    known = np.delete(table, len(target.labels), axis=0)
    rows, labelled, hits = table.sum().item(), known.sum().item(), known.diagonal()[:-1].tolist()
    margins = (known.sum(axis=1), known.sum(axis=0), table.sum(axis=0))
    outcomes = tuple(
        ClassScore(
            label,
            rows=actual,
            predicted=Share(given, rows).value,
            actual=Share(actual, labelled).value,
            precision=Share(right, claimed).value,
            recall=Share(right, actual).value,
            f1=Share(2 * right, actual + claimed).value,
            false_positive_rate=Share(claimed - right, labelled - actual).value,
            false_negative_rate=Share(actual - right, actual).value,
        )
        for label, right, actual, claimed, given in zip(
            target.labels, hits, *(margin[:-1].tolist() for margin in margins), strict=True
        )
    )
    return Group(name, rows, labelled, Share(labelled - sum(hits), labelled).value, outcomes)
