"""What `id3gen compile` says about its run: lines for people, or data for programs."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from id3gen.api import Model
from id3gen.emit.documents.summary import accuracy, bands, ranking, tilt
from id3gen.emit.words import named, plural
from id3gen.emit.wrapping import hang
from id3gen.model import RuleList
from id3gen.model.ranking import gains
from id3gen.model.text import visible
from id3gen.policy.remarks import accuracy_on_table


def summary_lines(
    model: Model, formats: Mapping[Path | None, str], target_assumed: bool, dialect: str | None
) -> Iterator[str]:
    rules = model.rule_list
    target = f"Target: {named(rules.target.name)}"
    if target_assumed:
        target += " (assumed: the last column; choose another with --target)"
    lines = [target]
    # A list that is printed beside this summary opens with the figures.
    if not (formats.get(None) == "text" and os.path.sameopenfile(1, 2)):
        lines += _figures(rules)
    lines += [*tilt(rules), *model.notes]
    if "sql" in formats.values() and not dialect:
        assumed_dialect = rules.training.dialect or "sqlite"
        lines.append(f"The SQL is for {assumed_dialect}; choose another engine with --dialect.")
    if written := [str(path) for path in formats if path]:
        lines.append(f"Wrote {', '.join(written)}.")
    return (hang(visible(line), indent=2) for line in lines)


def _figures(rules: RuleList) -> Iterator[str]:
    size = f"{plural(len(rules.rules), 'rule')} on {plural(len(rules.columns), 'column')}"
    if rules.has_evidence:
        rows = plural(rules.training.rows, "row")
        size += f", from {rows}" if rules.is_learnt_here else f", counted on {rows}"
    yield f"{size}. Fingerprint {rules.fingerprint}."
    if not rules.has_evidence:
        yield "No table was counted, so there is no evidence. Figures in comments are not read."
    yield from (f"{line}." for line in ranking(rules))
    yield from (f"Accuracy: {line}." for line in accuracy(rules))


def summary_data(
    model: Model, texts: Mapping[Path | None, str], target_assumed: bool
) -> dict[str, Any]:
    """The keys are public: see docs/documents.md and docs/policy.md."""
    rules, training = model.rule_list, model.rule_list.training
    return {
        "target": rules.target.name,
        "target_assumed": target_assumed,
        "labels": model.labels,
        "positive": None if training.positive is None else model.labels[training.positive],
        "rows": training.rows,
        "rules": len(rules.rules),
        "fingerprint": rules.fingerprint,
        "options": training.options,
        "columns": list(rules.column),
        "unused": training.unused,
        "left_out": training.left_out,
        "estimate": training.estimate and asdict(training.estimate),
        "accuracy_on_table": accuracy_on_table(rules),
        "gains": [asdict(gain) for gain in gains(bands(rules))],
        "notes": model.notes,
        "written": [str(path) for path in texts if path],
        "output": texts.get(None),
    }
