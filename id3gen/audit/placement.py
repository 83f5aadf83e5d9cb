"""Placing the rows of a table in the regions where two models differ."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from id3gen.audit.explain import value_of
from id3gen.audit.labels import true_labels, with_labels
from id3gen.audit.metrics import NEW_LABELS, total_by
from id3gen.audit.overlay import Area, RulePair
from id3gen.audit.sample import read_weights
from id3gen.model import Label, RuleList
from id3gen.model.axes import NEW, OLD, Atoms, Axis
from id3gen.options import ReadOptions
from id3gen.predict.routing import Index, route
from id3gen.schema.conform import conform
from id3gen.sources.load import load


class Placement:
    """A table, read and routed by each of two models. Its rows count as they do in an audit."""

    def __init__(
        self, old: RuleList, new: RuleList, data: Any, reading: ReadOptions | None
    ) -> None:
        reading = reading or ReadOptions()
        sheet = load(data, reading)
        knowing = max(new, old, key=lambda model: len(model.target.labels))
        target = with_labels(knowing, sheet, reading).target
        self.labels = target.labels
        self.actual = true_labels(target, sheet, reading)
        size = sheet.cells.num_rows
        self.weights, self.notes = read_weights(new if new.has_evidence else old, sheet)
        self.rows: float = self.weights.sum().item()
        self.models = (old, new)
        self.cells = [conform(sheet, model.columns) for model in self.models]
        self.rows_by_pair = _rows_by_pair(
            route(old, self.cells[OLD], size),
            route(new, self.cells[NEW], size),
            new_count=len(new.rules),
        )

    def count(self, rows: Index) -> float:
        count: float = self.weights[rows].sum().item()
        return count

    def outcomes(self, rows: Index) -> dict[Label, float]:
        """The true labels of some rows, as far as they have any."""
        totals = total_by(self.actual[rows], self.weights[rows], len(self.labels) + 2)
        *known, _missing, new = totals.tolist()
        counts = zip((*self.labels, NEW_LABELS), (*known, new), strict=True)
        return {label: count for label, count in counts if count}

    def place(self, areas: Sequence[Area], axes: Mapping[str, Axis]) -> dict[int, Index]:
        """The rows in each area. A row's two rules mostly say which; otherwise its cells do."""
        areas_by_pair: dict[RulePair, dict[Atoms, int]] = defaultdict(dict)
        for at, area in enumerate(areas):
            for pair in area.pairs:
                if pair in self.rows_by_pair:
                    areas_by_pair[pair][area.region] = at
        parts: dict[int, list[Any]] = defaultdict(list)
        for pair, candidates in areas_by_pair.items():
            rows, regions = self.rows_by_pair[pair], list(candidates)
            if len(regions) == 1:
                parts[candidates[regions[0]]].append(rows)
            else:
                for row in rows:
                    parts[candidates[self._region_of(row, regions, axes)]].append([row])
        return {at: np.concatenate(rows) for at, rows in parts.items()}

    def _region_of(self, row: int, candidates: list[Atoms], axes: Mapping[str, Axis]) -> Atoms:
        """The candidate that holds most of a row's cells, as each model reads them."""
        cells = []
        for side, model in enumerate(self.models):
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
