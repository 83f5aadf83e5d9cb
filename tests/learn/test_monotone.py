"""The learner's rates are monotone, and the exact check agrees with brute force."""

import random as plain_random
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from support.small_models import CELLS, EVERY_ROW, first_match, random_list

from id3gen import Id3genError, train
from id3gen.model.monotone import breaches
from id3gen.policy.monotone_text import monotone_remarks
from id3gen.schema.table import Schema

GRADES = ["top", "good", "fair", "poor"]
NUMBERS = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]
VALUES = {"a": NUMBERS, "b": NUMBERS, "grade": GRADES, "shop": ["p", "q", "r"]}
SIGNS = {"a": 1, "b": -1, "grade": 1}
CONSTRAINED = {"monotone": "a=up,b=down,grade=up", "order": {"grade": GRADES}, "positive": "bad"}
GRID = pd.DataFrame(product(*([*values, None] for values in VALUES.values())), columns=list(VALUES))


def tangled(seed, rows=6000, others=("ok",)):
    """Rates that mostly follow the constraints, with pockets that go against them."""
    random = np.random.default_rng(seed)
    frame = GRID.sample(rows, replace=True, random_state=seed).reset_index(drop=True)
    a, b = frame.a.fillna(random.integers(6)), frame.b.fillna(random.integers(6))
    grade = frame.grade.map(GRADES.index, na_action="ignore").fillna(1).astype(float)
    log_odds = 0.5 * a - 0.4 * b + 0.5 * grade - 1.5
    for _ in range(4):
        pocket = (a > random.integers(5)) & (b > random.integers(4))
        log_odds += random.normal(0, 2) * (pocket & (frame.shop == random.choice(VALUES["shop"])))
    is_bad = random.random(rows) < 1 / (1 + np.exp(-log_odds))
    return frame.assign(y=np.where(is_bad, "bad", random.choice(others, rows)))


def broken_columns(model, label="bad"):
    """By scoring every row that there can be. The exact check must say the same."""
    positive = model.labels.index(label)
    rates = model.predict_proba(GRID)[:, positive].reshape([len(v) + 1 for v in VALUES.values()])
    broken = []
    for axis, (name, sign) in enumerate(SIGNS.items()):
        present = np.delete(rates, -1, axis=axis)
        is_broken = (sign * np.diff(present, axis=axis) < 0).any()
        assert any(breaches(model.rule_list, name, sign, positive, GRADES)) == is_broken
        if is_broken:
            broken.append(name)
    return broken


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"max_rules": 9},
        {"cutoff": 0.3},
        {"class_weight": "balanced"},
        {"splits": "multiway", "min_leaf": 5},
        {"on_missing": "a=abstain", "on_unknown": "abstain", "max_depth": 4},
    ],
    ids=str,
)
def test_no_row_breaks_the_constraints_and_rates_are_real(options, seed):
    rows = tangled(seed)
    model = train(rows, **CONSTRAINED, **options)
    assert broken_columns(model) == []
    assert 3 < len(model.rules) <= options.get("max_rules", 1000)
    real = (rows.y == "bad").groupby(model.decide(rows).rule.astype(str)).mean()
    for rule in model.rule_list.answering:
        assert rule.probabilities[0] == pytest.approx(real[rule.id], abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_without_the_option_the_same_tables_break_them(seed):
    assert broken_columns(train(tangled(seed), positive="bad"))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("others", [("ok",), ("ok", "late")])
def test_weighted_rates_are_monotone(others, seed):
    rows = tangled(seed, others=others)
    rows["y"] = rows.y.mask((rows.y == "late") & (rows.a > 2), "ok")
    rows["w"] = rows.y.map({"bad": 1, "ok": 0.3, "late": 7}) * (1 + rows.index % 3)
    model = train(rows, "y", weight="w", **CONSTRAINED)
    assert len(model.rules) > 1 and broken_columns(model) == []


@pytest.mark.parametrize("seed", range(10))
def test_a_worked_example_is_monotone(seed):
    rows = tangled(seed, rows=19)
    assert broken_columns(train(rows, columns=list(VALUES), **CONSTRAINED)) == []


def test_the_rules_are_the_same_in_place():
    rows = tangled(0, rows=3000)
    assert train(rows, in_database=True, **CONSTRAINED).rules == train(rows, **CONSTRAINED).rules


def test_a_conflict_is_mended_by_regrowing_and_not_only_by_pruning():
    """Cut on `a` first, only its lower side would be worth cutting on `b`."""
    rates = {(0, 0): 0.02, (0, 1): 0.9, (1, 0): 0.7, (1, 1): 0.9}
    sizes = {(0, 0): 2000, (0, 1): 100, (1, 0): 2000, (1, 1): 10}
    rows = [
        {"a": a, "b": b, "y": "bad" if i < rates[a, b] * size else "ok"}
        for (a, b), size in sizes.items()
        for i in range(size)
    ]
    model = train(rows, monotone="a=up", positive="bad")
    assert sorted(rule.probabilities[0] for rule in model.rules) == [0.02, 0.7, 0.9]


def smooth(seed, rows):
    """Four columns of binned numbers, some missing, each of which raises the rate."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 4)).round(2)
    is_bad = random.random(rows) < 1 / (1 + np.exp(1.5 - x @ [1, 0.7, 0.5, 0.3]))
    frame = pd.DataFrame(x, columns=list("abcd")).mask(random.random(x.shape) < 0.02)
    return frame.assign(y=np.where(is_bad, "bad", "ok"))


def test_true_constraints_keep_most_of_the_bands():
    rows, rising = smooth(0, 20_000), dict.fromkeys("abcd", "up")
    free = train(rows, positive="bad").rule_list
    held = train(rows, positive="bad", monotone=rising).rule_list
    assert any(any(breaches(free, name, 1, 0)) for name in rising)
    assert not any(any(breaches(held, name, 1, 0)) for name in rising)
    assert len(held.rules) >= 0.7 * len(free.rules)


def test_bands_that_are_already_monotone_stay_as_they_are():
    rows = smooth(0, 2000)[["a", "y"]]
    assert train(rows, positive="bad", monotone="a=up").rules == train(rows, positive="bad").rules


def test_the_rate_of_one_among_many_labels_is_monotone():
    rows = tangled(0, others=[f"ok{i}" for i in range(40)])
    model = train(rows, **CONSTRAINED)
    assert len(model.rules) > 1 and broken_columns(model) == []


def test_the_rate_is_by_default_that_of_the_rarer_weighted_label():
    rows = tangled(0)
    for weight, rarer in ((0.1, "bad"), (10, "ok")):
        weighted = rows.assign(w=np.where(rows.y == "bad", weight, 1))
        model = train(weighted, "y", weight="w", monotone="a=up")
        assert model.labels[model.rule_list.training.positive] == rarer
        assert any(f"holds the rate of {rarer!r}" in note for note in model.notes)
        assert "a" not in broken_columns(model, rarer)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"monotone": "a=rising"}, "COLUMN=up or COLUMN=down, not a=rising"),
        ({"monotone": "grad=up"}, "'grade'"),
        ({"monotone": "grade=up"}, "Add --order"),
        ({"monotone": "a=up,A=down"}, "both up and down"),
        ({"monotone": "a=up", "classic": True}, "--classic"),
        ({"monotone": "a=up", "positive": None}, "needs --positive"),
    ],
)
def test_a_constraint_that_cannot_be_kept_is_refused(options, message):
    with pytest.raises(Id3genError, match=message):
        train(tangled(0, 200, others=("ok", "late")), **{"positive": "bad", **options})


def with_random_rates(model, random):
    """Some rules get no rows, and so no rate."""
    clauses = []
    for clause in model.clauses:
        counts = (random.randint(0, 3), random.randint(0, 3))
        clauses.append(replace(clause, rule=clause.rule.with_evidence(model.target, counts)))
    return replace(model, clauses=tuple(clauses))


@pytest.mark.parametrize("column", list(CELLS))
def test_the_check_finds_just_the_pairs_of_written_rules_that_brute_force_does(column):
    random, order, total = plain_random.Random(column), ["gold", "basic"], 0
    rising = order if column == "plan" else CELLS[column][1:]
    for _ in range(60):
        model = with_random_rates(random_list(random, random.randint(2, 8)), random)
        sign, expected = random.choice([1, -1]), set()
        for row in (row for row in EVERY_ROW if row[column] is None):
            rules = [model.clauses[first_match(model, {**row, column: v})].rule for v in rising]
            for low, high in combinations([rule for rule in rules if rule.probabilities], 2):
                if sign * (high.probabilities[1] - low.probabilities[1]) < 0:
                    expected.add((low.id, high.id))
        found = list(breaches(model, column, sign, 1, order))
        assert sorted((b.lower_rule.id, b.higher_rule.id) for b in found) == sorted(expected)
        for breach in found:
            row = {**random.choice(EVERY_ROW), **breach.row}
            low, high = ({**row, column: v} for v in (breach.lower_value, breach.higher_value))
            assert model.clauses[first_match(model, low)].rule == breach.lower_rule
            assert model.clauses[first_match(model, high)].rule == breach.higher_rule
        total += len(found)
    assert total > 10


def test_a_remark_names_the_rules_and_a_row(tmp_path):
    policy = tmp_path / "policy.rules"
    policy.write_text("target y\nVIP if debt > 40 and shop is p then ok\notherwise bad\n")
    rows = {"debt": [10, 50, 50, 50] * 10, "shop": list("ppqq") * 10, "y": ["bad", "ok"] * 20}
    model = train(rows, rules=policy, positive="bad").rule_list
    schema = Schema(model.target, model.columns, 40)
    assert monotone_remarks(model, schema, "debt=down") == []
    assert monotone_remarks(model, schema, "debt=up") == [
        "R1 and VIP break --monotone debt=up: the rate of bad goes from 66.7% to 0% as debt goes "
        "from 40 to 41, in a row where shop is p."
    ]
