"""CSV and its kin, a block of lines at a time.

Arrow parses a block quickly, but accepts an unclosed quote and cannot name a line. So a block with
a quote open at a line's end, or one that Arrow refuses, goes to the strict `csv` module instead.
"""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, starmap
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from id3gen.errors import Id3genError
from id3gen.model.cells import PLAIN_NUMBER, is_number, mark_shown
from id3gen.sources import files, limits
from id3gen.sources.arrow import THREADS, is_numeric, one_array, strings, to_numpy
from id3gen.sources.column_names import unique_names
from id3gen.sources.sheet import Sheet
from id3gen.sources.table_start import SAMPLE_ROWS, find_start

SEPARATORS = ("\t", ";", ",", "|")  # on a tie the earlier wins: commas also occur inside cells
BLOCK = 1 << 22
BLOCK_PER_COLUMN = 1 << 14  # a block has a fixed cost for each column
CODED = pa.dictionary(pa.int32(), pa.string())
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"\r\n'))


class NotPlainError(Exception):
    """A column that began with plain numbers holds something else, so its text is needed."""


@dataclass(frozen=True)
class CsvFormat:
    separator: str
    padded: bool  # whether spaces after a separator are to be skipped, as before an opening quote


def read_delimited(stream: IO[bytes], no_header: bool, numbers: bool = False) -> Iterator[Sheet]:
    """A UTF-8 file's rows as text, in one or more batches.

    With `numbers`, columns of measurements come as doubles, or else NotPlainError is raised.
    """
    csv.field_size_limit(max(csv.field_size_limit(), limits.LIMITS["characters in a cell"]))
    origin, head = stream.tell(), list(islice(files.lines(stream), SAMPLE_ROWS))
    declared = re.fullmatch(r'"?sep=(.)"?\s*', head[0]) if head else None  # Excel's own hint
    if declared:
        head[0] = "\n"
    format = _format(head, declared[1] if declared else _separator(head))
    records = list(_records(head, files.lines(stream), format, 0))
    table_start = find_start([row for _, row in records], no_header)
    names = unique_names(table_start.header)
    body = [row for _, row in records[table_start.start :] if len(row) >= len(names)]
    samples = [{row[index] for row in body} for index in range(len(names))]
    lines_above = records[table_start.start - 1][0] if table_start.start else 0
    kinds = [_storage_type(sample, len(body), numbers) for sample in samples]
    stream.seek(origin)
    for _ in islice(files.lines(stream), lines_above):  # skip to the first row of data
        pass
    for cells in _tables(stream, lines_above, format, pa.schema(zip(names, kinds, strict=True))):
        # Arrow takes the words nan and inf for numbers, and so would lose their spelling.
        parsed = (one_array(column) for column in cells.columns if is_numeric(column.type))
        if not all(np.isfinite(to_numpy(column, 0, np.float64)).all() for column in parsed):
            raise NotPlainError
        yield Sheet(cells, table_start.notes, table_start.header, False, separator=format.separator)


def _storage_type(sample: set[str], rows: int, numbers: bool) -> pa.DataType:
    """How to hold a column, going by its distinct cells in the first rows."""
    if len(sample) * 2 < rows:
        return CODED  # hashing pays for a column that repeats itself
    cells = sample - {""}
    measured = (
        numbers and len(cells) > limits.NUMERIC_CLASSES and all(map(PLAIN_NUMBER.fullmatch, cells))
    )
    shown = measured and mark_shown(sorted(cells)[:5]) and any(float(c) % 1 for c in cells)
    return pa.float64() if shown else pa.string()


def _separator(lines: list[str]) -> str:
    """The separator that splits the most lines into equally many cells."""
    lines = [line for line in lines if line.strip()] or [""]
    if not set(SEPARATORS) & set(lines[0]) and all(map(is_number, lines[1:])):
        return "\t"  # one column, whose commas are in its numbers

    def fit(separator: str) -> tuple[int, bool]:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            widths.update(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
        agreeing = max((count for width, count in widths.items() if width > 1), default=0)
        return agreeing if agreeing * 2 > widths[1] else 0, separator in lines[0]

    best = max(SEPARATORS, key=fit)
    if any(fit(best)):
        return best
    widths = {len(line.split()) for line in lines}
    return " " if len(widths) == 1 and min(widths) > 2 else ","


def _format(lines: list[str], separator: str) -> CsvFormat:
    unquoted = re.sub(r'(?<![^\r\n,;\t|])"[^"]*(?:""[^"]*)*"', "", "".join(lines))
    return CsvFormat(separator, padded=separator == " " or f'{separator} "' in unquoted)


def _records(
    lines: list[str], more: Iterable[str], format: CsvFormat, before: int
) -> Iterator[tuple[int, list[str]]]:
    """Each row with the number of its last line. `more` finishes a quoted cell left open."""
    done = 0

    def trimmed(number: int, line: str) -> str:
        """Spaces after a row's last quote are harmless, but the strict reader refuses them."""
        if number == done and format.separator == " ":
            return line.strip() + "\n"
        if number == done and '" ' in line and line.count('"') % 2 == 0:
            return re.sub(r'" +(?=\r?\n?\Z)', '"', line)
        return line

    source = starmap(trimmed, enumerate(chain(lines, more)))
    reader = csv.reader(
        source, delimiter=format.separator, skipinitialspace=format.padded, strict=True
    )
    while (done := reader.line_num) < len(lines):
        try:
            row = next(reader)
        except csv.Error as error:
            longest = limits.LIMITS["characters in a cell"]
            cause = "has a quote that is not closed, or text after a closing quote"
            if "limit" in str(error):
                cause = f"has an unclosed quote, or a cell over the limit of {longest:,} characters"
            raise Id3genError(
                f'Line {before + done + 1} {cause}. Inside a quoted cell, write a quote as "".'
            ) from error
        yield before + reader.line_num, row


def _tables(
    stream: IO[bytes], line: int, format: CsvFormat, schema: pa.Schema
) -> Iterator[pa.Table]:
    size = max(BLOCK, min(len(schema) * BLOCK_PER_COLUMN, BLOCK * 8))
    pending: deque[Future[pa.Table]] = deque()
    with ThreadPoolExecutor(THREADS) as pool:
        data = files.block(stream, size)
        while True:
            quoted = b'"' in data and (format.padded or _has_open_quote(data))
            if quoted or format.separator == " ":
                while pending:
                    yield pending.popleft().result()
                table, line = _parse_strictly(data, files.lines(stream), line, format, schema)
                yield table
            else:
                pending.append(pool.submit(_parse_with_arrow, data, line, format, schema))
                line += _count_lines(data)
            data = files.block(stream, size)
            while len(pending) > (THREADS if data else 0):
                yield pending.popleft().result()
            if not data:
                return


def _has_open_quote(data: bytes) -> bool:
    return b'"' in data.translate(None, _NOT_STRUCTURE).replace(b'""', b"")


def _count_lines(data: bytes) -> int:
    end = ord("\n" if b"\n" in data else "\r")
    parts = np.array_split(np.frombuffer(data, np.uint8), 1 + (len(data) >> 18))  # cache-sized
    return sum(int(np.count_nonzero(part == end)) for part in parts)


def _parse_with_arrow(data: bytes, line: int, format: CsvFormat, schema: pa.Schema) -> pa.Table:
    with suppress(pa.ArrowInvalid):
        table = pa.csv.read_csv(
            pa.BufferReader(data),
            pa.csv.ReadOptions(
                column_names=schema.names, use_threads=False, block_size=len(data) + 1
            ),
            pa.csv.ParseOptions(delimiter=format.separator, ignore_empty_lines=len(schema) > 1),
            pa.csv.ConvertOptions(
                column_types=schema,
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=not data.isascii(),
            ),
        )
        # An inch mark can hide an unclosed quote on its line, which then swallows the next ones.
        if b'"' not in data or table.num_rows >= _count_lines(data):
            return table
    return _parse_strictly(data, (), line, format, schema)[0]


def _parse_strictly(
    data: bytes, more: Iterable[str], line: int, format: CsvFormat, schema: pa.Schema
) -> tuple[pa.Table, int]:
    """A block's rows, and the number of the last line that they took."""
    width, rows = len(schema), []
    for end, row in _records(list(map(bytes.decode, data.splitlines(True))), more, format, line):
        if len(row) == width or (len(row) > width and not "".join(row[width:]).strip()):
            rows.append(row[:width])
        elif "".join(row).strip():
            found = "1 cell" if len(row) == 1 else f"{len(row)} cells"
            raise Id3genError(
                f"Line {line + 1} has {found} where the table has "
                f"{width}. Give each row one cell per column, and quote any cell that holds "
                f"{format.separator!r}."
            )
        elif width == 1:
            rows.append([""])
        line = end
    columns = [strings(column) for column in zip(*rows, strict=True)] or [strings([])] * width
    try:
        return pa.table(columns, names=schema.names).cast(schema), line
    except pa.ArrowInvalid as error:
        raise NotPlainError from error
