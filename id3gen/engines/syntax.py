"""What a dialect states, and the writing of names and literals in it.

In the patterns, {c} is a column, {text} its cell as text, {key} that text trimmed and in lower
case, {missing} the keys of a missing value, and {filled} the text with NULL for those. A new line
marks a place where a long line may break.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, starmap
from math import inf, ulp
from operator import itemgetter

from id3gen.engines import keywords
from id3gen.errors import Id3genError
from id3gen.model import Label
from id3gen.model.columns import format_number
from id3gen.model.text import comment

PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
# What Jinja, Spark and sqlcmd would expand, even inside a literal or a comment.
MARKERS = r"\{(?=[{%#])|\$(?=[{(])"
NUMBER = "'^ *[-+]?([0-9]+([.][0-9]*)?|[.][0-9]+)([eE][-+]?[0-9]+)? *$'"


@dataclass(frozen=True)
class Dialect:
    """How to write SQL for one engine. Each states only how it differs from these defaults."""

    name: str

    quotes: str = '""'
    reserved: frozenset[str] = keywords.ANYWHERE
    folds: str | None = None  # the case that bare names take, where quoted names keep theirs
    bad_name: str = r"^$|\x00"
    name_bytes: int | None = None  # past which a name is cut short without an error
    only_column: str = "{c}"  # a name such as "user" that cannot be taken for a function

    prefix: str = ""  # before every string
    apostrophe: str = "''"
    backslashes: bool = False  # whether a string can hold escapes
    escaped_prefix: str = ""  # before a string that does
    character: str = "chr({})"  # otherwise, a special character is joined in
    join: str = " || "
    hexadecimal: bool = False  # or the whole string is written as bytes
    markers: str = MARKERS
    nul: bool = True  # whether text can hold U+0000
    truths: tuple[str, str] = ("FALSE", "TRUE")
    exponent: bool = False  # whether 0.1 needs one to be a double
    misreads: bool = False  # whether a decimal may be read as a neighbouring double

    text: str = "CAST({c} AS TEXT)"
    exact: str = "{text}"  # compares exactly, whatever the column's type and collation
    lenient: bool = False  # whether = ignores case or spaces by default
    pad: str = ""  # what `exact` appends, to keep trailing spaces
    strict: bool = True  # whether comparing a cell of another type with '' can fail
    booleans: bool = True  # whether COALESCE(x < 1, TRUE) works

    trim: str = "TRIM({})"  # of U+0020 alone
    lower: str = "LOWER({})"  # or anything else that compares with lower-case text alike
    # Where `lower` turns two other letters into ASCII: finds one in a list of {texts}, by its
    # {code} point or its {utf8} bytes.
    lowers_to_ascii: str | None = None
    translates: bool = False  # whether TRANSLATE can delete characters
    concat: str = "CONCAT({}, {})"
    matches: str = ""  # a {text}, and a regular expression as {pattern}
    thousands: str = ""  # failing that: a text's whole number, written with commas
    not_numeral: str = ""  # and: finds a text that is no plain number

    double: str = "CAST({c} AS DOUBLE)"
    number: str = "CAST({filled} AS DOUBLE)"  # NULL for a missing value
    not_a_number: str | None = None  # finds such text, where `number` raises no error
    is_number: str | None = None  # where a cast makes 0 of such text: the opposite test
    is_text: str = "typeof({c}) = 'text'"
    nan: tuple[str, str] | None = None  # the tests for NaN and against it
    nan_text: str = "NaN"
    nan_is_greatest: bool = True

    depth: int = 16  # of nested CASE
    arms: float = 20_000
    size: float = inf  # bytes in a statement
    view_size: float = inf
    terms: float = inf  # names and constants in an expression

    def identifier(self, name: str, always: bool = False) -> str:
        """A name, bare if it is plain."""
        if re.search(self.bad_name, name):
            raise Id3genError(
                f"{name!r} cannot be a name in {self.name}. "
                f"Say what the table calls it: --rename {name + '=COLUMN'!r}."
            )
        if not always and PLAIN_NAME.fullmatch(name) and name.lower() not in self.reserved:
            return name
        return self.quoted(name)

    def quoted(self, name: str) -> str:
        """A name in quotes, unchecked: for one that the engine itself gave."""
        opening, closing = self.quotes[0], self.quotes[1]
        return opening + name.replace(closing, closing * 2) + closing

    def string(self, text: str) -> str:
        """Text to compare a cell with. Special characters never appear as themselves."""
        marked = {found.start() for found in re.finditer(self.markers, text)}
        special = [at in marked or not _is_printable(char) for at, char in enumerate(text)]
        if self.hexadecimal and (any(special) or "\\" in text or not text.isascii()):
            return f"X'{text.encode().hex().upper()}' /* {self.comment(text)} */"
        if self.backslashes or not any(special):
            return self._in_quotes("".join(map(self._escaped, text, special)))
        parts: list[str] = []
        for is_special, run in groupby(zip(text, special, strict=True), key=itemgetter(1)):
            if is_special:
                parts += [self.character.format(ord(char)) for char, _ in run]
            else:
                parts.append(self._in_quotes("".join(starmap(self._escaped, run))))
        return self.join.join(parts)

    def strings(self, texts: Iterable[str]) -> list[str]:
        """Those of some texts that the engine can hold, each as a string."""
        return [self.string(text) for text in texts if self.nul or "\0" not in text]

    def argument(self, text: str) -> str:
        """Text as a value in its own right, which bytes in hexadecimal are not."""
        string = self.string(text)
        return f"CONVERT({string} USING utf8mb4)" if string.startswith("X") else string

    def _escaped(self, char: str, is_special: bool) -> str:
        if is_special:
            return f"\\u{ord(char):04X}"
        if char == "'":
            return self.apostrophe
        if char == "\\" and self.backslashes:
            return "\\\\"
        return char

    def _in_quotes(self, escaped: str) -> str:
        if "\\" in escaped:
            return f"{self.prefix}{self.escaped_prefix}'{escaped}'"
        return f"{self.prefix}'{escaped}'"

    def cut(self, value: float) -> str:
        """A number that the engine reads as exactly this double."""
        text = format_number(value)
        error = abs(Fraction(text) - Fraction(value))
        # Rounding twice can go wrong only for a decimal almost midway between two doubles.
        if self.misreads and error > Fraction(ulp(value)) * Fraction(127, 256):
            return f"{value:.16e}"
        fits_float32 = not error and abs(Fraction(value).numerator) <= 2**24
        if self.exponent and "e" not in text and not fits_float32:
            return f"{text}e0"
        return text

    def literal(self, value: Label | None) -> str:
        """A value to return, in its own type."""
        if value is None:
            return "NULL"
        if isinstance(value, bool):
            return self.truths[value]
        if isinstance(value, int):
            return str(value)
        if isinstance(value, float):
            text = self.cut(value)
            return text if "e" in text or "." in text else f"{text}.0"
        if "\0" in value and not self.nul:
            raise Id3genError(f"{self.name} cannot hold the NUL in {value!r}. Use --returns rule.")
        return self.argument(value)

    def comment(self, text: object) -> str:
        """Text for a comment, with nothing that a client would expand."""
        return re.sub(self.markers, r"\g<0> ", comment(text))


def _is_printable(char: str) -> bool:
    return char.isprintable() or char > "\uffff"  # a \u escape has only four digits
