"""What each column says about the target on its own: missing values, gain, and signs of a leak."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from id3gen.counting.histograms import Floats, HistogramSource, Subset
from id3gen.counting.sparse import SparseCounts
from id3gen.learn import tuning
from id3gen.learn.branches import Choice, Partition, partitions
from id3gen.learn.candidates import Candidate
from id3gen.learn.criteria import Entropy
from id3gen.learn.problem import Problem
from id3gen.learn.search import best_splits
from id3gen.model import Interval
from id3gen.options import LearnOptions


@dataclass(frozen=True)
class Measure:
    """The textbook's figures for one column, in bits per row."""

    name: str
    kind: str
    values: int | None  # of a category column
    gaps: float  # the share of the rows in which it is missing
    conditional_entropy: float
    gain: float
    gain_ratio: float
    cut: float | None  # of a number column


def entropy(counts: Floats) -> float:
    """The entropy of class counts, in bits per row."""
    return float(Entropy().impurity(counts) / counts.sum())


def measures(source: HistogramSource, rows: Subset) -> Iterator[Measure]:
    """Each column's split of some rows, as ID3 makes it: a branch per value, or the best cut."""
    if not source.schema.columns:
        return
    problem = Problem.of(source, LearnOptions(classic=True))
    root = Candidate(rows.counts, rows.parent, rows.condition, rows.region, rows=rows.counts.sum())
    root.histogram = source.histograms([root])
    splits = best_splits(root.histogram, source.layout, problem.criterion, problem.options)
    can_cut = np.flatnonzero(source.layout.is_number & (splits.gain[0] > -np.inf)).tolist()
    choices = [Choice.from_search(root, column, splits, position=0) for column in can_cut]
    cuts = dict(zip(can_cut, partitions(choices, problem), strict=True))
    for column in range(len(source.schema.columns)):
        yield _column_measure(root, column, cuts.get(column), source)


def _column_measure(
    root: Candidate, index: int, cut: Partition | None, source: HistogramSource
) -> Measure:
    """Without a cut, each cell of the column is a branch."""
    assert root.histogram
    column, at = source.schema.columns[index], None
    counts = source.layout.of_column(root.histogram, index).classes
    if cut:
        counts = np.array([own for _, own in cut.branches]).T
        under, _ = cut.branches[0]
        if isinstance(under, Interval) and under.high < np.inf:
            at = under.high
    # The entropy of branch and label together, less the branch's, needs no count that is zero.
    pairs = counts.count if isinstance(counts, SparseCounts) else counts.T[counts.T > 0]
    of_branches, of_labels = entropy(counts.sum(axis=0)), entropy(root.counts)
    remaining = max(entropy(pairs) - of_branches, 0.0)
    gain = max(of_labels - remaining, 0.0) if counts.shape[1] > 1 else 0.0
    return Measure(
        name=column.name,
        kind=column.kind,
        values=len(column.values) if column.kind == "category" else None,
        gaps=float(missing_counts(root, source, index).sum() / root.rows),
        conditional_entropy=remaining,
        gain=gain,
        gain_ratio=gain / of_branches if gain else 0.0,
        cut=at,
    )


def missing_counts(node: Candidate, source: HistogramSource, column: int) -> Floats:
    """The counts of a node's rows in which a column is missing."""
    assert node.histogram
    keys, counts = source.layout.of_column(node.histogram, column)
    return np.asarray(counts @ (keys == source.layout.missing[column]))


def leaks(root: Candidate, source: HistogramSource) -> Iterator[str]:
    """A remark on the columns that predict the target almost alone."""
    layout, minority = source.layout, root.rows - root.counts.max()
    too_small = source.schema.rows < tuning.LEAK_ROWS or minority < tuning.LEAK_MINORITY_ROWS
    if too_small or not root.histogram:
        return
    keys, counts = root.histogram
    column, labels = layout.column_of[keys], counts.argmax(axis=0)
    errors = counts.sum(axis=0) - counts.max(axis=0)
    # Each value, or each run of numbers with one label, can fit one row by itself.
    starts_rule = ~layout.is_number[column] | (np.diff(labels, prepend=-1) != 0)
    errors[starts_rule] += 1
    allowed = tuning.LEAK_ERROR_SHARE * minority + np.count_nonzero(root.counts)
    leaking = np.flatnonzero(np.bincount(column, errors) <= allowed)
    for name in (layout.columns[i].name for i in leaking[: tuning.LEAKS_NAMED]):
        yield (
            f"Possible leak: {name!r} predicts the target almost alone. If it is known only "
            "after the outcome, leave it out with --ignore."
        )
