"""The cheapest tree of at most so many leaves, among the splits that have been tried."""

import numpy as np

from id3gen.counting.histograms import Floats
from id3gen.learn.candidates import Candidate, Split
from id3gen.learn.grow import Grower
from id3gen.learn.prune import Costs

LEVELS, TRIES = 4, 2  # how far down other first tests are tried, and how many for a node

Curves = dict[Candidate, Floats]  # at index i, a node's least cost with at most i + 1 leaves


def fit_budget(root: Candidate, grower: Grower, costs: Costs, leaves: int) -> None:
    """A large tree's first tests prepare for later ones, so a small tree also tries others."""
    _allot(root, costs, leaves)
    grower.by_ratio = grower.learning.criterion == "gain-ratio"
    level = [root]
    for _ in range(0 if grower.learning.classic else min(LEVELS, leaves - 1)):
        for _ in range(TRIES):
            grower.grow(level)
        _allot(root, costs, leaves)
        level = [child for node in level if node.chosen for child in node.claim(node.chosen)]


def _allot(root: Candidate, costs: Costs, leaves: int) -> None:
    curves: Curves = {}
    for node in root.explored():
        options = [costs.split(s) + _running(s, curves, leaves)[-1] for s in node.splits]
        curve = np.full(max(map(len, options), default=1), costs.leaf(node))
        for option in options:
            np.minimum(curve[: len(option)], option, out=curve[: len(option)])
        curve = np.minimum.accumulate(curve)
        curves[node] = curve[: curve.argmin() + 1]
    stack = [(root, leaves)]
    while stack:
        node, allowed = stack.pop()
        least, node.chosen, shares = costs.leaf(node), None, []
        for split in node.splits:
            running = _running(split, curves, allowed)
            if (cost := costs.split(split) + running[-1].min()) < least - 1e-9:
                least, node.chosen, shares = cost, split, _shares(split, curves, running)
        stack += shares


def _running(split: Split, curves: Curves, leaves: int) -> list[Floats]:
    """The least costs of the first one, two, ... branches together: a min-plus convolution."""
    running = [curves[split.branches[0][1]][:leaves]]
    for _, child in split.branches[1:]:
        short, long = sorted((running[-1], curves[child]), key=len)
        both = np.full(len(short) + len(long), np.inf)
        for used, cost in enumerate(short.tolist(), 1):
            span = both[used : used + len(long)]
            np.minimum(span, long + cost, out=span)
        running.append(both[:leaves])
    return running


def _shares(split: Split, curves: Curves, running: list[Floats]) -> list[tuple[Candidate, int]]:
    """How many leaves each branch has in the cheapest combination."""
    left, shares = int(running[-1].argmin()) + 1, []
    for (_, child), earlier in zip(split.branches[:0:-1], running[-2::-1], strict=True):
        own = np.arange(max(1, left - len(earlier)), min(len(curves[child]), left - 1) + 1)
        taken = int(own[(curves[child][own - 1] + earlier[left - own - 1]).argmin()])
        shares.append((child, taken))
        left -= taken
    return [*shares, (split.branches[0][1], left)]
