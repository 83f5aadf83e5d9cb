"""`--rules`: counting given rules on a table, and learning the rows that they leave open."""

import json

import numpy as np
import pandas as pd
import pytest
from support import tables

import id3gen
from id3gen import Id3genError


@pytest.fixture
def written(tmp_path):
    def write(text):
        path = tmp_path / "policy.rules"
        path.write_text(text, encoding="utf-8")
        return path

    return write


def assert_counts_are_those_of_predict(model, frame, target="y", weights=None):
    decided = model.decide(frame)["rule"].to_numpy()
    weights = np.ones(len(frame)) if weights is None else weights
    for rule in model.rule_list.answering:
        own = [(decided == rule.id) & (frame[target].astype(str) == str(x)) for x in model.labels]
        assert rule.counts == pytest.approx([weights[rows].sum() for rows in own], rel=1e-3)


def assert_reads_back(model, folder):
    model.save(folder / "back.rules")
    model.save(folder / "back.json")
    assert id3gen.load(folder / "back.rules").fingerprint == model.fingerprint
    assert id3gen.load(folder / "back.json").rules == model.rules


@pytest.mark.parametrize("form", ["model", "old.json", "old.rules"])
def test_counting_keeps_the_rules_though_values_and_labels_come_and_go(form, tmp_path):
    old = rules = id3gen.train(tables.policy(2000, noise=0.1), estimate=True)
    if form != "model":
        old.save(rules := tmp_path / form)
    frame = tables.policy(900, seed=1).replace({"v1": "unheard of"}).query("y != 'c'")
    frame.loc[::7, "x1"] = None
    model = id3gen.train(frame, rules=rules, estimate=True)
    assert model.fingerprint == old.fingerprint
    assert model.rule_list.training.estimate is None
    assert model.rule_list.training.rows == len(frame)
    assert_counts_are_those_of_predict(model, frame)
    assert_reads_back(model, tmp_path)
    assert "unseen" not in model.emit()
    right = np.mean(model.predict(frame) == frame.y)
    assert f"Accuracy on this table: {right:.1%}" in model.notes[0]
    new = f"values of 'c1' as new: unheard of ({(frame.c1 == 'unheard of').sum()} rows)."
    assert f"The rules take these {new} They list v1, which no row holds." in model.notes
    assert model.audit(frame).accuracy is not None


def test_counting_the_training_table_gives_the_evidence_of_training():
    frame = tables.policy(1500, noise=0.1)
    frame.loc[::5, "x1"] = None
    old = id3gen.train(frame)
    model = id3gen.train(frame, rules=old)
    assert model.rules == old.rules
    assert model.rule_list.nodes == old.rule_list.nodes
    assert model.rule_list.training.distributions == old.rule_list.training.distributions


@pytest.mark.parametrize("flag", ["weight", "count"])
def test_weights_and_skipped_rows(flag, written):
    frame = tables.policy(600).assign(w=np.arange(600) % 4)
    frame.loc[::9, "y"] = None
    path = written("target y\nif x0 < 300 then a  # 99% of 5 rows\notherwise b")
    model = id3gen.train(frame, rules=path, **{flag: "w"})
    kept = frame[frame.y.notna() & (frame.w > 0)]
    weights = kept.w.to_numpy() / (kept.w.mean() if flag == "weight" else 1)
    assert_counts_are_those_of_predict(model, kept, weights=weights)


def test_a_column_that_would_be_left_out_is_used_but_not_learnt_from(written):
    frame = tables.policy(500).assign(customer_id=[f"C{i}" for i in range(500)], branch="north")
    text = "target y\nVIP if customer_id is C1 or C2 then a\nif branch is not north then b\n"
    model = id3gen.train(frame, rules=written(text + "otherwise learn"), ignore=["x0"])
    assert model.rules[0].rows == 2
    assert model.rule_list.column["customer_id"].values == ("C1", "C2")
    assert "No row of this table gets to R1." in model.notes
    assert not any("Left out" in note for note in model.notes)
    learnt = {test.column for rule in model.rules[2:] for test in rule.conditions}
    assert learnt and not learnt & {"customer_id", "x0"}


def test_the_rows_under_a_knock_out_rule_get_the_rules_that_they_would_alone(written, tmp_path):
    frame = tables.policy(3000, noise=0.05)
    path = written("target y\nKO if x2 > 900 then c\nR7 otherwise learn\nretired R9")
    model = id3gen.train(frame, rules=path, estimate=True)
    rest = frame[frame.x2 <= 900]
    assert list(model.predict(rest)) == list(id3gen.train(rest).predict(rest))
    assert [rule.id for rule in model.rules[:3]] == ["KO", "R10", "R11"]
    assert_counts_are_those_of_predict(model, frame)
    assert_reads_back(model, tmp_path)
    estimate, unseen = model.rule_list.training.estimate, tables.policy(5000, seed=1, noise=0.05)
    assert "written rules held fixed" in estimate.method
    assert estimate.accuracy == pytest.approx(np.mean(model.predict(unseen) == unseen.y), abs=0.025)


@pytest.mark.parametrize("limit", [3, 4, 6])
def test_max_rules_counts_the_whole_list(limit, written):
    path = written("target y\nKO if x2 > 900 then c\nif x0 < 200 then learn\notherwise learn")
    model = id3gen.train(tables.policy(2000), rules=path, max_rules=limit)
    assert len(model.rules) == limit
    assert [rule.id for rule in model.rules] == ["KO", *(f"R{i}" for i in range(1, limit))]


def test_a_written_answer_and_learnt_labels_share_one_type(written, tmp_path):
    frame, _ = tables.one_cut(800, right=0.9)
    frame["y"] = (frame.y == "yes").astype(int)
    path = written("target y\nKO if x1 > 900 then refer\notherwise learn")
    model = id3gen.train(frame, rules=path, estimate=True, positive=1)
    assert {rule.label for rule in model.rules} == {"refer", "0", "1"}
    estimate = model.rule_list.training.estimate
    assert estimate.accuracy is None and 0.8 < estimate.auc < 0.92
    assert_reads_back(model, tmp_path)
    again = id3gen.train(frame, rules=tmp_path / "back.rules")
    assert again.rules == model.rules


def test_balanced_weights_are_those_of_the_whole_table(written):
    frame = tables.rare_class()
    path = written("target y\nif c0 is v0 then learn\notherwise ok")
    model = id3gen.train(frame, rules=path, class_weight="balanced")
    assert set(model.predict(frame[frame.c0 == "v0"])) == {"bad"}


def test_a_learn_that_no_row_reaches_gets_the_commonest_label(written):
    frame = pd.DataFrame({"x": range(30), "y": ["a"] * 10 + ["b"] * 20})
    model = id3gen.train(frame, rules=written("target y\nif x > 99 then learn\notherwise a"))
    assert [(rule.label, rule.rows) for rule in model.rules] == [("b", 0), ("a", 30)]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("target y\notherwise a", {"in_database": True}, "cannot count them in place"),
        ("target y\notherwise a", {"max_rules": 3}, "--max-rules applies to learning"),
        ("target y\notherwise a", {"cv": 3}, "--cv cannot hold rows out"),
        ("target y\notherwise a", {"target": "c0"}, "but --target is 'c0'"),
        ("target z\notherwise a", {}, "no such column"),
        ("target y\notherwise learn", {"cutoff": 0.2}, "--cutoff needs --positive"),
        ("otherwise a", {}, "name no target"),
        ("target y\nif x11 > 3 then a\notherwise b", {}, "Did you mean 'x1'"),
        ("target y\nif x1 > 3 then a\notherwise learn", {"max_rules": 1}, "at least 2"),
    ],
)
def test_what_cannot_apply_is_refused(text, options, message, written):
    with pytest.raises(Id3genError, match=message):
        id3gen.train(tables.policy(100), rules=written(text), **options)


def test_the_command_takes_the_target_from_the_file_and_never_replaces_it(cli, written, tmp_path):
    tables.policy(200).to_csv(tmp_path / "data.csv", index=False)
    path = written("target c0\nif x0 < 300 then v1\notherwise v2")
    summary = cli("compile", "data.csv", "--rules", path).stderr
    assert summary.startswith("Target: c0\n2 rules on 1 column, counted on 200 rows.")
    cli("compile", "data.csv", "--rules", path, "-o", "policy.rules", status=2)
    assert path.read_text().startswith("target c0")


def test_missing_reaches_a_declared_column_and_stays_in_the_model(written, tmp_path):
    frame = pd.DataFrame({"x": ["-999", "1", "9"] * 9, "y": list("bab") * 9})
    path = written("target y\nif x < 5 then a\notherwise b\ncolumn x: number")
    model = id3gen.train(frame, rules=path, missing="-999")
    assert list(model.predict(frame)) == list(frame.y)
    assert_counts_are_those_of_predict(model, frame)
    assert_reads_back(model, tmp_path)
    assert not [note for note in model.notes if "matches no cell" in note]


def test_a_declaration_that_generated_code_cannot_read_the_table_by_is_reported(written):
    frame = pd.DataFrame({"x": ["$1", "$9"] * 9, "y": list("ab") * 9})
    text = "target y\nif x < 5 then a\notherwise b\n"
    for declaration, is_reported in [("", False), ("column x: number", True)]:
        notes = " ".join(id3gen.train(frame, rules=written(text + declaration)).notes)
        assert ("generated code may not read them" in notes) == is_reported


def test_json_has_the_accuracy_on_the_table(cli, written, tmp_path):
    (tmp_path / "data.csv").write_text("x,y\n1,a\n2,a\n3,a\n4,b\n9,b\n")
    path = written("target y\nif x < 5 then a\notherwise refer")
    counted = json.loads(cli("compile", "data.csv", "--rules", path, "--json").stdout)
    assert counted["accuracy_on_table"] == 0.75
    assert json.loads(cli("compile", path, "--json").stdout)["accuracy_on_table"] is None
