"""Columns, their values, and the spellings by which generated code knows them."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from id3gen.errors import unknown_name
from id3gen.model.lookup import Lookup, are_truths, truth_of
from id3gen.model.notation import PLAIN_NUMBER, Mark, Notation

Label = str | int | float | bool


@dataclass(frozen=True)
class NewValue:
    """A category that training never saw."""

    text: str


Value = str | float | NewValue | None
"""A cell once read: a known category, a number, a new category, or None for missing."""

# The spellings of a missing value, folded.
MISSING_SPELLINGS = frozenset({"", "?"})
# Among numbers there are more: among categories NA is North America, and None is an answer.
NUMBER_MISSING_SPELLINGS = MISSING_SPELLINGS | {
    *("na", "n/a", "n.a", "<na>", "nan", "null", "\\n", "none", "unknown", "-", "--", "."),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
}
# How Python, spreadsheets and SQL engines write a boolean as text.
TRUTH_SPELLINGS = {
    "false": ("false", "False", "FALSE", "0", "0.0"),
    "true": ("true", "True", "TRUE", "1", "1.0"),
}


@dataclass(frozen=True)
class Column:
    """One input column, as training saw it."""

    name: str
    kind: Literal["category", "number"]
    values: tuple[str, ...] = ()  # categories, sorted, each in its commonest spelling
    variants: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # their other spellings
    missing: tuple[str, ...] = ()  # spellings of a missing value, besides empty text
    has_missing: bool = False
    decimal: Mark = "."
    notation: Notation = field(default_factory=Notation)

    @cached_property
    def lookup(self) -> Lookup:
        """How every output finds a text's category, or finds that it is missing."""
        seen: dict[str, str | None] = dict.fromkeys(self.missing)
        for value in self.values:
            seen |= dict.fromkeys((value, *self.variants.get(value, ())), value)
        missing = NUMBER_MISSING_SPELLINGS if self.is_boolean else MISSING_SPELLINGS
        if self.values and all(map(PLAIN_NUMBER.fullmatch, self.values)):
            missing |= {"nan", "NaN"}  # a table may hold such categories as doubles
        return Lookup.of(seen, sorted(missing))

    @cached_property
    def missing_numbers(self) -> tuple[float, ...]:
        """The numbers, such as -999, that stand for a missing value."""
        plain = (self.notation.plain(text, self.decimal) for text in self.missing)
        return tuple(sorted({float(text) for text in plain if text}))

    @property
    def is_plain(self) -> bool:
        """Whether its numbers were written as programs write them."""
        return self.decimal == "." and self.notation == Notation()

    @cached_property
    def is_boolean(self) -> bool:
        """Whether the values are true and false, or 1 and 0."""
        folded = sorted(value.lower() for value in self.values)
        return folded in (["false", "true"], ["0", "1"])

    @cached_property
    def spellings(self) -> dict[str, tuple[str, ...]]:
        """Each value as a clean table holds it: as training saw it, or in a type of its own."""
        seen = {value: (value, *self.variants.get(value, ())) for value in self.values}
        taken = {text for texts in seen.values() for text in texts} | set(self.missing)
        return {
            value: texts + tuple(text for text in self._typed_forms(value) if text not in taken)
            for value, texts in seen.items()
        }

    def _typed_forms(self, value: str) -> tuple[str, ...]:
        if self.is_boolean:
            return TRUTH_SPELLINGS["true" if value.lower() in ("true", "1") else "false"]
        # One missing cell turns integers into floats, so category 1 also arrives as 1.0.
        whole = re.fullmatch(r"(0|-?[1-9][0-9]{0,14})(\.0)?", value)
        return (whole[1], f"{whole[1]}.0") if whole else ()


@dataclass(frozen=True)
class Target:
    """The column to predict. Its labels are sorted and share one type."""

    name: str
    labels: tuple[Label, ...]

    def index(self, label: object) -> int:
        """The position of a label, given as itself or as a user types it."""
        for key in (str, _loosely):
            matches = [i for i, each in enumerate(self.labels) if key(each) == key(label)]
            if len(matches) == 1:
                return matches[0]
        names, truth = list(map(str, self.labels)), truth_of(str(label))
        if are_truths(names) and truth in map(truth_of, names):
            return list(map(truth_of, names)).index(truth)
        with suppress(ValueError):  # 1, 1.0 and true are one label, as they are one category
            text = _loosely(label)
            return self.labels.index(text == "true" if text in TRUTH_SPELLINGS else float(text))
        raise unknown_name("label", label, self.labels)


def _loosely(label: object) -> str:
    return str(label).strip().casefold()


def format_number(value: float) -> str:
    """The shortest decimal that is exactly this double: a cut prints as it runs."""
    return repr(float(value)).removesuffix(".0")


def added_name(name: str, taken: Collection[str]) -> str:
    """What to call a column added beside others. Spreadsheets and databases ignore case.

    >>> added_name("rule", ["id", "Rule"])
    'id3gen_rule'
    """
    folded = {each.casefold() for each in taken}
    while name.casefold() in folded:
        name = f"id3gen_{name}"
    return name
