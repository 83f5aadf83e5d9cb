"""Small models of age and plan, built by hand."""

from id3gen.model import Clause, Column, Interval, Node, Rule, RuleList, Target, Training, Values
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


def written(*lines):
    """A list as a person would write it, from (ID, conditions, answer): no tree and no counts."""
    clauses = tuple(Clause(tests, Rule(name, answer, tests)) for name, tests, answer in lines)
    return RuleList(Target("buys", ("no", "yes")), (AGE, PLAN), clauses, Training(0), counts=())


POLICY = written(
    ("MINOR", (Interval("age", high=17.0),), "decline"),
    ("YOUNG", (Interval("age", high=25.0), GOLD), "refer"),
    ("GOLD", (GOLD,), "accept"),
    ("REST", (), "refer"),
)
