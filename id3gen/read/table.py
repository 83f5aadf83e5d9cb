"""What reading takes and what it gives: options in, a typed table out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from id3gen.model import Column, Target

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
    encoding: str | None = None
    sheet: str | None = None
    no_header: bool = False
    table: str | None = None
    query: str | None = None


@dataclass(frozen=True)
class Schema:
    """How a table's columns were understood."""

    target: Target
    columns: tuple[Column, ...]  # those to learn from, in the table's order
    rows: int  # with a label
    left_out: Mapping[str, str] = field(default_factory=dict)  # column -> reason
    notes: tuple[str, ...] = ()  # one line for the summary about each guess or skip
    target_assumed: bool = False


@dataclass(frozen=True)
class Table:
    """Labelled rows in memory, ready to be counted."""

    schema: Schema
    cells: tuple[Cells, ...]  # one for each of the schema's columns
    labels: NDArray[Any]  # indexes into the target's labels
    weights: NDArray[Any] | None = None
