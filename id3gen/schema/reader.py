"""The one reader: a table's target, rows, labels and columns, decided from its profile."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic

from numpy.typing import NDArray

from id3gen.errors import Id3genError
from id3gen.model import Label, Target
from id3gen.options import ReadOptions
from id3gen.schema import kinds
from id3gen.schema.kinds import Decision
from id3gen.schema.missing import unmatched_notes
from id3gen.schema.orders import in_order
from id3gen.schema.profile import ColumnSpec, Labels, Profile, Stored
from id3gen.schema.roles import assign_roles
from id3gen.schema.rows import choose_rows
from id3gen.schema.spellings import separated
from id3gen.schema.table import Schema
from id3gen.schema.target import (
    check_assumed,
    check_classes,
    doubtful_label_notes,
    group_labels,
    label_type,
)

PairCounts = Callable[[str, str], Iterable[NDArray[Any]]]
"""For two texts of the target, each column's rows as a table: the two texts × ascending values."""


@dataclass(frozen=True)
class DecidedTable(Generic[Stored]):
    """A schema, and the rows to learn from as their profile holds them."""

    schema: Schema
    columns: tuple[Stored, ...]  # one for each of the schema's columns
    labels: Labels[Stored]
    weight: Stored | None
    target_counts: Mapping[str, int]  # lines by the target's text
    target_rows: Mapping[str, int]  # the same, with each line counted as the rows it stands for
    label_type: type | None


def decide_table(profile: Profile[Stored], options: ReadOptions) -> DecidedTable[Stored]:
    """Make every decision about a table. Labels that look alike are one until `split_labels`."""
    sheet = profile.sheet
    roles = assign_roles(sheet, options, profile.blank_share)
    rows = choose_rows(profile, roles, lambda spec: _read_weight(profile, spec))
    target = roles.target.name
    check_classes(target, rows.counts, categorical=roles.target.kind == "category")
    if roles.target_assumed and not roles.target.told_categorical:
        check_assumed(target, rows.counts)

    kind = label_type(sheet, target)
    groups = group_labels(rows.counts, lambda one, other: False, kind)
    labels = Labels(rows.kept.target, _label_index(groups))

    decisions, stored = _decide_columns(rows.kept.profile, roles.features, labels)
    used, left_out, column_notes = _choose_columns(decisions)
    missing_cells = {name: decision.missing_cells for name, decision in decisions.items()}
    schema = Schema(
        target=Target(target, tuple(groups)),
        columns=tuple(decision.column for decision in used if decision.column),
        rows=sum(rows.counts.values()),
        left_out=left_out,
        notes=(
            *sheet.notes,
            *rows.notes,
            *doubtful_label_notes(target, rows.counts),
            *unmatched_notes(sheet, {**missing_cells, target: rows.missing_labels}),
            *column_notes,
        ),
        target_assumed=roles.target_assumed,
        dialect=sheet.dialect,
        counted=roles.counted,
        orders={each.column.name: each.order for each in used if each.column and each.order},
    )
    columns = tuple(stored[column.name] for column in schema.columns)
    return DecidedTable(schema, columns, labels, rows.kept.weight, rows.lines, rows.counts, kind)


def split_labels(table: DecidedTable[Stored], pair_counts: PairCounts) -> DecidedTable[Stored]:
    """Make separate labels of the spellings, such as hid and hId, that some column tells apart.

    This is a step of its own because SQL can count by a number column only once it has bins.
    """
    schema = table.schema
    if len(schema.target.labels) == len(table.target_counts) or not schema.columns:
        return table
    ordered = [column.kind == "number" for column in schema.columns]

    def apart(one: str, other: str) -> bool:
        return separated(zip(pair_counts(one, other), ordered, strict=True), len(ordered))

    groups = group_labels(table.target_rows, apart, table.label_type)
    return replace(
        table,
        schema=replace(schema, target=Target(schema.target.name, tuple(groups))),
        labels=replace(table.labels, index=_label_index(groups)),
    )


def _label_index(groups: Mapping[Label, Sequence[str]]) -> dict[str, int]:
    return {text: i for i, spellings in enumerate(groups.values()) for text in spellings}


def _read_weight(profile: Profile[Stored], spec: ColumnSpec) -> Stored:
    _, stored = _decide_columns(profile, [spec], labels=None)
    if spec.name not in stored:
        raise Id3genError(
            f"Column {spec.name!r} says what each line is worth, so it needs numbers."
        )
    return stored[spec.name]


def _decide_columns(
    profile: Profile[Stored], specs: Sequence[ColumnSpec], labels: Labels[Stored] | None
) -> tuple[dict[str, Decision], dict[str, Stored]]:
    """By name, the decision on each column, and the values of those that may be used."""
    # Listing a column's texts costs far more than finding its range, so numbers come first.
    decisions, stored = _decide_by_numbers(profile, [s for s in specs if s.kind != "category"])
    undecided = [spec for spec in specs if spec.name not in decisions]
    more_decisions, more_stored = _decide_by_texts(profile, undecided, labels)
    decisions |= more_decisions
    return {spec.name: decisions[spec.name] for spec in specs}, stored | more_stored


def _decide_by_numbers(
    profile: Profile[Stored], specs: Sequence[ColumnSpec]
) -> tuple[dict[str, Decision], dict[str, Stored]]:
    decisions, stored = {}, {}
    for spec, numbers in zip(specs, profile.plain_numbers(specs), strict=True):
        if numbers and (decision := kinds.decide_by_numbers(numbers, spec)):
            decisions[spec.name] = decision
            stored[spec.name] = numbers.stored
    return decisions, stored


def _decide_by_texts(
    profile: Profile[Stored], specs: Sequence[ColumnSpec], labels: Labels[Stored] | None
) -> tuple[dict[str, Decision], dict[str, Stored]]:
    found = list(zip(specs, profile.text_counts(specs, labels), strict=True))
    decisions, usable = {}, {}
    for spec, texts in found:
        decision = decisions[spec.name] = _with_order(kinds.decide_by_texts(texts, spec), spec)
        if texts and decision.column and (decision.reason is None or decision.reason.doubtful):
            usable[spec.name] = (decision.column, texts.stored)
    stored = dict(zip(usable, profile.convert(list(usable.values())), strict=True))
    for spec, texts in found:
        if texts and texts.is_sample and spec.name in stored:
            summary = profile.summary(stored[spec.name])
            decisions[spec.name] = kinds.confirm_sample(decisions[spec.name], summary, spec)
    return decisions, stored


def _with_order(decision: Decision, spec: ColumnSpec) -> Decision:
    if not (spec.order and decision.column and decision.column.kind == "category"):
        return decision
    column, order = in_order(decision.column, spec.order)
    return replace(decision, column=column, order=order)


def _choose_columns(
    decisions: Mapping[str, Decision],
) -> tuple[list[Decision], dict[str, str], list[str]]:
    """The decisions to use a column, the reason for leaving out each other one, and notes."""
    keep_doubtful = all(decision.reason for decision in decisions.values())
    used, left_out, notes = [], {}, []
    for name, decision in decisions.items():
        reason = decision.reason
        if reason and not (keep_doubtful and reason.doubtful):
            left_out[name] = reason.text
            remedy = f" ({reason.flag} keeps it)" if reason.flag else ""
            notes.append(f"Left out {name!r}: {reason.text}{remedy}.")
        else:
            used.append(decision)
            if decision.note:
                notes.append(decision.note)
    return used, left_out, [*notes, *_not_numbers_notes(used)]


def _not_numbers_notes(used: Sequence[Decision]) -> list[str]:
    """Name the columns of mostly numbers that are read as categories, in one line for a cause."""
    by_cause = defaultdict(list)
    for decision in used:
        if decision.column and decision.why_not_numbers:
            by_cause[decision.why_not_numbers].append(repr(decision.column.name))
    return [
        f"Read {', '.join(names)} as categories, not numbers: {cause}."
        for cause, names in by_cause.items()
    ]
