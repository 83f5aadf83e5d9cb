"""A condition as a template sees it, with its wording."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache

from id3gen.emit import words
from id3gen.model import Column, Condition, Interval, RuleList, Values

ASIDES = (", missing or new", " or missing", " or new", words.STAR)


@dataclass(frozen=True, eq=False)  # each condition has one view, and caches hash it often
class ConditionView:
    column: str
    position: int
    kind: str
    text: str
    demand: str
    aside: str
    missing: bool
    other: bool = False
    values: tuple[str, ...] = ()
    spellings: tuple[str, ...] = ()
    has_numbers: bool = False
    bounds: tuple[tuple[str, float], ...] = ()


def star_note(tests: Iterable[ConditionView | None]) -> list[str]:
    """The one line that explains the stars, if any of a document's conditions has one."""
    return [words.STAR_NOTE] if any(test and test.aside == words.STAR for test in tests) else []


def condition_views(model: RuleList, *, starred: bool) -> Callable[[Condition], ConditionView]:
    """A function that words each condition once, however many rules hold it."""
    is_complete = not any(column.has_missing for column in model.columns)
    starred = starred and is_complete and bool(model.training.options.get("classic"))
    twin_names = words.lookalikes(model.column)
    twins = {column.name: words.lookalikes(column.values) | twin_names for column in model.columns}
    positions = {name: position for position, name in enumerate(model.column)}
    return cache(
        lambda test: _condition(model, test, positions[test.column], twins[test.column], starred)
    )


def _before_star(test: Condition, column: Column) -> Condition | None:
    """A condition without its missing and new values, if it takes them all, and others too."""
    if isinstance(test, Interval):
        return replace(test, missing=False) if test.missing and test.bounds else None
    # A larger set is worded `is not A`, which does not mention them.
    if test.missing and test.new and 0 < len(test.values) <= len(column.values) / 2:
        return replace(test, missing=False, new=False)
    return None


def _condition(
    model: RuleList, test: Condition, position: int, twins: frozenset[str], starred: bool
) -> ConditionView:
    column = model.column[test.column]
    worded, star = test, ""
    if starred and (ordinary := _before_star(test, column)):
        worded, star = ordinary, words.STAR
    text = words.describe(worded, column, twins) + star
    values = tuple(sorted(test.values)) if isinstance(test, Values) else ()
    return ConditionView(
        column=column.name,
        position=position,
        kind=column.kind,
        text=text,
        demand=words.demand(worded, column, twins) + star,
        aside=next((ending for ending in ASIDES if text.endswith(ending)), ""),
        missing=test.missing,
        other=test.new,
        values=values,
        spellings=tuple(spelling for value in values for spelling in column.spellings[value]),
        has_numbers=isinstance(test, Interval) and test.has_numbers,
        bounds=test.bounds if isinstance(test, Interval) else (),
    )
