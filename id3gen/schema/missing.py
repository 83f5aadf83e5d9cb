"""Which of a column's texts mean a missing value.

That depends on the rest of the column: among numbers NA is missing, but among categories it is
North America.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from id3gen.model.cells import (
    MISSING_SPELLINGS,
    NUMBER_MISSING_SPELLINGS,
    fold,
    is_number,
    parse_number,
)
from id3gen.options import parse_pairs
from id3gen.sources.column_names import match
from id3gen.sources.sheet import Sheet


@dataclass(frozen=True)
class Presence:
    """A column's texts, without those that are missing in any column."""

    certain: Sequence[str]  # values in any column
    doubtful: Sequence[str]  # missing among numbers and booleans, and values elsewhere

    def as_categories(self) -> list[str]:
        """The texts that are values if the column is read as categories or labels."""
        if self.doubtful and not self._is_typed():
            return [*self.certain, *self.doubtful]
        return list(self.certain)

    def _is_typed(self) -> bool:
        if not self.certain:
            return False
        are_booleans = all(fold(text) in ("true", "false") for text in self.certain)
        return are_booleans or all(map(is_number, self.certain))


def presence(texts: Iterable[str], given: Iterable[str]) -> Presence:
    """Sort texts by whether they may be missing. `given` holds the user's own spellings.

    >>> presence(["EU", "NA", "?"], []).as_categories(), presence(["1", "NA"], []).as_categories()
    (['EU', 'NA'], ['1'])
    """
    always_missing = MISSING_SPELLINGS | set(map(fold, given))
    certain, doubtful = [], []
    for text in texts:
        key = fold(text)
        if key in always_missing:
            continue
        if key in NUMBER_MISSING_SPELLINGS:
            doubtful.append(text)
        else:
            certain.append(text)
    return Presence(certain, doubtful)


def missing_spellings(seen: Collection[str], given: Collection[str]) -> tuple[str, ...]:
    """The spellings that a column records. Empty text is always missing, so it is not listed."""
    return tuple(sorted({*seen, *given} - {""}))


def spellings_for(name: str, sheet: Sheet) -> tuple[str, ...]:
    """The user's own spellings of a missing value in one of a sheet's columns."""
    return spellings_by_column([name], sheet)[name]


def spellings_by_column(names: Iterable[str], sheet: Sheet) -> dict[str, tuple[str, ...]]:
    """The same for many columns at once."""
    scopes = [_scope(given, sheet) for given in sheet.missing]
    return {name: tuple(text for only, text in scopes if only in (None, name)) for name in names}


def unmatched_notes(sheet: Sheet, seen: Mapping[str, Collection[str]]) -> list[str]:
    """A note on each --missing that changed nothing. `seen` has the missing cells by column."""
    notes = []
    for given in sheet.missing:
        only, text = _scope(given, sheet)
        cells = {cell for name in seen if only in (None, name) for cell in seen[name]}
        if fold(text) and _meaning(text) not in map(_meaning, cells):
            notes.append(f"--missing {given!r} matches no cell in the columns that are used.")
    return notes


def _meaning(text: str) -> float | str:
    number = parse_number(text)
    return fold(text) if number is None else number


def _scope(given: str, sheet: Sheet) -> tuple[str | None, str]:
    """The column that one --missing is for, or None if it is for all, and its text."""
    if "=" not in given:
        return None, given
    names = sheet.cells.column_names
    [(name, text)] = parse_pairs(given, "Give --missing COLUMN=TEXT", names).items()
    column = match(name, names)
    return (None, given) if column is None else (column, text)
