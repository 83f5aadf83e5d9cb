"""A table's cells as the values of known columns: for scoring, and for training."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from id3gen.errors import Id3genError, unknown_name
from id3gen.model import Column, NewValue, Target, Value
from id3gen.model.cells import (
    cell_reader,
    code_reader,
    fold,
    is_number,
    mark_shown,
    parse_number,
    settle_mark,
    text_of,
)
from id3gen.model.notation import Notation
from id3gen.schema.codes import codes_of
from id3gen.schema.kinds import stray_error
from id3gen.schema.missing import spellings_for
from id3gen.schema.table import Cells
from id3gen.schema.target import labelled
from id3gen.sources.arrow import contains_any, encode, is_text, map_on_threads, recode
from id3gen.sources.column_names import match
from id3gen.sources.numbers import read_numbers
from id3gen.sources.sheet import Sheet


def conform(sheet: Sheet, columns: Sequence[Column]) -> dict[str, Cells]:
    """The cells of each of a model's columns, by its name in the model."""
    return conform_with_notes(sheet, columns)[0]


def conform_with_notes(
    sheet: Sheet, columns: Sequence[Column]
) -> tuple[dict[str, Cells], list[str]]:
    """The same, and a note on each column with cells that generated code does not read so."""

    def read(pair: tuple[Column, str]) -> tuple[Cells, bool]:
        column, source = pair
        if column.kind == "category":
            return _categories(sheet, column, source)
        return _numbers(sheet, column, source)

    names = [column.name for column in columns]
    work = zip(columns, locate(sheet, names), strict=True)
    found = dict(zip(names, map_on_threads(read, work, sheet.cells.num_rows), strict=True))
    notes = [
        f"Column {name!r} has cells written as none were in training. "
        "They were read here, but generated code may not read them."
        for name, (_, is_unusual) in found.items()
        if is_unusual
    ]
    return {name: cells for name, (cells, _) in found.items()}, notes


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


def _categories(sheet: Sheet, column: Column, source: str) -> tuple[Cells, bool]:
    """A column's cells, and whether the user's own --missing changed any."""
    texts, codes = encode(sheet.cells[source])
    given = set(map(fold, spellings_for(source, sheet)))
    known = list(map(code_reader(column), texts))
    values = [None if isinstance(v, NewValue) and fold(v.text) in given else v for v in known]
    return _cells(column, texts, values, codes), values != known


def _numbers(sheet: Sheet, trained: Column, source: str) -> tuple[Cells, bool]:
    """A column's cells, and whether generated code would fail to read any."""
    cells, read_as_code = sheet.cells[source], code_reader(trained)
    column = replace(trained, missing=(*trained.missing, *spellings_for(source, sheet)))
    # The file's habit settles a cell such as 1.200 only where training had the same habit.
    habit = "," if sheet.separator == ";" else "."
    mark = sheet.decimal or (column.decimal if column.decimal == habit else None)
    words = [text for text in column.missing if not is_number(text)]
    numbers = read_numbers(cells, mark, [*words, *map(repr, column.missing_numbers)])
    # Arrow knows no notation, so it is trusted only where the marks are the column's own.
    has_other_mark = contains_any(cells, "." if column.decimal == "," else ",")
    if numbers and not has_other_mark and not column.notation.special:
        missing = map(read_as_code, numbers.missing_spellings)
        return numbers.values, any(value is not None for value in missing)
    texts, codes = encode(cells)
    if not is_text(getattr(cells.type, "value_type", cells.type)):  # a float prints with a point
        column, mark = replace(column, decimal=".", notation=Notation()), "."
        read_as_code = code_reader(column)
    known = list(map(read_as_code, texts))
    mark = mark_shown(texts) or mark
    if mark is None and (column.decimal == "." or any(isinstance(v, NewValue) for v in known)):
        mark = settle_mark(source, texts, None)
    values = list(map(cell_reader(column, mark), texts))
    if mark and mark != column.decimal:
        for at, (text, value) in enumerate(zip(texts, values, strict=True)):
            if isinstance(value, float) and parse_number(text, mark) not in (None, value):
                if not sheet.decimal_is_given or mark != sheet.decimal:
                    raise _two_readings(source, text, value)
                values[at] = parse_number(text, mark)
    return _cells(column, texts, values, codes, sheet.offset), values != known


def _two_readings(name: str, text: str, number: float) -> Id3genError:
    return Id3genError(
        f"In column {name!r}, the model reads {text!r} as {number:.15g}, but this table seems to "
        "have another decimal mark. Say which mark is the decimal one: --decimal . or --decimal ,"
    )


def cells_of(column: Column, texts: Sequence[str], codes: NDArray[Any], offset: int = 0) -> Cells:
    """A column's cells, from its distinct texts and each row's index into them."""
    return _cells(column, texts, list(map(cell_reader(column), texts)), codes, offset)


def _cells(
    column: Column, texts: Sequence[str], values: list[Value], codes: NDArray[Any], offset: int = 0
) -> Cells:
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
    [source] = locate(sheet, [target.name])
    texts, codes = encode(sheet.cells[source])
    names = tuple(map(text_of, target.labels))
    missing = set(texts) - set(labelled([*texts, *names], spellings_for(source, sheet)))
    if not isinstance(target.labels[0], str):
        texts = [text if text in missing else _as_number_label(text) for text in texts]
    column = Column(target.name, "category", names, missing=tuple(missing))
    # No generated code reads labels, so they may be as tolerant as training is.
    folds = Counter(map(fold, names))
    alike = {fold(name): name for name in names if folds[fold(name)] == 1}
    values = list(map(cell_reader(column), texts))
    values = [alike.get(fold(v.text), v) if isinstance(v, NewValue) else v for v in values]
    return _cells(column, texts, values, codes)


def _as_number_label(text: str) -> str:
    """Write a number as labels are written, so that 2.50 is the label 2.5."""
    number = parse_number(text)
    return text if number is None or abs(number) >= 1e15 else text_of(number)
