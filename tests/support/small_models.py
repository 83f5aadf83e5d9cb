"""Small models of age and plan, built by hand."""

from dataclasses import replace
from itertools import product
from math import inf, isinf

from id3gen.model import (
    Clause,
    Column,
    Interval,
    NewValue,
    Node,
    Rule,
    RuleList,
    Target,
    Training,
    Values,
)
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


SCORE = Column("score", "number", missing=("-1",))
CUTS = (1.0, 2.0, 3.0)
CELLS = {
    "age": (None, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5),
    "plan": (None, NewValue("tin"), "basic", "gold"),
    "score": (None, -2.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5),
}
EVERY_ROW = [dict(zip(CELLS, cells, strict=True)) for cells in product(*CELLS.values())]
"""A row of each kind that the lists of `random_list` can tell apart."""


def random_condition(rng, name, cuts=CUTS):
    missing = rng.random() < 0.4
    if name == "plan":
        values = frozenset(rng.sample(PLAN.values, rng.randint(0, 2)))
        return Values(name, values, missing, new=rng.random() < 0.4)
    low, high = sorted(rng.choices(cuts, k=2))
    low, high = rng.choice([(low, inf), (-inf, high), (low, inf), (-inf, high), (low, high)])
    closed = [isinf(end) or rng.random() < 0.5 for end in (low, high)]
    return Interval(name, low, high, *closed, missing)


def random_list(rng, length):
    """A written list whose rules overlap, and may hide or contradict themselves."""
    lines = []
    for number in range(1, length + 1):
        names = rng.sample(list(CELLS), rng.randint(1, 3)) if number < length else []
        conditions = tuple(random_condition(rng, name) for name in names)
        lines.append((f"R{number}", conditions, rng.choice(["accept", "refer", "decline"])))
    return replace(written(*lines), columns=(AGE, PLAN, SCORE))


def meets(row, conditions):
    return all(row[condition.column] in condition for condition in conditions)


def first_match(model, row):
    return next(at for at, clause in enumerate(model.clauses) if meets(row, clause.conditions))


def long_list(rng, rules=100, columns=30):
    """Rules of three conditions on many columns, which no tree of any sensible size could state."""
    names = [f"x{number}" for number in range(columns)]
    lines = []
    for number in range(1, rules + 1):
        conditions = tuple(
            Interval(name, **{rng.choice(["low", "high"]): float(rng.randint(1, 99))})
            for name in rng.sample(names, 3)
        )
        lines.append((f"R{number}", conditions, rng.choice(["accept", "refer", "decline"])))
    model = written(*lines, ("REST", (), "accept"))
    return replace(model, columns=tuple(Column(name, "number") for name in names))
