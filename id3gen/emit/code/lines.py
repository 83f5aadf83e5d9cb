"""What the Python and SQL writers share: spellings, remarks and line filling."""

import math
from collections.abc import Iterable
from contextlib import suppress

from id3gen.emit import words
from id3gen.model import Column, Condition, Tree, Values

WIDTH = 100
EXACT_INTEGERS = 2**53  # beyond, an integer and its double can fall on two sides of a cut
BREAK = "\0"  # a space at which a line may break; no name or literal holds it unescaped


def spelt(test: Values, column: Column) -> list[str]:
    """The texts to look for: those that pass, or if new values pass too, those that fail."""
    values = set(column.values) - test.values if test.new else test.values
    return [text for value in sorted(values) for text in column.spellings[value]]


def numbers_among(texts: Iterable[str]) -> list[float]:
    numbers = set()
    for text in texts:
        with suppress(ValueError):
            numbers.add(float(text))
    return sorted(filter(math.isfinite, numbers))


def remark(tree: Tree, tests: Iterable[Condition]) -> str:
    """Conditions in words, for a comment on code that does not spell them out."""

    def brief(test: Condition) -> str:
        column = tree.column[test.column]
        if isinstance(test, Values) and len(test.values) > 4:
            unknowns = words.demand(Values(test.column, frozenset(), test.missing), column, ())
            aside = f" (or {unknowns.removeprefix('is ')})" * test.missing
            return f"{words.named(test.column)} is any other value{aside}"
        return words.describe(test, column, ())

    return " and ".join(map(brief, tests))


def commas(items: Iterable[str]) -> str:
    """A list, which may break only if it is long."""
    text = f",{BREAK}".join(items)
    return text if len(text) > WIDTH * 0.6 else text.replace(BREAK, " ")


def fill(text: str, indent: str, hang: str, width: int = WIDTH) -> list[str]:
    """Text in as few lines as its breaks allow, those after the first indented by `hang` more."""
    first, *pieces = text.split(BREAK)
    lines = [indent + first]
    for piece in pieces:
        if len(lines[-1]) + 1 + len(piece) <= width:
            lines[-1] += f" {piece}"
        else:
            lines.append(indent + hang + piece)
    return lines
