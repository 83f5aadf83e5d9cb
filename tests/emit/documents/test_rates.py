"""Documents for a model whose point is the rate of a rare label, and choosing its cutoff."""

import random
import re
from dataclasses import replace

import pytest
from support.building import model_of

import id3gen
from id3gen.emit.documents.report import notebook_table
from id3gen.emit.documents.rule_tables import to_frame
from id3gen.emit.formats import emit
from id3gen.model import Column, Estimate, Interval, Node, Target, Training, saved
from id3gen.model.relabel import with_cutoff


def loans(**training):
    """Three bands, all `good`, in which 0.64%, 1.47% and 20% are bad."""
    nodes = (
        Node(None, None, (411, 20589), 1),
        Node(0, Interval("ratio", high=20.0), (64, 9936), 1),
        Node(0, Interval("ratio", 20.0, 43.0, low_closed=False), (147, 9853), 1),
        Node(0, Interval("ratio", low=43.0, low_closed=False, missing=True), (200, 800), 1),
    )
    columns = (Column("ratio", "number", has_missing=True),)
    record = Training(21000, positive=0, **training)
    return model_of(Target("y", ("bad", "good")), columns, nodes, record)


def documents(model):
    formats = ["text", "tree", "markdown", "dot"]
    return [*(emit(model, format) for format in formats), notebook_table(model)]


def test_every_document_tells_small_rates_apart():
    for text in documents(loans()):
        assert all(figure in text for figure in ("0.64%", "1.47%", "147", "10,000", "10.22"))
    assert "1.47% are bad: 147 of 10,000 rows, lift 0.75" in emit(loans(), "text")
    assert ",10.218978,200,0.2," in emit(loans(), "csv")
    assert to_frame(loans())["rate"].tolist() == [0.0064, 0.0147, 0.2]


@pytest.mark.parametrize(("option", "rows"), [("count", "rows"), ("weight", "weighted rows")])
def test_counted_rows_are_plain_rows(option, rows):
    assert f"200 of 1,000 {rows}," in emit(loans(options={option: "n"}), "text")


def test_markdown_has_the_gains_table():
    gains = emit(loans(), "markdown").split("## Gains")[1]
    assert (
        "| R3 | 1,000 | 200 | 20.00% | 4.8% | 20.00% | 48.7% |\n"
        "| R2 | 10,000 | 147 | 1.47% | 52.4% | 3.15% | 84.4% |\n"
    ) in gains


def test_ranking_leads_and_a_cutoff_has_no_baseline():
    estimate = Estimate(0.6, 0.98, "5-fold cross-validation", auc=0.75, ks=0.44)
    model = loans(estimate=estimate, options={"positive": "bad", "cutoff": 0.01})
    assert "\n# AUC 0.750 and KS 0.440 for bad on unseen rows." in emit(model, "text")
    assert not any("commonest label" in text for text in documents(model))
    assert "for bad on the training rows" in emit(loans(), "text")


def test_documents_say_when_a_rule_rests_on_missing_values():
    model = loans()
    missing = {"R3": (("ratio", 900),), "R2": (("ratio", 3),), "R1": ()}
    clauses = tuple(
        replace(clause, rule=replace(clause.rule, missing=missing[clause.rule.id]))
        for clause in model.clauses
    )
    for text in documents(replace(model, clauses=clauses)):
        assert "ratio is missing in 900 of its rows" in " ".join(text.split())
        assert "missing in 3 " not in text


@pytest.mark.parametrize("nodes", [loans().nodes, ()], ids=["tree", "list"])
def test_a_cutoff_changes_answers_and_keeps_ids(nodes):
    before = loans(estimate=Estimate(0.98, 0.98, "x"), options={"class_weight": "balanced"})
    after = with_cutoff(replace(before, nodes=nodes), 0.0147)
    assert [(r.id, r.label, r.confidence) for r in after.rules] == [
        ("R1", "good", 0.9936),
        ("R2", "bad", 0.0147),
        ("R3", "bad", 0.2),
    ]
    assert after.training.options == {"positive": "bad", "cutoff": 0.0147}
    assert after.training.estimate is None and after.fingerprint != before.fingerprint


def test_an_estimate_stays_while_no_answer_changes():
    before = loans(estimate=Estimate(0.98, 0.98, "x"))
    assert with_cutoff(before, 0.5).training.estimate == before.training.estimate


@pytest.mark.parametrize("cutoff", [0.2, 1 / 3, 0.5])
def test_relabelling_agrees_with_the_learner(tmp_path, cutoff):
    rng = random.Random(0)
    rows = [{name: rng.choice("abc") for name in "uvwy"} for _ in range(60)]
    plain = id3gen.train(rows, target="y", classic=True, on_unknown="abstain").rule_list
    learnt = id3gen.train(
        rows, target="y", classic=True, on_unknown="abstain", positive="b", cutoff=cutoff
    ).rule_list
    relabelled = with_cutoff(plain, cutoff, "b")
    assert (relabelled.clauses, relabelled.nodes) == (learnt.clauses, learnt.nodes)
    (tmp_path / "m.json").write_text(saved.dumps(relabelled), "utf-8")
    assert saved.load(tmp_path / "m.json") == relabelled


def test_a_cutoff_keeps_the_estimate_of_ranking(tmp_path):
    after = with_cutoff(loans(estimate=Estimate(0.98, 0.98, "x", auc=0.7, ks=0.4)), 0.01)
    (tmp_path / "m.json").write_text(saved.dumps(after), "utf-8")
    assert saved.load(tmp_path / "m.json").training.estimate == Estimate(None, 0.98, "x", 0.7, 0.4)
    for text in (emit(after, "text"), emit(after, "markdown"), emit(after, "html")):
        assert "AUC 0.700 and KS 0.400 for bad on unseen rows" in text and "98.0% exp" not in text


@pytest.mark.parametrize(("labels", "is_kept"), [("ab", True), ("abc", False)])
def test_an_auc_belongs_to_its_label(labels, is_kept):
    rows = [{"x": label, "y": label} for label in labels * 20]
    model = id3gen.train(rows, target="y", positive="a", estimate=True).rule_list
    estimate = model.with_positive("b").training.estimate
    assert (estimate.auc is not None, estimate.accuracy) == (is_kept, 1)


def test_an_auc_of_the_training_rows_is_called_so():
    estimate = Estimate(0.9, 0.9, "training rows, less an allowance for chance", 0.7, 0.4)
    assert "KS 0.400 for bad on the training rows" in emit(loans(estimate=estimate), "text")


def test_the_reports_tree_has_each_nodes_rate():
    rates = re.findall(r'<b class="count rate">(.*?)</b>', emit(loans(), "html"))
    assert rates == ["1.96%", "0.64%", "1.47%", "20.00%"]


def test_markdown_has_the_warnings_of_the_run():
    model = id3gen.Model(loans(), ("<b> may leak the label.",))
    assert "\n> \\<b> may leak the label.\n" in model.emit("markdown")


def test_long_figures_wrap_in_their_column():
    model = replace(loans(options={"weight": "w"}), target=Target("y", ("written off", "good")))
    text = emit(model, "text", flat=True)
    lines = text.split("\n\n")[1].split("\n")
    assert len({line.index("#") for line in lines}) == 1
    assert lines[-2].endswith("200 of 1,000 weighted rows,") and lines[-1].strip() == "# lift 10.22"


def test_a_cutoff_may_be_a_percentage(cli, tmp_path):
    (tmp_path / "m.json").write_text(saved.dumps(loans()), "utf-8")
    cli("compile", "m.json", "--cutoff", "1.47%", "-o", "cut.json")
    assert saved.load(tmp_path / "cut.json") == with_cutoff(loans(), 0.0147)
