"""A rule, and its place in an ordered list."""

from dataclasses import dataclass, replace

from id3gen.model.columns import Label, Target
from id3gen.model.conditions import Condition

SHARE_DIGITS = 6  # shares are rounded once, here, so that every output holds the same number


@dataclass(frozen=True)
class Rule:
    """If every condition holds, the answer is the label.

    The conditions of a learnt rule are whole: no row meets those of two rules.
    `counts` and `probabilities` follow the order of the target's labels. R0, which a model that
    may abstain lists last, has no label, conditions or probabilities: it takes the rows left over.
    """

    id: str
    label: Label | None
    conditions: tuple[Condition, ...] = ()
    counts: tuple[float, ...] = ()
    confidence: float | None = None
    probabilities: tuple[float, ...] = ()
    missing: tuple[tuple[str, float], ...] = ()  # tested columns, with its rows that lack them

    @property
    def rows(self) -> float:
        """How many training rows the rule covers; with weights, their total weight."""
        return sum(self.counts)

    def with_evidence(
        self, target: Target, counts: tuple[float, ...], fallback: tuple[float, ...] = ()
    ) -> "Rule":
        """The rule with some rows behind it. If there are none, `fallback` gives the rates."""
        evidence = counts if any(counts) else fallback
        rows = sum(evidence)
        shares = tuple(round(count / rows, SHARE_DIGITS) for count in evidence) if rows else ()
        confidence = None
        if shares and self.label in target.labels:
            confidence = shares[target.labels.index(self.label)]
        return replace(self, counts=counts, confidence=confidence, probabilities=shares)


ABSTAIN = Rule("R0", None)


@dataclass(frozen=True)
class Clause:
    """A line of the list: a rule, with only the conditions that the lines above leave open.

    Each rule has one clause, except that R0 has one wherever the list declines to answer.
    """

    conditions: tuple[Condition, ...]
    rule: Rule
