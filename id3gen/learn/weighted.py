"""Learning with the weights of labels, which the counts of a source leave out."""

from dataclasses import replace

import numpy as np

from id3gen.counting.histograms import Floats, HistogramSource
from id3gen.learn.labeller import Labeller, class_weights
from id3gen.learn.tuning import COUNT_DIGITS, UNEVEN_SHARE
from id3gen.model import RuleList
from id3gen.model.flatten import flatten
from id3gen.options import LearnOptions


def uneven_weights(source: HistogramSource) -> list[str]:
    """A remark, if a few rows hold so much of the weight that the others can prove little."""
    rows, evidence = source.schema.rows, source.totals.sum()
    if evidence >= UNEVEN_SHARE * rows:
        return []
    return [
        f"The weights are so uneven that the {rows:,} rows are as much evidence as {evidence:,.0f} "
        "of equal weight. For more rules, cap the largest weights."
    ]


def tilted(options: LearnOptions, source: HistogramSource) -> LearnOptions:
    """Options under which a source's counts get the answers that its weighted rows should."""
    target, weights = source.schema.target, source.label_weights
    if np.all(weights == weights[0]):
        return options
    totals = source.totals * weights
    if options.cutoff is None:
        weights = weights * class_weights(target, totals, options)
        return replace(options, class_weight=dict(zip(target.labels, weights, strict=True)))
    assert options.positive is not None
    others = np.arange(len(weights)) != target.index(options.positive)
    if not totals[others].any():
        return options
    ratio = totals[others].sum() / source.totals[others].sum() / weights[~others].item()
    odds = options.cutoff / (1 - options.cutoff) * ratio
    return replace(options, cutoff=float(odds / (1 + odds)))


def reweighted(model: RuleList, source: HistogramSource, options: LearnOptions) -> RuleList:
    """The same tree with the counts of the weighted rows, and the answers that those give."""
    weights = source.label_weights
    if np.all(weights == 1):
        return model
    counts: Floats = np.array([node.counts for node in model.nodes]) * weights
    labels = Labeller(model.target, counts[0], options).labels(counts.T).tolist()
    nodes = list(model.nodes)
    for i, (node, own) in enumerate(zip(model.nodes, counts, strict=True)):
        label = labels[i] if own.any() or node.parent is None else nodes[node.parent].label
        nodes[i] = replace(node, counts=tuple(own.round(COUNT_DIGITS).tolist()), label=label)
    return flatten(replace(model.tree, nodes=tuple(nodes)))
