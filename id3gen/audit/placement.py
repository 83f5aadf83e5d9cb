"""Placing the rows of a table in the regions where two models differ."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from id3gen.audit.column_drift import true_labels
from id3gen.audit.explain import value_of
from id3gen.audit.metrics import NEW_LABELS
from id3gen.audit.overlay import Regions, RulePair
from id3gen.model import Label, RuleList
from id3gen.model.axes import NEW, OLD, Atoms, Axis
from id3gen.options import ReadOptions
from id3gen.predict.routing import Index, route
from id3gen.schema.conform import conform
from id3gen.sources.load import load


class Placement:
    """A table, read and routed by each of two models."""

    def __init__(
        self, old: RuleList, new: RuleList, data: Any, reading: ReadOptions | None
    ) -> None:
        reading = reading or ReadOptions()
        sheet = load(data, reading)
        self.labels = new.target.labels
        self.actual = true_labels(new.target, sheet, reading)[0]
        self.rows: int = sheet.cells.num_rows
        self.trees = (old, new)
        self.cells = [conform(sheet, model.columns) for model in self.trees]
        self.rows_by_pair = _rows_by_pair(
            route(old, self.cells[OLD], self.rows),
            route(new, self.cells[NEW], self.rows),
            new_count=len(new.rules),
        )

    def outcomes(self, rows: Index) -> dict[Label, int]:
        """The true labels of some rows, as far as they have any."""
        *known, _missing, new = np.bincount(
            self.actual[rows], minlength=len(self.labels) + 2
        ).tolist()
        counts = zip((*self.labels, NEW_LABELS), (*known, new), strict=True)
        return {label: count for label, count in counts if count}

    def place(self, regions: Regions, axes: Mapping[str, Axis]) -> dict[Atoms, Index]:
        """The rows in each region. A row's two rules mostly say which; otherwise its cells do."""
        regions_by_pair = defaultdict(list)
        for region, pairs in regions.items():
            for pair in pairs:
                if pair in self.rows_by_pair:
                    regions_by_pair[pair].append(region)
        parts: dict[Atoms, list[Any]] = defaultdict(list)
        for pair, candidates in regions_by_pair.items():
            rows = self.rows_by_pair[pair]
            if len(set(candidates)) == 1:
                parts[candidates[0]].append(rows)
            else:
                for row in rows:
                    parts[self._region_of(row, candidates, axes)].append([row])
        return {region: np.concatenate(rows) for region, rows in parts.items()}

    def _region_of(self, row: int, candidates: list[Atoms], axes: Mapping[str, Axis]) -> Atoms:
        """The candidate that holds most of a row's cells, as each model reads them."""
        cells = []
        for side, model in enumerate(self.trees):
            for column in model.columns:
                value = value_of(column, self.cells[side][column.name][row])
                cells.append(axes[column.name].atoms_of_value(side, value))
        return max(candidates, key=lambda region: sum(1 for atoms in cells if region & atoms))


def _rows_by_pair(old_rules: Index, new_rules: Index, new_count: int) -> dict[RulePair, Index]:
    codes = old_rules * new_count + new_rules
    order = np.argsort(codes)
    found, starts = np.unique(codes[order], return_index=True)
    pairs = (divmod(code, new_count) for code in found.tolist())
    return dict(zip(pairs, np.split(order, starts[1:]), strict=False))
