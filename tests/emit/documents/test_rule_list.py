"""The rule list is the whole model: a reader who has only its text gets the model's answers."""

import re
import time
from dataclasses import replace
from itertools import compress, product

import pytest
from support import ROOT
from support.building import model_of
from support.oracle import rule_for
from support.text_reader import read_back
from support.trees import AWKWARD, awkward_rows, awkward_tree, every_awkward_text, one_rule, tennis

import id3gen
from id3gen.emit import words, wrapping
from id3gen.emit.formats import emit
from id3gen.errors import Id3genError
from id3gen.model import Column, Estimate, Interval, NewValue, Node, Target, Training, Values
from id3gen.model.notation import Notation


def with_training(model, **changes):
    return replace(model, training=replace(model.training, **changes))


@pytest.mark.parametrize("classic", [False, True])
@pytest.mark.parametrize("seed", range(60))
def test_the_text_holds_all_that_the_fingerprint_does(seed, classic):
    model = with_training(awkward_tree(seed), options={"classic": classic}, positive=seed % 4)
    text = emit(model, "text")
    assert read_back(text).rules_hash == model.rules_hash
    assert max(map(wrapping.width, text.split("\n"))) <= 100


@pytest.mark.parametrize("seed", range(20))
def test_whole_rules_give_the_models_answer_in_any_order(seed):
    model = awkward_tree(seed)
    text = emit(model, "text", sort="rows")
    # Without an `otherwise`, the reader would make one of the last rule.
    is_closed = model.abstains or len(model.rules) == 1
    listed = read_back(text if is_closed else text + "otherwise no answer")
    for row in awkward_rows(model, 60):
        cells = {name: NewValue(cell) if cell == "unseen" else cell for name, cell in row.items()}
        matched = [
            clause.rule
            for clause in listed.clauses
            if all(cells[test.column] in test for test in clause.conditions)
        ]
        expected = rule_for(model, row)
        assert (matched[0].id, matched[0].label) == (expected.id, expected.label)
        assert [rule.id for rule in matched[1:]] in ([], ["R0"])


def test_declarations_carry_spellings_and_the_decimal_mark():
    outlook, humidity, wind = tennis().columns
    outlook = replace(outlook, variants={"Rain": tuple(AWKWARD)}, missing=("", "?", " n/a"))
    humidity = replace(humidity, missing=("-", "missing"), decimal=",")
    model = replace(tennis(), columns=(outlook, humidity, wind))
    text = emit(model, "text")
    assert 'column Humidity: number; decimal comma; missing is - or "missing"\n' in text
    assert read_back(text).columns == model.columns


@pytest.mark.parametrize(
    "labels", [("0", "1"), (0, 1), (0.0, 1.0), (False, True), ("false", "true"), (-1e-9, 1e22)]
)
def test_labels_keep_their_type(labels):
    model = model_of(Target("y", labels), (), (Node(None, None, (1, 3), 1),), Training(4))
    assert read_back(emit(model, "text")).rules_hash == model.rules_hash


def test_a_format_1_model_carries_its_fingerprint():
    model = id3gen.load(ROOT / "tests" / "models" / "format-1.json").rule_list
    assert read_back(emit(model, "text")).fingerprint == model.fingerprint != model.rules_hash


def test_plain_data_gives_a_plain_list():
    assert emit(with_training(tennis(), options={}), "rules").split("\n")[2:] == [
        "",
        "R1  if Outlook is Overcast                    then Yes  # 100% of 4 rows",
        "R4  if Outlook is Sunny and Humidity <= 77.5  then Yes  # 100% of 2 rows",
        "R5  if Outlook is Sunny                       then No   # 100% of 3 rows",
        "R2  if Wind is Strong                         then No   # 100% of 2 rows",
        "R3  otherwise                                      Yes  # 100% of 3 rows",
        "",
        "target Play: No, Yes",
        "column Outlook: Overcast, Rain, Sunny",
        "column Humidity: number",
        "column Wind: Strong, Weak",
        "",
    ]
    assert "R1  otherwise       True" in emit(one_rule(), "text")


@pytest.mark.parametrize("options", [{"format": "text", "flat": True}, {"format": "tree"}])
def test_classic_output_keeps_missing_values_to_one_line(options):
    text = emit(tennis(), **options)
    assert "Outlook is Rain*" in text and "Humidity > 77.5*" in text
    assert len(re.findall("missing", text)) == 1
    outlook, *others = tennis().columns
    incomplete = replace(tennis(), columns=(replace(outlook, has_missing=True), *others))
    assert "*" not in emit(incomplete, **options)


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_documents_hold_the_summary(format):
    tree = tennis()
    facts = ["Play", "14 rows", tree.fingerprint, "--classic", "Wind: Strong, Weak", "Temperature"]
    for fact in [*facts, "Day: it looks like an ID", "An empty cell is missing", "is new"]:
        assert fact in emit(tree, format)


def test_rules_without_a_tree_are_never_reordered():
    model = replace(tennis(), nodes=())
    assert emit(model, "text", flat=True) == emit(model, "text")
    with pytest.raises(Id3genError, match="would change their answers"):
        emit(model, "text", sort="rows")


def test_an_answer_that_is_no_label_comes_with_the_labels_rates():
    model = read_back("target y: a, b, c\nhigh_dti if x > 43 then refer\notherwise a")
    clauses = tuple(
        replace(clause, rule=clause.rule.with_evidence(model.target, counts))
        for clause, counts in zip(model.clauses, [(1, 6, 3), (8, 1, 1)], strict=True)
    )
    counted = replace(model, clauses=clauses, counts=(9, 7, 4), training=Training(20))
    text = emit(counted, "text")
    assert "unseen" not in text and read_back(text) == model
    assert text.split("\n")[3:6] == [
        "high_dti  if x > 43  then refer         # 60% of 10 rows are b",
        "                                        # 30% c, 10% a",
        "R1        otherwise       a             # 80% of 10 rows",
    ]


def test_options_read_as_they_are_typed():
    tree = tennis()
    options = {"max_depth": 3, "ignore": ["a b", "c"], "class_weight": {"No": 2}, "positive": False}
    text = emit(replace(tree, training=replace(tree.training, options=options)), "markdown")
    assert "--max-depth 3 --ignore 'a b' --ignore c --class-weight No=2 --positive False" in text


@pytest.mark.parametrize(
    ("sort", "order"), [("rows", "13524"), ("label", "52134"), ("confidence", "14352")]
)
def test_sorting_keeps_the_ids(sort, order):
    tree = tennis()
    if sort == "confidence":
        counts = {3: (3, 2), 4: (1, 4), 7: (2, 1)}
        nodes = (replace(n, counts=counts.get(i, n.counts)) for i, n in enumerate(tree.nodes))
        tree = model_of(tree.target, tree.columns, tuple(nodes), tree.training)
    assert "".join(re.findall(r"^R(\d)", emit(tree, "text", sort=sort), re.M)) == order


def test_an_unknown_order_is_an_error():
    with pytest.raises(Id3genError, match="Did you mean 'rows'"):
        emit(tennis(), "text", sort="row")


@pytest.mark.parametrize("format", ["text", "tree"])
def test_awkward_text_fits_the_terminal_and_fakes_nothing(format):
    tree = every_awkward_text()
    lines = emit(tree, format).split("\n")
    assert all(line.isprintable() and wrapping.width(line) <= 100 for line in lines)
    mark = r"R\d+ +(if|otherwise)" if format == "text" else r".*\[R\d+,"
    assert sum(bool(re.match(mark, line)) for line in lines) == len(tree.rules)


@pytest.mark.parametrize(
    ("condition", "text"),
    [
        (Values("c", frozenset("AB")), "c is A or B"),
        (Values("c", frozenset("AB"), missing=True), "c is A, B or missing"),
        (Values("c", frozenset("A"), new=True), "c is A or new"),
        (Values("c", frozenset("A"), True, True), "c is A, missing or new"),
        (Values("c", frozenset("ABCD"), True, True), "c is not E or F"),
        (Values("c", frozenset("ABCDE"), False, True), "c is not F nor missing"),
        (Values("c", frozenset("ABCDE"), True, False), "c is not F nor new"),
        (Values("c", frozenset("ABCDE")), "c is not F, missing nor new"),
        (Values("c", frozenset("ABCDEF"), False, True), "c is not missing"),
        (Values("c", missing=True), "c is missing"),
        (Interval("c", 30, 45, False, missing=True), "30 < c <= 45 or missing"),
        (Interval("c", 5, 5), "c is 5"),
        (Interval("c", high=0.1 + 0.2, high_closed=False), "c < 0.30000000000000004"),
    ],
)
def test_wording(condition, text):
    assert words.describe(condition, Column("c", "category", tuple("ABCDEF"))) == text


def test_no_two_sets_share_a_wording():
    column = Column("c", "category", tuple("ABCDE"))
    texts = {
        words.describe(Values("c", frozenset(compress("ABCDE", taken)), missing, new), column)
        for *taken, missing, new in product([False, True], repeat=7)
    }
    assert len(texts) == 2**7


@pytest.mark.parametrize("values", [("v2", "V3", "v10"), ("-2", "-1", "1.25", "1.5", "10", "x")])
def test_values_are_listed_in_natural_order(values):
    column = Column("c", "category", tuple(sorted((*values, *"ABCDEFG"))))
    text = words.describe(Values("c", frozenset(values)), column)
    assert text == f"c is {words.listed(values)}"


def test_only_lookalikes_are_spelt_out():
    texts = ["caf\u00e9", "cafe\u0301", "A", "\u0410", "Москва", "naïve"]
    spelt = [words.quoted(text, words.lookalikes(texts)) for text in texts]
    assert spelt == [r'"caf\xe9"', r'"cafe\u0301"', "A", r'"\u0410"', "Москва", "naïve"]


def test_a_share_is_never_rounded_to_all_or_none():
    shares = [words.percent(share, 0) for share in (0, 0.001, 0.5, 0.999, 1)]
    assert shares == ["0%", "<1%", "50%", ">99%", "100%"]


@pytest.mark.parametrize("refused", ["Mgr", "Mgr or Office", "Mgr, Office or Self"])
@pytest.mark.parametrize("above", ["", "if JOB is Sales and x > 1 then decline\n"])
def test_is_not_prints_as_it_was_written(refused, above, tmp_path):
    row = {"JOB": "Other", "x": 0} if above else {"JOB": "Other"}
    (tmp_path / "a.rules").write_text(
        f"target y\n{above}if JOB is not {refused} then refer\notherwise accept"
    )
    model = id3gen.load(tmp_path / "a.rules")
    model.save(tmp_path / "a.json")
    for each in (model, id3gen.load(tmp_path / "a.json")):
        assert f"JOB is not {refused} " in each.emit()
        assert f"JOB is not {refused}" in str(each.explain(row))
        assert each.fingerprint == model.fingerprint


def test_diff_words_the_rest_of_one_value_with_is_not():
    text = "target y\nif JOB is not Mgr then {}\notherwise accept"
    old, new = (id3gen.Model(read_back(text.format(answer))) for answer in ("refer", "decline"))
    assert "JOB is not Mgr" in str(old.diff(new))


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_only_a_measured_accuracy_is_said_to_be_of_unseen_rows(format):
    def document(method):
        return emit(with_training(tennis(), estimate=Estimate(0.8, 0.6, method)), format)

    assert "right on unseen rows" in document("a fifth of the rows held out")
    worked_out = document("training rows, less an allowance for chance")
    assert "expected accuracy" in worked_out and "unseen" not in worked_out


def test_a_classic_decision_table_keeps_missing_values_to_one_cell():
    text = emit(tennis(), "csv")
    assert ",is Rain*," in text and " not " not in text and text.count("missing") == 1
    assert len(text.splitlines()) == 1 + len(tennis().rules)


@pytest.mark.parametrize("text", ["1" * 30_000 + "x", "1." + "0" * 30_000 + "x"], ids=["1", "1.0"])
def test_a_long_run_of_digits_takes_no_quadratic_time(text):
    start = time.process_time()
    assert words.named(text) == words.answer(text) == text and words.natural(text)
    assert Column("c", "category", (text,)).lookup.meanings[text] == text
    assert not re.match(Notation().pattern("."), text)
    assert time.process_time() - start < 1
