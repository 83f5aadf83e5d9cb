"""Categories that have an order are cut along it, and never grouped."""

import numpy as np
import pandas as pd
import pytest

from id3gen import Id3genError, train
from id3gen.model import Values

SIZES = ["tiny", "small", "medium", "large", "huge", "vast"]
ORDER = {"size": SIZES}


def zigzag(rows=3000, seed=0):
    """Rates that rise and fall along the order, so that free grouping joins distant values."""
    random = np.random.default_rng(seed)
    place, x = random.integers(0, 7, rows), random.normal(size=rows).round(1)
    rate = np.array([0.1, 0.8, 0.8, 0.1, 0.1, 0.8, 0.8])[place] + 0.15 * (x > 0)
    y = np.where(random.random(rows) < rate, "bad", "ok")
    return pd.DataFrame({"size": np.array([*SIZES, None])[place], "x": x, "y": y})


def are_runs(model, order=SIZES):
    tests = [c for rule in model.rules for c in rule.conditions if isinstance(c, Values)]
    places = [sorted(map(order.index, test.values)) for test in tests if test.values]
    return bool(places) and all(own[-1] - own[0] + 1 == len(own) for own in places)


def steps(**labels):
    return [{"size": size, "y": label} for size, label in labels.items() for _ in range(30)]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"classic": True, "max_depth": 5},
        {"splits": "multiway"},
        {"risk_bands": True},
        {"risk_bands": True, "max_rules": 5},
        {"max_rules": 3},
        {"on_unknown": "abstain"},
    ],
    ids=str,
)
def test_every_rule_covers_one_run_and_states_its_real_rows(options):
    rows = zigzag()
    model = train(rows, order=ORDER, **options)
    assert are_runs(model)
    routed = model.decide(rows).rule.astype(str).value_counts().to_dict()
    assert routed == {rule.id: rule.rows for rule in model.rules if rule.rows}


def test_without_an_order_distant_values_share_a_rule():
    assert not are_runs(train(zigzag()))


def test_the_rules_are_the_same_in_place():
    rows = zigzag()
    assert train(rows, order=ORDER, in_database=True).rules == train(rows, order=ORDER).rules


def test_an_order_is_cut_as_its_ranks_would_be():
    random, order = np.random.default_rng(1), [f"g{i}" for i in range(30)]
    rank = random.integers(0, 30, 400)
    y = random.random(400) < 0.25 + rank / 60
    named = train({"g": np.array(order)[rank], "y": y}, order={"g": order}, risk_bands=True)
    ranked = train({"g": rank, "y": y}, risk_bands=True)
    assert len(named.rules) > 1
    assert sorted(r.counts for r in named.rules) == sorted(r.counts for r in ranked.rules)


def test_unseen_values_follow_their_nearer_neighbour_and_are_not_new():
    model = train(steps(small="no", vast="yes"), order=ORDER, on_unknown="abstain")
    answers = model.predict({"size": [*SIZES, "other"]}).tolist()
    assert answers == ["no", "no", "no", "no", "yes", "yes", None]


@pytest.mark.parametrize("label", ["no", "yes", "unsure"])
def test_missing_values_go_on_either_side_or_alone(label):
    rows = steps(tiny="no", small="no", huge="yes") + [{"size": None, "y": label}] * 30
    model = train(rows, order=ORDER)
    assert model.predict(rows).tolist() == [row["y"] for row in rows]
    assert len(model.rules) == len(model.labels)


def test_values_are_matched_as_names_are():
    rows = steps(**{"Very low": "a", "1,000": "b", "HIGH": "a"})
    model = train(rows, order='SIZE=very_low, "1,000", high')
    assert len(model.rules) == 3
    assert model.rule_list.columns[0].values == ("1,000", "HIGH", "Very low")


def test_numbers_in_a_file_can_be_given_an_order(tmp_path):
    rows = pd.DataFrame({"code": [3, 1, 2] * 30, "y": ["a", "b", "a"] * 30})
    rows.to_csv(tmp_path / "t.csv", index=False)
    model = train(tmp_path / "t.csv", order="code=3,1,2")
    assert len(model.rules) == 3 and are_runs(model, ["3", "1", "2"])


def test_an_ordered_categorical_needs_no_option(tmp_path):
    rows = zigzag().query("size != 'medium'")
    expected = train(rows, order=ORDER).rules
    typed = rows.assign(size=pd.Categorical(rows["size"], SIZES, ordered=True))
    typed.to_parquet(tmp_path / "t.parquet", row_group_size=500)
    assert train(typed).rules == expected
    assert train(tmp_path / "t.parquet").rules == expected
    assert not are_runs(train(rows.assign(size=pd.Categorical(rows["size"], SIZES))))


def test_a_polars_enum_has_an_order():
    polars = pytest.importorskip("polars")
    rows = zigzag()
    frame = polars.from_pandas(rows).cast({"size": polars.Enum(SIZES)})
    assert train(frame).rules == train(rows, order=ORDER).rules


def test_the_intervals_of_pandas_have_an_order():
    x = np.arange(300) % 30
    rows = pd.DataFrame({"x": pd.cut(x, [-1, 4, 9, 19, 29]), "y": (x < 5) | (x >= 20)})
    model = train(rows)
    assert len(model.rules) == 3
    assert model.predict(rows).tolist() == rows.y.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": "size=tiny,smal,huge"}, "Did you mean 'small'"),
        ({"order": "size=tiny,small"}, "lacks 'huge'"),
        ({"order": "size=tiny,small,huge,TINY"}, "'tiny' in two places"),
        ({"order": "sise=tiny,small,huge"}, "'size'"),
        ({"order": "size"}, "COLUMN=A,B,C"),
        ({"order": "size="}, "needs a list"),
        ({"order": {"size": {"tiny", "small", "huge"}}}, "needs a list"),
        ({"order": "y=no,yes"}, "is the target"),
        ({"order": ORDER, "numeric": "size"}, "Pick one"),
    ],
)
def test_a_bad_order_is_refused(options, message):
    with pytest.raises(Id3genError, match=message):
        train(steps(tiny="no", small="no", huge="yes"), **options)
