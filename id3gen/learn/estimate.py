"""The accuracy to expect on rows that training did not see."""

from math import sqrt

import numpy as np

from id3gen.counting.histograms import HistogramSource, Ints
from id3gen.counting.in_memory import MemorySource
from id3gen.errors import Id3genError
from id3gen.learn import tuning
from id3gen.learn.learner import learn
from id3gen.model import Estimate, RuleList
from id3gen.model.rules import SHARE_DIGITS
from id3gen.options import LearnOptions
from id3gen.predict.routing import route
from id3gen.schema.table import Table

# Any well-mixing hash would do, but another would deal other folds.
_HASH_MULTIPLIER, _HASH_SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(29)
_HASHED_FOR_MISSING = -1e300  # NaN has many bit patterns


def estimate(
    model: RuleList, source: HistogramSource, options: LearnOptions, cv: int | None
) -> Estimate | None:
    """Cross-validate a small table; spend at most one more training on a large one."""
    rows, counts = source.schema.rows, model.counts
    if cv is not None and not isinstance(source, MemorySource):
        raise Id3genError("--cv needs the rows in memory. Leave it out, or --in-database.")
    if cv is not None and not 2 <= cv <= rows:
        raise Id3genError(f"--cv takes from 2 folds to as many as there are rows, not {cv}.")
    if rows < 2:
        return None
    folds = cv or _default_folds(rows)
    ample = not folds and rows >= tuning.AMPLE_ROWS_PER_RULE * len(model.rules)
    if ample or not isinstance(source, MemorySource):
        if options.classic and not ample:
            return None  # an unpruned tree's own counts say nothing about new rows
        accuracy = _discounted_accuracy(model)
        method = "training rows, less an allowance for chance"
    elif folds:
        accuracy = _held_out_accuracy(source, options, folds, tested=folds)
        method = f"{folds}-fold cross-validation"
    else:
        accuracy = _held_out_accuracy(source, options, tuning.HOLDOUT_FOLDS, tested=1)
        method = "a fifth of the rows held out"
    baseline = max(counts) / sum(counts)
    return Estimate(round(accuracy, SHARE_DIGITS), round(baseline, SHARE_DIGITS), method)


def _default_folds(rows: int) -> int | None:
    for most_rows, folds in tuning.FOLDS_UP_TO_ROWS:
        if rows <= most_rows:
            return min(folds, rows)
    return None


def _discounted_accuracy(model: RuleList) -> float:
    """The accuracy on the training rows, less what each further rule gained by luck."""
    leaves = [model.nodes[leaf] for leaf in model.rule_at]
    right = sum(leaf.counts[leaf.label] for leaf in leaves)
    wrong = sum(sum(leaf.counts) - leaf.counts[leaf.label] for leaf in leaves)
    luck = (len(leaves) - 1) * (1 + sqrt(wrong / len(leaves))) * tuning.LUCK_DEVIATIONS
    return max(right - luck, 0) / sum(model.counts)


def _held_out_accuracy(
    source: MemorySource, options: LearnOptions, folds: int, tested: int
) -> float:
    """The accuracy on the first `tested` folds, each under a tree learnt from all the others."""
    fold, right, total = _deal_folds(source, folds), 0.0, 0.0
    for k in range(tested):
        model, _ = learn(source.subset(np.flatnonzero(fold != k)), options)
        held_out = np.flatnonzero(fold == k)
        right += source.class_counts(_answered_rightly(model, source.table, held_out)).sum()
        total += source.class_counts(held_out).sum()
    return float(right / total)


def _answered_rightly(model: RuleList, table: Table, rows: Ints) -> Ints:
    """Those of some rows to which the tree gives their own label."""
    cells = {
        column.name: values.take(rows)
        for column, values in zip(table.schema.columns, table.cells, strict=True)
        if column.name in model.column
    }
    answers = np.full(len(model.rules), -1)  # R0, which is listed last, gives no label
    answers[: len(model.answering)] = [
        model.target.labels.index(rule.label) for rule in model.answering
    ]
    return rows.compress(answers[route(model, cells, len(rows))] == table.labels[rows])


def _deal_folds(source: MemorySource, folds: int) -> Ints:
    """Each row's fold, stratified. Rows are dealt in the order of a hash of their cells."""
    table = source.table
    columns = list(table.cells)
    if source.weights is not None:
        columns.append(source.weights)
    hashes = np.zeros(len(table.labels), np.uint64)
    for cells in columns:
        doubles = cells + 0.0  # which also turns -0.0 into 0.0
        hashes ^= np.nan_to_num(doubles, nan=_HASHED_FOR_MISSING).view(np.uint64)
        hashes *= _HASH_MULTIPLIER
        hashes ^= hashes >> _HASH_SHIFT
    fold = np.empty(len(hashes), np.intp)
    fold[np.lexsort((hashes, table.labels))] = np.arange(len(hashes)) % folds
    return fold
