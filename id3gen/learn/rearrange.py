"""Mending greedy growth, which copies a subtree under each side of a wrong first test.

Where most of a subtree's rows meet one column further down, on both sides, that test is tried at
the top and the subtree regrown. Pruning then keeps whichever tree is cheaper.
"""

from collections import defaultdict
from collections.abc import Iterator

from id3gen.learn.grow import Grower
from id3gen.learn.nodes import Node, Split
from id3gen.learn.prune import Costs, settle
from id3gen.learn.splits import Choice, borrow

ROUNDS = 8
TRIES = 2  # other first tests for one node


def rearrange(root: Node, grower: Grower, costs: Costs) -> None:
    learning = grower.learning
    # A borrowed test was held to these limits only where it came from.
    limited = learning.min_gain > 0 or (learning.multiway and learning.min_leaf > 1)
    settle(root, costs)
    for _ in range(0 if limited else ROUNDS):
        if not (choices := list(_proposals(root, grower))):
            return
        grower.grow(grower.split(choices))
        settle(root, costs)


def _proposals(root: Node, grower: Grower) -> Iterator[Choice]:
    """The highest nodes that have a test worth trying; they never overlap."""
    stack = [root]
    while stack:
        node = stack.pop()
        if node.chosen and node.cells:
            if len(node.splits) <= TRIES and (split := _most_met(node)):
                yield borrow(node, split, grower.source.layout)
            else:
                stack += node.claim_children()


def _most_met(node: Node) -> Split | None:
    """The largest split on the untried column that the most rows meet, if half of them do."""
    tried = frozenset(split.column for split in node.splits)
    met: dict[int, list[tuple[int, Node]]] = defaultdict(list)
    stack = [(side, child, tried) for side, (_, child) in enumerate(node.branches)]
    while stack:
        side, below, passed = stack.pop()
        if below.chosen and below.rows >= node.rows / 100:
            column = below.chosen.column
            if column not in passed:
                met[column].append((side, below))
            stack += [(side, child, passed | {column}) for _, child in below.chosen.branches]
    rows = {
        column: sum(below.rows for _, below in places)
        for column, places in sorted(met.items())
        if len({side for side, _ in places}) > 1
    }
    best = max(rows, key=rows.__getitem__, default=None)
    if best is None or 2 * rows[best] < node.rows:
        return None
    return max((below for _, below in met[best]), key=lambda below: below.rows).chosen
