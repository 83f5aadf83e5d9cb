"""A `column` line: the column's values, its spellings of a missing value and its notation."""

import re
from dataclasses import replace

from id3gen.importers.rules_source import Mistake, Span
from id3gen.importers.rules_syntax import IS, OR, Declaration
from id3gen.model import Column
from id3gen.model.notation import GROUPS, PLAIN_NUMBER, Notation

MISSING_IS = re.compile(r"missing\s+is\s", re.IGNORECASE)
REQUIRED = "required"  # the fact that keeps a column which no rule tests


def declared_column(declaration: Declaration) -> Column:
    column = _with_values(declaration)
    for fact in declaration.facts:
        if fact.words != REQUIRED:
            column = _with_fact(column, fact)
    return column


def _with_values(declaration: Declaration) -> Column:
    name, items = declaration.subject.text("a column's name"), declaration.items
    if not items:
        message = "Expected a colon, and then `number` or the column's values."
        raise Mistake(declaration.subject, message)
    if len(items) == 1 and items[0].words in ("number", "nothing"):
        return Column(name, "number" if items[0].words == "number" else "category")
    spellings: dict[str, tuple[str, ...]] = {}
    for item in items:
        value, *variants = _either(item)
        if value in spellings:
            raise Mistake(item, f"The value {value!r} is listed twice.")
        spellings[value] = tuple(variants)
    return category(name, spellings)


def category(name: str, variants: dict[str, tuple[str, ...]]) -> Column:
    return Column(name, "category", tuple(variants), {v: s for v, s in variants.items() if s})


def _either(span: Span) -> tuple[str, ...]:
    return tuple(part.text("a value") for part in span.split(OR))


def _with_fact(column: Column, fact: Span) -> Column:
    if fact.words == "decimal comma":
        return replace(column, decimal=",")
    if found := MISSING_IS.match(fact.mask):
        return replace(column, missing=column.missing + _either(fact.part(found.end())))
    if column.kind != "number":
        raise Mistake(fact, "Expected `missing is …`. Commas separate a column's values.")
    return replace(column, notation=_with_notation(column.notation, fact))


def _with_notation(notation: Notation, fact: Span) -> Notation:
    word = fact.words.partition(" ")[0]
    subject, *meanings = fact.part(len(word)).split(IS)
    if fact.words == "trailing minus":
        return replace(notation, trailing_minus=True)
    if fact.words == "lakhs":
        return replace(notation, lakhs=True)
    if fact.words == "percent":
        return replace(notation, percent=True)
    if word == "thousands" and not meanings and subject.text("a separator") in GROUPS:
        return replace(notation, group=subject.text("a separator"))
    if word in ("symbol", "cell") and len(meanings) < 2:
        text, meaning = subject.text(f"a {word}"), meanings[0].text("a text") if meanings else ""
        if word == "symbol" and text:
            return replace(notation, symbols=(*notation.symbols, (text, meaning)))
        if word == "cell" and PLAIN_NUMBER.fullmatch(meaning):
            return replace(notation, special=(*notation.special, (text, meaning)))
    raise Mistake(
        fact,
        'Expected `missing is NA`, `decimal comma`, `thousands ","`, `lakhs`, `percent`, '
        "`trailing minus`, `symbol $`, `symbol ( is -` or `cell $- is 0`.",
    )
