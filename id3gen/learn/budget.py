"""The cheapest tree of at most so many leaves, by dynamic programming over cost curves.

A curve holds at index i the least cost of a subtree, or of several, with at most i + 1 leaves.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from id3gen.counting.histograms import Floats
from id3gen.learn import tuning
from id3gen.learn.candidates import Candidate, Split
from id3gen.learn.grow import Grower
from id3gen.learn.prune import Costs

Curves = dict[Candidate, Floats]


def fit_budget(root: Candidate, grower: Grower, costs: Costs, leaves: int) -> None:
    """A large tree's first tests prepare for later ones, so a small tree also tries others."""
    prune_to_budget(root, costs, leaves)
    options = grower.problem.options
    if options.classic:
        return
    # With few leaves each split must gain much, so plain gain is the default here.
    grower = replace(grower, by_gain_ratio=options.criterion == "gain-ratio")
    levels, tries = tuning.BUDGET_LEVELS, tuning.BUDGET_TRIES
    try_other_columns(root, grower.grow, costs, leaves, levels=levels, tries=tries)


def try_other_columns(
    root: Candidate,
    grow: Callable[[list[Candidate]], None],
    costs: Costs,
    leaves: int,
    *,
    levels: int,
    tries: int,
) -> None:
    """From the top of the chosen tree down, grow other subtrees and choose again."""
    level = [root]
    for _ in range(min(levels, leaves - 1)):
        for _ in range(tries):
            grow(level)
        prune_to_budget(root, costs, leaves)
        level = [
            child for node in level if node.chosen for child in node.reparent_children(node.chosen)
        ]


def prune_to_budget(root: Candidate, costs: Costs, leaves: int) -> None:
    """Choose the cheapest tree of at most so many leaves, among the splits tried."""
    curves: Curves = {}
    for node in root.bottom_up():
        curves[node] = _curve(node, curves, costs, leaves)
    stack = [(root, leaves)]
    while stack:
        node, allowed = stack.pop()
        least, node.chosen, allowances = costs.leaf(node), None, []
        for split in node.splits:
            combined = _combined_curves(split, curves, allowed)
            cost = costs.split(split) + combined[-1].min()
            if cost < least - tuning.TIE:
                least, node.chosen = cost, split
                allowances = _share_leaves(split, curves, combined)
        stack += allowances


def _curve(node: Candidate, curves: Curves, costs: Costs, leaves: int) -> Floats:
    """A node's curve, from its children's. It ends where more leaves stop helping."""
    by_split = [
        costs.split(split) + _combined_curves(split, curves, leaves)[-1] for split in node.splits
    ]
    curve = np.full(max(map(len, by_split), default=1), costs.leaf(node))
    for rival in by_split:
        overlap = curve[: len(rival)]
        np.minimum(overlap, rival, out=overlap)
    curve = np.minimum.accumulate(curve)
    return curve[: curve.argmin() + 1]


def _combined_curves(split: Split, curves: Curves, leaves: int) -> list[Floats]:
    """The curves of the first child, of the first two together, and so on."""
    first, *others = split.children
    combined = [curves[first][:leaves]]
    for child in others:
        combined.append(_combine(combined[-1], curves[child])[:leaves])
    return combined


def _combine(one: Floats, other: Floats) -> Floats:
    """The curve of two subtrees side by side: a min-plus convolution.

    >>> _combine(np.array([5.0, 1.0]), np.array([4.0, 3.0])).tolist()
    [inf, 9.0, 5.0, 4.0]
    """
    short, long = sorted((one, other), key=len)
    both = np.full(len(short) + len(long), np.inf)
    for leaves, cost in enumerate(short.tolist(), 1):
        overlap = both[leaves : leaves + len(long)]
        np.minimum(overlap, long + cost, out=overlap)
    return both


def _share_leaves(
    split: Split, curves: Curves, combined: list[Floats]
) -> list[tuple[Candidate, int]]:
    """How many leaves each child has in the cheapest combination, from the last child back."""
    remaining = int(combined[-1].argmin()) + 1
    allowances = []
    for position in range(len(split.children) - 1, 0, -1):
        child, earlier = split.children[position], combined[position - 1]
        fewest, most = max(1, remaining - len(earlier)), min(len(curves[child]), remaining - 1)
        own = np.arange(fewest, most + 1)
        cost = curves[child][own - 1] + earlier[remaining - own - 1]
        taken = int(own[cost.argmin()])
        allowances.append((child, taken))
        remaining -= taken
    return [*allowances, (split.children[0], remaining)]
