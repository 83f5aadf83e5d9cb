"""What a template sees. The documents and users' templates share it: see docs/templates.md."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from id3gen.emit import words
from id3gen.emit.documents.condition_views import ConditionView, condition_views
from id3gen.emit.documents.rule_views import RuleView, rule_view
from id3gen.emit.documents.summary import bands, heading, summary
from id3gen.errors import Id3genError, unknown_name
from id3gen.model import Condition, RuleList
from id3gen.model.ranking import gains
from id3gen.model.rules import ABSTAIN
from id3gen.options import EmitOptions


@dataclass(frozen=True)
class ClauseView:
    conditions: tuple[ConditionView, ...]
    rule: RuleView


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
    "label": lambda rule: (words.answer_order(rule.label), -rule.rows),
    "rate": lambda rule: (not rule.rows, -(rule.rate or 0), -rule.rows),
}


def context(model: RuleList, sort: str | None = None, *, starred: bool = False) -> dict[str, Any]:
    """The variables of a template.

    `starred` is for a document that shows the `star_note`.
    """
    _check_order(model, sort)
    view = condition_views(model, starred=starred)
    label_twins = words.lookalikes(model.answers)
    gain_lines = tuple(gains(bands(model)))
    digits = words.rate_digits(gain.rate for gain in gain_lines)
    clauses = tuple(
        ClauseView(
            tuple(map(view, clause.conditions)), rule_view(model, clause, view, label_twins, digits)
        )
        for clause in model.clauses
    )
    rules = {clause.rule.id: clause.rule for clause in clauses}
    if model.nodes:
        ordered = sorted((rules[rule.id] for rule in model.answering), key=ORDERS[sort or "id"])
        if model.abstains:
            ordered.append(rules[ABSTAIN.id])
    else:  # rules that overlap stay in place
        ordered = [replace(clause.rule, conditions=clause.conditions) for clause in clauses]
    return {
        "target": model.target.name,
        "labels": model.target.labels,
        "answers": tuple(words.answer(label, label_twins) for label in model.target.labels),
        "fingerprint": model.fingerprint,
        "rows": model.training.rows,
        "abstains": model.abstains,
        "overlapping": not model.nodes,
        "has_evidence": model.has_evidence,
        "heading": tuple(heading(model)),
        "summary": summary(model),
        "columns": model.columns,
        "clauses": clauses,
        "rules": tuple(ordered),
        "nodes": _nodes(model, rules, view) if model.nodes else (),
        "positive": model.training.positive,
        "rate_digits": digits,
        "gains": gain_lines,
    }


def listing(
    model: RuleList, variables: Mapping[str, Any], options: EmitOptions
) -> tuple[tuple[ClauseView, ...], bool]:
    """The lines of a document's list, and whether they are whole rules. Only a tree has those."""
    if model.nodes and (options.flat or options.sort):
        return tuple(ClauseView(rule.conditions, rule) for rule in variables["rules"]), True
    return variables["clauses"], False


def _check_order(model: RuleList, sort: str | None) -> None:
    if sort is not None and sort not in ORDERS:
        raise unknown_name("--sort called", sort, ORDERS)
    if sort == "rate" and model.training.positive is None:
        raise Id3genError("--sort rate needs --positive LABEL, the label whose rate matters.")
    if sort is not None and not model.nodes:
        raise Id3genError(
            "These rules may overlap, and the first match wins, so --sort would change "
            "their answers. Leave it out."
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
