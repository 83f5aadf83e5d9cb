"""Columns that rules should not test: IDs, names, free text, dates and constants."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from id3gen.model import Column
from id3gen.model.cells import fold
from id3gen.sources.limits import LIMITS

MANY_VALUES = 20
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"((1[89]|2[01])\d\d([-/.]\d\d?[-/.]\d\d?|-(0[1-9]|1[0-2])|年\d\d?月(\d\d?日)?)"
    r"|[0-3]?\d[-/.][0-3]?\d[-/.](1[89]|2[01])\d\d|[0-3]?\d/[0-3]?\d/\d\d"
    r"|[0-3]\d[-.][0-3]\d[-.]\d\d"
    rf"|\d\d?[- ]{_MONTH}[- ,]+\d\d(\d\d)?|{_MONTH}[- ](\d\d?,? )?\d{{4}})"
    r"([t ,]+\d\d?:\d\d.*)?"
)
# Matched against a name's words, in lower case with one space between them.
_ID = re.compile(
    r"(.* )?(id|uuid|guid)|id .*|(row|customer|user)id|.*(序号|编号|学号|工号|账号|卡号)"
)
_CODE = re.compile(
    r"(.* )?(zip|zip ?code|post ?code|postal code|plz|(account|acct|phone|card) (no|num|number))"
    r"|.*(邮编|邮政编码)"
)
_ACCOUNT = re.compile(r"\b(account|acct|card|phone|telephone)$")
_DAY = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_SERIAL = re.compile(r"(.* )?(no|nr|number|key|code)|index|idx|row|serial|unnamed \d+|")
_NAME = re.compile(r"(.* )?(name|surname|email)|.*(姓名|名字)")
_TIME = re.compile(r"(.* )?(date|datetime|timestamp)|date .*|(created|updated) at|.*日期")


@dataclass(frozen=True)
class Reason:
    text: str
    doubtful: bool = False  # such a column is kept when the table has no other
    flag: str = "--categorical"  # what overrules it


EMPTY = Reason("it is empty", flag="")
CONSTANT = Reason("it has one value", flag="")
AN_ID = Reason("it looks like an ID")
DATES = Reason("it holds dates")
TOO_MANY = Reason(
    f"it has over {LIMITS['values in a column']:,} different values, too many for categories",
    flag="",
)


@dataclass(frozen=True)
class Spread:
    """A summary of a column of numbers."""

    rows: int  # with a number
    gaps: int
    low: float
    high: float
    whole: bool
    distinct: Callable[[], int]  # costs a sort, so it is asked for rarely

    @classmethod
    def of(cls, values: NDArray[Any]) -> "Spread":
        gaps = int(np.count_nonzero(np.isnan(values)))
        low = float(np.fmin.reduce(values, initial=np.inf))
        high = float(np.fmax.reduce(values, initial=-np.inf))
        whole = not any((np.floor(part) < part).any() for part in (values[:100], values))
        distinct = cache(lambda: len(np.unique(values[~np.isnan(values)])))
        return cls(len(values) - gaps, gaps, low, high, whole, distinct)


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", fold(spaced)))


def names_a_code(name: str) -> bool:
    """Whether a name says that its numbers have no order: store_id, ZIP Code."""
    return bool(_ID.fullmatch(words := _words(name)) or _CODE.fullmatch(words))


def are_codes(name: str, spread: Spread) -> bool:
    """Whether whole numbers are labels for things, by their name or by their one great length."""
    account = spread.low >= 1e6 and _ACCOUNT.search(_words(name))
    return spread.whole and bool(account or names_a_code(name) or _one_length(spread, 12))


def _one_length(spread: Spread, digits: int) -> bool:
    low, high = spread.low, spread.high
    return 10 ** (digits - 1) <= low < 1e15 and len(f"{low:.0f}") == len(f"{high:.0f}")


def are_dates(texts: Sequence[str]) -> bool:
    """Whether nine in ten distinct texts are dates."""
    misses = (text for text in texts if not _DATE.fullmatch(fold(text)))
    return bool(texts) and next(islice(misses, len(texts) // 10, None), None) is None


def among_numbers(name: str, spread: Spread, first: bool) -> Reason | None:
    words, rows = _words(name), spread.rows
    if not rows:
        return EMPTY
    if spread.low == spread.high:
        return None if spread.gaps else CONSTANT
    days = spread.whole and all(_DAY.fullmatch(f"{end:.0f}") for end in (spread.low, spread.high))
    if days or (_TIME.fullmatch(words) and spread.low > 10_000):  # 20240131; days or seconds
        return DATES
    if not spread.whole or spread.high - spread.low + 1 < rows:  # too narrow to be all distinct
        return None
    if (_ID.fullmatch(words) or _SERIAL.fullmatch(words)) and spread.distinct() == rows:
        return Reason(AN_ID.text, not _ID.fullmatch(words), "--numeric")
    # A measurement can be all distinct too, so a column without such a name needs more signs.
    variable = re.fullmatch(r"[a-z] ?\d*", words)
    counts_rows = first and not variable and spread.low in (0, 1) and spread.high <= rows
    one_length = _one_length(spread, 10)
    if rows >= MANY_VALUES and (counts_rows or one_length) and spread.distinct() == rows:
        return Reason(AN_ID.text, True, "--numeric")
    return None


def among_categories(column: Column, rows: int) -> Reason | None:
    """`rows` counts those that have a value."""
    distinct, words = len(column.values), _words(column.name)
    if distinct <= 1:
        return EMPTY if not distinct else None if column.has_missing else CONSTANT
    scattered = distinct > MANY_VALUES and distinct * 2 > rows
    if (scattered or distinct == rows) and (_ID.fullmatch(words) or _NAME.fullmatch(words)):
        return AN_ID if _ID.fullmatch(words) else Reason("it holds names")
    if distinct > MANY_VALUES and sum(v.count(" ") for v in column.values) > 8 * distinct:
        return Reason("it holds free text", doubtful=True)
    if scattered or distinct == rows > 10:
        return Reason(f"it has {distinct:,} values in {rows:,} rows, like an ID or free text", True)
    return None
