"""What the project promises about itself: examples, docs, layers and installs."""

import ast
import doctest
import importlib
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
import typer
from support import ROOT

from id3gen.cli import app

PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SOURCES = sorted(ROOT.glob("id3gen/**/*.py"))
SHARED = {"errors", "model", "options", "progress"}
MAY_IMPORT = {
    "model": set(),
    "engines": {"emit", "sources", "counting"},
    "sources": {"engines"},
    "schema": {"engines", "sources", "counting"},
    "counting": {"engines", "sources", "schema"},
    "predict": {"sources", "schema"},
    "learn": {"sources", "schema", "counting", "predict"},
    "emit": {"engines"},
    "audit": {"sources", "schema", "predict", "emit"},
    "verify": {"engines", "sources", "schema", "predict", "emit", "audit"},
}


def test_the_examples_are_fresh(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples" / "refresh.py", tmp_path], check=True)
    made = list(tmp_path.glob("*/*"))
    assert len(made) >= 12
    for path in made:
        assert path.read_bytes() == (ROOT / "examples" / path.relative_to(tmp_path)).read_bytes()


def test_the_readme_shows_real_output(cli, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    blocks = re.findall(r"```console\n(.*?)```", PAGES[0].read_text("utf-8"), re.DOTALL)
    steps = re.findall(r"^\$ id3gen (.*)\n((?:[^$].*\n)*)", "".join(blocks), re.MULTILINE)
    assert steps
    for command, shown in steps:
        done = cli(*shlex.split(command))
        assert shown.strip() in done.stdout + done.stderr


def test_every_flag_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    commands = typer.main.get_command(app).commands.values()
    flags = {name for each in commands for option in each.params for name in option.opts}
    assert "--max-rules" in flags
    assert not {name for name in flags if name.startswith("--") and name not in manual}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_docstrings_are_true():
    paths = [path for path in SOURCES if ">>>" in path.read_text("utf-8")]
    names = [".".join(path.relative_to(ROOT).with_suffix("").parts) for path in paths]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert results and not any(result.failed for result in results)


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_follow_the_pipeline(package):
    trees = [
        ast.parse(path.read_bytes()) for path in SOURCES if package in path.relative_to(ROOT).parts
    ]
    imports = [
        node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)
    ]
    used = {node.module.split(".")[1] for node in imports if node.module.startswith("id3gen.")}
    assert used and used - {package} - SHARED <= MAY_IMPORT[package]


@pytest.mark.slow
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_a_clean_install_compiles(tmp_path, way):
    def run(*command):
        environment = {name: x for name, x in os.environ.items() if name != "PYTHONPATH"}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    uv, clone, scripts = (sys.executable, "-m", "uv"), tmp_path / "clone", tmp_path / "env" / "bin"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "*env"))
    git = ("git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.com")
    for step in ("init --quiet", "add .", "commit --quiet --no-gpg-sign -m copy"):
        run(*git, *step.split())
    run(*uv, "venv", "--quiet", "--python", sys.executable, "env")
    if way == "wheel":
        run(*uv, "build", "--quiet", "--out-dir", "dist", clone)  # by way of the sdist
    package = next(tmp_path.glob("dist/*.whl"), f"git+{clone.as_uri()}")
    run(*uv, "pip", "install", "--quiet", "--python", scripts / "python", package)
    shutil.rmtree(clone)
    example, files = ROOT / "examples" / "play-tennis", ["classifier.py", "classifier.sql"]
    run(
        scripts / "id3gen", "compile", example / "data.csv", *(f"-o{x}" for x in [*files, "r.html"])
    )
    for name in files:
        assert (tmp_path / name).read_bytes() == (example / name).read_bytes()
