"""What kind of column this is, and what its values are.

Every decision here follows from a column's distinct values and their counts, never from rows or
their order, so GROUP BY queries could supply the same facts and get the same answer.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from id3gen.errors import Id3genError
from id3gen.model import Column
from id3gen.model.cells import (
    GAPS,
    NUMBER_GAPS,
    Mark,
    fold,
    is_number,
    is_plain,
    parse_number,
    settle_mark,
)
from id3gen.model.columns import TRUTH_SPELLINGS
from id3gen.schema import left_out
from id3gen.schema.left_out import Reason, Spread
from id3gen.schema.spellings import differ, group_spellings
from id3gen.sources import limits

FEW_NUMBERS = 20  # up to this many, numbers mixed with words are categories
CODE = re.compile(r"0\d+|\d{16,}")  # as a double it would lose its zeros or its last digits
MEASURED = re.compile(r"-?[\d.,]+ ?[^\W\d]{1,6}")  # 12 kg


@dataclass(frozen=True)
class Tally:
    """A column's distinct texts."""

    counts: Mapping[str, int]
    by_label: Callable[[Sequence[str]], NDArray[Any]]  # texts × labels; asked for rarely
    row_of: Callable[[Collection[str]], int | None]  # where one of some texts first occurs


@dataclass(frozen=True)
class Hints:
    """What the user, the source and the rest of the table say of a column."""

    name: str
    kind: Literal["category", "number"] | None = None
    wanted: bool = False  # named in an option, so no guess leaves it out
    dates: bool = False  # whether dates may serve as categories
    first: bool = False
    missing: tuple[str, ...] = ()
    decimal: Mark | None = "."  # for cells that could go either way; None to refuse them


@dataclass(frozen=True)
class Verdict:
    column: Column | None
    reason: Reason | None = None  # to leave it out
    note: str | None = None


def judge_numbers(spread: Spread, hints: Hints) -> Verdict | None:
    """The verdict on a column of numbers, or None if they are codes, to be judged by tally."""
    column = Column(hints.name, "number", missing=hints.missing, has_missing=spread.gaps > 0)
    if hints.kind == "number":
        return Verdict(column)
    flags = spread.whole and spread.low >= 0 and spread.high <= 1
    if hints.kind == "category" or flags:
        return None
    reason = None if hints.wanted else left_out.among_numbers(hints.name, spread, hints.first)
    if reason is None and left_out.are_codes(hints.name, spread):
        return None
    return Verdict(column, reason)


def judge(tally: Tally, hints: Hints) -> Verdict:
    """The verdict on any column."""
    texts = list(tally.counts)
    limits.check("characters in a cell", max(map(len, texts), default=0), f"Column {hints.name!r}")
    if are_too_many(texts, hints):
        return Verdict(None, left_out.TOO_MANY)
    keys = {text: fold(text) for text in texts}
    own_gaps = set(map(fold, hints.missing))
    filled = [text for text, key in keys.items() if key not in NUMBER_GAPS and key not in own_gaps]
    words = {text for text in filled if not is_number(text)}
    if hints.kind == "number" or (hints.kind is None and _are_numbers(tally, filled, words, hints)):
        verdict = _number_column(tally, filled, hints)
        if verdict is not None:
            return verdict
    typed = bool(filled) and (not words or {keys[text] for text in filled} <= {"true", "false"})
    gaps = (NUMBER_GAPS if typed else GAPS) | own_gaps
    return _category_column(tally, [text for text in texts if keys[text] not in gaps], hints)


def are_too_many(texts: Sequence[str], hints: Hints) -> bool:
    """Whether distinct texts are plainly past the limit, which spares folding a million names."""
    crowded = len(texts) > limits.LIMITS["values in a column"]
    return crowded and not hints.wanted and not any(map(is_number, texts[:: len(texts) // 500]))


def _are_numbers(tally: Tally, filled: Sequence[str], words: set[str], hints: Hints) -> bool:
    """Whether texts are numbers, but for a few stray words that the user must explain."""
    numbers = [text.strip() for text in filled if text not in words]
    if not numbers or _are_padded_codes(numbers, tally):
        return False
    if not words:
        return True
    if len(numbers) <= max(FEW_NUMBERS, len(words)) or left_out.names_a_code(hints.name):
        return False
    rows = sum(tally.counts[text] for text in filled)
    return len(words) <= 10 or sum(tally.counts[word] for word in words) * 20 <= rows


def _are_padded_codes(numbers: Sequence[str], tally: Tally) -> bool:
    """Whether digits are codes, such as 007, and not amounts that an export padded with zeros."""
    if not all(map(str.isdecimal, numbers)) or not any(map(CODE.fullmatch, numbers)):
        return False
    # Counts and amounts pile up at zero, which codes do not.
    (commonest, rows), *others = sorted(tally.counts.items(), key=lambda pair: -pair[1])[:2]
    piled = re.fullmatch(r" *0+ *", commonest) and all(rows > 3 * n for _, n in others)
    distinct = len({text.lstrip("0") for text in numbers})
    return not (piled and FEW_NUMBERS < distinct == len(numbers) and max(map(len, numbers)) < 16)


def _number_column(tally: Tally, filled: Sequence[str], hints: Hints) -> Verdict | None:
    mark = settle_mark(hints.name, filled, hints.decimal)
    numbers = {text: parse_number(text, mark) for text in filled}
    if strays := [text for text, number in numbers.items() if number is None]:
        raise stray_error(hints.name, strays, tally.row_of(strays), training=True)
    values = np.array(list(numbers.values()), float)
    rows = sum(tally.counts[text] for text in filled)
    spread = replace(Spread.of(values), rows=rows, gaps=sum(tally.counts.values()) - rows)
    odd = [text for text in filled if not is_plain(text, mark)]
    # 0% and 100% are measurements, although they equal 0 and 1.
    verdict = judge_numbers(
        spread, replace(hints, kind="number") if odd and spread.distinct() == 2 else hints
    )
    return as_spelt(verdict, tally.counts.keys() - filled, mark, min(odd, default=None))


def as_spelt(
    verdict: Verdict | None, gaps: Collection[str], mark: Mark, odd: str | None
) -> Verdict | None:
    """A verdict on numbers, with how they were written. `odd` is a cell that is no plain number."""
    if verdict is None or (column := verdict.column) is None:
        return verdict
    note = odd and (
        f"Column {column.name!r} has cells such as {odd!r}, read as "
        f"{parse_number(odd, mark):.15g}. Generated code needs plain numbers there."
    )
    missing = _spellings_of_gap(gaps, column.missing)
    return Verdict(replace(column, missing=missing, decimal=mark), verdict.reason, note)


def _spellings_of_gap(seen: Collection[str], given: Collection[str]) -> tuple[str, ...]:
    return tuple(sorted({*seen, *given} - {""}))


def _category_column(tally: Tally, filled: Sequence[str], hints: Hints) -> Verdict:
    counts = {text: tally.counts[text] for text in filled}
    if not hints.dates and left_out.are_dates(filled):
        return Verdict(None, left_out.DATES)
    if not hints.wanted and len(counts) > limits.LIMITS["values in a column"]:
        return Verdict(None, left_out.TOO_MANY)
    limits.check("values in a column", len(counts), f"Column {hints.name!r}")

    def apart(one: str, other: str) -> bool:
        table = tally.by_label([one, other])
        # Where a pair is the whole column, merging it would leave nothing to learn from.
        return differ(table) or (len(counts) == 2 and not table.all(axis=0).any())

    values = group_spellings(counts, apart)
    if len(values) == 1 and (truth := fold(only := next(iter(values)))) in TRUTH_SPELLINGS:
        values[only] = sorted({*values[only], *TRUTH_SPELLINGS[truth]})
    others = {value: tuple(t for t in texts if t != value) for value, texts in values.items()}
    column = Column(
        hints.name,
        "category",
        tuple(values),
        {value: texts for value, texts in others.items() if texts},
        _spellings_of_gap(tally.counts.keys() - filled, hints.missing),
        has_missing=len(counts) < len(tally.counts),
    )
    if hints.wanted:
        return Verdict(column)
    reason = left_out.among_categories(column, sum(counts.values()))
    note = None
    if len(column.values) > FEW_NUMBERS and all(map(MEASURED.fullmatch, column.values)):
        advice = f"cells such as {column.values[0]!r} are numbers only without their unit"
        note = f"Column {column.name!r} is read as categories: {advice}."
        if reason and reason.doubtful:
            reason = replace(reason, text=advice)
    return Verdict(column, reason, note)


def stray_error(
    name: str, words: Collection[str], row: int | None, training: bool = False
) -> Id3genError:
    shown = ", ".join(repr(word[:40]) for word in sorted(words)[:3])
    where = "" if row is None else f" (first in data row {row})"
    if all(map(is_number, words)):
        return Id3genError(
            f"Column {name!r} mixes decimal marks: {shown}{where}. Use one mark throughout"
            + (f", or give --categorical {name!r} if the numbers are codes." if training else ".")
        )
    return Id3genError(
        f"Column {name!r} holds numbers, but also {shown}{where}. "
        f"Correct that, or give --missing {min(words)[:40]!r} if it means a gap"
        + (f", or --categorical {name!r} if the numbers are codes." if training else ".")
    )
