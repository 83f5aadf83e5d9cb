"""Answering count requests by GROUP BY: one scan for each, however many parts and columns."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import inf, prod
from typing import Any

import numpy as np

from id3gen.emit.predicates import Predicates
from id3gen.learn.counts import WEIGHT_STEP, Counts, Floats, Ints, Layout, Part, Window
from id3gen.model import Column, Id3genError, Interval
from id3gen.read.conform import cells_of
from id3gen.read.table import Schema
from id3gen.remote.engine import CHANGED, Engine, numbers, texts
from id3gen.remote.fields import Field
from id3gen.remote.routes import Path, route, tests_of

CODED_TEXTS, CODED_NUMBERS = 32, 255  # a column with more is grouped by its values themselves

PACKED_GROUPS = 1 << 15  # per pack; an engine's hash table slows down past about this many
ROWS_PER_GROUP = 100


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
        self.cells = list(map(self._cell, range(len(fields))))
        self.sizes = [
            int(n) if cell else 1
            for n, cell in zip(layout.gap + 1 - layout.first, self.cells, strict=True)
        ]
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
        packs = self._packs(parts)
        starts = np.cumsum([0, *(prod(self.sizes[i] for i in pack) for pack in packs)])
        routed = self._route([(tests_of(part), i) for i, part in enumerate(parts)])
        rows = f"(SELECT typed.*, {routed} AS p FROM {self.rows}) AS routed WHERE p IS NOT NULL"
        each = {
            "k": [f"{at} + {self._packed(pack)}" for at, pack in zip(starts, packs, strict=False)]
        }
        for name, kind in (("v", "number"), ("t", "category")):
            if any(values := [self._uncoded(pack[0], kind) for pack in packs]):
                each[name] = values
        owner = self.engine.grammar.long.format(f"p * {self.classes} + y")
        once, by = {"s": f"{owner} * {starts[-1]}", "w": "w"}, ", ".join(["s + k", *list(each)[1:]])
        *found, sums = self.engine.scan(rows, each, by, self.sum, once)
        result, sums = dict(zip(each, found, strict=True)), numbers(sums)
        owners, keys = np.divmod(np.asarray(result["k"], np.int64), starts[-1])
        owners, labels = np.divmod(owners, self.classes)
        reached = np.bincount(owners, sums * self.unit, len(parts)) / len(packs)
        if not np.allclose(reached, [part.counts.sum() for part in parts], rtol=1e-12, atol=0):
            raise Id3genError(CHANGED)
        order = keys.argsort()
        records, cells = [], []
        for pack, start, own in zip(
            packs, starts, np.split(order, keys[order].searchsorted(starts[1:])), strict=False
        ):
            unpacked = np.unravel_index(keys[own] - start, [self.sizes[i] for i in pack])
            for i, codes in zip(pack, unpacked, strict=True):
                records.append(own)
                cells.append(
                    self.layout.first[i]
                    + (codes if self.cells[i] else self._decoded(i, result, own))
                )
        at = np.concatenate(records)
        return self._counts(
            owners[at] * self.layout.width + np.concatenate(cells), labels[at], sums[at]
        )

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
            layers[turns[part]].append(([*tests_of(part), inside], i))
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
                asked[windows[number].column].append(str(number))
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

    def _cell(self, i: int) -> str:
        """SQL for a column's bin or code. Empty for one that is grouped by its values."""
        field, column, bins = self.fields[i], self.schema.columns[i], self.layout.bins[i]
        if not bins:
            few = len(self.codes[i]) <= CODED_TEXTS
            return field.coded(self.engine, self.codes[i], len(column.values)) if few else ""
        if not 0 < len(bins.edges) <= CODED_NUMBERS:
            return ""
        code = self.engine.bin(field.sql, bins.edges)
        gap = f"CASE WHEN {field.sql} IS NULL THEN {len(bins.edges)} ELSE {code} END"
        return gap if column.has_gaps else code

    def _uncoded(self, i: int, kind: str) -> str:
        if self.cells[i] or self.schema.columns[i].kind != kind:
            return ""
        return self.fields[i].sql if kind == "number" else self.engine.text(self.fields[i].sql)

    def _decoded(self, i: int, result: dict[str, Any], records: Ints) -> Ints:
        if bins := self.layout.bins[i]:
            return bins.edges.searchsorted(numbers([result["v"][at] for at in records]))
        stored, gap = texts(result["t"][at] for at in records), len(self.schema.columns[i].values)
        return np.array([self.codes[i].get(text, gap) for text in stored], int)

    def _packs(self, parts: Sequence[Part]) -> list[list[int]]:
        """Columns to group by together. An engine's work goes by packs, and summing is cheap."""
        rows = self.schema.rows * sum(part.counts.sum() for part in parts) / self.totals.sum()
        most = min(rows / ROWS_PER_GROUP, PACKED_GROUPS) / len(parts) / self.classes
        packs, size = [[i] for i, cell in enumerate(self.cells) if not cell], inf
        for cells, i in sorted((n, i) for i, n in enumerate(self.sizes) if self.cells[i]):
            if (size := size * cells) > most:
                packs.append([])
                size = cells
            packs[-1].append(i)
        return packs

    def _packed(self, pack: Sequence[int]) -> str:
        strides = (prod(self.sizes[i] for i in pack[at + 1 :]) for at in range(len(pack)))
        terms = (f"({self.cells[i] or 0}) * {n}" for i, n in zip(pack, strides, strict=True))
        return " + ".join(terms)

    def _route(self, paths: Sequence[Path]) -> str:
        return route(paths, self.predicates, self.engine.grammar.depth)
