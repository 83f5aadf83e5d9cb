"""The splitter: which column, if any, each node is split on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import log2

import numpy as np

from id3gen.counting.histograms import Floats, Histogram, side_by_side
from id3gen.learn import tuning
from id3gen.learn.branches import Choice
from id3gen.learn.candidates import Candidate
from id3gen.learn.problem import Problem
from id3gen.learn.search import BestSplits, best_splits
from id3gen.learn.subtraction import node_histograms
from id3gen.learn.within_bins import best_cuts_within, lone_bins


class ColumnPrior:
    """Favours the columns that have gained most in all the nodes so far.

    A column that moves the rate in one group of rows usually does so in the others, so this
    evidence settles the choice in a node that has too few rows to settle it alone.
    """

    def __init__(self) -> None:
        self._gains: list[Floats] = []  # of each column, in each node searched

    def add(self, splits: BestSplits) -> None:
        self._gains.extend(np.maximum(splits.gain - splits.penalty, 0))

    def penalties(self) -> Floats:
        totals = np.sum(self._gains, axis=0) + 1
        return np.asarray(tuning.COLUMN_PRIOR_FACTOR * np.log2(totals.max() / totals))


@dataclass(frozen=True)
class Splitter:
    problem: Problem
    by_gain_ratio: bool
    needs_evidence: bool = True
    prior: ColumnPrior | None = None

    def choose(self, nodes: list[Candidate]) -> list[Choice]:
        """For each node that has one, the best split on a column not yet tried there."""
        choices: dict[Candidate, Choice] = {}
        saved_bits: dict[Candidate, float] = {}
        uncut: list[Choice] = []
        noise_rules = 0.0
        searches: Iterable[tuple[list[Candidate], BestSplits]] = self._searches(nodes)
        if self.prior:
            searches = list(searches)  # all first, so that batches do not matter
            for _, splits in searches:
                self.prior.add(splits)
        for batch, splits in searches:
            choices |= {choice.node: choice for choice in self.best_columns(batch, splits)}
            saved_bits.update(zip(batch, splits.saved_bits.tolist(), strict=True))
            uncut += lone_bins(batch, splits, self.problem.source.layout)
            if self._fits_noise():
                noise_rules += _rules_for_noise(batch, splits)
                self.problem.check_rules(noise_rules)

        columns = len(self.problem.source.layout.columns)
        for choice, bits in best_cuts_within(uncut, self.problem):
            node = choice.node
            if bits > saved_bits[node] and _has_evidence(node, bits, columns):
                choices[node], saved_bits[node] = choice, bits
        for node in nodes:
            node.no_split_found = node not in choices
        return [choices[node] for node in nodes if node in choices]

    def _searches(self, nodes: list[Candidate]) -> Iterator[tuple[list[Candidate], BestSplits]]:
        sizes = [self._counts_held(node) for node in nodes]
        for request in _batches(nodes, sizes, tuning.COUNTS_PER_REQUEST):
            histograms = node_histograms(request, self.problem)
            labels: float = len(self.problem.source.totals)
            if labels > tuning.MANY_LABELS:  # the search leaves out those that a node lacks
                labels = max(node.parameters for node in request) + 1
            sizes = [len(histograms[node].keys) * labels for node in request]
            for batch in _batches(request, sizes, tuning.COUNTS_PER_SEARCH):
                yield batch, self._search([histograms[node] for node in batch])

    def _fits_noise(self) -> bool:
        """Whether nothing stops growth before every row is right."""
        options = self.problem.options
        limited = options.max_depth is not None or options.min_leaf > 1 or options.min_gain > 0
        return options.classic and not limited

    def _counts_held(self, node: Candidate) -> float:
        """About the most counts that a node's histogram can hold."""
        layout, labels = self.problem.source.layout, len(node.counts)
        row_cells = node.rows * len(layout.columns)
        if labels > tuning.MANY_LABELS:  # they are sparse, each with a label and a key
            return 3 * min(layout.width * labels, row_cells) + labels
        return min(layout.width, row_cells) * labels

    def _search(self, histograms: list[Histogram]) -> BestSplits:
        problem, layout = self.problem, self.problem.source.layout
        together = side_by_side(histograms, layout.width)
        return best_splits(
            together, layout, problem.criterion, problem.options, problem.constraints
        )

    def best_columns(self, nodes: list[Candidate], splits: BestSplits) -> Iterator[Choice]:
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
        if self.needs_evidence and not self.problem.options.classic:
            worthwhile &= _have_evidence(nodes, splits)
        for i in worthwhile.nonzero()[0].tolist():
            yield Choice.from_search(nodes[i], best[i], splits, position=i)

    def _merit(self, splits: BestSplits, rows: Floats) -> Floats:
        """What the columns compete on, node × column: the gain per row, or the gain ratio."""
        if self.problem.options.classic and self.by_gain_ratio:
            return splits.gain / np.maximum(splits.split_information, tuning.TIE)
        penalty = splits.penalty + self.prior.penalties() if self.prior else splits.penalty
        gain = splits.gain if self.problem.exact_fit else splits.gain - penalty
        merit = gain / rows
        if not self.by_gain_ratio:
            return merit
        divisor = splits.split_information / rows + tuning.SPLIT_INFORMATION_OFFSET
        return np.where(merit > 0, merit / divisor, merit)


def _batches(nodes: list[Candidate], sizes: list[float], most: int) -> Iterator[list[Candidate]]:
    """Runs of nodes whose sizes add up to about `most`."""
    start, total = 0, 0.0
    for stop, size in enumerate(sizes, 1):
        total += size
        if total > most or stop == len(nodes):
            yield nodes[start:stop]
            start, total = stop, 0


def _have_evidence(nodes: list[Candidate], splits: BestSplits) -> list[bool]:
    columns, saved_bits = splits.gain.shape[1], splits.saved_bits.tolist()
    return [
        _has_evidence(node, bits, columns) for node, bits in zip(nodes, saved_bits, strict=True)
    ]


def _has_evidence(node: Candidate, saved_bits: float, columns: int) -> bool:
    """Whether to split a node. A small one is left to pruning; a large one must save bits."""
    if node.rows < tuning.EVIDENCE_ROWS:
        return True
    return saved_bits - log2(columns) > node.parameters or _may_hide_xor(node)


def _rules_for_noise(nodes: list[Candidate], splits: BestSplits) -> float:
    """About how many rules it takes to fit the nodes that hold only noise.

    That is one for each wrong row, as far as some column has the values to tell those rows apart.
    """
    rules = np.minimum([node.errors for node in nodes], splits.cells.max(axis=1))
    return float(rules[np.logical_not(_have_evidence(nodes, splits))].sum())


def _may_hide_xor(node: Candidate) -> bool:
    if node.depth >= tuning.XOR_DEPTH:
        return False
    return bool(node.counts.max() < tuning.XOR_MAJORITY * node.rows)
