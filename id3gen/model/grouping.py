"""An ordered list as nested chains, so that a row meets few conditions on the way to its rule.

    R1 if a and b              if a:
    R2 if a and c                  if b: R1
    R3 if a            ──▶         if c: R2
    R4 otherwise                   else: R3
                               else: R4

A block ends with the rule whose conditions it tests, so a row that enters never comes out again.
That is what lets it be a nested CASE in SQL, and it turns a flattened tree back into the tree.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from math import isqrt

from id3gen.model.conditions import Condition, is_within, region_of
from id3gen.model.rules import Clause

WIDE = 64  # a longer run of tests on one column is cut into bundles, which spares most of them


@dataclass(frozen=True)
class Block:
    """Conditions that some neighbouring rules share, and what tells those rules apart."""

    conditions: tuple[Condition, ...]
    chain: "Chain"


Arm = Clause | Block
Chain = tuple[Arm, ...]
"""The first arm whose conditions all hold is taken. The last has none."""


def group(clauses: Sequence[Clause]) -> Chain:
    """The clauses of a list, nested under the conditions that they share."""
    runs: list[list[Arm]] = []  # in each, the last arm covers all those before it
    for clause in clauses:
        first = len(runs)
        while first and is_within(runs[first - 1][-1].conditions, clause.conditions):
            first -= 1
        shared = set(clause.conditions)
        repeating = (at for at in range(first, len(runs)) if shared <= {*runs[at][-1].conditions})
        start = next(repeating, len(runs))
        inner = [arm for run in runs[start:] for arm in run]
        del runs[start:]
        runs.append([_block([*inner, clause]) if inner else clause])
        for run in runs[first + 1 :]:
            runs[first] += run
        del runs[first + 1 :]
    [[whole]] = runs
    return _untested(whole)


def _block(arms: Sequence[Arm]) -> Block:
    """Some arms under the conditions of the last."""
    shared = arms[-1].conditions
    own: list[Arm] = []
    for arm in arms:
        conditions = tuple(each for each in arm.conditions if each not in shared)
        if not conditions:  # it takes every row that is left
            break
        own.append(replace(arm, conditions=conditions))
    return Block(shared, (*_bundled(own), *_untested(arm)))


def _untested(arm: Arm) -> Chain:
    """An arm as the end of a chain, where its conditions go without saying."""
    return arm.chain if isinstance(arm, Block) else (replace(arm, conditions=()),)


def _bundled(arms: Sequence[Arm]) -> Iterator[Arm]:
    for column, found in groupby(arms, key=only_column):
        run = list(found)
        if column is None or len(run) <= WIDE:
            yield from run
        else:
            yield from reversed(list(_bundles_from_end(run, size=isqrt(len(run)))))


def only_column(arm: Arm) -> str | None:
    return arm.conditions[0].column if len(arm.conditions) == 1 else None


def _bundles_from_end(arms: list[Arm], size: int) -> Iterator[Arm]:
    """Arms on one column in blocks, each as long as one condition can say that some arm holds.

    A later rule often covers those before it, so ranges join best when they are taken backwards.
    """
    end = len(arms)
    while end:
        start, union = end - 1, arms[end - 1].conditions[0]
        while start and end - start < size:
            wider = union.union(arms[start - 1].conditions[0])
            if wider is None:
                break
            start, union = start - 1, wider
        *tested, last = arms[start:end]
        yield Block((union,), (*tested, *_untested(last))) if tested else last
        end = start


def no_deeper_than(chain: Chain, depth: int) -> Chain:
    """A chain nested at most so deep. Below that, each arm repeats its block's conditions."""
    arms: list[Arm] = []
    for arm in chain:
        if isinstance(arm, Clause):
            arms.append(arm)
        elif depth > 1:
            arms.append(Block(arm.conditions, no_deeper_than(arm.chain, depth - 1)))
        else:
            for inner in no_deeper_than(arm.chain, 1):
                both = region_of([*arm.conditions, *inner.conditions])
                arms.append(replace(inner, conditions=tuple(both.values())))
    return tuple(arms)
