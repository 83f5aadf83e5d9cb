"""The one pass that lays rules out as chains of tests, for every language.

A small model is one chain, and a larger one is grouped under shared tests. The last branch of a
test needs neither the test nor a deeper level: the chain simply goes on. So even a very deep tree
nests only a few levels.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf, isqrt

from id3gen.errors import Id3genError
from id3gen.model import Column, Condition, Interval, Rule, Tree, Values, anything
from id3gen.model.rules import ABSTAIN

FLAT_RULES = 12
SHORT_RULE = 2  # up to this many conditions, stating all of them reads better than falling through
WIDE = 64  # more branches than this are first sorted into bundles, which spares most of the tests


@dataclass(frozen=True)
class Arm:
    """One arm of a chain. The first arm whose tests all hold is taken; the last has no tests."""

    tests: tuple[Condition, ...]
    then: "Rule | list[Arm]"
    implied: tuple[Condition, ...] = ()  # for a comment: what the code tests only by exclusion


@dataclass(frozen=True)
class _Fork:
    reaching: Condition  # what the tested column can still hold
    branches: "list[_Branch]"
    levels: int  # how deep it must nest, if the most demanding branch goes last


_Branch = tuple[Condition, _Fork | Rule]


def is_flat(tree: Tree, flat: bool) -> bool:
    return flat or len(tree.rule_at) <= FLAT_RULES


def group(tree: Tree, *, flat: bool, depth: int, arms: float = inf) -> list[Arm]:
    """The rules as chains, nested at most `depth` deep and each at most `arms` long."""
    small = is_flat(tree, flat)
    if flat or (small and all(len(rule.conditions) <= SHORT_RULE for rule in tree.rules)):
        *rules, last = tree.rules
        chain = [Arm(rule.conditions, rule, _by_exclusion(rule)) for rule in rules]
        chain.append(Arm((), last, last.conditions))
    else:
        chain = _chain(tree, _forks(tree), 1 if small else depth)
    if (longest := _longest(chain)) > arms:
        raise Id3genError(
            f"These rules need a chain of {longest:,} tests, and the limit is {arms:,}. "
            f"{'Leave out --flat, or train' if flat else 'Train'} a smaller model with --max-rules."
        )
    return chain


def _by_exclusion(rule: Rule) -> tuple[Condition, ...]:
    return tuple(test for test in rule.conditions if isinstance(test, Values) and test.new)


def tests_in(chain: list[Arm]) -> Iterator[Condition]:
    for arm in chain:
        yield from arm.tests
        yield from tests_in(arm.then) if isinstance(arm.then, list) else ()


def _longest(chain: list[Arm]) -> int:
    return max([len(chain), *(_longest(a.then) for a in chain if isinstance(a.then, list))])


def _forks(tree: Tree) -> _Fork | Rule:
    """The tree from its leaves up, with a branch to R0 wherever a test refuses some values."""
    built: dict[int, _Fork | Rule] = dict(tree.rule_at)
    for index in reversed(range(len(tree.nodes))):
        if tests := tree.branches(index):
            column = tree.column[tests[0][0].column]
            reaching = tree.regions[index].get(column.name, anything(column))
            branches = [(test & reaching, built[child]) for test, child in tests]
            if refused := tree.refused(index):
                branches.append((refused, ABSTAIN))
            built[index] = _fork(reaching, _bundled(branches))
    return built[0]


def _fork(reaching: Condition, branches: list[_Branch]) -> _Fork:
    most, runner_up, *_ = [*sorted(map(_levels, branches), reverse=True), 0]
    return _Fork(reaching, branches, max(most, runner_up + 1))


def _levels(branch: _Branch) -> int:
    return branch[1].levels if isinstance(branch[1], _Fork) else 0


def _bundled(branches: list[_Branch]) -> list[_Branch]:
    known = [(t, then) for t, then in branches if isinstance(t, Values) and not any(_unknowns(t))]
    if len(known) <= WIDE:
        return branches
    size = isqrt(len(known))
    bundles: list[_Branch] = []
    for some in (known[start : start + size] for start in range(0, len(known), size)):
        union = Values(some[0][0].column, frozenset().union(*(test.values for test, _ in some)))
        bundles.append((union, _fork(union, list(some))))
    return bundles + [branch for branch in branches if any(_unknowns(branch[0]))]


def _unknowns(test: Condition) -> tuple[bool, bool]:
    return isinstance(test, Values) and test.new, test.missing


def _awkwardness(branch: _Branch) -> tuple[int, ...]:
    """What a branch gains by going last, untested. New values and gaps take the longest tests."""
    test = branch[0]
    only_gaps = isinstance(test, Interval) and not test.has_numbers
    return (not only_gaps, *_unknowns(test), _levels(branch))


def _chain(tree: Tree, fork: _Fork | Rule, room: int) -> list[Arm]:
    """Each call either has less room or a fork of fewer levels, so the calls stay shallow."""
    chain: list[Arm] = []
    implied: tuple[Condition, ...] = ()
    while isinstance(fork, _Fork):
        last = max(reversed(fork.branches), key=_awkwardness)
        if _levels(deepest := max(fork.branches, key=_levels)) >= max(room, _levels(last) + 1):
            last = deepest
        reaching = fork.reaching
        for test, then in (branch for branch in fork.branches if branch is not last):
            plain = _plainest(test, reaching, tree.column[test.column])
            if isinstance(then, Rule):
                chain.append(Arm((plain,), then))
            elif room > 1:
                chain.append(Arm((plain,), _chain(tree, then, room - 1)))
            else:
                chain += [replace(a, tests=(plain, *a.tests)) for a in _chain(tree, then, room)]
            reaching = _beyond(reaching, test)
        implied, fork = (last[0],), last[1]
    return [*chain, Arm((), fork, implied)]


def _plainest(test: Condition, reaching: Condition, column: Column) -> Condition:
    """A test without the parts that the rows reaching it meet anyway."""
    if isinstance(test, Interval) and isinstance(reaching, Interval) and test.has_numbers:
        if (test.low, test.low_closed) == (reaching.low, reaching.low_closed):
            return replace(test, low=-inf, low_closed=True)
        if (test.high, test.high_closed) == (reaching.high, reaching.high_closed):
            return replace(test, high=inf, high_closed=True)
    if isinstance(test, Values) and isinstance(reaching, Values) and test.new:
        return replace(test, values=frozenset(column.values) - (reaching.values - test.values))
    return test


def _beyond(reaching: Condition, test: Condition) -> Condition:
    """What reaches the next arm, as far as that can shorten its test."""
    if not (isinstance(test, Interval) and isinstance(reaching, Interval) and test.has_numbers):
        return reaching
    if (test.low, test.low_closed) != (reaching.low, reaching.low_closed):
        return reaching
    return replace(reaching, low=test.high, low_closed=not test.high_closed)
