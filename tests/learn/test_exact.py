"""Tables with no noise come back whole, and tables of pure noise give one rule."""

import numpy as np
import pandas as pd
import pytest

import id3gen


def named(prefix, numbers):
    return [f"{prefix}{number}" for number in numbers]


def train(frame, **options):
    """The model, and how many of its own rows it gets wrong."""
    model = id3gen.train(frame, target="y", **options)
    return model, int(np.sum(model.predict(frame) != frame.y.to_numpy()))


def lookup(values, labels, copies):
    value = np.arange(values).repeat(copies)
    label = np.random.default_rng(0).permutation(values)[value] % labels
    return pd.DataFrame({"branch": named("b", value), "y": named("q", label)})


def rate_card(zones, weights, copies, price):
    zone, weight = np.divmod(np.arange(zones * weights).repeat(copies), weights)
    prices = named("p", price(zone, weight))
    return pd.DataFrame({"zone": named("z", zone), "kg": weight / 2, "y": prices})


@pytest.mark.parametrize(
    ("values", "labels", "copies"),
    [(12, 12, 2), (50, 50, 5), (200, 200, 5), (100, 100, 2), (300, 10, 2), (300, 2, 2)],
)
def test_a_lookup_has_one_rule_for_each_label(values, labels, copies):
    model, wrong = train(lookup(values, labels, copies))
    assert (len(model.rules), wrong) == (labels, 0)


@pytest.mark.parametrize("seed", range(5))
def test_rows_that_weigh_little_are_fitted_too(seed):
    weights = np.random.default_rng(seed).lognormal(0, 2, 160)
    model, wrong = train(lookup(40, 40, 4).assign(w=weights), weight="w")
    assert (len(model.rules), wrong) == (40, 0)


def test_a_full_grid_of_noise_gives_one_rule():
    card = rate_card(12, 12, 1, lambda *_: np.random.default_rng(0).choice(5, 144))
    assert len(train(card)[0].rules) == 1


def test_a_few_wrong_rows_do_not_spoil_a_lookup():
    right = lookup(200, 200, 5)
    noisy = right.copy()
    noisy.loc[::37, "y"] = right.y.to_numpy()[::-37]
    model, _ = train(noisy)
    assert list(model.predict(right)) == list(right.y)


PRICES = {
    "one for each cell": (10, 10, 2, lambda zone, weight: zone * 100 + weight),
    "one for each cell, once": (6, 5, 1, lambda zone, weight: zone * 100 + weight),
    "five, anywhere": (12, 12, 2, lambda *at: np.random.default_rng(0).choice(5, (12, 12))[at]),
    "a staircase": (8, 30, 1, lambda zone, weight: (zone + weight) // 5),
    "bands in each zone": (6, 10, 1, lambda zone, weight: zone * 100 + weight // 2),
}


@pytest.mark.parametrize("card", PRICES.values(), ids=PRICES)
def test_a_rate_card_comes_back_whole(card):
    assert train(rate_card(*card))[1] == 0


@pytest.mark.parametrize(
    ("rows", "bands", "labels"), [(200, 100, 100), (8000, 400, 400), (8000, 400, 3)]
)
def test_each_band_of_a_number_is_a_rule(rows, bands, labels):
    number = np.arange(rows)
    frame = pd.DataFrame({"kg": number / 4, "y": named("b", number * bands // rows % labels)})
    model, wrong = train(frame)
    assert (len(model.rules), wrong) == (bands, 0)


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_rare_flagged_codes_are_all_found(seed, as_text):
    random = np.random.default_rng(seed)
    code = random.integers(5000, 5800, 20_000)
    flagged = np.isin(code, random.integers(5000, 5800, 5))
    column = named("c", code) if as_text else code / 2
    assert train(pd.DataFrame({"kind": column, "y": np.where(flagged, "flag", "ok")}))[1] == 0


def test_a_database_finds_the_same_cuts_inside_bins(tmp_path):
    pytest.importorskip("duckdb")
    number, path = np.arange(6000), tmp_path / "bands.csv"
    pd.DataFrame({"kg": number / 4, "y": named("b", np.minimum(number, 320) // 8)}).to_csv(
        path, index=False
    )
    counted = id3gen.train(path, in_database=True)
    assert len(counted.rules) == 41
    assert counted.rules == id3gen.train(path).rules


@pytest.mark.parametrize("limit", [{"max_depth": 3}, {"max_rules": 8}, {"min_leaf": 30}])
def test_limits_hold_on_an_exact_table(limit):
    model, _ = train(lookup(50, 50, 5), **limit)
    assert 1 < len(model.rules) <= 8


def test_one_wrong_row_gets_no_rule_of_its_own():
    number = np.random.default_rng(0).random(1000).round(4)
    label = np.where(number > 0.5, "high", "low")
    label[number.argsort()[200]] = "high"
    model, wrong = train(pd.DataFrame({"x": number, "y": label}))
    assert (len(model.rules), wrong) == (2, 1)


def noise(seed):
    """Even or skewed labels, beside columns of up to half as many values as there are rows."""
    random = np.random.default_rng(seed)
    rows = int(random.choice([200, 300, 600, 1500]))
    labels = min(int(random.choice([2, 3, 5, 20, 60, 200])), rows // 3)
    frame = pd.DataFrame()
    for i in range(random.integers(1, 5)):
        codes = random.integers(0, random.choice([3, 10, rows // 10, rows // 2]), rows)
        frame[f"c{i}"] = [random.random(rows).round(4), codes, named("v", codes)][
            random.integers(3)
        ]
    shares = np.ones(labels) if seed % 2 else 1 / np.arange(1, labels + 1)
    frame["y"] = named("q", random.choice(labels, rows, p=shares / shares.sum()))
    return frame


@pytest.mark.parametrize(
    "seeds", [range(30), pytest.param(range(30, 330), marks=pytest.mark.slow)], ids=["few", "many"]
)
def test_noise_gives_one_rule(seeds):
    assert [seed for seed in seeds if len(train(noise(seed))[0].rules) > 1] == []
