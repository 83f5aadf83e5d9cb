"""Seeded lists as people write them: overlapping rules, named IDs, and answers of their own."""

import math
import random
from collections import Counter
from dataclasses import replace

from id3gen.model import Clause, Column, Interval, Rule, RuleList, Target, Training, Values
from id3gen.model.conditions import region_of
from id3gen.model.regions import Reach
from id3gen.model.rules import ABSTAIN
from support.mutants import COLOURS, CUTS
from support.oracle import rule_for

IDS = [
    *("LABELS", "Decision", "if", "row", "high-dti", "high_dti", "HIGH_DTI", "High_Dti", "KO", "x"),
    *("None", "I", "O", "l", "END", "predict", "Any", "decline", "a--b", "c-", "R07", "noqa"),
]  # fmt: skip
# The target's labels, and the answers that the rules choose from.
ANSWERS = [
    (("bad", "good"), ("accept", "decline", "good")),
    ((0, 1), ("accept", "decline")),
    ((0, 1), (0, 1, 5)),
    ((False, True), (False, True)),
    ((), (0.5, 2.0)),
]
COLUMNS = (
    Column("c", "category", COLOURS, {"red": ("Red ",)}, missing=("?",)),
    Column("x", "number", missing=("NA",)),
    Column("y", "number"),
)


def many_columns(count):
    return tuple(replace(COLUMNS[at % 3], name=f"{'cxy'[at % 3]}{at}") for at in range(count))


def random_list(seed, rules, columns=COLUMNS, conditions=(1, 2, 2, 3), abstaining=False):
    """A list without evidence, in which every rule can fire."""
    rng = random.Random(seed)
    labels, answers = ANSWERS[seed % len(ANSWERS)]
    ids = [*rng.sample(IDS, len(IDS)), *(f"R{number}" for number in range(1, rules + 1))]

    def clause(rule_id, size):
        tests = tuple(_condition(rng, column) for column in rng.sample(columns, size))
        if abstaining and rule_id != ids[0] and rng.random() < 0.3:
            return Clause(tests, ABSTAIN)
        return Clause(tests, Rule(rule_id, rng.choice(answers), tests))

    clauses = [clause(rule_id, rng.choice(conditions)) for rule_id in ids[: rules - 1]]
    model = RuleList(Target("z", labels), columns, (*clauses, clause(ids[-1], 0)), Training(0))
    return _without_hidden(model)


def with_exceptions(model, seed=0):
    """The list with narrower rules above some of its own, under which code nests them."""
    rng, clauses = random.Random(seed), []
    for clause in model.clauses:
        for _ in range(rng.randrange(3)):
            extra = _condition(rng, rng.choice(model.columns))
            tests = tuple(region_of([*clause.conditions, extra]).values())
            rule = Rule(f"except-{len(clauses)}", rng.choice(model.answering).label, tests)
            clauses.append(Clause(tests, rule))
        clauses.append(clause)
    return _without_hidden(replace(model, clauses=tuple(clauses)))


def _without_hidden(model):
    hidden = {position for position, _ in hidden_rules(model)} - {len(model.clauses) - 1}
    kept = (clause for at, clause in enumerate(model.clauses) if at not in hidden)
    return replace(model, clauses=tuple(kept))


def _condition(rng, column):
    name, missing = column.name, rng.random() < 0.25
    if column.kind == "category":
        values = frozenset(rng.sample(column.values, rng.choice((1, 1, 2, 3))))
        return Values(name, values, missing, new=rng.random() < 0.25)
    low, high = sorted(rng.sample(CUTS[name[0]], 2))
    closed = rng.random() < 0.5
    return rng.choice(
        [
            Interval(name, high=rng.choice((low, high)), high_closed=closed, missing=missing),
            Interval(name, low=rng.choice((low, high)), low_closed=closed, missing=missing),
            Interval(name, low, high, closed, rng.random() < 0.5, missing),
            rng.choice([Interval(name, low, low, missing=missing), Interval.only_missing(name)]),
        ]
    )


def random_rows(model, count, seed=0):
    """Rows on and beside every cut, with missing and new values."""

    def cells(column):
        if column.kind == "category":
            return [*column.values, "purple", None]
        cuts = CUTS[column.name[0]]
        return [*(math.nextafter(x, to) for x in cuts for to in (-math.inf, x, math.inf)), None]

    rng, choices = random.Random(seed), {column.name: cells(column) for column in model.columns}
    return [{name: rng.choice(own) for name, own in choices.items()} for _ in range(count)]


def counted(model, rows):
    """The list with evidence from some rows, given random labels. A rule may have no rows."""
    rng, target = random.Random(0), Target("z", model.target.labels or ("no", "yes"))
    found = Counter((rule_for(model, row).id, rng.randrange(2)) for row in rows)

    def with_counts(clause):
        if clause.rule is ABSTAIN:
            return clause
        counts = (found[clause.rule.id, 0], found[clause.rule.id, 1])
        return replace(clause, rule=clause.rule.with_evidence(target, counts))

    totals = tuple(sum(n for (_, label), n in found.items() if label == at) for at in (0, 1))
    clauses = tuple(map(with_counts, model.clauses))
    return RuleList(target, model.columns, clauses, Training(len(rows)), totals)


def random_lists(count):
    """Short and long lists, with and without evidence, each with rows to try."""
    for seed in range(count):
        columns = many_columns(7) if seed % 2 else COLUMNS
        model = random_list(seed, (6, 40, 20)[seed % 3], columns, abstaining=seed % 4 < 2)
        if seed % 3 == 2:
            model = with_exceptions(model, seed)
        rows = random_rows(model, 150, seed)
        yield (counted(model, rows[:30]) if seed % 3 == 1 or seed % 7 == 0 else model), rows


def hidden_rules(model):
    """The position of each clause that can never fire, and those of the clauses that hide it."""
    reach = Reach(model)
    positions = range(len(model.clauses))
    return [(at, reach.hiding(at)) for at in positions if not reach.can_fire(at)]
