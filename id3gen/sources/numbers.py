"""Columns of numbers, read whole by Arrow where reading each distinct text would be slow.

This is a short cut only: `cells.parse_number` says what a cell means, and reads all that is left.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from id3gen.model.cells import NUMBER_MISSING_SPELLINGS, Mark, is_number, mark_shown, parse_number
from id3gen.sources.arrow import (
    contains_any,
    doubles,
    is_numeric,
    is_text,
    one_array,
    strings,
    to_arrow,
)

FEW_TEXTS = 500  # a column with no more than these is quicker to read one distinct text at a time
SAMPLE = 20
# In every mix of cases, since listing those is far quicker than lowering the case of a column.
_MISSING = frozenset(
    "".join(letters)
    for spelling in NUMBER_MISSING_SPELLINGS
    for letters in product(*({letter, letter.upper()} for letter in spelling))
)


@dataclass(frozen=True)
class Numbers:
    values: NDArray[np.float64]
    missing_spellings: tuple[str, ...] = ()  # besides empty text
    mark: Mark = "."


def read_numbers(
    column: pa.ChunkedArray, mark: Mark | None, missing: Sequence[str]
) -> Numbers | None:
    """A column of bare numbers or missing cells, else None. Its own cells overrule `mark`."""
    if is_numeric(column.type):
        values = doubles(column)
        return None if values is None else Numbers(_without(values, missing))
    if pa.types.is_decimal(column.type) or (
        pa.types.is_dictionary(column.type)
        and is_text(column.type.value_type)
        and any(len(chunk.dictionary) > FEW_TEXTS for chunk in column.chunks)
    ):
        column = column.cast(pa.string())
    return _from_text(column, mark, missing) if is_text(column.type) else None


def _from_text(
    column: pa.ChunkedArray, mark: Mark | None, missing: Sequence[str]
) -> Numbers | None:
    head = {text for text in column.slice(0, SAMPLE).to_pylist() if text} - {*_MISSING, *missing}
    if not all(is_number(text) or text.strip() in _MISSING for text in head):
        return None
    mark = mark_shown(head) or mark
    if mark != "." and contains_any(column, "."):
        return None
    has_commas = mark == "," and contains_any(column, ",")
    texts = pc.replace_substring(column, ",", ".") if has_commas else column
    if (values := doubles(texts)) is None:
        bare, spellings = (pc.ascii_trim(t, " ") for t in (texts, strings([*_MISSING, *missing])))
        values = doubles(pc.if_else(pc.is_in(bare, spellings), pa.nulls(1, bare.type)[0], bare))
    if values is None or np.isinf(values).any():
        return None
    values = _without(values, missing)
    blank = np.flatnonzero(np.isnan(values))
    written = column.take(to_arrow(blank)).unique() if len(blank) > column.null_count else ()
    missing_spellings = tuple(filter(None, (text.as_py() for text in written)))
    return Numbers(values, missing_spellings, "," if has_commas else ".")


def _without(values: NDArray[np.float64], missing: Sequence[str]) -> NDArray[np.float64]:
    """Numbers with NaN for any, such as -999, that stand for a missing value."""
    sentinels = [number for text in missing if (number := parse_number(text)) is not None]
    return np.where(np.isin(values, sentinels), np.nan, values) if sentinels else values


def table_mark(cells: pa.Table) -> Mark | None:
    """The decimal mark that more of a file's columns show, in whatever order its rows come."""
    marks = list(map(_column_mark, cells.columns))
    lead = marks.count(".") - marks.count(",")
    return None if lead == 0 else "." if lead > 0 else ","


def _column_mark(column: pa.ChunkedArray) -> Mark | None:
    if is_numeric(column.type):
        return "."
    if not contains_any(column, ".,"):
        return None
    texts = one_array(column).dictionary if pa.types.is_dictionary(column.type) else column.unique()
    marked = texts.filter(pc.match_substring_regex(texts, r"\d[.,]|[.,]\d"))
    return mark_shown(marked.take(pc.bottom_k_unstable(marked, SAMPLE)).to_pylist())
