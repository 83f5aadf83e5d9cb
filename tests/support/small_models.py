"""Small models of age and plan, built by hand."""

from id3gen.model import Column, Interval, Node, Target, Training, Values
from support.building import model_of

AGE = Column("age", "number")
PLAN = Column("plan", "category", ("basic", "gold"))
GOLD = Values("plan", frozenset({"gold"}))
NOT_GOLD = Values("plan", frozenset({"basic"}), missing=True, new=True)


def build(shape, columns=(AGE, PLAN), labels=("no", "yes")):
    """A tree from a label, or from a list of (condition, shape)."""
    nodes, stack = [], [(None, None, shape)]
    while stack:
        parent, condition, shape = stack.pop()
        is_split = isinstance(shape, list)
        label = 0 if is_split else labels.index(shape)
        nodes.append(Node(parent, condition, (1,) * len(labels), label))
        if is_split:
            stack += [(len(nodes) - 1, *branch) for branch in reversed(shape)]
    tested = {node.condition.column for node in nodes[1:]}
    columns = tuple(column for column in columns if column.name in tested)
    return model_of(Target("buys", labels), columns, tuple(nodes), Training(len(labels)))


def cut(at, below, above, name="age", closed=True):
    return [
        (Interval(name, high=float(at), high_closed=closed, missing=True), below),
        (Interval(name, low=float(at), low_closed=not closed), above),
    ]


def by_plan(gold, rest):
    return [(GOLD, gold), (NOT_GOLD, rest)]
