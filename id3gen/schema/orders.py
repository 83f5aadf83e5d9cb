"""The order of a column's categories, as `--order` or an ordered categorical states it."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

import pyarrow as pa

from id3gen.errors import Id3genError
from id3gen.model import Column
from id3gen.model.cells import cell_reader, text_of
from id3gen.options import Pairs, parse_pairs
from id3gen.sources.column_names import find, match
from id3gen.sources.sheet import Sheet

Orders = dict[str, tuple[str, ...]]


def given_orders(order: Pairs, names: Sequence[str]) -> Orders:
    """The texts that `--order` lists for each column. One that holds a comma is in double quotes.

    >>> given_orders('Size=S, M, "L, tall"', ["size"])
    {'size': ('S', 'M', 'L, tall')}
    """
    orders: Orders = {}
    for given, listed in parse_pairs(order, "--order takes COLUMN=A,B,C", names).items():
        name = find(given, names)
        if name in orders:
            raise Id3genError(f"--order is given twice for {name!r}.")
        orders[name] = _texts(name, listed)
    return orders


def _texts(name: str, listed: object) -> tuple[str, ...]:
    if isinstance(listed, str):
        listed = [text for line in csv.reader([listed], skipinitialspace=True) for text in line]
    elif hasattr(listed, "tolist"):
        listed = listed.tolist()
    if not isinstance(listed, Sequence) or not listed:
        raise Id3genError(f"--order needs a list of the values of {name!r}, from first to last.")
    return tuple(map(text_of, listed))


def declared_orders(sheet: Sheet) -> Orders:
    """The categories of each ordered categorical."""
    orders = {}
    for name, column in zip(sheet.cells.column_names, sheet.cells.columns, strict=True):
        if pa.types.is_dictionary(column.type) and column.type.ordered and column.chunks:
            fullest = max((chunk.dictionary for chunk in column.chunks), key=len)
            orders[name] = tuple(map(text_of, fullest.to_pylist()))
    return orders


def in_order(column: Column, texts: Sequence[str]) -> tuple[Column, tuple[str, ...]]:
    """The column with the values that only the order has, and all its values in that order."""
    read = cell_reader(column)
    order: dict[str, None] = {}
    for text in texts:
        value = read(text)
        if value is None:
            continue  # missing values have no place in the order
        if not isinstance(value, str):
            value = match(text, [*dict.fromkeys([*column.values, *order])]) or text.strip()
        if value in order and value != next(reversed(order)):
            raise Id3genError(f"The order of {column.name!r} has {value!r} in two places.")
        order[value] = None
    if lacking := [value for value in column.values if value not in order]:
        raise _lacking(column, lacking, [value for value in order if value not in column.values])
    return replace(column, values=tuple(sorted(order))), tuple(order)


def _lacking(column: Column, lacking: Sequence[str], unseen: Sequence[str]) -> Id3genError:
    for text in unseen:
        if close := get_close_matches(text, lacking, n=1):
            return Id3genError(
                f"The order of {column.name!r} lacks {close[0]!r}, and has {text!r}, which is in "
                f"no row. Did you mean {close[0]!r}?"
            )
    shown = ", ".join(map(repr, lacking[:5]))
    if len(lacking) > 5:
        shown += f" and {len(lacking) - 5:,} more"
    return Id3genError(
        f"The order of {column.name!r} lacks {shown}. List every value in --order, or give "
        "--missing for one that means a missing value."
    )
