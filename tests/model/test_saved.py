"""Models that id3gen 0.1.0 saved still open, with the rules and answers that it gave.

Beside each NAME.json in tests/models is NAME.csv: rows, and what that version's `predict` added.
"""

import csv
import json
from functools import reduce
from operator import getitem

import pytest
from support import ROOT

import id3gen

MODELS = ROOT / "tests" / "models"
RECORDED = {
    "abstaining": ("c62acc35ea5d", {"R1": "none", "R2": "student", "R3": "full", "R0": None}),
    "weights": ("a2148f16e1df", {"R1": "b", "R2": "a"}),
    "decimal-comma": ("a4544beedc5f", {"R1": "low", "R2": "mid", "R3": "high", "R4": "ask"}),
    "variants": ("ac91a97c988e", {"R1": "b", "R2": "c", "R3": "a"}),
    "classic": (
        "7f64d97391be",
        {"R1": "maybe", "R2": "no", "R3": "maybe", "R4": "no", "R5": "yes"},
    ),
    "zero-one": ("073f17de316e", {"R1": 0, "R2": 1, "R3": 0}),
    "booleans": ("a782800f9621", {"R1": False, "R2": True, "R3": False}),
    "cutoff": ("dafab03b6135", {"R1": "good", "R2": "bad"}),
}


@pytest.mark.parametrize("name", RECORDED)
def test_a_released_model_keeps_its_fingerprint_and_rules(name):
    model = id3gen.load(MODELS / f"{name}.json")
    fingerprint, rules = RECORDED[name]
    assert model.fingerprint == fingerprint
    assert {rule.id: repr(rule.label) for rule in model.rules} == {
        name: repr(label)  # True is not 1
        for name, label in rules.items()
    }


@pytest.mark.parametrize("name", RECORDED)
def test_a_released_model_keeps_its_answers(name):
    model = id3gen.load(MODELS / f"{name}.json")
    with open(MODELS / f"{name}.csv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    cells = [{column: row[column] for column in model.rule_list.column} for row in rows]
    answers = model.decide(cells)
    assert list(answers["rule"]) == [row["rule"] for row in rows]
    assert set(answers["rule"]) == set(RECORDED[name][1])
    confidences = [float(row["confidence"] or "nan") for row in rows]
    assert list(answers["confidence"]) == pytest.approx(confidences, nan_ok=True)


@pytest.mark.parametrize("name", RECORDED)
def test_saving_a_released_model_again_loses_nothing(name, tmp_path):
    model = id3gen.load(MODELS / f"{name}.json")
    model.save(tmp_path / "again.json")
    again, old = (
        id3gen.load(tmp_path / "again.json"),
        json.loads((MODELS / f"{name}.json").read_bytes()),
    )
    assert again == model and again.fingerprint == old["fingerprint"]
    assert [list(node.counts) for node in again.tree.nodes] == [n["counts"] for n in old["nodes"]]
    training = again.tree.training
    assert (training.rows, training.missing) == (old["training"]["rows"], old["training"]["gaps"])


def places(value, path=()):
    """The path to every value in some JSON."""
    yield path
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(item, (*path, key))


@pytest.mark.parametrize("wrong", ["99%", None, [1], -1, float("nan")])
def test_any_edit_to_the_training_record_is_refused_or_harmless(wrong, tmp_path):
    """Format 1 had no checksum, and its fingerprint left this record out."""
    text, refused = (MODELS / "cutoff.json").read_text("utf-8"), 0
    for *path, last in list(places(json.loads(text)["training"], ("training",))):
        saved = json.loads(text)
        reduce(getitem, path, saved)[last] = wrong
        (tmp_path / "m.json").write_text(json.dumps(saved))
        try:
            model = id3gen.load(tmp_path / "m.json")
        except id3gen.Id3genError:
            refused += 1
            continue
        assert all(model.emit(format) for format in ("text", "markdown", "html", "python", "json"))
    assert refused


def test_any_edit_to_a_saved_model_is_refused(tmp_path):
    text = id3gen.load(MODELS / "abstaining.json").emit("json")
    for *path, last in list(places(json.loads(text)))[1:]:
        saved = json.loads(text)
        reduce(getitem, path, saved)[last] = "edited"
        (tmp_path / "m.json").write_text(json.dumps(saved))
        with pytest.raises(id3gen.Id3genError, match="damaged"):
            id3gen.load(tmp_path / "m.json")
