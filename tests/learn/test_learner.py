"""The default learner, on tables whose truth is known, and its controls."""

from math import isfinite

import numpy as np
import pandas as pd
import pytest
from support import ROOT
from support.tables import policy, rare_class, table

import id3gen
from id3gen import Id3genError
from id3gen.learn.cuts import roundest
from id3gen.model import Interval


def accuracy(model, frame):
    return np.mean(model.predict(frame) == frame.y.to_numpy())


@pytest.mark.parametrize(("rows", "noise"), [(40_000, 0), (150_000, 0.1)])
def test_a_policy_comes_back_as_it_was_written(rows, noise):
    model = id3gen.train(policy(rows, noise=noise))
    tests = (test for rule in model.rules for test in rule.conditions)
    cuts = {x for t in tests if isinstance(t, Interval) for x in (t.low, t.high) if isfinite(x)}
    assert (len(model.rules), cuts) == (7, {200, 300, 750})
    assert accuracy(model, policy(20_000, seed=1)) > 0.999


def test_a_stray_value_does_not_hide_a_policy():
    claims = pd.read_csv(ROOT / "examples" / "refunds" / "data.csv")
    claims.loc[0, "reason"] = "<b>damaged</b>"
    assert len(id3gen.train(claims).rules) == 6


@pytest.mark.parametrize("seed", range(12))
def test_noise_gives_one_rule(seed):
    frame, random = table(1000 * (1 + seed % 3), seed, values=80 if seed % 2 else 3)
    frame["code"] = random.permutation(len(frame))
    model = id3gen.train(frame.assign(y=random.integers(0, 2 + seed % 4, len(frame))))
    assert len(model.rules) == 1
    assert model.notes[-1].startswith("There is one rule because")
    assert ("--risk-bands" in model.notes[-1]) == (len(model.labels) > 2)  # two get bands unasked


@pytest.mark.parametrize("rows", [300, 8000])
def test_row_order_changes_no_byte(rows):
    frame = policy(rows, noise=0.3).assign(w=lambda f: 1 / (1 + f.x2))
    frame.loc[::7, ["x1", "c1"]] = None
    one, other = (
        id3gen.train(each, "y", weight="w", estimate=True).emit("json")
        for each in (frame, frame.sample(frac=1, random_state=1))
    )
    assert one == other


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"splits": "multiway"},
        {"splits": "binary", "criterion": "gain"},
        {"min_leaf": 150},
        {"max_depth": 2},
        {"max_rules": 5},
        {"risk_bands": True},
        {"classic": True, "max_rules": 30},
        {"on_missing": "x1=abstain", "on_unknown": "abstain"},
    ],
    ids=str,
)
def test_each_rule_holds_the_counts_of_the_rows_that_it_matches(options):
    frame = policy(6000, noise=0.2)
    frame.loc[::9, ["x1", "c1"]] = None
    model = id3gen.train(frame, **options)
    counts = pd.crosstab(model.decide(frame).rule, frame.y)
    for rule in model.rules:
        if rule.rows:
            assert tuple(counts.loc[rule.id]) == rule.counts
            assert rule.rows >= options.get("min_leaf", 1)
            assert len(rule.conditions) <= options.get("max_depth", 99)
    assert 1 < len(model.rules) <= options.get("max_rules", 99)


def test_rules_do_not_merge_across_a_single_value():
    rows = [{"x": x, "y": x == 500} for x in (0, 499.99, 500, 500.01, 9000)] * 20
    model = id3gen.train(rows)
    assert [rule.label for rule in model.rules] == [False, True, False]
    assert list(model.predict(rows)) == [row["y"] for row in rows]


def test_more_rules_buy_more_accuracy():
    frame = policy(3000)
    models = [id3gen.train(frame, max_rules=most) for most in range(1, 8)]
    assert all(len(model.rules) <= most for most, model in enumerate(models, 1))
    scores = [accuracy(model, frame) for model in models]
    assert scores == sorted(scores) and scores[0] < 0.5 and scores[-1] == 1


def test_a_budget_is_not_spent_on_the_first_test_of_the_full_tree():
    # `pure` has the higher gain, but only `useful` mends an error.
    tally = [("p", "u", 0, 600), ("q", "u", 0, 300), ("q", "u", 1, 240), ("p", "v", 0, 10)]
    tally += [("q", "v", 1, 60), ("q", "v", 0, 20), ("r", "u", 1, 12), ("r", "v", 0, 12)]
    frame = pd.DataFrame(tally, columns=["pure", "useful", "y", "n"])
    assert id3gen.train(frame, "y", count="n").rules[0].conditions[0].column == "pure"
    assert list(id3gen.train(frame, "y", count="n", max_rules=2).to_dict()) == ["useful"]


@pytest.mark.parametrize(
    ("options", "label"),
    [
        ({"risk_bands": True}, "ok"),
        ({"class_weight": "balanced"}, "bad"),
        ({"class_weight": {"bad": 10}}, "bad"),
        ({"class_weight": "bad=20,ok=2"}, "bad"),
        ({"positive": "bad", "cutoff": 0.1}, "bad"),
        ({"risk_bands": True, "positive": "bad", "cutoff": 0.4}, "ok"),
    ],
    ids=str,
)
def test_a_rare_class_is_isolated(options, label):
    frame = rare_class()
    assert {rule.label for rule in id3gen.train(frame).rules} == {"ok"}
    group, rest = id3gen.train(frame, **options).rules
    assert (group.conditions[0].values, group.label, rest.label) == ({"v0"}, label, "ok")
    assert group.probabilities[0] == pytest.approx(0.25, abs=0.04)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"min_leaf": 400}, "--min-leaf"), ({"columns": "x0", "ignore": "x0"}, "no column")],
)
def test_the_cause_of_a_single_rule_is_named(options, cause):
    assert cause in id3gen.train(policy(500), **options).notes[-1]


def test_no_decision_is_made_blind_on_a_required_column():
    frame = policy(2000)
    frame.loc[:99, "c2"] = None
    model = id3gen.train(frame, on_missing={"c2": "abstain"})
    assert list(model.decide(frame).rule == "R0") == list(frame.c2.isna())


@pytest.mark.parametrize(
    ("rows", "cv", "method"),
    [(800, None, "10-fold"), (3000, 3, "3-fold"), (20_000, None, "training rows")],
)
def test_the_estimate_is_honest(rows, cv, method):
    model = id3gen.train(policy(rows, noise=0.3), estimate=True, cv=cv)
    estimate = model.tree.training.estimate
    assert estimate.method.startswith(method)
    fresh = accuracy(model, policy(20_000, seed=1, noise=0.3))
    assert estimate.accuracy == pytest.approx(fresh, abs=1.2 / rows**0.5)


def test_a_tree_that_memorises_is_not_flattered():
    frame, random = table(5100, numbers=1)
    frame["y"] = random.integers(0, 2, len(frame))
    model = id3gen.train(frame, classic=True, estimate=True)
    assert accuracy(model, frame) > 0.99
    assert model.tree.training.estimate.accuracy < 0.55


def test_a_leak_is_named():
    frame = policy(1000, noise=0.2)
    assert not id3gen.train(frame).notes
    leaky = frame.assign(fee=frame.y.map({"a": 0, "b": 2000, "c": 4000}) + frame.x0)
    assert ["'fee'" in note for note in id3gen.train(leaky, "y").notes] == [True]


@pytest.mark.parametrize(
    ("lower", "upper", "cut"),
    [
        (499.99, 500, (500, False)),
        (40, 41, (40, True)),
        (0.1, 0.2, (0.15, True)),
        (0, 900, (500, True)),
        (1e-9, 2e-9, (1.5e-9, True)),
    ],
)
def test_cuts_are_round(lower, upper, cut):
    assert roundest(lower, upper, 1000) == cut


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_rule": 3}, "Did you mean 'max_rules'"),
        ({"max_rules": 0}, "at least 1"),
        ({"max_depth": 1.5}, "whole number"),
        ({"criterion": "gini"}, "gain"),
        ({"cutoff": 0.2}, "needs --positive"),
        ({"positive": "d"}, "no label 'd'"),
        ({"class_weight": "a=-1"}, "above 0"),
        ({"on_missing": "x9=abstain"}, "x9"),
        ({"on_missing": "x1"}, "COLUMN=abstain"),
        ({"cv": 1}, "2 folds"),
    ],
    ids=str,
)
def test_bad_options_are_named(options, message):
    with pytest.raises(Id3genError, match=message):
        id3gen.train(policy(50), **options)
