"""Placing the rows of a table in the regions where two models differ."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from id3gen.audit.axes import NEW, OLD, Atoms, Axis
from id3gen.audit.explain import value_of
from id3gen.audit.overlay import Regions, RulePair
from id3gen.model import RuleList
from id3gen.options import ReadOptions
from id3gen.predict.routing import Index, route
from id3gen.schema.conform import conform
from id3gen.sources.load import load


class Placement:
    """A table, read and routed by each of two models."""

    def __init__(
        self, old: RuleList, new: RuleList, data: Any, reading: ReadOptions | None
    ) -> None:
        sheet = load(data, reading or ReadOptions())
        self.rows: int = sheet.cells.num_rows
        self.trees = (old, new)
        self.cells = [conform(sheet, model.columns) for model in self.trees]
        self.rows_by_pair = _rows_by_pair(
            route(old, self.cells[OLD], self.rows),
            route(new, self.cells[NEW], self.rows),
            new_count=len(new.rules),
        )

    def count(self, regions: Regions, axes: Mapping[str, Axis]) -> Counter[Atoms]:
        """The rows in each region. A row's two rules mostly say which; otherwise its cells do."""
        regions_by_pair = defaultdict(list)
        for region, pairs in regions.items():
            for pair in pairs:
                if pair in self.rows_by_pair:
                    regions_by_pair[pair].append(region)
        counts: Counter[Atoms] = Counter()
        for pair, candidates in regions_by_pair.items():
            rows = self.rows_by_pair[pair]
            if len(set(candidates)) == 1:
                counts[candidates[0]] += len(rows)
            else:
                counts.update(self._region_of(row, candidates, axes) for row in rows)
        return counts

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
