"""A rules file as the model of the library and of the commands."""

import subprocess
import sys

import pytest
from support import ROOT

import id3gen
from id3gen.importers import rules_source
from id3gen.importers.model_file import is_rules

REFUNDS = ROOT / "examples" / "refunds" / "data.csv"
POLICY = """\
target BAD
KO if DELINQ ≥ 3 then decline
if DEBTINC > 43 and JOB is not “Mgr” then refer
otherwise accept
"""
ROWS = "DELINQ,DEBTINC,JOB\n3,10,Mgr\n0,44,Sales\n0,44,mgr\n,44,\n0,43,Sales\n"


@pytest.mark.parametrize("suffix", [".rules", ".txt", ".RULES"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_any_editors_file(tmp_path, suffix, encoding):
    text = POLICY.replace("\n", "\r\n")
    if encoding == "utf-16-be":
        text = "\ufeff" + text
    path = tmp_path / f"policy{suffix}"
    path.write_bytes(text.encode(encoding))
    (tmp_path / "rows.csv").write_text(ROWS)
    model, rows = id3gen.load(path), tmp_path / "rows.csv"
    assert list(model.predict(rows)) == ["decline", "refer", "accept", "refer", "accept"]
    assert list(model.decide(rows)["rule"]) == ["KO", "R1", "R2", "R1", "R2"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (POLICY.replace("then refer", "refer"), True),
        ("# one rule\nR1  otherwise  yes\n\ntarget y: no, yes\n", True),
        ("target size\na 1\nb 2\n", False),
        ("if then else\n1 2 3\n", False),
        ("target\ttext\nyes\tif it is good then buy it\nno\tpoor\nno\tbad\nno\tworse\n", False),
        ("# if a is b then c\nx,y\n1,a\n", False),
        ("", False),
    ],
)
def test_a_text_file_is_a_list_or_a_table(tmp_path, text, expected):
    (tmp_path / "a.txt").write_text(text, "utf-8")
    assert is_rules(tmp_path / "a.txt") == expected


def test_files_that_cannot_be_read(tmp_path, monkeypatch):
    path = tmp_path / "policy.rules"
    with pytest.raises(id3gen.Id3genError, match="Cannot read"):
        id3gen.load(path)
    path.write_bytes("target y\notherwise café".encode("cp1252"))
    with pytest.raises(id3gen.Id3genError, match=r"policy.rules:2: .* UTF-8"):
        id3gen.load(path)
    monkeypatch.setattr(rules_source, "MOST_BYTES", 10)
    with pytest.raises(id3gen.Id3genError, match="the limit for a rules file"):
        id3gen.load(path)


def test_saving_and_loading(tmp_path):
    learnt = id3gen.train(REFUNDS, estimate=False)
    learnt.save(tmp_path / "policy.rules")
    assert (tmp_path / "policy.rules").read_text("utf-8") == learnt.emit()
    written = id3gen.load(tmp_path / "policy.rules")
    assert written.fingerprint == learnt.fingerprint and repr(written) == repr(learnt)
    assert list(written.predict(REFUNDS)) == list(learnt.predict(REFUNDS))
    written.save(tmp_path / "model.json")
    assert id3gen.load(tmp_path / "model.json") == written
    with pytest.raises(id3gen.Id3genError, match="has no tree"):
        _ = written.tree
    with pytest.raises(id3gen.Id3genError, match="no table was counted"):
        written.with_cutoff(0.3, "refund")


def test_a_cutoff_in_the_library():
    rows = [{"x": x, "y": y} for x, labels in (("a", "0001"), ("b", "0000")) for y in labels * 9]
    model = id3gen.train(rows, "y", classic=True).with_cutoff(0.2, positive=1)
    assert list(map(str, model.predict([{"x": "a"}, {"x": "b"}]))) == ["1", "0"]
    assert model.notes == ("The cutoff changes the answer of 1 of the rules.",)


def test_compile_trusts_no_figure_in_a_comment(cli, tmp_path):
    cli("compile", REFUNDS, "-o", "policy.rules")
    text = (tmp_path / "policy.rules").read_text("utf-8")
    (tmp_path / "policy.rules").write_text(text.replace("> 200", "> 250"), "utf-8")
    done = cli("compile", "policy.rules")
    assert "amount > 250" in done.stdout and "no evidence" in done.stderr
    assert "unseen rows" in text and "%" not in done.stdout + done.stderr


def test_the_command_shows_a_mistake_in_place(cli, tmp_path):
    (tmp_path / "p.rules").write_text("target y\nif 年齢 > 1 or x > 2 then a\notherwise b", "utf-8")
    first, line, marks = cli("predict", "p.rules", REFUNDS, status=2).stderr.splitlines()
    assert first.startswith("Error: p.rules:2:11: `or` cannot")
    assert (line, marks) == ("    if 年齢 > 1 or x > 2 then a", "                ^^")


def test_a_list_that_still_has_learn_needs_data(cli, tmp_path):
    (tmp_path / "p.rules").write_text(POLICY.replace("accept", "learn"), "utf-8")
    assert "compile DATA --rules p.rules" in cli("compile", "p.rules", status=2).stderr


def test_compiling_a_list_loads_no_numpy(tmp_path):
    (tmp_path / "p.txt").write_text(POLICY, "utf-8")
    command = [sys.executable, "-X", "importtime", "-m", "id3gen", "compile", "p.txt"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded and not loaded & {"numpy", "pyarrow", "pandas"}
