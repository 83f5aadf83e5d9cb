"""A rule: one root-to-leaf path, readable on its own."""

from dataclasses import dataclass

from id3gen.model.columns import Label
from id3gen.model.conditions import Condition


@dataclass(frozen=True)
class Rule:
    """IF every condition holds THEN the label.

    `counts` and `probabilities` follow the order of the target's labels. R0, which a model that
    may abstain lists last, has no label, conditions or probabilities: it takes the rows left over.
    """

    id: str
    label: Label | None
    conditions: tuple[Condition, ...] = ()
    counts: tuple[float, ...] = ()
    confidence: float | None = None
    probabilities: tuple[float, ...] = ()

    @property
    def rows(self) -> float:
        """How many training rows the rule covers; with weights, their total weight."""
        return sum(self.counts)


ABSTAIN = Rule("R0", None)
