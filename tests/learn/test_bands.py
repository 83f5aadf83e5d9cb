import numpy as np
import pandas as pd
import pytest

from id3gen import train
from id3gen.model.ranking import Band, auc_and_ks


def groups(**rows_of_labels):
    """A table with one column, `group`, from each group's rows of each label."""
    return [
        {"group": group, "y": label}
        for group, counts in rows_of_labels.items()
        for label, rows in counts.items()
        for _ in range(rows)
    ]


def positive(model):
    index = model.tree.training.positive
    return None if index is None else model.labels[index]


def loans(rows, seed=0, strength=0.6):
    """Five scores, of which four each raise a rare label's odds a little."""
    random = np.random.default_rng(seed)
    scores = random.normal(size=(rows, 5)).round(2)
    odds = np.exp(strength * scores[:, :4].sum(axis=1) - 3.2)
    bad = random.random(rows) < odds / (1 + odds)
    return pd.DataFrame(scores, columns=list("abcde")).assign(y=np.where(bad, "bad", "ok"))


def auc(model, frame):
    stated = {rule.id: rule.counts[model.labels.index("bad")] / rule.rows for rule in model.rules}
    by_rule = (frame.y == "bad").groupby(model.decide(frame).rule.astype(str))
    return auc_and_ks([Band(rule, stated[rule], len(bad), bad.sum()) for rule, bad in by_rule])[0]


RARE = groups(a={"ok": 900}, b={"ok": 75, "bad": 25})


def test_naming_a_positive_label_turns_bands_on():
    model = train(RARE, positive="ok")
    assert (len(model.rules), positive(model)) == (2, "ok")


@pytest.mark.parametrize(
    ("table", "label"),
    [
        (RARE, "bad"),
        (groups(a={"no": 40, "yes": 10}, b={"no": 10, "yes": 40}), "yes"),
        (groups(a={"paid": 80, "late": 15}, b={"paid": 60, "late": 30, "lost": 10}), "lost"),
    ],
)
def test_the_positive_label_of_bands_is_the_rarest(table, label):
    assert positive(train(table, risk_bands=True)) == label


def test_rates_that_differ_get_bands_unasked():
    model = train(RARE)
    assert sorted(rule.counts for rule in model.rules) == [(0, 900), (25, 75)]
    assert positive(model) == "bad"
    assert "risk bands" in model.notes[-1]


def test_a_table_whose_answers_differ_gets_no_bands():
    model = train(groups(a={"ok": 900}, b={"ok": 75, "bad": 25}, c={"ok": 5, "bad": 95}))
    assert (len(model.rules), positive(model)) == (2, None)


@pytest.mark.parametrize("options", [{}, {"risk_bands": True}, {"positive": "bad", "max_rules": 9}])
@pytest.mark.parametrize("seed", range(3))
def test_noise_gets_no_bands(seed, options):
    model = train(loans(2000, seed, strength=0), **options)
    assert len(model.rules) == 1


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"positive": "bad", "cutoff": 0.05},
        {"positive": "bad", "cutoff": 0.05, "max_rules": 10},
        {"class_weight": "balanced"},
        {"class_weight": "balanced", "risk_bands": True},
    ],
    ids=str,
)
@pytest.mark.parametrize("few", [{"bad": 1}, {"bad": 3}, {"bad": 2, "ok": 18}], ids=str)
def test_no_band_rests_on_a_handful_of_rows(few, options):
    model = train(groups(a={"ok": 3000, "bad": 2}, b={"ok": 90, "bad": 60}, c=few), **options)
    assert len(model.rules) == 2
    assert min(rule.rows for rule in model.rules) >= 150


@pytest.mark.parametrize("options", [{}, {"max_rules": 10}])
def test_an_exact_table_is_fitted_exactly(options):
    frame = loans(4000)
    frame["y"] = np.where((frame.a > 1) & (frame.b > 0) | (frame.c > 2.6), "bad", "ok")
    model = train(frame, positive="bad", **options)
    assert list(model.predict(frame)) == list(frame.y)
    assert len(model.rules) == 4
    assert min(rule.rows for rule in model.rules) < 20


def test_a_limit_is_used_and_ranks_fresh_rows_better():
    frame, fresh = loans(6000), loans(20_000, seed=1)
    models = [train(frame, risk_bands=True, max_rules=most) for most in (2, 5, 10)]
    assert [len(model.rules) for model in models] == [2, 5, 10]
    scores = [auc(model, fresh) for model in models]
    assert scores == sorted(scores) and scores[-1] > 0.68


def test_every_cutoff_labels_the_same_bands():
    frame = loans(4000)
    low, high = (train(frame, positive="bad", cutoff=cutoff) for cutoff in (0.03, 0.1))
    assert sorted(rule.counts for rule in low.rules) == sorted(rule.counts for rule in high.rules)
    for model, cutoff in ((low, 0.03), (high, 0.1)):
        assert {rule.label for rule in model.rules} == {"bad", "ok"}
        for rule in model.rules:
            assert (rule.label == "bad") == (rule.counts[0] / rule.rows >= cutoff)


@pytest.mark.parametrize(
    "options",
    [{"min_leaf": 300}, {"max_depth": 2}, {"on_missing": "e=abstain"}, {"splits": "multiway"}],
    ids=str,
)
def test_bands_keep_the_limits_and_the_real_counts(options):
    frame = loans(6000)
    frame.loc[::9, ["a", "e"]] = None
    model = train(frame, risk_bands=True, max_rules=8, **options)
    counts = pd.crosstab(model.decide(frame).rule, frame.y)
    assert 3 < len(model.rules) <= 8
    for rule in [rule for rule in model.rules if rule.label is not None]:
        assert tuple(counts.loc[rule.id]) == rule.counts
        assert rule.rows >= options.get("min_leaf", 10)
        assert len(rule.conditions) <= options.get("max_depth", 8)
