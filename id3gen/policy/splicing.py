"""Putting learnt rules into a list, and giving IDs that were never used."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

from id3gen.importers.rules_file import NUMBERED
from id3gen.model import Clause, Condition, Label, Rule, RuleList, anything
from id3gen.model.conditions import region_of
from id3gen.model.regions import Reach
from id3gen.model.rules import ABSTAIN

UNNUMBERED = ""  # the ID of a rule that is yet to get one


def clause_of(rule_id: str, conditions: Iterable[Condition], answer: Label | None) -> Clause:
    stated = tuple(region_of(conditions).values())
    return Clause(stated, ABSTAIN if rule_id == ABSTAIN.id else Rule(rule_id, answer, stated))


def under(conditions: Sequence[Condition], learnt: RuleList) -> list[Clause]:
    """Learnt rules as the clauses that share out the rows of some conditions."""
    return [
        clause_of(
            ABSTAIN.id if clause.rule.id == ABSTAIN.id else UNNUMBERED,
            [*conditions, *clause.conditions],
            clause.rule.label,
        )
        for clause in learnt.clauses
    ]


def as_list(model: RuleList, clauses: Iterable[Clause]) -> RuleList:
    """A model of other clauses, without a tree and without those that can never fire."""
    idle = set(map(anything, model.columns))
    stated = (
        clause_of(c.rule.id, (test for test in c.conditions if test not in idle), c.rule.label)
        for c in clauses
    )
    model = replace(model, clauses=tuple(c for c in stated if all(c.conditions)), nodes=())
    reach, (*tested, last) = Reach(model), model.clauses
    firing = [clause for position, clause in enumerate(tested) if reach.can_fire(position)]
    if not reach.can_fire(len(tested)):  # the rule above takes all that is left
        rule = firing.pop().rule
        last = clause_of(rule.id, (), rule.label)
    return replace(model, clauses=(*firing, last))


def numbered(model: RuleList, earlier_ids: Iterable[str]) -> RuleList:
    """Number the new rules from above every ID of the past, and retire the IDs that have gone."""
    earlier, present = set(earlier_ids), {clause.rule.id for clause in model.clauses}
    retired = max(model.retired, _highest(earlier - present))
    unused = count(max(retired, _highest(present)) + 1)
    clauses = tuple(
        clause_of(f"R{next(unused)}", c.conditions, c.rule.label) if c.rule.id == UNNUMBERED else c
        for c in model.clauses
    )
    return replace(model, clauses=clauses, retired=retired)


def _highest(ids: Iterable[str]) -> int:
    return max((int(found[1]) for found in map(NUMBERED.fullmatch, ids) if found), default=0)
