"""Tables with very many counts compile, and those with too many rules are refused quickly."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import id3gen
from id3gen import Id3genError
from id3gen.learn import tuning

GIGABYTE, SECONDS = 1 << 30, 60


def lookup(rows, values, labels, noisy=False):
    random, value = np.random.default_rng(0), np.arange(rows) % values
    label = random.integers(0, labels, rows) if noisy else value % labels
    return pd.DataFrame({"v": [f"v{i}" for i in value], "y": [f"q{i}" for i in label]})


def compile_under_caps(frame, folder, *flags):
    """Run the command with a cap on its memory and on its processor time."""
    resource = pytest.importorskip("resource")

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 * GIGABYTE, 2 * GIGABYTE))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))

    frame.to_csv(folder / "table.csv", index=False)
    command = [sys.executable, "-m", "id3gen", "compile", "table.csv", "-o", "rules.py", *flags]
    run = subprocess.run(command, cwd=folder, preexec_fn=cap, capture_output=True, text=True)
    return run.returncode, " ".join((run.stdout + run.stderr).split())


def test_the_limit_on_rules_falls_with_the_labels(monkeypatch):
    monkeypatch.setattr(tuning, "MAX_COUNTS", 2000)
    frame = lookup(250, values=50, labels=50)
    with pytest.raises(Id3genError, match=r"more than 40 rules.* 50 labels.*--max-depth"):
        id3gen.train(frame)
    assert len(id3gen.train(frame, max_depth=3).rules) <= 8


def test_classic_is_not_refused_for_noise_that_no_column_can_fit(monkeypatch):
    monkeypatch.setattr(tuning, "MAX_RULES", 100)
    frame = lookup(5000, values=10, labels=2, noisy=True)
    assert len(id3gen.train(frame, classic=True).rules) == 10


def test_pooled_labels_still_give_the_whole_lookup(monkeypatch):
    monkeypatch.setattr(tuning, "COUNTS_PER_NODE", 1)
    frame = lookup(2400, values=600, labels=200)
    model = id3gen.train(frame)
    assert len(model.rules) == 200
    assert list(model.predict(frame)) == list(frame.y)


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--in-database"]], ids=["in memory", "in place"])
@pytest.mark.parametrize(("noisy", "rules"), [(True, "1 rule "), (False, "800 rules ")])
def test_many_values_and_many_labels_compile(tmp_path, noisy, rules, flags):
    if flags:
        pytest.importorskip("duckdb")
    status, said = compile_under_caps(lookup(160_000, 40_000, 800, noisy), tmp_path, *flags)
    assert status == 0
    assert rules in said


@pytest.mark.slow
def test_too_many_rules_for_so_many_labels_are_refused(tmp_path):
    frame = lookup(160_000, 40_000, 800, noisy=True)
    status, said = compile_under_caps(frame, tmp_path, "--classic")
    assert status == 2
    assert "more than 12,500 rules, which is the limit for 800 labels" in said


@pytest.mark.slow
def test_classic_on_a_huge_noisy_table_is_refused(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((600_000, 3)).round(6), columns=list("abc"))
    frame["y"] = random.choice(["p", "q"], len(frame))
    status, said = compile_under_caps(frame, tmp_path, "--classic")
    assert status == 2
    assert "more than 200,000 rules" in said
    assert "leave out --classic" in said


def test_a_column_of_very_many_values_gives_the_same_rules_in_place(tmp_path):
    pytest.importorskip("duckdb")
    frame = lookup(6000, values=1200, labels=6)
    frame.insert(1, "kg", np.arange(len(frame)) % 7)
    frame.loc[(frame.kg > 4) & (frame.y < "q3"), "y"] = "heavy"
    frame.loc[frame.v == "v7", "v"] = "it's {7}"
    frame.loc[frame.v == "v8", "v"] = None
    path = tmp_path / "table.csv"
    frame.to_csv(path, index=False)
    counted = id3gen.train(path, in_database=True)
    assert counted.rules == id3gen.train(path).rules
    assert list(counted.predict(frame)) == list(frame.y)
