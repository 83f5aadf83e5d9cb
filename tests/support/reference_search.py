"""Split search as plain loops over rows, which the real one is compared with.

A row is a (value, label) pair, and a missing value is None. Nothing here is shared with the
learner but its constants.
"""

from collections import Counter
from math import comb, log2
from typing import NamedTuple

import numpy as np

from id3gen.learn import tuning


class Trial(NamedTuple):
    left: frozenset  # of values
    gain: float
    penalty: float


def impurity(items):
    """Entropy, in bits, summed over the items."""
    return -sum(count * log2(count / len(items)) for count in Counter(items).values())


def sides(rows, left):
    """The labels of the rows whose value is in `left`, and of the others."""
    return (
        [label for value, label in rows if value in left],
        [label for value, label in rows if value not in left],
    )


def gain(branches):
    everything = [label for branch in branches for label in branch]
    return impurity(everything) - sum(impurity(branch) for branch in branches)


def split_information(branches):
    return impurity([i for i, branch in enumerate(branches) for _ in branch])


def trials(rows, groups, min_leaf):
    """Those of some (left, penalty) pairs that leave enough rows on both sides."""
    return [
        Trial(frozenset(left), gain(sides(rows, left)), penalty)
        for left, penalty in groups
        if min(map(len, sides(rows, left))) >= min_leaf
    ]


def merit(trial, classic):
    return trial.gain if classic else trial.gain - trial.penalty


def first_best(tried, classic):
    highest = max(merit(trial, classic) for trial in tried)
    return next(trial for trial in tried if merit(trial, classic) > highest - 1e-7)


def cuts(rows, table_numbers, min_leaf):
    """Every cut, with missing values on its better side. `table_numbers` are sorted."""
    numbers = sorted({value for value, _ in rows if value is not None})
    values = len({value for value, _ in rows})
    among_node = log2(max(values - 1, 1))
    places = [table_numbers.index(number) for number in numbers]
    tried = []
    for i in range(len(numbers)):
        if i + 1 < len(numbers):
            among_table = log2((places[-1] - places[0]) / (places[i + 1] - places[i]))
            bits = (among_node + among_table) / 2
        else:
            bits = among_node
        lefts = [numbers[: i + 1]]
        if values > len(numbers):
            lefts.append([*numbers[: i + 1], None])
        penalty = tuning.CUT_PENALTY_FACTOR * bits
        if allowed := trials(rows, [(left, penalty) for left in lefts], min_leaf):
            tried.append(first_best(allowed, classic=True))
    return tried


def median_plausible_cuts(rows, tried):
    best = first_best(tried, classic=False)
    left, right = map(set, sides(rows, best.left))
    if len(left) == 1 or len(right) == 1 or left.isdisjoint(right):
        return [best]
    shortfalls = [merit(best, False) - merit(trial, False) for trial in tried]
    weights = [2 ** (-shortfall / tuning.PLAUSIBILITY_BITS) for shortfall in shortfalls]
    half = sum(weights) / 2
    # Where the halfway point falls between two cuts, both are medians.
    return [
        trial
        for i, trial in enumerate(tried)
        if max(sum(weights[:i]), sum(weights[i + 1 :])) <= half + 1e-4
    ]


def ordered_values(rows):
    """A category's values along their principal axis, as the search approximates it."""
    values = sorted({value for value, _ in rows}, key=lambda value: (value is None, value))
    if len(values) <= 2:
        return values
    labels, seen = sorted({label for _, label in rows}), Counter(rows)
    counts = {value: np.array([seen[value, label] for label in labels]) for value in values}
    shares = sum(counts.values()) / len(rows)
    residual = {v: (own - own.sum() * shares) / np.sqrt(shares) for v, own in counts.items()}
    point = {v: residual[v] / (counts[v].sum() + tuning.CATEGORY_PRIOR_ROWS) for v in values}
    axis = point[max(values, key=lambda value: round(residual[value] @ point[value], 7))]
    for _ in range(tuning.POWER_ITERATIONS):
        axis = sum(residual[value] * (point[value] @ axis) for value in values)
        axis = axis / (abs(axis).sum() + tuning.TINY)
    return sorted(values, key=lambda value: -round(point[value] @ axis, 9))


def groups(rows, min_leaf):
    """Every prefix of the ordered values, and every value alone."""
    values = ordered_values(rows)
    lefts = []
    for i, value in enumerate(values):
        lefts += [values[: i + 1], [value]]
    penalised = [(left, _group_penalty(len(values), len(left))) for left in lefts]
    return trials(rows, penalised, min_leaf)


def _group_penalty(values, chosen):
    if values <= 2 or chosen == values:
        return 0
    return log2(min(chosen, values - chosen)) + log2(comb(values, chosen))
