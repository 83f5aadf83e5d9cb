"""What `audit` flags as a change since training, and what it lets pass."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.tree import DecisionTreeClassifier
from support.small_models import POLICY

import id3gen


def loans(seed, count=4000, middle=0.22):
    rng = np.random.default_rng(seed)
    plan = rng.choice(["a", "b"], count, p=[0.45, 0.55])
    score = rng.integers(500, 800, count)
    risk = np.where(plan == "a", 0.01, np.where(score > 560, middle, 0.7))
    outcome = np.where(rng.random(count) < risk, "bad", "good")
    return pd.DataFrame({"plan": plan, "score": score, "outcome": outcome})


def trained(data, **options):
    return id3gen.train(data, target="outcome", positive="bad", **options)


@pytest.fixture(scope="module")
def model():
    return trained(loans(0))


def serious(audit):
    return [finding for finding in audit.findings if finding.matters]


def test_rates_auc_and_gains_agree_with_a_plain_count(model):
    new = loans(1)
    audit, is_bad = model.audit(new), new.outcome == "bad"
    rule = model.decide(new).rule
    stated = rule.map({own.id: own.probabilities[0] for own in model.rules})
    false_rates, true_rates, _ = metrics.roc_curve(is_bad, stated)
    assert audit.ranking.auc == pytest.approx(metrics.roc_auc_score(is_bad, stated))
    assert audit.ranking.ks == pytest.approx(max(true_rates - false_rates))
    for own in audit.rules:
        bad = is_bad[rule == own.id]
        assert (own.positive.rows, own.positive.positives) == (len(bad), bad.sum())
        assert own.positive.lift == pytest.approx(bad.mean() / is_bad.mean())
    assert audit.ranking.gains[0].caught == is_bad[stated == stated.max()].sum() / is_bad.sum()
    assert str(audit).split("\n\n")[1].startswith("AUC")


@pytest.mark.parametrize(("rate", "flag"), [(1, "higher rate"), (0.05, "lower rate")])
def test_a_rate_is_tested_in_both_directions(model, rate, flag):
    audit = model.audit(loans(1, middle=rate))
    middle = model.explain({"plan": "b", "score": 700}).rule
    assert next(rule.flags for rule in audit.rules if rule.id == middle) == (flag,)
    assert any(middle in finding.rules for finding in serious(audit))


def test_a_rule_that_became_more_accurate_has_changed_too():
    plain = id3gen.train(loans(0), target="outcome")
    audit = plain.audit(loans(1, middle=0))
    assert audit.needs_attention and any("better" in rule.flags for rule in audit.rules)


def test_a_column_on_another_scale_is_found_without_labels(model):
    audit = model.audit(loans(1).drop(columns="outcome").eval("score = score / 100"))
    assert [finding.column for finding in serious(audit) if finding.column] == ["score"]
    indexes = {column.column: column.psi for column in audit.columns}
    assert indexes["score"] > 1 and indexes["plan"] < 0.01


def test_a_shift_is_told_by_the_bin_that_adds_most_to_the_index(model):
    cut = model.rule_list.training.distributions["score"].cuts[0]
    audit = model.audit(loans(1).query(f"score > {cut}"))
    score = next(column for column in audit.columns if column.column == "score")
    assert (score.shifted.condition, score.shifted.now) == (f"score <= {cut:g}", 0)


def test_the_index_over_the_rules_is_the_textbooks(model):
    audit = model.audit(loans(1).query("score > 520"))
    now, was = np.array([(rule.share, rule.training_share) for rule in audit.rules]).T
    assert audit.psi == pytest.approx(((now - was) * np.log(now / was)).sum())
    assert audit.psi == pytest.approx(sum(rule.psi for rule in audit.rules))


def test_a_model_without_distributions_says_so(model):
    training = replace(model.rule_list.training, distributions={})
    audit = id3gen.Model(replace(model.rule_list, training=training)).audit(loans(1))
    assert {column.psi for column in audit.columns} == {None}
    assert "no PSI" in audit.notes[0]


@pytest.mark.parametrize(("rows", "matters"), [(3, False), (400, True)])
@pytest.mark.parametrize(("column", "value"), [("plan", "z"), ("plan", None), ("outcome", "?x")])
def test_new_and_missing_values_matter_when_many(model, column, value, rows, matters):
    new = loans(1)
    new.loc[: rows - 1, column] = value
    audit = model.audit(new)
    assert audit.findings and audit.needs_attention == matters


def test_a_significant_but_trivial_shift_passes():
    audit = trained(loans(0, 200_000)).audit(loans(1, 200_000, middle=0.24))
    assert any("higher rate" in rule.flags for rule in audit.rules)
    assert not audit.needs_attention


def weighted(data, seed):
    return data.assign(w=np.random.default_rng(seed + 1).lognormal(size=len(data)))


TRAININGS = [{}, {"classic": True}, {"cutoff": 0.1}, {"weight": "w"}, {"class_weight": {"bad": 3}}]


@pytest.mark.parametrize("options", TRAININGS)
def test_the_training_file_flags_nothing_and_fresh_rows_seldom_fail(options):
    def sample(seed, count):
        data = loans(seed, count)
        data.loc[::5, "outcome"] = None
        return weighted(data, seed) if "weight" in options else data

    own = sample(0, 1500).astype({"score": float})
    own.loc[::5, ["score", "plan"]] = None, "only unlabelled"
    model = trained(own, **options)
    audit = model.audit(own)
    assert audit.findings == [] and "skips 300 rows" in audit.notes[-1]
    assert [r.share for r in audit.rules] == pytest.approx(
        [r.training_share for r in audit.rules], abs=1e-4
    )
    audits = [model.audit(sample(seed, count)) for seed in range(1, 11) for count in (60, 3000)]
    assert sum(audit.needs_attention for audit in audits) <= 1


@pytest.mark.parametrize("labelled", [500, 3000, 4000])  # the last are as many as in training
def test_rows_with_no_outcome_yet_are_watched(model, labelled):
    new = loans(1, 6000).astype({"score": float})
    new.loc[labelled:, "outcome"] = None
    new.loc[labelled:, "score"] /= 100
    assert "score" in [finding.column for finding in serious(model.audit(new))]


def test_declined_applicants_with_no_outcome_are_no_shift(model):
    new = loans(1)
    new.loc[new.score <= 560, "outcome"] = None
    audit = model.audit(new)
    assert audit.findings == [] and audit.psi == model.audit(loans(1)).psi
    assert "overall accuracy, rate and AUC are not" in audit.notes[0]
    new.loc[new.plan == "a", "outcome"] = "bad"
    assert model.audit(new).needs_attention


def rare(seed, factor=1):
    rng = np.random.default_rng(seed)
    plan = rng.choice(["a", "b"], 30_000)
    is_bad = rng.random(len(plan)) < factor * np.where(plan == "a", 0.005, 0.03)
    return pd.DataFrame({"plan": plan, "outcome": np.where(is_bad, "bad", "good")})


def with_a_tenth_of_the_good(data):
    data = data.assign(w=np.where(data.outcome == "bad", 1, 10))
    return data[(data.outcome == "bad") | (data.index % 10 == 0)]


@pytest.fixture(scope="module")
def sampled_model():
    return trained(with_a_tenth_of_the_good(rare(0)), weight="w")


def test_weights_that_follow_the_label_give_the_intervals_of_a_bootstrap(sampled_model):
    new = with_a_tenth_of_the_good(rare(1))
    audit, rule = sampled_model.audit(new), sampled_model.decide(new).rule.to_numpy()
    for own in audit.rules:
        counts = new.outcome[rule == own.id].value_counts()
        bad, good = np.random.default_rng(0).poisson([counts.bad, counts.good], (20_000, 2)).T
        expected = np.quantile(bad / (bad + 10 * good), [0.025, 0.975])
        assert np.ptp(own.positive.interval) == pytest.approx(np.ptp(expected), rel=0.05)
    assert not audit.needs_attention
    assert sampled_model.audit(with_a_tenth_of_the_good(rare(1, factor=1.8))).needs_attention


def test_a_few_light_rows_are_not_much_evidence(sampled_model):
    """A rule that holds one bad row and no good one, of six, has not lost its rows."""
    new = pd.DataFrame({"plan": ["a"] * 5 + ["b"], "outcome": ["good"] * 5 + ["bad"]})
    audit = sampled_model.audit(new.assign(w=[10] * 5 + [1]))
    assert not any("fewer rows" in rule.flags for rule in audit.rules)


def test_a_table_without_the_weights_is_tested_as_the_population(sampled_model):
    audit = sampled_model.audit(rare(1))
    assert not audit.needs_attention and "each with weight 1" in audit.notes[0]
    assert sampled_model.audit(rare(1, factor=3)).needs_attention
    assert sampled_model.audit(pd.DataFrame({"plan": ["a"] * 500})).needs_attention


def test_strict_does_not_say_passed_if_nothing_was_tested(cli, tmp_path):
    trained(loans(0), max_rules=1).save(tmp_path / "one.json")
    loans(1).drop(columns="outcome").to_csv(tmp_path / "new.csv", index=False)
    (tmp_path / "bare.rules").write_text("target outcome\nif score < 560 then bad\notherwise good")
    for name in ("one.json", "bare.rules"):
        done = cli("audit", name, "new.csv", "--strict", status=2)
        assert "nothing to test" in done.stderr and "Nothing is flagged" not in done.stdout


def test_groups_without_labels_have_their_mean_stated_rate(model):
    new = loans(1).drop(columns="outcome")
    stated = model.decide(new).rule.map({own.id: own.probabilities[0] for own in model.rules})
    audit = model.audit(new, by="plan")
    expected = stated.groupby(new.plan).mean().tolist()
    assert [group.stated_rate for group in audit.groups] == pytest.approx(expected)
    assert "Stated rate" in str(audit)


def test_an_unrecorded_share_of_missing_values_is_not_zero():
    data = loans(0)
    scores = data[["score"]].mask(data[["score"]] % 5 == 0)
    tree = DecisionTreeClassifier(max_depth=2, random_state=0).fit(scores, data.outcome)
    audit = id3gen.from_sklearn(tree, target="outcome").audit(scores.assign(outcome=data.outcome))
    assert audit.findings == [] and audit.columns[0].training_gap_share is None
    assert "--rules" in audit.notes[0]


@pytest.mark.parametrize(
    "options", [{"positive": "bad", "cutoff": 0.1}, {"class_weight": {"bad": 20}}]
)
def test_a_chosen_tilt_is_no_failure(options):
    audit = id3gen.train(loans(0), target="outcome", **options).audit(loans(1))
    assert audit.interval[1] < audit.baseline and not audit.findings


def test_groups_show_the_same_labels_and_are_said_to_be_untested():
    rows = [{"x": x, "half": x in "abc", "y": x * 2} for x in "abcdef" for _ in range(30)]
    audit = id3gen.train(rows, target="y", classic=True).audit(rows, by="half")
    assert audit.group_labels == ("aa", "bb", "cc", "dd")
    assert "Said aa  Said bb  Said cc  Said dd" in str(audit) and "not tested" in str(audit)


def test_a_written_list_gets_rates_and_no_accuracy():
    policy = id3gen.Model(POLICY.with_positive("yes"))
    rows = [{"plan": "gold", "age": age, "buys": "yes" if age < 20 else "no"} for age in range(24)]
    audit = policy.audit(rows)
    assert [rule.positive.rate for rule in audit.rules] == [1, 2 / 6, None, None]
    assert (audit.accuracy, audit.abstained, audit.needs_attention) == (None, 0, False)
    assert "no counts" in str(audit)


def test_strict_fails_when_a_large_rule_never_fires(cli, model, tmp_path):
    model.save(tmp_path / "m.json")
    unlabelled = loans(1).drop(columns="outcome")
    unlabelled.to_csv(tmp_path / "same.csv", index=False)
    unlabelled.assign(plan="b").to_csv(tmp_path / "changed.csv", index=False)
    cli("audit", "m.json", "same.csv", "--strict")
    cli("audit", "m.json", "changed.csv")
    found = json.loads(cli("audit", "m.json", "changed.csv", "--strict", "--json", status=1).stdout)
    assert found["findings"] == [detail["text"] for detail in found["finding_details"]]
    idle = next(detail for detail in found["finding_details"] if "never fired" in detail["text"])
    assert idle["matters"] and model.explain({"plan": "a", "score": 700}).rule in idle["rules"]
