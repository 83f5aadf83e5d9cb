"""Conditions, values and figures in plain words that can be read in only one way."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from math import floor, inf, log10

from id3gen.model import Column, Condition, Interval, Label, Values
from id3gen.model.columns import format_number
from id3gen.model.text import visible

NO_ANSWER = "no answer"
# Textbook ID3 knows nothing of missing values, so its rules keep them to a footnote.
STAR = "*"
STAR_NOTE = f"{STAR} also holds for a missing value, or one that training never saw."

# Text that would read as part of the rule around it. docs/rules.md gives the grammar.
UNCLEAR = r"""^$ | ^[ '‘’] | [ *]$ | \ \  | :(\ |$) | [,;"“”„\\\#]
    | (^|[ (])(if|and|or|nor|then|is)(\ |$) | ^not(\ |$)"""
RESERVED = "missing|new|anything|nothing|no[ ]answer|number|date|learn|otherwise"
UNCLEAR_VALUE = re.compile(rf"{UNCLEAR} | ^({RESERVED})$", re.IGNORECASE | re.VERBOSE)
NUMERAL = r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?"
UNCLEAR_NAME = re.compile(rf"{UNCLEAR} | [<>=≤≥:] | ^{NUMERAL}$", re.IGNORECASE | re.VERBOSE)
UNCLEAR_LABEL = re.compile(
    rf"{UNCLEAR_VALUE.pattern} | ^({NUMERAL}|true|false)$", re.IGNORECASE | re.VERBOSE
)
# A word processor's quotes can close a quoted text too.
ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "“": r"\u201c", "”": r"\u201d", "„": r"\u201e"})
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


def answer(label: Label | None, twins: Collection[str] = ()) -> str:
    """What a rule gives. Text that looks like a number or a boolean is quoted, to keep its type.

    >>> print(*map(answer, ["1", 1, 1.0, True, "true", None]), sep=", ")
    "1", 1, 1.0, True, "true", no answer
    """
    if label is None:
        return NO_ANSWER
    return _clear(label, UNCLEAR_LABEL, twins) if isinstance(label, str) else str(label)


def _clear(text: str, unclear: re.Pattern[str], twins: Collection[str]) -> str:
    disguised = text in twins and not text.isascii()
    if text.isprintable() and not disguised and not unclear.search(text):
        return text
    inside = visible(text.translate(ESCAPES))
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


def fixed(number: float | None, digits: int) -> str:
    return "-" if number is None else f"{number:.{digits}f}"


def rate_digits(rates: Iterable[float | None]) -> int:
    """How many decimals `percent` needs to tell some rates apart.

    The rate nearest to 0% or 100% keeps two significant digits. Close rates add up to two more.

    >>> rate_digits([0.31, 0.07]), rate_digits([0.0147, 0.0064]), rate_digits([0.3012, 0.3014])
    (1, 2, 2)
    """
    distinct = {rate for rate in rates if rate is not None and 0 < rate < 1}
    nearest = min((min(rate, 1 - rate) for rate in distinct), default=1)
    least = max(1, -1 - floor(log10(nearest)))
    for digits in (least, least + 1):
        if len({percent(rate, digits) for rate in distinct}) == len(distinct):
            return digits
    return least + 2


def natural(text: str) -> tuple[float, list[str | float], str]:
    """A sort key that puts v2 before v10, and numbers in their order."""
    parts = re.split(r"([0-9]+)", text.casefold())
    value = float(text) if re.fullmatch(r"-?([0-9]*\.)?[0-9]+", text) else inf
    return value, [float(part) if at % 2 else part for at, part in enumerate(parts)], text


def answer_order(label: Label | None) -> tuple[bool, tuple[float, list[str | float], str]]:
    """A sort key for answers: numbers by size, text in its `natural` order, and no answer last."""
    return label is None, natural(label) if isinstance(label, str) else (label or 0, [], "")


def listed(items: Sequence[str], last: str = "or") -> str:
    """A, B or C."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {last} {items[-1]}"


def describe(condition: Condition, column: Column, twins: Collection[str] | None = None) -> str:
    """A condition in words, such as `30 < age <= 45 or missing` or `plan is not A`.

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
    return f"{text} or missing" if condition.missing else text


def _values(test: Values, column: Column, twins: Collection[str]) -> str:
    """A set by what it takes, or by what it refuses if that is shorter or was so written."""

    def in_order(values: Iterable[str]) -> list[str]:
        return [quoted(value, twins) for value in sorted(values, key=natural)]

    special = {"missing": test.missing, "new": test.new}
    taken = [word for word, is_taken in special.items() if is_taken]
    refused = [word for word, is_taken in special.items() if not is_taken]
    inside, outside = len(test.values), len(column.values) - len(test.values)
    saving = (inside + len(taken)) - (outside + len(refused))
    # A value or two say more than the list of all that they are not.
    few = inside <= 1 < outside if test.new else inside <= 2
    if (few or saving <= 0) and not test.negated:
        return listed(in_order(test.values) + taken)
    others = in_order(set(column.values) - test.values)
    if not others and not refused:
        return "anything"
    # `not A or missing` could be read as taking missing values.
    return f"not {listed(others + refused, 'nor' if refused else 'or')}"
