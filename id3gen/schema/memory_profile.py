"""The profile of a table in memory, and reading such a table for training."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from id3gen.errors import Id3genError
from id3gen.model import Column
from id3gen.model.cells import fold, parse_number, text_of
from id3gen.options import ReadOptions
from id3gen.schema.conform import cells_of, first_row, rows_holding
from id3gen.schema.kinds import are_too_many
from id3gen.schema.profile import (
    ColumnSpec,
    FoundRows,
    Labels,
    NumberSummary,
    PlainNumbers,
    Selection,
    TextCounts,
    WeightCounts,
)
from id3gen.schema.reader import DecidedTable, decide_table, split_labels
from id3gen.schema.rows import NO_ROWS
from id3gen.schema.spellings import version_pairs
from id3gen.schema.table import Cells, Table
from id3gen.sources.arrow import (
    count_codes,
    doubles,
    encode,
    is_numeric,
    is_text,
    map_on_threads,
    recode,
    to_arrow,
)
from id3gen.sources.limits import NUMERIC_CLASSES
from id3gen.sources.load import load
from id3gen.sources.numbers import read_numbers
from id3gen.sources.sheet import Sheet

FIRST_ROWS = 60_000  # enough to show that a column of IDs has too many values


def read_table(data: Any, reading: ReadOptions) -> Table:
    """Read a file, DataFrame or rows for training. The result does not depend on row order."""
    sheet = load(data, reading, to_learn=True)
    if not sheet.cells.num_rows:
        raise Id3genError(NO_ROWS)
    table = decide_sheet(sheet, reading)
    cells = tuple(column.cells for column in table.columns)
    weights = table.weight.cells if table.weight else None
    return Table(table.schema, cells, _label_codes(table.labels), weights)


def decide_sheet(sheet: Sheet, reading: ReadOptions) -> "DecidedTable[MemoryColumn]":
    table = decide_table(MemoryProfile(sheet), reading)
    return split_labels(table, partial(_pair_counts, table))


@dataclass(frozen=True)
class MemoryColumn:
    """A column's values or, until it is converted, each row's index into its distinct texts."""

    cells: Cells
    texts: Sequence[str] = ()

    @classmethod
    def encoded(cls, column: pa.ChunkedArray) -> "MemoryColumn":
        texts, codes = encode(column)
        # The codes of all columns are held at once, so they are made as narrow as they can be.
        return cls(codes.astype(np.min_scalar_type(len(texts)), copy=False), texts)

    def counts(self, repeats: Cells | None = None) -> dict[str, int]:
        if repeats is None:
            counts = count_codes(self.cells, len(self.texts))
        else:
            counts = np.bincount(self.cells, repeats, len(self.texts))
        return {text: int(n) for text, n in zip(self.texts, counts.tolist(), strict=True) if n}

    def holds(self, texts: Collection[str]) -> NDArray[np.bool_]:
        return rows_holding(self.texts, self.cells, texts)

    def take(self, rows: NDArray[Any]) -> "MemoryColumn":
        return replace(self, cells=self.cells[rows])


@dataclass(frozen=True)
class MemoryProfile:
    """Implements `Profile` with Arrow and NumPy."""

    sheet: Sheet
    source_rows: NDArray[np.intp] | None = None  # where each row was, if some were skipped
    repeats: Cells | None = None  # the rows that each line stands for

    def blank_share(self, name: str) -> float:
        counts = MemoryColumn.encoded(self.sheet.cells[name]).counts()
        return sum(n for text, n in counts.items() if not fold(text)) / sum(counts.values())

    def target_counts(self, name: str) -> TextCounts[MemoryColumn]:
        return self._count(name, labels=None)

    def repeated_header(self, target: MemoryColumn, name: str) -> FoundRows:
        row = int(np.argmax(target.holds([name])))
        cells = (text_of(column[row].as_py()) for column in self.sheet.cells.columns)
        if tuple(cell.lstrip("\ufeff") for cell in cells) == self.sheet.header:
            return FoundRows(1, row + 1)
        return FoundRows(0, None)

    def weight_counts(
        self, target: MemoryColumn, texts: Collection[str], weight: MemoryColumn, *, whole: bool
    ) -> WeightCounts:
        labelled, weights = target.holds(texts), weight.cells
        valid = np.isfinite(weights) & (weights >= 0)
        if whole:
            valid &= np.floor(weights) == weights
        invalid = np.flatnonzero(labelled & ~valid)
        return WeightCounts(
            positive=target.take(labelled & (weights > 0)).counts(),
            zero=int(np.count_nonzero(labelled & (weights == 0))),
            invalid=FoundRows(len(invalid), int(invalid[0]) + 1 if len(invalid) else None),
        )

    def select(
        self, target: MemoryColumn, texts: Collection[str], weight: MemoryColumn | None
    ) -> Selection[MemoryColumn]:
        keep = target.holds(texts)
        if weight:
            keep &= weight.cells > 0
        rows = np.flatnonzero(keep)
        sheet = replace(self.sheet, cells=self.sheet.cells.take(to_arrow(rows)))
        kept_weight = weight.take(rows) if weight else None
        return Selection(MemoryProfile(sheet, rows), target.take(rows), kept_weight)

    def expanded(self, count: MemoryColumn) -> "MemoryProfile":
        return replace(self, repeats=count.cells)

    def plain_numbers(self, specs: Sequence[ColumnSpec]) -> list[PlainNumbers[MemoryColumn] | None]:
        return map_on_threads(self._plain_numbers, specs, self.sheet.cells.num_rows)

    def text_counts(
        self, specs: Sequence[ColumnSpec], labels: Labels[MemoryColumn] | None
    ) -> list[TextCounts[MemoryColumn] | None]:
        def count(spec: ColumnSpec) -> TextCounts[MemoryColumn] | None:
            column = self.sheet.cells[spec.name]
            if is_text(column.type) and len(column) > 2 * FIRST_ROWS:
                first = column.slice(0, FIRST_ROWS).unique().drop_null()
                if are_too_many(first.to_pylist(), spec):
                    return None
            return self._count(spec.name, labels)

        return map_on_threads(count, specs, self.sheet.cells.num_rows)

    def convert(self, columns: Sequence[tuple[Column, MemoryColumn]]) -> list[MemoryColumn]:
        def values(pair: tuple[Column, MemoryColumn]) -> MemoryColumn:
            column, stored = pair
            return MemoryColumn(cells_of(column, stored.texts, stored.cells))

        return map_on_threads(values, columns, self.sheet.cells.num_rows)

    def summary(self, numbers: MemoryColumn) -> NumberSummary:
        summary = NumberSummary.of(numbers.cells)
        if self.repeats is None:
            return summary
        missing = int(self.repeats[np.isnan(numbers.cells)].sum())
        return replace(summary, rows=int(self.repeats.sum()) - missing, missing=missing)

    def _plain_numbers(self, spec: ColumnSpec) -> PlainNumbers[MemoryColumn] | None:
        column = self.sheet.cells[spec.name]
        numbers = read_numbers(column, spec.decimal, spec.missing)
        if numbers is None:
            return None
        stored = MemoryColumn(numbers.values)
        summary = self.summary(stored)
        if is_numeric(column.type):
            summary = replace(summary, sentinels=_sentinels_in(column, spec.missing))
        elif _has_leading_zeros(column) if summary.whole else _may_hold_versions(column):
            return None
        is_floating = pa.types.is_floating(column.type)
        return PlainNumbers(stored, summary, is_floating, numbers.missing_spellings, numbers.mark)

    def _count(self, name: str, labels: Labels[MemoryColumn] | None) -> TextCounts[MemoryColumn]:
        column = MemoryColumn.encoded(self.sheet.cells[name])

        def find(texts: Collection[str]) -> int | None:
            row = first_row(column.texts, column.cells, texts)
            if row is None or self.source_rows is None:
                return row
            return int(self.source_rows[row - 1]) + 1

        by_label = _by_label(column, labels, self.repeats)
        return TextCounts(column, column.counts(self.repeats), by_label, find)


def _sentinels_in(column: pa.ChunkedArray, missing: Sequence[str]) -> tuple[str, ...]:
    numbers = {text: number for text in missing if (number := parse_number(text)) is not None}
    return tuple(text for text, number in numbers.items() if np.any(doubles(column) == number))


def _may_hold_versions(column: pa.ChunkedArray) -> bool:
    # The first rows of a column of measurements show that it has too many texts.
    if len(column.slice(0, 2 * NUMERIC_CLASSES).unique()) > NUMERIC_CLASSES + 1:
        return False
    return bool(version_pairs(set(column.cast(pa.large_string()).unique().drop_null().to_pylist())))


def _has_leading_zeros(column: pa.ChunkedArray) -> bool:
    texts = pc.ascii_ltrim(column.cast(pa.large_string()), " ")
    padded = pc.match_substring_regex(texts.filter(pc.starts_with(texts, "0")), r"^0\d")
    return bool(pc.any(padded).as_py())


def _label_codes(labels: Labels[MemoryColumn]) -> Cells:
    """Each row's label. A text that only skipped rows held has none, so any code will do."""
    return recode([labels.index.get(text, 0) for text in labels.target.texts], labels.target.cells)


def _by_label(
    column: MemoryColumn, labels: Labels[MemoryColumn] | None, repeats: Cells | None
) -> Callable[[Sequence[str]], NDArray[Any]]:
    """The function that gives the rows of some texts by label. It counts on its first call."""

    @cache
    def rows_by_text() -> dict[str, NDArray[Any]]:
        codes = _label_codes(labels) if labels else np.zeros(len(column.cells), np.uint8)
        classes = int(codes.max()) + 1
        pairs = column.cells.astype(np.intp) * classes + codes
        table = np.bincount(pairs, repeats, len(column.texts) * classes).reshape(-1, classes)
        return dict(zip(column.texts, table, strict=True))

    return lambda texts: np.array([rows_by_text()[text] for text in texts])


def _pair_counts(table: DecidedTable[MemoryColumn], one: str, other: str) -> Iterator[NDArray[Any]]:
    pair = [table.labels.target.holds([text]) for text in (one, other)]
    repeats = [
        table.weight.cells[rows] if table.weight and table.schema.counted else None for rows in pair
    ]
    for column in table.columns:
        values = np.unique(column.cells[pair[0] | pair[1]])
        positions = (values.searchsorted(column.cells[rows]) for rows in pair)
        yield np.array(
            [np.bincount(*own, len(values)) for own in zip(positions, repeats, strict=True)]
        )
