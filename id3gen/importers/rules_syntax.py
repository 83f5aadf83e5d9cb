"""The statements of a rules file, taken apart. docs/rules.md gives the grammar.

Nothing here knows what a name or a value means, since its declaration may come further down.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from id3gen.errors import Id3genError
from id3gen.importers.rules_source import THEN, Mistake, RulesSource, Span, keyword
from id3gen.model.cells import is_number

MOST_RULES = 200_000
MOST_CONDITIONS = 1_000  # in one rule
SAMPLED = 200  # the statements that tell a list from a table
LONGEST_NUMBER = 100  # in characters

DECLARATION = re.compile(r"(target|column|answers|retired|fingerprint):?\s++(?!if\s)", re.I | re.A)
HEAD = re.compile(
    r"(?:(?P<id>\S++)\s++)??"
    r'(?:(?P<if>(?:else\s++|otherwise\s++|el)?if)(?![^\s"])'
    r'|(?:otherwise|else)[:,]?(?:\s++then)?(?![^\s"]))',
    re.IGNORECASE | re.ASCII,
)
ID = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
AND, OR, IS, NOT = keyword("and"), keyword("or"), keyword("is"), keyword("not")
ITEMS = re.compile(rf",(?:\s*+n?or(?=\s))?|{keyword('n?or').pattern}", re.IGNORECASE | re.ASCII)
COMMA, SEMICOLON, COLON = re.compile(","), re.compile(";"), re.compile(r":(?!\S)")
SIGN = re.compile(r"<=|>=|=<|=>|<>|[=!]=|[<>=≤≥]")
UNEQUAL = re.compile("≠")  # looked for last, since a bare name may hold it
USUAL_SIGN = {"≤": "<=", "=<": "<=", "≥": ">=", "=>": ">=", "==": "=", "<>": "!=", "≠": "!="}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}

TWO_RULES = (
    "`or` cannot join two conditions: write two rules. "
    "For one column, write `plan is A or B` or `age > 30 or missing`."
)
FORMS = "`plan is A or B`, `plan is not A`, `age is missing`, `age > 30` or `30 < age <= 45`"


@dataclass(frozen=True)
class Comparison:
    name: Span
    bounds: tuple[tuple[str, Span], ...]  # signs and cuts, as they read after the name
    missing: bool


@dataclass(frozen=True)
class Membership:
    name: Span
    values: tuple[Span, ...] = ()
    missing: bool = False
    new: bool = False
    negated: bool = False


Stated = Comparison | Membership


@dataclass(frozen=True)
class WrittenRule:
    span: Span
    id: Span | None
    conditions: tuple[Stated, ...]
    answer: Span


@dataclass(frozen=True)
class Declaration:
    """`KEYWORD subject: items; fact; fact`"""

    subject: Span
    items: tuple[Span, ...]
    facts: tuple[Span, ...]


@dataclass(frozen=True)
class Statements:
    rules: list[WrittenRule] = field(default_factory=list)
    columns: list[Declaration] = field(default_factory=list)
    others: dict[str, Span] = field(default_factory=dict)  # what follows each other keyword


def parse(source: RulesSource) -> Statements:
    statements = Statements()
    for count, span in enumerate(source.statements()):
        if count == MOST_RULES:
            raise Id3genError(f"{source.name} is over the limit of {MOST_RULES:,} statements.")
        with source.noting():
            _add(span, statements)
    return statements


def is_mostly_rules(source: RulesSource) -> bool:
    """Whether a text is a list, perhaps with mistakes, and not a table that starts like one."""
    spans, statements = list(islice(source.statements(), SAMPLED)), Statements()
    for span in spans:
        with suppress(Mistake):
            _add(span, statements)
    well_formed = len(statements.rules) + len(statements.columns) + len(statements.others)
    return bool(statements.rules) and 2 * well_formed > len(spans)


def _add(span: Span, statements: Statements) -> None:
    if span.mask.count('"') % 2 or re.search("[“”„]", span.mask):
        raise Mistake(span, "A quoted text is not closed on its line.")
    if not (found := DECLARATION.match(span.mask)):
        statements.rules.append(_rule(span))
        return
    word, rest = found[1].lower(), span.part(found.end())
    if word == "column":
        statements.columns.append(declaration(rest))
    elif word in statements.others:
        raise Mistake(span, f"There is already a line that starts with `{word}`.")
    else:
        statements.others[word] = rest


def declaration(span: Span) -> Declaration:
    first, *facts = span.split(SEMICOLON)
    if not (colon := COLON.search(first.mask) or re.search(":", first.mask)):
        return Declaration(first, (), tuple(facts))
    subject, items = first.around(colon)
    return Declaration(subject, tuple(items.split(COMMA)), tuple(facts))


def spells_number(span: Span) -> bool:
    return len(span.code) <= LONGEST_NUMBER and is_number(span.code)


def _rule(span: Span) -> WrittenRule:
    if not (head := HEAD.match(span.mask)):
        raise Mistake(
            span,
            "Expected `if … then …` or `otherwise …`, with at most a one-word ID before it, or a "
            "line that starts with `target`, `column` or `answers`. A comment starts with #.",
        )
    rule_id = span.part(0, len(head["id"].removesuffix(":"))) if head["id"] else None
    if rule_id and not ID.fullmatch(rule_id.code):
        message = "An ID starts with a letter, and has up to 64 of A-Z, a-z, 0-9, _ and -."
        raise Mistake(rule_id, message)
    body = span.part(head.end())
    if not head["if"]:
        return WrittenRule(span, rule_id, (), body)
    if not (then := THEN.search(body.mask)):
        raise Mistake(body.part(len(body.mask)), "Expected `then` and an answer.")
    tests, answer = body.around(then)
    parts = tests.part(0, len(tests.mask.removesuffix(","))).split(AND)
    if len(parts) > MOST_CONDITIONS:
        raise Mistake(span, f"This rule is over the limit of {MOST_CONDITIONS:,} conditions.")
    return WrittenRule(span, rule_id, tuple(map(_condition, parts)), answer)


def _condition(span: Span) -> Stated:
    starred = span.mask.endswith("*")
    if starred:
        span = span.part(0, -1)
    if NOT.match(span.mask):
        raise Mistake(span, "`not` follows `is`, as in `plan is not A`.")
    signs = [found for pattern in (IS, SIGN) if (found := pattern.search(span.mask))]
    first = min(signs, key=lambda found: found.start(), default=None) or UNEQUAL.search(span.mask)
    if not first:
        raise Mistake(span, f"Expected a condition, such as {FORMS}.")
    sign = USUAL_SIGN.get(first[0], first[0])
    if sign in MIRRORED:
        return _comparison(span, starred)
    name, items = span.around(first)
    negated = sign == "!="
    if not negated and (word := NOT.match(items.mask)):
        negated, items = True, items.part(word.end())
    return _membership(name, items, negated, starred)


def _comparison(span: Span, missing: bool) -> Comparison:
    if word := OR.search(span.mask):
        test, rest = span.around(word)
        if rest.words != "missing":
            raise Mistake(span.part(*word.span()), TWO_RULES)
        span, missing = test, True
    signs = [USUAL_SIGN.get(sign, sign) for sign in SIGN.findall(span.mask)]
    parts = span.split(SIGN)
    if len(signs) == 1:
        left, right = parts
        if spells_number(left) and not spells_number(right):
            return Comparison(right, ((MIRRORED[signs[0]], left),), missing)
        return Comparison(left, ((signs[0], right),), missing)
    if len(signs) == 2 and signs[1] in MIRRORED and signs[0][0] == signs[1][0]:
        return Comparison(parts[1], ((MIRRORED[signs[0]], parts[0]), (signs[1], parts[2])), missing)
    raise Mistake(span, "Write a range as `30 < age <= 45`, and put `and` between conditions.")


def _membership(name: Span, span: Span, negated: bool, starred: bool) -> Membership:
    if span.words in ("anything", "nothing"):
        return Membership(name, negated=negated != (span.words == "anything"))
    if (word := OR.search(span.mask)) and IS.search(span.mask, word.end()):
        raise Mistake(span.part(*word.span()), TWO_RULES)
    items = span.split(ITEMS)
    missing, new = (any(item.words == word for item in items) for word in ("missing", "new"))
    has_nor = any(separator.lower().endswith("nor") for separator in ITEMS.findall(span.mask))
    if has_nor and not negated:
        raise Mistake(span, "`nor` needs `is not` before it.")
    if negated and (missing or new) and len(items) > 1 and not has_nor:
        raise Mistake(
            span,
            "This can be read in two ways. `is not A` holds for missing and new values; "
            "`is not A nor missing` does not hold for missing ones.",
        )
    values = tuple(item for item in items if item.words not in ("missing", "new"))
    if starred:
        missing = new = not negated
    return Membership(name, values, missing, new, negated)
