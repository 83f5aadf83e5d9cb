"""Whether a generated file answers as its model does, found by running it."""

import hashlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from id3gen.audit.printing import show
from id3gen.emit import wrapping
from id3gen.emit.words import amount
from id3gen.errors import Id3genError
from id3gen.model import RuleList, saved
from id3gen.options import ReadOptions
from id3gen.verify.comparison import AnswerComparison, Difference
from id3gen.verify.run_python import open_python
from id3gen.verify.run_sql import open_sql
from id3gen.verify.runner import Job, Runner
from id3gen.verify.trials import try_data, try_derived_rows, try_table

RUNNERS: dict[str, Callable[[Job], AbstractContextManager[Runner]]] = {
    ".py": open_python,
    ".sql": open_sql,
}


@dataclass(frozen=True)
class Trial:
    source: str
    rows: int
    differing: int


@dataclass(frozen=True, repr=False)
class Verification:
    passed: bool
    id3gen: str
    fingerprint: str
    rules: int
    model_sha256: str
    file: str
    file_sha256: str
    engine: str
    engine_version: str
    compared: tuple[str, ...]
    rows: int
    differing: int
    trials: tuple[Trial, ...]
    differences: tuple[Difference, ...]
    error: str | None  # why the file could not be run to the end
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        rows = [(each.source, amount(each.rows), amount(each.differing)) for each in self.trials]
        trials = wrapping.table(["Rows from", "Tried", "Differ"], rows, "<>>")
        return show("verify", self.to_dict(), trials_table=trials)


def verify(
    model: RuleList,
    file: str | Path,
    *,
    db: str | None = None,
    data: Any = None,
    table: str | None = None,
    reading: ReadOptions | None = None,
) -> Verification:
    """Execute a .py or .sql file, and compare its answers with the model's."""
    path, reading = Path(file), reading or ReadOptions()
    try:
        source = path.read_bytes()
    except OSError as error:
        raise Id3genError(f"Cannot read {path}: {error.strerror}.") from error
    open_runner = RUNNERS.get(path.suffix.lower())
    if open_runner is None:
        raise Id3genError(f"verify runs {' and '.join(RUNNERS)} files, and {path.name} is neither.")
    with open_runner(Job(model, path.name, source, db=db, table=table)) as runner:
        comparison = AnswerComparison(model, runner.positive)
        try_derived_rows(runner, comparison)
        if comparison.passed and not comparison.compared:
            raise Id3genError(
                f"{path.name} gives only evidence, and the model has none to compare it with. "
                "Give the model.json that it was compiled with."
            )
        if comparison.uncompared:
            runner.notes.append(
                "The model has no evidence, so confidences and probabilities were not compared."
            )
        if data is not None:
            try_data(runner, comparison, data, reading)
        if table is not None:
            try_table(runner, comparison, table, reading)
    return _record(runner, comparison)


def _record(runner: Runner, comparison: AnswerComparison) -> Verification:
    job, differing = runner.job, comparison.differing
    # A wrong answer comes before a right one from the wrong arm.
    differences = sorted(comparison.differences.values(), key=lambda d: d.model == d.file)
    return Verification(
        passed=comparison.passed,
        id3gen=version("id3gen"),
        fingerprint=job.model.fingerprint,
        rules=len(job.model.rules),
        model_sha256=hashlib.sha256(saved.dumps(job.model).encode()).hexdigest(),
        file=job.name,
        file_sha256=hashlib.sha256(job.source).hexdigest(),
        engine=runner.engine,
        engine_version=runner.version,
        compared=tuple(comparison.compared),
        rows=comparison.rows.total(),
        differing=differing.total(),
        trials=tuple(Trial(name, rows, differing[name]) for name, rows in comparison.rows.items()),
        differences=tuple(differences),
        error=comparison.error,
        notes=tuple(dict.fromkeys(runner.notes)),
    )
