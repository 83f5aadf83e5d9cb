"""Histograms by GROUP BY: one scan for each request, however many subsets and columns it has."""

import copy
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from id3gen.counting.bins import bin_limit
from id3gen.counting.histograms import (
    Floats,
    Histogram,
    HistogramLayout,
    Ints,
    Repeats,
    Subset,
    Window,
    histogram_of,
)
from id3gen.counting.packing import key_count
from id3gen.counting.sql_bins import find_bins
from id3gen.counting.sql_cells import Grouping, pack_groupings, pack_views, positions, unpack_groups
from id3gen.counting.sql_folds import expanded, with_folds
from id3gen.counting.sql_lookups import lookups_for
from id3gen.counting.sql_routes import NumberedPath, conditions_of, route
from id3gen.engines.predicates import Predicates
from id3gen.engines.scans import CHANGED, Engine, numbers
from id3gen.errors import Id3genError
from id3gen.model import Condition, Interval, Values
from id3gen.options import ReadOptions
from id3gen.schema.profile import Labels
from id3gen.schema.reader import DecidedTable, PairCounts, decide_table, split_labels
from id3gen.schema.sql_column import SqlColumn
from id3gen.schema.sql_profile import SqlProfile, label_sql
from id3gen.schema.sql_scans import one_row
from id3gen.schema.weights import WEIGHT_STEP, WeightsByLabel
from id3gen.sources.database import Relation

PACKED_GROUPS = 1 << 15  # per pack; an engine's hash table slows down past about this many
ROWS_PER_GROUP = 100  # with fewer, fetching a pack's groups costs more than packing saves


def open_table(
    engine: Engine, relation: Relation, reading: ReadOptions, classic: bool
) -> "SqlSource":
    """Read a table where it is, and find its bins."""
    table = decide_table(SqlProfile.of(engine, relation, reading), reading)
    layout = _layout(engine, table, bin_limit(table.schema.rows, classic))
    return SqlSource(
        engine, split_labels(table, _pair_counts(engine, table, layout)), layout, classic
    )


class SqlSource:
    """A source of histograms whose rows stay in an engine.

    Its queries read the typed rows: a label's position `y`, a weight `w`, and columns x0, x1, ….
    """

    def __init__(
        self,
        engine: Engine,
        table: DecidedTable[SqlColumn],
        layout: HistogramLayout,
        classic: bool = False,
    ) -> None:
        self.engine, self.schema, self.layout = engine, table.schema, layout
        self.classes = max(table.labels.index.values()) + 1
        self.groupings = _groupings(engine, table, layout)
        self.predicates = Predicates(
            replace(engine.dialect, nan=None),  # the typed rows have NULL for it
            (grouping.as_stored() for grouping in self.groupings),
            {grouping.column.name: grouping.name for grouping in self.groupings},
            typed=True,
            exact=True,
        )
        self.label_weights, self.unit = np.ones(self.classes), 1.0
        self.sum, weight = ("SUM(w)", table.weight.number) if table.weight else ("COUNT(*)", "1")
        self.rows = _typed_rows(engine, table, weight, self.groupings)
        if table.weight and not self.schema.counted:
            scale = WeightsByLabel.in_sql(engine, self.rows, self.classes).scale(classic)
            # Over the typed rows, since a label's SQL would be repeated for every other label.
            steps = scale.steps_in_sql(engine, "w", "y")
            kept = ", ".join(["y", f"{steps} AS w", *(g.name for g in self.groupings)])
            self.rows = f"(SELECT {kept} FROM {self.rows}) AS typed"
            self.label_weights, self.unit = scale.label_weights, WEIGHT_STEP
        if table.weight:
            labels, sums = engine.run(f"SELECT y, SUM(w) FROM {self.rows} GROUP BY y")
        else:
            labels = [table.labels.index[text] for text in table.target_counts]
            sums = list(table.target_counts.values())
        units = np.bincount(np.asarray(labels, int), numbers(sums), self.classes)
        self.totals: Floats = np.asarray(units * self.unit, float)

    def histograms(self, subsets: Sequence[Subset]) -> Histogram:
        expected = np.array([subset.counts.sum() for subset in subsets])
        rows_asked = self.schema.rows * expected.sum() / self.totals.sum()
        groups = min(rows_asked / ROWS_PER_GROUP, PACKED_GROUPS)
        packs = pack_groupings(self.groupings, groups / len(subsets) / self.classes)
        result = self._scan(subsets, pack_views(self.groupings, packs), key_count(packs))
        owners, keys = np.divmod(np.asarray(result["k"], np.int64), key_count(packs))
        owners, labels = np.divmod(owners, self.classes)
        sums = numbers(result["w"])
        reached = np.bincount(owners, sums, len(subsets)) * self.unit / len(packs)
        if not np.allclose(reached, expected, rtol=1e-12, atol=0):
            raise Id3genError(CHANGED)
        found = [
            (at, self.layout.first[column] + cells)
            for column, at, cells in unpack_groups(self.groupings, packs, keys, result)
        ]
        at, cells = map(np.concatenate, zip(*found, strict=True))
        return self._histogram(owners[at] * self.layout.width + cells, labels[at], sums[at])

    def value_histograms(self, windows: Sequence[Window]) -> list[Histogram]:
        layers = self._layers(windows)
        views = {
            "k": [f"p{n}" for n in range(len(layers))],
            "v": [self._value(f"p{n}", paths, windows) for n, paths in enumerate(layers)],
        }
        needs = "k" if len(layers) > 1 else "j"  # an idle test would route each row again
        owners, values, labels, sums = self.engine.scan(
            self._routed(layers), views, "k, v, y", self.sum, {"y": "y", "w": "w"}, needs=needs
        )
        owners, labels = np.asarray(owners, int), np.asarray(labels, int)
        values, sums = numbers(values), numbers(sums)
        histograms = []
        for window, groups in zip(windows, positions(owners, range(len(windows))), strict=True):
            above = groups[values[groups] != window.low]  # SQL has no > -inf
            histograms.append(self._histogram(values[above], labels[above], sums[above]))
        return histograms

    def counts(self, subsets: Sequence[Subset]) -> Floats:
        paths = [NumberedPath(conditions_of(subset), i) for i, subset in enumerate(subsets)]
        owners, labels, sums = self.engine.run(
            f"SELECT p0, y, {self.sum} FROM {self._routed([paths])} GROUP BY p0, y"
        )
        counts = np.zeros((len(subsets), self.classes))
        counts[np.asarray(owners, int), np.asarray(labels, int)] = numbers(sums) * self.unit
        return counts

    def repeats(self, subset: Subset, columns: Sequence[int], by_label: bool) -> Repeats:
        alike = [self._exact(column) for column in columns]
        if by_label:
            alike.append("y")
        size = self.engine.dialect.double.format(c="SUM(w)" if self.schema.counted else "COUNT(*)")
        rows = self._routed([[NumberedPath(conditions_of(subset), 0)]])
        groups = f"(SELECT {size} AS n FROM {rows} GROUP BY {', '.join(alike)}) AS alike"
        return Repeats(*one_row(self.engine, "SUM(n), COUNT(*), SUM(n * (n - 1)) / 2", groups))

    def folds(
        self, folds: int, together: bool, by: Sequence[int] | None = None
    ) -> Iterator[tuple["SqlSource", "SqlSource"]]:
        rows = self.rows
        if self.schema.counted and not together:
            rows = expanded(self.engine, rows, [grouping.name for grouping in self.groupings])
        cells = [self._exact(column) for column in by or range(len(self.groupings))]
        dealt = with_folds(self.engine, rows, cells, folds, together)
        for k in range(folds):
            yield self._among(f"{dealt} WHERE f <> {k}"), self._among(f"{dealt} WHERE f = {k}")

    def _among(self, rows: str) -> "SqlSource":
        """A source of only some of the typed rows."""
        source = copy.copy(self)
        source.rows = f"(SELECT * FROM {rows}) AS typed"
        labels, sums, lines = self.engine.run(
            f"SELECT y, {self.sum}, COUNT(*) FROM {source.rows} GROUP BY y"
        )
        units = np.bincount(np.asarray(labels, int), numbers(sums), self.classes)
        source.totals = np.asarray(units * self.unit, float)
        size = numbers(sums if self.schema.counted else lines).sum()
        source.schema = replace(self.schema, rows=int(size))
        return source

    def _exact(self, column: int) -> str:
        """SQL that is equal for two rows only if they have one value in a column."""
        grouping = self.groupings[column]
        return grouping.name if grouping.bins else grouping.sql

    def _scan(
        self, subsets: Sequence[Subset], views: dict[str, list[str]], keys: int
    ) -> dict[str, Any]:
        """Sum the weight `w` by the views. The result's `k` also holds the subset and the label."""
        paths = [NumberedPath(conditions_of(subset), i) for i, subset in enumerate(subsets)]
        owner = self.engine.grammar.long.format(f"p0 * {self.classes} + y")
        once = {"s": f"{owner} * {keys}", "w": "w"}
        by = ", ".join(["s + k", *list(views)[1:]])  # one whole number is the quickest key
        result = self.engine.scan(self._routed([paths]), views, by, self.sum, once)
        return dict(zip([*views, "w"], result, strict=True))

    def _layers(self, windows: Sequence[Window]) -> list[list[NumberedPath]]:
        """A subset's windows may overlap, so its first, second, … are routed in separate layers."""
        layers: dict[int, list[NumberedPath]] = defaultdict(list)
        earlier: Counter[Subset] = Counter()
        for i, (subset, column, low, high) in enumerate(windows):
            inside = Interval(self.schema.columns[column].name, -inf if low is None else low, high)
            layers[earlier[subset]].append(NumberedPath([*conditions_of(subset), inside], i))
            earlier[subset] += 1
        return list(layers.values())

    def _value(self, number: str, paths: Sequence[NumberedPath], windows: Sequence[Window]) -> str:
        """SQL for a row's value in the column of the window that it lies in."""
        asked = defaultdict(list)
        for path in paths:
            asked[self.groupings[windows[path.number].column].name].append(str(path.number))
        arms = (f"WHEN {number} IN ({', '.join(some)}) THEN {name}" for name, some in asked.items())
        return f"CASE {' '.join(arms)} END"

    def _routed(self, layers: Sequence[Sequence[NumberedPath]]) -> str:
        """The rows that lie on some path, with the path's number in each layer as p0, p1, …."""
        conditions = (test for paths in layers for path in paths for test in path.conditions)
        lookups = lookups_for(conditions, self.groupings, self.engine.grammar)

        def sql_of(condition: Condition) -> str:
            if isinstance(condition, Values) and condition.column in lookups:
                return lookups[condition.column].test(condition)
            return self.predicates.condition(condition)

        joins = "".join(lookup.join(self.engine) for lookup in lookups.values())
        routes = (route(paths, sql_of, self.engine.grammar.depth) for paths in layers)
        added = ", ".join(f"{sql} AS p{n}" for n, sql in enumerate(routes))
        reached = " OR ".join(f"p{n} IS NOT NULL" for n in range(len(layers)))
        return f"(SELECT typed.*, {added} FROM {self.rows}{joins}) AS routed WHERE {reached}"

    def _histogram(self, keys: NDArray[Any], labels: Ints, sums: Floats) -> Histogram:
        return histogram_of(keys, labels, sums * self.unit, self.classes)


def _layout(engine: Engine, table: DecidedTable[SqlColumn], limit: int) -> HistogramLayout:
    numeric = {i: (c.number, c.summary) for i, c in enumerate(table.columns) if c.summary}
    count = table.weight.number if table.weight and table.schema.counted else None
    found = find_bins(engine, table.labels.target.rows, list(numeric.values()), limit, count)
    bins = dict(zip(numeric, found, strict=True))
    return HistogramLayout(table.schema.columns, [bins.get(i) for i in range(len(table.columns))])


def _groupings(
    engine: Engine, table: DecidedTable[SqlColumn], layout: HistogramLayout
) -> list[Grouping]:
    groupings = []
    for i, (column, stored) in enumerate(zip(layout.columns, table.columns, strict=True)):
        if bins := layout.bins[i]:
            groupings.append(Grouping.of_numbers(engine, f"x{i}", column, stored, bins))
        else:
            groupings.append(Grouping.of_categories(engine, f"x{i}", column, stored))
    return groupings


def _typed_rows(
    engine: Engine, table: DecidedTable[SqlColumn], weight: str, groupings: Sequence[Grouping]
) -> str:
    rows = table.labels.target.rows
    values = "".join(f", {grouping.value} AS {grouping.name}" for grouping in groupings)
    label = label_sql(engine, table.labels)
    return f"(SELECT {label} AS y, {weight} AS w{values} FROM {rows}) AS typed"


def _pair_counts(
    engine: Engine, table: DecidedTable[SqlColumn], layout: HistogramLayout
) -> PairCounts:
    """One scan answers for all pairs, by taking each of the target's texts for a label."""
    index = {text: i for i, text in enumerate(table.target_counts)}

    @cache
    def by_column() -> list[Histogram]:
        count = table.weight if table.schema.counted else None
        by_text = replace(table, labels=Labels(table.labels.target, index), weight=count)
        source = SqlSource(engine, by_text, layout)
        histogram = source.histograms([Subset(source.totals)])
        return [layout.of_column(histogram, i) for i in range(len(layout.columns))]

    return lambda one, other: (own.of_labels([index[one], index[other]]) for own in by_column())
