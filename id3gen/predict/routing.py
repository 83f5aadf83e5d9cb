"""Routing: the rule that each row meets, found for whole columns at once."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from id3gen.model import Clause, Column, Rule, RuleList
from id3gen.model.grouping import Arm, Chain, only_column
from id3gen.schema.membership import first_met, meets
from id3gen.schema.table import Cells

Index = NDArray[np.intp]
FEW_ARMS = 6  # up to here, a pass for each arm on a category is quicker than a sort


class Arrival(NamedTuple):
    """Some rows that came to a rule by one way."""

    rule: Rule
    rows: Index
    tested: frozenset[str]  # the columns that were looked at on the way


def route(model: RuleList, cells: Mapping[str, Cells], rows: int) -> Index:
    """Each row's rule, as an index into `model.rules`."""
    found = np.empty(rows, np.intp)
    for arrival in arrivals(model, cells, rows):
        found[arrival.rows] = model.position[arrival.rule.id]
    return found


def arrivals(model: RuleList, cells: Mapping[str, Cells], rows: int) -> Iterator[Arrival]:
    """Each row once, with the others that go the same way."""
    table = _Rows(model.column, cells, rows)
    waiting: list[tuple[Chain, Index, frozenset[str]]] = [
        (model.chain, np.arange(rows), frozenset())
    ]
    while waiting:
        chain, here, tested = waiting.pop()
        for arm, taken in table.divide(here, chain):
            tested = tested.union(condition.column for condition in arm.conditions)
            if not len(taken):
                continue
            if isinstance(arm, Clause):
                yield Arrival(arm.rule, taken, tested)
            else:
                waiting.append((arm.chain, taken, tested))


class _Rows(NamedTuple):
    columns: Mapping[str, Column]
    cells: Mapping[str, Cells]
    size: int

    def divide(self, rows: Index, chain: Chain) -> Iterator[tuple[Arm, Index]]:
        """Each arm of a chain, with those of some rows that it is the first to take."""
        for name, found in groupby(chain[:-1], key=only_column):
            arms = list(found)
            if name is not None and len(arms) > FEW_ARMS and self.columns[name].kind == "category":
                *parts, rows = self._sorted_among(rows, name, arms)
                yield from zip(arms, parts, strict=True)
                continue
            for arm in arms:
                holds = self._holds(rows, arm)
                yield arm, rows.compress(holds)
                rows = rows.compress(~holds)
                if not len(rows):
                    return
        yield chain[-1], rows

    def _holds(self, rows: Index, arm: Arm) -> NDArray[np.bool_]:
        holds, *others = (
            meets(condition, self.columns[condition.column], self._values(rows, condition.column))
            for condition in arm.conditions
        )
        for other in others:
            holds &= other
        return holds

    def _sorted_among(self, rows: Index, name: str, arms: Sequence[Arm]) -> list[Index]:
        """The rows of each of some arms on one category, and then those that none takes."""
        conditions = [arm.conditions[0] for arm in arms]
        places = first_met(conditions, self.columns[name], self._values(rows, name))
        ends = np.bincount(places, minlength=len(arms))[: len(arms)].cumsum()
        return np.split(rows.take(np.argsort(places, kind="stable")), ends)

    def _values(self, rows: Index, name: str) -> Cells:
        # Rows stay in their order, so as many as the table has are the table itself.
        return self.cells[name] if len(rows) == self.size else self.cells[name].take(rows)
