"""The tree that gives the most right labels for its size: grow, prune, rearrange."""

from dataclasses import replace

from id3gen.learn import tuning
from id3gen.learn.candidates import Candidate
from id3gen.learn.grow import Grower
from id3gen.learn.problem import Problem
from id3gen.learn.prune import (
    BitCosts,
    Costs,
    ErrorCosts,
    collapse,
    keep_all,
    prune,
    prune_to_noise,
)
from id3gen.learn.rearrange import rearrange


def fit_labels(root: Candidate, problem: Problem) -> tuple[Grower, Costs]:
    """Choose the splits below a node. Return the grower and costs for seeking a smaller tree."""
    grower = Grower(problem, by_gain_ratio=problem.options.criterion != "gain")
    grower.grow([root])
    schema = problem.source.schema
    bits = BitCosts(len(schema.columns), len(schema.target.labels))
    split_factor = 0 if problem.exact_fit else min(1, root.rows / tuning.FULL_PRICE_ROWS)
    errors = ErrorCosts(bits, split_factor)
    if problem.options.classic:
        keep_all(root)
        return grower, errors

    if root.rows >= tuning.NOISE_TEST_ROWS and _is_noise(root, bits):
        root.splits, root.chosen = [], None
    errors = prune_to_noise(root, errors)
    grower = replace(grower, noise=errors.noise)
    rearrange(root, grower, errors)
    collapse(root)
    return grower, errors.for_budget()


def _is_noise(root: Candidate, bits: BitCosts) -> bool:
    """Whether no tree describes the labels in clearly fewer bits than one leaf does."""
    return prune(root, bits) > bits.leaf(root) - tuning.NOISE_TEST_BITS
