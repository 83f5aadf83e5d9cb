"""The one pass from a model to a program, for every language."""

from collections.abc import Iterator, Sequence
from math import inf

from id3gen.emit.code.nesting import nested_chain
from id3gen.emit.code.program import Arm, Block, Chain, Input, Program
from id3gen.errors import Id3genError
from id3gen.model import Column, Condition, Rule, Tree

FLAT_RULES = 12  # up to this many rules are one chain
SHORT_RULE = 2  # up to this many conditions, stating all of them reads better than falling through


def lower(tree: Tree, *, flat: bool, max_depth: int, max_arms: float = inf) -> Program:
    """The rules as chains, within a language's limits on nesting and on the length of a chain."""
    small = len(tree.rule_at) <= FLAT_RULES
    if flat or (small and all(len(rule.conditions) <= SHORT_RULE for rule in tree.rules)):
        chain = _flat_chain(tree.rules)
    else:
        chain = nested_chain(tree, max_depth=1 if small else max_depth)
    longest = max(map(len, _chains(chain)))
    if longest > max_arms:
        raise Id3genError(
            f"These rules need a chain of {longest:,} tests, and the limit is {max_arms:,}. "
            f"{'Leave out --flat, or train' if flat else 'Train'} a smaller model with --max-rules."
        )
    return Program(
        inputs=_inputs(tree.columns, chain),
        chain=chain,
        flat=flat or small,
        rules=tree.rules,
        target=tree.target,
        fingerprint=tree.fingerprint,
        weighted=tree.training.weighted,
    )


def _flat_chain(rules: Sequence[Rule]) -> Chain:
    """An arm for each rule, with all its conditions. The last rule takes whatever is left."""
    *tested, last = rules
    arms = []
    for rule in tested:
        by_exclusion = tuple(test for test in rule.conditions if test.new)
        arms.append(Arm(rule.conditions, rule, implied=by_exclusion))
    return (*arms, Arm((), last, implied=last.conditions))


def _chains(chain: Chain) -> Iterator[Chain]:
    """A chain, and all those nested in it."""
    yield chain
    for arm in chain:
        if isinstance(arm, Block):
            yield from _chains(arm.chain)


def _inputs(columns: Sequence[Column], chain: Chain) -> dict[str, Input]:
    tests: dict[str, list[Condition]] = {column.name: [] for column in columns}
    for each in _chains(chain):
        for arm in each:
            for test in arm.tests:
                tests[test.column].append(test)
    return {column.name: Input(column, tuple(tests[column.name])) for column in columns}
