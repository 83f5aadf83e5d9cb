"""The compile and inspect commands, and saved models."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib.metadata import version

import pytest
from support import ROOT

import id3gen

REFUNDS = ROOT / "examples" / "refunds" / "data.csv"
FORMAT_1 = ROOT / "tests" / "models" / "format-1.json"


def test_the_summary_names_the_target_and_keeps_off_standard_output(cli):
    assumed, named = cli("compile", REFUNDS), cli("compile", REFUNDS, "-t", "Decision")
    assert assumed.stderr.startswith("Target: decision (assumed")
    assert named.stderr.startswith("Target: decision\n")
    assert "Left out 'claim_id'" in named.stderr and "cross-validation" in named.stderr
    assert named.stdout == id3gen.train(REFUNDS, estimate=True).emit("text")


def test_a_saved_model_gives_the_same_files_without_the_data(cli, tmp_path):
    endings = ["py", "sql", "txt", "json", "md", "csv", "html", "dot", "mmd"]
    cli("compile", REFUNDS, "--no-estimate", *(f"-oa.{ending}" for ending in endings))
    cli("compile", "a.json", *(f"-ob.{ending}" for ending in endings))
    # Only the run knows the data's name and its warnings, which head the report.
    head, body = (tmp_path / "a.html").read_text("utf-8").split("</header>")
    assert "<b>data.csv</b>" in head and "claim_id" in head
    assert body == (tmp_path / "b.html").read_text("utf-8").split("</header>")[1]
    warning = "> Left out 'claim_id': it looks like an ID (--categorical keeps it).\n\n"
    first, second = ((tmp_path / name).read_text("utf-8") for name in ("a.md", "b.md"))
    assert warning in first and first.replace(warning, "") == second
    for ending in set(endings) - {"html", "md"}:
        assert (tmp_path / f"a.{ending}").read_bytes() == (tmp_path / f"b.{ending}").read_bytes()


def test_json_is_all_that_is_printed(cli, tmp_path):
    printed = cli("compile", REFUNDS, "--positive", "review", "--json")
    found = json.loads(printed.stdout)
    assert printed.stderr == ""
    assert found["output"] == cli("compile", REFUNDS, "--positive", "review").stdout
    assert (found["rows"], found["positive"], found["gains"][-1]["caught"]) == (600, "review", 1)
    manual = "".join((ROOT / "docs" / x).read_text("utf-8") for x in ("documents.md", "policy.md"))
    assert [key for key in (*found, *found["estimate"]) if f"`{key}`" not in manual] == []
    saved = json.loads(cli("compile", FORMAT_1, "--json", "-o", "m.rules").stdout)
    assert (saved["output"], saved["written"]) == (None, ["m.rules"])
    assert saved["fingerprint"] in (tmp_path / "m.rules").read_text("utf-8")


def test_a_cutoff_relabels_a_saved_model(cli, tmp_path):
    lines = ["a,bad"] * 60 + ["a,good"] * 140 + ["b,bad"] * 4 + ["b,good"] * 196
    (tmp_path / "d.csv").write_text("\n".join(["grade,y", *lines]))
    cli("compile", "d.csv", "--positive", "bad", "-o", "old.json")
    done = cli("compile", "old.json", "--cutoff", "0.3", "-o", "new.json")
    assert "answer of 1 of the rules" in done.stderr and "no longer holds" in done.stderr
    rows = [{"grade": "a"}, {"grade": "b"}]
    assert list(id3gen.load(tmp_path / "old.json").predict(rows)) == ["good", "good"]
    assert list(id3gen.load(tmp_path / "new.json").predict(rows)) == ["bad", "good"]


def test_format_fills_a_text_file_but_never_a_model(cli, tmp_path):
    tree = id3gen.load(FORMAT_1).emit("tree")
    assert cli("compile", FORMAT_1, "--format", "tree", "-o", "m.json").stdout == tree
    assert id3gen.load(tmp_path / "m.json") == id3gen.load(FORMAT_1)
    cli("compile", FORMAT_1, "--format", "tree", "-o", "t.txt")
    assert (tmp_path / "t.txt").read_text("utf-8") == tree


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "absent.csv"),
        (["data.csv", "--target", "decison"], "Did you mean 'decision'"),
        (["data.csv", "-o", "rules.java"], ".py .sql"),
        (["data.csv", "-o", "./data.csv"], "is an input"),
        (["d*.csv", "-o", "data.csv"], "is an input"),
        (["data.csv", "--dialect", "duckdb"], "Add --format sql"),
        ([FORMAT_1, "-o", "r.sql", "--rename", "amount=a,member=b"], "Repeat --rename"),
        ([FORMAT_1, "-o", "x" * 300 + ".py"], "too long"),
        (["data.csv", "-o", "rules.sql", "--dialect", "oracle"], "sqlite"),
        ([FORMAT_1, "--cutoff", "0.2"], "needs --positive"),
        ([FORMAT_1, "--cutoff", "20", "--positive", "review"], "between 0 and 1"),
        ([FORMAT_1, "--rules", FORMAT_1], "compile DATA --rules"),
        ([FORMAT_1, "--max-rules", "3"], "already a model"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failed_run_says_why_and_changes_no_file(cli, tmp_path, arguments, message):
    shutil.copy(REFUNDS, tmp_path)
    (tmp_path / "old.py").write_text("old")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in cli("compile", "-o", "old.py", *arguments, status=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_input_behind_a_url_or_a_redirection_is_not_overwritten(cli, tmp_path):
    with closing(sqlite3.connect(tmp_path / "s.db")) as db:
        db.executescript("CREATE TABLE t (a, y); INSERT INTO t VALUES (1, 'u'), (2, 'v')")
    refused = cli("compile", "sqlite:///s.db", "--format", "sql", "-o", "s.db", status=2)
    assert "is an input" in refused.stderr
    copy = shutil.copy(REFUNDS, tmp_path)
    with open(copy) as rows:
        command = [sys.executable, "-m", "id3gen", "compile", "-", "-o", copy]
        assert b"is an input" in subprocess.run(command, stdin=rows, capture_output=True).stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs Linux's full device")
def test_a_full_disk_is_one_message():
    command = [sys.executable, "-E", "-m", "id3gen", "diff", FORMAT_1, FORMAT_1]
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "No space" in done.stderr
    with pytest.raises(id3gen.Id3genError, match="Cannot write /dev/full"):
        id3gen.load(FORMAT_1).save("/dev/full")


def test_a_piped_model_is_not_taken_for_a_table(cli):
    assert "saved model" in cli("compile", "-", stdin=FORMAT_1.read_text("utf-8"), status=2).stderr


def test_the_version_is_shown(cli):
    assert cli("--version").stdout == f"id3gen {version('id3gen')}\n"


@pytest.mark.parametrize("labels", [(0, 1), (False, True), (0.5, 1.0)])
@pytest.mark.parametrize("typed", ["1", "1.0", "TRUE", 1, True])
def test_a_label_is_found_however_it_is_typed(labels, typed):
    model = id3gen.train({"x": ["a", "b"], "y": labels}, positive=typed)
    assert model.tree.training.positive == 1


def test_labels_given_in_place_of_their_name_are_refused():
    with pytest.raises(id3gen.Id3genError, match="column's name, not a list"):
        id3gen.train({"x": [1, 2], "z": [3, 4]}, ["u", "v"])


def test_an_option_of_none_is_its_default():
    model = id3gen.load(FORMAT_1)
    assert model.emit("sql", template=None, shape=None) == model.emit("sql")


def test_inspect_shows_the_textbook_figures(cli):
    lines = cli("inspect", ROOT / "examples" / "play-tennis" / "data.csv").stdout.splitlines()
    assert lines[1:3] == ["14 rows: No (5), Yes (9)", "Entropy: 0.940 bits"]
    assert "Outlook category, 3 values 0% 0.694 0.247 0.156" in [" ".join(x.split()) for x in lines]
    found = json.loads(cli("inspect", REFUNDS, "--json").stdout)
    assert list(found["left_out"]) == ["claim_id"]
    assert [c["name"] for c in found["columns"] if c["gaps"]] == ["days_since_purchase"]


def test_a_model_in_format_1_opens_whole():
    model = id3gen.load(FORMAT_1)
    assert model.fingerprint == json.loads(FORMAT_1.read_bytes())["fingerprint"]
    row = {"reason": "late", "amount": 20, "days_since_purchase": 45, "member": "yes"}
    assert list(model.predict([row])) == ["voucher"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-200], "damaged"),
        (lambda text: text.replace('"label": 1', '"label": 0'), "fingerprint"),
        (lambda text: text.replace('"id3gen_format": 1', '"id3gen_format": 99'), "newer"),
        (lambda text: "[]", "not a saved model"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(tmp_path, damage, message):
    (tmp_path / "m.json").write_text(damage(FORMAT_1.read_text("utf-8")), "utf-8")
    with pytest.raises(id3gen.Id3genError, match=message):
        id3gen.load(tmp_path / "m.json")


@pytest.mark.parametrize(
    ("arguments", "spared"),
    [
        (["--help"], "numpy"),
        (["compile", FORMAT_1, "-o", "m.py"], "numpy"),
        (["explain", FORMAT_1, "reason=damaged", "amount=5", "days_since_purchase=3"], "numpy"),
        (["compile", REFUNDS, "--no-estimate"], "pandas"),
    ],
)
def test_commands_load_only_what_they_need(tmp_path, arguments, spared):
    command = [sys.executable, "-X", "importtime", "-m", "id3gen", *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded and not loaded & {spared, "pandas"}
