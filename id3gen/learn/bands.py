"""Risk bands: the tree whose leaves' rates describe the rows best, whatever labels they give.

Bands are grown afresh by plain gain, since the gain ratio peels off small groups, which rank few
rows. The splits that were tried for the labels join them only where they have found a policy.
"""

from dataclasses import dataclass, replace
from math import inf, sqrt

from id3gen.counting.histograms import HistogramSource
from id3gen.learn import tuning
from id3gen.learn.branches import Choice
from id3gen.learn.budget import prune_to_budget, try_other_columns
from id3gen.learn.candidates import Candidate, Split
from id3gen.learn.grow import Grower
from id3gen.learn.monotone_growth import make_monotone
from id3gen.learn.problem import Problem
from id3gen.learn.prune import BitCosts, prune
from id3gen.learn.splitter import ColumnPrior, Splitter
from id3gen.options import LearnOptions


def with_bands(options: LearnOptions, source: HistogramSource) -> LearnOptions:
    """The options with risk bands on, and with a positive label: by default the rarest."""
    if options.positive is not None:
        return replace(options, risk_bands=True)
    rows = (source.totals * source.label_weights).tolist()
    # A tie goes to the last label, which is the 1 of 0 and 1, and the yes of no and yes.
    rarest = min((i for i in reversed(range(len(rows))) if rows[i]), key=lambda i: rows[i])
    return replace(options, risk_bands=True, positive=source.schema.target.labels[rarest])


def fit_bands(root: Candidate, problem: Problem, leaves: int | None, *, asked: bool) -> None:
    """Choose bands, at most so many, below a node whose labels have been fitted."""
    schema = problem.source.schema
    if not schema.columns or not root.parameters:
        return
    is_exact = (
        sum(leaf.impurity for leaf in root.leaves()) <= tuning.POLICY_IMPURITY_SHARE * root.impurity
    )
    least_rows = _least_rows(root, problem.options, is_exact)
    problem = replace(problem, options=replace(problem.options, min_leaf=least_rows))
    proven = _ProvenCosts(BitCosts(len(schema.columns), len(schema.target.labels)), least_rows)
    likely = _LikelyCosts(proven, tuning.BAND_SPLIT_FACTOR)
    by_gain_ratio = problem.options.criterion == "gain-ratio"
    splitter = Splitter(problem, by_gain_ratio, needs_evidence=leaves is None, prior=ColumnPrior())
    grower = _BandGrower(Grower(problem, by_gain_ratio), splitter, likely, leaves)

    label_splits, label_bits = root.splits, prune(root, proven)
    if leaves and len(list(root.leaves())) > leaves:
        label_bits = inf  # more choice among parts of that tree would only add luck
    root.splits = []
    grower.grow([root])
    if is_exact or label_bits < prune(root, proven) - tuning.POLICY_BITS:
        root.splits = [*label_splits, *root.splits]

    test = replace(likely, factor=1) if asked else proven
    if prune(root, test) > test.leaf(root) - tuning.BANDS_TEST_BITS:
        root.chosen = None
        return
    costs = likely if leaves or is_exact else proven
    if leaves:
        prune_to_budget(root, costs, leaves)
        try_other_columns(root, grower.grow, likely, leaves, levels=tuning.BAND_LEVELS, tries=1)
    else:
        prune(root, costs)
    if problem.options.monotone:
        make_monotone(root, problem, costs, leaves)


def drop_anecdotes(root: Candidate) -> None:
    """Undo the last splits that rest on a few rows, which a class weight can magnify."""
    for node in root.bottom_up():
        split = node.chosen
        if split and not any(child.chosen for child in split.children) and _is_anecdote(split):
            node.chosen = None


def _least_rows(root: Candidate, options: LearnOptions, is_exact: bool) -> int:
    """The fewest rows in a band. An exact policy's rates are certain, so it needs fewer."""
    if options.min_leaf > 1:
        return options.min_leaf
    if is_exact:
        return tuning.ANECDOTE_ROWS
    low, high = tuning.BAND_ROWS
    return min(max(round(tuning.BAND_ROWS_FACTOR * sqrt(root.rows)), low), high)


def _is_anecdote(split: Split) -> bool:
    """Whether some branch has only a few rows of the label that it has most in excess."""
    counts = [child.counts.tolist() for child in split.children]
    totals = [sum(of_label) for of_label in zip(*counts, strict=True)]
    for own in counts:
        share = sum(own) / sum(totals)
        excess = [rows - share * total for rows, total in zip(own, totals, strict=True)]
        if own[excess.index(max(excess))] < tuning.ANECDOTE_ROWS:
            return True
    return False


@dataclass(frozen=True)
class _ProvenCosts:
    """Description length, which keeps only splits whose rates really differ, and no thin band."""

    bits: BitCosts
    least_rows: int

    def leaf(self, node: Candidate) -> float:
        return self.bits.leaf(node)

    def split(self, split: Split) -> float:
        if min(child.rows for child in split.children) < self.least_rows or _is_anecdote(split):
            return inf
        return self.bits.split(split)


@dataclass(frozen=True)
class _LikelyCosts:
    """The impurity, and a part of the bits that name each split. Rates are free."""

    proven: _ProvenCosts
    factor: float

    def leaf(self, node: Candidate) -> float:
        return node.impurity

    def split(self, split: Split) -> float:
        return self.factor * self.proven.split(split)


@dataclass(frozen=True)
class _BandGrower:
    """Grows by the bits that splits save, where `Grower` goes by the errors that they mend."""

    grower: Grower
    splitter: Splitter
    costs: _LikelyCosts
    leaves: int | None

    def grow(self, nodes: list[Candidate]) -> None:
        """Split each node on its best untried column, and go on below the splits that may stay."""
        savings: list[float] = []
        while nodes := [node for node in nodes if self._can_split(node)]:
            choices = [_with_rival_penalty(choice) for choice in self.splitter.choose(nodes)]
            new_nodes = set(self.grower.add_splits(choices))
            saved = {choice.node: self._saved_bits(choice.node) for choice in choices}
            savings += saved.values()
            too_few = self._too_few_bits(savings)
            nodes = [
                child
                for node, bits in saved.items()
                if bits > too_few or node.depth < tuning.XOR_DEPTH
                for child in node.splits[-1].children
                if child in new_nodes
            ]

    def _can_split(self, node: Candidate) -> bool:
        options = self.grower.problem.options
        if node.depth == options.max_depth or node.depth + 1 == self.leaves:
            return False
        return node.parameters > 0 and node.rows >= 2 * options.min_leaf

    def _saved_bits(self, node: Candidate) -> float:
        """By the node's latest split."""
        split = node.splits[-1]
        return node.gain(split) - self.costs.split(split)

    def _too_few_bits(self, savings: list[float]) -> float:
        """The saving up to which growth does not go on below a split."""
        if self.leaves is None:
            return 0
        outranked = sorted(savings, reverse=True)[tuning.SPLITS_PER_BAND * self.leaves :]
        return max([0, *outranked])


def _with_rival_penalty(choice: Choice) -> Choice:
    if not choice.node.splits:
        return choice
    return replace(choice, penalty=choice.penalty + tuning.RIVAL_BITS)
