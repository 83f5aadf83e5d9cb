"""Models built by hand from a tree."""

from id3gen.model import Tree
from id3gen.model.flatten import flatten


def model_of(target, columns, nodes, training):
    """The rules are numbered leaf by leaf, so that a test can tell their IDs from its tree."""
    tree = Tree(target, columns, nodes, training)
    return flatten(tree, {leaf: f"R{number}" for number, leaf in enumerate(tree.leaves, 1)})
