"""What a template sees. The documents and users' templates share it: see docs/templates.md."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from id3gen.emit import words
from id3gen.emit.documents.summary import summary
from id3gen.errors import unknown_name
from id3gen.model import Condition, Label, Rule, Tree, Values

NO_ANSWER = "no answer"
ASIDES = (" (or missing)", " (or is missing)", " (or new)", " (or missing or new)")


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


def context(tree: Tree, sort: str | None = None) -> dict[str, Any]:
    """The variables of a template. R0 stays last in any order, since it takes what is left."""
    if sort is not None and sort not in ORDERS:
        raise unknown_name("--sort called", sort, ORDERS)
    twin_names = words.lookalikes(tree.column)
    twins = {column.name: words.lookalikes(column.values) | twin_names for column in tree.columns}
    positions = {name: position for position, name in enumerate(tree.column)}
    view = cache(lambda test: _condition(tree, test, positions[test.column], twins[test.column]))
    label_twins = words.lookalikes(tree.target.labels)
    answers = {label: words.quoted(label, label_twins) for label in tree.target.labels}
    rules = {
        rule.id: _rule(tree, rule, tuple(map(view, rule.conditions)), answers)
        for rule in tree.rules
    }
    answering = sorted((rules[rule.id] for rule in tree.rule_at.values()), key=ORDERS[sort or "id"])
    return {
        "target": tree.target.name,
        "labels": tree.target.labels,
        "answers": tuple(answers.values()),
        "fingerprint": tree.fingerprint,
        "rows": tree.training.rows,
        "abstains": tree.abstains,
        "summary": summary(tree),
        "columns": tree.columns,
        "rules": (*answering, *([rules["R0"]] if tree.abstains else [])),
        "nodes": _nodes(tree, rules, view),
    }


def _condition(tree: Tree, test: Condition, position: int, twins: frozenset[str]) -> ConditionView:
    column = tree.column[test.column]
    text = words.describe(test, column, twins)
    aside = next((ending for ending in ASIDES if text.endswith(ending)), "")
    texts = (text, words.demand(test, column, twins), aside)
    common = (column.name, position, column.kind, *texts, test.missing)
    if isinstance(test, Values):
        values = tuple(sorted(test.values))
        spellings = tuple(text for value in values for text in column.spellings[value])
        return ConditionView(*common, test.new, values, spellings)
    return ConditionView(*common, has_numbers=test.has_numbers, bounds=test.bounds)


def _rule(
    tree: Tree, rule: Rule, conditions: tuple[ConditionView, ...], answers: dict[Label, str]
) -> RuleView:
    totals = tree.nodes[0].counts
    share, lift = rule.rows / sum(totals), None
    if rule.label is None:
        evidence = "needs review"
    elif not rule.rows:
        evidence = "no training rows"
    else:
        index = tree.target.labels.index(rule.label)
        rows = words.plural(
            rule.rows, "weighted row" if "weight" in tree.training.options else "row"
        )
        evidence = f"{words.percent(rule.counts[index] / rule.rows, 0)} of {rows}"
        lift = rule.counts[index] / share / totals[index] if totals[index] else None
    answer = NO_ANSWER if rule.label is None else answers[rule.label]
    facts = (rule.counts, rule.probabilities, rule.confidence, rule.rows, share, lift)
    return RuleView(rule.id, rule.label, conditions, *facts, answer, evidence)


def _nodes(
    tree: Tree, rules: dict[str, RuleView], view: Callable[[Condition], ConditionView]
) -> tuple[NodeView, ...]:
    """The tree, parents first, with a leaf for R0 wherever a test refuses some values."""
    nodes: list[NodeView] = []
    stack: list[tuple[int | None, NodeView | None, Condition | None]] = [(0, None, None)]
    while stack:
        index, parent, test = stack.pop()
        place = (len(nodes), parent.id if parent else None, parent.depth + 1 if parent else 0)
        condition = None if test is None else view(test)
        if index is None:
            nodes.append(NodeView(*place, condition, None, rules["R0"], (), 0))
            continue
        branches, counts = tree.branches(index), tree.nodes[index].counts
        column = branches[0][0].column if branches else None
        rule = None if branches else rules[tree.rule_at[index].id]
        nodes.append(node := NodeView(*place, condition, column, rule, counts, sum(counts)))
        if refused := tree.refused(index):
            stack.append((None, node, refused))
        stack += [(child, node, tree.regions[child][t.column]) for t, child in reversed(branches)]
    return tuple(nodes)
