"""What reading takes and what it gives: options in, a typed table out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from numpy.typing import NDArray

from id3gen.model import Column, Id3genError, Target
from id3gen.read.cell import Mark

Cells = NDArray[Any]
"""One column's cells. Numbers are doubles, with NaN for a gap. Categories are integer codes:
an index into `values`, `len(values)` for a gap, and `len(values) + 1` for a new value."""


@dataclass(frozen=True)
class Reading:
    """How to read a table. Each field is named as its flag is."""

    target: str | None = None
    weight: str | None = None
    columns: Sequence[str] = ()
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()
    numeric: Sequence[str] = ()
    missing: Sequence[str] = ()
    decimal: Mark | None = None
    encoding: str | None = None
    sheet: str | None = None
    no_header: bool = False
    table: str | None = None
    query: str | None = None

    def __post_init__(self) -> None:
        for name in ("columns", "ignore", "categorical", "numeric", "missing"):
            given = getattr(self, name)
            several = [given] if isinstance(given, str | int | float) else given
            object.__setattr__(self, name, () if given is None else tuple(map(str, several)))
        if self.decimal not in (None, ".", ","):
            raise Id3genError(f"--decimal takes '.' or ',', not {self.decimal!r}.")


@dataclass(frozen=True)
class Sheet:
    """A table's cells, or a batch of its rows, before any column is given a kind."""

    cells: pa.Table  # an empty cell is null
    notes: tuple[str, ...] = ()
    header: tuple[str, ...] = ()  # the names as written, empty and repeated ones included
    typed: bool = True  # whether the source can tell the text "1" from the number 1
    categories: frozenset[str] = frozenset()  # columns that the source declares to be such
    missing: tuple[str, ...] = ()  # the user's own ways to write a gap
    decimal: Mark | None = None  # where the user or the file's first rows settle it
    separator: str | None = None
    encoding: str = "utf-8"
    offset: int = 0  # rows in earlier batches
    dialect: str | None = None  # of the database that it came from


@dataclass(frozen=True)
class Schema:
    """How a table's columns were understood."""

    target: Target
    columns: tuple[Column, ...]  # those to learn from, in the table's order
    rows: int  # with a label
    left_out: Mapping[str, str] = field(default_factory=dict)  # column -> reason
    notes: tuple[str, ...] = ()  # one line for the summary about each guess or skip
    target_assumed: bool = False
    dialect: str | None = None  # of the database that holds the table


@dataclass(frozen=True)
class Table:
    """Labelled rows in memory, ready to be counted."""

    schema: Schema
    cells: tuple[Cells, ...]  # one for each of the schema's columns
    labels: NDArray[Any]  # indexes into the target's labels
    weights: NDArray[Any] | None = None
