"""Finding the bins of number columns in SQL, without sorting them.

A column's numbers are known as ordered runs, each with a count, a least and a greatest number.
Each pass cuts the runs that hold an edge on a finer grid, until each of those is a single value.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from id3gen.counting.bins import Bins, edge_ranks
from id3gen.counting.histograms import Floats, Ints
from id3gen.engines.scans import CHANGED, Engine, double, numbers
from id3gen.errors import Id3genError
from id3gen.schema.profile import NumberSummary
from id3gen.schema.sql_scans import one_row

GROUPS = 1 << 19  # about the most that one pass returns
GRID_CELLS = 1 << 13  # more would slow the engine's hash table
PASSES = 6  # on ever finer grids, before the values themselves are fetched
RUN = np.dtype([("rows", float), ("low", float), ("high", float), ("grid_cell", float)])


def find_bins(
    engine: Engine,
    rows: str,
    columns: Sequence[tuple[str, NumberSummary]],
    limit: int,
    count: str | None = None,
) -> list[Bins]:
    """The bins of some columns, given the SQL and summary of each. A pass is one scan for all.

    `count` is SQL for how many rows a line stands for.
    """
    if count and columns:
        sums = ", ".join(f"SUM(CASE WHEN {v} IS NULL THEN 0 ELSE {count} END)" for v, _ in columns)
        present = zip(columns, one_row(engine, sums, rows), strict=True)
        columns = [(value, replace(summary, rows=int(n))) for (value, summary), n in present]
    searches = [EdgeSearch.start(value, summary, limit) for value, summary in columns]
    while busy := [i for i, search in enumerate(searches) if len(search.unsettled())]:
        refined = _refine(engine, rows, [searches[i] for i in busy], count)
        for i, search in zip(busy, refined, strict=True):
            searches[i] = search
    return [search.bins() for search in searches]


@dataclass(frozen=True)
class EdgeSearch:
    """What is known of one column's numbers so far."""

    value: str
    summary: NumberSummary
    limit: int
    runs: np.ndarray  # of RUN, ascending
    grid: str | None = None  # SQL for a number's cell on the latest grid
    filters: tuple[str, ...] = ()  # together they pass the numbers that the latest grid cuts

    @classmethod
    def start(cls, value: str, summary: NumberSummary, limit: int) -> "EdgeSearch":
        runs = [(summary.rows, summary.low, summary.high, 0)] if summary.rows else []
        return cls(value, summary, limit, np.array(runs, RUN))

    def unsettled(self) -> Ints:
        """The runs that hold an edge and more than one value."""
        wanted = self._runs_with_edges()
        return wanted[self.runs["low"][wanted] < self.runs["high"][wanted]]

    def bins(self) -> Bins:
        lowest = self.summary.low if self.summary.rows else 0.0
        return Bins(self.runs["high"][self._runs_with_edges()], lowest, self._may_be_exact())

    def with_finer_grid(self, engine: Engine, groups: int) -> "EdgeSearch":
        """Choose a grid that cuts the unsettled runs into about so many groups."""
        runs, filters = self.runs[self.unsettled()], self.filters
        if self.grid is not None:
            cells = ", ".join(f"{cell:.0f}" for cell in runs["grid_cell"])
            filters = (f"{self.grid} IN ({cells})", *filters)
        if runs["rows"].sum() <= groups or len(filters) == PASSES:
            return replace(self, grid=self.value, filters=filters)
        return replace(self, grid=_grid(engine, self.value, runs, groups), filters=filters)

    def key(self) -> str:
        """SQL for the grid cell of a number in an unsettled run, and NULL for any other."""
        assert self.grid is not None
        if not self.filters:
            return self.grid
        return f"CASE WHEN {' AND '.join(self.filters)} THEN {self.grid} END"

    def with_runs(self, finer: np.ndarray) -> "EdgeSearch":
        """Replace the unsettled runs by those that the grid cut them into."""
        unsettled = self.unsettled()
        if finer["rows"].sum() != self.runs["rows"][unsettled].sum() or len(self.filters) > PASSES:
            raise Id3genError(CHANGED)
        runs = np.concatenate([np.delete(self.runs, unsettled), finer])
        return replace(self, runs=runs[runs["low"].argsort()])

    def _may_be_exact(self) -> bool:
        """Whether the distinct values may yet be few enough for each to be an edge."""
        at_least = len(self.runs) + np.count_nonzero(self.runs["low"] < self.runs["high"])
        return bool(at_least <= self.limit)

    def _runs_with_edges(self) -> Ints:
        if self._may_be_exact():
            return np.arange(len(self.runs))
        return np.unique(self.runs["rows"].cumsum().searchsorted(edge_ranks(self.summary.rows)))


def _grid(engine: Engine, value: str, runs: np.ndarray, groups: int) -> str:
    low, high = float(runs["low"][0]), float(runs["high"][-1])
    cells_per_run = max(min(groups, GRID_CELLS) // len(runs), 16)
    with np.errstate(all="ignore"):
        scale = float(cells_per_run / (runs["high"] - runs["low"]).max())
    if 0 < (high - low) * scale < 2**38:
        inside = f"{value} BETWEEN {double(low)} AND {double(high)}"
        return f"CASE WHEN {inside} THEN {engine.cell(value, low, scale)} END"
    if np.isfinite(high - low):
        return value
    # No grid spans an infinite range, so this pass only sets the infinities aside.
    return (
        f"CASE WHEN {value} < -1e300 THEN 0 WHEN {value} <= 1e300 THEN 1 "
        f"WHEN {value} > 1e300 THEN 2 END"
    )


def _refine(
    engine: Engine, rows: str, searches: Sequence[EdgeSearch], count: str | None
) -> list[EdgeSearch]:
    """Make one pass for several searches."""
    groups = min(max(GROUPS // len(searches), 512), 1 << 16)
    searches = [search.with_finer_grid(engine, groups) for search in searches]
    asked = {"k": [s.key() for s in searches], "v": [s.value for s in searches]}

    def scan(by: str) -> list[Floats]:
        size, once = ("SUM(w)", {"w": count}) if count else ("COUNT(*)", None)
        result = engine.scan(rows, asked, by, f"{size}, MIN(v), MAX(v)", once, needs="k")
        return [numbers(column) for column in result]

    # One whole number is a far quicker key than two, but only a grid's cells make one.
    if any(search.grid == search.value for search in searches):
        owners, cells, counts, lows, highs = scan("j, k")
    else:
        keys, counts, lows, highs = scan(f"k * {len(searches)} + j")
        cells, owners = np.divmod(keys, len(searches))
    runs = np.empty(len(counts), RUN)
    runs["rows"], runs["low"], runs["high"], runs["grid_cell"] = counts, lows, highs, cells
    return [search.with_runs(runs[owners == j]) for j, search in enumerate(searches)]
