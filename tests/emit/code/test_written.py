"""What code and predictions say for a list that a person wrote. See also test_one_answer."""

import json
import sqlite3
from contextlib import closing

import pytest
from support import mutants
from support.one_answer import module
from support.written_lists import counted, random_list, random_rows

import id3gen
from id3gen.emit.formats import emit
from id3gen.engines.dialects import DIALECTS
from id3gen.errors import Id3genError

POLICY = """target BAD: 0, 1; positive 1
decline if DELINQ >= 3 then decline
high-dti if DEBTINC > 43 and JOB is not Mgr then refer
high_dti if DEBTINC > 50 then decline
LABELS if JOB is missing then no-job
otherwise accept
column BRANCH: north, south; required
"""
ROW = {"DELINQ": 0, "DEBTINC": 60, "JOB": "Office", "BRANCH": "east"}


@pytest.fixture
def policy(tmp_path):
    (path := tmp_path / "policy.rules").write_text(POLICY)
    return id3gen.load(path)


def test_python_gives_ids_as_written_and_no_confidence(policy):
    names = module(policy.rule_list)
    assert names["decide"](ROW) == names["HIGH_DTI"] == ("refer", "high-dti", None, ())
    assert names["decide"](ROW | {"JOB": "mgr"}).rule == "high_dti"
    assert names["decide"](ROW | {"JOB": None, "DEBTINC": 1}).rule == "LABELS"
    assert names["LABELS"] == (0, 1) and "no evidence" in names["__doc__"]
    with pytest.raises(KeyError, match="BRANCH"):
        names["decide"]({name: ROW[name] for name in ("DELINQ", "DEBTINC", "JOB")})


@pytest.mark.parametrize("dialect", DIALECTS)
def test_sql_names_every_rule_and_gives_a_null_that_has_a_type(policy, dialect):
    text = policy.emit("sql", dialect=dialect, shape="view", table="t")
    assert "no evidence" in text
    assert all(f"-- {rule.id}\n" in text for rule in policy.rules)
    assert f"{DIALECTS[dialect].double.format(c='NULL')} AS confidence" in text


def test_a_probability_is_refused_without_evidence(policy):
    for ask in (
        lambda: policy.predict_proba([ROW]),
        lambda: policy.decide([ROW], probabilities=True),
        lambda: policy.emit("sql", returns="probability"),
    ):
        with pytest.raises(Id3genError, match="compile DATA --rules FILE"):
            ask()


def test_confidence_is_an_empty_column_of_numbers(policy, cli, tmp_path):
    confidence = policy.decide([ROW])["confidence"]
    assert confidence.dtype == float and confidence.isna().all()
    (tmp_path / "rows.json").write_text(json.dumps([ROW]))
    assert ",refer,high-dti,," in cli("predict", "policy.rules", "rows.json").stdout


def test_a_rule_without_rows_has_no_probability():
    model = random_list(0, 12)
    rows = random_rows(model, 200)
    model = counted(model, rows[:3]).with_positive("good")
    expected = [None if p != p else p for p in id3gen.Model(model).predict_proba(rows)[:, 1]]
    query = f"SELECT {emit(model, 'sql', returns='probability')} FROM (SELECT :c c, :x x, :y y)"
    with closing(sqlite3.connect(":memory:")) as db:
        assert [db.execute(query, row).fetchone()[0] for row in rows] == expected
    assert None in expected and set(expected) != {None}


@pytest.mark.parametrize("rules", [6, 40])
def test_a_learnt_model_gives_the_same_code_after_going_through_text(rules, tmp_path):
    learnt = id3gen.Model(mutants.subject(3, rules, refusing=True))
    learnt.save(tmp_path / "learnt.rules")
    read = id3gen.load(tmp_path / "learnt.rules")

    def code(model):
        sql = [line for line in model.emit("sql").splitlines() if "no evidence" not in line]
        python = model.emit("python").partition("def predict")[2]
        return sql, [line.partition("  # ")[0] for line in python.splitlines()]

    assert code(read) == code(learnt)
