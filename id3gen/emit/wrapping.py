"""Plain text that fits 100 columns, counting a Chinese character as two."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from id3gen.model.text import visible

WIDTH = 100
GUTTER = "  "
REMARK_COLUMN = 36  # no remark is pulled further left than this to fit its line
BREAK = re.compile(r"(?<=[^ \\]) (?=[^ ])")  # a lone space, unless a backslash comes before it


def width(text: str) -> int:
    """How many columns printable text takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len  # most text never needs it

    return cell_len(text)


def pad(text: str, columns: int, align: str = "<") -> str:
    space = " " * (columns - width(text))
    return space + text if align == ">" else text + space


def wrap(text: str, columns: int = WIDTH, mark: str = "") -> list[str]:
    """Break text at single spaces. A word too long for a line is cut, and the cut gets `mark`."""
    if width(text) <= columns:
        return [text]
    lines: list[str] = []
    for word in BREAK.split(text):
        if lines and width(lines[-1]) + 1 + width(word) <= columns:
            lines[-1] += " " + word
        elif width(word) <= columns:
            lines.append(word)
        else:
            lines += cut_word(word, columns, mark)
    return lines


def cut_word(characters: Iterable[str], columns: int, mark: str) -> list[str]:
    pieces = [""]
    for character in characters:
        if pieces[-1] and width(pieces[-1] + character + mark) > columns:
            pieces[-1] += mark
            pieces.append("")
        pieces[-1] += character
    return pieces


def hang(text: str, lead: str = "", indent: int = 0) -> str:
    """`lead`, then the text, whose further lines start under its first, plus `indent`."""
    margin = width(lead) + indent
    if width(lead + text) <= WIDTH:
        return lead + text
    return lead + ("\n" + " " * margin).join(wrap(text, WIDTH - margin, "\\"))


def beside(text: str, remark: str, column: int = REMARK_COLUMN) -> str:
    """Text with a remark that starts at a column, on a line of its own if it does not fit."""
    if not remark:
        return text
    column = min(column, max(WIDTH - width(remark), REMARK_COLUMN))
    line = f"{pad(text, column - 2)}  {remark}"
    if "\n" not in text and width(line) <= WIDTH:
        return line
    return f"{text}\n{hang(remark, ' ' * column)}"


def table(header: Sequence[object], rows: Iterable[Sequence[object]], align: str = "") -> str:
    """Aligned columns, `align` holding < or > for each. Cells are escaped, and wrap to fit.

    An empty header is left out. The result has no final newline. Rich's tables would do the same,
    but slow the start of `explain`, and take nearly half a second for a thousand rules.
    """
    cells = [[visible(cell) for cell in row] for row in (header, *rows) if row]
    widths = _fit([max(1, *map(width, column)) for column in zip(*cells, strict=True)])
    sides = align.ljust(len(widths), "<")
    lines = []
    for row in cells:
        wrapped = map(wrap, row, widths)
        for pieces in zip_longest(*wrapped, fillvalue=""):
            lines.append(GUTTER.join(map(pad, pieces, widths, sides)).rstrip())
    return "\n".join(lines)


def _fit(widths: list[int]) -> list[int]:
    """Narrow the widest columns until all fit on a line. Each keeps room for a wide character."""
    room = WIDTH - len(GUTTER) * (len(widths) - 1)
    widest = WIDTH
    while widest > 2 and sum(min(columns, widest) for columns in widths) > room:
        widest -= 1
    return [min(columns, widest) for columns in widths]
