"""The integers that stand for a category column's cells: its values, then missing, then new."""

from collections.abc import Iterable

from id3gen.model import Column, Value, Values


def missing_code(column: Column) -> int:
    return len(column.values)


def new_code(column: Column) -> int:
    return len(column.values) + 1


def codes_of(column: Column, values: Iterable[Value]) -> list[int]:
    """The code of each value.

    >>> codes_of(Column("size", "category", ("L", "S")), ["S", None, "XL"])
    [1, 2, 3]
    """
    known: dict[Value, int] = {value: code for code, value in enumerate(column.values)}
    known[None] = missing_code(column)
    new = new_code(column)
    return [known.get(value, new) for value in values]


def accepted_codes(condition: Values, column: Column) -> list[bool]:
    """For each code in turn, whether it meets a condition."""
    known = [value in condition.values for value in column.values]
    return [*known, condition.missing, condition.new]
