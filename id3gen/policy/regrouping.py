"""A revised list as a tree again, so that a learnt model keeps its pictures and whole rules."""

from dataclasses import replace
from itertools import takewhile

from id3gen.model import Clause, Condition, Node, Region, RuleList, Values, anything, narrow
from id3gen.model.conditions import remainder
from id3gen.model.grouping import Arm, Chain, only_column
from id3gen.model.rules import ABSTAIN
from id3gen.policy.labelled import LabelledRows


def with_tree(model: RuleList, rows: LabelledRows) -> RuleList:
    """The same list with the tree that it spells out, if it is of that shape."""
    nodes: list[Node] = []
    stack: list[tuple[int | None, Condition | None, Region, Chain]] = [
        (None, None, {}, model.chain)
    ]
    while stack:
        parent, condition, region, chain = stack.pop()
        if len(chain) == 1:
            assert isinstance(chain[0], Clause)
            rule = chain[0].rule
            if rule.label not in model.target.labels:
                return model
            nodes.append(Node(parent, condition, (), model.target.index(rule.label), rule.id))
            continue
        if not (branches := _branches(model, region, chain)):
            return model
        lines = rows.meeting(list(region.values()), rows.source.all_rows)
        counts = rows.source.class_counts(lines) * rows.source.label_weights
        nodes.append(Node(parent, condition, (), int(counts.argmax())))
        for test, below in reversed(branches):
            stack.append((len(nodes) - 1, test, narrow(region, test), below))
    model = replace(model, nodes=tuple(nodes))
    whole = {rule: model.tree.regions[leaf] for rule, leaf in model.tree.leaf_of.items()}
    clauses = (
        replace(c, rule=replace(c.rule, conditions=tuple(whole.get(c.rule.id, {}).values())))
        for c in model.clauses
    )
    return replace(model, clauses=tuple(clauses))


def _branches(model: RuleList, region: Region, chain: Chain) -> list[tuple[Condition, Chain]]:
    """The split that a chain's first arms make on one column; none if they make no split."""
    if (name := only_column(chain[0])) is None:
        return []
    arms = list(takewhile(lambda arm: only_column(arm) == name, chain))
    left, branches = region.get(name, anything(model.column[name])), []
    for arm in arms:
        taken = arm.conditions[0] & left
        branches.append((taken, _inside(arm)))
        left = remainder(left, taken)
        if isinstance(left, Values) and isinstance(taken, Values):
            left = replace(left, values=left.values - taken.values, new=left.new and not taken.new)
        if left & taken:  # a range in the middle leaves two
            return []
    # Intersecting writes a range without numbers in its one usual form.
    branches.append((left & left, chain[len(arms) :]))
    # A tree leaves missing and new values to R0 by having no branch for them.
    return [(test, below) for test, below in branches if not _refuses_missing(test, below)]


def _inside(arm: Arm) -> Chain:
    return (arm,) if isinstance(arm, Clause) else arm.chain


def _refuses_missing(test: Condition, chain: Chain) -> bool:
    ordinary = test.values if isinstance(test, Values) else test.has_numbers
    return not ordinary and len(chain) == 1 and getattr(chain[0], "rule", None) == ABSTAIN
