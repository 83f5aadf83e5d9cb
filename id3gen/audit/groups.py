"""The groups of rows that `--by` asks for, in any column of a table."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from math import inf

import numpy as np

from id3gen.audit.metrics import Array, ClassScore, Crosstab, Group
from id3gen.audit.printing import gives_labels
from id3gen.emit.words import describe, natural
from id3gen.errors import Id3genError
from id3gen.model import Column, Interval, RuleList
from id3gen.model.cells import is_number
from id3gen.schema.conform import conform
from id3gen.schema.left_out import names_a_code
from id3gen.schema.missing import spellings_for
from id3gen.schema.spellings import group_spellings
from id3gen.schema.table import Cells
from id3gen.schema.target import labelled
from id3gen.sources.arrow import encode
from id3gen.sources.sheet import Sheet

MOST_NUMBERS = 20  # more distinct numbers than this are grouped into quarters
MOST_GROUPS = 1000


def audit_groups(
    model: RuleList, sheet: Sheet, by: str, actual: Array, answers: Array, weights: Array | None
) -> Iterator[Group]:
    """The rates in each group that has rows, for each label and each further answer."""
    labels = len(model.target.labels)
    actual = np.where(actual < labels, actual, actual + len(model.answers) - labels)
    names, codes = _groups(sheet, by, model)
    ends = np.bincount(codes, minlength=len(names)).cumsum()
    for name, rows in zip(names, np.split(np.argsort(codes), ends[:-1]), strict=True):
        if len(rows):
            own_weights = None if weights is None else weights[rows]
            table = Crosstab.of(model.answers, actual[rows], answers[rows], own_weights)
            group = table.as_group(name)
            yield group if gives_labels(model) else _without_errors(group)


def _without_errors(group: Group) -> Group:
    """Only how often each answer is given, and each label true."""
    outcomes = (ClassScore(s.label, s.rows, s.predicted, s.actual) for s in group.outcomes)
    return replace(group, error_rate=None, outcomes=tuple(outcomes))


def _groups(sheet: Sheet, name: str, model: RuleList) -> tuple[list[str | None], Cells]:
    """The groups' names, with None for missing values, and each row's index into them."""
    column = model.column.get(name)
    texts, codes = encode(sheet.cells[name])
    filled = labelled(texts, (*spellings_for(name, sheet), *(column.missing if column else ())))
    is_category = column.kind == "category" if column else names_a_code(name)
    if not is_category and len(filled) > MOST_NUMBERS and all(map(is_number, filled)):
        return _quarters(sheet, column or Column(name, "number"))
    counts = dict(zip(texts, np.bincount(codes, minlength=len(texts)).tolist(), strict=True))
    known = set(column.values if column else ())
    groups = group_spellings(  # two values that the model tells apart stay apart
        {text: counts[text] for text in filled}, lambda one, two: one in known and two in known
    )
    if len(groups) > MOST_GROUPS:
        raise Id3genError(
            f"Column {name!r} has {len(groups):,} different values, and --by takes up to "
            f"{MOST_GROUPS:,}. Choose a column that puts rows into groups."
        )
    names = sorted(groups, key=natural)
    index = {text: at for at, group in enumerate(names) for text in groups[group]}
    return [*names, None], np.array([index.get(text, len(names)) for text in texts])[codes]


def _quarters(sheet: Sheet, column: Column) -> tuple[list[str | None], Cells]:
    numbers = conform(sheet, [column])[column.name]
    cuts = np.unique(np.nanquantile(numbers, [0.25, 0.5, 0.75], method="lower")).tolist()
    bands = (
        Interval(column.name, *ends, low_closed=False) for ends in pairwise([-inf, *cuts, inf])
    )
    codes = np.where(np.isnan(numbers), len(cuts) + 1, np.searchsorted(cuts, numbers))
    return [*(describe(band, column) for band in bands), None], codes
