import json
import random
from dataclasses import replace

import pandas as pd
import pytest
from sklearn import metrics
from support.small_models import GOLD, build, by_plan, cut

import id3gen
from id3gen.audit.evaluate import evaluate
from id3gen.audit.shares import Share
from id3gen.emit.wrapping import width
from id3gen.model import Estimate, Values
from id3gen.options import ReadOptions

TREE = build(by_plan("yes", cut(40, "no", "yes")))


def customers(seed, count=2000, gold_buys=0.9):
    rng, rows = random.Random(seed), []
    for _ in range(count):
        plan, age = rng.choice(["gold", "basic"]), rng.randint(18, 80)
        rate = gold_buys if plan == "gold" else 0.8 if age > 60 else 0.1
        buys = "yes" if rng.random() < rate else "no"
        rows.append({"plan": plan, "age": age, "sex": rng.choice("fm"), "buys": buys})
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def model():
    return id3gen.train(customers(0))


def audit(tree, data, **options):
    return evaluate(tree, data, ReadOptions(), **options)


def rows(*cells):
    return [dict(zip(("plan", "age", "buys"), row, strict=False)) for row in cells]


def flagged(result, flag):
    return [rule.id for rule in result.rules if flag in rule.flags]


def test_scores_agree_with_scikit_learn(model):
    new = customers(1)
    result, said = audit(model.rule_list, new), model.predict(new)
    assert result.accuracy == pytest.approx(metrics.accuracy_score(new.buys, said))
    assert result.baseline == new.buys.value_counts(normalize=True).max()
    assert result.confusion.counts == metrics.confusion_matrix(new.buys, said).tolist()
    expected = zip(*metrics.precision_recall_fscore_support(new.buys, said), strict=True)
    for found, scores in zip(result.classes, expected, strict=True):
        assert (found.precision, found.recall, found.f1, found.rows) == pytest.approx(scores)


def test_the_interval_is_wilsons():
    assert Share(81, 263).interval() == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_an_interval_reaches_the_end_that_its_share_is_at():
    for count in range(1, 200):
        assert (Share(0, count).interval()[0], Share(count, count).interval()[1]) == (0, 1)


def test_only_the_rule_that_decayed_is_flagged(model):
    result = audit(model.rule_list, customers(1, gold_buys=0.7))
    gold = {
        model.rules.index(r)
        for r in model.rules
        if all("gold" in c for c in r.conditions if c.column == "plan")
    }
    assert flagged(result, "worse")
    assert set(flagged(result, "worse")) <= {model.rules[at].id for at in gold}


@pytest.mark.parametrize("classic", [False, True])
def test_fresh_rows_from_the_same_source_raise_no_alarm(classic):
    for seed in range(4):
        tree = id3gen.train(customers(seed, 600), classic=classic).rule_list
        result = audit(tree, customers(seed + 100))
        assert not [f for f in ("worse", "more rows", "fewer rows") if flagged(result, f)]


def test_a_fall_below_the_estimate_is_flagged():
    training = replace(TREE.training, rows=1000, estimate=Estimate(0.9, 0.5, "folds"))
    tree = replace(TREE, counts=(500, 500), training=training)
    for right, falls in ((880, False), (800, True)):
        data = rows(*[("gold", 1, "yes")] * right, *[("gold", 1, "no")] * (1000 - right))
        assert audit(tree, data).below_expected == falls


def test_unlabelled_rows_show_coverage_alone(model):
    result = audit(model.rule_list, customers(1).query("plan == 'gold'").drop(columns="buys"))
    assert (result.labelled, result.accuracy, result.confusion) == (0, None, None)
    assert flagged(result, "more rows") and flagged(result, "never fires")
    assert "Accuracy" not in str(result)


def test_blank_labels_are_skipped_and_new_ones_are_wrong():
    result = audit(TREE, rows(("gold", 1, "YES"), ("gold", 1, ""), ("gold", 1, "maybe")))
    accented = rows(*[("gold", 1, label) for label in ("caf\u00e9", "caf\u00e9", "Cafe\u0301 ")])
    assert audit(TREE, accented).new_labels == {"caf\u00e9": 3}
    assert (result.rows, result.labelled, result.accuracy) == (3, 2, 0.5)
    assert result.new_labels == {"maybe": 1}
    assert result.confusion.counts == [[0, 0], [0, 1], [0, 1]]


def test_no_answer_is_a_wrong_answer():
    tree = build([(GOLD, "yes"), (Values("plan", frozenset({"basic"})), "no")])
    result = audit(tree, rows(("gold", 1, "yes"), ("tin", 1, "no")))
    assert (result.abstained, result.accuracy, result.rules[-1].rows) == (1, 0.5, 1)
    assert result.confusion.predicted == ("no", "yes", None)
    assert "of the answers given, 100% are right" in str(result)
    declined = audit(tree, rows(("gold", 1, "yes"), *[("tin", 1, "no")] * 50))
    assert "Always answering" not in str(declined)


def test_new_values_and_more_missing_ones_are_found():
    patchy = customers(0).assign(age=lambda frame: frame.age.mask(frame.index % 20 == 0))
    tree = id3gen.train(patchy).rule_list
    assert not any(column.more_gaps for column in audit(tree, patchy[:500]).columns)
    patchy.loc[:300, "age"], patchy.loc[:2, "plan"] = None, "tin"
    found = {column.column: column for column in audit(tree, patchy).columns}
    assert found["age"].more_gaps and not found["plan"].more_gaps
    assert found["plan"].new_values == {"tin": 3}


def test_groups_of_a_column_that_the_model_does_not_use(model):
    new = customers(1)
    new["said"] = model.predict(new)
    groups = audit(model.rule_list, new, by="SEX").groups
    for group, (name, part) in zip(groups, new.groupby("sex"), strict=True):
        assert (group.group, group.rows) == (name, len(part))
        assert group.error_rate == pytest.approx((part.said != part.buys).mean())
        yes = group.outcomes[1]
        assert yes.predicted == pytest.approx((part.said == "yes").mean())
        assert yes.false_positive_rate == pytest.approx(
            (part.said[part.buys == "no"] == "yes").mean()
        )


def test_many_numbers_are_grouped_into_quarters():
    groups = audit(
        TREE, rows(*[("gold", age, "yes") for age in (*range(1, 41), None)]), by="age"
    ).groups
    assert [(group.group, group.rows) for group in groups] == [
        ("age <= 10", 10),
        ("10 < age <= 20", 10),
        ("20 < age <= 30", 10),
        ("age > 30", 10),
        (None, 1),
    ]


def test_rows_are_weighted_as_in_training():
    counted = customers(0).groupby(["plan", "age", "buys"]).size().reset_index(name="n")
    tree = id3gen.train(counted, target="buys", count="n").rule_list
    result = audit(tree, counted)
    assert [r.accuracy for r in result.rules] == [r.training_accuracy for r in result.rules]
    assert result.accuracy == audit(tree, customers(0)).accuracy


def test_counted_lines_are_reported_as_their_rows():
    new = customers(1).astype({"age": float})
    new.loc[:9, "plan"], new.loc[10:29, "buys"], new.loc[30:59, "age"] = "tin", None, None
    new.loc[60:99, "buys"] = "maybe"

    def counted(frame):
        return frame.groupby(["plan", "age", "buys"], dropna=False).size().reset_index(name="n")

    tree = id3gen.train(counted(customers(0)), target="buys", count="n").rule_list
    result = audit(tree, counted(new))
    assert "on 2,000 rows" in str(result) and result.labelled == 1980
    assert result.to_dict() | {"notes": ()} == audit(tree, new).to_dict() | {"notes": ()}


def test_a_tally_is_as_much_evidence_as_its_rows():
    def counted(frame):
        return frame.groupby(["plan", "buys"]).size().reset_index(name="n")

    tree = id3gen.train(counted(customers(0)), target="buys", count="n").rule_list
    new = customers(1, gold_buys=0.7)
    result = audit(tree, counted(new))
    assert result.interval == audit(tree, new).interval
    assert flagged(result, "worse")


def test_other_weights_are_scaled_as_in_training():
    def priced(seed):
        return customers(seed).assign(price=random.Random(seed).choices(range(50, 9000), k=2000))

    tree = id3gen.train(priced(0), target="buys", weight="price").rule_list
    rules = audit(tree, priced(0)).rules
    assert [r.rows for r in rules] == pytest.approx([r.training_rows for r in rules], rel=0.01)
    assert not audit(tree, priced(1)).to_dict()["findings"]


def test_the_text_fits_and_escapes_with_many_labels():
    labels = [f"类\n{at}\x1b" + "很" * 60 for at in range(26)]
    data = [{"n\x07": at, "y": labels[at // 10]} for at in range(260)]
    tree = id3gen.train(data, classic=True).rule_list
    lines = str(audit(tree, [row | {"y": labels[0]} for row in data], by="n\x07")).split("\n")
    assert all(line.isprintable() and width(line) <= 100 for line in lines)


@pytest.fixture
def files(tmp_path):
    id3gen.Model(TREE).save(tmp_path / "m.json")
    (tmp_path / "new.csv").write_text("plan,age,buys\n" + "gold,1,yes\n" * 9 + "gold,1,no\n")
    (tmp_path / "bare.csv").write_text("plan,age\ngold,1\n")


@pytest.mark.parametrize(
    ("table", "least", "status"),
    [("new", "90", 0), ("new", "0.91", 1), ("new", "120", 2), ("bare", "0", 2)],
)
def test_fail_under(cli, files, table, least, status):
    cli("audit", "m.json", f"{table}.csv", "--fail-under", least, status=status)


def test_the_report_never_replaces_a_table_that_a_pattern_reads(cli, files, tmp_path):
    table = (tmp_path / "new.csv").read_text()
    (tmp_path / "part.html").write_text(table)
    assert "is an input" in cli("audit", "m.json", "part*", "-o", "part.html", status=2).stderr
    assert (tmp_path / "part.html").read_text() == table


def test_json_and_the_report(cli, files, tmp_path):
    done = cli("audit", "m.json", "new.csv", "--json", "-o", "report.html")
    assert json.loads(done.stdout)["accuracy"] == 0.9
    assert "90.0%" in (tmp_path / "report.html").read_text(encoding="utf-8")
