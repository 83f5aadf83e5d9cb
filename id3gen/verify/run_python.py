"""Running a Python file on rows, in a process of its own."""

import ast
import json
import pickle
import platform
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from id3gen.emit.formats import emit
from id3gen.errors import Id3genError
from id3gen.model import Tree
from id3gen.verify.comparison import Answer
from id3gen.verify.probes import Row

OUTPUTS = ("label", "label", "rule", "confidence", "probabilities")  # of predict, then of decide
PATIENCE = 60  # seconds for one batch, which normally takes about one


class PythonFile:
    engine, version = "python", platform.python_version()
    typed, positive = False, None
    cells = 1_000_000  # in one batch
    strays = ("12 kg",)  # text that a number column must refuse

    def __init__(self, tree: Tree, name: str, source: bytes) -> None:
        self.tree, self.name, self.source = tree, name, source
        self.text = source.decode("utf-8-sig", "replace")
        self.notes: list[str] = []

    def compiled(self, flat: bool) -> str:
        return emit(self.tree, "python", flat=flat)

    def literals(self, text: str) -> list[str | float]:
        values = (n.value for n in ast.walk(ast.parse(text)) if isinstance(n, ast.Constant))
        return [value for value in values if isinstance(value, str | int | float)]

    def run(self, rows: Sequence[Row]) -> list[Answer]:
        command = [sys.executable, "-I", "-B", str(Path(__file__).with_name("python_child.py"))]
        work = pickle.dumps((self.name, self.source, list(self.tree.column), rows))
        try:
            done = subprocess.run(command, input=work, capture_output=True, timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            raise Id3genError(f"It gave no answer in {PATIENCE} seconds.") from None
        if done.returncode or not done.stdout:
            last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise Id3genError(f"Python stopped: {last or f'status {done.returncode}'}")
        return list(map(cache(as_answer), done.stdout.splitlines()))


def as_answer(line: bytes | str) -> Answer:
    if isinstance(given := json.loads(line), str):
        return Answer(error=given)
    return Answer(tuple(zip(OUTPUTS, given, strict=False)))
