"""Running a Python file on rows, in a process of its own."""

import ast
import json
import pickle
import platform
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from id3gen.emit.formats import emit
from id3gen.errors import Id3genError
from id3gen.verify.probes import Row
from id3gen.verify.runner import Answer, Job, Runner

OUTPUTS = ("label", "label", "rule", "confidence", "probabilities")  # of predict, then of decide
TIMEOUT = 60  # seconds for one batch, which normally takes about one


@contextmanager
def open_python(job: Job) -> Iterator[Runner]:
    if job.db is not None or job.table is not None:
        raise Id3genError("--db and --table are for SQL. To add rows, give --data FILE.")
    yield PythonRunner(job)


class PythonRunner(Runner):
    engine = "python"
    version = platform.python_version()
    batch_cells = 1_000_000

    def __init__(self, job: Job) -> None:
        self.job = job
        self.notes = []

    def compiled(self, flat: bool) -> str:
        return emit(self.job.model, "python", flat=flat)

    def literals(self, text: str) -> list[str | float]:
        values = (n.value for n in ast.walk(ast.parse(text)) if isinstance(n, ast.Constant))
        return [value for value in values if isinstance(value, str | int | float)]

    def run(self, rows: Sequence[Row]) -> list[Answer]:
        command = [sys.executable, "-I", "-B", str(Path(__file__).with_name("python_child.py"))]
        work = pickle.dumps((self.job.name, self.job.source, list(self.job.model.column), rows))
        try:
            done = subprocess.run(command, input=work, capture_output=True, timeout=TIMEOUT)
        except subprocess.TimeoutExpired:
            raise Id3genError(f"It gave no answer in {TIMEOUT} seconds.") from None
        if done.returncode or not done.stdout:
            last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise Id3genError(f"Python stopped: {last or f'status {done.returncode}'}")
        return list(map(cache(as_answer), done.stdout.splitlines()))


def as_answer(line: bytes | str) -> Answer:
    if isinstance(given := json.loads(line), str):
        return Answer(error=given)
    return Answer(tuple(zip(OUTPUTS, given, strict=False)))
