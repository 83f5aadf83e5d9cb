"""CSV and its kin, a block of lines at a time.

Arrow parses a block quickly, but accepts an unclosed quote and cannot name a line. So a block with
a quote open at a line's end, or one that Arrow refuses, goes to the strict `csv` module instead.
"""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, starmap, tee
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from id3gen.model import Id3genError
from id3gen.read import limits
from id3gen.read.arrays import strings
from id3gen.read.cell import is_number, mark_shown
from id3gen.read.layout import SAMPLE_ROWS, find_layout
from id3gen.read.names import unique_names
from id3gen.read.table import Sheet

SEPARATORS = ("\t", ";", ",", "|")  # on a tie the earlier wins: commas also occur inside cells
BLOCK = 1 << 21
BLOCK_PER_COLUMN = 1 << 14  # a block has a fixed cost for each column
CODED = pa.dictionary(pa.int32(), pa.string())
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"\r\n'))


@dataclass(frozen=True)
class Dialect:
    separator: str
    padded: bool  # whether spaces come between a separator and an opening quote


def read_delimited(text: IO[str], no_header: bool) -> Iterator[Sheet]:
    """The file's rows as text, in one or more batches."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LIMITS["characters in a cell"]))
    head = list(islice(_lines(text), SAMPLE_ROWS))
    declared = re.fullmatch(r'"?sep=(.)"?\s*', head[0]) if head else None  # Excel's own hint
    if declared:
        head[0] = "\n"
    dialect = _dialect(head, declared[1] if declared else _separator(head))
    more, taken = tee(_lines(text))
    records = list(_records(head, more, dialect, 0))
    head += islice(taken, records[-1][0] - len(head) if records else 0)
    rows = [row for _, row in records]
    layout = find_layout(rows, no_header)
    names = unique_names(layout.header)
    body = [row for row in rows[layout.start :] if len(row) >= len(names)]
    samples = [sorted({row[index] for row in body}) for index in range(len(names))]
    # Hashing pays for a column that repeats itself; the others are likely numbers.
    kinds = [CODED if len(sample) * 2 < len(body) else pa.string() for sample in samples]
    decimal = mark_shown(
        chain.from_iterable(sample[:: len(sample) // 20 + 1] for sample in samples)
    )
    sheet = Sheet(None, layout.notes, layout.header, False, decimal=decimal)
    start = records[layout.start - 1][0] if layout.start else 0
    schema = pa.schema(zip(names, kinds, strict=True))
    for cells in _tables("".join(head[start:]), text, start, dialect, schema):
        yield replace(sheet, cells=cells, separator=dialect.separator)


def _lines(text: IO[str]) -> Iterator[str]:
    while line := text.readline(limits.LIMITS["characters in a line"] + 1):
        limits.check("characters in a line", len(line), "A line of the file")
        yield line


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
    return best if any(fit(best)) else ","


def _dialect(lines: list[str], separator: str) -> Dialect:
    unquoted = re.sub(r'(?<![^\r\n,;\t|])"[^"]*(?:""[^"]*)*"', "", "".join(lines))
    return Dialect(separator, padded=f'{separator} "' in unquoted)


def _records(
    lines: list[str], more: Iterable[str], dialect: Dialect, before: int
) -> Iterator[tuple[int, list[str]]]:
    """Each row with the number of its last line. `more` finishes a quoted cell left open."""
    done = 0

    def trimmed(number: int, line: str) -> str:
        """Spaces after a row's last quote are harmless, but the strict reader refuses them."""
        if number == done and '" ' in line and line.count('"') % 2 == 0:
            return re.sub(r'" +(?=\r?\n?\Z)', '"', line)
        return line

    source = starmap(trimmed, enumerate(chain(lines, more)))
    reader = csv.reader(
        source, delimiter=dialect.separator, skipinitialspace=dialect.padded, strict=True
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
    block: str, text: IO[str], line: int, dialect: Dialect, schema: pa.Schema
) -> Iterator[pa.Table]:
    size = max(BLOCK, min(len(schema) * BLOCK_PER_COLUMN, BLOCK * 16))
    threads = min(pa.cpu_count(), 8)
    pending: deque[Future[pa.Table]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        block += text.read(size) + next(_lines(text), "")
        while True:
            data = block.encode()
            if b'"' in data and (dialect.padded or _has_open_quote(data)):
                while pending:
                    yield pending.popleft().result()
                table, line = _strictly(block, _lines(text), line, dialect, schema)
                yield table
            else:
                pending.append(pool.submit(_quickly, data, line, dialect, schema))
                line += _count_lines(data)
            block = text.read(size) + next(_lines(text), "")
            while len(pending) > (threads if block else 0):
                yield pending.popleft().result()
            if not block:
                return


def _has_open_quote(data: bytes) -> bool:
    return b'"' in data.translate(None, _NOT_STRUCTURE).replace(b'""', b"")


def _count_lines(data: bytes) -> int:
    codes = np.frombuffer(data, np.uint8)
    return int(np.count_nonzero(codes == ord("\n")) or np.count_nonzero(codes == ord("\r")))


def _quickly(data: bytes, line: int, dialect: Dialect, schema: pa.Schema) -> pa.Table:
    try:
        return pa.csv.read_csv(
            pa.BufferReader(data),
            pa.csv.ReadOptions(
                column_names=schema.names, use_threads=False, block_size=len(data) + 1
            ),
            pa.csv.ParseOptions(delimiter=dialect.separator, ignore_empty_lines=len(schema) > 1),
            pa.csv.ConvertOptions(
                column_types=schema, null_values=[""], strings_can_be_null=True, check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return _strictly(data.decode(), (), line, dialect, schema)[0]


def _strictly(
    block: str, more: Iterable[str], line: int, dialect: Dialect, schema: pa.Schema
) -> tuple[pa.Table, int]:
    """A block's rows, and the number of the last line that they took."""
    width, rows = len(schema), []
    for end, row in _records(list(io.StringIO(block, newline="")), more, dialect, line):
        if len(row) == width or (len(row) > width and not "".join(row[width:]).strip()):
            rows.append(row[:width])
        elif "".join(row).strip():
            raise Id3genError(
                f"Line {line + 1} has {len(row)} cell{'s' * (len(row) > 1)} where the table has "
                f"{width}. Give each row one cell per column, and quote any cell that holds "
                f"{dialect.separator!r}."
            )
        elif width == 1:
            rows.append([""])
        line = end
    columns = [strings(column) for column in zip(*rows, strict=True)] or [strings([])] * width
    return pa.table(columns, names=schema.names).cast(schema), line
