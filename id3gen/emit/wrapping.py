"""Plain text that fits 100 columns, counting a Chinese character as two."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from id3gen.emit.words import visible

WIDTH = 100
GUTTER = "  "


def width(text: str) -> int:
    """How many columns printable text takes."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth  # slow to load, and most tables never need it

    return max(int(wcswidth(text)), 0)


def pad(text: str, columns: int, align: str = "<") -> str:
    space = " " * (columns - width(text))
    return space + text if align == ">" else text + space


def wrap(text: str, columns: int = WIDTH, mark: str = "") -> list[str]:
    """Break text at single spaces. A word too long for a line is cut, and the cut gets `mark`."""
    if width(text) <= columns:
        return [text]
    lines: list[str] = []
    for word in re.split(r"(?<=[^ \\]) (?=[^ ])", text):
        if lines and width(lines[-1]) + 1 + width(word) <= columns:
            lines[-1] += " " + word
        elif width(word) <= columns:
            lines.append(word)
        else:
            lines.append("")
            for character in word:
                if lines[-1] and width(lines[-1] + character + mark) > columns:
                    lines[-1] += mark
                    lines.append("")
                lines[-1] += character
    return lines


def hang(text: str, lead: str = "", indent: int = 0) -> str:
    """`lead`, then the text, whose further lines start under its first, plus `indent`."""
    margin = width(lead) + indent
    if width(lead + text) <= WIDTH:
        return lead + text
    return lead + ("\n" + " " * margin).join(wrap(text, WIDTH - margin, "\\"))


def beside(text: str, remark: str, column: int = 36) -> str:
    """Text with a remark that starts at a column, on a line of its own if it does not fit."""
    if not remark:
        return text
    column = min(column, max(WIDTH - width(remark), 36))
    line = f"{pad(text, column - 2)}  {remark}"
    if "\n" not in text and width(line) <= WIDTH:
        return line
    return f"{text}\n{hang(remark, ' ' * column)}"


def table(header: Sequence[object], rows: Iterable[Sequence[object]], align: str = "") -> str:
    """Aligned columns, `align` holding < or > for each. Cells are escaped, and wrap to fit.

    An empty header is left out. The result has no final newline.
    """
    cells = [[visible(cell) for cell in row] for row in (header, *rows) if row]
    widths = [max(1, *map(width, column)) for column in zip(*cells, strict=True)]
    room = WIDTH - len(GUTTER) * (len(widths) - 1)
    caps = range(WIDTH, 1, -1)
    cap = next((cap for cap in caps if sum(min(each, cap) for each in widths) <= room), 2)
    widths = [min(each, cap) for each in widths]
    sides = align.ljust(len(widths), "<")
    return "\n".join(
        GUTTER.join(map(pad, line, widths, sides)).rstrip()
        for row in cells
        for line in zip_longest(*map(wrap, row, widths), fillvalue="")
    )
