"""How a text finds its category, in steps that every target language takes alike."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

TRUTH_PAIRS = (("no", "yes"), ("n", "y"), ("false", "true"), ("f", "t"), ("0", "1"))
_DECIMAL = re.compile(r"(0|-?[1-9][0-9]{0,14}|-0(?=\.0*[1-9]))(?:\.([0-9]*))?")


@dataclass(frozen=True)
class Lookup:
    """A text is made into a key, which is looked up. A key that is not listed is a new value.

    >>> lookup = Lookup.of({"Gold": "Gold"}, missing=["?"])
    >>> lookup.key(" GOLD "), lookup.meanings
    ('gold', {'gold': 'Gold', '': None, '?': None})
    """

    trims: bool  # whether spaces (U+0020) at either end are dropped
    lowers: bool  # whether ASCII text is put in lower case
    meanings: Mapping[str, str | None]  # each key's category, or None for a missing value

    def key(self, text: str) -> str:
        if self.trims:
            text = text.strip(" ")
        return text.lower() if self.lowers and text.isascii() else text

    def keys_of(self, meanings: Collection[str | None]) -> list[str]:
        return [key for key, meaning in self.meanings.items() if meaning in meanings]

    @classmethod
    def of(cls, seen: Mapping[str, str | None], missing: Iterable[str]) -> "Lookup":
        """The most tolerant lookup under which each text that training saw keeps its meaning.

        `missing` holds further spellings of a missing value, which give way to those texts.
        """
        seen = {**seen, "": None}
        values = {meaning for meaning in seen.values() if meaning is not None}
        has_letters = are_truths(values) or any(text.lower() != text.upper() for text in seen)
        # Languages and engines lower other letters in different ways, so their forms are listed.
        lowers = has_letters and all(map(str.isascii, seen))
        for lookup in (cls(True, lowers, {}), cls(True, False, {}), cls(False, False, {})):
            meanings = {lookup.key(text): meaning for text, meaning in seen.items()}
            if all(meanings[lookup.key(text)] == meaning for text, meaning in seen.items()):
                break
        claims = defaultdict(set)
        for key, meaning in meanings.items():
            for form in (*_truth_forms(meaning, values), *_number_forms(key), *_letter_forms(key)):
                claims[lookup.key(form)].add(meaning)
        for text in missing:
            meanings.setdefault(lookup.key(text), None)
        for key, claimants in claims.items():
            if key not in meanings and len(claimants) == 1:
                meanings[key] = claimants.pop()
        return replace(lookup, meanings=meanings)


def truth_of(text: str) -> bool | None:
    """What a word such as yes, F or 1 says, or None if it is no such word."""
    word = text.strip(" ").lower()
    return next((word == pair[1] for pair in TRUTH_PAIRS if word in pair), None)


def are_truths(values: Collection[str]) -> bool:
    """Whether some values are one or both of a pair such as yes and no."""
    if len(values) not in (1, 2):
        return False
    words = {value.strip(" ").lower() for value in values}
    return len(words) == len(values) and any(words <= set(pair) for pair in TRUTH_PAIRS)


def _truth_forms(value: str | None, values: Collection[str]) -> list[str]:
    """Loaders and exports turn any pair into any other."""
    if value is None or not are_truths(values):
        return []
    words = [pair[bool(truth_of(value))] for pair in TRUTH_PAIRS]
    return [*(form for word in words for form in _letter_forms(word)), f"{words[-1]}.0"]


def _number_forms(text: str) -> list[str]:
    """How a category that is a number comes back from a column of integers, floats or decimals."""
    found = _DECIMAL.fullmatch(text)
    if not found:
        return []
    whole, fraction = found[1], (found[2] or "").rstrip("0")
    forms = [f"{whole}.{fraction.ljust(places, '0')}" for places in (1, 2)]
    return forms if fraction else [whole, *forms]


def _letter_forms(text: str) -> list[str]:
    cases = (text, text.lower(), text.upper(), text.title(), text.capitalize())
    return [unicodedata.normalize(form, case) for form in ("NFC", "NFD") for case in cases]
