"""What a template sees. The documents and users' templates share it: see docs/templates.md."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from id3gen.emit import words
from id3gen.emit.documents.summary import bands, heading, summary
from id3gen.errors import Id3genError, unknown_name
from id3gen.model import Clause, Column, Condition, Interval, Label, Rule, RuleList, Values
from id3gen.model.ranking import gains
from id3gen.model.rules import ABSTAIN
from id3gen.options import EmitOptions

ASIDES = (", missing or new", " or missing", " or new", words.STAR)
OFTEN_MISSING = 0.1  # from this share of a rule's rows, its missing values are worth a remark


@dataclass(frozen=True, eq=False)  # each condition has one view, and caches hash it often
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
    positives: float
    rate: float | None
    lift_text: str
    remarks: tuple[str, ...]

    @property
    def support(self) -> tuple[str, ...]:
        """The evidence, if there is any, and then the remarks."""
        return (self.evidence, *self.remarks) if self.evidence else self.remarks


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
            tuple(map(view, clause.conditions)), _rule(model, clause, view, label_twins, digits)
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


def star_note(tests: Iterable[ConditionView | None]) -> list[str]:
    """The one line that explains the stars, if any of a document's conditions has one."""
    return [words.STAR_NOTE] if any(test and test.aside == words.STAR for test in tests) else []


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


def condition_views(model: RuleList, *, starred: bool) -> Callable[[Condition], ConditionView]:
    """A function that words each condition once, however many rules hold it."""
    is_complete = not any(column.has_missing for column in model.columns)
    starred = starred and is_complete and bool(model.training.options.get("classic"))
    twin_names = words.lookalikes(model.column)
    twins = {column.name: words.lookalikes(column.values) | twin_names for column in model.columns}
    positions = {name: position for position, name in enumerate(model.column)}
    return cache(
        lambda test: _condition(model, test, positions[test.column], twins[test.column], starred)
    )


def _before_star(test: Condition, column: Column) -> Condition | None:
    """A condition without its missing and new values, if it takes them all, and others too."""
    if isinstance(test, Interval):
        return replace(test, missing=False) if test.missing and test.bounds else None
    # A larger set is worded `is not A`, which does not mention them.
    if test.missing and test.new and 0 < len(test.values) <= len(column.values) / 2:
        return replace(test, missing=False, new=False)
    return None


def _condition(
    model: RuleList, test: Condition, position: int, twins: frozenset[str], starred: bool
) -> ConditionView:
    column = model.column[test.column]
    worded, star = test, ""
    if starred and (ordinary := _before_star(test, column)):
        worded, star = ordinary, words.STAR
    text = words.describe(worded, column, twins) + star
    values = tuple(sorted(test.values)) if isinstance(test, Values) else ()
    return ConditionView(
        column=column.name,
        position=position,
        kind=column.kind,
        text=text,
        demand=words.demand(worded, column, twins) + star,
        aside=next((ending for ending in ASIDES if text.endswith(ending)), ""),
        missing=test.missing,
        other=test.new,
        values=values,
        spellings=tuple(spelling for value in values for spelling in column.spellings[value]),
        has_numbers=isinstance(test, Interval) and test.has_numbers,
        bounds=test.bounds if isinstance(test, Interval) else (),
    )


def _rule(
    model: RuleList,
    clause: Clause,
    view: Callable[[Condition], ConditionView],
    label_twins: frozenset[str],
    digits: int,
) -> RuleView:
    rule, positive = clause.rule, model.training.positive
    rows, lift = rule.rows, _lift(model, rule)
    positives = rule.counts[positive] if positive is not None and rows else 0.0
    # A rare label's lift is often far below 1, and needs a further digit.
    lift_text = words.fixed(lift, 1 if positive is None else 2)
    evidence = _evidence(model, rule, label_twins, digits)
    if positive is not None and rows:
        evidence += f", lift {lift_text}"
    return RuleView(
        id=rule.id,
        label=rule.label,
        conditions=tuple(map(view, rule.conditions)),
        counts=rule.counts,
        probabilities=rule.probabilities,
        confidence=rule.confidence,
        rows=rows,
        share=rows / sum(model.counts) if rows else 0.0,
        lift=lift,
        answer=words.answer(rule.label, label_twins),
        evidence=evidence,
        positives=positives,
        rate=positives / rows if positive is not None and rows else None,
        lift_text=lift_text,
        remarks=tuple(_remarks(clause)),
    )


def _evidence(model: RuleList, rule: Rule, label_twins: frozenset[str], digits: int) -> str:
    """A rule's figures in words. If no table was counted, the heading says so for all."""
    rows, weighted = rule.rows, model.training.weighted
    if rule.label is None and not rows:
        return "needs review"
    if not rows:
        return "no training rows" if model.has_evidence else ""
    index = _label_in_view(model, rule)
    if index is None:
        index = rule.counts.index(max(rule.counts))
    count, label = rule.counts[index], words.answer(model.target.labels[index], label_twins)
    if model.training.positive is not None:
        counted = words.evidence(words.amount(count), rows, weighted=weighted)
        return f"{words.percent(count / rows, digits)} are {label}: {counted}"
    share = words.evidence(words.percent(count / rows, 0), rows, weighted=weighted)
    return share if rule.label in model.target.labels else f"{share} are {label}"


def _label_in_view(model: RuleList, rule: Rule) -> int | None:
    """The label that a rule's figures are about: the positive one, or else its answer."""
    if model.training.positive is None and rule.label in model.target.labels:
        return model.target.labels.index(rule.label)
    return model.training.positive


def _lift(model: RuleList, rule: Rule) -> float | None:
    index = _label_in_view(model, rule)
    if index is None or not rule.rows or not model.counts[index]:
        return None
    return rule.counts[index] / (rule.rows / sum(model.counts)) / model.counts[index]


def _remarks(clause: Clause) -> Iterator[str]:
    """The columns that a rule's rows often lack, unless lacking one is the rule's condition."""
    for name, rows in clause.rule.missing:
        if rows and rows >= OFTEN_MISSING * clause.rule.rows:
            stated = (test for test in clause.conditions if test.column == name)
            if all(replace(test, missing=False) for test in stated):
                yield f"{words.named(name)} is missing in {words.amount(rows)} of its rows"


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
