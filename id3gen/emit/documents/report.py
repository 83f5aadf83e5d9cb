"""HTML: the self-contained report, and a notebook's rule table."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import compress, pairwise
from math import log2
from pathlib import PureWindowsPath
from typing import Any

from id3gen.emit.documents.context import NodeView, context, listing
from id3gen.emit.documents.figures import (
    audit_cards,
    audited_figures,
    training_cards,
    training_figures,
)
from id3gen.emit.documents.summary import NO_EVIDENCE, answers_are_labels, legend, tilt
from id3gen.emit.formats import RunFacts
from id3gen.emit.templates import render
from id3gen.emit.words import answer, answer_order, lookalikes, rate_digits
from id3gen.model import Label, RuleList
from id3gen.options import EmitOptions

OPEN_BRANCHES = 40  # about a screenful: the rest of the tree starts folded
NESTING = 24  # deeper levels are numbered instead, since browsers stop nesting at 512 elements
LABELS = 30  # the commonest get a colour and a place in the confusion matrix
FIRST_RULES = 100  # a notebook shows only so many, and the report the others on request


def report(model: RuleList, options: EmitOptions, run: RunFacts) -> str:
    """The report on a model and, given an audit, on how it does on new rows."""
    variables, audit = context(model, options.sort), run.audit
    clauses, whole = listing(model, variables, options)
    figures = training_figures(model, variables["rules"])
    if audit:
        figures = audited_figures(audit, figures)
    given = dict(_given_answers(model, audit))
    colours = _colours(model)
    twins = lookalikes(model.answers)
    confusion = audit["confusion"] if audit else _training_confusion(model)
    return render(
        "report.html.j2",
        **variables,
        **_tree(variables["nodes"]),
        **_gains(variables, audit),
        cache=cache,
        audit=audit,
        data_name=run.data_name and source_name(run.data_name),
        notes=dict.fromkeys([*run.notes, *(audit["notes"] if audit else ())]),
        caveats=tilt(model) if model.has_evidence else [NO_EVIDENCE],
        cards=list(audit_cards(model, audit) if audit else training_cards(model)),
        listed=clauses,
        whole=whole,
        first_declining=next((at for at, c in enumerate(clauses) if c.rule.label is None), None),
        limit=FIRST_RULES,
        legend=legend(model),
        figures=figures,
        headings=list(figures[clauses[0].rule.id]),
        flags={rule["id"]: rule["flags"] for rule in audit["rules"]} if audit else {},
        answer_of={label: answer(label, twins) for label in (*model.answers, None)},
        given=given,
        place_of={label: place for place, label in enumerate(given)},
        colour_of=colours,
        importance=importance(model),
        confusion=confusion and _without(confusion, {*model.target.labels} - colours.keys()),
    )


def notebook_table(model: RuleList) -> str:
    """What a model's `_repr_html_` gives."""
    variables = context(model)
    figures = training_figures(model, variables["rules"])
    return render("notebook.html.j2", **variables, figures=figures, limit=FIRST_RULES)


def source_name(source: str) -> str:
    """What a page that is passed around may say of its data. A URL can hold a password anywhere.

    >>> source_name("/home/ann/loans.csv"), source_name("mysql+pymysql://ann:p/w@host/shop")
    ('loans.csv', 'a mysql database')
    """
    scheme, is_url, _ = source.partition("://")
    if is_url:
        return f"a {scheme.partition('+')[0]} database"
    # This kind of path is parted at both kinds of slash.
    return "standard input" if source == "-" else PureWindowsPath(source).name


def _colours(model: RuleList) -> dict[Label, int]:
    """A number for each of the commonest labels, and for the first answers that are not labels."""
    labels = model.target.labels
    rows = dict(zip(labels, model.counts, strict=False))
    commonest = sorted(labels, key=lambda label: -rows.get(label, 0))[:LABELS]
    coloured = [*commonest, *model.answers[len(labels) :][:LABELS]]
    return {label: rank for rank, label in enumerate(coloured)}


def _given_answers(
    model: RuleList, audit: Mapping[str, Any] | None
) -> Iterator[tuple[Label | None, float | None]]:
    """The answers that rules give, in their order, each with its share of the rows."""
    counted = [rule["rows"] for rule in audit["rules"]] if audit else [r.rows for r in model.rules]
    rows: dict[Label | None, float] = {}
    for rule, count in zip(model.rules, counted, strict=True):
        rows[rule.label] = rows.get(rule.label, 0) + count
    total = sum(counted)
    for label in sorted(rows, key=answer_order):
        yield label, rows[label] / total if total else None


def _gains(variables: Mapping[str, Any], audit: Mapping[str, Any] | None) -> dict[str, Any]:
    """The gains table to show, and for an audit that of training to draw behind it."""
    if not audit or not audit["ranking"]:
        digits = variables["rate_digits"]
        return {"curve": variables["gains"], "former_curve": (), "curve_digits": digits}
    lines = audit["ranking"]["gains"]
    digits = rate_digits(line["rate"] for line in lines)
    return {"curve": lines, "former_curve": variables["gains"], "curve_digits": digits}


def _tree(nodes: Sequence[NodeView]) -> dict[str, Any]:
    """What the page needs to nest and fold the tree."""
    depths = [min(node.depth, NESTING) for node in nodes]
    return {
        "steps": [after - depth for depth, after in pairwise([*depths, 0])],
        "nesting": NESTING,
        "leaves": _leaves(nodes),
        "unfolded": _unfolded(nodes),
    }


def importance(model: RuleList) -> list[tuple[str, float]]:
    """Each column's share of the information gain of all splits, weighted by rows. Most first."""
    if not model.nodes:
        return []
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


def _training_confusion(model: RuleList) -> dict[str, Any] | None:
    """The rules' counts, in the form of an audit's matrix."""
    if not model.has_evidence or not answers_are_labels(model):
        return None
    labels = model.target.labels
    counts = [[0.0] * len(labels) for _ in labels]
    for rule in model.answering:
        said = labels.index(rule.label)
        for row, count in zip(counts, rule.counts, strict=False):
            row[said] += count
    return {"actual": labels, "predicted": labels, "counts": counts}


def _without(matrix: Mapping[str, Any], rare: set[Label]) -> dict[str, Any]:
    """A matrix without some labels. Each row keeps its whole total, so its shares stay true."""
    shown = [label not in rare for label in matrix["predicted"]]
    rows = zip(matrix["actual"], matrix["counts"], strict=True)
    return {
        "predicted": [*compress(matrix["predicted"], shown)],
        "rows": [(x, [*compress(row, shown)], sum(row) or 1) for x, row in rows if x not in rare],
    }
