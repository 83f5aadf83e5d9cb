"""Signals, full disks and closed pipes: the right status, no traceback, and nothing left."""

import os
import resource
import signal
import subprocess
import sys
import time

import pytest

import id3gen

ROWS = "sky,pay,out\n" + "sun,1.5,yes\nrain,2.5,no\n" * 20_000
RUN = "from id3gen.cli import main; main()"
# Holds a run at the point where its temporary files exist.
PAUSE_AFTER_A_BATCH = """
import pathlib, time
from id3gen.sources import load

def then_pause(*arguments, read=load.read_delimited):
    yield from read(*arguments)
    pathlib.Path("../paused").touch()
    time.sleep(60)

load.read_delimited = then_pause
"""
INTERRUPT_AN_IMPORT = """
import signal, sys

def interrupt(event, arguments):
    if event == "import" and arguments[0] == {module!r}:
        signal.raise_signal(signal.SIGINT)

sys.addaudithook(interrupt)
"""


@pytest.fixture
def folder(tmp_path):
    """Holds the inputs, and is both the working and the temporary folder."""
    made = tmp_path / "work"
    made.mkdir()
    (made / "rows.csv").write_text(ROWS)
    id3gen.train({"sky": ["sun", "rain"] * 9, "out": ["yes", "no"] * 9}).save(made / "model.json")
    yield made
    assert sorted(path.name for path in made.iterdir()) == ["model.json", "rows.csv"]


def start(folder, *arguments, first="", file_size=None):
    def prepare():
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)
        if file_size:
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size))

    return subprocess.Popen(
        [sys.executable, "-B", "-c", f"{first}\n{RUN}", *arguments],
        cwd=folder,
        env={**os.environ, "TMPDIR": str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=prepare,
    )


@pytest.mark.parametrize(
    ("number", "command"),
    [
        (signal.SIGTERM, "compile rows.csv --in-database -o rules.sql"),
        (signal.SIGHUP, "predict model.json rows.csv -o scored.csv"),
        (signal.SIGTERM, "predict model.json rows.csv -o scored.xlsx"),
    ],
)
def test_a_stopped_run_leaves_nothing(folder, number, command):
    (folder / "rows.csv").write_text(ROWS[:252])
    process = start(folder, *command.split(), first=PAUSE_AFTER_A_BATCH)
    while not (folder.parent / "paused").exists():
        assert process.poll() is None
        time.sleep(0.02)
    assert len(list(folder.iterdir())) > 2
    process.send_signal(number)
    assert process.communicate(timeout=30)[1] == "Interrupted.\n"
    assert process.returncode == 128 + number


@pytest.mark.parametrize("module", ["typer", "id3gen.api", "numpy"])
def test_ctrl_c_while_modules_load(folder, module):
    process = start(folder, "compile", "rows.csv", first=INTERRUPT_AN_IMPORT.format(module=module))
    assert process.communicate(timeout=30)[1] == "Interrupted.\n"
    assert process.returncode == 130


@pytest.mark.parametrize(("rows", "file_size"), [(2, 2000), (2000, 50_000)])
def test_no_room_for_a_workbook(folder, rows, file_size):
    (folder / "rows.csv").write_text("".join(ROWS.splitlines(True)[: rows + 1]))
    process = start(
        folder, "predict", "model.json", "rows.csv", "-o", "s.xlsx", file_size=file_size
    )
    assert process.communicate(timeout=30)[1] == "Error: Cannot write s.xlsx: File too large.\n"
    assert process.returncode == 2


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_reader_that_stops_early_gets_no_complaint(folder, monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    with start(folder, "predict", "model.json", "rows.csv") as process:
        assert process.stdout.readline().startswith("sky,pay,out,prediction")
        assert process.stdout.readline().startswith("sun")
        process.stdout.close()
        assert process.stderr.read() == ""
    assert process.returncode == 128 + signal.SIGPIPE
