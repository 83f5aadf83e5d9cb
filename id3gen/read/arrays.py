"""Between Arrow columns and NumPy arrays.

pyarrow's own conversions (`array`, `scalar`, `to_numpy`) import pandas, which takes longer than
reading most files. These go through buffers instead.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from id3gen.read.cell import text_of

T = TypeVar("T")
R = TypeVar("R")
THREADS = min(pa.cpu_count(), 8)
THREADED_ROWS = 20_000  # below this, threads cost more than they save


def each(work: Callable[[T], R], items: Iterable[T], rows: int) -> list[R]:
    """Map over columns, on threads if they are long: Arrow and NumPy release the GIL."""
    if rows < THREADED_ROWS:
        return list(map(work, items))
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, items))


def to_arrow(values: NDArray[Any]) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def strings(texts: Sequence[str]) -> pa.Array:
    """Texts as an Arrow array, with null for the empty ones."""
    encoded = [text.encode(errors="replace") for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    filled = np.packbits(np.diff(ends) > 0, bitorder="little")
    buffers = [pa.py_buffer(part) for part in (filled, ends, b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def to_numpy(array: pa.Array, gap: float, dtype: type) -> NDArray[Any]:
    if not len(array):
        return np.empty(0, dtype)
    if array.null_count:
        array = array.cast(pa.from_numpy_dtype(dtype))
        array = pc.coalesce(array, to_arrow(np.array([gap], dtype))[0])
    return np.from_dlpack(array)


def whole(column: pa.ChunkedArray) -> pa.Array:
    if column.num_chunks == 0:
        return pa.nulls(0, column.type)
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def is_numeric(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def holds(column: pa.ChunkedArray, character: str) -> bool:
    """Whether a column of text has an ASCII character anywhere, by a scan of its bytes."""
    coded = pa.types.is_dictionary(column.type)
    for texts in (chunk.dictionary if coded else chunk for chunk in column.chunks):
        _, ends, data = texts.buffers()
        if data and len(texts):
            at = memoryview(ends).cast("q" if pa.types.is_large_string(texts.type) else "i")
            used = data[at[texts.offset] : at[texts.offset + len(texts)]]
            if character.encode() in used.to_pybytes():
                return True
    return False


def doubles(column: pa.ChunkedArray) -> NDArray[np.float64] | None:
    """A column of numbers or of plain numeric text, with NaN for a gap. None for other text."""
    try:
        if is_text(column.type):
            column.slice(0, 1000).cast(pa.float64())  # a failing cast still visits every row
        return to_numpy(whole(column.cast(pa.float64(), safe=False)), np.nan, np.float64)
    except pa.ArrowInvalid:
        return None


def encode(column: pa.ChunkedArray) -> tuple[list[str], NDArray[Any]]:
    """A column's distinct texts, and each row's index into them."""
    if pa.types.is_nested(column.type) or isinstance(column.type, pa.BaseExtensionType):
        column = pa.chunked_array([strings([text_of(cell) for cell in column.to_pylist()])])
    array = whole(column if pa.types.is_dictionary(column.type) else column.dictionary_encode())
    texts = array.dictionary.to_pylist()
    if not is_text(array.dictionary.type) or array.dictionary.null_count:
        texts = [text_of(value) for value in texts]
    codes = to_numpy(array.indices, len(texts), np.int32)
    if array.indices.null_count:
        texts.append("")
    if len(set(texts)) < len(texts):  # null, NaN and empty text are all one gap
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


def column_of(values: Collection[Any]) -> pa.Array:
    """Python objects as a column: typed if they are of one kind, else as text."""
    refusals = (pa.ArrowException, OverflowError, UnicodeError, TypeError)
    with suppress(*refusals):
        return pa.array(values, pa.large_string(), from_pandas=True)
    cells = [v.item() if isinstance(v, np.number | np.bool_) else v for v in values]
    cells = [None if type(v).__name__ in ("NAType", "NaTType") else v for v in cells]
    kinds = {type(v) for v in cells if v is not None and (type(v) is not float or v == v)}
    if len(kinds) <= 1 or kinds == {int, float}:  # Arrow would coerce other mixtures
        with suppress(*refusals):
            return pa.array(cells, from_pandas=True)
    return strings(list(map(text_of, cells)))
