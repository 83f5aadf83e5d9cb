"""A table's cells as the values of known columns: for scoring, and for training."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from id3gen.errors import Id3genError, unknown_name
from id3gen.model import Column, NewValue, Target
from id3gen.model.cells import Mark, cell_reader, is_plain, parse_number, settle_mark, text_of
from id3gen.schema.codes import codes_of
from id3gen.schema.kinds import stray_error
from id3gen.schema.table import Cells
from id3gen.schema.target import labelled
from id3gen.sources.arrow import contains_any, encode, map_on_threads, recode
from id3gen.sources.column_names import match
from id3gen.sources.numbers import read_numbers
from id3gen.sources.sheet import Sheet


def conform(sheet: Sheet, columns: Sequence[Column]) -> dict[str, Cells]:
    """The cells of each of a model's columns, by its name in the model."""
    return conform_loosely(sheet, columns)[0]


def conform_loosely(sheet: Sheet, columns: Sequence[Column]) -> tuple[dict[str, Cells], list[str]]:
    """The same, and a note on each column with cells that generated code reads otherwise."""
    names = [column.name for column in columns]
    work = zip(columns, locate(sheet, names), strict=True)
    read = map_on_threads(lambda pair: _conform(sheet, *pair), work, sheet.cells.num_rows)
    notes = [
        f"Column {name!r} has spellings that predict understands and generated code does not."
        for name, (_, is_loose) in zip(names, read, strict=True)
        if is_loose
    ]
    return {name: cells for name, (cells, _) in zip(names, read, strict=True)}, notes


def locate(sheet: Sheet, names: Sequence[str]) -> list[str]:
    """What a sheet calls each of some columns, which it must have."""
    present = dict.fromkeys(sheet.cells.column_names)
    spare = dict.fromkeys(name for name in present if name not in set(names))
    found = []
    for name in names:
        source = name if name in present else match(name, spare)
        if source is None:
            hint = unknown_name("column", name, spare or present)
            raise Id3genError(f"The table lacks a column that the model needs. {hint}")
        spare.pop(source, None)
        found.append(source)
    return found


def _conform(sheet: Sheet, trained: Column, source: str) -> tuple[Cells, bool]:
    """One column's cells, and whether generated code would read any of them otherwise."""
    cells = sheet.cells[source]
    exact = {"", *trained.missing, *chain.from_iterable(trained.spellings.values())}
    column = replace(trained, missing=(*trained.missing, *sheet.missing))
    if column.kind == "category":
        texts, codes = encode(cells)
        others = map(cell_reader(column), set(texts) - exact)
        return cells_of(column, texts, codes), not all(isinstance(v, NewValue) for v in others)
    # The file's habit settles a cell such as 1.200 only where training had the same habit.
    mark = sheet.decimal or (column.decimal if column.decimal == usual_mark(sheet) else None)
    if numbers := read_numbers(cells, mark, column.missing):
        pointed = column.decimal == "," and contains_any(cells, ".")
        return numbers.values, bool(
            numbers.comma or pointed or set(numbers.missing_spellings) - exact
        )
    texts, codes = encode(cells)
    column = replace(column, decimal=settle_mark(source, texts, mark))
    marks = {trained.decimal, column.decimal}
    plain = all(
        is_plain(text, m) and text not in sheet.missing
        for text in set(texts) - exact
        for m in marks
    )
    return cells_of(column, texts, codes, sheet.offset), not plain


def usual_mark(sheet: Sheet) -> Mark:
    """Spreadsheets separate cells with semicolons where the comma is the decimal mark."""
    return "," if sheet.separator == ";" else "."


def cells_of(column: Column, texts: Sequence[str], codes: NDArray[Any], offset: int = 0) -> Cells:
    """A column's cells, from its distinct texts and each row's index into them."""
    values = list(map(cell_reader(column), texts))
    if column.kind == "category":
        return recode(codes_of(column, values), codes)
    if strays := [value.text for value in values if isinstance(value, NewValue)]:
        row = first_row(texts, codes, strays)
        if row is not None:
            raise stray_error(column.name, strays, row + offset)
    return np.array([None if isinstance(v, NewValue) else v for v in values], float).take(codes)


def rows_holding(
    texts: Sequence[str], codes: NDArray[Any], sought: Collection[str]
) -> NDArray[np.bool_]:
    """For each row, whether it holds one of some texts."""
    wanted = set(sought)
    return np.array([text in wanted for text in texts]).take(codes)


def first_row(texts: Sequence[str], codes: NDArray[Any], sought: Collection[str]) -> int | None:
    """The first row, counted from 1, that holds one of some texts."""
    rows = np.flatnonzero(rows_holding(texts, codes, sought))
    return int(rows[0]) + 1 if len(rows) else None


def conform_labels(sheet: Sheet, target: Target) -> Cells:
    """Each row's label, coded as a category is: the model's labels, then missing, then new."""
    texts, codes = encode(sheet.cells[locate(sheet, [target.name])[0]])
    names = tuple(map(text_of, target.labels))
    missing = set(texts) - set(labelled([*texts, *names], sheet.missing))
    if not isinstance(target.labels[0], str):
        texts = [text if text in missing else _as_number_label(text) for text in texts]
    return cells_of(Column(target.name, "category", names, missing=tuple(missing)), texts, codes)


def _as_number_label(text: str) -> str:
    """Write a number as labels are written, so that 2.50 is the label 2.5."""
    number = parse_number(text)
    return text if number is None or abs(number) >= 1e15 else text_of(number)
