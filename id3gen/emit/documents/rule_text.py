"""The rule list as text, which is also source. docs/rules.md gives its grammar."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from id3gen.emit import words
from id3gen.emit.documents.condition_views import star_note
from id3gen.emit.documents.context import ClauseView, context, listing
from id3gen.emit.documents.summary import heading
from id3gen.emit.templates import render
from id3gen.emit.wrapping import GUTTER, WIDTH, cut_word, pad, width
from id3gen.model import Column, RuleList
from id3gen.model.columns import format_number
from id3gen.model.notation import Notation
from id3gen.options import EmitOptions

INDENT = "    "
LEAST_ROOM = 40  # long answers and figures leave the conditions at least this many columns
WIDEST_ANSWER = 24  # one longer answer does not push every rule's figures to the right
MOST_RATES = 3  # the labels named beside the commonest

QUOTED = r'"(?:\\.|[^"\\])*"'
# What stays on one line if it can: an item of a list, or else a word. Quoted text is one word.
ITEM = re.compile(rf'(?=[^ ])(?:{QUOTED}|(?! n?or )[^,;"])+[,;]?')
# At the start of a line, these words would open a rule.
WORD = re.compile(rf'(?:{QUOTED}|[^ "]| (?=otherwise|else|elif))+', re.IGNORECASE)
UP_TO_COMMA = re.compile(rf"(?=[^ ])(?:{QUOTED}|(?<!,) |[^ ])+")
# An escape is never cut, and a space stays with the character before it.
CHARACTER = re.compile(r"(?:\\(?:x.{2}|u.{4}|U.{8}|.)|.) *")


def text(model: RuleList, options: EmitOptions) -> str:
    variables = context(model, options.sort, starred=True)
    clauses, whole = listing(model, variables, options)
    note = star_note(test for clause in clauses for test in clause.conditions)
    return render(
        "rules.txt.j2",
        comments=heading(model, whole=whole) + note,
        lines=_rule_lines([_with_rates(model, clause) for clause in clauses]),
        declarations=[line for each in _declarations(model) for line in _continued(each, WIDTH)],
    )


def _with_rates(model: RuleList, clause: ClauseView) -> ClauseView:
    """Beside an answer that is no label, the evidence names the commonest label. Add the next."""
    rule, labels = clause.rule, model.target.labels
    if not rule.rows or rule.label in labels or len(labels) < 3:
        return clause
    counted = sorted(zip(rule.counts, labels, strict=True), key=lambda pair: -pair[0])
    first = 1 if model.training.positive is None else 0  # else the evidence is of that label
    rates = [
        f"{words.percent(count / rule.rows, 0)} {words.answer(label)}"
        for count, label in counted[first : first + MOST_RATES]
        if count
    ]
    return replace(clause, rule=replace(rule, remarks=(", ".join(rates), *rule.remarks)))


def _rule_lines(clauses: Sequence[ClauseView]) -> Iterator[str]:
    """Four aligned columns: the ID, the conditions, the answer and the evidence."""
    margin = max(width(clause.rule.id) for clause in clauses) + len(GUTTER)
    answer_width = min(max(width(clause.rule.answer) for clause in clauses), WIDEST_ANSWER)
    evidence_width = max(width(clause.rule.evidence) for clause in clauses)
    room = WIDTH - margin - len("  then ") - answer_width - len("  # ") - evidence_width
    room = max(room, LEAST_ROOM)

    blocks = [_condition_lines(clause, room, WIDTH - margin) for clause in clauses]
    ends = (width(block[-1]) for block in blocks)
    then_column = margin + max((end for end in ends if end <= room), default=0) + len(GUTTER)
    comment_column = then_column + len("then ") + answer_width + len(GUTTER)
    for clause, (first, *rest) in zip(clauses, blocks, strict=True):
        rule = clause.rule
        lines = [pad(rule.id, margin) + first, *(" " * margin + line for line in rest)]
        then = _continued(f"then {rule.answer}", WIDTH - then_column)
        if not clause.conditions:
            then[0] = then[0].replace("then", "    ", 1)
        _add_at(then_column, then, lines)
        for remark in filter(None, (rule.evidence, *rule.remarks)):
            _add_comment(comment_column, remark, lines)
        yield from map(str.rstrip, lines)


def _condition_lines(clause: ClauseView, room: int, columns: int) -> list[str]:
    """Conditions share a line while they fit in `room`. One alone may take all the `columns`."""
    if not clause.conditions:
        return ["otherwise"]
    lines = _continued(f"if {clause.conditions[0].text}", columns)
    for test in clause.conditions[1:]:
        joined = f"{lines[-1]} and {test.text}"
        if width(joined) <= room and not lines[-1].startswith(INDENT):
            lines[-1] = joined
        else:
            lines += _continued(f"and {test.text}", columns)
    return lines


def _add_at(column: int, block: Sequence[str], lines: list[str]) -> None:
    """Add lines that start at a column, the first beside the last line if there is space."""
    for line in block:
        if width(lines[-1]) + len(GUTTER) <= column:
            lines[-1] = pad(lines[-1], column) + line
        else:
            lines.append(" " * column + line)


def _add_comment(column: int, remark: str, lines: list[str]) -> None:
    """A long remark wraps in its column, unless that is too narrow to read."""
    if column < LEAST_ROOM or WIDTH - column < min(width(f"# {remark}"), LEAST_ROOM):
        column = LEAST_ROOM
    pieces = _fill(remark, WIDTH - column - len("# "), (UP_TO_COMMA, WORD))
    _add_at(column, [f"# {piece}" for piece in pieces], lines)


def _continued(source: str, columns: int) -> list[str]:
    """Source on as many lines as it needs. Those after the first are indented."""
    if width(source) <= columns:
        return [source]
    first, *rest = _fill(source, columns - len(INDENT), (ITEM, WORD))
    return [first, *(INDENT + line for line in rest)]


def _fill(source: str, columns: int, phrases: Sequence[re.Pattern[str]]) -> list[str]:
    """Break between the largest phrases that fit."""
    if not phrases:
        return cut_word(CHARACTER.findall(source), columns, "\\")
    lines: list[str] = []
    for phrase in phrases[0].findall(source):
        if lines and width(lines[-1]) + 1 + width(phrase) <= columns:
            lines[-1] += f" {phrase}"
        elif width(phrase) <= columns:
            lines.append(phrase)
        else:
            lines += _fill(phrase, columns, phrases[1:])
    return lines


def _declarations(model: RuleList) -> Iterator[str]:
    """All that decides an answer or the fingerprint, besides the rules."""
    twins = words.lookalikes(model.answers)
    labels = [words.answer(label, twins) for label in model.target.labels]
    target = f"target {words.named(model.target.name)}"
    if labels:
        target += f": {', '.join(labels)}"
    if model.training.positive is not None:
        target += f"; positive {labels[model.training.positive]}"
        if model.cutoff is not None:
            target += f"; cutoff {format_number(model.cutoff)}"
    yield target
    if others := model.answers[len(labels) :]:
        yield f"answers {', '.join(words.answer(answer, twins) for answer in others)}"
    twins = words.lookalikes(model.column)
    tested = {test.column for clause in model.clauses for test in clause.conditions}
    for column in model.columns:
        facts = list(_facts(column))
        if column.name not in tested:
            facts.append("required")
        yield f"column {words.named(column.name, twins)}: {'; '.join(facts)}"
    if model.retired:
        yield f"retired R{model.retired}"
    if model.fingerprint != model.rules_hash:
        yield f"fingerprint {model.fingerprint} for {model.rules_hash}"


def _facts(column: Column) -> Iterator[str]:
    """Texts keep the column's own order, since the fingerprint depends on it."""
    spellings = [(value, *column.variants.get(value, ())) for value in column.values]
    twins = words.lookalikes([*(text for texts in spellings for text in texts), *column.missing])

    def either(texts: Sequence[str]) -> str:
        return " or ".join(words.quoted(text, twins) for text in texts)

    if column.kind == "category":
        yield ", ".join(map(either, spellings)) or "nothing"
    else:
        yield column.kind
    if column.decimal == ",":
        yield "decimal comma"
    yield from _notation_facts(column.notation)
    if column.missing:
        yield f"missing is {either(column.missing)}"


def _notation_facts(notation: Notation) -> Iterator[str]:
    for symbol, meaning in notation.symbols:
        fact = f"symbol {words.quoted(symbol)}"
        yield f"{fact} is {words.quoted(meaning)}" if meaning else fact
    if notation.trailing_minus:
        yield "trailing minus"
    if notation.group:
        yield f'thousands "{notation.group}"'
    if notation.lakhs:
        yield "lakhs"
    if notation.percent:
        yield "percent"
    for cell, number in notation.special:
        yield f"cell {words.quoted(cell)} is {number}"
