"""Mending greedy growth, which copies a subtree under each side of a wrong first test."""

from collections import Counter

from id3gen.learn import tune as T
from id3gen.learn.grow import Grower
from id3gen.learn.splits import Choice, Node, Split, borrow


def rearrange(root: Node, grower: Grower) -> None:
    for _ in range(T.rounds):
        choices = _proposals(root, grower)
        if not choices:
            return
        grower.grow(grower.split(choices))
        grower.costs.settle(root)


def _proposals(root: Node, grower: Grower) -> list[Choice]:
    choices, stack = [], [root]
    while stack:
        node = stack.pop()
        if not node.chosen or not node.cells:
            continue
        split = len(node.splits) <= T.tries and _most_met(node)
        if split and (choice := borrow(node, split, grower.source.layout)):
            choices.append(choice)
            continue
        others = [
            c for c in getattr(node, "others", []) if all(s.column != c.column for s in node.splits)
        ]
        if others:
            choices.append(others[0])
            continue
        for condition, child in node.chosen.branches:
            child.parent, child.condition = node, condition
            stack.append(child)
    return choices


def _most_met(node: Node) -> Split | None:
    tried = {split.column for split in node.splits}
    rows: Counter[int] = Counter()
    sides: Counter[int] = Counter()
    largest: dict[int, tuple[float, Split]] = {}
    for _, child in node.chosen.branches:
        met, stack = set(), [(child, tried)]
        while stack:
            below, passed = stack.pop()
            if not (split := below.chosen) or below.rows < node.rows / 100:
                continue
            if split.column not in passed:
                rows[split.column] += below.rows
                met.add(split.column)
                if below.rows > largest.get(split.column, (0,))[0]:
                    largest[split.column] = below.rows, split
            stack += [(each, passed | {split.column}) for _, each in split.branches]
        sides.update(met)
    for column, count in rows.most_common():
        if sides[column] > T.both and count >= T.meet * node.rows:
            return largest[column][1]
    return None
