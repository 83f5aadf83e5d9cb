"""Holding loaded JSON to the types that the model's dataclasses declare."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin


def check_fields(record: Any) -> None:
    """Raise a ValueError that names the first field, at any depth, of the wrong type."""
    for field in fields(record):
        if not _is_a(getattr(record, field.name), field.type):
            raise ValueError(f"its {field.name!r} is of the wrong type")


def _is_a(value: Any, kind: Any) -> bool:
    if kind is Any or type(value) is kind or (kind is float and type(value) is int):
        if is_dataclass(value):
            check_fields(value)
        return True
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return any(_is_a(value, part) for part in parts)
    if origin is Literal:
        return value in parts
    if origin is Mapping and isinstance(value, dict):
        return all(_is_a(item, parts[1]) for item in value.values())
    if origin not in (tuple, frozenset) or not isinstance(value, origin):
        return False
    if origin is tuple and parts[-1] is not ...:
        return len(value) == len(parts) and all(map(_is_a, value, parts))
    return all(_is_a(item, parts[0]) for item in value)
