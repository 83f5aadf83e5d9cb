"""The tree that gives the most right labels for its size: grow, prune, rearrange, complete."""

from dataclasses import replace

from id3gen.learn import tuning
from id3gen.learn.candidates import Candidate
from id3gen.learn.exact import fit_exactly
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
    split_factor = 0 if problem.exact_fit else min(1, schema.rows / tuning.FULL_PRICE_ROWS)
    errors = ErrorCosts(bits, split_factor)
    if problem.options.classic:
        keep_all(root)
        return grower, errors

    noise_bits = _noise_bits(root, bits)
    can_test = schema.rows * bits.label_bits >= tuning.NOISE_TEST_LABEL_BITS
    is_noise = can_test and not problem.exact_fit and prune(root, bits) > noise_bits
    if is_noise:
        root.chosen = None
    else:
        errors = prune_to_noise(root, errors)
        rearrange(root, replace(grower, noise=errors.noise), errors)
        collapse(root)

    if fit_exactly(root, grower, bits, noise_bits):
        errors = replace(errors, noise=0)
        collapse(root)
    elif is_noise:
        root.splits = []
        errors = prune_to_noise(root, errors)
    return replace(grower, noise=errors.noise), errors.for_budget()


def _noise_bits(root: Candidate, bits: BitCosts) -> float:
    """The bits that a tree must beat: clearly fewer than one leaf, or a plain list of labels."""
    return min(bits.leaf(root), root.rows * bits.label_bits) - tuning.NOISE_TEST_BITS
