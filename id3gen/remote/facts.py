"""What the reader asks of a column in memory, asked of many columns by GROUP BY."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from id3gen.learn.counts import Bins, Floats
from id3gen.read.limits import LIMITS
from id3gen.read.useless import Spread
from id3gen.remote.engine import Engine, double, numbers, texts

Seen = dict[str, Counter[int]]  # rows by text, then by label

SAMPLE = 200_000  # rows, enough to expose nearly every column of IDs
GROUPS = 1 << 19  # about the most that one query here returns
PASSES = 5


def tallies(engine: Engine, rows: str, values: Sequence[str], label: str) -> list[Seen | None]:
    """The distinct texts of each expression, or None where they are too many to fetch."""
    found: dict[int, Seen] = {}
    # The first rows stand in for the rest, unless the result shows that they misled.
    for probe, limit in ((f"(SELECT * FROM {rows} LIMIT {SAMPLE}) AS head", GROUPS), (rows, None)):
        sizes = _distinct(engine, probe, values)
        few = [i for i, size in enumerate(sizes) if size <= LIMITS["values in a column"]]
        found = {i: defaultdict(Counter) for i in few}
        if not few:
            break
        each = {"t": [values[i] for i in few]}
        views, cells, labels, counts = engine.scan(
            rows, each, "j, t, s", "COUNT(*)", {"s": label}, limit
        )
        for j, text, key, count in zip(views, texts(cells), labels, counts, strict=True):
            found[few[j]][text][int(key)] += int(count)
        if len(views) != limit:
            break
    return [found.get(i) for i in range(len(values))]


def _distinct(engine: Engine, rows: str, values: Sequence[str]) -> Floats:
    sizes = np.zeros(len(values))
    if values:
        views, counts = engine.scan(rows, {"t": values}, "j", "COUNT(DISTINCT t)")
        sizes[np.asarray(views, int)] = counts
    return sizes


def spreads(engine: Engine, rows: str, values: Sequence[str]) -> list[Spread]:
    if not values:
        return []
    fraction = f"ABS(v) < 5e15 AND ABS(v) > {engine.grammar.floor.format('ABS(v)')}"
    measures = f"COUNT(*), COUNT(v), MIN(v), MAX(v), MAX(CASE WHEN {fraction} THEN 1 ELSE 0 END)"
    found = np.array([numbers(c) for c in engine.scan(rows, {"v": values}, "j", measures)]).T

    def distinct(j: int) -> int:
        return int(_distinct(engine, rows, [values[j]])[0])

    return [
        Spread(
            int(filled),
            int(total - filled),
            low if filled else np.inf,
            high if filled else -np.inf,
            not fractions,
            cache(partial(distinct, int(j))),
        )
        for j, total, filled, low, high, fractions in sorted(found.tolist())
    ]


class Search:
    """Finds one column's bins without sorting it.

    The numbers are known as ordered runs: a count, a least and a greatest. Each pass cuts the runs
    that matter on a finer grid, until each of those is a single value.
    """

    def __init__(self, value: str, spread: Spread, limit: int) -> None:
        self.value, self.spread, self.limit = value, spread, limit
        self.runs = np.array([[spread.rows, spread.low, spread.high]] * bool(spread.rows))
        self.runs = self.runs.reshape(-1, 3)
        self.grids: list[str] = []
        self.cells = np.empty((len(self.runs), 0))  # of each run, on each grid

    def _wanted(self) -> tuple[bool, Sequence[int]]:
        """Whether every value may yet be an edge, and the runs that hold the edges."""
        counts, low, high = self.runs.T
        if len(counts) + np.count_nonzero(low < high) <= self.limit:
            return True, range(len(counts))
        return False, np.unique(counts.cumsum().searchsorted(Bins.ranks(self.spread.rows))).tolist()

    def unsettled(self) -> list[int]:
        return [i for i in self._wanted()[1] if self.runs[i, 1] < self.runs[i, 2]]

    def bins(self) -> Bins:
        exact, wanted = self._wanted()
        lowest = self.spread.low if self.spread.rows else 0.0
        return Bins(self.runs[list(wanted), 2], lowest, exact)

    def ask(self, engine: Engine, groups: int) -> str:
        """The next grid: a cell for each number in an unsettled run, and NULL for the others."""
        chosen, value = self.unsettled(), self.value
        counts, lows, highs = self.runs[chosen].T
        low, high = float(lows[0]), float(highs[-1])
        with np.errstate(all="ignore"):
            scale = float(max(groups // len(chosen), 16) / (highs - lows).max())
        if counts.sum() <= 2 * groups or len(self.grids) == PASSES:
            grid = value
        elif 0 < (high - low) * scale < 2**52:
            inside = f"{value} BETWEEN {double(low)} AND {double(high)}"
            grid = f"CASE WHEN {inside} THEN {engine.cell(value, low, scale)} END"
        elif self.grids and np.isfinite(high - low):
            grid = value
        else:  # sets infinities aside
            grid = f"CASE WHEN {value} < -1e300 THEN 0 WHEN {value} <= 1e300 THEN 1 ELSE 2 END"
            grid = f"CASE WHEN {value} IS NOT NULL THEN {grid} END"
        tests = [
            f"{earlier} IN ({', '.join(f'{cell:.0f}' for cell in np.unique(cells))})"
            for earlier, cells in zip(self.grids, self.cells[chosen].T, strict=True)
        ]
        self.grids.append(grid)
        return f"CASE WHEN {' AND '.join(reversed(tests))} THEN {grid} END" if tests else grid

    def answer(self, cells: Floats, runs: Floats) -> None:
        chosen = self.unsettled()
        parents = np.array(chosen)[self.runs[chosen, 1].searchsorted(runs[:, 1], "right") - 1]
        kept = np.delete(np.c_[self.runs, self.cells, np.zeros(len(self.runs))], chosen, axis=0)
        both = np.concatenate([kept, np.c_[runs, self.cells[parents], cells]])
        self.runs, self.cells = np.hsplit(both[both[:, 1].argsort()], [3])


def settle(engine: Engine, rows: str, searches: Sequence[Search]) -> None:
    """Run searches side by side, one scan for each pass."""
    while busy := [each for each in searches if each.unsettled()]:
        groups = min(max(GROUPS // len(busy), 256), 1 << 16)
        each = {"k": [s.ask(engine, groups) for s in busy], "v": [s.value for s in busy]}
        views, cells, *runs = map(
            numbers, engine.scan(rows, each, "j, k", "COUNT(*), MIN(v), MAX(v)")
        )
        for j, one in enumerate(busy):
            own = (views == j) & ~np.isnan(cells)
            one.answer(cells[own], np.array(runs).T[own])
