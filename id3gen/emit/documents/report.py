"""HTML: the self-contained report, and a notebook's rule table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress, pairwise
from math import log2
from typing import Any

from id3gen.emit.documents.context import NodeView, context
from id3gen.emit.templates import render
from id3gen.emit.words import NO_ANSWER
from id3gen.model import Label, RuleList
from id3gen.options import EmitOptions

OPEN_BRANCHES = 40  # about a screenful: the rest of the tree starts folded
NESTING = 24  # deeper levels are numbered instead, since browsers stop nesting at 512 elements
LABELS = 30  # the commonest get a colour and a place in the confusion matrix
NOTEBOOK_RULES = 100


def report(model: RuleList, options: EmitOptions, audit: Mapping[str, Any] | None = None) -> str:
    """The report on a model and, given an audit's `to_dict()`, on how it does on new rows."""
    variables = context(model, options.sort)
    labels, totals = model.target.labels, model.counts
    commonest = sorted(range(len(labels)), key=lambda index: -totals[index])[:LABELS]
    colour_of = {labels[index]: rank for rank, index in enumerate(commonest)}
    nodes: Sequence[NodeView] = variables["nodes"]
    depths = [min(node.depth, NESTING) for node in nodes]
    confusion = audit["confusion"] if audit else _training_confusion(model)
    return render(
        "report.html.j2",
        **variables,
        audit=audit,
        audited={rule["id"]: rule for rule in audit["rules"]} if audit else {},
        estimate=model.training.estimate,
        answer_of=dict(zip(labels, variables["answers"], strict=True)) | {None: NO_ANSWER},
        colour_of=colour_of,
        steps=[after - depth for depth, after in pairwise([*depths, 0])],
        nesting=NESTING,
        leaves=_leaves(nodes),
        unfolded=_unfolded(nodes),
        importance=importance(model),
        confusion=confusion and _without(confusion, {*labels} - colour_of.keys()),
    )


def notebook_table(model: RuleList) -> str:
    """What a model's `_repr_html_` gives."""
    return render("notebook.html.j2", **context(model), limit=NOTEBOOK_RULES)


def importance(model: RuleList) -> list[tuple[str, float]]:
    """Each column's share of the information gain of all splits, weighted by rows. Most first."""
    sized = ((node.counts, sum(node.counts)) for node in model.nodes)
    bits = [sum(n * log2(rows / n) for n in counts if n) for counts, rows in sized]
    gains = dict.fromkeys(model.column, 0.0)
    for index in range(len(model.nodes)):
        if branches := model.tree.branches(index):
            gain = bits[index] - sum(bits[child] for _, child in branches)
            gains[branches[0][0].column] += max(round(gain, 9), 0)
    total = sum(gains.values()) or 1
    return sorted(((name, gain / total) for name, gain in gains.items()), key=lambda x: -x[1])


def _leaves(nodes: Sequence[NodeView]) -> Counter[int | None]:
    """How many rules lie under each split."""
    leaves: Counter[int | None] = Counter()
    for node in reversed(nodes):
        if node.rule is None:
            leaves[node.parent] += leaves[node.id]
        elif node.rule.label is not None:
            leaves[node.parent] += 1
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


def _training_confusion(model: RuleList) -> dict[str, Any]:
    """The leaves' counts, in the form of an audit's matrix."""
    labels = model.target.labels
    counts = [[0.0] * len(labels) for _ in labels]
    for leaf in (model.nodes[index] for index in model.rule_at):
        for row, count in zip(counts, leaf.counts, strict=True):
            row[leaf.label] += count
    return {"actual": labels, "predicted": labels, "counts": counts}


def _without(matrix: Mapping[str, Any], rare: set[Label]) -> dict[str, Any]:
    """A matrix without some labels. Each row keeps its whole total, so its shares stay true."""
    shown = [label not in rare for label in matrix["predicted"]]
    rows = zip(matrix["actual"], matrix["counts"], strict=True)
    return {
        "predicted": [*compress(matrix["predicted"], shown)],
        "rows": [(x, [*compress(row, shown)], sum(row) or 1) for x, row in rows if x not in rare],
    }
