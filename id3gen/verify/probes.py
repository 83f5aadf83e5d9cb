"""Test rows, derived from the rules: every edge of every rule, from inside and from outside.

A rule's inner probes vary together, since any one of them that leaves the rule shows. Its outer
probes vary one at a time, since each must be the only reason that its row is outside. So the rows
grow with the total length of the rules, never with the product of their conditions.
"""

import random
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial, reduce
from math import inf, isfinite, nan, nextafter
from operator import call
from sys import float_info

import numpy as np

from id3gen.engines.sqlite import SQLITE
from id3gen.model import (
    Column,
    Condition,
    Interval,
    NewValue,
    Region,
    Rule,
    RuleList,
    Value,
    anything,
    narrow,
)
from id3gen.model.cells import code_reader, text_of
from id3gen.model.lookup import are_truths, truth_of
from id3gen.predict.routing import route
from id3gen.verify.untidy import in_notation, untidy

Cell = str | float | None  # as a table holds it; integers and booleans pass for floats
Row = tuple[Cell, ...]  # in the order of the tree's columns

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
            near = [*(_neighbours(cuts) or [0.0]), -FAR, FAR]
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


class ProbeRows:
    """The test rows of one model, and the rule that each should meet."""

    def __init__(
        self, model: RuleList, *, is_clean: bool = False, lowers_unicode: bool = False
    ) -> None:
        self.model = model
        self.probes = [
            Probes(column, is_clean=is_clean, lowers_unicode=lowers_unicode)
            for column in model.columns
        ]
        refusals = ((node, model.tree.refused(node)) for node in range(len(model.nodes)))
        self.refusals = {
            node: narrow(model.tree.regions[node], test) for node, test in refusals if test
        }
        regions = [*(model.tree.regions[leaf] for leaf in model.rule_at), *self.refusals.values()]
        self.regions = [r for r in regions if all(inside for inside, _ in self._sides(r))]
        self.plain = list(map(self._plain, self.regions))

    def edges(self) -> Iterator[Row]:
        yield from self.plain
        for number, (region, plain) in enumerate(zip(self.regions, self.plain, strict=True)):
            sides = self._sides(region)
            yield from _varied(plain, [outside for _, outside in sides])
            # The columns that the rule ignores vary too, to show that the file ignores them.
            tested = {at for at, name in enumerate(self.model.column) if name in region}
            pick = random.Random(number).choice
            for turn in range(max((len(sides[at][0]) for at in tested), default=0)):
                yield tuple(
                    inside[turn % len(inside)] if at in tested else pick(inside)
                    for at, (inside, _) in enumerate(sides)
                )
        if self.refusals:
            for leaf in self.model.rule_at:
                yield from self._refused_beside(self.model.tree.regions[leaf])

    def _refused_beside(self, region: Region) -> Iterator[Row]:
        """Rows of R0, the rule that gives no answer, that fail just one of a rule's conditions.

        In a flat chain R0 comes last, so an arm that has grown can take these rows even where
        earlier arms shield all the others.
        """
        for at, (name, (_, outside)) in enumerate(
            zip(self.model.column, self._sides(region), strict=True)
        ):
            for cell in outside:
                if found := self._refusal(region, name, self.probes[at].value(cell)):
                    rest = {n: t for n, t in region.items() if n != name}
                    row = self._plain(reduce(narrow, found.values(), rest))
                    yield (*row[:at], cell, *row[at + 1 :])

    def _refusal(self, region: Region, name: str, value: Value) -> Region | None:
        """A part of R0 that overlaps a region, once one of its columns is moved to a value."""

        def fits(test: Condition) -> bool:
            return (
                value in test if test.column == name else bool(region.get(test.column, test) & test)
            )

        waiting = [0]
        while waiting:
            node = waiting.pop()
            if node in self.refusals and all(map(fits, reversed([*self.refusals[node].values()]))):
                return self.refusals[node]
            waiting += [child for test, child in self.model.tree.branches(node) if fits(test)]
        return None

    def holding(self, literals: Sequence[str | float]) -> Iterator[Row]:
        """Rows with values that the rules do not suggest, in every column of every rule."""
        numbers = [x for n in literals if not isinstance(n, str) for x in (n, -n)]
        numbers = [x for x in numbers if abs(x) <= float_info.max]
        texts = list(map(text_of, [*literals, *numbers]))
        cells = [_neighbours(numbers) if p.numeric else p.fit(texts) for p in self.probes]
        return (row for plain in self.plain for row in _varied(plain, cells))

    def unreadable(self, texts: Sequence[str]) -> Iterator[Row]:
        """Rows of text with one cell that is no plain number, which must get no answer."""
        for plain in self.stored(Probes.text, self.plain[:1]):
            yield from _varied(plain, [probes.unreadable(texts) for probes in self.probes])

    def stored(self, form: Callable[[Probes, Cell], Cell], rows: Iterable[Row]) -> list[Row]:
        """The distinct rows that remain in one kind of table."""
        forms = [cache(partial(form, probes)) for probes in self.probes]
        return list(dict.fromkeys(tuple(map(call, forms, row)) for row in rows))

    def rules(self, rows: Sequence[Row]) -> list[Rule]:
        columns = {}
        for index, probes in enumerate(self.probes):
            cells = [row[index] for row in rows]
            values = {cell: probes.value(cell) for cell in set(cells)}
            code: dict[Value, int] = {
                value: at for at, value in enumerate((*probes.column.values, None))
            }
            coded = {c: v if probes.numeric else code.get(v, len(code)) for c, v in values.items()}
            kind = float if probes.numeric else int
            columns[probes.column.name] = np.array([coded[cell] for cell in cells], kind)
        return [self.model.rules[at] for at in route(self.model, columns, len(rows))]

    def _sides(self, region: Region) -> list[tuple[list[Cell], list[Cell]]]:
        return [probes.around(region.get(probes.column.name)) for probes in self.probes]

    def _plain(self, region: Region) -> Row:
        return tuple(next(iter(inside), None) for inside, _ in self._sides(region))


def _varied(row: Row, cells: Sequence[Sequence[Cell]]) -> Iterator[Row]:
    for at, choices in enumerate(cells):
        yield from ((*row[:at], cell, *row[at + 1 :]) for cell in choices)


def _neighbours(cuts: Iterable[float]) -> list[float]:
    near = (x for cut in cuts for x in (float(cut), nextafter(cut, -inf), nextafter(cut, inf)))
    return list(filter(isfinite, near))
