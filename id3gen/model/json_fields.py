"""The parts of a model as JSON, and back. Whatever is malformed raises a ValueError."""

import math
from dataclasses import asdict
from typing import Any

from id3gen.model.columns import Column, Target
from id3gen.model.conditions import Condition, Interval, Values, anything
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
    saved = asdict(column)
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
    mappings = (training.options, training.left_out, training.missing)
    if not (
        isinstance(training.rows, int)
        and training.positive in (None, *range(len(target.labels)))
        and all(isinstance(each, dict) for each in mappings)
    ):
        raise ValueError("its training record is malformed")
    return training


def _with_tuples(saved: Fields) -> Fields:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in saved.items()}


def check_condition(test: Condition, column: Column, place: str) -> None:
    whole = anything(column)
    if type(test) is not type(whole) or test & whole != test:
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
