"""Growing a tree level by level, one count request for each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import sqrt

import numpy as np

from id3gen.counting.histograms import Flags, Floats, Histogram, HistogramSource
from id3gen.learn.candidates import Candidate, Split
from id3gen.learn.labeller import Labeller
from id3gen.learn.prune import price
from id3gen.learn.search import TIE, Scores, score
from id3gen.learn.splits import Choice, resolve
from id3gen.model import narrow
from id3gen.options import LearnOptions

KEPT_SHARE = 1 / 500  # of the rows: a node this large keeps its counts
SUBTRACT_ROWS = 2000  # below this, counting is quicker than subtracting
REQUEST, SCORED = 1 << 25, 1 << 19  # counts asked for, and scored, at a time
EXAMPLE_ROWS = 20  # fewer are a worked example, too few for statistics, and are fitted exactly
PROOF_ROWS = 500  # a node this large is split only on evidence
WORTH = 1.5  # standard deviations of a leaf's errors, which a node needs in order to be split
SOFTENING = 0.1  # added to the split information, or the gain ratio would favour slivers


class Grower:
    """Grows nodes greedily. A region that two paths reach is one node, and is grown once."""

    def __init__(self, source: HistogramSource, learning: LearnOptions, labeller: Labeller) -> None:
        self.exact = learning.classic or source.totals.sum() < EXAMPLE_ROWS
        if self.exact:
            splits, criterion = learning.splits or "multiway", learning.criterion or "gain"
            learning = replace(learning, splits=splits, criterion=criterion)
        self.source, self.learning, self.labeller = source, learning, labeller
        self.by_ratio = learning.criterion != "gain"
        self.large = source.totals.sum() * KEPT_SHARE
        self.noise = 0.0  # that of the pruned tree, once there is one
        self.known: dict[object, Candidate] = {}

    def grow(self, frontier: list[Candidate]) -> None:
        """Split each node on its best column that is still untried, and so on down.

        A node with too few errors to pay for a split, at the price that pruning would now set,
        waits. That price falls as the tree grows, but on a noisy table most never get a turn.
        """
        errors, leaves = sum(node.errors for node in frontier), len(frontier)
        frontier = list(filter(self._may_split, frontier))
        while frontier:
            noise = max(self.noise, sqrt(max(errors, 0) / (leaves + 4)))
            least = -1 if self.exact or self.learning.risk_bands else WORTH * noise
            ready = [node for node in frontier if node.errors > least]
            if not ready:
                return
            choices = [c for batch in self._batches(ready, REQUEST) for c in self._choose(batch)]
            frontier = [node for node in frontier if node.errors <= least]
            frontier += filter(self._may_split, self.split(choices))
            saved = [_saved(choice.node) for choice in choices]
            errors, leaves = errors - sum(saved), leaves + sum(gain > noise for gain in saved)

    def split(self, choices: Sequence[Choice]) -> list[Candidate]:
        """Add each choice to its node's splits, and return the nodes that are new."""
        fresh = []
        resolved = resolve(choices, self.source, self.learning)
        for choice, (branches, between) in zip(choices, resolved, strict=True):
            parent, split = choice.node, Split(choice.column, [], choice.charge, between)
            for condition, counts in branches:
                region = narrow(parent.region, condition)
                node = twin = Candidate(counts, parent, condition, region, parent.depth + 1)
                node.rows = sum(counts.tolist())
                if node.rows >= self.large:
                    twin = self.known.setdefault((node.depth, frozenset(region.values())), node)
                if twin is node:
                    fresh.append(node)
                split.branches.append((condition, twin))
            parent.splits.append(split)
        price(fresh, self.labeller)
        return fresh

    def _may_split(self, node: Candidate) -> bool:
        learning = self.learning
        if not self.source.schema.columns or node.depth == learning.max_depth:
            return False
        mixed = node.classes > 1 if self.exact else node.errors > 1
        return mixed and node.rows >= 2 * learning.min_leaf

    def _batches(self, nodes: list[Candidate], counts: int) -> Iterator[list[Candidate]]:
        layout, start, size = self.source.layout, 0, 0.0
        for stop, node in enumerate(nodes, 1):
            size += min(layout.width, node.rows * len(layout.columns)) * len(node.counts)
            if size > counts or stop == len(nodes):
                yield nodes[start:stop]
                start, size = stop, 0

    def _choose(self, nodes: list[Candidate]) -> Iterator[Choice]:
        found = self._count(nodes)
        for batch in self._batches(nodes, SCORED):
            yield from self._best(batch, found)

    def _best(self, nodes: list[Candidate], found: dict[Candidate, Histogram]) -> Iterator[Choice]:
        layout = self.source.layout
        keys = np.concatenate([found[node].keys + i * layout.width for i, node in enumerate(nodes)])
        classes = np.concatenate([found[node].classes for node in nodes], axis=1)
        scores = score(Histogram(keys, classes), layout, self.learning)
        merit = self._merit(scores, nodes)
        for i, node in enumerate(nodes):
            for split in node.splits:
                merit[i, split.column] = -np.inf
        best = (merit >= merit.max(axis=1, keepdims=True) - TIE).argmax(axis=1).tolist()
        for i, (node, column) in enumerate(zip(nodes, best, strict=True)):
            if merit[i, column] > -np.inf:
                yield Choice.scored(node, column, scores, i)

    def _merit(self, scores: Scores, nodes: list[Candidate]) -> Floats:
        """How good each column's split is, per row; -inf where it is not worth making."""
        rows = np.array([node.rows for node in nodes])[:, None]
        allowed = scores.gain / rows >= self.learning.min_gain - TIE
        if self.learning.classic:
            merit = scores.gain / (np.maximum(scores.spread, 1e-9) if self.by_ratio else rows)
        else:
            merit = (scores.gain - (0 if self.exact else scores.charge)) / rows
            if self.by_ratio:
                merit = np.where(merit > 0, merit / (scores.spread / rows + SOFTENING), merit)
            allowed &= _promising(scores, nodes)[:, None]
        return np.where(allowed, merit, -np.inf)

    def _count(self, nodes: list[Candidate]) -> dict[Candidate, Histogram]:
        """The nodes' counts. The largest of some siblings follows from their parent's."""
        width = self.source.layout.width
        derived = {node: others for node in nodes if (others := _smaller_siblings(node))}
        needed = [*nodes, *(other for others in derived.values() for other in others)]
        found = {node: node.cells for node in needed if node.cells}
        if asked := [n for n in dict.fromkeys(needed) if n not in found and n not in derived]:
            keys, classes = self.source.histograms(asked)
            bounds = keys.searchsorted(np.arange(len(asked) + 1) * width).tolist()
            cells = keys % width
            for node, start, stop in zip(asked, bounds, bounds[1:], strict=False):
                found[node] = Histogram(cells[start:stop], classes[:, start:stop])
        for node, others in derived.items():
            assert isinstance(node.parent, Candidate) and node.parent.cells
            found[node] = _without(node.parent.cells, [found[other] for other in others])
        for node, counts in found.items():
            if node.rows >= self.large and not node.cells:
                node.cells = Histogram(counts.keys.copy(), counts.classes.copy())
        return found


def _saved(node: Candidate) -> float:
    """The errors that a node's latest split mends."""
    return node.errors - sum(child.errors for _, child in node.splits[-1].branches)


def _promising(scores: Scores, nodes: list[Candidate]) -> Flags:
    """Whether to go on. Small nodes are left to pruning, and large ones need a split that pays.

    An even node near the root gets the benefit of the doubt: in an XOR no one column tells.
    """
    saved = (scores.gain - scores.charge).max(axis=1) - np.log2(scores.gain.shape[1])
    return np.array(
        [
            node.rows < PROOF_ROWS
            or bits > node.classes - 1
            or (node.depth < 3 and node.counts.max() < 0.6 * node.rows)
            for node, bits in zip(nodes, saved.tolist(), strict=True)
        ]
    )


def _smaller_siblings(node: Candidate) -> list[Candidate]:
    """The siblings to subtract from the parent's counts, if that is the quick way to a node's."""
    parent = node.parent
    if node.cells or not (isinstance(parent, Candidate) and parent.cells):
        return []
    if not 2 * node.rows > parent.rows > SUBTRACT_ROWS:
        return []
    children = [child for _, child in parent.splits[-1].branches if child.rows]
    # A sibling to be counted must not overlap the request's other parts.
    known = node in children and all(
        n.cells or (n.parent is parent and not n.splits) for n in children
    )
    return [child for child in children if child is not node] if known else []


def _without(whole: Histogram, parts: list[Histogram]) -> Histogram:
    classes = whole.classes.copy()
    for part in parts:
        classes[:, whole.keys.searchsorted(part.keys)] -= part.classes
    present = classes.any(axis=0)
    return Histogram(whole.keys[present], classes.compress(present, axis=1))
