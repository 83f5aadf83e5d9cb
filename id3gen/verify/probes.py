"""The cells that verify tries in a column: at the edges of a condition, and in each spelling."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from math import inf, isfinite, nan, nextafter

from id3gen.engines.sqlite import SQLITE
from id3gen.model import Column, Condition, Interval, NewValue, Value, anything
from id3gen.model.cells import code_reader, text_of
from id3gen.model.lookup import are_truths, truth_of
from id3gen.verify.untidy import in_notation, untidy

Cell = str | float | None  # as a table holds it; integers and booleans pass for floats
Row = tuple[Cell, ...]  # in the order of the model's columns

FAR = 1e30
NEW = ("(new)", "~new")  # one sorts before most values and one after
OUTSIDE = 8  # about how many of the categories that a rule excludes are tried against it


class Probes:
    """One column's test cells, and what each means to generated code."""

    def __init__(self, column: Column, *, is_clean: bool, lowers_unicode: bool) -> None:
        self.column, self.numeric = column, column.kind == "number"
        self.is_clean, self.lowers_unicode = is_clean, lowers_unicode
        self.read, self.sentinels = cache(code_reader(column)), column.missing_numbers
        self.missing: list[Cell] = [None, "", *column.missing]
        if not is_clean:
            texts = [*column.lookup.keys_of([None]), *untidy(["", *column.missing])]
            self.missing += [text for text in texts if self.read(text) is None]
        if self.numeric:
            self.missing += [nan, *filter(isfinite, self.sentinels)]
        integers = all(re.fullmatch("0|-?[1-9][0-9]{0,14}", value) for value in column.values)
        self.is_boolean = column.is_boolean or (are_truths(column.values) and not is_clean)
        # Whether a table could hold these categories as integers or booleans.
        self.coded = bool(column.values) and (integers or self.is_boolean)
        self.around = cache(self._around)

    def value(self, cell: Cell) -> Value:
        if isinstance(cell, str):
            return self.read(cell)
        if cell is None or cell != cell:
            return None
        if self.numeric:
            return None if cell in self.sentinels else float(cell)
        return self.read(text_of(cell))

    def _around(self, test: Condition | None) -> tuple[list[Cell], list[Cell]]:
        """Cells that meet a condition and cells that only just fail it, the plainest first."""
        test = anything(self.column) if test is None else test
        near: Sequence[Cell]
        if isinstance(test, Interval):
            cuts = [cut for cut in (test.low, test.high) if isfinite(cut)]
            near = [*(neighbours(cuts) or [0.0]), -FAR, FAR]
            if not self.is_clean:
                near = [*near, *self._written(near)]
        else:
            own, others = sorted(test.values), sorted(set(self.column.values) - test.values)
            near = [
                *(text for value in own for text in self.column.spellings[value]),
                *others[:: len(others) // OUTSIDE + 1],
                *others[-1:],
                *NEW,
                *self._lookalikes(own, others),
            ]
        inside = {cell: self.value(cell) in test for cell in (*near, *self.missing)}
        return [c for c in inside if inside[c]], [c for c in inside if not inside[c]]

    def fit(self, texts: Iterable[str]) -> list[str]:
        """Those of some texts that the file is meant to take for categories."""
        if self.is_clean:
            usual = {"", *self.column.missing}.union(*self.column.spellings.values())
            return [t for t in texts if t in usual or isinstance(self.read(t), NewValue)]
        if self.lowers_unicode:
            return [text for text in texts if "\u0130" not in text and "\u212a" not in text]
        return list(texts)

    def _lookalikes(self, own: Sequence[str], others: Sequence[str]) -> list[str]:
        """Every key of some categories, and texts that code could take for them or fail to."""
        listed = {*own, *others[:: len(others) // OUTSIDE + 1], *others[-1:]}
        return self.fit([*self.column.lookup.keys_of(listed), *untidy([*own[:1], *others[:1]])])

    def _written(self, numbers: Sequence[Cell]) -> list[Cell]:
        """Cells in the column's own notation: some of the size of its cuts, and some of others."""
        column = self.column
        if column.is_plain:
            return []
        sizes = [n for n in numbers if isinstance(n, float)][:1]
        texts = [
            t for n in (*sizes, 0.25, -0.25, 1234567.5, -1234.0) for t in in_notation(n, column)
        ]
        texts += dict(column.notation.special)
        return [text for text in texts if isinstance(self.read(text), float)]

    def unreadable(self, not_numbers: Sequence[str]) -> list[Cell]:
        """Texts that generated code must refuse in this column."""
        if not self.numeric:
            return []
        if self.column.is_plain:
            return list(not_numbers)
        texts = [*not_numbers, "1.200", "1,5", "1,2,3", "0,125", "1.200,5", "1,200.5", "1 2", "$"]
        return [text for text in texts if isinstance(self.read(text), NewValue)]

    def typed(self, cell: Cell) -> Cell:
        """The cell in a table of doubles and text."""
        if not (self.numeric and isinstance(cell, str)):
            return cell
        number = self.read(cell)
        return number if isinstance(number, float) and isfinite(number) else None

    def text(self, cell: Cell) -> Cell:
        """The cell in a table of nothing but text."""
        if cell is None or isinstance(cell, str) or cell is nan:
            return None if cell is nan else cell
        text = SQLITE.dialect.cut(cell)  # digits that even an old SQLite reads exactly
        if self.read(text) == self.value(cell):
            return text
        return f"{text}e0"  # beside a decimal comma, 1.125 alone could be 1125

    def native(self, cell: Cell) -> Cell:
        """The cell in a table that also has booleans and integers, and NaN where missing."""
        value = self.value(cell)
        if value is None or not self.coded:
            return nan if value is None else self.typed(cell)
        if self.is_boolean:
            return truth_of(value) if isinstance(value, str) else nan
        return int(value) if isinstance(value, str) else max(map(int, self.column.values)) + 1


def neighbours(cuts: Iterable[float]) -> list[float]:
    """Each cut, and the doubles on either side of it."""
    near = (x for cut in cuts for x in (float(cut), nextafter(cut, -inf), nextafter(cut, inf)))
    return list(filter(isfinite, near))
