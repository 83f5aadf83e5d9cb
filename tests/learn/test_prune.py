"""Pruning and the budget against a list of every subtree, on random small tables."""

from itertools import product

import numpy as np
import pytest

from id3gen.learn.budget import prune_to_budget
from id3gen.learn.candidates import Candidate, Split
from id3gen.learn.criteria import Entropy
from id3gen.learn.prune import BitCosts, ErrorCosts, prune
from id3gen.model import Values

COLUMNS, LABELS = 3, 3
BITS = BitCosts(COLUMNS, LABELS)
ERRORS = ErrorCosts(BITS, split_factor=1, noise=0.5)
COSTS = {"bits": BITS, "errors": ERRORS, "budget": ERRORS.for_budget()}


def working_tree(seed):
    """Up to two rival splits at each node of a random table, with two or three branches."""
    random = np.random.default_rng(seed)
    rows = int(random.choice([30, 100, 300]))
    cells = random.integers(0, [2, 2, 3], (rows, COLUMNS))
    labels = random.integers(0, LABELS, (2, 2, 3))[tuple(cells.T)]
    labels = np.where(random.random(rows) < 0.2, random.integers(0, LABELS, rows), labels)
    nodes = {}  # by their tests, so that two paths share a node, as they do in the learner

    def node_at(tests):
        if tests in nodes:
            return nodes[tests]
        here = np.ones(rows, bool)
        for column, value in tests:
            here &= cells[:, column] == value
        node = nodes[tests] = leaf(np.bincount(labels[here], minlength=LABELS).astype(float))
        untested = sorted(set(range(COLUMNS)) - {column for column, _ in tests})
        for column in random.permutation(untested)[:2].tolist():
            branches = [
                (Values(f"c{column}", frozenset([str(value)])), node_at(tests | {(column, value)}))
                for value in np.unique(cells[here, column]).tolist()
            ]
            if len(branches) > 1:
                node.splits.append(Split(column, branches, penalty=3 * random.random()))
        return node

    return node_at(frozenset())


def leaf(counts):
    return Candidate(
        counts,
        rows=counts.sum(),
        errors=counts.sum() - counts.max(),
        impurity=float(Entropy().impurity(counts)),
        parameters=np.count_nonzero(counts) - 1,
    )


def every_subtree(node, costs):
    """The cost and the number of leaves of each tree that the splits tried can make."""
    subtrees = [(costs.leaf(node), 1)]
    for split in node.splits:
        for below in product(*(every_subtree(child, costs) for child in split.children)):
            cost = costs.split(split) + sum(cost for cost, _ in below)
            subtrees.append((cost, sum(leaves for _, leaves in below)))
    return subtrees


def chosen_cost(node, costs):
    if not node.chosen:
        return costs.leaf(node)
    below = sum(chosen_cost(child, costs) for child in node.chosen.children)
    return costs.split(node.chosen) + below


@pytest.mark.parametrize("costs", COSTS.values(), ids=COSTS)
@pytest.mark.parametrize("seed", range(25))
def test_pruning_chooses_the_cheapest_subtree(seed, costs):
    root = working_tree(seed)
    least = min(cost for cost, _ in every_subtree(root, costs))
    assert prune(root, costs) == pytest.approx(least)
    assert chosen_cost(root, costs) == pytest.approx(least)


@pytest.mark.parametrize("costs", COSTS.values(), ids=COSTS)
@pytest.mark.parametrize("seed", range(25))
def test_a_budget_chooses_the_cheapest_subtree_within_it(seed, costs):
    root = working_tree(seed)
    subtrees = every_subtree(root, costs)
    for budget in range(1, 14):
        prune_to_budget(root, costs, budget)
        least = min(cost for cost, leaves in subtrees if leaves <= budget)
        assert len(list(root.leaves())) <= budget
        assert chosen_cost(root, costs) == pytest.approx(least)


@pytest.mark.parametrize("choose", [prune, lambda root, costs: prune_to_budget(root, costs, 9)])
def test_a_tie_goes_to_the_leaf_and_then_to_the_earlier_split(choose):
    def split(*counts):
        return Split(0, [(Values("c"), leaf(np.array(own, float))) for own in counts], penalty=0)

    free = ErrorCosts(BITS, split_factor=0, impurity_cost=0)
    root = leaf(np.array([6.0, 4.0]))
    root.splits = [split([3, 2], [3, 2])]
    choose(root, free)
    assert root.chosen is None

    root.splits += [split([6, 0], [0, 4]), split([0, 4], [6, 0])]
    choose(root, free)
    assert root.chosen is root.splits[1]
