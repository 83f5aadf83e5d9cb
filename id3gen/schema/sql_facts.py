"""What the reader asks of a column in memory, asked of many columns by GROUP BY."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from id3gen.counting.histograms import Bins, Floats
from id3gen.engines.scans import CHANGED, Engine, double, numbers, texts
from id3gen.errors import Id3genError
from id3gen.schema.left_out import Spread
from id3gen.sources.limits import LIMITS

Seen = dict[str, Counter[int]]  # rows by text, then by label

SAMPLE = 200_000  # rows, enough to expose nearly every column of IDs
GROUPS = 1 << 19  # about the most that one query here returns
CELLS = 1 << 13  # in a grid; more would slow the engine's hash table
PASSES = 6  # on ever finer grids, before the values themselves are fetched
WIDEST = 400  # columns to summarise at once; PostgreSQL returns at most 1,664 figures


def tallies(
    engine: Engine, rows: str, values: Sequence[str], label: str, wary: bool = True
) -> list[Seen | None]:
    """The distinct texts of each expression, or None where they are too many to fetch."""
    found: dict[int, Seen] = {}
    most = LIMITS["values in a column"]
    # The first rows stand in for the rest, unless the result shows that they misled.
    for probe, limit in ((f"(SELECT * FROM {rows} LIMIT {SAMPLE}) AS head", GROUPS), (rows, None)):
        sizes = _distinct(engine, probe, values) if wary or not limit else [0] * len(values)
        few = [i for i, size in enumerate(sizes) if size <= most]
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
    return [
        found[i] if len(found.get(i, ())) <= most and i in found else None
        for i in range(len(values))
    ]


def _distinct(engine: Engine, rows: str, values: Sequence[str]) -> Floats:
    sizes = np.zeros(len(values))
    if values:
        views, counts = engine.scan(rows, {"t": values}, "j", "COUNT(DISTINCT t)")
        sizes[np.asarray(views, int)] = counts
    return sizes


def spreads(engine: Engine, rows: str, values: Sequence[str]) -> list[Spread]:
    def distinct(value: str) -> int:
        return int(_distinct(engine, rows, [value])[0])

    found = []
    for start in range(0, len(values), WIDEST):
        some = values[start : start + WIDEST]
        fraction = f"ABS({{v}}) < 5e15 AND ABS({{v}}) > {engine.grammar.floor.format('ABS({v})')}"
        pattern = f"COUNT({{v}}), MIN({{v}}), MAX({{v}}), COUNT(CASE WHEN {fraction} THEN 1 END)"
        named = ", ".join(f"{value} AS v{i}" for i, value in enumerate(some))
        asked = ", ".join(pattern.format(v=f"v{i}") for i in range(len(some)))
        result = engine.run(f"SELECT COUNT(*), {asked} FROM (SELECT {named} FROM {rows}) AS v")
        total, *facts = (float(numbers(column)[0]) for column in result)
        for i, value in enumerate(some):
            filled, low, high, fractions = facts[4 * i : 4 * i + 4]
            low, high = (low, high) if filled else (np.inf, -np.inf)
            count = cache(partial(distinct, value))
            found.append(Spread(int(filled), int(total - filled), low, high, not fractions, count))
    return found


class Search:
    """Finds one column's bins without sorting it.

    The numbers are known as ordered runs: a count, a least and a greatest. Each pass cuts the runs
    that matter on a finer grid, until each of those is a single value.
    """

    def __init__(self, value: str, spread: Spread, limit: int) -> None:
        self.value, self.spread, self.limit = value, spread, limit
        self.runs = np.array([[spread.rows, spread.low, spread.high]] * bool(spread.rows))
        self.runs = self.runs.reshape(-1, 3)
        self.cells = np.zeros(len(self.runs))  # of each run, on the latest grid
        self.grid = ""
        self.filters: list[str] = []  # together they pass the numbers of the unsettled runs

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
            scale = float(max(min(groups, CELLS) // len(chosen), 16) / (highs - lows).max())
        if self.grid:
            cells = ", ".join(f"{cell:.0f}" for cell in self.cells[chosen])
            self.filters.append(f"{self.grid} IN ({cells})")
        if counts.sum() <= groups or len(self.filters) == PASSES:
            self.grid = value
        elif 0 < (high - low) * scale < 2**38:
            inside = f"{value} BETWEEN {double(low)} AND {double(high)}"
            self.grid = f"CASE WHEN {inside} THEN {engine.cell(value, low, scale)} END"
        elif np.isfinite(high - low):
            self.grid = value
        else:  # sets the infinities aside
            tests = (f"{value} < -1e300", f"{value} <= 1e300", f"{value} > 1e300")
            self.grid = f"CASE {' '.join(f'WHEN {t} THEN {i}' for i, t in enumerate(tests))} END"
        if not self.filters:
            return self.grid
        return f"CASE WHEN {' AND '.join(reversed(self.filters))} THEN {self.grid} END"

    def answer(self, cells: Floats, runs: Floats) -> None:
        chosen = self.unsettled()
        if runs[:, 0].sum() != self.runs[chosen, 0].sum() or len(self.filters) > PASSES:
            raise Id3genError(CHANGED)
        others = np.delete(np.c_[self.runs, self.cells], chosen, axis=0)
        both = np.concatenate([others, np.c_[runs, cells]])
        both = both[both[:, 1].argsort()]
        self.runs, self.cells = both[:, :3], both[:, 3]


def settle(engine: Engine, rows: str, searches: Sequence[Search]) -> None:
    """Run searches side by side, one scan for each pass."""
    while busy := [each for each in searches if each.unsettled()]:
        groups = min(max(GROUPS // len(busy), 512), 1 << 16)
        each = {"k": [s.ask(engine, groups) for s in busy], "v": [s.value for s in busy]}
        # One whole number is a far quicker key than two, but only a grid's cells make one.
        by = "j, k" if any(s.grid == s.value for s in busy) else f"k * {len(busy)} + j"
        *keys, counts, lows, highs = map(
            numbers, engine.scan(rows, each, by, "COUNT(*), MIN(v), MAX(v)", needs="k")
        )
        views, cells = keys if keys[1:] else np.divmod(keys[0], len(busy))[::-1]
        for j, one in enumerate(busy):
            one.answer(cells[views == j], np.c_[counts, lows, highs][views == j])
