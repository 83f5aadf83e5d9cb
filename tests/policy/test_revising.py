"""`--revise`: what the rows contradict changes, and nothing else does."""

import numpy as np
import pandas as pd
import pytest
from support import ROOT, tables

import id3gen
from id3gen.model import saved


def revise(frame, rules, **options):
    return id3gen.train(frame, rules=rules, revise=True, **options)


def ids(model):
    return {rule.id for rule in model.rules}


def loans(cut=600, seed=0, risky=("c",), rows=3000, rates=(0.9, 0.1)):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "score": random.integers(400, 850, rows),
            "job": random.choice(list("abcd"), rows),
            "age": random.integers(18, 80, rows),
        }
    )
    is_risky = frame.job.isin(risky) | (frame.score < cut)
    frame["y"] = np.where(random.random(rows) < np.where(is_risky, *rates), "bad", "good")
    return frame


@pytest.fixture
def policy(tmp_path):
    def write(first="R1", second="R2", answer="bad"):
        path = tmp_path / "policy.rules"
        path.write_text(
            f"target y\n{first} if job is c then {answer}\n{second} if score < 600 then bad\n"
            "R3 otherwise good\n"
        )
        return path

    return write


def assert_ids_keep_their_meaning(old, new, frame):
    before, after = old.decide(frame), new.decide(frame)
    for rule in ids(old) & ids(new) - {"R0"}:
        assert before.rule.eq(rule).equals(after.rule.eq(rule))
        assert before.prediction[before.rule == rule].equals(after.prediction[after.rule == rule])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"classic": True},
        {"max_rules": 3},
        {"positive": "a", "cutoff": 0.2},
        {"risk_bands": True},
    ],
)
def test_an_unchanged_table_changes_nothing(options):
    frame = tables.policy(600, noise=0.2)
    old = id3gen.train(frame, **options)
    new = revise(frame, old)
    assert new.rules == old.rules
    assert "The revision changed nothing." in new.notes


@pytest.mark.parametrize("options", [{}, {"positive": "bad"}, {"class_weight": "balanced"}])
def test_other_rows_of_the_same_kind_change_nothing(options, policy):
    for seed in range(8):
        assert ids(revise(loans(seed=seed, rows=1000), policy(), **options)) == {"R1", "R2", "R3"}


@pytest.mark.parametrize("cut", [650, 550])
def test_a_moved_cut_is_found_and_nothing_else_moves(cut, policy):
    new = revise(loans(cut), policy())
    assert [rule.id for rule in new.rules] == ["R1", "R4", "R5"]
    assert new.rules[1].conditions[0].bounds == (("<", cut),)
    assert any(f"move the cut on score from 600 to {cut}" in note for note in new.notes)


def test_a_cut_moves_whole_if_the_rows_that_cross_it_are_like_their_new_neighbours():
    folder = ROOT / "examples" / "credit"
    old = id3gen.train(folder / "q1.csv", target="outcome")
    new = revise(folder / "q2.csv", old)
    assert len(new.rules) == len(old.rules)
    assert "score >= 650" in new.emit() and ">= 600" not in new.emit()


def test_a_limit_that_two_rules_state_moves_in_both(tmp_path):
    path = tmp_path / "policy.rules"
    path.write_text(
        "target y\nif job is a and score < 600 then bad\nif job is c then bad\n"
        "if job is b or d and score >= 600 then good\nif job is a then good\notherwise bad"
    )
    new = revise(loans(650), path)
    assert {
        cut for r in new.rules for c in r.conditions for _, cut in getattr(c, "bounds", ())
    } == {650}
    assert len(new.rules) == 5 and "R2" in ids(new)


def test_a_new_category_joins_the_rule_that_suits_it(tmp_path):
    old = id3gen.train(loans())
    frame = loans(seed=1, risky=("c", "d")).replace({"d": "e"})
    new = revise(frame, old)
    rows = [{"job": job, "score": 800} for job in "acdez"]
    assert list(new.predict(rows)) == ["good", "bad", "good", "bad", "good"]
    assert len(new.rules) == len(old.rules)
    new.save(tmp_path / "new.json")
    assert id3gen.load(tmp_path / "new.json").rules == new.rules


def test_a_changed_answer_takes_a_new_id(policy):
    new = revise(loans(cut=0), policy())
    assert "R2" not in ids(new) and "R1" in ids(new)
    assert list(new.predict([{"job": "a", "score": 500}])) == ["good"]


def test_the_change_in_the_churn_example_is_found_and_nothing_else_moves():
    folder = ROOT / "examples" / "churn"
    old = id3gen.train(folder / "march.csv", target="churn")
    new = revise(folder / "april.csv", old)
    assert len(ids(old) - ids(new)) == 1
    frame = pd.read_csv(folder / "march.csv")
    frame.loc[::10, "tenure"] = None
    frame.loc[::7, "internet"] = "satellite"
    planted = frame.eval("contract == 'monthly' and internet == 'fibre' and 16 <= tenure <= 36")
    assert list(old.predict(frame) != new.predict(frame)) == list(planted)
    whole = {rule.id: rule.conditions for rule in old.rules}
    assert all(rule.conditions == whole[rule.id] for rule in new.rules if rule.id in whole)
    assert len(new.tree.leaves) == len(new.rules)


def test_no_id_is_reused_over_several_revisions_through_text(policy, tmp_path):
    path, gone = policy(), set()
    old = id3gen.train(loans(), rules=path)
    for quarter, cut in enumerate([650, 600, 0, 700]):
        new = revise(loans(cut, seed=quarter), path)
        new.save(path := tmp_path / f"{quarter}.rules")
        assert ids(old) - ids(new) and not ids(new) & gone
        assert_ids_keep_their_meaning(old, new, loans(seed=9))
        gone |= ids(old) - ids(new)
        old = new


def test_a_named_rule_is_left_alone_and_reported(policy):
    new = revise(loans(550), policy(second="LOW_SCORE"))
    assert ids(new) == {"R1", "LOW_SCORE", "R3"}
    [note] = [note for note in new.notes if note.startswith("Left LOW_SCORE as written")]
    assert "from 600 to 550" in note


def test_an_answer_that_is_no_label_stays_and_a_shift_in_its_rows_is_reported(policy):
    old = id3gen.train(loans(), rules=policy(answer="refer"))
    new = revise(loans(risky=(), seed=1), old)
    assert new.fingerprint == old.fingerprint
    assert any(note.startswith("The rows of R1 have changed") for note in new.notes)
    assert not any("have changed" in note for note in revise(loans(seed=1), old).notes)


def test_risk_bands_are_revised_on_rates_where_no_answer_changes():
    before, after = (loans(cut, cut, (), 8000, rates=(0.35, 0.03)) for cut in (600, 650))
    old = id3gen.train(before, positive="bad")
    new = revise(after, old)
    assert {rule.label for rule in new.rules} == {"good"}
    [(_, cut)] = new.rules[0].conditions[0].bounds
    assert len(new.rules) == 2 and cut == pytest.approx(650, abs=2)


def test_a_saved_cutoff_goes_on_choosing_the_answers():
    before, after = (loans(600, seed, (), rates=(0.3, 0.02)) for seed in (0, 1))
    old = id3gen.train(before, positive="bad", cutoff=0.1)
    assert revise(after, old).fingerprint == old.fingerprint
    assert {rule.label for rule in revise(after, old, positive="bad", cutoff=0.6).rules} == {"good"}


def test_a_column_that_the_saved_model_ignored_stays_ignored():
    old = id3gen.train(loans().assign(note="x"), ignore=["age,note"])
    frame = loans(seed=1)
    frame.loc[frame.age > 70, "y"] = "bad"
    new = revise(frame, old)
    assert "age" not in new.rule_list.column
    assert "The rules' recorded options still apply: --ignore." in new.notes
    assert "age" in revise(frame, id3gen.train(loans())).rule_list.column


def test_the_rows_that_get_no_answer_stay_so(tmp_path):
    path = tmp_path / "policy.rules"
    path.write_text("target y\nif score < 600 then no answer\notherwise good")
    frame = loans(650, risky=())
    for options in ({}, {"positive": "bad"}):
        new = revise(frame, path, **options)
        assert list(pd.isna(new.predict(frame))) == list(frame.score < 600)
        assert list(new.predict([{"score": 620}])) == ["bad"]


def test_a_written_rule_that_breaks_monotone_is_reported(policy):
    notes = id3gen.train(loans(), rules=policy(), positive="bad", monotone={"score": "up"}).notes
    assert any(note.startswith("R2 and R3 break --monotone score=up") for note in notes)
    notes = id3gen.train(loans(), rules=policy(), positive="bad", monotone={"score": "down"}).notes
    assert not any("break" in note for note in notes)


def test_a_revision_adds_no_breach_of_monotone():
    old = id3gen.train(loans(risky=()), positive="bad", monotone={"score": "down"})
    frame = loans(seed=1, risky=())
    frame.loc[frame.score > 800, "y"] = "bad"
    scores = [{"score": score, "job": "a", "age": 40} for score in range(400, 850, 5)]
    assert np.all(np.diff(revise(frame, old).predict_proba(scores)[:, 0]) <= 0)
    free = revise(frame, id3gen.train(loans(risky=()), positive="bad"))
    assert np.any(np.diff(free.predict_proba(scores)[:, 0]) > 0)


def test_a_cut_along_an_order_moves_along_it():
    old = id3gen.train(loans(0, risky=("d",)), order={"job": list("abcde")})
    new = revise(loans(0, seed=1, risky=("c", "d")), old)
    assert list(new.predict([{"job": job} for job in "abcde"])) == ["good"] * 2 + ["bad"] * 3
    assert len(new.rules) == 2


def test_a_new_rule_for_missing_values_survives_saving(tmp_path):
    old = id3gen.train(loans(0))
    frame = loans(0, seed=1)
    frame.loc[::3, ["score", "y"]] = None, "bad"
    new = revise(frame, old)
    assert list(new.predict([{"job": "a", "score": x} for x in (None, 500)])) == ["bad", "good"]
    new.save(tmp_path / "new.json")
    assert id3gen.load(tmp_path / "new.json").rules == new.rules


def test_one_heavy_row_changes_nothing_but_many_counted_rows_do(policy):
    frame = loans(rows=300).assign(w=1)
    frame.loc[300] = [800, "a", 30, "bad", 5000]
    assert ids(revise(frame, policy(), weight="w")) == {"R1", "R2", "R3"}
    assert "R3" not in ids(revise(frame, policy(), count="w"))


@pytest.mark.parametrize("seed", range(6))
def test_a_wholly_different_table_is_followed_in_any_row_order(seed, tmp_path):
    options = [{}, {"on_unknown": "abstain"}, {"risk_bands": True}][seed % 3]
    old = id3gen.train(tables.policy(1000, seed, noise=0.1), **options)
    frame = tables.policy(3000, seed + 10, noise=0.05)
    frame = frame.rename(columns={"x1": "x2", "x2": "x1"}) if seed < 3 else frame
    frame.loc[frame.c0 == "v2", "y"] = "c"
    new = revise(frame, old)
    assert np.mean(new.predict(frame) == frame.y) > 0.93
    assert_ids_keep_their_meaning(old, new, frame)
    shuffled = revise(frame.sample(frac=1, random_state=0), old)
    assert saved.dumps(shuffled.rule_list) == saved.dumps(new.rule_list)
    assert revise(frame, new).fingerprint == new.fingerprint
    new.save(tmp_path / "new.rules")
    new.save(tmp_path / "new.json")
    assert id3gen.load(tmp_path / "new.rules").fingerprint == new.fingerprint
    assert id3gen.load(tmp_path / "new.json").rules == new.rules


def test_a_cutoff_applies_to_the_positive_label_that_text_records(tmp_path):
    path, rates = tmp_path / "old.rules", (0.35, 0.03)
    id3gen.train(loans(rates=rates), positive="bad", cutoff=0.2).save(path)
    later = loans(cut=700, seed=1, rates=rates)
    row = [{"score": 680, "job": "a", "age": 30}]
    assert list(revise(later, path, cutoff=0.2).predict(row)) == ["bad"]
    assert list(revise(later, path).predict(row)) == ["bad"]
    path.write_text(path.read_text().replace("; cutoff 0.2", ""))
    assert "give that again" in " ".join(revise(later, path).notes)


def test_monotone_says_whose_rate_it_holds_and_ends_with_that_label(policy):
    old = id3gen.train(loans(), rules=policy(), monotone={"score": "up"})
    assert "--monotone holds the rate of good; --positive changes that." in old.notes
    new = id3gen.train(loans(), rules=old, positive="bad")
    assert "monotone" not in new.rule_list.training.options


def test_bands_need_more_evidence_for_a_change_that_retires_more_rules(tmp_path):
    def is_changed(rules_below):
        lines = [f"if age < {age} then good\n" for age in range(1, rules_below)]
        path = tmp_path / "old.rules"
        path.write_text(f"target y\nif score < 600 then bad\n{''.join(lines)}otherwise good")
        return "R1" not in ids(revise(frame, path, positive="bad"))

    safe = [(700, age, "good") for age in range(12)] * 100
    between = [(610, age, "bad") for age in range(12)]
    risky = [(500, age, "bad") for age in range(12)] * 100
    noise = [(700, age, "bad") for age in range(12) for _ in range(40 if age % 2 else 4)]
    frame = pd.DataFrame(safe + between + risky + noise, columns=["score", "age", "y"])
    assert is_changed(rules_below=1) and not is_changed(rules_below=12)


def test_a_part_does_not_turn_to_risk_bands_by_itself(tmp_path):
    path, frame = tmp_path / "old.rules", loans(rates=(0.3, 0.02))
    assert id3gen.train(frame).rule_list.training.positive is not None
    path.write_text("target y\nif age < 50 then learn\notherwise learn")
    assert [rule.label for rule in id3gen.train(frame, rules=path).rules] == ["good", "good"]
    path.write_text("target y\nif age < 50 then bad\notherwise good")
    assert [rule.label for rule in revise(frame, path).rules] == ["good"]


def test_options_that_a_revision_leaves_unmet_are_reported(policy):
    frame = loans(rates=(0.9, 0.1), rows=600)
    rate = revise(frame, policy(), positive="bad").rules[-1].probabilities[0]
    model = revise(frame, policy(), positive="bad", cutoff=rate - 0.001, max_rules=2)
    notes = " ".join(model.notes)
    assert ids(model) == {"R1", "R2", "R3"}
    assert "would change the answer of R3." in notes and "more rules than --max-rules" in notes
