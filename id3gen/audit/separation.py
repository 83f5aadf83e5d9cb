"""How well the rules part the audited rows that have the positive label from the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

from id3gen.audit.drift import RuleAudit, training_part
from id3gen.audit.shares import OVERALL, Share, Shift, critical_z, shift
from id3gen.model import RuleList
from id3gen.model.ranking import Band, Gain, auc_and_ks, gains, stated_rate

LARGE_AUC_FALL = 0.03


@dataclass(frozen=True)
class Separation:
    """The rules are ranked by their rates in training, as a user of the model would rank them."""

    positives: float
    rate: float | None
    training_rate: float | None
    rate_shift: Shift | None
    auc: float | None
    ks: float | None
    expected_auc: float | None  # on unseen rows, as training estimated it
    expected_ks: float | None
    auc_shift: Shift | None  # only a fall
    gains: tuple[Gain, ...]


def separation(
    model: RuleList, rules: Sequence[RuleAudit], rate: Share, *, selective: bool
) -> Separation:
    """If the labels are `selective`, the figures are not tested against those of training."""
    bands = [
        Band(rule.id, stated, audited.labelled, audited.positive.positives)
        for rule, audited in zip(model.rules, rules, strict=True)
        if (stated := stated_rate(model, rule)) is not None and audited.positive
    ]
    auc, ks = auc_and_ks(bands) or (None, None)
    was, estimate = training_part(model.counts, model.training.positive), model.training.estimate
    expected_auc = estimate.auc if estimate else None
    rate_shift = auc_shift = None
    if not selective:
        rate_shift = shift(was.value, was.whole, rate, OVERALL, tests=1)
        if auc is not None and expected_auc is not None:
            trained = rate.in_training(was.value or 0, was.whole)
            error = sqrt(_auc_variance(expected_auc, trained) + _auc_variance(expected_auc, rate))
            if expected_auc - auc > critical_z(tests=1) * error:
                auc_shift = Shift(expected_auc, auc, expected_auc - auc >= LARGE_AUC_FALL)
    return Separation(
        positives=rate.part,
        rate=rate.value,
        training_rate=was.value,
        rate_shift=rate_shift,
        auc=auc,
        ks=ks,
        expected_auc=expected_auc,
        expected_ks=estimate.ks if estimate else None,
        auc_shift=auc_shift,
        gains=tuple(gains(bands)),
    )


def _auc_variance(auc: float, rate: Share) -> float:
    """An upper bound for any scores (Birnbaum and Klose), set by the rarer kind of row."""
    return auc * (1 - auc) / max(min(rate.evidence()), 1)
