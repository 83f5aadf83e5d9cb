"""What each column says about the target on its own: gaps, gain, and signs of a leak."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from id3gen.counting.histograms import Floats, HistogramSource
from id3gen.learn.candidates import Candidate
from id3gen.learn.search import information, score
from id3gen.learn.splits import Choice, resolve
from id3gen.model import Interval
from id3gen.options import LearnOptions

LEAK_ROWS = 50  # fewer can be fitted by luck
LEAK_ERRORS = 0.05  # as a share of the errors made by always giving the commonest label


@dataclass(frozen=True)
class Measure:
    """The textbook's figures for one column, in bits per row."""

    name: str
    kind: str
    values: int | None  # of a category column
    gaps: float  # as a share of the rows
    conditional_entropy: float
    gain: float
    gain_ratio: float
    cut: float | None  # of a number column


def entropy(counts: Floats) -> float:
    """The entropy of class counts, in bits per row."""
    return float(information(counts) / counts.sum())


def measures(source: HistogramSource) -> Iterator[Measure]:
    """Each column's split as ID3 makes it: a branch per value, or the best cut."""
    if not source.schema.columns:
        return
    learning, root = LearnOptions(classic=True), Candidate(source.totals, rows=source.totals.sum())
    root.cells = source.histograms([root])
    scores, whole = score(root.cells, source.layout, learning), information(root.counts)
    able = np.flatnonzero(scores.gain[0] > -np.inf).tolist()
    resolved = resolve([Choice.scored(root, i, scores, 0) for i in able], source, learning)
    splits = {i: branches for i, (branches, _) in zip(able, resolved, strict=True)}
    for i, column in enumerate(source.schema.columns):
        tests, parts = zip(*splits.get(i, [(None, root.counts)]), strict=True)
        counts = np.array(parts).T
        left, spread = information(counts).sum(), information(counts.sum(axis=0))
        gain, first = max(whole - left, 0), tests[0]
        yield Measure(
            column.name,
            column.kind,
            len(column.values) if column.kind == "category" else None,
            float(gaps(root, source, i).sum() / root.rows),
            float(left / root.rows),
            float(gain / root.rows),
            float(gain / spread) if spread > 0 else 0.0,
            first.high if isinstance(first, Interval) and first.high < np.inf else None,
        )


def gaps(node: Candidate, source: HistogramSource, column: int) -> Floats:
    """The class counts of a node's rows that have a gap in a column."""
    assert node.cells
    keys, classes = source.layout.of_column(node.cells, column)
    return np.asarray(classes @ (keys == source.layout.gap[column]))


def leaks(root: Candidate, source: HistogramSource) -> Iterator[str]:
    """A remark on the columns that predict the target almost alone."""
    layout, baseline = source.layout, root.rows - root.counts.max()
    if not root.cells or source.schema.rows < LEAK_ROWS or baseline < LEAK_ROWS / 5:
        return
    keys, classes = root.cells
    column, labels = layout.column_of[keys], classes.argmax(axis=0)
    # Each value, or each run of numbers with one label, can fit one row by itself.
    fresh = ~layout.is_number[column] | (np.diff(labels, prepend=-1) != 0)
    errors = np.bincount(column, classes.sum(axis=0) - classes.max(axis=0) + fresh)
    found = np.flatnonzero(errors <= LEAK_ERRORS * baseline + root.classes)
    for name in (layout.columns[i].name for i in found[:3]):
        yield (
            f"Possible leak: {name!r} predicts the target almost alone. If it is known only "
            "after the outcome, leave it out with --ignore."
        )
