"""What a template sees. The documents and users' templates share it: see docs/templates.md."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from id3gen.emit import words
from id3gen.emit.documents.summary import summary
from id3gen.errors import unknown_name
from id3gen.model import Condition, Interval, Label, Rule, RuleList, Values
from id3gen.model.rules import ABSTAIN

ASIDES = (", missing or new", " or missing", " or new")


@dataclass(frozen=True)
class ConditionView:
    column: str
    position: int
    kind: str
    text: str
    demand: str
    aside: str
    missing: bool
    other: bool = False
    values: tuple[str, ...] = ()
    spellings: tuple[str, ...] = ()
    has_numbers: bool = False
    bounds: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True)
class RuleView:
    id: str
    label: Label | None
    conditions: tuple[ConditionView, ...]
    counts: tuple[float, ...]
    probabilities: tuple[float, ...]
    confidence: float | None
    rows: float
    share: float
    lift: float | None
    answer: str
    evidence: str


@dataclass(frozen=True)
class NodeView:
    id: int
    parent: int | None
    depth: int
    condition: ConditionView | None
    column: str | None
    rule: RuleView | None
    counts: tuple[float, ...]
    rows: float


ORDERS: dict[str, Callable[[RuleView], Any]] = {
    "id": lambda rule: 0,
    "rows": lambda rule: -rule.rows,
    "confidence": lambda rule: (not rule.rows, -(rule.confidence or 0), -rule.rows),
    "label": lambda rule: (rule.label, -rule.rows),
}


def context(model: RuleList, sort: str | None = None) -> dict[str, Any]:
    """The variables of a template. R0 stays last in any order, since it takes what is left."""
    if sort is not None and sort not in ORDERS:
        raise unknown_name("--sort called", sort, ORDERS)
    twin_names = words.lookalikes(model.column)
    twins = {column.name: words.lookalikes(column.values) | twin_names for column in model.columns}
    positions = {name: position for position, name in enumerate(model.column)}
    view = cache(lambda test: _condition(model, test, positions[test.column], twins[test.column]))
    label_twins = words.lookalikes(model.target.labels)
    answers = {label: words.quoted(label, label_twins) for label in model.target.labels}
    rules = {
        rule.id: _rule(model, rule, tuple(map(view, rule.conditions)), answers)
        for rule in model.rules
    }
    ordered = sorted((rules[rule.id] for rule in model.answering), key=ORDERS[sort or "id"])
    if model.abstains:
        ordered.append(rules[ABSTAIN.id])
    return {
        "target": model.target.name,
        "labels": model.target.labels,
        "answers": tuple(answers.values()),
        "fingerprint": model.fingerprint,
        "rows": model.training.rows,
        "abstains": model.abstains,
        "summary": summary(model),
        "columns": model.columns,
        "rules": tuple(ordered),
        "nodes": _nodes(model, rules, view),
    }


def _condition(
    model: RuleList, test: Condition, position: int, twins: frozenset[str]
) -> ConditionView:
    column = model.column[test.column]
    text = words.describe(test, column, twins)
    values = tuple(sorted(test.values)) if isinstance(test, Values) else ()
    return ConditionView(
        column=column.name,
        position=position,
        kind=column.kind,
        text=text,
        demand=words.demand(test, column, twins),
        aside=next((ending for ending in ASIDES if text.endswith(ending)), ""),
        missing=test.missing,
        other=test.new,
        values=values,
        spellings=tuple(spelling for value in values for spelling in column.spellings[value]),
        has_numbers=isinstance(test, Interval) and test.has_numbers,
        bounds=test.bounds if isinstance(test, Interval) else (),
    )


def _rule(
    model: RuleList, rule: Rule, conditions: tuple[ConditionView, ...], answers: dict[Label, str]
) -> RuleView:
    totals = model.counts
    share, lift = rule.rows / sum(totals), None
    if rule.label is None:
        answer, evidence = words.NO_ANSWER, "needs review"
    else:
        index = model.target.labels.index(rule.label)
        agreeing = words.percent(rule.counts[index] / rule.rows if rule.rows else None, 0)
        answer = answers[rule.label]
        evidence = words.evidence(agreeing, rule.rows, weighted=model.training.weighted)
        if rule.rows and totals[index]:
            lift = rule.counts[index] / share / totals[index]
    return RuleView(
        id=rule.id,
        label=rule.label,
        conditions=conditions,
        counts=rule.counts,
        probabilities=rule.probabilities,
        confidence=rule.confidence,
        rows=rule.rows,
        share=share,
        lift=lift,
        answer=answer,
        evidence=evidence,
    )


def _nodes(
    model: RuleList, rules: dict[str, RuleView], view: Callable[[Condition], ConditionView]
) -> tuple[NodeView, ...]:
    """The tree, parents first, with a leaf for R0 wherever a split refuses some values."""
    nodes: list[NodeView] = []
    # A node's index in the tree (R0 has none), its parent, and the condition between them.
    stack: list[tuple[int | None, NodeView | None, Condition | None]] = [(0, None, None)]
    while stack:
        index, parent, test = stack.pop()
        branches = [] if index is None else model.tree.branches(index)
        counts = () if index is None else model.nodes[index].counts
        rule = ABSTAIN if index is None else model.rule_at.get(index)
        node = NodeView(
            id=len(nodes),
            parent=parent.id if parent else None,
            depth=parent.depth + 1 if parent else 0,
            condition=None if test is None else view(test),
            column=branches[0][0].column if branches else None,
            rule=rules[rule.id] if rule else None,
            counts=counts,
            rows=sum(counts),
        )
        nodes.append(node)
        if index is not None and (refused := model.tree.refused(index)):
            stack.append((None, node, refused))
        for branch, child in reversed(branches):
            stack.append((child, node, model.tree.regions[child][branch.column]))
    return tuple(nodes)
