"""What the project promises about itself: examples, docs, layers and installs."""

import ast
import doctest
import importlib
import os
import re
import shutil
import subprocess
import sys
import tomllib
from collections import Counter

import pytest
from support import ROOT

SOURCES = sorted(ROOT.glob("id3gen/**/*.py"))
SHARED = {"errors", "model", "options", "progress"}
MAY_IMPORT = {
    "model": set(),
    "engines": set(),
    "sources": {"engines"},
    "schema": {"engines", "sources"},
    "counting": {"engines", "sources", "schema"},
    "predict": {"sources", "schema"},
    "learn": {"sources", "schema", "counting", "predict"},
    "importers": {"sources", "emit"},
    "emit": {"engines"},
    "audit": {"sources", "schema", "predict", "emit"},
    "policy": {"sources", "schema", "counting", "learn", "importers", "emit"},
    "verify": {"engines", "sources", "schema", "predict", "emit", "audit"},
}


def test_the_examples_are_fresh(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples" / "refresh.py", tmp_path], check=True)
    made = list(tmp_path.glob("*/*"))
    assert len(made) >= 12
    for path in made:
        assert path.read_bytes() == (ROOT / "examples" / path.relative_to(tmp_path)).read_bytes()


def test_no_two_classes_or_modules_share_a_name():
    classes = [
        name
        for path in SOURCES
        for name in re.findall(r"(?m)^class (\w+)", path.read_text("utf-8"))
    ]
    # A command's module is named after the function that it wraps.
    modules = [
        path.name for path in SOURCES if path.parent.name != "cli" and path.stem != "__init__"
    ]
    for names in (classes, modules):
        assert not [name for name, count in Counter(names).items() if count > 1]


def test_every_package_is_shipped():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    packages = {".".join(path.relative_to(ROOT).parent.parts) for path in SOURCES}
    assert packages <= set(settings["tool"]["setuptools"]["packages"])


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
    modules = {node.module for node in imports} - {"id3gen.learn.tuning"}  # only constants
    used = {module.split(".")[1] for module in modules if module.startswith("id3gen.")}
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
