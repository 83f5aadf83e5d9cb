"""HTML: the self-contained report, and a notebook's rule table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import log2
from typing import Any

from id3gen.emit.context import NO_ANSWER, NodeView, context
from id3gen.emit.templates import render
from id3gen.model import Tree

OPEN_BRANCHES = 40  # about a screenful: the rest of the tree starts folded
NESTING = 24  # deeper levels are numbered instead, since browsers stop nesting at 512 elements
LABELS = 30  # the commonest get a colour and a place in the training matrix
NOTEBOOK_RULES = 100


def report(tree: Tree, *, sort: str | None = None, audit: Mapping[str, Any] | None = None) -> str:
    """The report on a model and, given an audit's `to_dict()`, on how it does on new rows."""
    variables = context(tree, sort)
    labels, totals = tree.target.labels, tree.nodes[0].counts
    commonest = sorted(range(len(labels)), key=lambda index: -totals[index])[:LABELS]
    nodes: Sequence[NodeView] = variables["nodes"]
    depths = [min(node.depth, NESTING) for node in nodes]
    confusion = audit["confusion"] if audit else _training_confusion(tree, commonest)
    return render(
        "report.html.j2",
        **variables,
        audit=audit,
        audited={rule["id"]: rule for rule in audit["rules"]} if audit else {},
        estimate=tree.training.estimate,
        answer_of=dict(zip(labels, variables["answers"], strict=True)) | {None: NO_ANSWER},
        colour_of={labels[index]: rank for rank, index in enumerate(commonest)},
        steps=[after - depth for depth, after in pairwise([*depths, 0])],
        nesting=NESTING,
        leaves=_leaves(nodes),
        unfolded=_unfolded(nodes),
        importance=importance(tree),
        confusion=confusion,
    )


def notebook_table(tree: Tree) -> str:
    """What a model's `_repr_html_` gives."""
    return render("notebook.html.j2", **context(tree), limit=NOTEBOOK_RULES)


def importance(tree: Tree) -> list[tuple[str, float]]:
    """Each column's share of the information gain of all splits, weighted by rows. Most first."""
    sized = ((node.counts, sum(node.counts)) for node in tree.nodes)
    bits = [sum(n * log2(rows / n) for n in counts if n) for counts, rows in sized]
    gains = dict.fromkeys(tree.column, 0.0)
    for index in range(len(tree.nodes)):
        if branches := tree.branches(index):
            gain = bits[index] - sum(bits[child] for _, child in branches)
            gains[branches[0][0].column] += max(round(gain, 9), 0)
    total = sum(gains.values()) or 1
    return sorted(((name, gain / total) for name, gain in gains.items()), key=lambda x: -x[1])


def _leaves(nodes: Sequence[NodeView]) -> Counter[int | None]:
    """How many rules lie under each split."""
    leaves: Counter[int | None] = Counter()
    for node in reversed(nodes):
        leaves[node.parent] += leaves[node.id] if node.rule is None else node.rule.label is not None
    return leaves


def _unfolded(nodes: Sequence[NodeView]) -> set[int]:
    """The splits to show at first: those with the most rows, which puts parents first."""
    branches = Counter(node.parent for node in nodes)
    unfolded, shown = set(), 0
    for node in sorted(nodes, key=lambda node: -node.rows):
        if shown < OPEN_BRANCHES:
            unfolded.add(node.id)
            shown += branches[node.id]
    return unfolded


def _training_confusion(tree: Tree, commonest: list[int]) -> dict[str, Any]:
    """The leaves' counts, in the form of an audit's matrix."""
    kept = sorted(commonest)
    cells: dict[tuple[int, int], float] = {}
    for leaf in (tree.nodes[index] for index in tree.rule_at):
        for actual in kept:
            cells[actual, leaf.label] = cells.get((actual, leaf.label), 0) + leaf.counts[actual]
    labels = [tree.target.labels[index] for index in kept]
    counts = [[cells.get((actual, predicted), 0) for predicted in kept] for actual in kept]
    return {"actual": labels, "predicted": labels, "counts": counts}
