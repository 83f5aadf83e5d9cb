import csv
import io
import re
import subprocess
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from support.trees import awkward_tree, deep, every_awkward_text, one_rule, tennis, wide

from id3gen.emit.documents.context import context
from id3gen.emit.documents.report import importance, notebook_table
from id3gen.emit.documents.rule_tables import to_dict, to_frame
from id3gen.emit.filters import markdown
from id3gen.emit.formats import accepted, emit, format_of
from id3gen.errors import Id3genError

DOCUMENTS = ["text", "tree", "markdown", "csv", "html", "dot", "mermaid"]


@pytest.mark.parametrize(
    "tree", [one_rule(), wide(5000), deep(1500), awkward_tree(3)], ids=["one", "wide", "deep", "R0"]
)
@pytest.mark.slow
def test_every_document_holds_every_rule_and_grows_with_them(tree):
    for format in DOCUMENTS:
        text = emit(tree, format)
        assert set(re.findall(r"\bR\d+\b", text)) >= {rule.id for rule in tree.rules}
        assert tree.fingerprint in text
        assert len(text) < 20_000 + 2_000 * len(tree.rules)


def test_formats_go_by_name_or_extension():
    assert emit(tennis(), ".md") == emit(tennis(), "markdown")
    assert (format_of("a/RULES.MMD"), accepted("txt")) == ("mermaid", ("sort", "flat"))
    with pytest.raises(Id3genError, match=r"rules\.docx.* \.py \.sql"):
        format_of("rules.docx")
    with pytest.raises(Id3genError, match="Did you mean 'markdown'"):
        emit(tennis(), "markdwn")
    with pytest.raises(Id3genError, match="no option 'dialect'"):
        emit(tennis(), "text", dialect="mysql")


def test_the_indented_tree():
    assert emit(tennis(), "tree").split("\n")[1:5] == [
        "Outlook is Overcast: Yes  [R1, 100% of 4 rows]",
        "Outlook is Rain*",
        "|  Wind is Strong: No  [R2, 100% of 2 rows]",
        "|  Wind is Weak*: Yes  [R3, 100% of 3 rows]",
    ]


def test_markdown_shows_users_text_and_runs_none_of_it():
    tree = every_awkward_text()
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(emit(tree, "md"))
    page = ElementTree.fromstring(f"<div>{html}</div>".replace("\xa0", " "))
    expected = [
        [" and ".join(test.text for test in clause.conditions) or "otherwise", clause.rule.answer]
        for clause in context(tree)["clauses"]
    ]
    assert [["".join(c.itertext()) for c in row[1:3]] for row in page.find("*/tbody")] == expected
    structure = {
        "div",
        "h1",
        "h2",
        "p",
        "ul",
        "li",
        "strong",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    }
    assert {element.tag for element in page.iter()} == structure
    assert len(page.findall(".//ul")) == 2


@pytest.mark.parametrize("text", ["1. age", "- age", "# age", "> age", "---", "www.a.com <b>"])
def test_markdown_text_starts_no_block(text):
    assert ElementTree.fromstring(MarkdownIt().render(markdown(text))).text == text


def test_the_decision_table():
    rows = list(csv.reader(io.StringIO(emit(tennis(), "csv"))))
    assert rows[0][:5] == ["\ufeffrule", "IF Outlook", "IF Humidity", "IF Wind", "THEN Play"]
    assert rows[5][:7] == ["R5", "is Sunny", "> 77.5*", "", "No", "3", "1"]


@pytest.mark.parametrize("separator", ",;")
def test_no_cell_of_the_decision_table_is_a_formula(separator):
    text = emit(every_awkward_text(), "csv")
    cells = {cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row}
    assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@")) or cell == "007"]


@pytest.mark.slow
def test_graphviz_draws_users_text_as_it_is():
    tree = every_awkward_text()
    done = subprocess.run(["dot", "-Tsvg"], input=emit(tree, "dot").encode(), capture_output=True)
    assert done.returncode == 0, done.stderr
    drawn = "".join(
        "".join(text.text.split())
        for text in ElementTree.fromstring(done.stdout).iterfind(".//{*}text")
    )
    for rule in context(tree)["rules"]:
        assert "".join(f"{rule.id}: {rule.answer}".split()) in drawn
        assert "".join(rule.conditions[0].demand.split()) in drawn


def test_mermaid_labels_hold_no_syntax_and_decode_to_the_text():
    tree = every_awkward_text()
    edges = re.findall(r'^  n0 -->\|"([^"]*)"\| n\d+$', emit(tree, "mermaid"), re.M)
    assert not re.search(r"[<>`$*&|{\\]|%%|direction ", "".join(edges))
    edges = [edge.replace("#8288;", "") for edge in edges]  # the invisible word joiner
    decoded = [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), edge) for edge in edges]
    assert decoded == [rule.conditions[0].demand for rule in context(tree)["rules"]]


def test_the_tutorials_dict():
    assert to_dict(tennis()) == {
        "Outlook": {
            "Overcast": "Yes",
            "Rain": {"Wind": {"Strong": "No", "Weak": "Yes"}},
            "Sunny": {"Humidity": {"<= 77.5": "Yes", "> 77.5": "No"}},
        }
    }
    assert to_dict(one_rule()) is True


@pytest.mark.parametrize("tree", [deep(1500), *map(awkward_tree, range(10))])
def test_the_dict_loses_no_branch(tree):
    labels, stack = [], [to_dict(tree)]
    while stack:
        if isinstance(top := stack.pop(), dict):
            stack += reversed(top.values())
        else:
            labels.append(top)
    assert labels == [rule.label for rule in tree.rule_at.values()]


def test_the_frame():
    frame = to_frame(tennis())
    assert frame.loc["R4", "conditions"] == "Outlook is Sunny AND Humidity <= 77.5"
    assert frame.loc["R4", "label":].tolist() == ["Yes", 2, 1, 2 / 14, pytest.approx(14 / 9)]
    assert to_frame(awkward_tree(3)).loc["R0", "label"] is None


def test_the_notebook_table_is_escaped_and_short():
    table = ElementTree.fromstring(notebook_table(every_awkward_text()))
    assert table.find(".//script") is None
    assert "<script>alert(1)</script>" in [cell.text for cell in table.iter("td")]
    assert len(ElementTree.fromstring(notebook_table(wide(300))).find("*/tbody")) == 100


def test_importance_shares_out_the_information_gain():
    # The textbook's figures: Outlook gains 0.247 of 0.940 bits, and the others split the rest.
    shares = dict(importance(tennis()))
    assert shares == pytest.approx({"Outlook": 0.262, "Humidity": 0.369, "Wind": 0.369}, abs=0.001)


@pytest.mark.parametrize(
    "source",
    [
        "/home/secret/loans.csv",
        r"C:\secret\loans.csv",
        "postgresql://ann:secret@host/shop",
        "postgresql://ann:a/secret@host",
        "mysql+pymysql://host/shop?password=a@secret",
    ],
)
def test_the_report_keeps_folders_and_passwords_to_itself(source):
    page = emit(tennis(), "html", data_name=source)
    assert "secret" not in page
    assert "<b>loans.csv</b>" in page or "sql database</b>" in page
