"""The facts about a table that the reader decides from.

Memory and SQL differ only in how they find these facts. A profile decides nothing, and the reader
looks at no rows. To give a decision a new fact, add it here and to the two implementations.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, Literal, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from id3gen.model import Column
from id3gen.model.cells import Mark
from id3gen.sources.sheet import Sheet

Stored = TypeVar("Stored")
"""How a profile holds one column: as an array, or as SQL. The reader only hands it back."""


@dataclass(frozen=True)
class ColumnSpec:
    """What the user, the source and the rest of the table say about a column."""

    name: str
    kind: Literal["category", "number"] | None = None
    requested: bool = False  # named in an option, so no guess leaves it out
    told_categorical: bool = False  # by the user, and not only by its type in the source
    order: tuple[str, ...] = ()  # of its categories, as the user or the source writes them
    is_first: bool = False
    is_weight: bool = False
    missing: tuple[str, ...] = ()  # the user's own spellings of a missing value
    decimal: Mark | None = None  # where the user or the other columns settle it
    separator: str | None = None  # of a CSV file's cells


@dataclass(frozen=True)
class NumberSummary:
    """The size and range of a column of numbers."""

    rows: int  # with a number
    missing: int  # rows without one
    low: float
    high: float
    whole: bool
    distinct: Callable[[], int]  # costs a sort, so it is rarely asked for
    sentinels: tuple[str, ...] = ()  # the user's spellings of missing that it held as numbers

    @classmethod
    def of(cls, values: NDArray[Any]) -> "NumberSummary":
        missing = int(np.count_nonzero(np.isnan(values)))
        low = float(np.fmin.reduce(values, initial=np.inf))
        high = float(np.fmax.reduce(values, initial=-np.inf))
        # The first hundred values nearly always show a fraction, if the column has any.
        whole = not any((np.floor(some) < some).any() for some in (values[:100], values))
        distinct = cache(lambda: len(np.unique(values[~np.isnan(values)])))
        return cls(len(values) - missing, missing, low, high, whole, distinct)


@dataclass(frozen=True)
class PlainNumbers(Generic[Stored]):
    """A column that holds only undecorated numbers and missing values."""

    stored: Stored  # already converted to numbers
    summary: NumberSummary
    is_floating: bool  # whether the source holds doubles, and so has no more digits than they do
    missing: tuple[str, ...] = ()  # the spellings of its missing values
    mark: Mark = "."


@dataclass(frozen=True)
class TextCounts(Generic[Stored]):
    """A column's distinct texts, and the rows that hold each."""

    stored: Stored
    counts: Mapping[str, int]
    by_label: Callable[[Sequence[str]], NDArray[Any]]  # texts × labels; rarely asked for
    first_row: Callable[[Collection[str]], int | None]  # from 1; None if rows have no order
    is_sample: bool = False  # with too many texts to list, one example stands for all of its shape


@dataclass(frozen=True)
class Labels(Generic[Stored]):
    """The target column, and the position among the labels of each of its texts."""

    target: Stored
    index: Mapping[str, int]


class FoundRows(NamedTuple):
    total: int
    first: int | None  # from 1; None if rows have no order


class WeightCounts(NamedTuple):
    """The rows of some labels, by their weight."""

    positive: Mapping[str, int]  # by the target's text
    zero: int
    invalid: FoundRows  # missing, negative, infinite, or a fraction where it must be whole


@dataclass(frozen=True)
class Selection(Generic[Stored]):
    """Some rows of a table, with their target and weight."""

    profile: "Profile[Stored]"
    target: Stored
    weight: Stored | None


class Profile(Protocol[Stored]):
    """Rows that can be described. A question about many columns takes no more scans than one."""

    @property
    def sheet(self) -> Sheet:
        """The columns' names and types, and what the source says about them."""

    def blank_share(self, name: str) -> float:
        """The share of a column's cells that are empty or hold only spaces."""

    def target_counts(self, name: str) -> TextCounts[Stored] | None:
        """All the texts of the target, or None if they are too many to list."""

    def repeated_header(self, target: Stored, name: str) -> FoundRows:
        """The rows that equal the header, given that the target holds its own name."""

    def weight_counts(
        self, target: Stored, texts: Collection[str], weight: Stored, *, whole: bool
    ) -> WeightCounts:
        """Count by weight the rows whose target holds one of some texts."""

    def select(
        self, target: Stored, texts: Collection[str], weight: Stored | None
    ) -> Selection[Stored]:
        """Keep the rows whose target holds one of some texts, and whose weight is positive."""

    def expanded(self, count: Stored) -> "Profile[Stored]":
        """The profile that counts each line as the number of rows that it stands for."""

    def plain_numbers(self, specs: Sequence[ColumnSpec]) -> list[PlainNumbers[Stored] | None]:
        """Each column as numbers, or None where only its texts can show what it holds."""

    def text_counts(
        self, specs: Sequence[ColumnSpec], labels: Labels[Stored] | None
    ) -> list[TextCounts[Stored] | None]:
        """Each column's texts, or None where they are too many to list and are no numbers."""

    def convert(self, columns: Sequence[tuple[Column, Stored]]) -> list[Stored]:
        """Turn each column's texts into its values, now that its kind is known."""

    def summary(self, numbers: Stored) -> NumberSummary:
        """Describe a column that was converted to numbers."""
