"""The rows to learn from: those that have a label and a positive weight."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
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
    counts: Mapping[str, int]  # of the kept rows, by the target's text
    notes: tuple[str, ...]  # on the skipped rows


def choose_rows(
    profile: Profile[Stored], roles: Roles, read_weight: Callable[[ColumnSpec], Stored]
) -> ChosenRows[Stored]:
    target = _read_target(profile, roles.target)
    texts = labelled(target.counts, profile.sheet.missing)
    counts: Mapping[str, int] = {text: target.counts[text] for text in texts}
    skipped = {f"no label in {roles.target!r}": sum(target.counts.values()) - sum(counts.values())}
    weight = None
    if roles.weight:
        weight = read_weight(roles.weight)
        by_weight = profile.weight_counts(target.stored, counts, weight)
        _check_weights(by_weight, roles.weight.name)
        counts = by_weight.positive
        skipped["weight 0"] = by_weight.zero
    notes = tuple(_skip_note(rows, cause) for cause, rows in skipped.items() if rows)
    if notes:
        return ChosenRows(profile.select(target.stored, counts, weight), counts, notes)
    return ChosenRows(Selection(profile, target.stored, weight), counts, notes)


def _read_target(profile: Profile[Stored], name: str) -> TextCounts[Stored]:
    target = profile.target_counts(name)
    if target is None:
        raise Id3genError(
            f"The target {name!r} has over {LIMITS['values in a column']:,} different "
            "values, which are not classes. Name another column with --target."
        )
    if not target.counts:
        raise Id3genError(NO_ROWS)
    # Files joined end to end repeat their header, which would pass for a row with a label.
    if name in target.counts:
        repeats = profile.repeated_header(target.stored, name)
        if repeats.total:
            where = "A row" if repeats.first is None else f"Data row {repeats.first}"
            raise Id3genError(f"{where} repeats the header. Remove it.")
    return target


def _check_weights(counts: WeightCounts, name: str) -> None:
    invalid = counts.invalid
    if invalid.total:
        if invalid.first is None:
            where = f"{invalid.total:,} of the rows"
        else:
            where = f"data row {invalid.first}"
        raise Id3genError(
            f"The weight in {where} is missing, negative or infinite. "
            f"Give every row a number from 0 up in {name!r}."
        )
    if counts.zero and not counts.positive:
        raise Id3genError(f"Every weight in {name!r} is 0, which leaves no rows.")


def _skip_note(rows: int, cause: str) -> str:
    noun = "row" if rows == 1 else "rows"
    return f"Skipped {rows:,} {noun} with {cause}."
