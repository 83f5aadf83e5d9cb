"""What changed since training: each rule's rows and accuracy, and each column's cells."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from id3gen.audit.metrics import Array
from id3gen.audit.shares import Share
from id3gen.model import Label, Tree
from id3gen.schema.conform import locate
from id3gen.schema.spellings import group_spellings
from id3gen.schema.table import Cells
from id3gen.sources.arrow import encode
from id3gen.sources.sheet import Sheet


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
    column: str
    gaps: int
    gap_share: float
    training_gap_share: float
    more_gaps: bool
    new_rows: int
    new_values: dict[str, int]  # commonest first


def audit_rules(tree: Tree, table: Array, worth: Array, compare: bool) -> Iterator[RuleAudit]:
    """`table` counts rows by rule and by true label (then none, then a new one)."""
    labels, total, trained = tree.target.labels, table.sum().item(), sum(tree.nodes[0].counts)
    tests = int(np.delete(table, len(labels), axis=1).any(axis=1).sum()) or 1
    for rule, counts, each in zip(tree.rules, table.tolist(), worth.tolist(), strict=True):
        rows, labelled = sum(counts), sum(counts[: len(labels)]) + counts[-1]
        share, share_then = Share(rows, total, each), Share(rule.rows, trained, each)
        right = right_then = Share(0, 0)
        if rule.label is not None:
            at = labels.index(rule.label)
            right = Share(counts[at], labelled, each)
            right_then = Share(rule.counts[at], rule.rows, each)
        flags = {
            "worse": compare and right.below(right_then, tests),
            "never fires": not rows and rule.label is not None,
            "more rows": compare and share_then.below(share, len(tree.rules)),
            "fewer rows": compare and share.below(share_then, len(tree.rules)),
        }
        yield RuleAudit(
            rule.id,
            rule.label,
            rows,
            share.value,
            rule.rows,
            share_then.value,
            labelled,
            right.part,
            right.value,
            right.interval() if right.whole else None,
            right_then.value,
            tuple(flag for flag, raised in flags.items() if raised),
        )


def audit_columns(tree: Tree, sheet: Sheet, cells: Mapping[str, Cells]) -> Iterator[ColumnAudit]:
    rows, trained = sheet.cells.num_rows, tree.training.rows
    for column, source in zip(tree.columns, locate(sheet, list(tree.column)), strict=True):
        values, then = cells[column.name], tree.training.gaps.get(column.name, 0)
        if column.kind == "number":
            gaps, new = int(np.isnan(values).sum()), {}
        else:
            gaps = int((values == len(column.values)).sum())
            new = commonest(sheet, source, values > len(column.values))
        # The first gap in a column matters however rare: no training row showed where it belongs.
        more = Share(then * trained, trained).below(Share(gaps, rows), len(tree.columns))
        more |= gaps > 0 and not column.has_missing
        yield ColumnAudit(column.name, gaps, gaps / rows, then, more, sum(new.values()), new)


def commonest(sheet: Sheet, name: str, rows: Array) -> dict[str, int]:
    """The values in some rows of a column, with their counts."""
    if not rows.any():
        return {}
    texts, codes = encode(sheet.cells[name])
    counts = {t: n for t, n in zip(texts, np.bincount(codes[rows]).tolist(), strict=False) if n}
    groups = group_spellings(counts, lambda *_: False)
    totals = ((value, sum(counts[text] for text in each)) for value, each in groups.items())
    return dict(sorted(totals, key=lambda pair: (-pair[1], pair[0])))
