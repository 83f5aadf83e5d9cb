"""The estimate, on tables whose true accuracy is known, and the rest of a model's record."""

import re

import numpy as np
import pandas as pd
import pytest
from support import databases
from support.tables import one_cut, policy, table

import id3gen
from id3gen.learn import copies, estimate

IN_PLACE = pytest.mark.parametrize("in_place", [False, True], ids=["memory", "in place"])


def trained(frame, in_place=False, **options):
    model = id3gen.train(frame, "y", estimate=True, in_database=in_place, **options)
    return model.rule_list.training.estimate, " ".join(model.notes)


def near(truth, rows):
    """Within three standard errors."""
    return pytest.approx(truth, abs=3 * (truth * (1 - truth) / rows) ** 0.5)


@IN_PLACE
@pytest.mark.parametrize("counted", [False, True])
def test_copies_of_coin_flips_are_not_learnable(in_place, counted):
    flips, _ = one_cut(80, right=0.5)
    if counted:
        found, notes = trained(flips.assign(n=5), in_place, count="n", cv=2)
    else:
        found, notes = trained(pd.concat([flips] * 5), in_place, cv=2)
    assert found.accuracy == near(0.5, 80)
    assert "80% of the rows are copies" in notes


@IN_PLACE
def test_many_copies_do_not_make_rows_ample(in_place, monkeypatch):
    monkeypatch.setattr(copies, "SLICE_ROWS", 10_000)
    flips, _ = one_cut(60, right=0.5)
    found, notes = trained(flips.assign(n=1000), in_place, count="n")
    assert found.method == "a fifth of the rows held out" and found.accuracy == near(0.5, 12)
    assert "copies" in notes


@IN_PLACE
@pytest.mark.parametrize("counted", [False, True])
def test_coin_flips_that_repeat_by_chance_are_neither_copies_nor_learnable(in_place, counted):
    frame, random = table(3000, numbers=0, categories=3, values=7)
    frame["y"] = random.integers(0, 2, len(frame))
    if counted:
        frame = frame.value_counts().reset_index(name="n")
    found, notes = trained(frame, in_place, classic=True, cv=3, count="n" if counted else None)
    assert found.accuracy == near(0.5, 3000)
    assert "copies" not in notes


def test_the_rows_of_a_lookup_table_are_not_copies():
    branch = np.arange(30).repeat(8)
    names = {name: [f"{name}{i}" for i in branch] for name in ("branch", "town", "y")}
    found, notes = trained(pd.DataFrame(names), classic=True)
    assert found.accuracy == 1 and "copies" not in notes


def stated(notes):
    """The two accuracies of the remark on repeats, the headline first."""
    return [float(share) / 100 for share in re.findall(r"(\d+\.\d)%", notes)]


LOGS = {
    "cities": {
        "city": ["Bonn", "Lyon", "Nice", "York", "Bath", "Reno"],
        "country": ["DE", "FR", "FR", "UK", "UK", "US"],
        "y": list("cabdab"),
    },
    "numbers": {"price": [0, 10, 30, 90, 500], "seats": [1, 3, 10, 50, 999], "y": list("abcde")},
}


@IN_PLACE
@pytest.mark.parametrize("cases", LOGS.values(), ids=LOGS)
def test_a_log_of_a_few_cases_is_exact_though_its_columns_follow_from_one_another(cases, in_place):
    found, notes = trained(pd.DataFrame(cases).sample(300, replace=True, random_state=0), in_place)
    assert found.accuracy == 1 and not stated(notes)


def test_a_log_of_many_cases_that_recur_unevenly_leads_with_the_figure_for_those_cases():
    cases, random = table(80, numbers=2, categories=0)
    log = cases.assign(y=random.choice(list("abc"), 80)).sample(3000, replace=True, random_state=0)
    found, notes = trained(log)
    assert found.accuracy == 1 and stated(notes) == [1, near(1 / 3, 80)]


def copied_flips(**columns):
    """Five copies each of 200 coin flips."""
    cases = pd.DataFrame(columns).assign(y=np.random.default_rng(1).choice(["a", "b"], 200))
    return pd.concat([cases] * 5, ignore_index=True)


def relabelled(frame):
    is_changed = np.random.default_rng(2).random(len(frame)) < 0.08
    return frame.assign(y=np.where(is_changed == (frame.y == "a"), "b", "a"))


MEASURED, _ = table(200, numbers=3, categories=0)
COPIED = {
    "categories": copied_flips(**table(200, numbers=0, categories=4, values=5)[0]),
    "one number": copied_flips(x=MEASURED.x0),
    "in different months": copied_flips(**MEASURED).assign(month=np.arange(1000) // 200),
    "some relabelled": relabelled(copied_flips(**MEASURED)),
}


@pytest.mark.parametrize("frame", COPIED.values(), ids=COPIED)
def test_copies_are_found_in_the_columns_that_the_rules_test(frame):
    found, notes = trained(frame)
    new, seen = stated(notes)
    assert found.accuracy == near(0.5, 170) and "copies" in notes
    assert new == pytest.approx(found.accuracy, abs=0.001) and seen > 0.65


@IN_PLACE
def test_a_recurring_code_gets_both_figures(in_place):
    frame = copied_flips(branch=[f"b{i}" for i in range(200)]).assign(month=np.arange(1000) // 200)
    found, notes = trained(frame, in_place, categorical=["branch"])
    assert found.accuracy > 0.98 and "copies" not in notes
    assert stated(notes) == [pytest.approx(found.accuracy, abs=0.001), near(0.5, 200)]


def test_a_recurring_code_that_is_a_number_gets_both_figures():
    frame = copied_flips(x=np.arange(200) / 2).assign(month=np.arange(1000) // 200)
    assert stated(trained(frame)[1])[1] < 0.65


def test_repeats_need_no_remark_if_the_rules_hold_for_new_cases_too():
    found, notes = trained(pd.concat([one_cut(150, right=1)[0]] * 5))
    assert found.accuracy > 0.98 and not stated(notes)


@IN_PLACE
def test_a_lookup_is_exact_whatever_its_weights(in_place):
    branch, weights = np.arange(200) % 40, np.random.default_rng(0).lognormal(3, 1.5, 200)
    frame = pd.DataFrame({name: [f"{name}{i}" for i in branch] for name in ("branch", "y")})
    assert trained(frame.assign(w=weights), in_place, weight="w")[0].accuracy > 0.97


def test_columns_that_go_together_do_not_make_copies():
    random = np.random.default_rng(0)
    party = random.random(500) < 0.5
    votes = {f"vote{i}": np.where(party ^ (random.random(500) < 0.08), "y", "n") for i in range(16)}
    frame = pd.DataFrame(votes).assign(y=party)
    assert frame.duplicated().mean() > 0.3
    assert "copies" not in trained(frame)[1]


@IN_PLACE
def test_weighted_accuracy(in_place):
    frame, random = one_cut(3000)
    found, _ = trained(frame.assign(w=random.integers(1, 500, 3000)), in_place, weight="w")
    assert found.accuracy == near(0.75, 2250)


def test_an_estimate_that_would_be_too_slow_in_place_is_absent_and_says_why(monkeypatch):
    monkeypatch.setattr(estimate, "SORTED_ROWS", 100)
    found, notes = trained(policy(300), in_place=True)
    assert found is None and "--cv" in notes


@pytest.mark.parametrize(("rows", "method"), [(900, "10-fold"), (20_000, "training rows")])
def test_auc_and_ks(rows, method):
    found, _ = trained(one_cut(rows)[0], positive="yes")
    assert found.method.startswith(method)
    assert found.auc == near(0.75, rows)
    assert (found.ks + 1) / 2 == near(0.75, rows)


def test_noise_ranks_nothing_and_a_model_without_a_positive_label_has_no_auc():
    found, _ = trained(one_cut(600, right=0.5)[0], positive="yes")
    assert (found.auc, found.ks) == (0.5, 0)
    assert trained(one_cut(600)[0])[0].auc is None


@IN_PLACE
def test_distributions_and_missing_values_are_those_of_the_rows(in_place):
    frame = policy(6000)
    frame.loc[::5, "x1"], frame.loc[::7, "c1"] = None, None
    model = id3gen.train(frame, max_depth=4, in_database=in_place)
    distributions = model.rule_list.training.distributions
    assert set(distributions) == set(model.rule_list.column)

    cuts, shares = distributions["x1"].cuts, distributions["x1"].shares
    ranges = np.bincount(np.searchsorted(cuts, frame.x1.dropna())) / len(frame)
    assert shares == pytest.approx([*ranges, 0.2], abs=1e-6)
    assert ranges == pytest.approx([0.08] * 10, abs=0.005)
    values = frame.c1.fillna("z").value_counts(normalize=True).sort_index()
    assert distributions["c1"].shares == pytest.approx(values.tolist(), abs=1e-6)

    absent = frame.isna().groupby(np.asarray(model.decide(frame).rule)).sum()
    assert any(rule.missing for rule in model.rules)
    for rule in model.rules:
        counts = {test.column: absent.loc[rule.id, test.column] for test in rule.conditions}
        assert dict(rule.missing) == {name: rows for name, rows in counts.items() if rows}


@pytest.mark.parametrize("engine", databases.ENGINES)
def test_rows_are_held_out_in_every_engine(engine, tmp_path):
    frame = policy(400, noise=0.2)[["x1", "c1", "y"]].assign(w=lambda f: 1 + f.x1)
    types = {
        "x1": "DOUBLE PRECISION",
        "c1": "VARCHAR(9)",
        "y": "VARCHAR(9)",
        "w": "DOUBLE PRECISION",
    }
    with databases.database(engine, tmp_path) as db:
        db.create("cases", types, frame.to_numpy().tolist())
        found, _ = trained(db.url, in_place=True, weight="w", cv=2, max_depth=2)
    assert found.accuracy == near(trained(frame, weight="w", max_depth=2)[0].accuracy, 300)
