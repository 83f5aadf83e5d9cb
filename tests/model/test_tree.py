"""Flattening and routing, against a naive descent of the tree."""

import pytest
from support import ROOT, hard_models, oracle, trees

import id3gen
from id3gen.model import Interval
from id3gen.model.grouping import Block, no_deeper_than


def descend(tree, values):
    """The last node that a row reaches, by each node's own condition."""
    reached = 0
    for index, node in enumerate(tree.nodes):
        if node.parent == reached and oracle.meets(values[node.condition.column], node.condition):
            reached = index
    return reached


def first_match(chain, values):
    for arm in chain:
        if all(oracle.meets(values[test.column], test) for test in arm.conditions):
            return first_match(arm.chain, values) if isinstance(arm, Block) else arm.rule


@pytest.mark.parametrize("seed", range(12))
def test_the_rules_and_their_groups_agree_with_the_tree(seed):
    model = trees.awkward_tree(seed)
    tree = model.tree
    for row in trees.awkward_rows(tree):
        values = {column.name: oracle.read(column, row[column.name]) for column in tree.columns}
        node = descend(tree, values)
        expected = tree.nodes[node].rule or "R0"
        assert oracle.rule_for(model, row).id == expected
        assert first_match(model.clauses, values).id == expected
        for depth in (1, 2, 9):
            assert first_match(no_deeper_than(model.chain, depth), values).id == expected


def test_each_rule_states_only_what_is_left_open():
    model = id3gen.train(ROOT / "examples" / "refunds" / "data.csv").rule_list
    assert [(c.rule.id, c.rule.label, [t.column for t in c.conditions]) for c in model.clauses] == [
        ("R1", "review", ["reason", "amount"]),
        ("R2", "refund", ["reason"]),
        ("R3", "refund", ["days_since_purchase"]),
        ("R4", "review", ["days_since_purchase"]),
        ("R5", "voucher", ["member"]),
        ("R6", "decline", []),
    ]
    assert model.clauses[2].conditions == (Interval("days_since_purchase", high=30),)


def test_many_cuts_on_one_column_are_bundled():
    model, _ = hard_models.balanced(10)
    assert len(model.chain) < len(model.clauses) / 8
    for x in [*map(float, range(-1, 1026)), oracle.MISSING]:
        assert first_match(model.chain, {"x": x}) == first_match(model.clauses, {"x": x})
