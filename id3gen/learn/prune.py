"""What a leaf costs, and the cheapest tree among the splits that have been tried."""

from collections.abc import Sequence

import math
import numpy as np

from id3gen.learn import tune as T
from id3gen.learn.counts import Floats
from id3gen.learn.options import Learning
from id3gen.learn.scores import information
from id3gen.learn.splits import Node


class Costs:
    def __init__(self, learning: Learning, columns: int) -> None:
        self.learning, self.columns = learning, columns

    def labels(self, counts: Floats):
        return counts.argmax(axis=0)

    def price(self, nodes: Sequence[Node]) -> None:
        if not nodes:
            return
        counts = np.array([node.counts for node in nodes]).T
        n = np.maximum(counts.sum(axis=0), 1e-9)
        e = n - counts.max(axis=0)
        cost = e + T.ent * information(counts)
        for node, c, err in zip(nodes, cost.tolist(), e.tolist()):
            node.leaf_cost = node.cost = c
            node.errors = err

    def may_gain(self, node: Node) -> bool:
        return node.errors > (0 if self.learning.classic else T.minerr)

    extra = 0.0

    def calibrate(self, root):
        self.extra = 0
        for _ in range(4):
            self.settle(root)
            leaves, stack = [], [root]
            while stack:
                n = stack.pop()
                if n.chosen: stack += [c for _, c in n.chosen.branches]
                else: leaves.append(n.errors)
            self.extra = T.lam * sum(leaves) / len(leaves) + T.gn * (sum(leaves) / len(leaves)) ** .5
        self.settle(root)

    def settle(self, root: Node) -> None:
        scale = min(1, root.rows / T.tiny)
        nodes, seen = [root], {root}
        for node in nodes:
            for split in node.splits:
                for _, child in split.branches:
                    if child not in seen:
                        seen.add(child)
                        nodes.append(child)
        for node in reversed(nodes):
            node.cost, node.chosen = (np.inf if self.learning.classic else node.leaf_cost), None
            for split in node.splits:
                cost = (
                    scale * ((T.alpha + self.extra) * (len(split.branches) - 1)
                    + T.beta * (split.charge + math.log2(self.columns) + 1))
                    + sum(min(child.cost, 1e300) for _, child in split.branches)
                )
                if cost < node.cost - 1e-9:
                    node.cost, node.chosen = cost, split
            if node.chosen is None:
                node.cost = node.leaf_cost
