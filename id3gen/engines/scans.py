"""Asking an engine about many columns in one scan, and the expressions that such queries use."""

import sys
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from id3gen.engines.dialects import ENGINES
from id3gen.progress import progress

Columns = Sequence[Any]  # a query's result, column by column
GRID = 2048  # cells in one lookup table, at the most
FAN = 4  # arms in each CASE of a search; SQLite can nest only about 12
CHANGED = (
    "The rows changed between two scans. Count a table that holds still, or a query that gives "
    "the same rows each time."
)


class Engine:
    """An engine that counts. `run` gives a query's result, however the engine is reached."""

    def __init__(self, dialect: str, run: Callable[[str], Columns]) -> None:
        spec = ENGINES[dialect]
        assert spec.grammar is not None
        self.dialect, self.grammar = spec.dialect, spec.grammar
        self._run, self.queries = run, 0

    def run(self, sql: str) -> Columns:
        self.queries += 1
        with progress(f"Counting in {self.dialect.name}, query {self.queries}"):
            return self._run(sql)

    def scan(
        self,
        rows: str,
        per_view: Mapping[str, Sequence[str]],
        by: str,
        measures: str,
        once: Mapping[str, str] | None = None,
        limit: int | None = None,
        needs: str = "j",
    ) -> Columns:
        """Group several views of each row at once: GROUPING SETS, in a form that all engines have.

        Every row is paired with j = 0, 1, …. A name in `per_view` stands for the j-th of its
        expressions, and one in `once` for its only one. The result has `by`, then `measures`.
        Pairs in which the name `needs` is NULL are left out.
        """
        once, views = once or {}, range(max(map(len, per_view.values())))
        inner, outer = [f"{sql} AS {name}" for name, sql in once.items()], ["j", *once]
        for name, options in per_view.items():
            inner += [f"{sql} AS {name}{j}" for j, sql in enumerate(options) if sql]
            outer.append(f"{_pick(name, options)} AS {name}")
        series = self.grammar.series.format(
            rows=", ".join(f"({j})" for j in views),
            union=" UNION ALL ".join(f"SELECT {j} AS j" for j in views),
        )
        query = (
            f"SELECT {by}, {measures} FROM (SELECT {', '.join(outer)} "
            f"FROM (SELECT {', '.join(inner)} FROM {rows}{self.grammar.fence}) AS once "
            f"CROSS JOIN {series}) AS views WHERE {needs} IS NOT NULL GROUP BY {by}"
        )
        return self.run(f"{query} LIMIT {limit}" if limit else query)

    def text(self, field: str) -> str:
        """A cell as text that compares exactly, whatever the column's collation."""
        return self.dialect.exact.format(c=field, text=self.dialect.text.format(c=field))

    def cell(self, value: str, low: float, scale: float) -> str:
        """Where a number falls on an even grid."""
        return self.grammar.floor.format(f"({value} - {double(low)}) * {double(scale)}")

    def bin(self, value: str, edges: NDArray[np.float64]) -> str:
        """`edges.searchsorted(value)`, for a number that is no greater than the last edge."""
        ends = list(range(len(edges) - 1)) if self.grammar.element is None else _runs(edges[:-1])
        inside = (self._look_up(value, edges, a, b) for a, b in pairwise(ends))
        options = ["0", *inside]
        if ends:
            options.append(str(len(edges) - 1))
        return search(options, lambda i: at_most(value, edges[ends[i]]))

    def _look_up(self, value: str, edges: NDArray[np.float64], first: int, last: int) -> str:
        """The bin of a number between two edges. On a grid with at most one edge in each cell,
        that takes one comparison, where a search would take eight."""
        if last == first + 1:
            return str(last)
        assert self.grammar.element
        cells, scale = _grid(edges[first : last + 1])
        below = first + cells.searchsorted(np.arange(cells[-1] + 1))
        index = self.cell(value, edges[first], scale)
        base, edge = (
            self.grammar.element.format(items=",".join(map(repr, v.tolist())), type=t, index=index)
            for v, t in ((below, "INTEGER"), (edges[below], "DOUBLE"))
        )
        return f"{base} + CAST({value} > {edge} AS INTEGER)"


def _pick(name: str, options: Sequence[str]) -> str:
    """The j-th of a name's expressions, or NULL where that one is empty."""
    filled = [j for j, sql in enumerate(options) if sql]
    picked = search([f"{name}{j}" for j in filled], lambda at: f"j <= {filled[at]}")
    if len(filled) == len(options):
        return picked
    return f"CASE WHEN j IN ({', '.join(map(str, filled))}) THEN {picked} END"


def _grid(edges: NDArray[np.float64]) -> tuple[NDArray[np.float64], float]:
    """Each edge's cell, on a grid a little finer than the nearest two."""
    with np.errstate(all="ignore"):
        scale = 1.01 / np.diff(edges).min()
        return np.floor((edges - edges[0]) * scale), float(scale)


def _runs(edges: NDArray[np.float64]) -> list[int]:
    """Where to break edges into runs that are even enough for a grid each."""
    ends = [0] if len(edges) else []
    for last in range(1, len(edges)):
        cells, _ = _grid(edges[ends[-1] : last + 1])
        if last > ends[-1] + 1 and not (cells[-1] < GRID and np.diff(cells).all()):
            ends.append(last - 1)
    if len(edges) > 1:
        ends.append(len(edges) - 1)
    return ends


def search(options: Sequence[str], passes: Callable[[int], str], start: int = 0) -> str:
    """The first option whose test passes, or else the last. Later tests pass if earlier ones do."""
    if len(options) == 1:
        return options[0]
    step = ceil(len(options) / FAN)
    starts = range(0, len(options), step)
    *arms, last = (search(options[at : at + step], passes, start + at) for at in starts)
    tests = (f"WHEN {passes(start + at - 1)} THEN" for at in starts[1:])
    return f"CASE {' '.join(map('{} {}'.format, tests, arms))} ELSE {last} END"


def switch(value: str, results: Mapping[str, object], otherwise: object = "NULL") -> str:
    arms = " ".join(f"WHEN {literal} THEN {result}" for literal, result in results.items())
    return f"CASE {value} {arms} ELSE {otherwise} END" if arms else str(otherwise)


def double(value: float) -> str:
    """With an exponent and 17 digits, every engine reads the same double."""
    return f"({value:.16e})"


def at_most(value: str, edge: float) -> str:
    if edge == -np.inf:
        return f"{value} < {double(-sys.float_info.max)}"
    return f"{value} <= {double(edge)}"


def numbers(column: Any) -> NDArray[np.float64]:
    """A column of a result as doubles, with NaN for NULL."""
    return np.asarray(column, float)


def texts(column: Any) -> list[str]:
    """A column of a result as text. NULL is empty, and MySQL's exact text arrives as bytes."""
    return [t.decode(errors="replace") if isinstance(t, bytes) else t or "" for t in column]
