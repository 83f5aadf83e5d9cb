"""Flattening and routing, against a naive descent of the tree."""

import pytest
from support import oracle, trees

from id3gen.model import NewValue


def descend(tree, values):
    """The last node that a row reaches, by each node's own condition."""
    reached = 0
    for index, node in enumerate(tree.nodes):
        if node.parent == reached and oracle.meets(values[node.condition.column], node.condition):
            reached = index
    return reached


@pytest.mark.parametrize("seed", range(12))
def test_the_rules_and_follow_agree_with_the_tree(seed):
    tree = trees.awkward_tree(seed)
    as_value = {oracle.MISSING: None, oracle.NEW: NewValue("unseen")}
    for row in trees.awkward_rows(tree):
        values = {column.name: oracle.read(column, row[column.name]) for column in tree.columns}
        node = descend(tree, values)
        assert tree.follow({name: as_value.get(x, x) for name, x in values.items()}) == node
        expected = tree.rule_at[node].id if node in tree.rule_at else "R0"
        assert oracle.rule_for(tree, row).id == expected


def test_a_row_stops_at_the_split_whose_column_it_lacks():
    tree = trees.tennis()
    assert tree.rule_at[tree.follow({"Outlook": "Overcast"})].id == "R1"
    stop = tree.follow({"Outlook": "Sunny", "Wind": "Weak"})
    assert {test.column for test, _ in tree.branches(stop)} == {"Humidity"}
