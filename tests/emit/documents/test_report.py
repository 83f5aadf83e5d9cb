"""The report, in a real browser."""

import html
import json
import os
import re
import subprocess

import pytest
from support.trees import deep, every_awkward_text, tennis, wide

from id3gen.audit.evaluate import evaluate
from id3gen.emit.documents.context import context
from id3gen.emit.formats import emit
from id3gen.options import ReadOptions

pytestmark = pytest.mark.slow

HELPERS = """
const $ = (selector) => document.querySelector(selector);
const seen = (selector) => [...document.querySelectorAll(selector)]
  .filter((each) => each.checkVisibility()).map((each) => each.textContent);
const enter = (selector, value, event) => {
  $(selector).value = value;
  $(selector).dispatchEvent(new Event(event));
  return seen("#rules tbody th");
};
"""


@pytest.fixture
def browse(tmp_path):
    """Open a page in Chromium, run a script in it, and give what the script returns."""

    def run(page, script):
        spy = "<script>window.faults = []; alert = onerror = (e) => faults.push(e);</script>"
        result = "(() => {" + HELPERS + script + "})()"
        probe = f"document.body.dataset.found = JSON.stringify([faults, {result}])"
        page = page.replace("<head>", f"<head>{spy}", 1) + f"<script>{probe}</script>"
        (tmp_path / "report.html").write_text(page, encoding="utf-8")
        # Chromium's own sandbox cannot start as root, which is how containers run tests.
        flags = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        flags += ["--headless", "--dump-dom", "--disable-gpu", "--no-first-run", "--disable-quic"]
        flags += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        flags += ["--window-size=1100,900", f"--user-data-dir={tmp_path / 'profile'}"]
        command = ["chromium", *flags, (tmp_path / "report.html").as_uri()]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
        found = re.search(r'<body data-found="([^"]*)"', done.stdout)
        assert found, done.stderr
        faults, result = json.loads(html.unescape(found[1]))
        assert faults == []
        return result

    return run


def test_users_text_stays_text_and_nothing_is_fetched(browse):
    tree = every_awkward_text()
    script = """return [document.title,
        seen("#rules tbody .chip"), seen("#rules tbody p:first-child"),
        document.scripts.length, document.querySelectorAll("[src], [href]:not([href^='#'])").length,
        document.documentElement.scrollWidth <= innerWidth]"""
    title, answers, conditions, scripts, links, fits = browse(emit(tree, "html"), script)
    rules = context(tree)["rules"]
    assert tree.target.name in title
    assert answers == [rule.answer for rule in rules]
    assert conditions == [rule.conditions[0].text for rule in rules]
    assert (scripts, links, fits) == (3, 0, True)  # its own script, and the test's two


def test_the_rule_table_sorts_and_filters(browse):
    script = """
        const click = (selector) => { $(selector).click(); return seen("#rules tbody th"); };
        return [click("#rules .n button"), click("#rules .n button"),
            enter("#filter", "SUNNY", "input"), enter("#label", "No", "change"),
            seen("#shown"), click("#tree a")].map((texts) => texts.join(" "))"""
    assert browse(emit(tennis(), "html"), script) == [
        *("R1 R3 R5 R2 R4", "R2 R4 R3 R5 R1", "R4 R5", "R5"),
        *("Showing 1 of 5 rules.", "R2 R4 R3 R5 R1"),
    ]


def test_a_large_tree_starts_folded_and_prints_whole(browse):
    script = """const leaves = () => seen("#tree a").length;
        const after = (act) => { act(); return leaves(); };
        return [leaves(), after(onbeforeprint), after(() => onafterprint()),
            after(() => $("#unfold").click()), after(() => $("#fold").click())]"""
    first, printed, afterwards, opened, closed = browse(emit(deep(1500), "html"), script)
    assert 10 < first == afterwards < 50
    assert (printed, opened, closed) == (1501, 1501, 1)


def test_the_confusion_matrix_counts_the_training_rows(browse):
    script = 'return seen("#confusion td[style]")'
    assert browse(emit(wide(301), "html"), script) == ["150100%", "00%", "00%", "151100%"]


@pytest.mark.parametrize("labelled", [True, False])
def test_the_report_of_an_audit(browse, labelled):
    row = {"Outlook": "Overcast", "Humidity": 70, "Wind": "Weak", "区<script>": "<script>alert(1)"}
    rows = [row | {"Play": "Yes"}] * 3 + [row | {"Outlook": "雾<b>", "Play": "No"}]
    if not labelled:
        rows = [{name: cell for name, cell in each.items() if name != "Play"} for each in rows]
    audit = evaluate(tennis(), rows, ReadOptions(), by="区<script>").to_dict()
    script = 'return [".cards b", "#findings", "#groups td", "#R1 .n", "#confusion"].map(seen)'
    cards, findings, groups, figures, matrix = browse(emit(tennis(), "html", audit=audit), script)
    assert ("75.0%" in cards, bool(matrix)) == (labelled, labelled)
    assert "雾<b>" in findings[0]
    assert groups[:2] == ["<script>alert(1)", "4"]
    assert figures[4:6] == ["3", "75.0%"]
