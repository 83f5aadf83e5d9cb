"""The splitter: which column, if any, each node is split on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from id3gen.counting.histograms import Floats, Histogram
from id3gen.learn import tuning
from id3gen.learn.branches import Choice
from id3gen.learn.candidates import Candidate
from id3gen.learn.problem import Problem
from id3gen.learn.search import BestSplits, best_splits
from id3gen.learn.subtraction import node_histograms


@dataclass(frozen=True)
class Splitter:
    problem: Problem
    by_gain_ratio: bool

    def choose(self, nodes: list[Candidate]) -> list[Choice]:
        """For each node that has one, the best split on a column not yet tried there."""
        choices: list[Choice] = []
        for request in self._batches(nodes, tuning.COUNTS_PER_REQUEST):
            histograms = node_histograms(request, self.problem)
            for batch in self._batches(request, tuning.COUNTS_PER_SEARCH):
                splits = self._search([histograms[node] for node in batch])
                choices += self._best_columns(batch, splits)
        return choices

    def _batches(self, nodes: list[Candidate], counts: int) -> Iterator[list[Candidate]]:
        """Runs of nodes whose histograms hold about so many counts."""
        layout, start, size = self.problem.source.layout, 0, 0.0
        for stop, node in enumerate(nodes, 1):
            size += min(layout.width, node.rows * len(layout.columns)) * len(node.counts)
            if size > counts or stop == len(nodes):
                yield nodes[start:stop]
                start, size = stop, 0

    def _search(self, histograms: list[Histogram]) -> BestSplits:
        problem, layout = self.problem, self.problem.source.layout
        keys = np.concatenate([own.keys + i * layout.width for i, own in enumerate(histograms)])
        statistics = np.concatenate([own.classes for own in histograms], axis=1)
        return best_splits(Histogram(keys, statistics), layout, problem.criterion, problem.options)

    def _best_columns(self, nodes: list[Candidate], splits: BestSplits) -> Iterator[Choice]:
        """A tie goes to the first column."""
        rows = np.array([node.rows for node in nodes])[:, None]
        merit = self._merit(splits, rows)
        merit[splits.gain / rows < self.problem.options.min_gain - tuning.TIE] = -np.inf
        for i, node in enumerate(nodes):
            for tried in node.splits:
                merit[i, tried.column] = -np.inf
        highest = merit.max(axis=1)
        best = (merit >= highest[:, None] - tuning.TIE).argmax(axis=1).tolist()
        worthwhile = highest > -np.inf
        if not self.problem.options.classic:
            worthwhile &= _has_evidence(nodes, splits)
        for i in worthwhile.nonzero()[0].tolist():
            yield Choice.from_search(nodes[i], best[i], splits, position=i)

    def _merit(self, splits: BestSplits, rows: Floats) -> Floats:
        """What the columns compete on, node × column: the gain per row, or the gain ratio."""
        if self.problem.options.classic and self.by_gain_ratio:
            return splits.gain / np.maximum(splits.split_information, tuning.TIE)
        gain = splits.gain if self.problem.exact_fit else splits.gain - splits.penalty
        merit = gain / rows
        if not self.by_gain_ratio:
            return merit
        divisor = splits.split_information / rows + tuning.SPLIT_INFORMATION_OFFSET
        return np.where(merit > 0, merit / divisor, merit)


def _has_evidence(nodes: list[Candidate], splits: BestSplits) -> list[bool]:
    """Whether to split each node. Small ones are left to pruning; large ones must save bits."""
    column_bits = np.log2(splits.gain.shape[1])
    saved = (splits.gain - splits.penalty).max(axis=1) - column_bits
    return [
        node.rows < tuning.EVIDENCE_ROWS or bits > node.parameters or _may_hide_xor(node)
        for node, bits in zip(nodes, saved.tolist(), strict=True)
    ]


def _may_hide_xor(node: Candidate) -> bool:
    if node.depth >= tuning.XOR_DEPTH:
        return False
    return bool(node.counts.max() < tuning.XOR_MAJORITY * node.rows)
