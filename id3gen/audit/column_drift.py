"""What changed since training in each tested column: its spread, and its missing and new values."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from id3gen.audit.labels import count_values
from id3gen.audit.metrics import Array, ranges_of
from id3gen.audit.sample import Sample, Totals
from id3gen.audit.shares import COVERAGE, Share, Shift, shift
from id3gen.audit.stability import has_shifted, psi, psi_term
from id3gen.emit.words import describe
from id3gen.model import Column, Interval, RuleList, Values
from id3gen.model.record import Distribution
from id3gen.schema.conform import locate
from id3gen.schema.table import Cells
from id3gen.sources.sheet import Sheet

MISSING_BIN, NEW_BIN = -2, -1  # after a bin for each value, or each range of numbers


@dataclass(frozen=True)
class MovedBin:
    """The value, or range of numbers, that adds most to a column's PSI."""

    condition: str
    was: float
    now: float


@dataclass(frozen=True)
class ColumnAudit:
    """The fields are named as their JSON keys are, where a gap is a missing value."""

    column: str
    gaps: int
    gap_share: float
    training_gap_share: float | None
    more_gaps: bool
    gap_shift: Shift | None
    new_rows: int
    new_share: float
    new_values: dict[str, int]  # commonest first
    new_values_matter: bool
    psi: float | None  # None if the model holds no distribution
    shifted: MovedBin | None  # if the index is large, and more than chance


def audit_columns(
    model: RuleList, sheet: Sheet, cells: Mapping[str, Cells], sample: Sample
) -> Iterator[ColumnAudit]:
    trained, tests = sum(model.counts), len(model.columns)
    for column, source in zip(model.columns, locate(sheet, list(model.column)), strict=True):
        distribution = model.training.distributions.get(column.name)
        bins, size = _bins(column, cells[column.name], distribution)
        new_values = count_values(sheet, source, sample, chosen=bins == size + NEW_BIN)
        totals = sample.totals(bins, size)
        missing, new = totals.share(MISSING_BIN), totals.share(NEW_BIN)
        training_missing = _training_missing(model, column)
        moved = shift(training_missing, trained, missing, COVERAGE, tests)
        gaps = int(sample.rows[bins == size + MISSING_BIN].sum())
        # The first missing value is named however rare: no training row showed where it belongs.
        is_first = gaps > 0 and training_missing == 0
        index = shifted = None
        if distribution:
            was = [share * trained for share in distribution.shares]
            index = psi([*was, 0], totals.rows.tolist())
            if has_shifted(was, totals[:NEW_BIN], tests):  # new values have a test of their own
                shifted = _most_moved(column, distribution, totals)
        yield ColumnAudit(
            column=column.name,
            gaps=gaps,
            gap_share=missing.value or 0,
            training_gap_share=training_missing,
            more_gaps=is_first or bool(moved and moved.rose),
            gap_shift=moved,
            new_rows=sum(new_values.values()),
            new_share=new.value or 0,
            new_values=new_values,
            new_values_matter=new_ones_matter(new, _seen_once(model, column), trained, tests),
            psi=index,
            shifted=shifted,
        )


def new_ones_matter(new: Share, seen_once: int, trained: float, tests: int) -> bool:
    """Fresh rows hold about as many new values as training had values seen once (Good-Turing)."""
    expected = min(seen_once / trained, 1) if trained else None
    moved = shift(expected, trained, new, COVERAGE, tests)
    return bool(moved and moved.rose and moved.matters)


def _training_missing(model: RuleList, column: Column) -> float | None:
    """The share of training rows that lacked a column. An imported tree does not record it."""
    if not model.has_evidence:
        return None
    return model.training.missing.get(column.name, None if column.has_missing else 0)


def _seen_once(model: RuleList, column: Column) -> int:
    """How many of a column's values had one training row; at most, if that is not recorded."""
    distribution = model.training.distributions.get(column.name)
    if distribution is None or model.training.weighted:
        return len(column.values)
    shares, trained = distribution.shares[: len(column.values)], sum(model.counts)
    return sum(round(share * trained) == 1 for share in shares)


def _bins(column: Column, cells: Cells, distribution: Distribution | None) -> tuple[Array, int]:
    """Each row's bin, and the number of bins."""
    if column.kind == "category":
        return cells, len(column.values) + 2
    cuts = distribution.cuts if distribution else ()
    return ranges_of(cells, cuts), len(cuts) + 3


def _most_moved(column: Column, distribution: Distribution, totals: Totals) -> MovedBin:
    was, now = (*distribution.shares, 0), (totals.rows / totals.whole).tolist()
    at = int(np.argmax(list(map(psi_term, was, now))))
    is_missing, is_new = at == len(now) + MISSING_BIN, at == len(now) + NEW_BIN
    condition: Values | Interval
    if column.kind == "category":
        condition = Values(column.name, frozenset(column.values[at : at + 1]), is_missing, is_new)
    elif is_missing:
        condition = Interval.only_missing(column.name)
    else:
        ends = (-np.inf, *distribution.cuts, np.inf)
        condition = Interval(column.name, ends[at], ends[at + 1], low_closed=False)
    return MovedBin(describe(condition, column), was[at], now[at])
