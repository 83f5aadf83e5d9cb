"""The groups of rows that `--by` asks for, in any column of a table."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import inf

import numpy as np

from id3gen.audit.metrics import Array, ClassScore, Crosstab, answer_codes, ranges_of
from id3gen.audit.sample import Sample
from id3gen.audit.shares import Share
from id3gen.emit.documents.summary import answers_are_labels
from id3gen.emit.words import describe, natural
from id3gen.errors import Id3genError
from id3gen.model import Column, Interval, RuleList
from id3gen.model.cells import is_number
from id3gen.model.ranking import stated_rate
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


@dataclass(frozen=True)
class Group:
    group: str | None  # None for a missing value
    rows: float
    labelled: float
    error_rate: float | None
    stated_rate: float | None  # of the positive label: the mean of what its rows' rules state
    outcomes: tuple[ClassScore, ...]


def audit_groups(
    model: RuleList, sheet: Sheet, by: str, sample: Sample, rules_met: Array
) -> Iterator[Group]:
    """The rates in each group that has rows, for each label and each further answer."""
    further = len(model.answers) - sample.labels
    actual = np.where(sample.actual < sample.labels, sample.actual, sample.actual + further)
    given = answer_codes(model)[rules_met]
    stated = np.array([stated_rate(model, rule) for rule in model.rules], float)[rules_met]
    names, codes = _groups(sheet, by, model)
    ends = np.bincount(codes, minlength=len(names)).cumsum()
    for name, rows in zip(names, np.split(np.argsort(codes), ends[:-1]), strict=True):
        weights = sample.weights[rows]
        if not weights.any():
            continue
        table = Crosstab.of(model.answers, actual[rows], given[rows], weights)
        labelled, scores = table.labelled.sum().item(), table.scores()
        error_rate = Share(labelled - table.right, labelled).value
        if not answers_are_labels(model):  # so that none is right or wrong
            error_rate = None
            scores = tuple(ClassScore(s.label, s.rows, s.predicted, s.actual) for s in scores)
        mean = _mean(stated[rows], weights)
        yield Group(name, weights.sum().item(), labelled, error_rate, mean, scores)


def _mean(rates: Array, weights: Array) -> float | None:
    is_stated = ~np.isnan(rates)
    return Share((rates * weights)[is_stated].sum().item(), weights[is_stated].sum().item()).value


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
    return [*(describe(band, column) for band in bands), None], ranges_of(numbers, cuts)
