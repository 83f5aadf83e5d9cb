"""The rows to learn from: those that have a label and a positive weight."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Generic

from id3gen.errors import Id3genError
from id3gen.schema.profile import ColumnSpec, Profile, Selection, Stored, TextCounts, WeightCounts
from id3gen.schema.roles import Roles
from id3gen.schema.target import labelled
from id3gen.sources.limits import LIMITS

NO_ROWS = "The table has no rows to learn from: nothing follows its header."


@dataclass(frozen=True)
class ChosenRows(Generic[Stored]):
    kept: Selection[Stored]
    lines: Mapping[str, int]  # that are kept, by the target's text
    counts: Mapping[str, int]  # the same, with each line counted as the rows that it stands for
    missing_labels: Collection[str]  # the target's other texts
    notes: tuple[str, ...]  # on the skipped rows


def choose_rows(
    profile: Profile[Stored], roles: Roles, read_weight: Callable[[ColumnSpec], Stored]
) -> ChosenRows[Stored]:
    name = roles.target.name
    target = _read_target(profile, name)
    texts = labelled(target.counts, roles.target.missing)
    lines: Mapping[str, int] = {text: target.counts[text] for text in texts}
    skipped = {f"no label in {name!r}": sum(target.counts.values()) - sum(lines.values())}
    weight = None
    if roles.weight:
        weight = read_weight(roles.weight)
        by_weight = profile.weight_counts(target.stored, lines, weight, whole=roles.counted)
        _check_weights(by_weight, roles.weight.name, roles.counted)
        lines = by_weight.positive
        skipped["count 0" if roles.counted else "weight 0"] = by_weight.zero
    unit = "line" if roles.counted else "row"
    notes = tuple(_skip_note(n, unit, cause) for cause, n in skipped.items() if n)
    kept = Selection(profile, target.stored, weight)
    if notes:
        kept = profile.select(target.stored, lines, weight)
    counts = lines
    if roles.counted and kept.weight and lines:
        kept = replace(kept, profile=kept.profile.expanded(kept.weight))
        counts = _count_target(kept.profile, name).counts
    return ChosenRows(kept, lines, counts, target.counts.keys() - texts, notes)


def _count_target(profile: Profile[Stored], name: str) -> TextCounts[Stored]:
    target = profile.target_counts(name)
    if target is None:
        raise Id3genError(
            f"The target {name!r} has over {LIMITS['values in a column']:,} different "
            "values, which are not classes. Name another column with --target."
        )
    return target


def _read_target(profile: Profile[Stored], name: str) -> TextCounts[Stored]:
    target = _count_target(profile, name)
    if not target.counts:
        raise Id3genError(NO_ROWS)
    # Files joined end to end repeat their header, which would pass for a row with a label.
    if name in target.counts:
        repeats = profile.repeated_header(target.stored, name)
        if repeats.total:
            where = "A row" if repeats.first is None else f"Data row {repeats.first}"
            raise Id3genError(f"{where} repeats the header. Remove it.")
    return target


def _check_weights(counts: WeightCounts, name: str, counted: bool) -> None:
    invalid = counts.invalid
    if invalid.total:
        if invalid.first is None:
            where = f"{invalid.total:,} of the rows"
        else:
            where = f"data row {invalid.first}"
        if counted:
            raise Id3genError(
                f"The count in {where} is missing, negative or not a whole number. Give every "
                f"line a whole number from 0 up in {name!r}, or use --weight if it says how much "
                "a row matters."
            )
        raise Id3genError(
            f"The weight in {where} is missing, negative or infinite. "
            f"Give every row a number from 0 up in {name!r}."
        )
    if counts.zero and not counts.positive:
        noun = "count" if counted else "weight"
        raise Id3genError(f"Every {noun} in {name!r} is 0, which leaves no rows.")


def _skip_note(number: int, unit: str, cause: str) -> str:
    units = unit if number == 1 else f"{unit}s"
    return f"Skipped {number:,} {units} with {cause}."
