"""What kind of column this is, and what its values are.

Every decision here follows from a column's profile, and never from its rows or their order.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from id3gen.errors import Id3genError
from id3gen.model import Column
from id3gen.model.cells import Mark, fold, is_number, notation_of, parse_number, settle_mark, tidy
from id3gen.model.columns import TRUTH_SPELLINGS
from id3gen.model.notation import Notation
from id3gen.schema import left_out
from id3gen.schema.left_out import Reason
from id3gen.schema.missing import Presence, missing_spellings, presence
from id3gen.schema.numerals import CODES, FEW_NUMBERS, fallback_mark, why_categories
from id3gen.schema.people import may_be_people
from id3gen.schema.profile import ColumnSpec, NumberSummary, PlainNumbers, TextCounts
from id3gen.schema.spellings import differ, group_spellings
from id3gen.sources import limits

WITH_UNIT = re.compile(r"-?[\d.,]+ ?[^\W\d]{1,6}")  # 12 kg
DASH_FOR_ZERO = re.compile(" -  +")  # as Excel's Comma style pads it


@dataclass(frozen=True)
class Decision:
    """How to read one column, or why to leave it out, or both."""

    column: Column | None
    reason: Reason | None = None  # to leave it out
    note: str | None = None
    why_not_numbers: str | None = None  # of categories that are mostly numbers
    missing_cells: Collection[str] = ()  # the texts that were found and read as missing
    order: tuple[str, ...] = ()  # the column's values, if they have one


def decide_by_numbers(numbers: PlainNumbers[Any], spec: ColumnSpec) -> Decision | None:
    """Decide on a column of plain numbers, or give None if that takes its texts."""
    summary = numbers.summary
    may_be_long_codes = summary.high >= 1e15 and not numbers.is_floating and spec.kind != "number"
    if not summary.rows or may_be_long_codes or any(map(DASH_FOR_ZERO.fullmatch, numbers.missing)):
        return None
    missing = (*numbers.missing, *summary.sentinels)
    return _decide_by_summary(summary, spec, missing, numbers.mark, Notation())


def decide_by_texts(texts: TextCounts[Any] | None, spec: ColumnSpec) -> Decision:
    """Decide on any column. Its texts are None if they were too many to list."""
    if texts is None:
        return _too_many(spec)
    if not texts.is_sample:
        return _decide_kind(texts, spec)
    # Examples show how numbers are written, but not whether they are IDs: see `confirm_sample`.
    decision = _decide_kind(texts, replace(spec, requested=True))
    if decision.column and decision.column.kind == "number":
        return decision
    return _too_many(spec)


def confirm_sample(decision: Decision, summary: NumberSummary, spec: ColumnSpec) -> Decision:
    """Complete a decision that was made from examples, given a summary of all the numbers."""
    whole_column = _decide_by_summary(summary, spec, (), ".", Notation())
    if whole_column is None:
        return _too_many(spec)
    missing = (*decision.missing_cells, *summary.sentinels)
    return replace(decision, reason=whole_column.reason, missing_cells=missing)


def are_too_many(texts: Sequence[str], spec: ColumnSpec) -> bool:
    """Whether distinct texts are plainly past the limit, which spares folding a million names."""
    if spec.requested or len(texts) <= limits.LIMITS["values in a column"]:
        return False
    return not any(map(is_number, texts[:: len(texts) // 500]))


def _too_many(spec: ColumnSpec) -> Decision:
    if spec.requested:
        raise Id3genError(f"Cannot use column {spec.name!r}: {left_out.TOO_MANY.text}.")
    return Decision(None, left_out.TOO_MANY)


def _decide_kind(texts: TextCounts[Any], spec: ColumnSpec) -> Decision:
    """Try each kind in turn. Any column can be categories, so they come last."""
    distinct = list(texts.counts)
    longest = max(map(len, distinct), default=0)
    limits.check("characters in a cell", longest, f"Column {spec.name!r}")
    if are_too_many(distinct, spec):
        return _too_many(spec)
    present = presence(distinct, spec.missing)
    words = [text for text in present.certain if not is_number(text)]
    cause = why_categories(texts, present.certain, words, spec)
    is_text = bool(words or cause) and not spec.requested
    # This comes before the numbers are read, so that no error quotes anyone either.
    if is_text and (reason := left_out.among_texts(spec.name, present.certain)):
        return Decision(None, reason)
    if cause is None:
        if decision := _number_column(texts, present, spec):
            return decision
        cause = CODES
    decision = _category_column(texts, present.as_categories(), spec)
    word_rows = sum(texts.counts[text] for text in words)
    if spec.told_categorical or 2 * word_rows >= sum(texts.counts[t] for t in present.certain):
        return decision
    reason = decision.reason
    if reason and reason.doubtful and not words:  # they may be amounts, padded with zeros
        reason = replace(reason, flag="--numeric or --categorical")
    return replace(decision, reason=reason, why_not_numbers=cause)


def _number_column(texts: TextCounts[Any], found: Presence, spec: ColumnSpec) -> Decision | None:
    mark = settle_mark(spec.name, found.certain, fallback_mark(found.certain, spec))
    numbers = {text: parse_number(text, mark) for text in found.certain}
    if strays := [text for text, number in numbers.items() if number is None]:
        row = texts.first_row(strays)
        raise stray_error(spec.name, strays, row, may_be_codes=not spec.is_weight)
    notation = notation_of(found.certain, mark)
    if any(map(DASH_FOR_ZERO.fullmatch, found.doubtful)):
        numbers |= {text: 0.0 for text in found.doubtful if text.strip(" ") == "-"}
        notation = replace(notation, special=(*notation.special, ("-", "0.0")))
    # Where 30 stands for a missing value, so does 030.
    sentinels = {parse_number(text, mark) for text in spec.missing}
    numbers = {text: number for text, number in numbers.items() if number not in sentinels}
    rows = sum(texts.counts[text] for text in numbers)
    summary = NumberSummary.of(np.array(list(numbers.values()), float))
    summary = replace(summary, rows=rows, missing=sum(texts.counts.values()) - rows)
    return _decide_by_summary(summary, spec, texts.counts.keys() - numbers, mark, notation)


def _decide_by_summary(
    summary: NumberSummary,
    spec: ColumnSpec,
    missing: Collection[str],
    mark: Mark,
    notation: Notation,
) -> Decision | None:
    """Decide on a column of numbers, or give None if they are codes."""
    if spec.kind == "category":
        return None
    reason = None
    if spec.kind is None:
        if not spec.requested:
            reason = left_out.among_numbers(spec.name, summary, spec.is_first)
        if reason is None and left_out.are_codes(spec.name, summary):
            return None
    column = Column(
        spec.name,
        "number",
        missing=missing_spellings(missing, spec.missing),
        has_missing=summary.missing > 0,
        decimal=mark,
        notation=notation,
    )
    return Decision(column, reason, missing_cells=missing)


def _category_column(texts: TextCounts[Any], present: Sequence[str], spec: ColumnSpec) -> Decision:
    counts = {text: texts.counts[text] for text in present}
    if not spec.told_categorical and left_out.are_dates(present):
        return Decision(None, left_out.DATES)
    if not spec.requested and len(counts) > limits.LIMITS["values in a column"]:
        return _too_many(spec)
    limits.check("values in a column", len(counts), f"Column {spec.name!r}")
    values = _category_values(texts, counts)
    missing = texts.counts.keys() - present
    others = {value: tuple(t for t in group if t != value) for value, group in values.items()}
    column = Column(
        spec.name,
        "category",
        tuple(values),
        {value: spellings for value, spellings in others.items() if spellings},
        missing_spellings(missing, spec.missing),
        has_missing=len(counts) < len(texts.counts),
    )
    if spec.requested:
        return Decision(column, missing_cells=missing)
    rows, note = sum(counts.values()), None
    reason = left_out.among_categories(spec.name, column.values, rows, column.has_missing)
    if len(column.values) > FEW_NUMBERS and all(map(WITH_UNIT.fullmatch, column.values)):
        advice = f"cells such as {column.values[0]!r} are numbers only without their unit"
        if reason and reason.doubtful:
            reason = replace(reason, text=advice)
        note = f"Column {column.name!r} is read as categories: {advice}."
    elif may_be_people(spec.name, column.values):
        note = f"Column {column.name!r} may identify people in the rules (--ignore leaves it out)."
    return Decision(column, reason, note, missing_cells=missing)


def _category_values(texts: TextCounts[Any], counts: Mapping[str, int]) -> dict[str, list[str]]:
    """Each value of a category column, with all its spellings."""
    all_alike = len(set(map(fold, counts))) == 1

    def apart(one: str, other: str) -> bool:
        table = texts.by_label([one, other])
        # Where merging would leave nothing to learn from, any sign of a difference will do.
        return differ(table) or (all_alike and not table.all(axis=0).any())

    values = group_spellings(counts, apart)
    # If letter case tells AA from aa, then Aa is a third value, whatever its labels.
    forms = Counter(map(fold, set(map(tidy, values))))
    if cased := {key for key, n in forms.items() if n > 1}:
        values = group_spellings(
            counts, lambda a, b: (fold(a) in cased and tidy(a) != tidy(b)) or apart(a, b)
        )
    if len(values) == 1:
        [only] = values
        values[only] = sorted({*values[only], *TRUTH_SPELLINGS.get(fold(only), ())})
    return values


def stray_error(
    name: str, words: Collection[str], row: int | None, may_be_codes: bool = False
) -> Id3genError:
    """The error for texts in a number column that are neither numbers nor missing."""
    shown = ", ".join(repr(word[:40]) for word in sorted(words)[:3])
    where = "" if row is None else f" (first in data row {row})"
    if all(map(is_number, words)):
        message = f"Column {name!r} mixes decimal marks: {shown}{where}. Use one mark throughout"
        alternative = f", or give --categorical {name!r} if the numbers are codes"
    else:
        message = (
            f"Column {name!r} holds numbers, but also {shown}{where}. "
            f"Correct that, or give --missing {min(words)[:40]!r} if it means a missing value"
        )
        alternative = f", or --categorical {name!r} if the numbers are codes"
    return Id3genError(f"{message}{alternative}." if may_be_codes else f"{message}.")
