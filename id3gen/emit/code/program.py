"""The program that every language writes: inputs to read, and arms of which the first match wins.

It knows no language.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from id3gen.model import Column, Condition, Interval, Rule, Target
from id3gen.model.grouping import Chain


@dataclass(frozen=True)
class Input:
    """A column to read, with the tests made on it, which say how carefully it must be read."""

    column: Column
    tests: tuple[Condition, ...]

    @property
    def needs_doubles(self) -> bool:
        return any(isinstance(test, Interval) and test.needs_doubles for test in self.tests)


@dataclass(frozen=True)
class Program:
    inputs: Mapping[str, Input]  # by the column's name
    chain: Chain
    flat: bool  # whether it is meant to read as one list, with no blocks
    rules: tuple[Rule, ...]
    target: Target
    fingerprint: str
    weighted: bool  # whether the rules count weights, not rows
    has_evidence: bool  # whether the rules were counted on a table

    @property
    def abstains(self) -> bool:
        return any(rule.label is None for rule in self.rules)

    @property
    def answer_type(self) -> type | None:
        """The type that all answers share, which need not be that of the target's labels."""
        return next((type(rule.label) for rule in self.rules if rule.label is not None), None)
