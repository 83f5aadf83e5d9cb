"""Which of a column's texts mean a missing value.

That depends on the rest of the column: among numbers NA is missing, but among categories it is
North America.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from id3gen.model.cells import MISSING_SPELLINGS, NUMBER_MISSING_SPELLINGS, fold, is_number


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
