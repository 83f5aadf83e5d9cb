"""The parts of a model as JSON, and back. Whatever is malformed raises a ValueError."""

import dataclasses
import math
from collections.abc import Mapping
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from id3gen.model.columns import Column, Target
from id3gen.model.conditions import Condition, Interval, Values
from id3gen.model.notation import GROUPS, PLAIN_NUMBER, Notation
from id3gen.model.record import Distribution, Estimate, Training
from id3gen.model.tree import Node, Tree

Fields = dict[str, Any]


def dump_condition(test: Condition) -> Fields:
    saved: Fields = {"column": test.column}
    if isinstance(test, Values):
        saved |= {"in": sorted(test.values), "other": test.new}
        if test.negated:
            saved["negated"] = True
    else:
        saved |= {"numbers": test.has_numbers, **dict(test.bounds)}
    return saved | {"missing": test.missing}


def load_condition(saved: Fields) -> Condition:
    name, missing = saved["column"], saved["missing"]
    if "in" in saved:
        return Values(name, frozenset(saved["in"]), missing, saved["other"], "negated" in saved)
    if not saved["numbers"]:
        return Interval.only_missing(name, missing)
    low = float(saved[">"] if ">" in saved else saved.get(">=", -math.inf))
    high = float(saved["<"] if "<" in saved else saved.get("<=", math.inf))
    return Interval(name, low, high, ">" not in saved, "<" not in saved, missing)


def dump_node(node: Node) -> Fields:
    saved: Fields = {"parent": node.parent}
    if node.condition is not None:
        saved |= dump_condition(node.condition)
    saved |= {"counts": node.counts, "label": node.label}
    if node.rule is not None:
        saved["rule"] = node.rule
    return saved


def load_node(saved: Fields) -> Node:
    condition = None if saved["parent"] is None else load_condition(saved)
    counts = tuple(saved["counts"])
    return Node(saved["parent"], condition, counts, saved["label"], rule=saved.get("rule"))


def load_target(saved: Fields) -> Target:
    return Target(**_with_tuples(saved))


def dump_column(column: Column) -> Fields:
    saved = dataclasses.asdict(column)
    if column.notation == Notation():
        del saved["notation"]
    return saved


def load_column(saved: Fields) -> Column:
    fields = _with_tuples(saved)
    fields["variants"] = _with_tuples(saved["variants"])
    fields["notation"] = _load_notation(saved.get("notation", {}))
    return Column(**fields)


def _load_notation(saved: Fields) -> Notation:
    pairs = {key: [(a, b) for a, b in saved.get(key, ())] for key in ("symbols", "special")}
    notation = Notation(**_with_tuples(saved | pairs))
    are_numbers = all(PLAIN_NUMBER.fullmatch(plain) for _, plain in notation.special)
    if notation.group not in ("", *GROUPS) or not are_numbers:
        raise ValueError("a column's notation is malformed")
    return notation


def load_training(saved: Fields, target: Target) -> Training:
    fields = _with_tuples(saved)
    if saved["estimate"] is not None:
        fields["estimate"] = Estimate(**saved["estimate"])
    fields["distributions"] = {
        name: Distribution(**_with_tuples(each)) for name, each in saved["distributions"].items()
    }
    training = Training(**fields)
    if training.positive not in (None, *range(len(target.labels))):
        raise ValueError("its training record is malformed")
    return training


def _with_tuples(saved: Fields) -> Fields:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in saved.items()}


def check_condition(test: Condition, column: Column, place: str) -> None:
    if isinstance(test, Values):
        fits = column.kind == "category" and test.values <= column.spellings.keys()
    else:
        fits = column.kind == "number" and (test.has_numbers or test.low == math.inf)
    if not fits or {test.missing, test.new} - {False, True}:
        raise ValueError(f"{place} does not fit its column")


def check_counts(counts: tuple[float, ...], target: Target, place: str) -> None:
    if len(counts) != len(target.labels) or min(counts) < 0:
        raise ValueError(f"{place} has wrong counts")


def check_tree(tree: Tree) -> None:
    for index, node in enumerate(tree.nodes):
        if node.parent not in (range(index) if index else [None]):
            raise ValueError(f"node {index} has no place in the tree")
        if node.label not in range(len(tree.target.labels)):
            raise ValueError(f"node {index} has a wrong label")
        check_counts(node.counts, tree.target, f"node {index}")
        if node.condition is not None:
            check_condition(node.condition, tree.column[node.condition.column], f"node {index}")


def check_fields(record: Any) -> None:
    """Raise a ValueError that names the first field, at any depth, of the wrong type."""
    for field in dataclasses.fields(record):
        if not _is_a(getattr(record, field.name), field.type):
            raise ValueError(f"its {field.name!r} is of the wrong type")


def _is_a(value: Any, kind: Any) -> bool:
    if kind is Any or type(value) is kind or (kind is float and type(value) is int):
        if dataclasses.is_dataclass(value):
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
