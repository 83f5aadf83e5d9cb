"""Getting nodes' histograms with the least counting.

Large nodes keep theirs, and a child with most of its parent's rows is not counted: its histogram
is the parent's less its siblings'.
"""

import numpy as np

from id3gen.counting.histograms import Histogram, HistogramSource
from id3gen.counting.sparse import SparseCounts
from id3gen.learn import tuning
from id3gen.learn.candidates import Candidate
from id3gen.learn.problem import Problem


def node_histograms(nodes: list[Candidate], problem: Problem) -> dict[Candidate, Histogram]:
    """Each node's histogram, keyed by cell, from at most one request."""
    siblings = {node: others for node in nodes if (others := _siblings_to_subtract(node))}
    needed = dict.fromkeys([*nodes, *(other for others in siblings.values() for other in others)])
    found = {node: node.histogram for node in needed if node.histogram}
    to_count = [node for node in needed if node not in found and node not in siblings]
    if to_count:
        found |= _count(to_count, problem.source)
    for node, others in siblings.items():
        assert isinstance(node.parent, Candidate) and node.parent.histogram
        found[node] = _subtract(node.parent.histogram, [found[other] for other in others])
    for node, (keys, statistics) in found.items():
        if node.rows >= problem.large_node_rows and not node.histogram:
            # A view would keep the whole request's arrays alive.
            node.histogram = Histogram(keys.copy(), statistics.copy())
    return found


def _count(nodes: list[Candidate], source: HistogramSource) -> dict[Candidate, Histogram]:
    keys, statistics = source.histograms(nodes)
    width = source.layout.width
    bounds = keys.searchsorted(np.arange(len(nodes) + 1) * width).tolist()
    cells = keys % width
    return {
        node: Histogram(cells[start:stop], statistics[:, start:stop])
        for node, start, stop in zip(nodes, bounds[:-1], bounds[1:], strict=True)
    }


def _siblings_to_subtract(node: Candidate) -> list[Candidate]:
    """A node's siblings, if subtracting them is the quick way to its histogram."""
    parent = node.parent
    if node.histogram or not (isinstance(parent, Candidate) and parent.histogram):
        return []
    if isinstance(parent.histogram.classes, SparseCounts):
        return []  # counting it is hardly slower
    if not 2 * node.rows > parent.rows > tuning.SUBTRACTION_ROWS:
        return []
    children = [child for child in parent.splits[-1].children if child.rows]
    if node not in children:
        return []
    for child in children:
        may_overlap_request = child.parent is not parent or child.splits
        if may_overlap_request and not child.histogram:
            return []
    return [child for child in children if child is not node]


def _subtract(whole: Histogram, parts: list[Histogram]) -> Histogram:
    statistics = np.array(whole.classes)
    for part in parts:
        statistics[:, whole.keys.searchsorted(part.keys)] -= np.asarray(part.classes)
    present = statistics.any(axis=0)
    return Histogram(whole.keys[present], statistics.compress(present, axis=1))
