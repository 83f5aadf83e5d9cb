"""Answering count requests by GROUP BY: one scan for each, however many parts and columns."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from id3gen.counting.histograms import (
    WEIGHT_STEP,
    Floats,
    Histogram,
    HistogramLayout,
    Ints,
    Subset,
    Window,
    gathered,
)
from id3gen.counting.sql_cells import Coding, Packs, positions
from id3gen.counting.sql_routes import Path, route, tests_of
from id3gen.engines.predicates import Predicates
from id3gen.engines.scans import CHANGED, Engine, numbers
from id3gen.errors import Id3genError
from id3gen.model import Interval
from id3gen.schema.sql_fields import Field
from id3gen.schema.table import Schema

PACKED_GROUPS = 1 << 15  # per pack; an engine's hash table slows down past about this many
ROWS_PER_GROUP = 100


class SqlSource:
    """A source of counts whose rows stay in an engine."""

    def __init__(
        self,
        engine: Engine,
        rows: str,
        fields: Sequence[Field],
        schema: Schema,
        layout: HistogramLayout,
        label: str,
        weighed: str | Sequence[int],
    ) -> None:
        """`weighed` is SQL for a row's weight in steps or, without weights, the rows per label."""
        self.engine, self.schema, self.layout = engine, schema, layout
        self.classes = len(schema.target.labels)
        described = enumerate(zip(fields, schema.columns, layout.bins, strict=True))
        self.codings = [Coding(engine, f"x{i}", *facts) for i, facts in described]
        self.predicates = Predicates(
            replace(engine.dialect, nan=None),  # the typed rows have NULL for it
            (coding.as_stored() for coding in self.codings),
            {coding.column.name: coding.name for coding in self.codings},
            typed=True,
            exact=True,
        )
        steps = weighed if isinstance(weighed, str) else None
        values = "".join(f", {coding.value} AS {coding.name}" for coding in self.codings)
        self.rows = f"(SELECT {label} AS y, {steps or 1} AS w{values} FROM {rows}) AS typed"
        self.sum, self.unit = ("SUM(w)", WEIGHT_STEP) if steps else ("COUNT(*)", 1.0)
        self.totals = self._weights() if steps else np.array(weighed, float)

    def histograms(self, parts: Sequence[Subset]) -> Histogram:
        expected = np.array([part.counts.sum() for part in parts])
        groups = self.schema.rows * expected.sum() / self.totals.sum() / ROWS_PER_GROUP
        packs = Packs(self.codings, min(groups, PACKED_GROUPS) / len(parts) / self.classes)
        rows = self._routed([[(tests_of(part), i) for i, part in enumerate(parts)]])
        owner = self.engine.grammar.long.format(f"p0 * {self.classes} + y")
        views, once = packs.views(), {"s": f"{owner} * {packs.width}", "w": "w"}
        by = ", ".join(["s + k", *list(views)[1:]])  # one whole number is the quickest key
        result = dict(
            zip([*views, "w"], self.engine.scan(rows, views, by, self.sum, once), strict=True)
        )
        owners, keys = np.divmod(np.asarray(result["k"], np.int64), packs.width)
        (owners, labels), sums = np.divmod(owners, self.classes), numbers(result["w"])
        reached = np.bincount(owners, sums, len(parts)) * self.unit / len(packs.packs)
        if not np.allclose(reached, expected, rtol=1e-12, atol=0):
            raise Id3genError(CHANGED)
        found = [(at, self.layout.first[i] + cells) for i, at, cells in packs.unpack(keys, result)]
        at, cells = map(np.concatenate, zip(*found, strict=True))
        return self._counts(owners[at] * self.layout.width + cells, labels[at], sums[at])

    def value_histograms(self, windows: Sequence[Window]) -> list[Histogram]:
        # A part's windows may overlap, so its first, second, … are routed apart.
        layers: dict[int, list[Path]] = defaultdict(list)
        turns: Counter[Subset] = Counter()
        for i, (part, column, low, high) in enumerate(windows):
            inside = Interval(self.schema.columns[column].name, -inf if low is None else low, high)
            layers[turns[part]].append(([*tests_of(part), inside], i))
            turns[part] += 1
        views = {
            "k": [f"p{n}" for n in layers],
            "v": [self._value(f"p{n}", paths, windows) for n, paths in layers.items()],
        }
        rows, once = self._routed(list(layers.values())), {"y": "y", "w": "w"}
        needs = "k" if len(layers) > 1 else "j"  # an idle test would route each row again
        result = self.engine.scan(rows, views, "k, v, y", self.sum, once, needs=needs)
        owners, labels = (np.asarray(column, int) for column in result[::2])
        values, sums = map(numbers, result[1::2])
        runs = zip(windows, positions(owners, range(len(windows))), strict=True)
        above = (at[values[at] != window.low] for window, at in runs)  # SQL has no > -inf
        return [self._counts(values[at], labels[at], sums[at]) for at in above]

    def _value(self, number: str, paths: Sequence[Path], windows: Sequence[Window]) -> str:
        """A row's value in the column of the window that it lies in."""
        asked = defaultdict(list)
        for _, i in paths:
            asked[self.codings[windows[i].column].name].append(str(i))
        arms = (f"WHEN {number} IN ({', '.join(some)}) THEN {name}" for name, some in asked.items())
        return f"CASE {' '.join(arms)} END"

    def _routed(self, layers: Sequence[Sequence[Path]]) -> str:
        """The rows that lie on some path, with the path's number in each layer as p0, p1, …."""
        routes = (route(paths, self.predicates, self.engine.grammar.depth) for paths in layers)
        added = ", ".join(f"{sql} AS p{n}" for n, sql in enumerate(routes))
        reached = " OR ".join(f"p{n} IS NOT NULL" for n in range(len(layers)))
        return f"(SELECT typed.*, {added} FROM {self.rows}) AS routed WHERE {reached}"

    def _weights(self) -> Floats:
        labels, sums = self.engine.run(f"SELECT y, SUM(w) FROM {self.rows} GROUP BY y")
        steps = np.bincount(np.asarray(labels, int), numbers(sums), self.classes)
        return np.asarray(steps * self.unit, float)

    def _counts(self, keys: NDArray[Any], labels: Ints, sums: Floats) -> Histogram:
        return gathered(keys, labels, sums * self.unit, self.classes)
