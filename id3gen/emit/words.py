"""Conditions, values and figures in plain words that can be read in only one way."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from math import inf

from id3gen.model import Column, Condition, Interval, Values
from id3gen.model.columns import format_number
from id3gen.model.text import visible

NO_ANSWER = "no answer"

# Text that would read as part of the sentence around it.
UNCLEAR_VALUE = re.compile(
    r'^$|^ | $|  |: |[,"\\]|(^|[ (])or( |$)|^not( |$)|^(missing|new|anything|nothing|no answer)$',
    re.IGNORECASE,
)
UNCLEAR_NAME = re.compile(r'^$|^ | $|  |: |[,"\\<>=]|(^| )is( |$)|^[-+]?[\d.]+$')
# Cyrillic and Greek letters that are drawn as Latin ones are.
AS_LATIN = str.maketrans(
    "АВЕКМНОРСТХІаеорсухіѕјΑΒΕΖΗΙΚΜΝΟΡΤΥΧον‐‑–−", "ABEKMHOPCTXIaeopcyxisjABEZHIKMNOPTYXov----"
)
INVISIBLE_MARKS = re.compile("[\u034f\u115f\u1160\ufe00-\ufe0f]")


def lookalikes(texts: Iterable[object]) -> frozenset[str]:
    """The texts that differ from another only in ways that the eye cannot see."""
    shapes = {
        text: INVISIBLE_MARKS.sub("", unicodedata.normalize("NFKD", text)).translate(AS_LATIN)
        for text in map(str, texts)
    }
    uses = Counter(shapes.values())
    return frozenset(text for text, shape in shapes.items() if uses[shape] > 1)


def quoted(value: object, twins: Collection[str] = ()) -> str:
    """A value or label: bare if that is clear, else in quotes; in escapes if among `twins`."""
    return _clear(str(value), UNCLEAR_VALUE, twins)


def named(column: str, twins: Collection[str] = ()) -> str:
    """A column's name, in quotes if it could be taken for part of a condition."""
    return _clear(column, UNCLEAR_NAME, twins)


def _clear(text: str, unclear: re.Pattern[str], twins: Collection[str]) -> str:
    disguised = text in twins and not text.isascii()
    if text.isprintable() and not disguised and not unclear.search(text):
        return text
    inside = visible(text.replace("\\", "\\\\").replace('"', '\\"'))
    if disguised:
        inside = inside.encode("ascii", "backslashreplace").decode()
    return f'"{inside}"'


def amount(rows: float) -> str:
    """A count of rows, or their total weight."""
    if rows == int(rows) or rows >= 100:
        return f"{rows:,.0f}"
    return f"{rows:.3g}"


def plural(count: float, noun: str) -> str:
    return f"{amount(count)} {noun}{'' if count == 1 else 's'}"


def row_count(rows: float, *, weighted: bool) -> str:
    return plural(rows, "weighted row" if weighted else "row")


def evidence(agreeing: str, rows: float, *, weighted: bool, empty: str = "no training rows") -> str:
    """What supports a rule: the share or number of its training rows that have its label.

    >>> evidence("98%", 231, weighted=False), evidence("0", 0, weighted=False)
    ('98% of 231 rows', 'no training rows')
    """
    return f"{agreeing} of {row_count(rows, weighted=weighted)}" if rows else empty


def percent(share: float | None, digits: int = 1) -> str:
    """A share, which reads 0% or 100% only if it is exactly that."""
    if share is None:
        return "-"
    if share in (0, 1):
        return f"{share:.0%}"
    text, step = f"{share:.{digits}%}", 10.0**-digits
    if float(text[:-1]) == 0 and share > 0:
        return f"<{step:g}%"
    return f">{100 - step:g}%" if float(text[:-1]) == 100 else text


def natural(text: str) -> tuple[float, list[str | float], str]:
    """A sort key that puts v2 before v10, and numbers in their order."""
    parts = re.split(r"([0-9]+)", text.casefold())
    value = float(text) if re.fullmatch(r"-?[0-9]*\.?[0-9]+", text) else inf
    return value, [float(part) if at % 2 else part for at, part in enumerate(parts)], text


def listed(items: Sequence[str], last: str = "or") -> str:
    """A, B or C."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {last} {items[-1]}"


def describe(condition: Condition, column: Column, twins: Collection[str] | None = None) -> str:
    """A condition in words, such as `30 < age <= 45 (or missing)` or `plan is not A or missing`.

    A caller with many conditions on one column can pass the `lookalikes` of its values and name.
    """
    name = named(column.name, twins or ())
    if isinstance(condition, Interval) and -inf < condition.low < condition.high < inf:
        return _or_missing(between(condition, name), condition)
    return f"{name} {demand(condition, column, twins)}"


def between(interval: Interval, name: str) -> str:
    """An interval with two cuts, as in `30 < age <= 45`."""
    (above, low), (below, high) = interval.bounds
    return f"{format_number(low)} {above.replace('>', '<')} {name} {below} {format_number(high)}"


def demand(condition: Condition, column: Column, twins: Collection[str] | None = None) -> str:
    """A condition without its column's name: `is A or B`, `> 30 and <= 45`."""
    if not condition:
        return "is nothing"
    if isinstance(condition, Values):
        twins = lookalikes(column.values) if twins is None else twins
        return f"is {_values(condition, column, twins)}"
    if not condition.has_numbers:
        return "is missing"
    if condition.low == condition.high:
        return _or_missing(f"is {format_number(condition.low)}", condition)
    if ends := [f"{sign} {format_number(cut)}" for sign, cut in condition.bounds]:
        return _or_missing(" and ".join(ends), condition)
    return "is anything" if condition.missing else "is not missing"


def _or_missing(text: str, condition: Interval) -> str:
    return f"{text} (or missing)" if condition.missing else text


def _values(test: Values, column: Column, twins: Collection[str]) -> str:
    """A set by the values that it takes, or by those that it refuses if that is shorter."""

    def in_order(values: Iterable[str]) -> list[str]:
        return [quoted(value, twins) for value in sorted(values, key=natural)]

    special = {"missing": test.missing, "new": test.new}
    taken = [word for word, is_taken in special.items() if is_taken]
    refused = [word for word, is_taken in special.items() if not is_taken]
    inside, outside = len(test.values), len(column.values) - len(test.values)
    if not inside:
        return listed(taken)
    refusing_is_shorter = outside + len(refused) < inside + len(taken)
    if (refusing_is_shorter and inside > 2) or (test.new and not outside):
        refused = in_order(set(column.values) - test.values) + refused
        if not refused:
            return "anything"
        text = f"not {listed(refused)}"
        return f"{text} (or is missing)" if test.missing else text
    text = listed(in_order(test.values))
    return f"{text} (or {listed(taken)})" if taken else text
