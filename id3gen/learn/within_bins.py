"""Cuts inside a bin, for a node that earlier cuts have narrowed to one bin of a number column.

The search sees no cut there, yet the bin may hold several bands of a rate card, or a flagged code.
"""

from dataclasses import replace
from math import log2

import numpy as np

from id3gen.counting.histograms import Histogram, HistogramLayout, Window
from id3gen.learn import tuning
from id3gen.learn.branches import Choice, cut_impurities
from id3gen.learn.candidates import Candidate
from id3gen.learn.problem import Problem
from id3gen.learn.search import BestSplits


def lone_bins(nodes: list[Candidate], splits: BestSplits, layout: HistogramLayout) -> list[Choice]:
    """For each node and column with such a bin, a choice whose cut is still to be found."""
    is_binned = np.array([bool(bins and not bins.exact) for bins in layout.bins])
    if not is_binned.any():
        return []
    last_cell = splits.histogram.keys[splits.bounds[1:] - 1].reshape(splits.gain.shape)
    occupied = splits.cells - (last_cell == layout.missing)
    choices = []
    for position, column in np.argwhere(is_binned & (occupied == 1)).tolist():
        node = nodes[position]
        if layout.columns[column].name in node.region and not node.splits:
            histogram, _ = splits.sides(position, column)
            is_number = histogram.keys != layout.missing[column]
            choices.append(Choice(node, column, histogram, goes_left=is_number, penalty=0))
    return choices


def best_cuts_within(choices: list[Choice], problem: Problem) -> list[tuple[Choice, float]]:
    """The choices whose bins can be cut, each with its best cut and the bits that this saves."""
    windows = [(choice, _window(choice, problem.source.layout)) for choice in choices]
    asked = [(choice, window) for choice, window in windows if window]
    if not asked:
        return []
    histograms = problem.source.value_histograms([window for _, window in asked])
    found = [
        _best_cut(choice, by_value, problem)
        for (choice, _), by_value in zip(asked, histograms, strict=True)
    ]
    return [cut for cut in found if cut]


def _window(choice: Choice, layout: HistogramLayout) -> Window | None:
    """The choice's bin, unless that is known to hold one value."""
    bins = layout.bins[choice.column]
    assert bins
    index = choice.histogram.keys[0] - layout.first[choice.column]
    low, high = float(bins.edges[index - 1]) if index else None, float(bins.edges[index])
    return None if high == bins.lowest else Window(choice.node, choice.column, low, high)


def _best_cut(choice: Choice, by_value: Histogram, problem: Problem) -> tuple[Choice, float] | None:
    node, values = choice.node, by_value.keys
    if len(values) < 2:
        return None
    _, impurity = cut_impurities(node, np.zeros_like(node.counts), by_value, problem)
    best = int(impurity.argmin())
    gain = node.impurity - float(impurity[best])
    if gain / node.rows < problem.options.min_gain - tuning.TIE:
        return None
    penalty = tuning.CUT_PENALTY_FACTOR * log2(len(values) - 1)
    neighbours = float(values[best]), float(values[best + 1])
    return replace(choice, penalty=penalty, neighbours=neighbours), gain - penalty
