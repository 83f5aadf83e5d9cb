"""Columns that rules should not test: IDs, people, free text, dates and constants."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from id3gen.model.cells import fold
from id3gen.schema.people import NAMES, personal_data
from id3gen.schema.profile import NumberSummary
from id3gen.schema.titles import Subject, is_about
from id3gen.sources.limits import LIMITS

MANY_VALUES = 20
HANDFUL = 10
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"((1[89]|2[01])\d\d([-/.]\d\d?[-/.]\d\d?|-(0[1-9]|1[0-2])|年\d\d?月(\d\d?日)?)"
    r"|[0-3]?\d[-/.][0-3]?\d[-/.](1[89]|2[01])\d\d|[0-3]?\d/[0-3]?\d/\d\d"
    r"|[0-3]\d[-.][0-3]\d[-.]\d\d"
    rf"|\d\d?[- ]{_MONTH}[- ,]+\d\d(\d\d)?|{_MONTH}[- ](\d\d?,? )?\d{{4}})"
    r"([t ,]+\d\d?:\d\d.*)?"
)
_DAY = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
# Dates as numbers: a spreadsheet's days from 1927 to 2064, and Unix seconds and milliseconds.
_TIME_SCALES = ((10_000, 60_000), (1e8, 3e9), (1e11, 3e12))
_RECENT_DAYS = (42_005, 49_310)  # 2015 to 2035
_FEW_YEARS = 1100  # in days


@dataclass(frozen=True)
class Reason:
    text: str
    doubtful: bool = False  # such a column is kept when the table has no other
    flag: str = "--categorical"  # what overrules it


EMPTY = Reason("it is empty", flag="")
CONSTANT = Reason("it has one value", flag="")
AN_ID = Reason("it looks like an ID")
DATES = Reason("it holds dates")
FREE_TEXT = Reason("it holds free text", doubtful=True)
TOO_MANY = Reason(
    f"it has over {LIMITS['values in a column']:,} different values, too many for categories",
    flag="",
)


def names_a_code(name: str) -> bool:
    """Whether a name says that its numbers have no order: store_id, ZIP Code."""
    return is_about(name, Subject.ID, Subject.CODE)


def are_codes(name: str, summary: NumberSummary) -> bool:
    """Whether numbers are labels for things, and not amounts."""
    if not summary.whole or summary.low < 0 or summary.high <= 1:
        return False
    if _one_length(summary, 12) or _are_phones(name, summary):
        return True
    # Codes have one length, or recur. So do some amounts, so the name must agree.
    return names_a_code(name) and (
        _one_length(summary, 4) or not are_scattered(summary.distinct(), summary.rows)
    )


def are_scattered(distinct: int, rows: int) -> bool:
    """Whether values recur too seldom to be kinds of anything."""
    return distinct == rows or (distinct > MANY_VALUES and distinct * 2 > rows)


def _are_phones(name: str, summary: NumberSummary) -> bool:
    return summary.whole and summary.low >= 1e6 and is_about(name, Subject.PHONE)


def _one_length(summary: NumberSummary, digits: int) -> bool:
    low, high = summary.low, summary.high
    return 10 ** (digits - 1) <= low < 1e15 and len(f"{low:.0f}") == len(f"{high:.0f}")


def are_dates(texts: Sequence[str]) -> bool:
    """Whether nine in ten distinct texts are dates."""
    misses = (text for text in texts if not _DATE.fullmatch(fold(text)))
    return bool(texts) and next(islice(misses, len(texts) // 10, None), None) is None


def _are_day_numbers(name: str, summary: NumberSummary) -> bool:
    low, high = summary.low, summary.high
    if summary.whole and _DAY.fullmatch(f"{low:.0f}") and _DAY.fullmatch(f"{high:.0f}"):
        return True
    on_a_scale = any(start <= low and high <= end for start, end in _TIME_SCALES)
    return on_a_scale and is_about(name, Subject.DATE)


def _are_recent_days(summary: NumberSummary) -> bool:
    """Amounts seldom keep within 3% of each other, just where a spreadsheet's dates now are."""
    start, end = _RECENT_DAYS
    inside = start <= summary.low and summary.high <= min(end, summary.low + _FEW_YEARS)
    return summary.whole and inside and summary.distinct() > MANY_VALUES


def among_numbers(name: str, summary: NumberSummary, first: bool) -> Reason | None:
    """The reason to leave out a column of numbers, if there is one."""
    if not summary.rows:
        return EMPTY
    if _are_phones(name, summary):
        return Reason("it holds phone numbers")
    if summary.low == summary.high:
        return None if summary.missing else CONSTANT
    if _are_day_numbers(name, summary):
        return DATES
    if reason := _as_id(name, summary, first):
        return reason
    if _are_recent_days(summary) and not names_a_code(name):
        return Reason("it looks like a spreadsheet's day numbers", doubtful=True, flag="--numeric")
    return None


def _as_id(name: str, summary: NumberSummary, first: bool) -> Reason | None:
    rows, span = summary.rows, summary.high - summary.low + 1
    if not summary.whole or span * 2 <= rows:  # the values must recur, so spare counting them
        return None
    if is_about(name, Subject.ID) and are_scattered(summary.distinct(), rows):
        return Reason(AN_ID.text, flag="--numeric")
    # A measurement can be all distinct too, so it takes a further sign.
    variable = re.fullmatch(r"[a-z][ _]?\d*", fold(name))
    counts_rows = first and not variable and summary.low in (0, 1) and summary.high <= rows
    shaped = rows >= MANY_VALUES and (counts_rows or _one_length(summary, 10))
    if span >= rows and (shaped or is_about(name, Subject.SERIAL)) and summary.distinct() == rows:
        return Reason(AN_ID.text, doubtful=True, flag="--numeric")
    return None


def among_texts(name: str, texts: Sequence[str]) -> Reason | None:
    """The reason to leave out a column of people, however often each of them recurs."""
    found = personal_data(name, texts)
    return Reason(f"it holds {found}") if found else None


def among_categories(
    name: str, values: Sequence[str], rows: int, has_missing: bool
) -> Reason | None:
    """The reason to leave out a column of categories. `rows` counts those that have a value."""
    distinct = len(values)
    if distinct == 0:
        return EMPTY
    if distinct == 1:
        return None if has_missing else CONSTANT
    scattered = are_scattered(distinct, rows)
    if scattered and is_about(name, Subject.ID):
        return AN_ID
    if distinct > MANY_VALUES and sum(value.count(" ") for value in values) > 8 * distinct:
        return FREE_TEXT
    size = f"it has {distinct:,} values in {rows:,} rows"
    if scattered and (rows > HANDFUL or is_about(name, Subject.PERSON)):
        return Reason(f"{size}, like an ID or free text", doubtful=True)
    # A branch may have as few rows as a customer, so the name must agree.
    if distinct > HANDFUL and rows <= HANDFUL * distinct and is_about(name, Subject.PERSON):
        return Reason(f"{size}, and seems to identify people", doubtful=True)
    return None


def as_target(name: str, values: Sequence[str], rows: int) -> Reason | None:
    """The reason why nobody would want to predict a column, if there is one."""
    distinct = len(values)
    if distinct == 1:
        return CONSTANT
    if are_dates(values):
        return DATES
    if distinct > HANDFUL and names_a_code(name):
        return AN_ID
    if are_scattered(distinct, rows):
        # A small table may give each row its own label, as one of animals does.
        numbered = distinct > HANDFUL and all(re.search(r"\d", value) for value in values)
        if distinct > MANY_VALUES or numbered or is_about(name, Subject.ID):
            return Reason(f"it has {distinct:,} values in {rows:,} rows, like an ID or free text")
    if distinct <= MANY_VALUES and personal_data(name, values) == NAMES:
        return None  # a team, among which work is shared out
    return among_texts(name, values)
