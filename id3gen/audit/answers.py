"""The rows that get each answer, and their true labels, where answers are not labels."""

from collections.abc import Iterator
from dataclasses import dataclass

from id3gen.audit.drift import Rate, labelled_totals, rates_of
from id3gen.audit.metrics import Array
from id3gen.audit.totals import Totals
from id3gen.audit.weighting import RowWeights
from id3gen.model import Label, RuleList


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


def audit_answers(
    model: RuleList, answers: Array, actual: Array, weights: RowWeights
) -> Iterator[AnswerAudit]:
    """`answers` codes each row's answer: one of the model's, or else none."""
    coded, labels = (*model.answers, None), model.target.labels
    coverage = Totals.of(answers, len(coded), weights)
    outcomes = labelled_totals(answers, actual, (len(coded), len(labels)), weights)
    positive = model.training.positive
    rates = [] if positive is None else rates_of([own.share(positive) for own in outcomes])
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
