"""The report, in a real browser."""

import html
import json
import os
import re
import subprocess

import pytest
from support.building import model_of
from support.small_models import POLICY, build, by_plan, cut
from support.trees import deep, every_awkward_text, tennis, wide

import id3gen
from id3gen.audit.evaluate import evaluate
from id3gen.emit.documents.context import context
from id3gen.emit.formats import emit
from id3gen.model import Column, Interval, Node, Target, Training, Values
from id3gen.options import ReadOptions

pytestmark = pytest.mark.slow

FIBER, CHECK, BANK = "Fiber optic", "Electronic check", "Bank transfer (automatic)"
WIDTHS = (390, 640, 1280)
SCREEN_HEIGHT = 700
# The report is in a frame, since Chromium's window is never narrower than 500 px.
HOST = """<!DOCTYPE html><meta charset="utf-8"><body><iframe style="border:0"></iframe><script>
const frame = document.querySelector("iframe"), page = frame.contentWindow, faults = [];
const $ = (selector) => page.document.querySelector(selector);
const visible = (selector) => [...page.document.querySelectorAll(selector)]
  .filter((one) => one.checkVisibility());
const seen = (selector) => visible(selector).map((one) => one.innerText.trim());
const ids = () => seen("#rules tbody th").join(" ");
const click = (selector) => { $(selector).click(); return ids(); };
const sortBy = (heading) => {
  visible("#rules thead button").find((one) => one.innerText === heading).click();
  return ids();
};
const enter = (selector, value) => {
  $(selector).value = value;
  $(selector).dispatchEvent(new Event(selector === "#filter" ? "input" : "change"));
  return ids();
};
const pause = () => new Promise((done) => setTimeout(done, 200));
const loaded = (go) => new Promise((done) => { frame.onload = done; go(); }).then(pause);
const isOnScreen = (selector) => {
  const { top, bottom } = $(selector).getBoundingClientRect();
  return $(selector).checkVisibility() && top >= 0 && bottom <= page.innerHeight;
};
const fits = () => page.document.documentElement.scrollWidth <= page.innerWidth;
const atEachWidth = (look) => WIDTHS.map((width) => { frame.width = width; return look(); });
frame.width = 1280;
frame.height = SCREEN_HEIGHT;
loaded(() => { frame.src = "report.html"; }).then(async () => { SCRIPT })
  .catch((error) => { faults.push(String(error)); })
  .then((result) => { document.body.dataset.found = JSON.stringify([faults, result]); });
</script>"""


@pytest.fixture
def browse(tmp_path):
    """Open a page in Chromium, run a script beside it, and give what the script returns."""

    def run(page, script):
        spy = "<script>alert = onerror = (fault) => parent.eval('faults').push(fault);</script>"
        (tmp_path / "report.html").write_text(page.replace("<head>", f"<head>{spy}", 1), "utf-8")
        (tmp_path / "away.html").write_text("Another page")
        host = HOST.replace("WIDTHS", json.dumps(WIDTHS)).replace("SCRIPT", script)
        (tmp_path / "host.html").write_text(
            host.replace("SCREEN_HEIGHT", str(SCREEN_HEIGHT)), "utf-8"
        )
        # Chromium's own sandbox cannot start as root, which is how containers run tests.
        flags = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        flags += ["--headless", "--dump-dom", "--disable-gpu", "--no-first-run", "--disable-quic"]
        flags += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        flags += ["--allow-file-access-from-files", "--virtual-time-budget=10000"]
        flags += ["--window-size=1400,900", f"--user-data-dir={tmp_path / 'profile'}"]
        command = ["chromium", *flags, (tmp_path / "host.html").as_uri()]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
        found = re.search(r'<body data-found="([^"]*)"', done.stdout)
        assert found, done.stderr
        faults, result = json.loads(html.unescape(found[1]))
        assert faults == []
        return result

    return run


def customers(leaving=(36, 24, 12, 2)):
    """Four segments of 40 rows, in each of which so many leave."""
    segments = [(FIBER, CHECK, 15), (FIBER, CHECK, 16), (FIBER, BANK, 16), ("DSL", CHECK, 16)]
    return [
        {"internet": internet, "payment": payment, "tenure": tenure, "left": row < count}
        for (internet, payment, tenure), count in zip(segments, leaving, strict=True)
        for row in range(40)
    ]


@pytest.fixture(scope="module")
def churn():
    """A rule for each segment of `customers`."""

    def rest(column, value):
        return Values(column, frozenset({value}), missing=True, new=True)

    nodes = (
        Node(None, None, (86, 74), 0),
        Node(0, Values("internet", frozenset({"DSL"})), (38, 2), 0),
        Node(0, rest("internet", FIBER), (48, 72), 1),
        Node(2, Values("payment", frozenset({BANK})), (28, 12), 0),
        Node(2, rest("payment", CHECK), (20, 60), 1),
        Node(4, Interval("tenure", high=15.0), (4, 36), 1),
        Node(4, Interval("tenure", low=15.0, low_closed=False, missing=True), (16, 24), 1),
    )
    columns = (
        Column("internet", "category", ("DSL", FIBER)),
        Column("payment", "category", (BANK, CHECK)),
        Column("tenure", "number"),
    )
    return model_of(Target("left", (False, True)), columns, nodes, Training(160, positive=1))


def audit_page(model, rows, **options):
    return emit(model, "html", audit=evaluate(model, rows, ReadOptions(), **options).to_dict())


def test_users_text_stays_text_and_nothing_is_fetched(browse):
    tree, attack = every_awkward_text(), "<img src=x onerror=alert(1)>"
    script = """return [page.document.title, seen("#notes li, #source b"),
        ["#rules tbody .chip", "#rules tbody p:first-child"]
            .map((selector) => visible(selector).map((one) => one.textContent)),
        page.document.scripts.length, $("[src], [href]:not([href^='#'])"), atEachWidth(fits)]"""
    page = emit(tree, "html", notes=[attack], data_name=attack)
    title, facts, (answers, conditions), scripts, link, fits = browse(page, script)
    clauses = context(tree)["clauses"]
    assert tree.target.name in title and facts == [attack, attack]
    assert answers == [clause.rule.answer for clause in clauses]
    assert conditions[:-1] == [clause.conditions[0].text for clause in clauses[:-1]]
    assert (scripts, link, fits) == (2, None, [True] * 3)  # its own script, and the test's


def test_the_first_screen_has_the_warnings_and_the_first_rule(browse, churn):
    page = emit(churn, "html", notes=["tenure may leak the label."], data_name="/home/ann/may.csv")
    script = """return [seen("#source, #notes, #given"), seen(".cards div"),
        atEachWidth(() => ["#notes", "#given", "#rules tbody tr"].every(isOnScreen))]"""
    (source, notes, given), cards, on_screen = browse(page, script)
    assert source == "4 rules, learnt from 160 rows of may.csv." and "/home" not in page
    assert (notes, given) == ("tenure may leak the label.", "False 50.0% of rows True 50.0%")
    assert "AUC" in cards[0] and "KS" in cards[1]
    assert on_screen == [True] * 3


@pytest.mark.parametrize("audited", [False, True])
def test_conditions_have_room_at_every_width(browse, churn, audited):
    page = (
        audit_page(churn, customers((1, 2, 30, 40)), by="payment")
        if audited
        else emit(churn, "html")
    )
    script = """$("#whole").click();
        const tallest = (selector) => Math.max(...visible(selector).map((one) => one.offsetHeight));
        return atEachWidth(() => [fits(), tallest("#rules td p"), tallest(".test")])"""
    for fits, in_list, in_tree in browse(page, script):
        assert fits and max(in_list, in_tree) < 50  # two lines


def test_the_gains_are_drawn_as_they_are_listed(browse, churn):
    script = """return [$("#gains .curve").getAttribute("points"), seen("#gains td:last-child"),
        seen("#rules tbody tr").find((text) => text.includes("90.0%")).split(/\\s+/).slice(-5)]"""
    points, caught, figures = browse(emit(churn, "html"), script)
    assert points == "0,100 25.0,51.35 50.0,18.92 75.0,2.7 100.0,0.0"
    assert caught == ["48.6%", "81.1%", "97.3%", "100%"]
    assert figures == ["40", "25.0%", "36", "90.0%", "1.95"]


def test_the_filter_takes_words_in_any_order_and_signs_without_spaces(browse, churn):
    script = """const rates = (text) => {
            enter("#filter", text);
            return seen("#rules td:nth-child(7)");
        };
        return ["electronic FIBER", "tenure<=15", "tenure ≤ 15", "fiber cable"].map(rates)"""
    both, tight, spaced, neither = browse(emit(churn, "html"), script)
    assert sorted(both) == ["60.0%", "90.0%"]
    assert tight == spaced == ["90.0%"] and neither == []


def test_the_filter_is_applied_after_back_and_named_for_paper(browse):
    script = """enter("#filter", "sunny");
        const before = enter("#label", "No");
        await loaded(() => { page.location = "away.html"; });
        await loaded(() => page.history.back());
        const after = ids();
        for (const rule of $("style").sheet.cssRules) {
          if (rule.media) rule.media.mediaText = rule.media[0] === "print" ? "all" : "not all";
        }
        return [before, after, seen("#filter, #shown")]"""
    assert browse(emit(tennis(), "html"), script) == [
        *("R5", "R5"),
        ["Showing 1 of 5 rules, filtered by “sunny” and the answer No."],
    ]


def test_sorted_rules_are_whole(browse):
    model = tennis()
    script = """const look = (order) => [order, seen("#rules td p").length, seen("#order")[0]];
        const mark = page.getComputedStyle($("#rules .n button"), "::after").content;
        return [mark, look(ids()), look(sortBy("Rows")), look(sortBy("Rule"))]"""
    mark, listed, by_rows, restored = browse(emit(model, "html"), script)
    rows = {rule.id: rule.rows for rule in model.rules}
    assert "↕" in mark and restored == listed
    assert listed[0].split() == [clause.rule.id for clause in model.clauses]
    assert [rows[name] for name in by_rows[0].split()] == [4, 3, 3, 2, 2]
    assert by_rows[1] == sum(len(rule.conditions) for rule in model.rules) > listed[1]
    assert "first rule that matches" in listed[2] and "first rule" not in by_rows[2]


def test_a_sorted_written_list_shows_its_true_order(browse):
    script = 'return [ids(), sortBy("Then"), seen("#order")[0], seen("h2"), seen("#source")[0]]'
    listed, by_answer, note, sections, source = browse(emit(POLICY, "html"), script)
    assert listed == "MINOR YOUNG GOLD REST"
    assert re.sub(r"\.\s*", ".", by_answer) == "3.GOLD 1.MINOR 2.YOUNG 4.REST"
    assert "order of their numbers" in note and "from the top" not in note
    assert sections == ["Who gets which answer", "The model"] and "no evidence" in source


def test_numeric_labels_sort_as_numbers(browse):
    model = build(cut(30, by_plan(10, -1), 9), labels=(-1, 9, 10))
    script = 'sortBy("Then"); return seen("#rules tbody .chip")'
    assert browse(emit(model, "html"), script) == ["-1", "9", "10"]


def test_links_reach_folded_leaves_and_hidden_rules(browse):
    script = """const listed = visible("#rules tbody tr").length;
        enter("#filter", "R250");
        $("#rule-R250 a").click();
        await pause();
        const inTree = isOnScreen("#leaf-R250");
        $("#leaf-R249 a").click();
        await pause();
        return [listed, inTree, isOnScreen("#rule-R249"), visible("#rules tbody tr").length]"""
    assert browse(emit(deep(500), "html"), script) == [100, True, True, 501]


def test_a_large_tree_starts_folded_and_prints_whole(browse):
    script = """const leaves = () => visible("#tree a").length;
        const after = (act) => { act(); return leaves(); };
        return [leaves(), after(page.onbeforeprint), after(() => page.onafterprint()),
            after(() => $("#unfold").click()), after(() => $("#fold").click())]"""
    first, printed, afterwards, opened, closed = browse(emit(deep(1500), "html"), script)
    assert 10 < first == afterwards < 50
    assert (printed, opened, closed) == (1501, 1501, 1)


def test_the_confusion_matrix_counts_the_training_rows(browse):
    script = 'return visible("#confusion td[style]").map((cell) => cell.textContent)'
    assert browse(emit(wide(301), "html"), script) == ["150100%", "00%", "00%", "151100%"]


def test_a_finding_leads_to_its_rule(browse, churn):
    script = """enter("#filter", "fiber");
        $("#findings .serious a[href^='#rule']").click();
        await pause();
        return [isOnScreen(":target"), seen(":target .flag")[0], seen(":target td:nth-child(7)")]"""
    page = audit_page(churn, customers((36, 24, 12, 40)))
    assert browse(page, script) == [True, "higher rate", ["100%\n91.2% to 100%\nwas 5.0%"]]


def test_groups_show_the_same_labels_and_are_not_cleared(browse):
    rows = [{"x": x, "side": "ab"[x in "tuv"], "y": x.upper()} for x in "qrstuv" * 20]
    model = id3gen.train(rows, target="y").rule_list
    script = 'return [seen("#groups .chip"), seen("#findings")[0]]'
    labels, findings = browse(audit_page(model, rows, by="side"), script)
    assert len(labels) == 8 and labels[:4] == labels[4:]
    assert "Nothing is flagged against training" in findings and "are not tested" in findings


@pytest.mark.parametrize("labelled", [True, False])
def test_the_report_of_an_audit(browse, labelled):
    row = {"Outlook": "Overcast", "Humidity": 70, "Wind": "Weak", "区<script>": "<script>alert(1)"}
    rows = [row | {"Play": "Yes"}] * 3 + [row | {"Outlook": "雾<b>", "Play": "No"}]
    if not labelled:
        rows = [{name: cell for name, cell in one.items() if name != "Play"} for one in rows]
    script = 'return [".cards b", "#findings", "#groups td", "#rule-R1 .n", "#confusion"].map(seen)'
    page = audit_page(tennis(), rows, by="区<script>")
    cards, findings, groups, figures, matrix = browse(page, script)
    assert ("75.0%" in cards, bool(matrix)) == (labelled, labelled)
    assert "雾<b>" in findings[0]
    assert groups[:2] == ["<script>alert(1)", "4"]
    assert figures[:2] == ["3\nwas 4", "75.0%\nwas 28.6%"]


def test_the_groups_table_is_whole_at_every_width(browse, churn):
    script = 'return atEachWidth(() => $("#groups").scrollWidth - $("#groups").clientWidth)'
    assert browse(audit_page(churn, customers(), by="payment"), script) == [0, 0, 0]
