"""A fitted scikit-learn tree as a list of rules over the original columns."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from sklearn.utils.validation import check_is_fitted

from id3gen.errors import Id3genError
from id3gen.importers.sklearn_pipeline import FittedSteps, steps_of
from id3gen.importers.sklearn_splits import Sides, read_splits
from id3gen.model import Condition, Node, Region, RuleList, Target, Training, Tree, narrow
from id3gen.model.flatten import flatten
from id3gen.model.tree import FROM_SKLEARN


def import_tree(estimator: Any, target: str, columns: Sequence[str] | None) -> RuleList:
    fitted = _unpack(estimator)
    names, tree = _column_names(fitted.first, columns), fitted.classifier.tree_
    if target in names:
        raise Id3genError(f"{target!r} is one of the columns. Name the target with target=.")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the probes are new categories and huge numbers by design
        column, sides = read_splits(fitted, names)
    counts, is_weighted = _counts(tree)
    nodes = _nodes(tree, sides, counts)
    tested = {node.condition.column for node in nodes if node.condition is not None}
    options = {"rules": FROM_SKLEARN}
    if is_weighted:
        options["weight"] = "sample_weight"  # the column by which an audit can weight its rows
    unused = tuple(name for name in names if name not in tested)
    training = Training(int(tree.n_node_samples[0]), options, unused)
    labels = tuple(fitted.classifier.classes_.tolist())
    kept = tuple(column[name] for name in names if name in tested)
    return flatten(Tree(Target(target, labels), kept, nodes, training))


def _unpack(estimator: Any) -> FittedSteps:
    *steps, classifier = steps_of(getattr(estimator, "best_estimator_", estimator)) or [None]
    kind = type(classifier)
    if kind not in (DecisionTreeClassifier, ExtraTreeClassifier):
        raise Id3genError(
            f"{kind.__name__} (from {kind.__module__.partition('.')[0]}) cannot be imported. Give "
            "one fitted DecisionTreeClassifier or ExtraTreeClassifier: alone, at the end of a "
            "Pipeline, or as the best estimator of a search."
        )
    try:
        check_is_fitted(classifier)
    except NotFittedError:
        raise Id3genError(f"The {kind.__name__} is not fitted. Call its fit first.") from None
    if classifier.n_outputs_ > 1:
        raise Id3genError("A multi-output tree cannot be imported. Fit one tree for each target.")
    return FittedSteps(steps, classifier)


def _column_names(first: Any, given: Sequence[str] | None) -> list[str]:
    size = first.n_features_in_
    if given is None:
        return list(getattr(first, "feature_names_in_", [f"x{at}" for at in range(size)]))
    names = list(map(str, given))
    if len(names) != size or len(set(names)) != size:
        raise Id3genError(f"The model was fitted on {size} columns. Give each a name of its own.")
    return names


def _counts(tree: Any) -> tuple[list[list[float]], bool]:
    """Each node's rows per label, and whether they are weights, which are scaled to average 1."""
    scale = tree.n_node_samples[0] / tree.weighted_n_node_samples[0]
    counts = tree.value[:, 0] * tree.weighted_n_node_samples[:, None] * scale
    whole = counts.round().astype(int)
    if np.allclose(counts, whole, rtol=1e-12, atol=0) and all(whole.sum(1) == tree.n_node_samples):
        return whole.tolist(), False
    return counts.tolist(), True


def _nodes(tree: Any, sides: Mapping[int, Sides], counts: list[list[float]]) -> tuple[Node, ...]:
    """The nodes in depth-first order, without the branches that no row can reach."""
    nodes: list[Node] = []
    stack: list[tuple[int, int | None, Condition | None, Region]] = [(0, None, None, {})]
    while stack:
        at, parent, condition, region = stack.pop()
        branches = []
        if at in sides:
            children = (tree.children_left[at], tree.children_right[at])
            branches = [
                (child, side)
                for child, side in zip(children, sides[at], strict=True)
                if narrow(region, side)[side.column]
            ]
        if len(branches) == 1:
            stack.append((branches[0][0], parent, condition, region))
            continue
        stack += [(child, len(nodes), side, narrow(region, side)) for child, side in branches[::-1]]
        nodes.append(Node(parent, condition, tuple(counts[at]), int(tree.value[at].argmax())))
    return tuple(nodes)
