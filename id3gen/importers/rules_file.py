"""A rules file as a model: the text that `compile` prints, or one that a person wrote."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise
from pathlib import Path

from id3gen.errors import Id3genError
from id3gen.importers.rules_answers import LEARN, NO_ANSWER, AnswerScope, of_one_type
from id3gen.importers.rules_columns import ColumnScope
from id3gen.importers.rules_reach import checked
from id3gen.importers.rules_source import Mistake, RulesSource, Span
from id3gen.importers.rules_syntax import WrittenRule, parse
from id3gen.model import Clause, Column, Condition, Region, Rule, RuleList, Target, Training, narrow
from id3gen.model.rules import ABSTAIN

Table = tuple[Target, Sequence[Column]]
NUMBERED = re.compile(r"R([0-9]{1,18})", re.IGNORECASE)


@dataclass(frozen=True)
class Draft:
    """A written list. The rules in `to_learn` say `learn`, and have None for their answer."""

    model: RuleList
    to_learn: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def read_rules(path: str | Path, table: Table | None = None) -> Draft:
    """A `table` gives the labels, and the reading of the columns that the file does not declare."""
    return compile_rules(RulesSource.read(path), table)


def compile_rules(source: RulesSource, table: Table | None = None) -> Draft:
    statements = parse(source)
    source.stop_if_mistaken()
    rules, others = statements.rules, statements.others
    if not rules:
        raise Id3genError(f"{source.name} has no rules. The shortest is `otherwise ANSWER`.")
    if "target" not in others and table is None:
        source.note(Mistake(rules[0].span, "Add a line that names what is decided: `target NAME`."))
    with source.noting():
        answers = AnswerScope(others.get("target"), others.get("answers"), table and table[0])
        retired, former = _retired(others.get("retired")), _former(others.get("fingerprint"))
    columns = ColumnScope(table and table[1])
    columns.gather(statements, source)  # it stops if any declaration is mistaken

    ids = _ids(rules, retired, source)
    clauses = []
    for rule, rule_id in zip(rules, ids, strict=True):
        conditions = _conditions(rule, columns, source)
        with source.noting():
            answer = answers.answer(rule.answer)
            clauses.append(Clause(conditions, Rule(rule_id, answer, conditions)))
    _check_order(rules, source)
    source.stop_if_mistaken()

    tested = {test.column for clause in clauses for test in clause.conditions}
    target, settled = _with_one_type(answers.target, clauses)
    training = Training(0, answers.options, positive=answers.positive)
    model = RuleList(target, columns.in_order(tested), settled, training, retired=retired)
    model = replace(model, former_fingerprint=former)
    model, notes = checked(model, [rule.span for rule in rules], source)
    learning = (name for name, rule in zip(ids, rules, strict=True) if rule.answer.words == LEARN)
    return Draft(model, tuple(learning), notes)


def _retired(span: Span | None) -> int:
    if span is None:
        return 0
    if not (found := NUMBERED.fullmatch(span.code)):
        raise Mistake(span, "Expected the highest ID that was ever dropped, such as R12.")
    return int(found[1])


def _former(span: Span | None) -> tuple[str, str] | None:
    if span is None:
        return None
    if not (found := re.fullmatch(r"([0-9a-f]{12}) for ([0-9a-f]{12})", span.words)):
        raise Mistake(span, "Only id3gen writes this line. Remove it, or restore it.")
    return found[2], found[1]


def _ids(rules: Sequence[WrittenRule], retired: int, source: RulesSource) -> list[str]:
    """A rule without an ID gets a number above all others, so that adding one renumbers none."""
    taken: dict[str, Span] = {}
    for rule in rules:
        if rule.id is None:
            continue
        key = rule.id.code.upper()  # databases and spreadsheets ignore case
        if (key == ABSTAIN.id) != (rule.answer.words == NO_ANSWER):
            message = "R0 is the ID of every line that gives `no answer`, and of no other."
            source.note(Mistake(rule.id, message))
        elif key in taken and key != ABSTAIN.id:
            line = source.line_of(taken[key])
            source.note(Mistake(rule.id, f"The rule on line {line} has this ID already."))
        taken.setdefault(key, rule.id)
    numbers = (int(found[1]) for found in map(NUMBERED.fullmatch, taken) if found)
    unused = count(max([retired, *numbers]) + 1)

    def id_of(rule: WrittenRule) -> str:
        if rule.answer.words == NO_ANSWER:
            return ABSTAIN.id
        return rule.id.code if rule.id else f"R{next(unused)}"

    return list(map(id_of, rules))


def _conditions(
    rule: WrittenRule, columns: ColumnScope, source: RulesSource
) -> tuple[Condition, ...]:
    """One condition for each column, in the order in which they are first tested."""
    region: Region = {}
    for stated in rule.conditions:
        with source.noting():
            if (condition := columns.condition(stated)) is None:
                continue
            before, region = region.get(condition.column), narrow(region, condition)
            if before and not region[condition.column]:
                message = f"No value of {condition.column!r} meets this and what comes before it."
                raise Mistake(stated.name, message)
    return tuple(region.values())


def _check_order(rules: Sequence[WrittenRule], source: RulesSource) -> None:
    for rule, following in pairwise(rules):
        if not rule.conditions:
            line = source.line_of(rule.span)
            message = f"No row gets past the `otherwise` on line {line}, which must come last."
            source.note(Mistake(following.span, message))
            return


def _with_one_type(target: Target, clauses: Sequence[Clause]) -> tuple[Target, tuple[Clause, ...]]:
    """Where `refer` joins the labels 0 and 1 as an answer, all three become text."""
    given = [clause.rule.label for clause in clauses if clause.rule.label is not None]
    answers = of_one_type(given)
    if answers and isinstance(answers[0], str) and not all(isinstance(x, str) for x in given):
        target = Target(target.name, tuple(map(str, target.labels)))
    remaining = iter(answers)

    def settled(clause: Clause) -> Clause:
        if clause.rule.label is not None:
            return replace(clause, rule=replace(clause.rule, label=next(remaining)))
        return replace(clause, rule=ABSTAIN) if clause.rule.id == ABSTAIN.id else clause

    return target, tuple(map(settled, clauses))
