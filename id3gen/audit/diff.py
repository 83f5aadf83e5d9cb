"""The exact regions in which two models give different answers, or very different rates."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from math import inf
from typing import TYPE_CHECKING, Any

from id3gen.audit.diff_text import diff_text
from id3gen.audit.overlay import Differing, differences, rate_of, shared_positive
from id3gen.emit.words import describe, lookalikes, named
from id3gen.model import Column, Condition, Interval, Label, NewValue, RuleList
from id3gen.model.axes import Atoms, Axis
from id3gen.model.cells import cell_reader
from id3gen.model.conditions import as_dict
from id3gen.model.regions import Space
from id3gen.model.rules import SHARE_DIGITS

if TYPE_CHECKING:
    from id3gen.audit.placement import Placement
    from id3gen.options import ReadOptions


@dataclass(frozen=True)
class Change:
    """Rows that meet every condition get `old` from one model and `new` from the other.

    If it is `partial`, that holds only for those rows that `old_rules` and `new_rules` take.
    """

    conditions: tuple[Condition, ...]
    old: Label | None
    new: Label | None
    old_rules: tuple[str, ...]
    new_rules: tuple[str, ...]
    old_rate: float | None  # of the positive label, or else of the answer; None if rules differ
    new_rate: float | None
    rows: float | None  # of the table, if one was given
    outcomes: Mapping[Label, float]  # the true labels of those rows
    partial: bool


@dataclass(frozen=True, repr=False)
class Diff:
    """Changes that share no row. Outside them, and any unlisted, the two models agree."""

    old: RuleList
    new: RuleList
    columns: Mapping[str, Column]  # with the values that either model knows
    regions: tuple[Change, ...]
    unlisted: int  # further regions, past overlay.MOST_REGIONS; the table has no row in them
    rate_regions: tuple[Change, ...]  # where the answer stays, and the rate moves far
    unlisted_rate_regions: int
    largest_rate_change: float  # where the answer stays
    positive: Label | None
    rows: float | None
    notes: tuple[str, ...]

    @property
    def equal(self) -> bool:
        """Whether every row gets the same answer, and about the same rate."""
        return self.same_answers and not self.rate_regions

    @property
    def same_answers(self) -> bool:
        return not self.regions

    @property
    def changed(self) -> float | None:
        """How many of the table's rows get another answer."""
        return None if self.rows is None else _rows_in(self.regions)

    @property
    def rate_changed(self) -> float | None:
        """How many keep their answer, at a very different rate."""
        return None if self.rows is None else _rows_in(self.rate_regions)

    def to_dict(self, limit: int | None = None) -> dict[str, Any]:
        twins = {name: lookalikes(column.values) for name, column in self.columns.items()}

        @cache  # many regions share each condition
        def stated(condition: Condition) -> dict[str, Any]:
            text = describe(condition, self.columns[condition.column], twins[condition.column])
            return _json_fields(condition) | {"text": text}

        def region(change: Change) -> dict[str, Any]:
            conditions = list(map(stated, change.conditions))
            return vars(change) | {"conditions": conditions, "outcomes": _listed(change.outcomes)}

        return {
            "equal": self.equal,
            "old": {"fingerprint": self.old.fingerprint, "rules": len(self.old.rules)},
            "new": {"fingerprint": self.new.fingerprint, "rules": len(self.new.rules)},
            "rows": self.rows,
            "changed": self.changed,
            "moves": _moves(self.regions),
            "notes": self.notes,
            "unlisted": self.unlisted,
            "regions": list(map(region, self.regions[:limit])),
            "same_answers": self.same_answers,
            "positive": self.positive,
            "largest_rate_change": round(self.largest_rate_change, SHARE_DIGITS),
            "rate_changed": self.rate_changed,
            "unlisted_rate_regions": self.unlisted_rate_regions,
            "rate_regions": list(map(region, self.rate_regions[:limit])),
        }

    def text(self, limit: int | None = 20) -> str:
        """The report for a terminal, with at most `limit` regions. None lists empty ones too."""
        return diff_text(self, limit)

    __repr__ = text


def diff(
    old: RuleList, new: RuleList, *, data: Any = None, reading: "ReadOptions | None" = None
) -> Diff:
    """Compare two models by their conditions. A table only ranks the regions that are found."""
    space = Space(old, new)
    axes, table = space.axes, None
    if data is not None:
        from id3gen.audit.placement import Placement  # loads NumPy

        table = Placement(old, new, data, reading)
    answers, rates, largest = differences(old, new, space, table.rows_by_pair if table else ())
    return Diff(
        old,
        new,
        columns={name: axis.column for name, axis in axes.items()},
        regions=tuple(sorted(_changes(old, new, axes, answers, table), key=_rank)),
        unlisted=answers.unlisted,
        rate_regions=tuple(sorted(_changes(old, new, axes, rates, table), key=_rank)),
        unlisted_rate_regions=rates.unlisted,
        largest_rate_change=largest,
        positive=shared_positive(old, new),
        rows=table.rows if table else None,
        notes=(*_notes(old, new), *(table.notes if table else ())),
    )


def _changes(
    old: RuleList,
    new: RuleList,
    axes: Mapping[str, Axis],
    pieces: Differing,
    table: "Placement | None",
) -> Iterator[Change]:
    @cache
    def condition(name: str, atoms: Atoms) -> Condition:
        return axes[name].condition(atoms)

    positive, areas = shared_positive(old, new), list(pieces.joined())
    placed = table.place(areas, axes) if table else {}
    old_rates, new_rates = (
        {rule.id: rate_of(model, rule, positive) for rule in model.rules} for model in (old, new)
    )
    wholes = [(name, axis.whole) for name, axis in axes.items()]
    for at, (region, pairs, partial) in enumerate(areas):
        old_rules = [old.rules[index] for index in sorted({index for index, _ in pairs})]
        new_rules = [new.rules[index] for index in sorted({index for _, index in pairs})]
        yield Change(
            conditions=tuple(
                condition(name, region & whole) for name, whole in wholes if region & whole != whole
            ),
            old=old_rules[0].label,
            new=new_rules[0].label,
            old_rules=tuple(rule.id for rule in old_rules),
            new_rules=tuple(rule.id for rule in new_rules),
            old_rate=_only({old_rates[rule.id] for rule in old_rules}),
            new_rate=_only({new_rates[rule.id] for rule in new_rules}),
            rows=(table.count(placed[at]) if at in placed else 0) if table else None,
            outcomes=table.outcomes(placed[at]) if table and at in placed else {},
            partial=partial,
        )


def _only(rates: set[float | None]) -> float | None:
    return rates.pop() if len(rates) == 1 else None


def _rows_in(regions: Iterable[Change]) -> float:
    return sum(change.rows or 0 for change in regions)


def _moves(regions: Iterable[Change]) -> list[dict[str, Any]]:
    """Each change of answer that some rows make, commonest first."""
    moves: dict[tuple[Label | None, Label | None], list[Change]] = defaultdict(list)
    for change in regions:
        if change.rows:
            moves[change.old, change.new].append(change)
    listed = []
    for (old, new), changes in sorted(moves.items(), key=lambda move: -_rows_in(move[1])):
        outcomes: dict[Label, float] = defaultdict(int)
        for label, rows in (item for change in changes for item in change.outcomes.items()):
            outcomes[label] += rows
        listed.append(
            {"old": old, "new": new, "rows": _rows_in(changes), "outcomes": _listed(outcomes)}
        )
    return listed


def _listed(outcomes: Mapping[Label, float]) -> list[dict[str, Any]]:
    commonest_first = sorted(outcomes.items(), key=lambda pair: -pair[1])
    return [{"label": label, "rows": rows} for label, rows in commonest_first]


def _rank(change: Change) -> tuple[float, bool, int]:
    """Most rows first, then the shortest; last, regions that need a missing or new value."""
    ordinary = all(
        condition.has_numbers if isinstance(condition, Interval) else condition.values
        for condition in change.conditions
    )
    return -(change.rows or 0), not ordinary, len(change.conditions)


def _json_fields(condition: Condition) -> dict[str, Any]:
    """A condition's fields for JSON, which has no sets and no infinity."""
    fields = as_dict(condition)
    if isinstance(condition, Interval):
        open_ends = {end: None for end in ("low", "high") if fields[end] in (inf, -inf)}
        return fields | open_ends | {"has_numbers": condition.has_numbers}
    return fields | {"values": sorted(condition.values)}


def _notes(old: RuleList, new: RuleList) -> Iterator[str]:
    if old.target.name != new.target.name:
        yield f"The old model predicts {old.target.name!r}, and the new one {new.target.name!r}."
    for age, model, other in (("old", old, new), ("new", new, old)):
        if other.has_evidence and not model.has_evidence:
            yield f"The {age} model was not counted on a table, so it has no rates to compare."
    if not (old.has_evidence or new.has_evidence):
        yield "Neither model was counted on a table, so there are no rates to compare."
    yield from _peculiarities("old", old, other=new)
    yield from _peculiarities("new", new, other=old)


def _peculiarities(age: str, model: RuleList, other: RuleList) -> Iterator[str]:
    """The ways of reading a row that only one of the models has."""
    if names := [named(name) for name in model.column if name not in other.column]:
        yield f"Only the {age} model uses {', '.join(names)}."
    for name, column in model.column.items():
        counterpart = other.column.get(name)
        if counterpart is None or counterpart.kind == "number":
            continue
        if column.kind == "number":
            yield f"Only the {age} model reads {name!r} as numbers; words are not compared."
        elif text := _tolerated_spelling(column, counterpart):
            yield (
                f"Only the {age} model knows the spelling {text!r} in {name!r}. id3gen "
                "reads it alike for both, but to the other's generated code it is new."
            )


def _tolerated_spelling(column: Column, counterpart: Column) -> str | None:
    """A spelling in one column that the other does not list, but that id3gen reads for it too."""
    read = cell_reader(counterpart)
    unlisted = sorted(_spellings(column) - _spellings(counterpart))
    return next((text for text in unlisted if not isinstance(read(text), NewValue)), None)


def _spellings(column: Column) -> set[str]:
    return {text for texts in column.spellings.values() for text in texts} | set(column.missing)
