"""One SQL expression that tells which of many nodes a row reaches."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import count
from typing import NamedTuple

from id3gen.counting.histograms import Subset
from id3gen.model import Condition, Region, narrow


class NumberedPath(NamedTuple):
    conditions: Sequence[Condition]  # from the root down
    number: int  # that its rows get


def conditions_of(subset: Subset) -> list[Condition]:
    conditions = []
    while subset.parent is not None and subset.condition is not None:
        conditions.append(subset.condition)
        subset = subset.parent
    return conditions[::-1]


def route(paths: Sequence[NumberedPath], sql_of: Callable[[Condition], str], depth: int) -> str:
    """SQL for the number of a row's path, or NULL. Paths share conditions for `depth` forks."""

    def all_of(region: Region) -> str:
        return " AND ".join(map(sql_of, region.values())) or "1 = 1"

    def case(arms: Sequence[tuple[Region, object]]) -> str:
        first_region, first_result = arms[0]
        if not first_region:
            return str(first_result)
        tests = (f"WHEN {all_of(region)} THEN {result}" for region, result in arms)
        return f"CASE {' '.join(tests)} END"

    if len(paths) == 1 or depth == 0:
        return case([(_region(path.conditions), path.number) for path in paths])
    fork = next(i for i in count() if len({path.conditions[i] for path in paths}) > 1)
    branches = defaultdict(list)
    for conditions, number in paths:
        branches[conditions[fork]].append(NumberedPath(conditions[fork + 1 :], number))
    below = {condition: route(rest, sql_of, depth - 1) for condition, rest in branches.items()}
    cases = [
        case([({condition.column: condition}, below[condition]) for condition in group])
        for group in _disjoint_groups(list(branches))
    ]
    chosen = cases[0] if len(cases) == 1 else f"COALESCE({', '.join(cases)})"
    return case([(_region(paths[0].conditions[:fork]), chosen)])


def _region(conditions: Sequence[Condition]) -> Region:
    return reduce(narrow, conditions, {})


def _disjoint_groups(conditions: Sequence[Condition]) -> list[list[Condition]]:
    """Groups of conditions that one CASE can hold. Those of rival splits of a node may overlap."""
    groups: list[list[Condition]] = []
    for condition in conditions:
        for group in groups:
            if all(other.column == condition.column and not other & condition for other in group):
                group.append(condition)
                break
        else:
            groups.append([condition])
    return groups
