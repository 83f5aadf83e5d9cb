"""The migration from format 1, which held only the tree and numbered its rules leaf by leaf.

The model keeps its answers, its rule IDs and its fingerprint.
"""

import re
from dataclasses import asdict, replace

from id3gen.model import json_fields
from id3gen.model.conditions import as_dict
from id3gen.model.flatten import flatten
from id3gen.model.json_fields import Fields
from id3gen.model.record import Training
from id3gen.model.rule_list import RuleList, short_hash
from id3gen.model.tree import Tree

TRUTHS = (("false", "False", "FALSE", "0", "0.0"), ("true", "True", "TRUE", "1", "1.0"))


def migrate(saved: Fields) -> RuleList:
    target = json_fields.load_target(saved["target"])
    columns = (_renamed(column, "has_gaps", "has_missing") for column in saved["columns"])
    training: Fields = _renamed(saved["training"], "gaps", "missing") | {"distributions": {}}
    tree = Tree(
        target,
        tuple(map(json_fields.load_column, columns)),
        tuple(map(json_fields.load_node, saved["nodes"])),
        json_fields.load_training(training, target),
    )
    if _fingerprint(tree, saved["columns"]) != saved["fingerprint"]:
        raise ValueError("its rules no longer match its fingerprint")
    json_fields.check_tree(tree)
    tree = replace(tree, training=_with_meaning_of_weights(tree))
    model = flatten(tree, ids={leaf: f"R{number}" for number, leaf in enumerate(tree.leaves, 1)})
    return replace(model, former_fingerprint=(model.rules_hash, saved["fingerprint"]))


def _with_meaning_of_weights(tree: Tree) -> Training:
    """Format 1 took some whole weights for counts of rows, and scaled all others to average 1."""
    training, totals = tree.training, tree.nodes[0].counts
    if training.weighted and sum(totals) > training.rows and all(n % 1 == 0 for n in totals):
        options = _renamed(dict(training.options), "weight", "count")
        return replace(training, rows=int(sum(totals)), options=options)
    return training


def _renamed(fields: Fields, old: str, new: str) -> Fields:
    return {new if name == old else name: value for name, value in fields.items()}


def _fingerprint(tree: Tree, saved_columns: list[Fields]) -> str:
    columns = [
        (column["name"], _spellings(column), column["missing"], column["decimal"])
        for column in saved_columns
    ]
    nodes = [
        (node.parent, node.condition and as_dict(node.condition), node.counts, node.label)
        for node in tree.nodes
    ]
    return short_hash([asdict(tree.target), columns, nodes])


def _spellings(column: Fields) -> dict[str, list[str]]:
    """The texts that meant each value, as the fingerprint of format 1 counted them."""
    seen = {value: [value, *column["variants"].get(value, ())] for value in column["values"]}
    taken = {text for texts in seen.values() for text in texts} | set(column["missing"])
    boolean = sorted(value.lower() for value in seen) in (["false", "true"], ["0", "1"])
    spellings = {}
    for value, texts in seen.items():
        typed: tuple[str, ...] = ()
        if boolean:
            typed = TRUTHS[value.lower() in ("true", "1")]
        elif whole := re.fullmatch(r"(0|-?[1-9][0-9]{0,14})(\.0)?", value):
            typed = (whole[1], f"{whole[1]}.0")
        spellings[value] = texts + [text for text in typed if text not in taken]
    return spellings
