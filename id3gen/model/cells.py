"""What one cell's text means. Standard library only, so that `explain` starts quickly."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from math import isfinite

from id3gen.errors import Id3genError
from id3gen.model import Column, NewValue, Value
from id3gen.model.columns import MISSING_SPELLINGS as MISSING_SPELLINGS
from id3gen.model.columns import NUMBER_MISSING_SPELLINGS as NUMBER_MISSING_SPELLINGS
from id3gen.model.notation import GROUPS, Notation, replaced
from id3gen.model.notation import PLAIN_NUMBER as PLAIN_NUMBER
from id3gen.model.notation import Mark as Mark

MARKS: tuple[Mark, Mark] = (".", ",")
MOST_SPECIAL = 20  # cells that generated code lists, since a notation's steps cannot read them

_CURRENCY = r"(?:(?:us|r|a|c|hk)?\$|[€£¥₹₩₽元]|usd|eur|gbp|cny|chf|kr|zł)"
_FORMATTED_NUMBER = re.compile(
    rf"(?:{_CURRENCY} ?(?=\())?(?P<open>\()?(?P<sign>[-+])? ?{_CURRENCY}? ?(?P<inner>-)?"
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
_ACCOUNTING_ZERO = re.compile(rf"{_CURRENCY} ?-|- ?{_CURRENCY}")
_SYMBOL = re.compile(r"[^-+1.,' ()%]+")
_TO_ONES = str.maketrans("0123456789", "1111111111")
_BOOLEANS = {"false": 0.0, "true": 1.0}  # as a database or a program may hold 0 and 1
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
    """What the spellings that training may take for one value share.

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
    if _ACCOUNTING_ZERO.fullmatch(text):
        return 0.0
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


def notation_of(texts: Collection[str], mark: Mark) -> Notation:
    """The steps that make plain numbers of some texts, all of which `parse_number` reads.

    >>> notation_of(["$950", "$1,200"], ".") == Notation(symbols=(("$", ""),), group=",")
    True
    """
    texts = [text.strip(" ") for text in texts if not PLAIN_NUMBER.fullmatch(text) or mark == ","]
    # Digits differ from cell to cell, but what stands around them takes only a few shapes.
    shapes = {text.translate(_TO_ONES) for text in texts}
    shapes = {shape for shape in shapes if any(map(str.isdigit, shape))}
    symbols = _symbols(shapes)
    shapes = {replaced(shape, symbols).translate(_TO_ONES).strip(" ") for shape in shapes}
    groups = (g for g in GROUPS if g != mark and any(f"1{g}1" in shape for shape in shapes))
    notation = Notation(
        symbols,
        trailing_minus=any(shape.endswith("-") for shape in shapes),
        group=next(groups, ""),
        lakhs=any(",11," in shape for shape in shapes),
        percent=any("%" in shape for shape in shapes),
    )
    unread = {text for text in texts if notation.plain(text, mark) is None}
    numbers = {text: parse_number(text, mark) for text in sorted(unread)[:MOST_SPECIAL]}
    special = ((text, repr(number).replace("inf", "1e999")) for text, number in numbers.items())
    return replace(notation, special=tuple(special))


def _symbols(shapes: Collection[str]) -> tuple[tuple[str, str], ...]:
    """The replacements that leave only digits, signs, marks and separators in some numbers."""
    characters = sorted(set().union(*shapes))
    symbols = [(c, usual) for c in characters if (usual := tidy(f"1{c}1")[1:-1]) != c]
    shapes = {replaced(shape, symbols).translate(_TO_ONES) for shape in shapes}
    currencies = {found for shape in shapes for found in _SYMBOL.findall(shape)} - {"e", "E"}
    symbols += [(currency, "") for currency in sorted(currencies, key=lambda c: (-len(c), c))]
    for symbol, replacement in (("(", "-"), (")", ""), ("- ", "-"), (" %", "%")):
        if any(symbol in replaced(shape, symbols) for shape in shapes):
            symbols.append((symbol, replacement))
    return tuple(symbols)


def code_reader(column: Column) -> Callable[[str], Value]:
    """What every output makes of a column's texts. Among numbers, a `NewValue` is refused."""
    lookup = column.lookup

    def read(text: str) -> Value:
        key = lookup.key(text)
        if key in lookup.meanings:
            return lookup.meanings[key]
        if column.kind == "category":
            return NewValue(text)
        plain = column.notation.plain(text, column.decimal)
        if plain is None:
            return NewValue(text)
        return None if float(plain) in column.missing_numbers else float(plain)

    return read


def cell_reader(column: Column, mark: Mark | None = None) -> Callable[[str], Value]:
    """The function from a column's texts to its values. A word among numbers is a `NewValue`.

    It differs from generated code only in reading numbers that such code refuses, by `mark`.
    """
    read_as_code = code_reader(column)
    if column.kind == "category":
        return read_as_code
    missing = NUMBER_MISSING_SPELLINGS | set(map(fold, column.missing))

    def read(text: str) -> Value:
        value = read_as_code(text)
        if not isinstance(value, NewValue):
            return value
        key = fold(text)
        number = _BOOLEANS.get(key, parse_number(text, mark or column.decimal))
        if key in missing or number in column.missing_numbers:
            return None
        return value if number is None else number

    return read


def read_cell(column: Column, text: str) -> Value:
    """One cell's value: a known category, a new one, a number, or None if it is missing."""
    value = cell_reader(column, mark_shown([text]))(text)
    if column.kind == "number" and isinstance(value, NewValue):
        raise Id3genError(f"Column {column.name!r} takes a number, not {text!r}.")
    return value
