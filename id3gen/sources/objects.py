"""Tables that are already in memory: DataFrames, Arrow tables, and lists and dicts."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa

from id3gen.errors import Id3genError
from id3gen.model.cells import text_of
from id3gen.sources import limits
from id3gen.sources.arrow import column_of, is_text, map_on_threads, to_arrow, to_numpy
from id3gen.sources.boosters import booster_error
from id3gen.sources.column_names import unique_names
from id3gen.sources.sheet import Sheet
from id3gen.sources.table_start import SAMPLE_ROWS, find_start


def from_object(data: Any, only: Sequence[str] = ()) -> Sheet:
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        narrow = only and data.columns.is_unique and set(only) <= set(data.columns)
        return _from_pandas(data[list(only)] if narrow else data)
    if pandas and isinstance(data, pandas.Series):
        return from_records([data.to_dict()])
    if hasattr(data, "__arrow_c_stream__"):
        return from_arrow(pa.table(data))
    if isinstance(data, Mapping):
        if "tree_info" in data and "num_tree_per_iteration" in data:
            raise booster_error("LightGBM")
        return _from_mapping(data)
    if isinstance(data, Iterable) and not isinstance(data, str | bytes):
        rows = list(data)
        if all(isinstance(row, Mapping) for row in rows):
            return from_records(rows)
    raise Id3genError(
        f"Cannot read this {type(data).__name__} as a table. Give a file, a DataFrame, "
        "a list of rows that each map column names to values, or a mapping of columns."
    )


def from_columns(names: Iterable[object], columns: Sequence[Any], **facts: Any) -> Sheet:
    header = tuple(map(str, names))
    if len({len(column) for column in columns}) > 1:
        raise Id3genError("The columns differ in length. Give each one a value for every row.")
    return Sheet(pa.table(list(columns), names=unique_names(header)), header=header, **facts)


def from_arrow(table: pa.Table) -> Sheet:
    columns = [column.cast(_computable(column.type)) for column in table.columns]
    declared = frozenset(f.name for f in table.schema if pa.types.is_dictionary(f.type))
    return from_columns(table.column_names, columns, categories=declared)


def _computable(kind: pa.DataType) -> pa.DataType:
    """The nearest type that all of Arrow's functions take."""
    if pa.types.is_dictionary(kind):
        return pa.dictionary(pa.int32(), _computable(kind.value_type), kind.ordered)
    if pa.types.is_float16(kind):
        return pa.float32()
    return pa.large_string() if pa.types.is_string_view(kind) else kind


def _from_pandas(frame: Any) -> Sheet:
    series = [column for _, column in frame.items()]
    declared = frozenset(str(s.name) for s in series if s.dtype.name == "category")
    return from_columns(
        frame.columns, map_on_threads(_from_series, series, len(frame)), categories=declared
    )


def _from_series(series: Any) -> pa.Array:
    if series.dtype == np.float64:
        return to_arrow(series.to_numpy())  # NaN stays, which saves a pass
    if series.dtype != object:
        with suppress(pa.ArrowException, TypeError):
            array = pa.array(series)
            # Periods and the intervals of `pd.cut` are to read as pandas prints them.
            if not isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType):
                return array
    if series.dtype.name == "category" and series.cat.ordered:
        codes = series.cat.codes.to_numpy(np.int32)
        texts = pa.array(map(text_of, series.cat.categories), pa.large_string())
        return pa.DictionaryArray.from_arrays(codes, texts, mask=codes < 0, ordered=True)
    objects = series.to_numpy(object)
    addresses = np.frombuffer(objects.tobytes(), np.intp)
    if len(objects) < SAMPLE_ROWS or len(set(addresses[:SAMPLE_ROWS])) * 2 > SAMPLE_ROWS:
        return _from_objects(objects)
    # The rows share a few objects, as read_csv leaves them, so convert each object once.
    coded = to_arrow(addresses).dictionary_encode()
    rows = np.empty(len(coded.dictionary), np.intp)
    rows[coded.indices.to_numpy()] = np.arange(len(objects))
    values = _from_objects(objects[rows])
    return (values.dictionary_encode() if is_text(values.type) else values).take(coded.indices)


def _from_objects(objects: Any) -> pa.Array:
    with suppress(pa.ArrowException, UnicodeError):
        return pa.array(objects, pa.large_string(), from_pandas=True)
    return column_of(objects)


def _from_mapping(data: Mapping[Any, Any]) -> Sheet:
    parts = list(data.values())
    if all(isinstance(part, Mapping) for part in parts):
        inner = list(dict.fromkeys(chain.from_iterable(parts)))
        if not _are_positions(inner) or _are_positions(data):
            return from_records(parts)
        parts = [[part.get(row) for row in inner] for part in parts]  # as pandas' to_dict() gives
    if all(isinstance(part, Iterable) and not isinstance(part, str) for part in parts):
        lists = (part.tolist() if hasattr(part, "tolist") else list(part) for part in parts)
        return from_columns(data, [column_of(values) for values in lists])
    return from_records([data])


def _are_positions(keys: Iterable[object]) -> bool:
    return all(str(key).isdecimal() for key in keys)


def from_records(rows: Sequence[Mapping[Any, Any]]) -> Sheet:
    # The fullest row gives the order, so that an absent key does not change the last column.
    fullest = max(rows, key=len) if rows else {}
    names = dict.fromkeys(chain(fullest, chain.from_iterable(rows)))
    limits.check("columns", len(names))
    limits.check("empty cells", len(names) * len(rows) - sum(map(len, rows)))
    return from_columns(names, [column_of([row.get(name) for row in rows]) for name in names])


def from_grid(rows: Sequence[Sequence[Any]], no_header: bool) -> Sheet:
    """A spreadsheet's cells, in which the table has yet to be found."""
    layout = find_start([list(map(text_of, row)) for row in rows[:SAMPLE_ROWS]], no_header)
    body = zip_longest(layout.header, zip(*rows[layout.start :], strict=True), fillvalue=())
    columns = [_spreadsheet_column(cells) for _, cells in body]
    return from_columns(layout.header, columns, notes=layout.notes, typed=False)


def _spreadsheet_column(cells: Sequence[Any]) -> pa.Array:
    """A spreadsheet holds every number as a double, but shows a whole one as an integer."""
    column = column_of([None if cell == "" else cell for cell in cells] if "" in cells else cells)
    if pa.types.is_floating(column.type):
        values = to_numpy(column, 0, np.float64)
        if ((values == np.floor(values)) & (abs(values) < 1e15)).all():
            return column.cast(pa.int64())
    return column
