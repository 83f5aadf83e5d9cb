"""A source as a table to learn from: its target, weights, and the columns worth testing."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from id3gen.errors import Id3genError
from id3gen.model import Column, Target
from id3gen.model.cells import Mark, fold, text_of
from id3gen.options import ReadOptions
from id3gen.schema.conform import cells_of, conform, first_row
from id3gen.schema.kinds import Hints, Tally, Verdict, are_too_many, as_spelt, judge, judge_numbers
from id3gen.schema.left_out import TOO_MANY, Spread
from id3gen.schema.roles import Plan, make_plan, make_schema
from id3gen.schema.spellings import separated
from id3gen.schema.table import Cells, Table
from id3gen.schema.target import check_classes, group_labels, labelled
from id3gen.sources.arrow import count_codes, each, encode, is_numeric, is_text, recode, to_arrow
from id3gen.sources.load import load
from id3gen.sources.numbers import read_numbers
from id3gen.sources.sheet import Sheet

Index = NDArray[np.intp]
FIRST_ROWS = 60_000  # enough to show that a column of IDs has too many values


def read_table(data: Any, reading: ReadOptions) -> Table:
    """Read a file, DataFrame or rows for training. The result does not depend on row order."""
    sheet = load(data, reading, to_learn=True)
    if not sheet.cells.num_rows:
        raise Id3genError("The table has no rows to learn from: nothing follows its header.")
    plan = make_plan(sheet, reading, lambda name: _is_blank(sheet.cells[name]))
    texts, codes = encode(sheet.cells[plan.target])
    _check_one_header(sheet, plan.target, texts, codes)
    weights = _weights(sheet, plan.weight)
    rows, skipped = _rows_to_learn(plan, texts, codes, weights, sheet.missing)
    if rows is not None:
        sheet = replace(sheet, cells=sheet.cells.take(to_arrow(rows)))
        codes, weights = codes[rows], None if weights is None else weights[rows]
    counts = _counts(texts, codes)
    check_classes(plan.target, counts, plan.classes)

    def labels_if(apart: Callable[[str, str], bool]) -> tuple[Target, Cells]:
        groups = group_labels(counts, apart, label_type(sheet, plan.target))
        index = {text: i for i, group in enumerate(groups.values()) for text in group}
        return Target(plan.target, tuple(groups)), recode([index.get(t, 0) for t in texts], codes)

    target, labels = labels_if(lambda one, other: False)
    judged = each(lambda h: _read(sheet, h, labels, rows), plan.hints, len(labels))
    schema = make_schema(
        plan, target, len(labels), [v for v, _ in judged], (*sheet.notes, *skipped)
    )
    found = {v.column.name: cells for v, cells in judged if v.column and cells is not None}
    cells = tuple(found[column.name] for column in schema.columns)
    if len(target.labels) < len(counts):
        target, labels = labels_if(
            lambda *pair: _separated([codes == texts.index(text) for text in pair], cells)
        )
    return Table(replace(schema, target=target, dialect=sheet.dialect), cells, labels, weights)


def _is_blank(column: pa.ChunkedArray) -> bool:
    """Whether most of a column's cells are."""
    counts = _counts(*encode(column))
    return sum(count for text, count in counts.items() if not fold(text)) * 2 > len(column)


def _check_one_header(sheet: Sheet, target: str, texts: list[str], codes: Cells) -> None:
    """Files joined end to end repeat their header, which would pass for a row and a label."""
    if target in texts:
        row = int(np.argmax(codes == texts.index(target)))
        cells = (text_of(column[row].as_py()).lstrip("\ufeff") for column in sheet.cells.columns)
        if tuple(cells) == sheet.header:
            raise Id3genError(f"Data row {row + 1} repeats the header. Remove it.")


def _counts(texts: Sequence[str], codes: NDArray[Any]) -> dict[str, int]:
    counts = count_codes(codes, len(texts)).tolist()
    return {text: count for text, count in zip(texts, counts, strict=True) if count}


def label_type(sheet: Sheet, name: str) -> type | None:
    kind = sheet.cells[name].type
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    if not sheet.typed:
        return None
    return str if is_text(kind) else float if pa.types.is_floating(kind) else None


def _weights(sheet: Sheet, name: str | None) -> Cells | None:
    if name is None:
        return None
    return conform(sheet, [Column(name, "number")])[name]


def _rows_to_learn(
    plan: Plan, texts: list[str], codes: Cells, weights: Cells | None, missing: Sequence[str]
) -> tuple[Index | None, list[str]]:
    """The rows that have a label and some weight (None for all), and notes on the others."""
    labels = set(labelled(texts, missing))
    if len(labels) == len(texts) and weights is None:
        return None, []
    keep = np.array([text in labels for text in texts]).take(codes)
    unlabelled, weightless = int(np.count_nonzero(~keep)), 0
    if weights is not None:
        if len(bad := np.flatnonzero(keep & ~(np.isfinite(weights) & (weights >= 0)))):
            raise Id3genError(
                f"The weight in data row {bad[0] + 1} is missing, negative or infinite. "
                f"Give every row a number from 0 up in {plan.weight!r}."
            )
        weightless = int(np.count_nonzero(keep & (weights == 0)))
        keep &= weights > 0
    notes = skip_notes(plan, unlabelled, weightless, int(np.count_nonzero(keep)))
    return (np.flatnonzero(keep) if notes else None), notes


def skip_notes(plan: Plan, unlabelled: int, weightless: int, kept: int) -> list[str]:
    if weightless and not kept:
        raise Id3genError(f"Every weight in {plan.weight!r} is 0, which leaves no rows.")
    skipped = {f"no label in {plan.target!r}": unlabelled, "weight 0": weightless}
    return [f"Skipped {n:,} row{'s' * (n > 1)} with {why}." for why, n in skipped.items() if n]


def _read(
    sheet: Sheet, hints: Hints, labels: Cells, rows: Index | None
) -> tuple[Verdict, Cells | None]:
    column = sheet.cells[hints.name]
    if hints.kind != "category" and (judged := _as_numbers(column, hints)):
        return judged
    if is_text(column.type) and len(column) > 2 * FIRST_ROWS:
        first = column.slice(0, FIRST_ROWS).unique().drop_null()
        if are_too_many(first.to_pylist(), hints):
            return Verdict(None, TOO_MANY), None
    texts, codes = encode(column)
    position = cache(lambda: {text: index for index, text in enumerate(texts)})

    @cache
    def table() -> NDArray[Any]:
        classes = int(labels.max()) + 1
        pairs = codes.astype(np.intp) * classes + labels
        return np.bincount(pairs, minlength=len(texts) * classes).reshape(-1, classes)

    def row_of(sought: Collection[str]) -> int | None:
        row = first_row(texts, codes, sought)
        return row if row is None or rows is None else int(rows[row - 1]) + 1

    tally = Tally(
        _counts(texts, codes), lambda some: table()[[position()[t] for t in some]], row_of
    )
    verdict = judge(tally, hints)
    if verdict.column is None or (verdict.reason and not verdict.reason.doubtful):
        return verdict, None
    return verdict, cells_of(verdict.column, texts, codes)


def _as_numbers(column: pa.ChunkedArray, hints: Hints) -> tuple[Verdict, Cells] | None:
    """The verdict on a column of numbers, if its spellings hold nothing that needs a tally."""
    if (numbers := read_numbers(column, hints.decimal, hints.missing)) is None:
        return None
    spread = Spread.of(numbers.values)
    if not spread.rows or (spread.high >= 1e15 and not pa.types.is_floating(column.type)):
        return None
    if spread.whole and not is_numeric(column.type):
        texts = pc.ascii_ltrim(column.cast(pa.large_string()), " ")
        padded = pc.match_substring_regex(texts.filter(pc.starts_with(texts, "0")), r"^0\d")
        if pc.any(padded).as_py():
            return None
    mark: Mark = "," if numbers.comma else "."
    verdict = as_spelt(judge_numbers(spread, hints), numbers.gaps, mark, numbers.comma)
    return None if verdict is None else (verdict, numbers.values)


def _separated(pair: Sequence[NDArray[np.bool_]], columns: Sequence[Cells]) -> bool:
    def table(cells: Cells) -> tuple[NDArray[Any], bool]:
        values = np.unique(cells[pair[0] | pair[1]])
        found = (values.searchsorted(cells[rows]) for rows in pair)
        return np.array(
            [np.bincount(f, minlength=len(values)) for f in found]
        ), values.dtype == float

    return separated(map(table, columns), len(columns))
