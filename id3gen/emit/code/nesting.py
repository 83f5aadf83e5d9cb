"""A tree as nested chains: the only part of lowering that follows the tree's splits.

The last branch of a split needs neither a test nor a deeper level: the chain simply goes on. So
even a very deep tree nests only a few levels.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from math import isqrt

from id3gen.emit.code.program import Arm, Block, Chain
from id3gen.model import Condition, Interval, Rule, Tree, Values
from id3gen.model.conditions import remainder, simplify
from id3gen.model.rules import ABSTAIN

WIDE = 64  # more branches than this are first sorted into bundles, which spares most of the tests


@dataclass(frozen=True)
class _Branch:
    test: Condition
    then: "_Fork | Rule"

    @property
    def levels(self) -> int:
        return self.then.levels if isinstance(self.then, _Fork) else 0


@dataclass(frozen=True)
class _Fork:
    """A split, or a bundle of its branches."""

    reaching: Condition  # what the tested column can still hold
    branches: Sequence[_Branch]
    levels: int  # how deep it must nest, if the most demanding branch goes last


def nested_chain(tree: Tree, *, max_depth: int) -> Chain:
    return _chain(tree, _root(tree), max_depth)


def _root(tree: Tree) -> _Fork | Rule:
    """The tree from its leaves up, with a branch to R0 wherever a split refuses some values."""
    built: dict[int, _Fork | Rule] = dict(tree.rule_at)
    for index in reversed(range(len(tree.nodes))):
        if tests := tree.branches(index):
            reaching = tree.reaching(index, tests[0][0].column)
            branches = [_Branch(test & reaching, built[child]) for test, child in tests]
            if refused := tree.refused(index):
                branches.append(_Branch(refused, ABSTAIN))
            built[index] = _fork(reaching, _bundled(branches))
    return built[0]


def _fork(reaching: Condition, branches: Sequence[_Branch]) -> _Fork:
    levels = sorted((branch.levels for branch in branches), reverse=True)
    runner_up = levels[1] if len(levels) > 1 else 0
    return _Fork(reaching, branches, levels=max(levels[0], runner_up + 1))


def _bundled(branches: list[_Branch]) -> list[_Branch]:
    """The branches of a wide split on known categories, in about √n bundles of √n."""
    known = [branch for branch in branches if _lists_known_values(branch.test)]
    if len(known) <= WIDE:
        return branches
    size = isqrt(len(known))
    bundles = []
    for start in range(0, len(known), size):
        members = known[start : start + size]
        nothing = Values(members[0].test.column)
        union = reduce(Values.union, (member.test for member in members), nothing)
        bundles.append(_Branch(union, _fork(union, members)))
    return bundles + [branch for branch in branches if not _lists_known_values(branch.test)]


def _lists_known_values(test: Condition) -> bool:
    return isinstance(test, Values) and not test.new and not test.missing


def _chain(tree: Tree, fork: _Fork | Rule, max_depth: int) -> Chain:
    """Each call has either less depth left or a fork of fewer levels, so the calls stay shallow."""
    chain: list[Arm | Block] = []
    implied: tuple[Condition, ...] = ()
    while isinstance(fork, _Fork):
        last, reaching = _last_branch(fork, max_depth), fork.reaching
        for branch in fork.branches:
            if branch is not last:
                test = simplify(branch.test, reaching, tree.column[reaching.column])
                chain += _arms(tree, test, branch.then, max_depth)
                reaching = remainder(reaching, branch.test)
        implied, fork = (last.test,), last.then
    return (*chain, Arm((), fork, implied))


def _arms(tree: Tree, test: Condition, then: _Fork | Rule, max_depth: int) -> Chain:
    """One branch: an arm, a block, or with no depth left, arms that each repeat its test."""
    if isinstance(then, Rule):
        return (Arm((test,), then),)
    if max_depth > 1:
        return (Block((test,), _chain(tree, then, max_depth - 1)),)
    return tuple(replace(arm, tests=(test, *arm.tests)) for arm in _chain(tree, then, max_depth))


def _last_branch(fork: _Fork, max_depth: int) -> _Branch:
    """The branch to leave untested: the hardest to test, unless another would nest too deep."""
    hardest = max(reversed(fork.branches), key=_difficulty)
    deepest = max(fork.branches, key=lambda branch: branch.levels)
    if deepest.levels >= max_depth and deepest.levels > hardest.levels:
        return deepest
    return hardest


def _difficulty(branch: _Branch) -> tuple[bool, bool, bool, int]:
    """New and missing values take the longest tests, except for a number that is only missing."""
    test = branch.test
    only_missing = isinstance(test, Interval) and not test.has_numbers
    return not only_missing, test.new, test.missing, branch.levels
