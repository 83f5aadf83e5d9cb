"""Where the table starts among a file's first rows, and whether it has a header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from id3gen.errors import Id3genError
from id3gen.model.cells import NUMBER_MISSING_SPELLINGS, fold, is_number

SAMPLE_ROWS = 200
ORANGE_KEYWORDS = frozenset({"continuous", "discrete", "string", "class", "meta", "ignore"})
ORANGE_TYPE = re.compile(r"|[cdst]|continuous|discrete|string|text|time|.+ .+")  # or its values
ORANGE_ROLE = re.compile(r"[cmiw]|class|meta|ignore|weight|.+=.*")
Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class TableStart:
    header: tuple[str, ...]
    start: int  # the first row of data
    notes: tuple[str, ...]


def find_start(rows: Rows, no_header: bool) -> TableStart:
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise Id3genError("The file is empty. It needs a header and at least one row.")
    top = _top(rows, filled, no_header)
    if not no_header:
        top = _past_preamble(rows, filled, top)
    notes = []
    if titles := sum(map(bool, filled[:top])):
        skipped = "1 line" if titles == 1 else f"{titles} lines"
        notes.append(f"Skipped {skipped} above the table.")
    if not no_header and _are_orange_lines(rows[top + 1 : top + 3]):
        notes.append(_orange_note(rows[top], rows[top + 2]))
        return TableStart(tuple(rows[top]), top + 3, tuple(notes))
    if not no_header and not _is_data(rows[top], rows[top + 1 :]):
        return TableStart(tuple(rows[top]), top + 1, tuple(notes))
    header = tuple(f"column{number}" for number in range(1, len(rows[top]) + 1))
    notes.append(f"No header row: the columns are named column1 to {header[-1]}.")
    return TableStart(header, top, tuple(notes))


def _top(rows: Rows, filled: Sequence[int], no_header: bool) -> int:
    """The first row that is neither empty nor a title, which is much narrower than the table."""
    first = next(index for index, count in enumerate(filled) if count)
    width = sorted(count for count in filled if count)[sum(map(bool, filled)) * 3 // 4]

    def is_title(index: int) -> bool:
        count, set_apart = filled[index], 0 in filled[index : index + 8]
        return count * 2 <= width or (count == 2 < width and set_apart)

    top = next(index for index in range(first, len(rows)) if not is_title(index))
    # A row that sits right on the data, and is no lone title, is its header or is data itself.
    above = filled[top - 1] if top > first else 0
    touching = above > 1 or (above == 1 and len(rows[top - 1]) == len(rows[top]))
    if touching and (no_header or not _is_names(rows[top], rows[top + 1 :])):
        while top > first and filled[top - 1]:
            top -= 1
    return top


def _past_preamble(rows: Rows, filled: Sequence[int], top: int) -> int:
    """A title with commas can be as wide as the table, but `#` or an empty row sets it apart."""
    later = range(top + 1, min(top + 8, len(rows)))
    marked = rows[top][0].startswith("#")
    starts = (i for i in later if filled[i] and (marked or not filled[i - 1]))
    start = next((i for i in starts if not rows[i][0].startswith("#")), None)
    if start is None or filled[start] < filled[top]:
        return top
    row, below = rows[start], rows[start + 1 :]
    over_numbers = any(
        column and fold(cell) not in NUMBER_MISSING_SPELLINGS and all(map(is_number, column))
        for cell, *column in zip(row, *filter(any, below), strict=False)
    )
    return start if _is_names(row, below) and (over_numbers or len(below) >= 20) else top


def _are_orange_lines(rows: Rows) -> bool:
    """Whether two rows give each column's type and role, as Orange writes under a header."""
    if len(rows) < 2:
        return False
    types, roles = ([cell.strip() for cell in row] for row in rows)
    has_keyword = not ORANGE_KEYWORDS.isdisjoint([*types, *roles])  # letters alone could be data
    return (
        has_keyword
        and all(map(ORANGE_TYPE.fullmatch, types))
        and all(ORANGE_ROLE.fullmatch(word) for cell in roles for word in cell.split())
    )


def _orange_note(header: Sequence[str], roles: Sequence[str]) -> str:
    pairs = zip(header, roles, strict=False)
    marked = ", ".join(f"{name!r} as {role.strip()}" for name, role in pairs if role.strip())
    note = "Skipped Orange's two lines of types and roles."
    if marked:
        note += f" They mark {marked}; only --target, --ignore and --weight set roles."
    return note


def _is_names(row: Sequence[str], below: Rows) -> bool:
    """Whether a row holds only words that their columns never repeat."""
    repeated = any(a == b != "" for other in below for a, b in zip(row, other, strict=False))
    return bool(below) and not repeated and not any(map(is_number, row))


def _is_data(row: Sequence[str], below: Rows) -> bool:
    """Whether the column kinds show that a first row is no header."""
    body = [other for other in below if len(other) == len(row) and other != row]
    if not body or len(row) < 2 or _counts_up(row):
        return False
    numbers, recurs = 0, []
    for cell, column in zip(row, zip(*body, strict=True), strict=True):
        texts = {text for text in set(column) if fold(text) not in NUMBER_MISSING_SPELLINGS}
        if texts and all(map(is_number, texts)):
            if not is_number(cell) and fold(cell) not in NUMBER_MISSING_SPELLINGS:
                return False
            numbers += is_number(cell)
        elif texts and len(texts) < len(column):
            recurs.append(cell in column)
    if numbers:
        return any(recurs) or not recurs
    return len(recurs) > 1 and sum(recurs) >= 0.8 * len(row)


def _counts_up(row: Sequence[str]) -> bool:
    """Whether a row is 0, 1, 2 or 2021, 2022, 2023, as the names of columns can be."""
    cells = [cell for cell in row if cell]
    if len(cells) < 3 or not all(cell.isdecimal() and len(cell) < 5 for cell in cells):
        return False
    return (cells[0] == "0" or len(cells[0]) == 4) and all(
        int(b) == int(a) + 1 for a, b in pairwise(cells)
    )
