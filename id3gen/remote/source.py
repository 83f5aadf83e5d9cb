"""Answering count requests by GROUP BY: one scan for each, however many parts and columns."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import count as counter
from math import inf
from typing import Any

import numpy as np

from id3gen.emit.predicates import Predicates
from id3gen.learn.counts import WEIGHT_STEP, Counts, Floats, Layout, Part, Window
from id3gen.model import Column, Condition, Id3genError, Interval, Region, narrow
from id3gen.read.conform import cells_of
from id3gen.read.table import Schema
from id3gen.remote.engine import CHANGED, Engine, numbers, texts
from id3gen.remote.fields import Field

CODED_TEXTS, CODED_NUMBERS = 32, 255  # a column with more is grouped by its values themselves

Path = tuple[Sequence[Condition], str]  # the tests that lead to some rows, and their result


class Counted:
    """A source of counts whose rows stay in an engine."""

    def __init__(
        self,
        engine: Engine,
        rows: str,
        fields: Sequence[Field],
        schema: Schema,
        layout: Layout,
        label: str,
        weighed: str | Sequence[int],
    ) -> None:
        """`weighed` is SQL for a row's weight in steps or, without weights, the rows per label."""
        steps = weighed if isinstance(weighed, str) else None
        self.engine, self.schema, self.layout = engine, schema, layout
        self.classes = len(schema.target.labels)
        self.fields = [replace(field, sql=f"x{i}") for i, field in enumerate(fields)]
        selected = [f"{label} AS y", f"{steps or 1} AS w"] + [
            f"{field.value if bins else field.sql} AS x{i}"
            for i, (field, bins) in enumerate(zip(fields, layout.bins, strict=True))
        ]
        self.rows = f"(SELECT {', '.join(selected)} FROM {rows}) AS typed"
        self.sum, self.unit = ("SUM(w)", WEIGHT_STEP) if steps else ("COUNT(*)", 1.0)
        self.codes = list(map(self._codes, range(len(fields))))
        views = list(map(self._view, range(len(fields))))
        self.views = {n: each for n, *each in zip("kvt", *views, strict=False) if any(each)}
        self.predicates = Predicates(
            replace(engine.dialect, nan=None),
            map(self._stored, range(len(fields))),
            {field.hints.name: field.sql for field in self.fields},
            typed=True,
            exact=True,
        )
        self.totals = self._totals() if steps else np.array(weighed, float)

    def _totals(self) -> Floats:
        labels, sums = map(
            numbers, self.engine.run(f"SELECT y, SUM(w) FROM {self.rows} GROUP BY y")
        )
        return np.bincount(labels.astype(int), sums * self.unit, self.classes).astype(float)

    def count(self, parts: Sequence[Part]) -> Counts:
        layout = self.layout
        route = self._route([(_path(part), str(i)) for i, part in enumerate(parts)])
        rows = f"(SELECT typed.*, {route} AS p FROM {self.rows}) AS routed WHERE p IS NOT NULL"
        once = {"s": f"p * {self.classes} + y", "w": "w"}
        owners, *keys, sums = self.engine.scan(
            rows, self.views, ", ".join(["s", *self.views]), self.sum, once
        )
        found = dict(zip(self.views, keys, strict=True))
        cells = numbers(found["k"]).astype(int)
        if len(found) > 1:
            self._decode(cells, found)
        owner, labels = np.divmod(numbers(owners).astype(int), self.classes)
        counts = self._counts(owner * layout.width + cells, labels, numbers(sums))
        reached = np.bincount(owner, numbers(sums) * self.unit, len(parts)) / len(self.fields)
        if not np.allclose(reached, [part.counts.sum() for part in parts], rtol=1e-12, atol=0):
            raise Id3genError(CHANGED)
        return counts

    def zoom(self, windows: Sequence[Window]) -> list[Counts]:
        layers: list[list[Path]] = [
            [] for _ in range(max(Counter(w.part for w in windows).values()))
        ]
        turns: Counter[Part] = (
            Counter()
        )  # a part's windows may overlap, so each goes in its own layer
        for i, (part, column, low, high) in enumerate(windows):
            name = self.schema.columns[column].name
            inside = Interval(name, -inf if low is None else low, high)
            layers[turns[part]].append(([*_path(part), inside], str(i)))
            turns[part] += 1
        routes = {f"p{n}": self._route(layer) for n, layer in enumerate(layers)}
        rows = (
            f"(SELECT typed.*, {', '.join(f'{sql} AS {p}' for p, sql in routes.items())} "
            f"FROM {self.rows}) AS routed WHERE {' OR '.join(f'{p} IS NOT NULL' for p in routes)}"
        )
        values = []
        for p, layer in zip(routes, layers, strict=True):
            asked = defaultdict(list)
            for _, number in layer:
                asked[windows[int(number)].column].append(number)
            arms = (f"WHEN {p} IN ({', '.join(some)}) THEN x{c}" for c, some in asked.items())
            values.append(f"CASE {' '.join(arms)} END")
        each, once = {"k": list(routes), "v": values}, {"y": "y", "w": "w"}
        owners, found, labels, sums = map(
            numbers, self.engine.scan(rows, each, "k, v, y", self.sum, once)
        )
        order = owners.argsort()
        bounds = owners[order].searchsorted(np.arange(len(windows) + 1))
        zoomed = []
        for window, own in zip(windows, np.split(order, bounds[1:]), strict=False):
            own = own[found[own] != window.low]
            zoomed.append(self._counts(found[own], labels[own].astype(int), sums[own]))
        return zoomed

    def _counts(self, keys: np.ndarray, labels: np.ndarray, sums: Floats) -> Counts:
        keys, position = np.unique(keys, return_inverse=True)
        table = np.bincount(labels * len(keys) + position, sums, self.classes * len(keys))
        return Counts(keys, table.reshape(self.classes, -1).astype(float) * self.unit)

    def _codes(self, i: int) -> dict[str, int]:
        """A category column's code for each text that the engine holds."""
        field, column = self.fields[i], self.schema.columns[i]
        stored = sorted(field.seen or ()) if column.kind == "category" else []
        codes = cells_of(column, list(map(field.spelt, stored)), np.arange(len(stored)))
        return dict(zip(stored, codes.tolist(), strict=True))

    def _stored(self, i: int) -> Column:
        """A column as the typed rows hold it."""
        column, spellings = self.schema.columns[i], defaultdict(list)
        for text, code in self.codes[i].items():
            spellings[code].append(text)
        variants = {value: tuple(spellings[code]) for code, value in enumerate(column.values)}
        return replace(column, variants=variants, missing=tuple(spellings[len(column.values)]))

    def _view(self, i: int) -> tuple[str, str, str]:
        """A column's cell in the layout; or its first cell, and a number or a text to decode."""
        field, bins, first = self.fields[i], self.layout.bins[i], int(self.layout.first[i])
        if bins and 0 < len(bins.edges) <= CODED_NUMBERS:
            code = self.engine.bin(field.sql, bins.edges)
            if self.schema.columns[i].has_gaps:
                code = f"CASE WHEN {field.sql} IS NULL THEN {len(bins.edges)} ELSE {code} END"
        elif bins:
            return str(-1 - i), field.sql, ""
        elif len(self.codes[i]) <= CODED_TEXTS:
            code = field.coded(self.engine, self.codes[i], len(self.schema.columns[i].values))
        else:
            return str(-1 - i), "", self.engine.text(field.sql)
        return f"{first} + {code}", "", ""

    def _decode(self, cells: np.ndarray, found: dict[str, Any]) -> None:
        for i in -1 - np.unique(cells[cells < 0]):
            own, bins = np.flatnonzero(cells == -1 - i), self.layout.bins[i]
            if bins:
                codes = bins.edges.searchsorted(numbers([found["v"][at] for at in own]))
            else:
                stored, gap = (
                    texts(found["t"][at] for at in own),
                    len(self.schema.columns[i].values),
                )
                codes = np.array([self.codes[i].get(text, gap) for text in stored])
            cells[own] = self.layout.first[i] + codes

    def _route(self, paths: Sequence[Path], level: int = 0) -> str:
        """One expression that gives each path's result. Paths share the tests that they can."""
        if len(paths) == 1 or level == self.engine.grammar.depth:
            return self._case([(_merged(tests), result) for tests, result in paths])
        shared = next(i for i in counter() if len({tests[i] for tests, _ in paths}) > 1)
        branches = defaultdict(list)
        for tests, result in paths:
            branches[tests[shared]].append((tests[shared + 1 :], result))
        # Tests from different splits of one node may overlap, and then each needs its own CASE.
        splits: list[list[Condition]] = []
        for test in branches:
            apart = (s for s in splits if all(t.column == test.column and not t & test for t in s))
            if (home := next(apart, None)) is None:
                splits.append(home := [])
            home.append(test)
        cases = [
            self._case([({t.column: t}, self._route(branches[t], level + 1)) for t in split])
            for split in splits
        ]
        result = f"COALESCE({', '.join(cases)})" if cases[1:] else cases[0]
        return self._case([(_merged(paths[0][0][:shared]), result)])

    def _case(self, arms: Sequence[tuple[Region, str]]) -> str:
        if not arms[0][0]:
            return arms[0][1]
        tests = (f"WHEN {self.predicates.region(region)} THEN {result}" for region, result in arms)
        return f"CASE {' '.join(tests)} END"


def _path(part: Part) -> list[Condition]:
    tests = []
    while part.parent is not None and part.condition is not None:
        tests.append(part.condition)
        part = part.parent
    return tests[::-1]


def _merged(tests: Sequence[Condition]) -> Region:
    return reduce(narrow, tests, {})
