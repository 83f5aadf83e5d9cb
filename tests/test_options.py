import inspect
import subprocess
import sys

import pytest
import typer
from support import ROOT

import id3gen
from id3gen.cli.commands import app
from id3gen.options import TrainOptions, as_flag, parse_pairs


def test_every_option_of_train_is_a_keyword_and_a_flag():
    keywords = list(inspect.signature(id3gen.train).parameters)
    assert keywords[:2] == ["data", "target"]
    assert set(keywords[1:]) == set(TrainOptions.names())
    command = typer.main.get_command(app).commands["compile"]
    flags = {name for option in command.params for name in option.opts}
    assert {as_flag(name) for name in keywords[1:]} - flags == {"--estimate"}


def test_a_misspelt_keyword_gets_a_suggestion():
    with pytest.raises(id3gen.Id3genError, match="Did you mean 'max_rules'"):
        id3gen.train([{"a": 1, "b": 2}], max_rule=3)


@pytest.mark.parametrize(
    ("given", "message"), [("a", "Give A=B, not 'a'"), (["a=1", "a=2"], "'a' is given twice")]
)
def test_bad_pairs_are_named(given, message):
    with pytest.raises(id3gen.Id3genError, match=message):
        parse_pairs(given, "Give A=B")


@pytest.mark.slow
def test_mypy_checks_the_keywords(tmp_path):
    program = "import id3gen\nid3gen.train('a', 'b', ignore=['c'])\nid3gen.train('a', cv='x')"
    (tmp_path / "use.py").write_text(program)
    command = [sys.executable, "-m", "mypy", tmp_path / "use.py"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True)
    errors = [line for line in done.stdout.decode().splitlines() if ": error:" in line]
    assert len(errors) == 1 and 'use.py:3: error: Argument "cv"' in errors[0]
