"""A table once its columns are understood."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from id3gen.model import Column, Target

Cells = NDArray[Any]
"""One column's cells. Numbers are doubles, with NaN for a missing one. Categories are the
integers that `codes` defines."""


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
    counted: bool = False  # whether the weights say how many identical rows each line stands for
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # column -> all its values


@dataclass(frozen=True)
class Table:
    """Labelled rows in memory, ready to be counted."""

    schema: Schema
    cells: tuple[Cells, ...]  # one for each of the schema's columns
    labels: NDArray[Any]  # indexes into the target's labels
    weights: NDArray[Any] | None = None
