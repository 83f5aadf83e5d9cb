"""The rules with another answer that a row comes nearest to, and what it would need for each."""

from collections.abc import Iterable, Iterator, Mapping
from math import isfinite
from typing import NamedTuple

from id3gen.model import Clause, Condition, Interval, NewValue, Rule, RuleList, Value, Values
from id3gen.model.regions import Reach

MOST_TRIED = 50  # clauses of a written list: those whose own conditions are nearest


class Route(NamedTuple):
    """Conditions that a row does not meet. Changed to meet them, it would get the rule."""

    rule: Rule
    needs: list[Condition]


def nearest_rules(model: RuleList, own: Clause, values: Mapping[str, Value]) -> list[Route]:
    """Those that need the fewest columns changed come first, and then the least moved."""
    if model.nodes:  # the conditions of a tree's rules are whole
        routes = [Route(rule, _unmet(rule.conditions, values)) for rule in model.answering]
    else:
        routes = list(_written_routes(model, own, values))
    others = (route for route in routes if route.rule.label != own.rule.label)
    return sorted(others, key=lambda route: (*_remoteness(route.needs, values), -route.rule.rows))


def _written_routes(model: RuleList, own: Clause, values: Mapping[str, Value]) -> Iterator[Route]:
    """The row must also pass the rules above. For that, it may change one more column."""
    reach = Reach(model)
    cells = {name: _just(model, name, value) for name, value in values.items()}
    unmet = {
        position: _unmet(clause.conditions, values)
        for position, clause in enumerate(model.clauses)
        if clause.rule.label not in (None, own.rule.label)
    }
    for position in sorted(unmet, key=lambda at: _remoteness(unmet[at], values))[:MOST_TRIED]:
        clause, changed = model.clauses[position], {test.column for test in unmet[position]}
        options = []
        for free in (changed, *(changed | {test.column} for test in own.conditions)):
            kept = [cell for name, cell in cells.items() if name not in free]
            if found := reach.witness(position, [*clause.conditions, *kept]):
                options.append(_unmet(found.values(), values))
        if options:
            yield Route(clause.rule, min(options, key=lambda needs: _remoteness(needs, values)))


def _just(model: RuleList, name: str, value: Value) -> Condition:
    """The condition that one value meets, and no other."""
    if model.column[name].kind == "number":
        if isinstance(value, int | float):
            return Interval(name, value, value)
        return Interval.only_missing(name)
    known = frozenset([value] if isinstance(value, str) else [])
    return Values(name, known, missing=value is None, new=isinstance(value, NewValue))


def _unmet(conditions: Iterable[Condition], values: Mapping[str, Value]) -> list[Condition]:
    return [
        condition
        for condition in conditions
        if condition.column not in values or values[condition.column] not in condition
    ]


def _remoteness(needs: list[Condition], values: Mapping[str, Value]) -> tuple[int, float]:
    return len(needs), sum(_distance(test, values.get(test.column)) for test in needs)


def _distance(condition: Condition, value: Value) -> float:
    """How far a value is from a condition: a number relative to its size, anything else 1."""
    if isinstance(condition, Interval) and condition.has_numbers and isinstance(value, float):
        bound = condition.low if value <= condition.low else condition.high
        if isfinite(value):
            return abs(bound - value) / (max(abs(bound), abs(value)) or 1)
    return 1
