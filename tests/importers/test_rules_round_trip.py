"""What id3gen prints reads back as the same model, and prints as the same text again."""

import random
import time
from dataclasses import replace

import pytest
from support import ROOT, hard_models, trees
from support.building import model_of
from support.text_reader import read_back

import id3gen
from id3gen.emit.formats import emit
from id3gen.model import Column, Node, Target, Training, saved

FORMAT_1 = sorted((ROOT / "tests" / "models").glob("*.json"))
HARD = hard_models.CASES | hard_models.UNTIDY
# Text that is printed bare, or nearly so, though it resembles syntax.
LIKE_SYNTAX = [
    *("else", "elif", "x else", "otherwise x", "target", "column", "answers", "retired", "R0"),
    *("learn", "Learn", "required", "percent", "positive", "<=50K", "a = b", "a≠b", "x!", "(a"),
    *("rock 'n' roll", "a 'b", "c' d", "x = 'a", "b'", "a not 'b", "null", "over 50", "5%", "$5"),
    *("a<and", "and<b", ":a", "a:b", "-", "–5", "1,200", "٣", "inf", "ıf", "iſ", "x not", "?"),
    *("word " * 5 + "else " * 20 + "end", "w" * 150, "category", "in (a)", "true", "if(x)", "1e5"),
]  # fmt: skip


def lines_of(model):
    return [(c.rule.id, repr(c.rule.label), c.conditions) for c in model.clauses]


def check_round_trip(model):
    again = read_back(emit(model, "text"))
    assert lines_of(again) == lines_of(model)
    assert (again.target, again.fingerprint) == (model.target, model.fingerprint)
    assert (again.training.positive, again.retired) == (model.training.positive, model.retired)
    assert not again.has_evidence and again.training.estimate is None
    text = emit(again, "text")
    assert emit(read_back(text), "text") == text


@pytest.mark.parametrize("seed", range(60))
def test_text_that_resembles_syntax(seed, monkeypatch):
    monkeypatch.setattr(trees, "AWKWARD", LIKE_SYNTAX)
    model = trees.awkward_tree(seed)
    training = replace(model.training, positive=seed % 4, options={"classic": seed % 3 == 0})
    check_round_trip(replace(model, training=training, retired=seed % 5))


@pytest.mark.parametrize("texts", [trees.AWKWARD, LIKE_SYNTAX], ids=["awkward", "like syntax"])
def test_every_text_in_every_place(texts, monkeypatch):
    monkeypatch.setattr(trees, "AWKWARD", texts)
    check_round_trip(trees.every_awkward_text())


@pytest.mark.parametrize("name", HARD)
def test_learnt_models(name):
    check_round_trip(HARD[name]()[0])


@pytest.mark.parametrize("path", FORMAT_1, ids=lambda path: path.stem)
def test_format_1_models(path):
    check_round_trip(saved.load(path))


def test_an_edit_gives_a_format_1_model_a_new_fingerprint():
    model = saved.load(ROOT / "tests" / "models" / "format-1.json")
    edited = read_back(emit(model, "text").replace("then refund", "then review", 1))
    assert edited.fingerprint not in (model.fingerprint, model.rules_hash)


def test_the_order_of_spellings_in_memory_is_no_part_of_the_fingerprint():
    column = Column("x", "category", ("a", "b", "c"), {"b": ("B",), "a": ("A",), "c": ()})
    node = Node(None, None, (1, 3), 1)
    check_round_trip(model_of(Target("y", (0, 1)), (column,), (node,), Training(4)))


@pytest.mark.slow
@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("name", ["5,000 rules side by side", "4,096 rules", "1,500 deep"])
def test_thousands_of_rules_read_quickly(name, flat):
    model = hard_models.LARGE[name]()[0]
    text = emit(model, "text", flat=flat)
    start = time.process_time()
    again = read_back(text)
    assert time.process_time() - start < 5
    assert {r.id: r.label for r in again.rules} == {r.id: r.label for r in model.rules}
    assert flat or again.fingerprint == model.fingerprint


@pytest.mark.parametrize("options", [{"flat": True}, {"sort": "rows"}])
@pytest.mark.parametrize("name", ["abstaining", "abstaining on missing", "seen only elsewhere"])
def test_whole_rules_keep_their_answers_and_ids(name, options):
    model, rows = HARD[name]()
    again = read_back(emit(model, "text", **options))
    decided = [id3gen.Model(m).decide(rows)[["prediction", "rule"]] for m in (model, again)]
    assert decided[0].equals(decided[1])


def test_many_whole_rules_on_many_columns_in_any_order():
    rng = random.Random(0)
    rows = [{f"x{at}": rng.randrange(16) for at in range(16)} for _ in range(3000)]
    rows = [row | {"y": rng.choice("abcdef")} for row in rows]
    model = id3gen.train(rows, "y", classic=True, splits="binary").rule_list
    again = read_back(emit(model, "text", sort="rows"))
    assert len(model.rules) > 1000
    assert {r.id: r.label for r in again.rules} == {r.id: r.label for r in model.rules}
