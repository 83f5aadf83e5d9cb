"""The saved model: JSON with a format version, and one column, rule or node to a line."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from id3gen.errors import Id3genError
from id3gen.model import format1, json_fields
from id3gen.model.json_fields import Fields
from id3gen.model.rule_list import RuleList, short_hash
from id3gen.model.rules import ABSTAIN, Clause, Rule
from id3gen.model.tree import Tree

FORMAT = 2
MARK = "id3gen_format"
LISTS = ("columns", "rules", "nodes")
# What loading raises when the JSON is not of the shape that it expects.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


def dumps(model: RuleList) -> str:
    content: Fields = {
        "fingerprint": model.fingerprint,
        "former_fingerprint": model.former_fingerprint,
        "retired": model.retired,
        "target": asdict(model.target),
        "counts": model.counts,
        "training": asdict(model.training),
        "columns": list(map(json_fields.dump_column, model.columns)),
        "rules": list(map(_dump_clause, model.clauses)),
        "nodes": list(map(json_fields.dump_node, model.nodes)),
    }
    lines = []
    for key, value in {MARK: FORMAT, **content, "checksum": short_hash(content)}.items():
        if key in LISTS:
            text = "[" + ",".join(f"\n    {_json(item)}" for item in value) + "\n  ]"
        else:
            text = _json(value)
        lines.append(f'  "{key}": {text}')
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _dump_clause(clause: Clause) -> Fields:
    rule = clause.rule
    return {
        "id": rule.id,
        "if": list(map(json_fields.dump_condition, clause.conditions)),
        "then": rule.label,
        "counts": rule.counts,
        "missing": dict(rule.missing),
    }


def start_of(path: str | Path, size: int) -> bytes:
    """A file's first bytes, to tell its kind by. A pipe gives none: it can be read only once."""
    with suppress(OSError):
        if Path(path).is_file():
            with open(path, "rb") as file:
                return file.read(size)
    return b""


def is_model(path: str | Path) -> bool:
    """Whether a file is, or was before it was damaged, a saved model and not a table."""
    return MARK.encode() in start_of(path, 4096).replace(b"\0", b"")


def load(path: str | Path) -> RuleList:
    try:
        saved = json.loads(Path(path).read_bytes(), parse_constant=_refuse)
        version = saved[MARK]
        if version <= FORMAT:
            model = format1.migrate(saved) if version == 1 else _load_model(saved)
            for record in (model.target, model.training, *model.columns):
                json_fields.check_fields(record)
            return model
    except OSError as error:
        raise Id3genError(f"Cannot read {path}: {error.strerror}.") from error
    except MALFORMED as error:
        if not is_model(path):
            raise Id3genError(
                f"{path} is not a saved model. Make one with: id3gen compile DATA -o model.json\n"
                "A list of rules is read from a file whose name ends in .rules."
            ) from error
        cause = f"{error} is absent" if isinstance(error, KeyError) else error
        raise Id3genError(
            f"{path} is damaged ({cause}). Restore it or compile it again."
        ) from error
    raise Id3genError(
        f"{path} is in format {version}, from a newer id3gen; this one reads up to "
        f"format {FORMAT}. Upgrade id3gen."
    )


def _refuse(constant: str) -> None:
    raise ValueError(f"it holds {constant}")


def _load_model(saved: Fields) -> RuleList:
    content = {key: value for key, value in saved.items() if key not in (MARK, "checksum")}
    if short_hash(content) != saved["checksum"]:
        raise ValueError("it no longer matches its checksum")
    target = json_fields.load_target(saved["target"])
    tree = Tree(
        target,
        tuple(map(json_fields.load_column, saved["columns"])),
        tuple(map(json_fields.load_node, saved["nodes"])),
        json_fields.load_training(saved["training"], target),
    )
    json_fields.check_tree(tree)
    clauses = tuple(_load_clause(rule, tree) for rule in saved["rules"])
    if not clauses or clauses[-1].conditions:
        raise ValueError("it has no rule for the rows that are left")
    former = saved["former_fingerprint"] and tuple(saved["former_fingerprint"])
    counts = tuple(saved["counts"])
    return RuleList(
        target, tree.columns, clauses, tree.training, counts, tree.nodes, former, saved["retired"]
    )


def _load_clause(saved: Fields, tree: Tree) -> Clause:
    conditions = tuple(map(json_fields.load_condition, saved["if"]))
    for condition in conditions:
        json_fields.check_condition(condition, tree.column[condition.column], saved["id"])
    if saved["id"] == ABSTAIN.id:
        return Clause(conditions, ABSTAIN)
    rule_id, counts = saved["id"], tuple(saved["counts"])
    if counts:
        json_fields.check_counts(counts, tree.target, rule_id)
    whole, fallback = conditions, counts
    if tree.nodes:
        leaf = tree.leaf_of[rule_id]
        whole, fallback = tuple(tree.regions[leaf].values()), tree.nearest_counts(leaf)
    rule = Rule(rule_id, saved["then"], whole, missing=tuple(saved["missing"].items()))
    return Clause(conditions, rule.with_evidence(tree.target, counts, fallback))
