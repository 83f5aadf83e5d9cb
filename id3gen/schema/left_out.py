"""Columns that rules should not test: IDs, names, free text, dates and constants."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from id3gen.model import Column
from id3gen.model.cells import fold
from id3gen.schema.profile import NumberSummary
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


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", fold(spaced)))


def names_a_code(name: str) -> bool:
    """Whether a name says that its numbers have no order: store_id, ZIP Code."""
    return bool(_ID.fullmatch(words := _words(name)) or _CODE.fullmatch(words))


def are_codes(name: str, summary: NumberSummary) -> bool:
    """Whether whole numbers are labels for things, by their name or by their one great length."""
    account = summary.low >= 1e6 and _ACCOUNT.search(_words(name))
    return summary.whole and bool(account or names_a_code(name) or _one_length(summary, 12))


def _one_length(summary: NumberSummary, digits: int) -> bool:
    low, high = summary.low, summary.high
    return 10 ** (digits - 1) <= low < 1e15 and len(f"{low:.0f}") == len(f"{high:.0f}")


def are_dates(texts: Sequence[str]) -> bool:
    """Whether nine in ten distinct texts are dates."""
    misses = (text for text in texts if not _DATE.fullmatch(fold(text)))
    return bool(texts) and next(islice(misses, len(texts) // 10, None), None) is None


def among_numbers(name: str, summary: NumberSummary, first: bool) -> Reason | None:
    """The reason to leave out a column of numbers, if there is one."""
    words, rows = _words(name), summary.rows
    if not rows:
        return EMPTY
    if summary.low == summary.high:
        return None if summary.missing else CONSTANT
    days = summary.whole and all(
        _DAY.fullmatch(f"{end:.0f}") for end in (summary.low, summary.high)
    )
    if days or (_TIME.fullmatch(words) and summary.low > 10_000):  # 20240131; days or seconds
        return DATES
    if not summary.whole or summary.high - summary.low + 1 < rows:  # too narrow to be all distinct
        return None
    if (_ID.fullmatch(words) or _SERIAL.fullmatch(words)) and summary.distinct() == rows:
        return Reason(AN_ID.text, doubtful=not _ID.fullmatch(words), flag="--numeric")
    # A measurement can be all distinct too, so a column without such a name needs more signs.
    variable = re.fullmatch(r"[a-z] ?\d*", words)
    counts_rows = first and not variable and summary.low in (0, 1) and summary.high <= rows
    one_length = _one_length(summary, 10)
    if rows >= MANY_VALUES and (counts_rows or one_length) and summary.distinct() == rows:
        return Reason(AN_ID.text, doubtful=True, flag="--numeric")
    return None


def among_categories(column: Column, rows: int) -> Reason | None:
    """The reason to leave out a column of categories. `rows` counts those that have a value."""
    distinct, words = len(column.values), _words(column.name)
    if distinct == 0:
        return EMPTY
    if distinct == 1:
        return None if column.has_missing else CONSTANT
    scattered = distinct > MANY_VALUES and distinct * 2 > rows
    if (scattered or distinct == rows) and (_ID.fullmatch(words) or _NAME.fullmatch(words)):
        return AN_ID if _ID.fullmatch(words) else Reason("it holds names")
    if distinct > MANY_VALUES and sum(v.count(" ") for v in column.values) > 8 * distinct:
        return Reason("it holds free text", doubtful=True)
    if scattered or distinct == rows > 10:
        text = f"it has {distinct:,} values in {rows:,} rows, like an ID or free text"
        return Reason(text, doubtful=True)
    return None
