"""Opening training data: read into memory, or counted where it lives."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from id3gen.learn.arrays import Arrays
from id3gen.learn.counts import Source
from id3gen.read.table import Reading
from id3gen.read.typed import read_table


@contextmanager
def open_source(
    data: Any, reading: Reading, *, classic: bool = False, in_database: bool = False
) -> Iterator[Source]:
    """The counts of any training data, for as long as the block lasts."""
    yield Arrays(read_table(data, reading), classic)
