"""The saved model: JSON with a format version, one node to a line."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from id3gen.errors import Id3genError
from id3gen.model.columns import Column, Target
from id3gen.model.conditions import Condition, Interval, Values, anything
from id3gen.model.tree import Estimate, Node, Training, Tree

FORMAT = 1
MARK = "id3gen_format"
SAVED_NAMES = {"has_missing": "has_gaps"}  # where the format's name for a field is another


def dumps(tree: Tree) -> str:
    def text(value: object) -> str:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    def lines(values: list[dict[str, Any]]) -> str:
        return "[" + ",".join(f"\n    {text(value)}" for value in values) + "\n  ]"

    fields = {
        MARK: text(FORMAT),
        "fingerprint": text(tree.fingerprint),
        "target": text(asdict(tree.target)),
        "training": text(asdict(tree.training)),
        "columns": lines([_dump_column(column) for column in tree.columns]),
        "nodes": lines([_dump_node(node) for node in tree.nodes]),
    }
    return "{\n" + ",\n".join(f'  "{key}": {value}' for key, value in fields.items()) + "\n}\n"


def is_model(path: str | Path) -> bool:
    """Whether a file is, or was before it was damaged, a saved model and not a table."""
    try:
        if not Path(path).is_file():  # a named pipe can be opened only once
            return False
        with open(path, "rb") as file:
            return MARK.encode() in file.read(4096).replace(b"\0", b"")
    except OSError:
        return False


def load(path: str | Path) -> Tree:
    try:
        saved = json.loads(Path(path).read_bytes())
        version = saved[MARK]
        tree = _load_tree(saved) if version <= FORMAT else None
    except OSError as error:
        raise Id3genError(f"Cannot read {path}: {error.strerror}.") from error
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        if not is_model(path):
            raise Id3genError(
                f"{path} is not a saved model. Make one with: id3gen compile DATA -o model.json"
            ) from error
        cause = f"{error} is absent" if isinstance(error, KeyError) else error
        raise Id3genError(
            f"{path} is damaged ({cause}). Restore it or compile it again."
        ) from error
    if tree is None:
        raise Id3genError(
            f"{path} is in format {version}, from a newer id3gen; this one reads up to "
            f"format {FORMAT}. Upgrade id3gen."
        )
    return tree


def _dump_column(column: Column) -> dict[str, Any]:
    return {SAVED_NAMES.get(name, name): value for name, value in asdict(column).items()}


def _load_column(saved: dict[str, Any]) -> Column:
    variants = {value: tuple(texts) for value, texts in saved["variants"].items()}
    values, missing = tuple(saved["values"]), tuple(saved["missing"])
    return Column(
        saved["name"], saved["kind"], values, variants, missing, saved["has_gaps"], saved["decimal"]
    )


def _dump_node(node: Node) -> dict[str, Any]:
    test = node.condition
    saved: dict[str, Any] = {"parent": node.parent}
    if isinstance(test, Values):
        saved |= {"column": test.column, "in": sorted(test.values), "other": test.new}
    elif isinstance(test, Interval):
        saved |= {"column": test.column, "numbers": test.has_numbers}
        if math.isfinite(test.low):
            saved[">=" if test.low_closed else ">"] = test.low
        if math.isfinite(test.high):
            saved["<=" if test.high_closed else "<"] = test.high
    if test is not None:
        saved["missing"] = test.missing
    return saved | {"counts": node.counts, "label": node.label}


def _load_condition(saved: dict[str, Any]) -> Condition | None:
    if saved["parent"] is None:
        return None
    name, missing = saved["column"], saved["missing"]
    if "in" in saved:
        return Values(name, frozenset(saved["in"]), missing, saved["other"])
    if not saved["numbers"]:
        return Interval.only_missing(name, missing)
    low = float(saved.get(">", saved.get(">=", -math.inf)))
    high = float(saved.get("<", saved.get("<=", math.inf)))
    return Interval(name, low, high, ">" not in saved, "<" not in saved, missing)


def _load_tree(saved: dict[str, Any]) -> Tree:
    def frozen(fields: dict[str, Any], **more: Any) -> dict[str, Any]:
        return {key: tuple(x) if isinstance(x, list) else x for key, x in fields.items()} | more

    columns = map(_load_column, saved["columns"])
    nodes = (
        Node(node["parent"], _load_condition(node), tuple(node["counts"]), node["label"])
        for node in saved["nodes"]
    )
    estimate = saved["training"]["estimate"] and Estimate(**saved["training"]["estimate"])
    training = Training(**frozen(saved["training"], estimate=estimate))
    tree = Tree(Target(**frozen(saved["target"])), tuple(columns), tuple(nodes), training)
    if tree.fingerprint != saved["fingerprint"]:
        raise ValueError("its rules no longer match its fingerprint")
    _check(tree)
    return tree


def _check(tree: Tree) -> None:
    """Refuse a malformed tree. A fingerprint shows accidents, but anyone can recompute one."""
    training, labels = tree.training, range(len(tree.target.labels))
    if not isinstance(training.rows, int) or training.positive not in (None, *labels):
        raise ValueError("its training record is malformed")
    if not all(isinstance(x, dict) for x in (training.options, training.left_out, training.gaps)):
        raise ValueError("its training record is malformed")
    for index, node in enumerate(tree.nodes):
        if node.parent not in (range(index) if index else [None]):
            raise ValueError(f"node {index} has no place in the tree")
        if node.label not in labels or len(node.counts) != len(labels) or min(node.counts) < 0:
            raise ValueError(f"node {index} has a wrong label or counts")
        if (test := node.condition) is not None:
            whole = anything(tree.column[test.column])
            if type(test) is not type(whole) or test & whole != test:
                raise ValueError(f"node {index} does not fit its column")
    if not tree.rules:
        raise ValueError("it has no rules")
