"""What every source gives: a table's cells, with what the source knows about them."""

from dataclasses import dataclass

import pyarrow as pa

from id3gen.model.cells import Mark


@dataclass(frozen=True)
class Sheet:
    """A table's cells, or a batch of its rows, before any column is given a kind."""

    cells: pa.Table  # an empty cell is null
    notes: tuple[str, ...] = ()
    header: tuple[str, ...] = ()  # the names as written, empty and repeated ones included
    typed: bool = True  # whether the source can tell the text "1" from the number 1
    categories: frozenset[str] = frozenset()  # columns that the source declares to be such
    missing: tuple[str, ...] = ()  # the user's own ways to write a missing value
    decimal: Mark | None = None  # where the user or the file's first rows settle it
    decimal_is_given: bool = False  # by the user, so that it overrules a model's own mark
    separator: str | None = None
    encoding: str = "utf-8"
    offset: int = 0  # rows in earlier batches
    dialect: str | None = None  # of the database that it came from
