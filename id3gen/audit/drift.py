"""What changed since training: each rule's rows and accuracy, and each column's cells."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from id3gen.audit.metrics import Array, count_pairs
from id3gen.audit.shares import Share
from id3gen.audit.weighting import RowWeights
from id3gen.model import Label, RuleList
from id3gen.schema.conform import locate
from id3gen.schema.spellings import group_spellings
from id3gen.schema.table import Cells
from id3gen.sources.arrow import encode
from id3gen.sources.sheet import Sheet

# The flags that a rule can get.
WORSE = "worse"
NEVER_FIRES = "never fires"
MORE_ROWS = "more rows"
FEWER_ROWS = "fewer rows"


@dataclass(frozen=True)
class RuleAudit:
    id: str
    label: Label | None
    rows: float
    share: float | None
    training_rows: float
    training_share: float | None
    labelled: float
    correct: float
    accuracy: float | None
    interval: tuple[float, float] | None  # 95%, of the accuracy now
    training_accuracy: float | None
    flags: tuple[str, ...]


@dataclass(frozen=True)
class ColumnAudit:
    """The fields are named as their JSON keys are, where a gap is a missing value."""

    column: str
    gaps: int
    gap_share: float
    training_gap_share: float
    more_gaps: bool
    new_rows: int
    new_values: dict[str, int]  # commonest first


def audit_rules(
    model: RuleList, rules_met: Array, actual: Array, weights: RowWeights
) -> Iterator[RuleAudit]:
    """`actual` codes each row's true label: one of the target's, then missing, then new."""
    labels, rule_count = model.target.labels, len(model.rules)
    table = count_pairs(rules_met, actual, (rule_count, len(labels) + 2), weights.values)
    total, trained = table.sum().item(), sum(model.counts)
    rules_with_labels = int(np.delete(table, len(labels), axis=1).any(axis=1).sum())
    units = weights.rows_per_unit(rules_met, rule_count).tolist()
    for rule, counts, rows_per_unit in zip(model.rules, table.tolist(), units, strict=True):
        *known, _missing, new = counts
        rows, labelled = sum(counts), sum(known) + new
        share = Share(rows, total, rows_per_unit)
        training_share = Share(rule.rows, trained, rows_per_unit)
        right = training_right = Share(0, 0)
        if rule.label is not None:
            own = labels.index(rule.label)
            right = Share(known[own], labelled, rows_per_unit)
            training_right = Share(rule.counts[own], rule.rows, rows_per_unit)
        flags = {
            WORSE: weights.comparable and right.below(training_right, rules_with_labels or 1),
            NEVER_FIRES: not rows and rule.label is not None,
            MORE_ROWS: weights.comparable and training_share.below(share, rule_count),
            FEWER_ROWS: weights.comparable and share.below(training_share, rule_count),
        }
        yield RuleAudit(
            id=rule.id,
            label=rule.label,
            rows=rows,
            share=share.value,
            training_rows=rule.rows,
            training_share=training_share.value,
            labelled=labelled,
            correct=right.part,
            accuracy=right.value,
            interval=right.interval() if right.whole else None,
            training_accuracy=training_right.value,
            flags=tuple(flag for flag, applies in flags.items() if applies),
        )


def audit_columns(
    model: RuleList, sheet: Sheet, cells: Mapping[str, Cells]
) -> Iterator[ColumnAudit]:
    rows, trained = sheet.cells.num_rows, model.training.rows
    for column, source in zip(model.columns, locate(sheet, list(model.column)), strict=True):
        values = cells[column.name]
        if column.kind == "number":
            missing, new = int(np.isnan(values).sum()), {}
        else:
            missing = int((values == len(column.values)).sum())
            new = count_values(sheet, source, values > len(column.values))
        training_share = model.training.missing.get(column.name, 0)
        in_training = Share(training_share * trained, trained)
        has_risen = in_training.below(Share(missing, rows), tests=len(model.columns))
        # The first missing value matters however rare: no training row showed where it belongs.
        is_first = missing > 0 and not column.has_missing
        yield ColumnAudit(
            column=column.name,
            gaps=missing,
            gap_share=missing / rows,
            training_gap_share=training_share,
            more_gaps=has_risen or is_first,
            new_rows=sum(new.values()),
            new_values=new,
        )


def count_values(sheet: Sheet, name: str, chosen: Array) -> dict[str, int]:
    """The values in the chosen rows of a column, with their counts, commonest first."""
    if not chosen.any():
        return {}
    texts, codes = encode(sheet.cells[name])
    rows_by_code = np.bincount(codes[chosen]).tolist()
    counts = {text: rows for text, rows in zip(texts, rows_by_code, strict=False) if rows}
    totals = {
        value: sum(counts[text] for text in spellings)
        for value, spellings in group_spellings(counts, lambda *_: False).items()
    }
    return dict(sorted(totals.items(), key=lambda pair: (-pair[1], pair[0])))
