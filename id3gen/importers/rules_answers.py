"""The target of a rules file, and the answers that its rules give."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from math import isfinite
from typing import Any

from id3gen.errors import Id3genError, unknown_name
from id3gen.importers.rules_columns import resembled
from id3gen.importers.rules_source import Mistake, Span
from id3gen.importers.rules_syntax import COMMA, declaration
from id3gen.model import Label, Target
from id3gen.model.cells import fold, parse_number, tidy
from id3gen.model.notation import PLAIN_NUMBER
from id3gen.sources.column_names import match

LEARN, NO_ANSWER = "learn", "no answer"
INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
FLOAT = re.compile(r"-?(0|[1-9][0-9]*+)(\.[0-9]++)?(e[-+]?[0-9]++)?")
POSITIVE = re.compile(r"positive\s", re.IGNORECASE)
CUTOFF = re.compile(r"cutoff\s", re.IGNORECASE)
DOUBTFUL_ANSWER = re.compile(r"=|\b(else|elif|otherwise)\b", re.IGNORECASE)


class AnswerScope:
    """Which label, or other answer, the words after each `then` mean."""

    def __init__(self, target: Span | None, answers: Span | None, table: Target | None) -> None:
        self.target = table or Target("", ())
        self.declared: tuple[Label, ...] = ()  # the labels that the file lists
        self.positive: int | None = None
        self.cutoff: float | None = None
        if target:
            self._declare_target(target, table)
        self.answers = _labels(answers.split(COMMA)) if answers else ()
        # What each text means. The type is in the key because 1, 1.0 and True are equal.
        self._found = {(type(x), x): x for x in (*self.target.labels, *self.answers)}
        self._others: dict[str, Label] = {}  # those that nothing declares, by their folded text

    def _declare_target(self, span: Span, table: Target | None) -> None:
        parts = declaration(span)
        name = parts.subject.text("the target's name")
        self.declared = _labels(parts.items)
        if table is None:
            self.target = Target(name, self.declared)
        elif match(name, [table.name]) is None:
            raise Mistake(parts.subject, f"The target of the data is {table.name!r}.")
        for fact in parts.facts:
            if found := POSITIVE.match(fact.mask):
                self.positive = self._positive(fact.part(found.end()))
            elif (found := CUTOFF.match(fact.mask)) and self.positive is not None:
                self.cutoff = _cutoff(fact.part(found.end()))
            else:
                raise Mistake(fact, "Expected `positive` and a label, and then perhaps a `cutoff`.")

    def _positive(self, label: Span) -> int:
        if not self.target.labels:
            raise Mistake(label, "List the labels first: `target y: no, yes; positive yes`.")
        try:
            return self.target.index(label.text("a label"))
        except Id3genError as error:
            raise Mistake(label, error) from error

    @property
    def options(self) -> dict[str, Any]:
        """What the target's line records for a later revision."""
        if self.positive is None or self.cutoff is None:
            return {}
        return {"positive": self.target.labels[self.positive], "cutoff": self.cutoff}

    def answer(self, span: Span) -> Label | None:
        """None for `no answer`, and for `learn`."""
        if span.words == LEARN and _has_learn(self.target.labels) and not _has_learn(self.declared):
            raise Mistake(
                span,
                'The data have a label "learn". For that label, write it in quotes. To leave these '
                "rows to the learner, list the labels after `target`, with that one in quotes.",
            )
        if span.words in (LEARN, NO_ANSWER):
            return None
        written = _typed(span)
        key = (type(written), written)
        if key not in self._found:
            self._found[key] = self._meant(written, span)
        return self._found[key]

    def _meant(self, written: Label, span: Span) -> Label:
        for known in (self.target.labels, (*self.answers, *self.declared)):
            if (place := _place(written, known)) is not None:
                return known[place]
        text, texts = str(written), [str(x) for x in (*self.target.labels, *self.answers)]
        if self.answers:
            remedy = "For a further answer, add it to the `answers` line."
            raise Mistake(span, f"{unknown_name('answer', text, texts)} {remedy}")
        if close := resembled(text, [*texts, LEARN] if not span.is_quoted else texts):
            remedy = f"If not, list the answers that are not labels: `answers {span.code}`."
            raise Mistake(span, f"There is no label {text!r}. Did you mean {close!r}? {remedy}")
        if not span.is_quoted and DOUBTFUL_ANSWER.search(text):
            message = "Expected only an answer. Give `otherwise` its own line, or use quotes."
            raise Mistake(span, message)
        if not span.is_quoted and PLAIN_NUMBER.fullmatch(tidy(text)):
            written = _bare(tidy(text))  # a word processor makes a dash of a minus
        return self._others.setdefault(fold(text), written)


def _place(written: Label, known: Sequence[Label]) -> int | None:
    texts = list(map(str, known))
    if (found := match(str(written), texts)) is not None:
        return texts.index(found)
    with suppress(Id3genError):
        return Target("", tuple(known)).index(written)
    return None


def _has_learn(labels: Iterable[Label]) -> bool:
    return any(isinstance(label, str) and label.lower() == LEARN for label in labels)


def _labels(spans: Sequence[Span]) -> tuple[Label, ...]:
    labels: dict[Label, None] = {}
    for span, label in zip(spans, of_one_type(list(map(_typed, spans))), strict=True):
        if span.words in (LEARN, NO_ANSWER):
            raise Mistake(span, "This has a meaning of its own after `then`. Put it in quotes.")
        if label in labels:
            raise Mistake(span, f"{label!r} is listed twice.")
        labels[label] = None
    return tuple(labels)


def _typed(span: Span) -> Label:
    """Bare numbers and truths are what they look like. In quotes they are text."""
    text = span.text("an answer")
    return text if span.is_quoted else _bare(text)


def _bare(text: str) -> Label:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if INTEGER.fullmatch(text):
        return int(text)
    if FLOAT.fullmatch(text) and isfinite(float(text)):
        return float(text)
    return text


def of_one_type(labels: Sequence[Label]) -> list[Label]:
    """A column of results has one type: doubles for mixed numbers, and text for any other mix."""
    types = set(map(type, labels))
    if len(types) < 2:
        return list(labels)
    return [float(label) if types == {int, float} else str(label) for label in labels]


def _cutoff(span: Span) -> float:
    rate = parse_number(span.code)
    if rate is None or not 0 < rate < 1:
        raise Mistake(span, "Expected a rate between 0 and 1, such as 0.2 or 20%.")
    return rate
