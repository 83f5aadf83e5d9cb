"""Mending greedy growth, which copies a subtree under each side of a wrong first test.

Where most of a subtree's rows meet one test further down, on both sides, that test is tried at
the top and the subtree regrown. Pruning then keeps whichever tree is cheaper.
"""

from collections import defaultdict
from collections.abc import Iterator

from id3gen.counting.histograms import HistogramLayout
from id3gen.learn.candidates import Candidate, Split
from id3gen.learn.grow import Grower
from id3gen.learn.prune import Costs, settle
from id3gen.learn.splits import Choice, borrow
from id3gen.model import Interval, Values

ROUNDS = 12
TRIES = 3  # other first tests for one node
EFFORT, REWARD = 300, 5  # nodes to regrow at the most, and more for each leaf that this saves
NEAR = 0.02  # of a column's bins: cuts this close are one test


def rearrange(root: Candidate, grower: Grower, costs: Costs) -> None:
    learning = grower.learning
    # A borrowed test was held to these limits only where it came from.
    limited = learning.min_gain > 0 or (learning.multiway and learning.min_leaf > 1)
    settle(root, costs)
    allowed = _spent(root) + EFFORT
    for _ in range(0 if limited else ROUNDS):
        choices = list(_proposals([root], grower.source.layout))
        if not choices or _spent(root) > allowed:
            return
        grower.grow(grower.split(choices))
        settle(root, costs)


def _spent(root: Candidate) -> int:
    return len(root.explored()) + REWARD * len(list(root.leaves()))


def _proposals(nodes: list[Candidate], layout: HistogramLayout) -> Iterator[Choice]:
    """The highest nodes that have a test worth trying; they never overlap."""
    while nodes:
        node = nodes.pop()
        if not (node.chosen and node.cells):
            continue
        for split in _most_met(node, layout):
            rival = next((tried for tried in node.splits if _alike(tried, split, layout)), None)
            if rival:  # it lost, but perhaps only because its own subtrees need mending
                found = list(_proposals(node.claim(rival), layout))
            else:
                found = [borrow(node, split, layout)] if len(node.splits) <= TRIES else []
            if found:
                yield from found
                break
        else:
            nodes += node.claim(node.chosen)


def _most_met(node: Candidate, layout: HistogramLayout) -> list[Split]:
    """The tests, on other columns, that half of the rows meet. The most met comes first."""
    assert node.chosen
    tried = frozenset([node.chosen.column])
    met: dict[int, list[tuple[float, int, Split]]] = defaultdict(list)
    stack = [(side, child, tried) for side, (_, child) in enumerate(node.branches)]
    while stack:
        side, below, passed = stack.pop()
        if (split := below.chosen) and below.rows >= node.rows / 100:
            if split.column not in passed:
                met[split.column].append((below.rows, side, split))
            stack += [(side, child, passed | {split.column}) for _, child in split.branches]
    copied: dict[Split, float] = {}
    for _, places in sorted(met.items()):
        largest = max(places, key=lambda place: place[0])[2]
        copies = [place for place in places if _alike(place[2], largest, layout)]
        rows = sum(rows for rows, _, _ in copies)
        if 2 * rows > node.rows and len({side for _, side, _ in copies}) > 1:
            copied[largest] = rows
    return sorted(copied, key=lambda split: -copied[split])


def _alike(one: Split, other: Split, layout: HistogramLayout) -> bool:
    """Whether two splits are, but for noise, the same test."""
    if one.column != other.column:
        return False
    if bins := layout.bins[one.column]:
        tests = (split.branches[0][0] for split in (one, other))
        here, there = bins.edges.searchsorted([t.high for t in tests if isinstance(t, Interval)])
        return bool(abs(here - there) <= NEAR * len(bins.edges))
    (few, many), (fewer, more) = _sides(one), _sides(other)
    # Rare values fall on either side, so most of a side need only lie within its match.
    pairs = ((few, fewer), (fewer, few), (many, fewer), (more, few))
    return any(3 * len(side & match) >= 2 * len(side) for side, match in pairs)


def _sides(split: Split) -> tuple[frozenset[str], frozenset[str]]:
    """The values of the branches with the fewest rows and with the most."""
    tests = [test for test, _ in sorted(split.branches, key=lambda branch: branch[1].rows)]
    assert isinstance(tests[0], Values) and isinstance(tests[-1], Values)
    return tests[0].values, tests[-1].values
