"""The rule list is the whole model: a reader who has only its text gets the model's answers."""

import ast
import operator
import re
from dataclasses import replace

import pytest
from support.building import model_of
from support.oracle import rule_for
from support.trees import awkward_rows, awkward_tree, every_awkward_text, tennis

from id3gen.emit import words, wrapping
from id3gen.emit.formats import emit
from id3gen.errors import Id3genError
from id3gen.model import Column, Interval, Values

QUOTED = r'"(?:[^"\\]|\\.)*"'
SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def unquote(text):
    return ast.literal_eval(text) if text.startswith('"') else text


def items(text):
    return re.findall(rf"({QUOTED}|.+?)(?:, | or |$)", text)


def holds(condition, row, known):
    """Check one line against a row, as the top of the list tells a reader to."""
    if found := re.fullmatch(rf"(\S+) (<=?) ({QUOTED}|[^<>\"]+) (<=? .*)", condition):
        low, sign, name, rest = found.groups()
        cell = row[unquote(name)]
        return holds(f"{name} {rest}", row, known) and (
            cell is None or SIGNS[sign](float(low), cell)
        )
    name, verb, rest = re.fullmatch(rf"({QUOTED}|.+?) (is not|is|[<>]=?) (.*)", condition).groups()
    cell = row[name := unquote(name)]
    rest, aside = re.fullmatch(
        r"(.*?)(?: \(or (?:is )?(missing|new|missing or new)\))?", rest
    ).groups()
    is_new = cell is not None and name in known and cell not in known[name]
    word = "missing" if cell is None else "new" if is_new else None
    if word and word in (aside or ""):
        return True
    if verb in SIGNS:
        return cell is not None and SIGNS[verb](cell, float(rest))
    if isinstance(cell, float) and rest not in ("anything", "missing"):
        return cell == float(rest)
    values = [unquote(item) for item in items(rest) if item not in ("missing", "new")]
    listed = rest == "anything" or (word in items(rest) if word else cell in values)
    return listed != (verb == "is not")


def read_back(text):
    """The known values of each column, and each rule's ID, conditions and answer."""
    _, summary, *rules = re.sub(r"\\\n +", "", text).rstrip().split("\n\n")
    used = re.search(r"Columns used  (.*?)\n\S", re.sub(r"\n {16}", " ", summary), re.S)[1]
    lines = (re.fullmatch(rf"({QUOTED}|.+?): (.*)", line.strip()) for line in used.split("\n")[:-1])
    known = {unquote(line[1]): [unquote(item) for item in items(line[2])] for line in lines}
    parsed = []
    for rule in rules:
        rule = re.sub(r"\s{2,}(\S+ of \S+ rows, .*|needs review)$", "", rule)
        rule = re.sub(r"\s{2,}(?=\(or [a-z ]+\)\n)", " ", rule)
        *conditions, then = re.split(r"\n +(?:AND  |THEN )", re.sub(r"\n {11,}", " ", rule))
        rule_id, _, conditions[0] = conditions[0].split(maxsplit=2)
        answer = re.fullmatch(rf"(?:{QUOTED}|.+?) = (.*)", then)
        parsed.append((rule_id, conditions, answer and unquote(answer[1])))
    return known, parsed


@pytest.mark.parametrize("seed", [s for s in range(60) if len(awkward_tree(s).rules) > 1])
def test_a_reader_of_the_list_gets_the_models_answer(seed):
    tree = awkward_tree(seed)
    known, rules = read_back(emit(tree, "text"))
    for row in awkward_rows(tree, 60):
        matched = [
            (rule_id, label)
            for rule_id, conditions, label in rules
            if rule_id != "R0" and all(holds(each, row, known) for each in conditions)
        ]
        expected = rule_for(tree, row)
        assert (matched or [(rules[-1][0], rules[-1][2])]) == [(expected.id, expected.label)]


def test_plain_data_gives_a_plain_list():
    text = emit(tennis(), "txt")
    assert (
        "R2  IF   Outlook is Rain            (or missing or new)\n"
        "    AND  Wind is Strong\n"
        "    THEN Play = No                  100% of 2 rows, 14.3% of the data, lift 2.8\n"
    ) in text
    assert '"' not in text


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_documents_open_with_the_summary(format):
    tree = tennis()
    opening = emit(tree, format).split("Outlook is")[0]
    facts = ["Play", "14 rows", tree.fingerprint, "--classic", "Wind: Strong, Weak", "Temperature"]
    for fact in [*facts, "Day: it looks like an ID", "An empty cell is missing", "is new"]:
        assert fact in opening


def test_options_read_as_they_are_typed():
    tree = tennis()
    options = {"max_depth": 3, "ignore": ["a b", "c"], "class_weight": {"No": 2}, "positive": False}
    text = emit(replace(tree, training=replace(tree.training, options=options)), "text")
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
    mark = r"R\d+ +IF" if format == "text" else r".*\[R\d+,"
    assert sum(bool(re.match(mark, line)) for line in lines) == len(tree.rules)


@pytest.mark.parametrize(
    ("condition", "text"),
    [
        (Values("c", frozenset("AB")), "c is A or B"),
        (Values("c", frozenset("ABCDE"), True, True), "c is not F (or is missing)"),
        (Values("c", frozenset("ABCDE"), False, True), "c is not F or missing"),
        (Values("c", frozenset("ABCDE")), "c is not F, missing or new"),
        (Values("c", frozenset("ABCDEF"), False, True), "c is not missing"),
        (Values("c", missing=True), "c is missing"),
        (Interval("c", 30, 45, False, missing=True), "30 < c <= 45 (or missing)"),
        (Interval("c", 5, 5), "c is 5"),
        (Interval("c", high=0.1 + 0.2, high_closed=False), "c < 0.30000000000000004"),
    ],
)
def test_wording(condition, text):
    assert words.describe(condition, Column("c", "category", tuple("ABCDEF"))) == text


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
