"""A count multiplies the evidence, and a weight does not."""

import json

import numpy as np
import pandas as pd
import pytest
from support import ROOT
from support.tables import one_cut, policy, table

import id3gen
from id3gen.model import format1

IN_PLACE = pytest.mark.parametrize("in_place", [False, True], ids=["memory", "in place"])


def conditions(model):
    return [rule.conditions for rule in model.rules]


@IN_PLACE
def test_counts_give_the_model_of_the_expanded_table(in_place):
    lines = policy(700, noise=0.2)
    lines.loc[::9, "x1"] = None
    counts = np.where(lines.x0 < 200, 25, 4)  # which moves the edges of the bins
    expanded = id3gen.train(lines.loc[lines.index.repeat(counts)], max_depth=4)
    counted = id3gen.train(
        lines.assign(n=counts), "y", count="n", max_depth=4, in_database=in_place
    )
    assert counted.rules == expanded.rules
    training = counted.rule_list.training
    assert training.distributions == expanded.rule_list.training.distributions
    assert (training.rows, training.options["count"], training.weighted) == (
        counts.sum(),
        "n",
        False,
    )


def test_counts_give_the_estimate_of_the_expanded_table():
    frame = policy(3000, noise=0.2)[["c0", "c1", "c2", "y"]]
    counted = id3gen.train(frame.value_counts().reset_index(), "y", count="count", estimate=True)
    expanded = id3gen.train(frame, estimate=True)
    assert counted.rules == expanded.rules
    assert counted.rule_list.training.estimate == expanded.rule_list.training.estimate


@pytest.mark.parametrize("least", [1, 9, 10])
def test_whole_weights_do_not_turn_accidents_into_rules(least):
    frame, random = one_cut(3000)
    frame["w"] = [least, *random.integers(10, 500, len(frame) - 1)]
    assert len(id3gen.train(frame, "y", weight="w").rules) == 2


@pytest.mark.parametrize("factor", [1e-9, 0.1, 3, 25_000])
def test_the_unit_of_the_weights_changes_nothing(factor):
    frame = policy(1500, noise=0.3)
    weights = np.random.default_rng(0).integers(1, 9, len(frame))
    one, other = (
        id3gen.train(frame.assign(w=w), "y", weight="w") for w in (weights, weights * factor)
    )
    assert one.emit("json") == other.emit("json")
    assert id3gen.train(frame.assign(w=factor), "y", weight="w").rules == id3gen.train(frame).rules


@IN_PLACE
@pytest.mark.parametrize(
    "options", [{}, {"classic": True, "max_depth": 2}, {"positive": "c", "cutoff": 0.3}], ids=str
)
def test_rules_have_the_counts_and_answers_of_the_weighted_rows(options, in_place):
    frame = policy(2000, noise=0.3)
    frame["w"] = (1 + frame.x2) * np.where(frame.y == "b", 5, 1)
    model = id3gen.train(frame, "y", weight="w", in_database=in_place, **options)
    sums = pd.crosstab(model.decide(frame).rule, frame.y, frame.w / frame.w.mean(), aggfunc="sum")
    for rule in model.rules:
        expected = sums.loc[rule.id].fillna(0)
        assert rule.counts == pytest.approx(expected.tolist(), rel=1e-4, abs=1e-3)
        if "cutoff" in options:
            assert (rule.label == "c") == (expected["c"] / expected.sum() >= 0.3)
        else:
            assert rule.label == expected.idxmax()


def test_an_undersampled_label_gets_the_rates_of_the_population():
    people, random = table(30_000, numbers=2, categories=0)
    rates = np.select([people.x0 < 200, people.x1 > 600], [0.3, 0.12], 0.03)
    people["y"] = np.where(random.random(len(people)) < rates, "bad", "good")
    sample = people[(people.y == "bad") | (random.random(len(people)) < 0.1)]
    whole, nearly = (
        id3gen.train(
            sample.assign(w=np.where(sample.y == "bad", 1, w)), "y", weight="w", risk_bands=True
        )
        for w in (10, 9.995)
    )
    unweighted = id3gen.train(sample, risk_bands=True)
    assert conditions(whole) == conditions(nearly) == conditions(unweighted)
    assert whole.rule_list.training.positive == 0  # the rarer label, though not in the sample
    assert np.abs(np.asarray(whole.predict_proba(people))[:, 0] - rates).mean() < 0.01


def test_very_uneven_weights_are_remarked_on():
    frame, _ = one_cut(2000)
    model = id3gen.train(frame.assign(w=[10**4] * 20 + [1] * 1980), "y", weight="w")
    assert any("weights are so uneven" in note for note in model.notes)


@pytest.mark.parametrize(("weight", "meaning", "rows"), [(3, "count", 180), (1, "weight", 60)])
def test_a_model_of_format_1_says_what_its_weights_meant(weight, meaning, rows, monkeypatch):
    saved = json.loads((ROOT / "tests" / "models" / "weights.json").read_text())
    for node in saved["nodes"]:
        node["counts"] = [round(count) * weight for count in node["counts"]]
    monkeypatch.setattr(format1, "_fingerprint", lambda *_: saved["fingerprint"])
    training = format1.migrate(saved).training
    assert (training.options, training.rows) == ({meaning: "share"}, rows)


@pytest.mark.parametrize("seed", range(4))
def test_pareto_weights_on_noise_give_one_rule(seed):
    rows, random = table(3000, seed)
    rows = rows.assign(w=random.pareto(1.2, len(rows)) + 1, y=random.choice(["a", "b"], len(rows)))
    assert len(id3gen.train(rows, "y", weight="w").rules) == 1
