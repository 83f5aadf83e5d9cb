"""The manual is true: its examples run, its links lead somewhere, and it names every flag."""

import re
import subprocess
import sys

import pytest
import typer
from support import ROOT, manual

from id3gen.cli.commands import app


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def pages_with_examples():
    for page in manual.PAGES:
        if manual.needs_postgres(page):
            yield pytest.param(page, marks=pytest.mark.server)
        elif manual.BLOCK.search(page.read_text("utf-8")):
            yield page


@pytest.mark.parametrize("page", list(pages_with_examples()), ids=name_of)
def test_a_page_shows_real_output(page, tmp_path):
    """If the output changed on purpose, run `python docs/refresh.py`."""
    assert page.read_text("utf-8") == manual.refreshed(page, tmp_path)


@pytest.mark.parametrize("page", manual.PAGES, ids=name_of)
def test_no_example_is_in_a_block_that_is_not_run(page):
    rest = manual.BLOCK.sub("", page.read_text("utf-8"))
    assert not re.findall(r"^(?: *\$ | *>>> |```python).*", rest, re.MULTILINE)


@pytest.mark.parametrize("page", manual.PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_flag_is_in_the_manual():
    text = "".join(page.read_text("utf-8") for page in manual.PAGES)
    commands = typer.main.get_command(app).commands.values()
    names = {name for command in commands for option in command.params for name in option.opts}
    flags = {name for name in names if name.startswith("--")}
    assert "--max-rules" in flags
    assert flags <= set(re.findall(r"--[\w-]+", text))


def test_ci_runs_the_test_command_of_the_readme():
    (command,) = re.findall(
        r"^    (uv run .*pytest.*)", (ROOT / "README.md").read_text("utf-8"), re.M
    )
    assert command in (ROOT / ".ci" / "run").read_text("utf-8").splitlines()


def test_the_churn_tables_come_from_their_generator(tmp_path):
    folder = ROOT / "examples" / "churn"
    subprocess.run([sys.executable, folder / "generate.py", tmp_path], check=True)
    for name in ("march.csv", "april.csv"):
        assert (tmp_path / name).read_bytes() == (folder / name).read_bytes()


@pytest.mark.parametrize(
    ("shown", "real", "wanted"),
    [
        ("a|b", "a|c", "a|c"),
        ("a", "a|b", "a|b"),
        ("a|...|d", "a|b|c|d", "a|...|d"),
        ("a|...|d", "x|b|c|y", "x|...|y"),
        ("...|c|d|...", "a|b|c|x|e|f", "...|c|x|..."),
        ("version ...|b", "version 3|c", "version ...|c"),
    ],
)
def test_stale_output_is_replaced_and_elisions_stay(shown, real, wanted):
    assert manual.updated(shown.split("|"), real.split("|")) == wanted.split("|")


@pytest.mark.parametrize(
    "block", ["console\n$ false", "console\n$ true\n$ echo $?", "pycon\n>>> 1 / 0"]
)
def test_an_example_with_the_wrong_status_is_an_error(block, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"```{block}\n```\n")
    with pytest.raises(AssertionError, match=r"exited with|ZeroDivisionError"):
        manual.refreshed(page, tmp_path)
