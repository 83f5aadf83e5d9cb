"""Between Arrow columns and NumPy arrays.

pyarrow's own conversions (`array`, `scalar`, `to_numpy`) import pandas, which takes longer than
reading most files. These go through buffers instead.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date
from itertools import chain, compress
from types import NoneType
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from id3gen.engines.zero_filled import ZeroFilled
from id3gen.model.cells import text_of

T = TypeVar("T")
R = TypeVar("R")
ESCAPED_BYTE = re.compile(rb"""[^ -~]|["'\\]""")
THREADS = min(pa.cpu_count(), 8)
THREADED_ROWS = 20_000  # below this, threads cost more than they save


def map_on_threads(work: Callable[[T], R], items: Iterable[T], rows: int) -> list[R]:
    """Map over columns, on threads if they are long: Arrow and NumPy release the GIL."""
    if rows < THREADED_ROWS:
        return list(map(work, items))
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, items))


def to_arrow(values: NDArray[Any], filled: Sequence[bool] | None = None) -> pa.Array:
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [_bits(filled) if filled else None, data])


def strings(texts: Sequence[str], filled: Sequence[bool] | None = None) -> pa.Array:
    """Texts as an Arrow array, with null for those not `filled`: by default, the empty ones."""
    text = "".join(texts)
    sized = texts if text.isascii() else (one.encode(errors="replace") for one in texts)
    ends = np.cumsum(np.fromiter(chain([0], map(len, sized)), np.int32), dtype=np.int32)
    data = map(pa.py_buffer, (ends, text.encode(errors="replace")))
    return pa.Array.from_buffers(
        pa.string(), len(texts), [_bits(filled or np.diff(ends) > 0), *data]
    )


def _bits(flags: Any) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def to_numpy(array: pa.Array, missing: float, dtype: type) -> NDArray[Any]:
    """An array's numbers. If it has nulls, they become `missing` in an array of `dtype`."""
    if not len(array):
        return np.empty(0, dtype)
    filled, data = array.buffers()
    values = np.from_dlpack(
        pa.Array.from_buffers(array.type, len(array), [None, data], 0, array.offset)
    )
    if array.null_count:
        empty = np.unpackbits(~np.frombuffer(filled, np.uint8), bitorder="little").view(bool)
        values = values.astype(dtype)
        values[np.flatnonzero(empty[array.offset :][: len(array)])] = missing
    return values


def one_array(column: pa.ChunkedArray) -> pa.Array:
    if column.num_chunks == 0:
        return pa.nulls(0, column.type)
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def is_numeric(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or isinstance(kind, ZeroFilled)


def contains_any(column: pa.ChunkedArray, characters: str) -> bool:
    """Whether a column's texts have any of some ASCII characters, by a scan of their bytes."""
    arrays = (c.dictionary if pa.types.is_dictionary(c.type) else c for c in column.chunks)
    parts = (utf8_bytes(array) for array in arrays if is_text(array.type))
    return any(code in part for part in parts for code in characters.encode())


def utf8_bytes(texts: pa.Array) -> bytes:
    """The UTF-8 of some texts, end to end."""
    _, ends, data = texts.buffers()
    if not data or not len(texts):
        return b""
    at = memoryview(ends).cast("q" if pa.types.is_large_string(texts.type) else "i")
    return bytes(data[at[texts.offset] : at[texts.offset + len(texts)]].to_pybytes())


def doubles(column: pa.ChunkedArray) -> NDArray[np.float64] | None:
    """A column of numbers or of plain numeric text, with NaN where missing. None for other text."""
    try:
        if is_text(column.type):
            column.slice(0, 1000).cast(pa.float64())  # a failing cast still visits every row
        return to_numpy(one_array(column.cast(pa.float64(), safe=False)), np.nan, np.float64)
    except pa.ArrowInvalid:
        return None


def encode(column: pa.ChunkedArray) -> tuple[list[str], NDArray[Any]]:
    """A column's distinct texts, and each row's index into them."""
    if pa.types.is_nested(column.type) or isinstance(column.type, pa.BaseExtensionType):
        column = texts_of(column)
    coded = pa.types.is_dictionary(column.type)
    array = one_array(column.unify_dictionaries() if coded else column.dictionary_encode())
    texts = python_values(array.dictionary)
    if not is_text(array.dictionary.type) or array.dictionary.null_count:
        texts = list(map(_text, texts))
    codes = to_numpy(array.indices, len(texts), np.int32)
    if array.indices.null_count:
        texts.append("")
    if len(set(texts)) < len(texts):  # null, NaN and empty text are all missing
        index: dict[str, int] = {}
        codes = recode([index.setdefault(text, len(index)) for text in texts], codes)
        texts = list(index)
    return texts, codes


def recode(lookup: Sequence[int], codes: NDArray[Any]) -> NDArray[Any]:
    """Each code's entry in a lookup table, as the narrowest unsigned integers that fit."""
    table = to_arrow(np.array(lookup, np.min_scalar_type(max(lookup, default=0))))
    return to_numpy(table.take(to_arrow(codes)), 0, np.uint8)  # NumPy would first widen the codes


def count_codes(codes: NDArray[Any], size: int) -> NDArray[np.intp]:
    """`np.bincount`, which is twice as quick on small codes if it takes them two at a time."""
    if size > 256 or len(codes) < THREADED_ROWS:
        return np.bincount(codes, minlength=size)
    odd = len(codes) % 2
    pairs = np.bincount(codes[odd:].astype(np.uint8).view(np.uint16), minlength=size * 256)
    grid = pairs.reshape(size, 256)[:, :size]
    return np.asarray(grid.sum(axis=0) + grid.sum(axis=1) + np.bincount(codes[:odd], None, size))


def column_of(values: Iterable[Any]) -> pa.Array:
    """Python objects as a column: typed if they are of one kind, else as text."""
    cells = list(values)
    if not set(map(type, cells)) <= {str, int, float, bool, NoneType}:
        cells = [v.item() if isinstance(v, np.number | np.bool_) else v for v in cells]
        cells = [None if type(v).__name__ in ("NAType", "NaTType") else v for v in cells]
    filled = [v is not None and (type(v) is not float or v == v) for v in cells]
    kinds = set(map(type, compress(cells, filled)))
    with suppress(pa.ArrowException, OverflowError, UnicodeError, TypeError):
        if kinds == {date}:
            days = [(v - date(1970, 1, 1)).days if type(v) is date else 0 for v in cells]
            return to_arrow(np.array(days, np.int32), filled).view(pa.date32())
        if kinds in ({bool}, {int}, {float}, {int, float}):
            kind = float if float in kinds else bool if bool in kinds else np.int64
            numbers = np.zeros(len(cells), kind)
            numbers[filled] = given = list(compress(cells, filled))
            if len(kinds) == 1 or numbers[filled].tolist() == given:  # no integer was rounded
                return to_arrow(numbers, filled)
        elif len(kinds) == 1 and kinds != {str}:
            return pa.array(cells, from_pandas=True)
    return strings([v if type(v) is str else text_of(v) for v in cells], filled)


def texts_of(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Any column as text, in Arrow's spelling if it has one."""
    if isinstance(column.type, ZeroFilled):
        import pyarrow.compute as pc

        digits = column.cast(column.type.storage_type).cast(pa.string())
        return pc.ascii_lpad(digits, column.type.width, "0")
    with suppress(pa.ArrowException):
        texts = column.cast(pa.string())
        if not (pa.types.is_temporal(column.type) and contains_any(texts, "<")):  # <out of range>
            return texts
    return pa.chunked_array([strings(list(map(_text, python_values(column))))])


def python_values(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    """A column's cells as Python objects. A date that Python cannot hold is given as text."""
    try:
        return list(column.to_pylist())
    except OverflowError:
        return list(map(_moment, column))


def _moment(cell: pa.Scalar) -> Any:
    with suppress(OverflowError):
        return cell.as_py()
    if abs(cell.value) == 2 ** (cell.type.bit_width - 1) - 1:  # as DuckDB and PostgreSQL store it
        return "infinity" if cell.value > 0 else "-infinity"
    unit: Any = "D" if cell.type == pa.date32() else getattr(cell.type, "unit", "ms")
    return re.sub(r"\.0+$", "", str(np.datetime64(cell.value, unit)).replace("T", " "))


def _text(value: object) -> str:
    """A cell as text. Bytes are spelled as DuckDB spells them, since it counts Parquet files."""
    if isinstance(value, bytes):
        return ESCAPED_BYTE.sub(lambda byte: b"\\x%02X" % ord(byte[0]), value).decode()
    return text_of(value)
