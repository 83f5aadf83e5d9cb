"""What changed since training in each rule: its share of the rows, its accuracy and its rate."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from id3gen.audit.metrics import Array
from id3gen.audit.shares import COVERAGE, RATE, Share, Shift, shift
from id3gen.audit.stability import psi_term
from id3gen.audit.totals import Totals
from id3gen.audit.weighting import RowWeights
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


def audit_rules(
    model: RuleList, rules_met: Array, actual: Array, weights: RowWeights, compared: Totals
) -> Iterator[RuleAudit]:
    """`actual` codes each row's true label: one of the target's, then missing, then new.

    `compared` holds each rule's part of the rows whose spread is tested against training.
    """
    labels, positive = model.target.labels, model.training.positive
    coverage = Totals.of(rules_met, len(model.rules), weights)
    outcomes = labelled_totals(rules_met, actual, (len(model.rules), len(labels)), weights)
    tests = sum(1 for own in outcomes if own.whole)
    rates = [] if positive is None else rates_of([own.share(positive) for own in outcomes])
    training_rates = rates_of([training_part(rule.counts, positive) for rule in model.rules])
    for at, (rule, own) in enumerate(zip(model.rules, outcomes, strict=True)):
        answer = labels.index(rule.label) if rule.label in labels else None
        right = Share(0, 0) if answer is None else own.share(answer)
        share, tested = coverage.share(at), compared.share(at)
        was = Share(rule.rows, sum(model.counts))
        shifts = _outcome_shifts(rule, own, answer, positive, tests) if weights.comparable else {}
        moved = shift(was.value, was.whole, tested, COVERAGE, len(model.rules))
        if not share.part and rule.label is not None and (was.part or not was.whole):
            shifts[NEVER_FIRES] = moved or Shift(was.value or 0, 0, matters=False)
        elif moved and weights.comparable:
            shifts[MORE_ROWS if moved.rose else FEWER_ROWS] = moved
        yield RuleAudit(
            id=rule.id,
            label=rule.label,
            rows=share.part,
            share=share.value,
            training_rows=rule.rows,
            training_share=was.value,
            psi=None if was.value is None else psi_term(was.value, tested.value or 0),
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


def rates_of(shares: Sequence[Share]) -> list[Rate]:
    overall = Share(sum(share.part for share in shares), sum(share.whole for share in shares))
    return [Rate.of(share, overall.value) for share in shares]


def training_part(counts: tuple[float, ...], label: int | None) -> Share:
    """One label's share of some training rows; of no rows if they were not counted."""
    if label is None or not counts:
        return Share(0, 0)
    return Share(counts[label], sum(counts))


def labelled_totals(
    parts: Array, actual: Array, shape: tuple[int, int], weights: RowWeights
) -> list[Totals]:
    """The labelled rows of each rule or answer: a bin for each label, then one for new labels."""
    size, labels = shape
    width = labels + 2
    totals = Totals.of(parts * width + actual, size * width, weights)
    labelled = [*range(labels), labels + 1]
    rows = totals.rows.reshape(size, width)[:, labelled]
    return list(map(Totals, rows, totals.units.reshape(size, width)[:, labelled]))


def _outcome_shifts(
    rule: Rule, own: Totals, answer: int | None, positive: int | None, tests: int
) -> dict[str, Shift]:
    shifts = {}
    for label, rise, fall in ((positive, HIGHER_RATE, LOWER_RATE), (answer, BETTER, WORSE)):
        if label is not None:
            was = training_part(rule.counts, label).value
            if moved := shift(was, rule.rows, own.share(label), RATE, tests):
                shifts[rise if moved.rose else fall] = moved
    return shifts
