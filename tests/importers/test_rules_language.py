"""What people write in a rules file, and what it means."""

import pytest
from support.text_reader import draft_of, read_back

from id3gen.emit.formats import emit
from id3gen.emit.words import describe
from id3gen.model import Column, Interval, Target, Values
from id3gen.model.notation import Notation

LEAST = """\
target BAD
KO if DELINQ >= 3 then decline
if DEBTINC > 43 and JOB is not Mgr then refer
otherwise accept
"""
DECLARED = """
target y: bad, good
column age: number
column Loan Plan: gold or GLD, part-time, silver, "R and D"
column rate: number; percent
column pay: number; symbol $; thousands ","
"""
TABLE = (
    Target("BAD", (0, 1)),
    [
        Column("Debt Inc", "number", missing=("NA",), notation=Notation(percent=True)),
        Column("JOB", "category", ("Mgr", "Office", "Sales"), {"Mgr": ("MGR ",)}),
        Column("other", "number"),
    ],
)


def ids(model):
    return [clause.rule.id for clause in model.clauses]


def answers(model):
    return [clause.rule.label for clause in model.clauses]


def test_the_least_that_a_person_writes():
    model = read_back(LEAST)
    assert (ids(model), answers(model)) == (["KO", "R1", "R2"], ["decline", "refer", "accept"])
    assert [clause.conditions for clause in model.clauses] == [
        (Interval("DELINQ", low=3),),
        (Interval("DEBTINC", low=43, low_closed=False), Values("JOB", missing=True, new=True)),
        (),
    ]
    assert model.target == Target("BAD", ())
    assert model.column["JOB"] == Column("JOB", "category", ("Mgr",))
    text = emit(model, "text")
    assert "no evidence" in text and "unseen" not in text and text.count("#") == 2
    assert "\nanswers decline, refer, accept\n" in text
    assert read_back(text) == model


@pytest.mark.parametrize(
    "text",
    [
        LEAST.replace("if ", "IF  ").replace("then", "Then").replace("is not", "IS\tNOT"),
        LEAST.replace(">=", "≥").replace(" ", "\xa0").replace("Mgr", "“Mgr”"),
        LEAST.replace(" >= ", ">=").replace(" > ", ">").replace(" is not ", "!="),
        LEAST.replace("\nif", "\nelif").replace("otherwise", "else"),
        LEAST.replace("\nif", "\nelse if").replace("otherwise", "otherwise then"),
        LEAST.replace(" then", ", then").replace("otherwise", "Otherwise,").replace("KO", "KO:"),
        LEAST.replace(" and", " # why\n\n  and").replace(" then", "\nthen"),
        LEAST.replace(" and", " \\\n  and").replace("Mgr", "'Mgr'"),
        LEAST.replace("\nif", "\n   if").replace("otherwise", "   otherwise"),
        "    " + LEAST.replace("\n", "\n    ").replace("is not Mgr", "<> ‘Mgr’"),
        LEAST.replace("DELINQ >= 3", "3.0 <= DELINQ").replace("target", "Target:"),
    ],
)
def test_ways_of_typing_one_list(text):
    assert text != LEAST and read_back(text) == read_back(LEAST)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("AGE = 5", "age is 5"),
        ("age == −5 or missing", "age is -5 or missing"),
        ("age > 3 and age =< 9", "3 < age <= 9"),
        ("9 ≥ age > –3", "-3 < age <= 9"),
        ("age < 1,200,000", "age < 1200000"),
        ("age < 0,5", "age < 0.5"),
        ("age < 1.200", "age < 1.2"),
        ("age != missing", "age is not missing"),
        ("age > 3*", "age > 3 or missing"),
        ("rate > 43%", "rate > 0.43"),
        ("pay > $1,200", "pay > 1200"),
        ("loan_plan = gld", "Loan Plan is gold"),
        ("Loan  Plan is Part–Time, or SILVER", "Loan Plan is part-time or silver"),
        ("LoanPlan is 'R and D'", 'Loan Plan is "R and D"'),
        ("Loan Plan != gold and Loan Plan ≠ missing", "Loan Plan is not gold nor missing"),
    ],
)
def test_conditions(typed, meant):
    model = read_back(f"if {typed} then bad\notherwise good{DECLARED}")
    [condition], [column] = model.clauses[0].conditions, model.columns
    assert describe(condition, column) == meant


@pytest.mark.parametrize(
    ("uses", "kind", "values"),
    [
        (["x is 5", "X > 9"], "number", ()),
        (["x = 5", "x is missing"], "number", ()),
        (["x is 2 or 1"], "category", ("1", "2")),
        (["x != 0"], "category", ("0",)),
        (["x is 01234"], "category", ("01234",)),
        (['x is "5"'], "category", ("5",)),
        (["x is b and z > 1", "x is B or a"], "category", ("a", "b")),
    ],
)
def test_a_columns_kind_follows_from_its_use(uses, kind, values):
    rules = "".join(f"if {use} then a\n" for use in uses)
    column = read_back(f"target y\n{rules}otherwise b").column["x"]
    assert (column.kind, column.values) == (kind, values)


@pytest.mark.parametrize(("retired", "added"), [("", "R8"), ("retired R12", "R13")])
def test_an_added_rule_renumbers_nothing(retired, added):
    rules = "R7 if x > 9 then a\nif x > 5 then b\nif x > 1 then no answer\nR2 otherwise b"
    assert ids(read_back(f"target y\n{rules}\n{retired}")) == ["R7", added, "R0", "R2"]


@pytest.mark.parametrize(
    ("labels", "given", "meant"),
    [
        (": No, Yes", ("yes", "NO"), ["Yes", "No"]),
        (": 0, 1", ("true", '"0"'), [1, 0]),
        (': "0", "1"', ("1", "0"), ["1", "0"]),
        (": 0, 1", ("1", "refer"), ["1", "refer"]),
        (": 0, 1", ("Refer", "refer"), ["Refer", "Refer"]),
        ("", ("100", "2.5"), [100.0, 2.5]),
        (": tier 1, tier 2", ("tier 3", "tier 1"), ["tier 3", "tier 1"]),
        (": approved, denied\nanswers approve", ("approve", "denied"), ["approve", "denied"]),
        (': "learn", play', ('"learn"', "play"), ["learn", "play"]),
    ],
)
def test_answers(labels, given, meant):
    draft = draft_of(f"target y{labels}\nif x > 1 then {given[0]}\notherwise {given[1]}")
    assert repr(answers(draft.model)) == repr(meant) and not draft.to_learn
    assert read_back(emit(draft.model, "text")) == draft.model


def test_learn_is_left_open():
    draft = draft_of(
        'target y: "learn", b\nA if x > 1 then Learn\nif x > 0 then "learn"\nelse learn'
    )
    assert draft.to_learn == ("A", "R2")
    assert answers(draft.model) == [None, "learn", None]


def test_a_table_gives_the_labels_and_the_readings():
    model = read_back("if debt_inc > 43% and job is not mgr then 1.0\notherwise false", TABLE)
    assert (model.target, model.columns) == (TABLE[0], tuple(TABLE[1][:2]))
    assert repr(answers(model)) == "[1, 0]"
    assert model.clauses[0].conditions == (
        Interval("Debt Inc", low=0.43, low_closed=False),
        Values("JOB", frozenset({"Office", "Sales"}), missing=True, new=True),
    )


def test_a_declaration_outranks_the_table():
    text = "target bad: 1; positive 1\ncolumn job: Mgr, Pilot\nif Job is Pilot then 1\notherwise 0"
    model = read_back(text, TABLE)
    assert model.columns == (Column("JOB", "category", ("Mgr", "Pilot")),)
    assert model.training.positive == 1
