"""The true labels of a table's rows, also for a written list that declares none."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from id3gen.audit.metrics import Array, total_by
from id3gen.audit.sample import Sample
from id3gen.errors import Id3genError
from id3gen.model import Clause, RuleList, Target
from id3gen.options import ReadOptions
from id3gen.schema.conform import conform_labels
from id3gen.schema.missing import spellings_for
from id3gen.schema.spellings import group_spellings
from id3gen.schema.target import check_classes, group_labels, label_type, labelled
from id3gen.sources.arrow import encode
from id3gen.sources.column_names import find, match
from id3gen.sources.sheet import Sheet


def with_labels(model: RuleList, sheet: Sheet, reading: ReadOptions) -> RuleList:
    """A list that declares no labels takes the table's. An answer that spells one becomes it."""
    source = _source(model.target, sheet, reading)
    if model.target.labels or source is None:
        return model
    texts, codes = encode(sheet.cells[source])
    rows = dict(zip(texts, np.bincount(codes, minlength=len(texts)).tolist(), strict=True))
    counts = {text: rows[text] for text in labelled(texts, spellings_for(source, sheet))}
    if not any(counts.values()):
        return model
    check_classes(source, counts, categorical=False)
    labels = group_labels(counts, lambda one, other: False, label_type(sheet, source))
    target = Target(model.target.name, tuple(labels))

    def relabelled(clause: Clause) -> Clause:
        if clause.rule.label is not None:
            with suppress(Id3genError):
                label = target.labels[target.index(clause.rule.label)]
                return replace(clause, rule=replace(clause.rule, label=label))
        return clause

    return replace(model, target=target, clauses=tuple(map(relabelled, model.clauses)))


def _source(target: Target, sheet: Sheet, reading: ReadOptions) -> str | None:
    names = sheet.cells.column_names
    return find(reading.target, names) if reading.target else match(target.name, names)


def true_labels(target: Target, sheet: Sheet, reading: ReadOptions) -> Array:
    """Each row's true label: its place among the target's, then missing, then new."""
    source = _source(target, sheet, reading)
    if source is None or not target.labels:
        return np.full(sheet.cells.num_rows, len(target.labels))
    return conform_labels(sheet, Target(source, target.labels))


def new_labels(
    target: Target, sheet: Sheet, reading: ReadOptions, sample: Sample
) -> dict[str, int]:
    source = _source(target, sheet, reading)
    if source is None:
        return {}
    return count_values(sheet, source, sample, chosen=sample.actual > sample.labels)


def count_values(sheet: Sheet, name: str, sample: Sample, chosen: Array) -> dict[str, int]:
    """The values in the chosen lines of a column, with their rows, commonest first."""
    if not chosen.any():
        return {}
    texts, codes = encode(sheet.cells[name])
    rows_by_code = total_by(codes[chosen], sample.rows[chosen], len(texts)).tolist()
    counts = {text: count for text, count in zip(texts, rows_by_code, strict=True) if count}
    totals = {
        value: sum(counts[text] for text in spellings)
        for value, spellings in group_spellings(counts, lambda *_: False).items()
    }
    return dict(sorted(totals.items(), key=lambda pair: (-pair[1], pair[0])))
