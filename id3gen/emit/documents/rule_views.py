"""A rule as a template sees it, with its figures and their wording."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from id3gen.emit import words
from id3gen.emit.documents.condition_views import ConditionView
from id3gen.model import Clause, Condition, Label, Rule, RuleList

OFTEN_MISSING = 0.1  # from this share of a rule's rows, its missing values are worth a remark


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


def rule_view(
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
