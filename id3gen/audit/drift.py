"""The rows that each rule and each answer takes, their true labels, and what has changed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from id3gen.audit.metrics import Array, answer_codes
from id3gen.audit.sample import Sample, Totals
from id3gen.audit.shares import COVERAGE, RATE, Share, Shift, shift
from id3gen.audit.stability import psi_term
from id3gen.model import Label, Rule, RuleList

# The flags that a rule can get.
WORSE, BETTER = "worse", "better"
HIGHER_RATE, LOWER_RATE = "higher rate", "lower rate"
MORE_ROWS, FEWER_ROWS = "more rows", "fewer rows"
NEVER_FIRES = "never fires"
RATE_FLAGS = frozenset({HIGHER_RATE, LOWER_RATE})


@dataclass(frozen=True)
class Rate:
    """How often some labelled rows have the positive label."""

    rows: float
    positives: float
    rate: float | None
    lift: float | None  # the rate, over that of the whole table
    interval: tuple[float, float] | None

    @classmethod
    def of(cls, share: Share, overall: float | None) -> "Rate":
        if share.value is None:
            return cls(0, 0, None, None, None)
        lift = share.value / overall if overall else None
        return cls(share.whole, share.part, share.value, lift, share.interval())


@dataclass(frozen=True)
class RuleAudit:
    id: str
    label: Label | None
    rows: float
    share: float | None
    training_rows: float
    training_share: float | None
    psi: float | None  # its part of the index over all rules
    labelled: float
    correct: float
    accuracy: float | None
    interval: tuple[float, float] | None  # 95%, of the accuracy now
    training_accuracy: float | None
    positive: Rate | None  # if the model has a positive label
    training_positive: Rate | None
    flags: tuple[str, ...]
    shifts: Mapping[str, Shift]  # by flag


@dataclass(frozen=True)
class LabelShare:
    label: Label
    rows: float
    share: float | None  # of the answer's labelled rows


@dataclass(frozen=True)
class AnswerAudit:
    answer: Label | None
    rows: float
    share: float | None
    positive: Rate | None  # if there is a positive label
    labels: tuple[LabelShare, ...]


def audit_rules(model: RuleList, sample: Sample, rules_met: Array) -> Iterator[RuleAudit]:
    labels, positive = model.target.labels, model.training.positive
    coverage = sample.totals(rules_met, len(model.rules))
    outcomes = sample.outcomes(rules_met, len(model.rules))
    tests = sum(1 for own in outcomes if own.whole)
    rates = [] if positive is None else _rates([own.share(positive) for own in outcomes])
    training_rates = _rates([training_part(rule.counts, positive) for rule in model.rules])
    for at, (rule, own) in enumerate(zip(model.rules, outcomes, strict=True)):
        answer = labels.index(rule.label) if rule.label in labels else None
        right = Share(0, 0) if answer is None else own.share(answer)
        share, was = coverage.share(at), Share(rule.rows, sum(model.counts))
        shifts = _outcome_shift(rule, own, answer, positive, tests)
        moved = shift(was.value, was.whole, share, COVERAGE, len(model.rules))
        if not share.part and rule.label is not None and (was.part or not was.whole):
            shifts[NEVER_FIRES] = moved or Shift(was.value or 0, 0, matters=False)
        elif moved:
            shifts[MORE_ROWS if moved.rose else FEWER_ROWS] = moved
        yield RuleAudit(
            id=rule.id,
            label=rule.label,
            rows=share.part,
            share=share.value,
            training_rows=rule.rows,
            training_share=was.value,
            psi=None if was.value is None else psi_term(was.value, share.value or 0),
            labelled=own.whole,
            correct=right.part,
            accuracy=right.value,
            interval=right.interval() if right.whole else None,
            training_accuracy=training_part(rule.counts, answer).value,
            positive=rates[at] if rates else None,
            training_positive=training_rates[at] if rates else None,
            flags=tuple(shifts),
            shifts=shifts,
        )


def audit_answers(model: RuleList, sample: Sample, rules_met: Array) -> Iterator[AnswerAudit]:
    coded, labels, positive = (*model.answers, None), model.target.labels, model.training.positive
    given = answer_codes(model)[rules_met]
    coverage, outcomes = sample.totals(given, len(coded)), sample.outcomes(given, len(coded))
    rates = [] if positive is None else _rates([own.share(positive) for own in outcomes])
    for answer in dict.fromkeys(rule.label for rule in model.rules):
        at = coded.index(answer)
        shares = zip(labels, map(outcomes[at].share, range(len(labels))), strict=True)
        yield AnswerAudit(
            answer,
            rows=coverage.share(at).part,
            share=coverage.share(at).value,
            positive=rates[at] if rates else None,
            labels=tuple(LabelShare(label, share.part, share.value) for label, share in shares),
        )


def _rates(shares: Sequence[Share]) -> list[Rate]:
    overall = Share(sum(share.part for share in shares), sum(share.whole for share in shares))
    return [Rate.of(share, overall.value) for share in shares]


def training_part(counts: tuple[float, ...], label: int | None) -> Share:
    """One label's share of some training rows; of no rows if they were not counted."""
    if label is None or not counts:
        return Share(0, 0)
    return Share(counts[label], sum(counts))


def _outcome_shift(
    rule: Rule, own: Totals, answer: int | None, positive: int | None, tests: int
) -> dict[str, Shift]:
    """A change in the rule's rate, where rates are the point, and otherwise in its accuracy."""
    label, rise, fall = positive, HIGHER_RATE, LOWER_RATE
    if positive is None:
        label, rise, fall = answer, BETTER, WORSE
    if label is None:
        return {}
    moved = shift(training_part(rule.counts, label).value, rule.rows, own.share(label), RATE, tests)
    return {rise if moved.rose else fall: moved} if moved else {}
