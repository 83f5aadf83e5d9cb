"""Comparing a file's answers with the model's rules, and keeping count."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import isfinite
from typing import Any

from id3gen.emit.words import describe
from id3gen.errors import Id3genError
from id3gen.model import Rule, RuleList
from id3gen.verify.probes import Row
from id3gen.verify.runner import Answer

MAX_DIFFERENCES = 20  # differences, one for each rule; the rest are only counted
EVIDENCE = ("confidence", "probability", "probabilities")  # the outputs that come from counts

Result = tuple[Row, Rule | None, Answer]  # without a rule, the row must get no answer


@dataclass(frozen=True)
class Difference:
    source: str
    row: dict[str, Any]
    rule: str | None
    conditions: tuple[str, ...]
    model: dict[str, Any]
    file: dict[str, Any]
    error: str | None  # that the file raised for this row
    arm: str | None  # the rule that the comment names, on the SQL arm that the row took
    line: int | None


class AnswerComparison:
    def __init__(self, model: RuleList, positive: int | None) -> None:
        self.model = model
        self.expected = {rule.id: _outputs(rule, positive) for rule in model.rules}
        self.rows: Counter[str] = Counter()
        self.differing: Counter[str] = Counter()
        self.compared: dict[str, Any] = {}
        self.uncompared: set[float] = set()  # the file's shares, if the model has no evidence
        self.differences: dict[Rule | None, Difference] = {}
        self.error: str | None = None

    @property
    def passed(self) -> bool:
        return not self.differences and self.error is None

    def add(self, source: str, results: Iterable[Result]) -> None:
        """Count results as the file produces them. Once it has failed to run, it runs no more."""
        if self.error:
            return
        try:
            for row, rule, given in results:
                answer = given if self.model.has_evidence else self._without_evidence(given)
                self.rows[source] += 1
                self.compared.update(answer.values or ({"rule": None} if answer.arms else {}))
                if not _agrees(self.expected[rule.id] if rule else {}, answer):
                    self.differing[source] += 1
                    if len(self.differences) < MAX_DIFFERENCES and rule not in self.differences:
                        self.differences[rule] = self._difference(source, row, rule, answer)
        except Id3genError as error:
            self.error = f"{error} (Rows from: {source}.)"

    def _without_evidence(self, answer: Answer) -> Answer:
        """What rules that were never counted can be compared with. The rest is set aside."""
        kept = []
        for name, value in answer.values:
            if name not in EVIDENCE:
                kept.append((name, value))
                continue
            shares = value if isinstance(value, list) else [value]
            self.uncompared.update(share for share in shares if isinstance(share, int | float))
        return Answer(tuple(kept), answer.arms, answer.error)

    def _difference(self, source: str, row: Row, rule: Rule | None, answer: Answer) -> Difference:
        expected, tests = (self.expected[rule.id], rule.conditions) if rule else ({}, ())
        # Where a file answers twice, as predict and decide do, show the wrong one.
        given = dict(answer.values) | {k: v for k, v in answer.values if v != expected.get(k)}
        arms = sorted(answer.arms, key=lambda arm: arm[0] == expected.get("rule"))
        return Difference(
            source,
            _finite(dict(zip(self.model.column, row, strict=True))),
            rule.id if rule else None,
            tuple(describe(test, self.model.column[test.column]) for test in tests),
            {name: expected.get(name) for name in given or ["label"]},
            _finite(given),
            answer.error,
            *(arms[0] if arms else (None, None)),
        )


def _outputs(rule: Rule, positive: int | None) -> dict[str, Any]:
    shares: dict[int | None, float] = dict(enumerate(rule.probabilities))
    return {
        "label": rule.label,
        "rule": rule.id,
        "confidence": rule.confidence,
        "probabilities": list(rule.probabilities),
        "probability": shares.get(positive),  # an edited header can name any position
    }


def _agrees(expected: dict[str, Any], answer: Answer) -> bool:
    if answer.error:
        return not expected
    right_arms = all(rule == expected.get("rule") for rule, _ in answer.arms)
    return right_arms and all(value == expected.get(name) for name, value in answer.values)


def _finite(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return str(value) if isinstance(value, float) and not isfinite(value) else value
