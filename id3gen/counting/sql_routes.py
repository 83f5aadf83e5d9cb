"""One SQL expression that tells which of many nodes a row reaches."""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from itertools import count

from id3gen.counting.histograms import Subset
from id3gen.engines.predicates import Predicates
from id3gen.model import Condition, Region, narrow

Path = tuple[Sequence[Condition], int]  # the tests that lead to some rows, and their number


def tests_of(part: Subset) -> list[Condition]:
    tests = []
    while part.parent is not None and part.condition is not None:
        tests.append(part.condition)
        part = part.parent
    return tests[::-1]


def route(paths: Sequence[Path], predicates: Predicates, depth: int) -> str:
    """The number of a row's path, or NULL. Paths share their tests for `depth` forks."""

    def case(arms: Sequence[tuple[Region, object]]) -> str:
        tests = (f"WHEN {predicates.region(region)} THEN {result}" for region, result in arms)
        return f"CASE {' '.join(tests)} END" if arms[0][0] else str(arms[0][1])

    if len(paths) == 1 or not depth:
        return case([(_merged(tests), number) for tests, number in paths])
    fork = next(i for i in count() if len({tests[i] for tests, _ in paths}) > 1)
    shared, branches = _merged(paths[0][0][:fork]), defaultdict(list)
    for tests, number in paths:
        branches[tests[fork]].append((tests[fork + 1 :], number))
    cases = [
        case([({test.column: test}, route(branches[test], predicates, depth - 1)) for test in some])
        for some in _exclusive(list(branches))
    ]
    return case([(shared, f"COALESCE({', '.join(cases)})" if cases[1:] else cases[0])])


def _merged(tests: Sequence[Condition]) -> Region:
    return reduce(narrow, tests, {})


def _exclusive(tests: Sequence[Condition]) -> list[list[Condition]]:
    """Sets of tests that one CASE can hold. Those of rival splits of a node may overlap."""
    sets: list[list[Condition]] = []
    for test in tests:
        apart = (s for s in sets if all(t.column == test.column and not t & test for t in s))
        if (home := next(apart, None)) is None:
            sets.append(home := [])
        home.append(test)
    return sets
