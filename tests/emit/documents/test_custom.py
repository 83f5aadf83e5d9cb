import json
import subprocess
from dataclasses import fields, replace

import pytest
from support import ROOT
from support.oracle import rule_for
from support.trees import (
    awkward_rows,
    awkward_tree,
    deep,
    every_awkward_text,
    one_rule,
    tennis,
    wide,
)

from id3gen.emit.documents.condition_views import ConditionView
from id3gen.emit.documents.context import ClauseView, NodeView, context
from id3gen.emit.documents.rule_views import RuleView
from id3gen.emit.filters import FILTERS
from id3gen.emit.formats import emit
from id3gen.errors import Id3genError
from id3gen.model.ranking import Gain

RUNNER = """
import { readFileSync } from "node:fs";
const answers = [];
for (const [index, rows] of JSON.parse(readFileSync(0, "utf8")).entries()) {
  const { decide } = await import(`./rules${index}.mjs`);
  const attempt = (row) => { try { return decide(row); } catch (error) { return error.message; } };
  answers.push(rows.map(attempt));
}
console.log(JSON.stringify(answers));
"""


def run_javascript(folder, trees, tables):
    for index, tree in enumerate(trees):
        code = emit(tree, "custom", template=ROOT / "examples" / "javascript" / "rules.js.j2")
        (folder / f"rules{index}.mjs").write_text(code, encoding="utf-8")
    (folder / "run.mjs").write_text(RUNNER)
    command = ["node", folder / "run.mjs"]
    done = subprocess.run(command, input=json.dumps(tables), capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.slow
def test_the_javascript_example_agrees_with_the_model(tmp_path):
    trees = [
        *map(awkward_tree, range(12)),
        every_awkward_text(),
        one_rule(),
        deep(1500),
        wide(5000),
    ]
    tables = [awkward_rows(tree, 40 if len(tree.rules) > 99 else 150) for tree in trees]
    for tree, rows, answers in zip(
        trees, tables, run_javascript(tmp_path, trees, tables), strict=True
    ):
        rules = (rule_for(tree, row) for row in rows)
        assert answers == [
            {"label": r.label, "rule": r.id, "confidence": r.confidence} for r in rules
        ]


@pytest.mark.slow
def test_the_javascript_example_reads_text_exactly(tmp_path):
    outlook, humidity, wind = tennis().columns
    outlook, humidity = (
        replace(outlook, variants={"Sunny": (" sunny",)}),
        replace(humidity, missing=("?",)),
    )
    tree = replace(tennis(), columns=(outlook, humidity, wind))
    rows = [{"Outlook": " sunny", "Humidity": cell, "Wind": ""} for cell in ("70", "?", "", "$70")]
    (answers,) = run_javascript(tmp_path, [tree], [[*rows, {"Outlook": "Overcast", "Wind": ""}]])
    assert [answer["rule"] for answer in answers[:3]] == ["R4", "R5", "R5"]
    assert answers[3:] == [
        "Column Humidity takes a plain number, not $70",
        "The row has no column Humidity",
    ]


@pytest.fixture
def fill(tmp_path):
    def run(source, tree=None, name="mine.j2"):
        (tmp_path / name).write_text(source, encoding="utf-8")
        return emit(tree or tennis(), "custom", template=tmp_path / name)

    return run


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("\n{% for rule in rules %}", r"mine\.j2, line 2: Unexpected end of template"),
        ("\n\n{{ rulez }}", "line 3: 'rulez' is undefined. The variables are: target, "),
        ("{{ rules[0].lable }}", "line 1: .*no attribute 'lable'"),
        ("{{ rules[0].lable|json }}", "line 1: .*no attribute 'lable'"),
        ("{{ target|shout }}", "line 1: No filter named 'shout'"),
        ("\n{{ 1 / 0 }}", "line 2: division by zero"),
        ("{% include 'mine.j2' %}", "recursion"),
        ("{{ target.__class__.__mro__ }}", "unsafe"),
        ("{{ columns[0].spellings.clear() }}", "unsafe"),
        ("{% include 'private.txt' %}", "cannot include private.txt"),
        ("{% include '../other.j2' %}", "cannot include ../other.j2"),
    ],
)
def test_a_broken_or_prying_template_gets_one_clear_message(fill, tmp_path, source, message):
    (tmp_path / "private.txt").write_text("private")
    with pytest.raises(Id3genError, match=message):
        fill(source)


def test_an_unreadable_template(tmp_path):
    with pytest.raises(Id3genError, match="Cannot read the template"):
        emit(tennis(), "custom", template=tmp_path / "absent.j2")
    (tmp_path / "gbk.j2").write_bytes("规则".encode("gbk"))
    with pytest.raises(Id3genError, match="not UTF-8"):
        emit(tennis(), "custom", template=tmp_path / "gbk.j2")


def test_a_template_includes_its_neighbours(fill, tmp_path):
    (tmp_path / "part.j2").write_text("{{ target }}")
    assert fill("Rules for {% include 'part.j2' %}") == "Rules for Play"


def test_a_whole_rule_can_be_written_as_json(fill):
    assert json.loads(fill("{{ rules[3]|json }}"))["conditions"][1]["bounds"] == [["<=", 77.5]]


def test_an_html_template_escapes_by_itself(fill):
    assert "<" not in fill("{{ target }}", every_awkward_text(), "page.html.j2")


def test_the_manual_names_the_whole_context_and_quotes_its_example_whole():
    manual = (ROOT / "docs" / "templates.md").read_text(encoding="utf-8")
    classes = (RuleView, ClauseView, ConditionView, NodeView, Gain)
    views = [field.name for view in classes for field in fields(view)]
    assert [
        name for name in (*context(tennis()), *views, *FILTERS) if f"`{name}`" not in manual
    ] == []
    example = (ROOT / "examples" / "template" / "short.txt.j2").read_text(encoding="utf-8")
    assert f"```jinja\n{example}```" in manual
