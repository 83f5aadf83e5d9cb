"""What one cell's text means. Standard library only, so that `explain` starts quickly."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from math import isfinite
from typing import Literal

from id3gen.errors import Id3genError
from id3gen.model import Column, NewValue, Value

Mark = Literal[".", ","]
MARKS: tuple[Mark, Mark] = (".", ",")

# The spellings of a missing value, folded.
MISSING_SPELLINGS = frozenset({"", "?"})
# Among numbers there are more: among categories NA is North America, and None is an answer.
NUMBER_MISSING_SPELLINGS = MISSING_SPELLINGS | {
    *("na", "n/a", "n.a", "<na>", "nan", "null", "\\n", "none", "unknown", "-", "--", "."),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
}

PLAIN_NUMBER = re.compile(r" *[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)? *", re.ASCII)
_CURRENCY = r"(?:(?:us|r|a|c|hk)?\$|[€£¥₹₩₽元]|usd|eur|gbp|cny|chf|kr|zł)"
_FORMATTED_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?{_CURRENCY}? ?(?P<inner>-)?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?)(?:e(?P<power>[-+]?\d{1,3}))?"
    rf"(?P<after>-)? ?(?:(?P<percent>%)|{_CURRENCY})?(?(open)\))",
    re.ASCII,
)
# Groups are of three digits, or of two before the last three, as in India.
_DIGITS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}([{group}' ])(?:\d{{3}}\1)*\d{{3}}|[1-9]\d?(?:,\d\d)+,\d{{3}})"
        rf"(?:[{mark}]\d*)?"
    )
    for mark, group in (".,", ",.")
}
_GROUPING = {mark: re.compile(rf"[^\d{mark}]") for mark in MARKS}
_INFINITY = re.compile(r"[-+]?inf(inity)?")
_TYPOGRAPHY = str.maketrans("‘’“”–—−", "''\"\"---", "\u200b\ufeff")
_POINT_ZERO = re.compile(r"(-?(?:0|[1-9]\d*))\.0+")


def text_of(value: object) -> str:
    """A typed cell as text. A missing value is empty, and 1.0 is 1."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if value is None or (isinstance(value, float) and value != value):
        return ""
    return str(value)


def tidy(text: str) -> str:
    """Text without the differences that nobody sees or means: width, spacing and curly quotes."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    return " ".join(text.replace("\0", "").split())


def fold(text: str) -> str:
    """What the spellings of one value share.

    >>> fold("YES "), fold("7.0"), fold("007")
    ('yes', '7', '007')
    """
    folded = tidy(text).casefold()
    if folded.endswith(".") and folded[-2:-1].isalpha():
        return folded[:-1]
    whole = folded.endswith("0") and _POINT_ZERO.fullmatch(folded)
    return whole[1] if whole else folded


def parse_number(text: str, mark: Mark = ".") -> float | None:
    """The number that a text spells, given its decimal mark, or None.

    >>> parse_number("$1,200"), parse_number("1.200,5", ","), parse_number("15%")
    (1200.0, 1200.5, 0.15)
    """
    if mark == "." and PLAIN_NUMBER.fullmatch(text):
        return float(text)
    text = tidy(text).lower()
    if not (found := _FORMATTED_NUMBER.fullmatch(text)):
        return float(text) if _INFINITY.fullmatch(text) else None
    if not _DIGITS[mark].fullmatch(found["digits"]):
        return None
    signs = found.group("open", "sign", "inner", "after")
    minuses = signs.count("-") + signs.count("(")
    digits = _GROUPING[mark].sub("", found["digits"]).replace(",", ".")
    if minuses > 1 or digits.count(".") > 1:
        return None
    # Shifting the exponent gives the double nearest to 0.07, which 7.0 / 100 need not be.
    power = int(found["power"] or 0) - (2 if found["percent"] else 0)
    sign = "-" if minuses else ""
    return float(f"{sign}{digits}e{power}")


def is_plain(text: str, mark: Mark) -> bool:
    """Whether generated code, which has no reader, takes a text for the same number."""
    return bool(PLAIN_NUMBER.fullmatch(text)) and not (mark == "," and "." in text)


def is_number(text: str) -> bool:
    return parse_number(text, ".") is not None or parse_number(text, ",") is not None


def numbers_among(texts: Iterable[str]) -> list[float]:
    """The finite numbers that a program's own conversion would find in some texts, sorted."""
    numbers = set()
    for text in texts:
        with suppress(ValueError):
            numbers.add(float(text))
    return sorted(filter(isfinite, numbers))


def mark_shown(texts: Iterable[str]) -> Mark | None:
    """The decimal mark under which more of the texts are numbers: 12,5 shows one, 1,200 none."""
    marked = (text for text in texts if "." in text or "," in text)
    lead = sum((parse_number(t, ",") is None) - (parse_number(t, ".") is None) for t in marked)
    if lead == 0:
        return None
    return "." if lead > 0 else ","


def settle_mark(name: str, texts: Iterable[str], otherwise: Mark | None) -> Mark:
    """A column's decimal mark. `otherwise` decides where its own cells could go either way."""
    marked = [text for text in texts if "." in text or "," in text]
    if shown := mark_shown(marked):
        return shown
    unclear = min((t for t in marked if parse_number(t, ".") != parse_number(t, ",")), default=None)
    if unclear is None:
        return "."
    if otherwise is None:
        raise Id3genError(
            f"In column {name!r}, {unclear!r} could have a decimal mark or a thousands separator. "
            "Say which mark is the decimal one: --decimal . or --decimal ,"
        )
    return otherwise


def cell_reader(column: Column) -> Callable[[str], Value]:
    """The function from a column's texts to its values. A word among numbers is a `NewValue`."""
    numeric = column.kind == "number"
    usual = NUMBER_MISSING_SPELLINGS if numeric or column.is_boolean else MISSING_SPELLINGS
    missing = usual | set(map(fold, column.missing))
    exact = {text: value for value, texts in column.spellings.items() for text in texts}
    near: dict[str, str | None] = {}
    for text, value in exact.items():  # spellings that training told apart have no near match
        near[fold(text)] = value if near.get(fold(text), value) == value else None

    def read(text: str) -> Value:
        if text in exact:
            return exact[text]
        key = fold(text)
        if key in missing:
            return None
        if numeric:
            number = parse_number(text, column.decimal)
            return NewValue(text) if number is None else number
        return near.get(key) or exact.get(tidy(text)) or NewValue(text)

    return read


def read_cell(column: Column, text: str) -> Value:
    """One cell's value: a known category, a new one, a number, or None if it is missing."""
    if column.kind == "number":
        column = replace(column, decimal=settle_mark(column.name, [text], column.decimal))
    value = cell_reader(column)(text)
    if column.kind == "number" and isinstance(value, NewValue):
        raise Id3genError(f"Column {column.name!r} takes a number, not {text!r}.")
    return value
