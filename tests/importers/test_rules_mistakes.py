"""A faulty rules file gets a compiler's errors, and never any other exception."""

import random
import re
import time
from contextlib import suppress

import pytest
from support.text_reader import read_back
from support.trees import awkward_tree

from id3gen.emit.formats import emit
from id3gen.errors import Id3genError
from id3gen.importers import rules_reach, rules_syntax
from id3gen.importers.model_file import load_with_notes
from id3gen.model import Column, Target, regions

DECLARED = """
target decision: decline, refund
column reason: damaged, late
column amount: number
"""
TABLE = (Target("y", ("learn", "play")), [Column("JOB", "category", ("Mgr", "Office"))])


def error_of(text, table=None):
    with pytest.raises(Id3genError) as caught:
        read_back(text, table)
    return str(caught.value)


def test_several_mistakes_are_shown_in_place():
    rules = "if amuont > 5 then refnud\nif reason is late or damagd then refund\notherwise decline"
    assert error_of(rules + DECLARED).split("\n") == [
        "policy.rules:1:4: There is no column 'amuont'. Did you mean 'amount'? "
        "If it is another column, declare it.",
        "    if amuont > 5 then refnud",
        "       ^^^^^^",
        "policy.rules:1:20: There is no label 'refnud'. Did you mean 'refund'? "
        "If not, list the answers that are not labels: `answers refnud`.",
        "    if amuont > 5 then refnud",
        "                       ^^^^^^",
        "policy.rules:2:22: There is no value of reason called 'damagd'. Did you mean 'damaged'? "
        "To test another value, add it to the column's declaration.",
        "    if reason is late or damagd then refund",
        "                         ^^^^^^",
    ]


@pytest.mark.parametrize(
    ("rule", "marked", "said"),
    [
        ("if amount is high then refund", "high", "holds numbers"),
        ("if amount is 1 or 2 then refund", "2", "a rule for each"),
        ("if amount != 1 then refund", "1", "a rule for each"),
        ("if reason > 3 then refund", "reason", "holds categories"),
        ("if 9 < amount < 3 then refund", "9", "No number"),
        ("if amount > 9 and AMOUNT < 3 then refund", "AMOUNT", "No value"),
        ("if amount > 43% then refund", "43%", "0.43 or 43"),
        ("if amount > 1,200 then refund", "1,200", "1.2 or 1200"),
        ("if amount > (5) then refund", "(5)", "Expected a number"),
        ("if amount > 1e999 then refund", "1e999", "Expected a number"),
        ("if amount > 9 or reason is late then refund", "or", "two rules"),
        ("if reason is late or reason is damaged then refund", "or", "two rules"),
        ("if job is a or amount > 9 then refund", "amount > 9", "two rules"),
        ("if reason is not late or missing then refund", "late or missing", "two ways"),
        ("if size is greater than 5 then refund", "greater than 5", "with a sign"),
        ("if size is NULL then refund", "NULL", "is missing"),
        ("if job is (a, b) then refund", "(a", "no brackets"),
        ("if not job is a then refund", "not job is a", "follows `is`"),
        ("if job is R and D then refund", "D", "Expected a condition"),
        ('if job is "a\\q" then refund', "\\q", "no escape"),
        ('if job is "a then refund', 'if job is "a then refund', "not closed"),
        ("if amount > 9 refund", "", "Expected `then`"),
        ("if amount > 9 then", "", "Expected an answer"),
        ("if amount > 9 then a else b", "a else b", "own line"),
        ("if amount > 9 then lern", "lern", "Did you mean 'learn'"),
        ("if amount > 9 then reffer\nanswers refer", "reffer", "Did you mean 'refer'"),
        ("1. if amount > 9 then refund", "1.", "starts with a letter"),
        ("KO if amount > 9 then refund\nko if amount > 5 then refund", "ko", "on line 1"),
        ("R0 if amount > 9 then refund", "R0", "no answer"),
        ("R4 if amount > 9 then no answer", "R4", "R0"),
        ("else refund", "otherwise decline", "must come last"),
        ("colunm x: number", "colunm x: number", "Expected `if"),
    ],
)
def test_mistakes(rule, marked, said):
    message, line, marks, *_ = error_of(f"{rule}\notherwise decline{DECLARED}").split("\n")
    assert said in message
    assert line[marks.index("^") : len(marks)] == marked


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("if jbo is Mgr then play\nelse play", "There is no column 'jbo'"),
        ("if job is Ofice then play\nelse play", "Did you mean 'Office'"),
        ("else plya", "Did you mean 'play'"),
        ("else learn", "in quotes"),
        ("target z\nelse play", "The target of the data is 'y'"),
    ],
)
def test_mistakes_that_a_table_shows(text, said):
    assert said in error_of(text, TABLE)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "has no rules"),
        ("otherwise a", "target NAME"),
        ("target y\nif x > 1 then a", "Add `otherwise"),
        ("target y\ntarget z\notherwise a", "already a line"),
        ("target y: a, b; positive c\notherwise a", "no label 'c'"),
        ("target y\n" + "what\n" * 50, "Stopped after 10"),
        ("target y\nif " + "x > 1 and " * 1000 + "x > 1 then a", "limit of 1,000 conditions"),
    ],
    ids=lambda text: text[:30],
)
def test_mistakes_of_the_whole_file(text, said):
    assert said in error_of(text)


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        ("A if x > 1 then a\nB if x > 5 and z > 1 then b", "B can never fire: A (line 2) takes"),
        (
            "if x > 1 then a\nif z > 1 then a\nif x <= 1 then b\nKO if 0 < x < 5 then c",
            "KO can never fire: R1 (line 2) and R3 (line 4) take all",
        ),
        ("if x is nothing then a", "R1 can never fire: no row meets"),
    ],
)
def test_a_rule_that_can_never_fire(rules, said):
    assert said in error_of(f"target y\n{rules}\notherwise c")


def test_a_hidden_rule_is_found_below_a_thousand_that_overlap():
    rng = random.Random(0)
    rules = [
        " and ".join(
            f"{low} < x{column} < {low + 5}" for column, low in zip(columns, lows, strict=True)
        )
        for columns, lows in (
            (rng.sample(range(30), 3), rng.sample(range(99), 3)) for _ in range(1000)
        )
    ]
    text = "".join(f"if {rule} then a\n" for rule in [*rules, rules[7]])
    assert "R1001 can never fire: R8 (line 8)" in error_of(f"{text}else b\ntarget y")


def test_rules_that_cover_every_row_need_no_otherwise_and_may_have_one():
    rules = "target y\nif x > 1 then a\nif x <= 1"
    assert "such as those where x is missing" in error_of(f"{rules} then b")
    assert read_back(f"{rules} or missing then b").clauses[-1].conditions == ()
    assert len(read_back(f"{rules} or missing then b\notherwise c").clauses) == 3


def test_rules_whose_sizes_add_up_may_still_leave_rows_out():
    rules = "if x is a or b then p\nif x is b, missing or new then q"
    assert "where x is c" in error_of(f"target y\ncolumn x: a, b, c\n{rules}")


@pytest.mark.parametrize(("module", "budget"), [(rules_reach, "SEARCH_STEPS"), (regions, "BUDGET")])
def test_a_search_that_gives_up_says_where(monkeypatch, tmp_path, module, budget):
    rules = "target y\nif x > 1 then a\nif z > 1 then a\nif x > 2 then b\notherwise c"
    assert "R3 can never fire" in error_of(rules)
    monkeypatch.setattr(module, budget, 0)
    (tmp_path / "a.rules").write_text(rules)
    model, (note,) = load_with_notes(tmp_path / "a.rules")
    assert len(model.rules) == 4 and "gave up at" in note and "a.rules:3," in note


def test_too_many_statements_are_refused(monkeypatch):
    monkeypatch.setattr(rules_syntax, "MOST_RULES", 5)
    assert "limit of 5 statements" in error_of("if x > 1 then a\n" * 6)


@pytest.mark.parametrize("piece", [*" \n\"',\\1(<", "if ", "#\n", "\\\n"])
def test_long_runs_take_no_quadratic_time(piece):
    start = time.process_time()
    for place in ("if x is a@ then b", "if x > @ then b", "if x > 1 then @", "@if", "column x: a@"):
        with suppress(Id3genError):
            read_back(f"target y\n{place.replace('@', piece * 30_000)}\notherwise c")
    assert time.process_time() - start < 3


PIECES = [
    *("if", "then", "and", "or", "nor", "is", "not", "otherwise", "else", "missing", "new"),
    *("learn", "no answer", "nothing", "anything", "target", "column", "answers", "retired"),
    *("number", "positive", "symbol", "cell", "thousands", "percent", "R0", "R1", "x", "1", "1.5"),
    *("true", "1e999", "9" * 400, "43%", "1,200", "nan", '""', '"\\ud800"', '"\\U99999999"', "²"),
    *"\n\n\n,;:*#\\\"'“<>=≤≠(\0\x85İ",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(8))
def test_only_id3gen_errors_escape(seed):
    """And whatever is accepted can be printed, and reads back as itself."""
    rng, accepted = random.Random(seed), 0
    start = f"KO if amount > 5 and job is a or b then refer\nelse refund{DECLARED}"
    if seed % 4 == 0:
        start = emit(awkward_tree(seed), "text")[:1500].rpartition("\nR")[0] + "\nelse a\ntarget y"
    for _ in range(200):
        words = re.split(r"( +|\n)", start)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(words))
            words[at : at + rng.randrange(3)] = rng.choices([*PIECES, " " * 9], k=rng.randrange(3))
        try:
            model = read_back("".join(words))
        except Id3genError as error:
            assert str(error).startswith("policy.rules")
            continue
        accepted += 1
        if all(rule.label is not None for rule in model.answering):
            assert read_back(emit(model, "text")).fingerprint == model.fingerprint
    assert accepted or seed % 4 == 0
