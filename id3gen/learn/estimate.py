"""The accuracy to expect on rows that training did not see."""

from math import sqrt

import numpy as np

from id3gen.counting.histograms import HistogramSource, Ints, Subset
from id3gen.counting.in_memory import MemorySource
from id3gen.errors import Id3genError
from id3gen.learn.learner import learn
from id3gen.model import Estimate, Tree
from id3gen.options import LearnOptions

FOLDS = {1000: 10, 5000: 5}  # by the most rows that a table may have
AMPLE = 500  # rows per rule, with which a tree can hardly memorise


def estimate(
    tree: Tree, source: HistogramSource, learning: LearnOptions, cv: int | None
) -> Estimate | None:
    """Cross-validate a small table; spend at most one more training on a large one."""
    rows, counts = source.schema.rows, tree.nodes[0].counts
    if cv is not None and not isinstance(source, MemorySource):
        raise Id3genError("--cv needs the rows in memory. Leave it out, or --in-database.")
    if cv is not None and not 2 <= cv <= rows:
        raise Id3genError(f"--cv takes from 2 folds to as many as there are rows, not {cv}.")
    folds = cv or next((min(k, rows) for most, k in FOLDS.items() if rows <= most), None)
    ample = not folds and rows >= AMPLE * len(tree.rules)
    if rows < 2:
        return None
    if ample or not isinstance(source, MemorySource):
        if learning.classic and not ample:
            return None  # an unpruned tree's own counts say nothing about new rows
        accuracy, method = _discounted(tree), "training rows, less an allowance for chance"
    elif folds:
        accuracy, method = _tested(source, learning, folds, folds), f"{folds}-fold cross-validation"
    else:
        accuracy, method = _tested(source, learning, 5, 1), "a fifth of the rows held out"
    return Estimate(round(accuracy, 6), round(max(counts) / sum(counts), 6), method)


def _discounted(tree: Tree) -> float:
    """Each rule is taken to have saved half a standard deviation of its errors by luck."""
    leaves = [tree.nodes[leaf] for leaf in tree.rule_at]
    right = sum(leaf.counts[leaf.label] for leaf in leaves)
    wrong = [sum(leaf.counts) - leaf.counts[leaf.label] for leaf in leaves]
    luck = (len(leaves) - 1) * (1 + sqrt(sum(wrong) / len(leaves))) / 2
    return max(right - luck, 0) / sum(tree.nodes[0].counts)


def _tested(source: MemorySource, learning: LearnOptions, folds: int, tested: int) -> float:
    fold, right, total = _folds(source, folds), 0.0, 0.0
    for k in range(tested):
        tree, _ = learn(source.subset(np.flatnonzero(fold != k)), learning)
        held = source.subset(np.flatnonzero(fold == k))
        parts: list[Subset] = []
        for node in tree.nodes:
            parent = None if node.parent is None else parts[node.parent]
            parts.append(Subset(held.totals, parent, node.condition))
        for leaf in tree.rule_at:
            right += held.class_counts(held.rows(parts[leaf]))[tree.nodes[leaf].label]
        total += held.totals.sum()
    return float(right / total)


def _folds(source: MemorySource, folds: int) -> Ints:
    """Each row's fold, stratified. Rows are dealt in the order of a hash of their cells."""
    table = source.table
    hashes = np.zeros(len(table.labels), np.uint64)
    for cells in (*table.cells, *([] if source.weights is None else [source.weights])):
        hashes ^= np.nan_to_num(cells + 0.0, nan=-1e300).view(np.uint64)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    fold = np.empty(len(hashes), np.intp)
    fold[np.lexsort((hashes, table.labels))] = np.arange(len(hashes)) % folds
    return fold
