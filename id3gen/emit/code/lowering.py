"""The one pass from a model to a program, for every language."""

from collections.abc import Iterator, Sequence
from math import inf

from id3gen.emit.code.program import Input, Program
from id3gen.errors import Id3genError
from id3gen.model import Clause, Column, Condition, RuleList
from id3gen.model.grouping import Block, Chain, no_deeper_than

FLAT_RULES = 12  # up to this many rules are one chain, which matches the rule list line for line


def lower(model: RuleList, *, flat: bool, max_depth: int, max_arms: float = inf) -> Program:
    """The rules as chains, within a language's limits on nesting and on the length of a chain."""
    small = len(model.answering) <= FLAT_RULES
    if flat:
        chain: Chain = flat_clauses(model)
    elif small:
        chain = model.clauses
    else:
        chain = no_deeper_than(model.chain, max_depth)
    longest = max(map(len, _chains(chain)))
    if longest > max_arms:
        raise Id3genError(
            f"These rules need a chain of {longest:,} tests, and the limit is {max_arms:,}. "
            + how_to_shrink(model, flat=flat)
        )
    return Program(
        inputs=_inputs(model.columns, chain),
        chain=chain,
        flat=flat or small,
        rules=model.rules,
        target=model.target,
        fingerprint=model.fingerprint,
        weighted=model.training.weighted,
        has_evidence=model.has_evidence,
    )


def flat_clauses(model: RuleList) -> tuple[Clause, ...]:
    """The list that `--flat` writes: a tree's whole rules, or a written list as it stands."""
    if not model.nodes:
        return model.clauses
    *tested, last = model.rules
    return (*(Clause(rule.conditions, rule) for rule in tested), Clause((), last))


def how_to_shrink(model: RuleList, *, flat: bool) -> str:
    """The remedy for code that is over one of a language's limits."""
    remedy = "train a smaller model with --max-rules." if model.nodes else "shorten the rules."
    return f"Leave out --flat, or {remedy}" if flat else remedy.capitalize()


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
            for test in arm.conditions:
                tests[test.column].append(test)
    return {column.name: Input(column, tuple(tests[column.name])) for column in columns}
