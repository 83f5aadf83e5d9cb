"""diff, audit and explain on lists that a person wrote."""

import json
from dataclasses import replace
from random import Random

import pytest
from support.small_models import (
    CELLS,
    EVERY_ROW,
    build,
    by_plan,
    cut,
    first_match,
    long_list,
    meets,
    random_condition,
    random_list,
)

import id3gen
from id3gen.audit.diff import diff
from id3gen.audit.explain import explain
from id3gen.audit.nearest import nearest_rules
from id3gen.model import Clause, NewValue
from id3gen.model.rules import ABSTAIN

POLICY = """\
target BAD
KO if DELINQ >= 3 then decline
if DEBTINC > 43.7175 and JOB is not Mgr then refer
otherwise accept
"""


def as_cells(row):
    return {name: cell.text if isinstance(cell, NewValue) else cell for name, cell in row.items()}


def edited(rng, model):
    """A copy with one rule dropped, moved, given another condition or left without an answer."""
    clauses = list(model.clauses)
    clause = clauses.pop(rng.randrange(len(clauses) - 1))
    first, *others = clause.conditions
    changed = replace(clause, conditions=(random_condition(rng, first.column), *others))
    silent = Clause(clause.conditions, ABSTAIN)
    at = rng.randrange(len(clauses))
    clauses[at:at] = rng.choice([[], [clause], [changed], [silent, replace(changed, rule=ABSTAIN)]])
    return replace(model, clauses=tuple(clauses))


@pytest.mark.parametrize("seed", range(120))
def test_a_diff_matches_brute_force(seed):
    rng = Random(seed)
    old = random_list(rng, rng.randint(2, 9))
    tree = build(cut(2, by_plan("refer", "accept"), "accept"), labels=("accept", "refer"))
    new = rng.choice([edited(rng, old), edited(rng, old), random_list(rng, 6), tree])
    if rng.random() < 0.5:
        old, new = new, old
    result = diff(old, new, data=list(map(as_cells, EVERY_ROW)))
    counts = [0] * len(result.regions)
    for row in EVERY_ROW:
        was, now = (model.clauses[first_match(model, row)].rule for model in (old, new))
        inside = [
            at
            for at, change in enumerate(result.regions)
            if meets(row, change.conditions)
            and (not change.partial or (was.id in change.old_rules and now.id in change.new_rules))
        ]
        assert len(inside) == (was.label != now.label), row
        for at in inside:
            assert (result.regions[at].old, result.regions[at].new) == (was.label, now.label)
            counts[at] += 1
    assert [change.rows for change in result.regions] == counts
    for change, count in zip(result.regions, counts, strict=True):
        assert count or any(test.column == "score" for test in change.conditions)  # just -1


def test_a_cut_moved_deep_in_a_long_list_is_one_region_for_each_change():
    old = long_list(Random(1))
    clause = old.clauses[50]
    first, *others = clause.conditions
    wider = replace(first, low=first.low - 0.5, high=first.high + 0.5)
    clauses = (*old.clauses[:50], replace(clause, conditions=(wider, *others)), *old.clauses[51:])
    result = diff(old, replace(old, clauses=clauses))
    assert len(result.regions) == len({change.old for change in result.regions}) == 2
    for change in result.regions:
        [strip] = set(change.conditions) - set(others)
        assert (strip.column, strip.high - strip.low) == (first.column, 0.5)
        assert (change.partial, change.new_rules) == (True, ("R51",))
    assert "unless an earlier rule takes the row" in str(result)


@pytest.fixture
def loans(tmp_path):
    """KO takes 10 rows with 8 bad, the second rule 20 with 10, and the last 70 with 7."""
    kinds = [("3,20,Mgr", 8, 2), ("0,50,Sales", 10, 10), ("0,43.5,Sales", 7, 63)]
    lines = [
        f"{cells},{label}"
        for cells, bad, good in kinds
        for label in ["bad"] * bad + ["good"] * good
    ]
    (tmp_path / "loans.csv").write_text("\n".join(["DELINQ,DEBTINC,JOB,BAD", *lines]))
    (tmp_path / "policy.rules").write_text(POLICY)
    return tmp_path / "loans.csv"


def test_a_moved_cut_is_one_region(cli, loans, tmp_path):
    (tmp_path / "next.rules").write_text(POLICY.replace("43.7175", "43"))
    text = cli("diff", "policy.rules", "next.rules", "--data", "loans.csv", status=1).stdout
    assert "The answer changes in 1 region" in text and "43 < DEBTINC <= 43.7175" in text
    assert "70 rows; truly good in 63" in text


def test_a_learnt_model_equals_its_text_which_has_no_rates(loans, tmp_path):
    model = id3gen.train(loans, positive="bad")
    model.save(tmp_path / "learnt.rules")
    result = model.diff(tmp_path / "learnt.rules")
    assert result.equal and "no rates" in str(result)


def test_a_diff_counts_lines_as_training_did():
    def lines(*labels):
        return [
            {"x": x, "n": 30 + 10 * at, "y": y}
            for at, (x, y) in enumerate(zip("ab", labels, strict=True))
        ]

    old, new = (id3gen.train(lines(*y), target="y", count="n") for y in ("pq", "qq"))
    result = old.diff(new, data=lines("p", "q"))
    assert (result.rows, result.changed, result.regions[0].outcomes) == (70, 30, {"p": 30})


def test_an_audit_takes_the_labels_from_the_table(cli, loans, tmp_path):
    found = json.loads(cli("audit", "policy.rules", "loans.csv", "--by", "JOB", "--json").stdout)
    assert found["fingerprint"] == id3gen.load(tmp_path / "policy.rules").rule_list.fingerprint
    assert (found["positive"], found["accuracy"], found["labelled"]) == ("bad", None, 100)
    assert [rule["positive"]["rate"] for rule in found["rules"]] == [0.8, 0.5, 0.1]
    assert [(a["answer"], a["rows"], a["positive"]["rate"]) for a in found["answers"]] == [
        ("decline", 10, 0.8),
        ("refer", 20, 0.5),
        ("accept", 70, 0.1),
    ]
    managers = {score["label"]: score for score in found["groups"][0]["outcomes"]}
    assert (managers["decline"]["predicted"], managers["bad"]["actual"]) == (1, 0.8)
    assert found["groups"][0]["error_rate"] is None


def test_an_audit_compares_with_nothing_that_it_lacks(cli, loans):
    done = cli("audit", "policy.rules", "loans.csv", "--strict", "--by", "JOB", status=2)
    assert "was" not in done.stdout and "PSI" not in done.stdout
    assert "nothing to test" in done.stderr
    refusal = cli("audit", "policy.rules", "loans.csv", "--fail-under", "0.5", status=2).stderr
    assert "not every answer is a label" in refusal


def test_a_declared_positive_label_wins(loans, tmp_path):
    path = tmp_path / "policy.rules"
    path.write_text(POLICY.replace("BAD", "BAD: bad, good; positive good"))
    assert id3gen.load(path).audit(loans).answers[0].positive.rate == 0.2


def test_answers_that_spell_the_tables_labels_have_an_accuracy(loans, tmp_path):
    path = tmp_path / "policy.rules"
    path.write_text("target BAD\nif DELINQ >= 3 then Bad\notherwise GOOD\n")
    audit = id3gen.load(path).audit(loans)
    assert (audit.accuracy, audit.answers) == (0.81, ())


@pytest.mark.parametrize("labels", [[None] * 3, ["a"] * 3, ["a", "b", "c"]])
def test_an_audit_needs_no_two_labels(loans, tmp_path, labels):
    rows = [{"DELINQ": 3, "DEBTINC": 1, "JOB": "Mgr", "BAD": label} for label in labels]
    audit = id3gen.load(tmp_path / "policy.rules").audit(rows, by="JOB")
    assert (audit.answers[0].rows, audit.ranking) == (3, None)
    assert {one.label for one in audit.answers[0].labels} == set(labels) - {None}
    assert "By answer" in str(audit) and "Said decline" in str(audit)


def test_explain_says_what_would_get_past_a_knock_out(loans, tmp_path):
    model = id3gen.load(tmp_path / "policy.rules").rule_list
    nearest = explain(model, {"DELINQ": 4, "DEBTINC": 20, "JOB": "Mgr"}).nearest[0]
    assert (nearest.label, [need.condition for need in nearest.needs]) == ("accept", ["DELINQ < 3"])


@pytest.mark.parametrize("seed", range(40))
def test_a_row_changed_as_explain_says_gets_that_rule(seed):
    rng = Random(seed)
    model, row = random_list(rng, 7), rng.choice(EVERY_ROW)
    for rule, needs in nearest_rules(model, model.clauses[first_match(model, row)], row):
        kept = set(CELLS) - {need.column for need in needs}
        changed = [
            other
            for other in EVERY_ROW
            if meets(other, needs) and all(other[name] == row[name] for name in kept)
        ]
        assert {model.clauses[first_match(model, other)].rule for other in changed} == {rule}
