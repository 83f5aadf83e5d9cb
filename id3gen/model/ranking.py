"""How well rules rank rows by the rate of one label: the gains table, AUC and KS."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from id3gen.model.rule_list import RuleList
from id3gen.model.rules import Rule


@dataclass(frozen=True)
class Band:
    """The rows that one rule took. They are ranked by the rate that the model states."""

    rule: str
    stated_rate: float
    rows: float
    positives: float


@dataclass(frozen=True)
class Gain:
    """A line of the gains table: one rule, and the totals of it and all the rules above."""

    rule: str
    rows: float
    positives: float
    rate: float
    cumulative_share: float  # of all rows
    cumulative_rate: float
    caught: float  # the share of all positives


def stated_rate(model: RuleList, rule: Rule) -> float | None:
    """A rule's probability of the positive label, if the model has one and the rule has counts."""
    positive = model.training.positive
    return rule.probabilities[positive] if positive is not None and rule.probabilities else None


def gains(bands: Iterable[Band]) -> list[Gain]:
    """The rules that took rows, from the highest stated rate down."""
    ranked = _ranked(bands)
    all_rows, all_positives = _totals(ranked)
    lines, rows, positives = [], 0.0, 0.0
    for band in ranked:
        rows += band.rows
        positives += band.positives
        lines.append(
            Gain(
                band.rule,
                band.rows,
                band.positives,
                rate=band.positives / band.rows,
                cumulative_share=rows / all_rows,
                cumulative_rate=positives / rows,
                caught=positives / all_positives if all_positives else 0.0,
            )
        )
    return lines


def auc_and_ks(bands: Iterable[Band]) -> tuple[float, float] | None:
    """The area under the ROC curve, and its greatest height above the diagonal.

    Rules that state one rate are tied. There is no curve unless both kinds of row occur.

    >>> auc_and_ks([Band("R1", 0.9, rows=4, positives=3), Band("R2", 0.1, rows=4, positives=1)])
    (0.75, 0.5)
    """
    ranked = _ranked(bands)
    all_rows, all_positives = _totals(ranked)
    if not 0 < all_positives < all_rows:
        return None
    area = height = true_rate = false_rate = 0.0
    for _, tied in groupby(ranked, key=lambda band: band.stated_rate):
        rows, positives = _totals(list(tied))
        rise, run = positives / all_positives, (rows - positives) / (all_rows - all_positives)
        area += run * (true_rate + rise / 2)
        true_rate, false_rate = true_rate + rise, false_rate + run
        height = max(height, true_rate - false_rate)
    return area, height


def _ranked(bands: Iterable[Band]) -> list[Band]:
    return sorted((band for band in bands if band.rows), key=lambda band: -band.stated_rate)


def _totals(bands: Sequence[Band]) -> tuple[float, float]:
    return sum(band.rows for band in bands), sum(band.positives for band in bands)
