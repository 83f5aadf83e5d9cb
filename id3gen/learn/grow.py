"""Growing a tree level by level, one count request for each."""

from collections.abc import Sequence

import numpy as np

from id3gen.learn import tune as T
from id3gen.learn.counts import Counts, Floats, Source
from id3gen.learn.prune import Costs
from id3gen.learn.options import Learning
from id3gen.learn.scores import TIE, Scores, score
from id3gen.learn.splits import Choice, Node, Split, resolve
from id3gen.model import narrow

KEPT_SHARE = 1 / 500  # of the rows: a node this large keeps its counts
BATCH = 1 << 25  # counts in one request, at the most


class Grower:
    """Grows nodes greedily. A region that two paths reach is one node, and is grown once."""

    def __init__(self, source: Source, learning: Learning, costs: Costs) -> None:
        self.source, self.learning, self.costs = source, learning, costs
        self.large = source.totals.sum() * KEPT_SHARE
        self.known: dict[object, Node] = {}

    def grow(self, frontier: list[Node]) -> None:
        while frontier := [node for node in frontier if self._may_split(node)]:
            choices = [
                choice for batch in self._batches(frontier) for choice in self._choose(batch)
            ]
            frontier = self.split(choices)

    def split(self, choices: Sequence[Choice]) -> list[Node]:
        """Add each choice to its node's splits, and return the nodes that are new."""
        fresh = []
        resolved = resolve(choices, self.source, self.learning)
        for choice, (branches, between) in zip(choices, resolved, strict=True):
            parent, split = choice.node, Split(choice.column, [], choice.charge, between)
            for condition, counts in branches:
                region = narrow(parent.region, condition)
                node = Node(counts, parent, condition, region, parent.depth + 1)
                node.rows = float(counts.sum())
                twin = node
                if node.rows >= self.large:
                    twin = self.known.setdefault((node.depth, frozenset(region.values())), node)
                if twin is node:
                    fresh.append(node)
                split.branches.append((condition, twin))
            parent.splits.append(split)
        self.costs.price(fresh)
        return fresh

    def _may_split(self, node: Node) -> bool:
        deep = self.learning.max_depth is not None and node.depth >= self.learning.max_depth
        return not deep and node.rows >= 2 * self.learning.min_leaf and self.costs.may_gain(node)

    def _batches(self, nodes: list[Node]) -> list[list[Node]]:
        layout, batches, size = self.source.layout, [[]], 0.0
        for node in nodes:
            if size > BATCH:
                batches, size = [*batches, []], 0
            batches[-1].append(node)
            size += min(layout.width, node.rows * len(layout.columns)) * len(node.counts)
        return batches

    def _choose(self, nodes: list[Node]) -> list[Choice]:
        scores = score(self._count(nodes), self.source.layout, self.learning)
        rows = np.array([node.rows for node in nodes])[:, None]
        merit = self._merit(scores, rows, nodes)
        best = (merit >= merit.max(axis=1, keepdims=True) - TIE).argmax(axis=1).tolist()
        choices = []
        for i, (node, column) in enumerate(zip(nodes, best, strict=True)):
            if merit[i, column] > -np.inf:
                choices.append(self._choice(scores, i, node, column))
                if T.look and node.cells:
                    node.others = [
                        self._choice(scores, i, node, c)
                        for c in np.argsort(-merit[i], kind="stable")[1 : T.look + 1].tolist()
                        if merit[i, c] > -np.inf
                    ]
        return choices

    def _choice(self, scores: Scores, i: int, node: Node, column: int) -> Choice:
        segment = i * scores.gain.shape[1] + column
        own = slice(*scores.bounds[segment : segment + 2].tolist())
        cells = Counts(scores.cells.keys[own], scores.cells.classes[:, own])
        return Choice(node, column, cells, scores.left[own], float(scores.charge[i, column]))

    def _merit(self, scores: Scores, rows: Floats, nodes) -> Floats:
        """How good each column's split is, per row; -inf where it is not worth making."""
        allowed = scores.gain / rows >= self.learning.min_gain - TIE
        spread = np.maximum(scores.spread, 1e-300)
        if self.learning.classic:
            merit = scores.gain / (spread if self.learning.criterion == "gain-ratio" else rows)
        else:
            net = scores.gain - T.toll * scores.charge
            if T.prior:
                inherited = np.array([getattr(n.parent, "lean", np.zeros(net.shape[1])) for n in nodes])
                own = np.maximum(scores.gain - scores.charge, 0)
                own = own / np.maximum(own.max(axis=1, keepdims=True), 1e-9)
                for n, x in zip(nodes, own * (1 - T.pw) + inherited * T.pw):
                    n.lean = x
                net = net + T.prior * inherited
            if T.dirich:
                net = net - T.dirich * np.array([np.count_nonzero(node.counts) - 1 for node in nodes])[:, None]
            merit = net / rows
            gamma = {"gain": 0, "gain-ratio": 1, None: T.gamma}[self.learning.criterion]
            if gamma:
                merit = np.where(net > 0, merit / (spread / rows + T.kappa) ** gamma, merit)
            if T.avg:
                merit = np.where((net > 0) & (net < T.avg * net.max(axis=1, keepdims=True)), 0, merit)
            classes = np.array([np.count_nonzero(node.counts) for node in nodes])[:, None]
            evidence = scores.gain - scores.charge - np.log2(net.shape[1]) - (classes - 1)
            allowed &= (
                (rows < T.stop_rows)
                | (evidence.max(axis=1, keepdims=True) > 0)
                | np.array([n.counts.max() < 0.6 * n.rows and n.depth < 3 for n in nodes])[:, None]
            )
        return np.where(allowed, merit, -np.inf)

    def _count(self, nodes: list[Node]) -> Counts:
        """The nodes' counts. The larger of two siblings follows from its parent by subtraction."""
        width, members = self.source.layout.width, set(nodes)
        derived: dict[Node, list[Node]] = {}
        for node in nodes:
            parent = node.parent
            if isinstance(parent, Node) and parent.cells and 2 * node.rows > parent.rows > 2000:
                siblings = [n for _, n in parent.splits[-1].branches if n is not node and n.rows]
                if all(n.cells or n.parent is parent for n in siblings):
                    derived[node] = siblings
        extra = [n for group in derived.values() for n in group if not n.cells and n not in members]
        asked = [node for node in nodes if node not in derived] + extra
        found: dict[Node, Counts] = {}
        if asked:
            keys, classes = self.source.count(asked)
            bounds = keys.searchsorted(np.arange(len(asked) + 1) * width).tolist()
            cells = keys % width
            for node, start, stop in zip(asked, bounds, bounds[1:], strict=False):
                found[node] = Counts(cells[start:stop], classes[:, start:stop])
        for node, siblings in derived.items():
            keys, classes = node.parent.cells
            classes = classes.copy()
            for sibling in siblings:
                part = sibling.cells or found[sibling]
                classes[:, keys.searchsorted(part.keys)] -= part.classes
            present = classes.any(axis=0)
            found[node] = Counts(keys[present], classes.compress(present, axis=1))
        for node, counts in found.items():
            if node.rows >= self.large:
                node.cells = Counts(counts.keys.copy(), counts.classes.copy())
        keys = np.concatenate([found[node].keys + i * width for i, node in enumerate(nodes)])
        return Counts(keys, np.concatenate([found[node].classes for node in nodes], axis=1))
