"""How a query groups rows by each column's cell, and how its groups are read back."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import inf, prod
from typing import Any

import numpy as np

from id3gen.counting.histograms import Bins, Ints
from id3gen.engines.scans import Engine, numbers, texts
from id3gen.model import Column
from id3gen.schema.conform import cells_of
from id3gen.schema.sql_fields import Field

CODED_TEXTS, CODED_NUMBERS = 32, 255  # with more, a column is grouped by its values themselves


class Coding:
    """One column, under its name in the typed rows. Of `code`, `number` and `text`, one is SQL."""

    def __init__(
        self, engine: Engine, name: str, field: Field, column: Column, bins: Bins | None
    ) -> None:
        self.name, self.column, self.bins = name, column, bins
        self.value = field.value if bins else field.sql
        self.gap = len(bins.edges if bins else column.values)
        self.code = self.number = self.text = ""
        stored = [] if bins else sorted(field.seen or ())
        codes = cells_of(column, list(map(field.spelt, stored)), np.arange(len(stored)))
        self.codes: dict[str, int] = dict(zip(stored, codes.tolist(), strict=True))
        if bins and 0 < self.gap <= CODED_NUMBERS:
            self.code = engine.bin(name, bins.edges)
            if column.has_missing:
                self.code = f"CASE WHEN {name} IS NULL THEN {self.gap} ELSE {self.code} END"
        elif bins:
            self.number = name
        elif len(stored) <= CODED_TEXTS:
            self.code = replace(field, sql=name).coded(engine, self.codes, self.gap)
        else:
            self.text = engine.text(name)
        self.size = self.gap + 1 if self.code else 1

    def as_stored(self) -> Column:
        """The column with the engine's own spellings, for conditions to test."""
        spellings = defaultdict(list)
        for text, code in self.codes.items():
            spellings[code].append(text)
        variants = {value: tuple(spellings[i]) for i, value in enumerate(self.column.values)}
        return replace(self.column, variants=variants, missing=tuple(spellings[self.gap]))

    def decode(self, result: Mapping[str, Any], groups: Ints) -> Ints:
        if self.bins:
            return self.bins.edges.searchsorted(numbers([result["v"][at] for at in groups]))
        stored = texts(result["t"][at] for at in groups)
        return np.array([self.codes.get(text, self.gap) for text in stored], int)


class Packs:
    """Columns to group by together, in packs of at most so many cells.

    An engine's work goes by packs and not by columns, and taking a pack apart is cheap.
    """

    def __init__(self, codings: Sequence[Coding], most: float) -> None:
        self.codings = codings
        self.packs, size = [[i] for i, each in enumerate(codings) if not each.code], inf
        for cells, i in sorted((each.size, i) for i, each in enumerate(codings) if each.code):
            if (size := size * cells) > most:
                self.packs.append([])
                size = cells
            self.packs[-1].append(i)
        self.shapes = [[codings[i].size for i in pack] for pack in self.packs]
        *self.starts, self.width = np.cumsum([0, *map(prod, self.shapes)]).tolist()

    def views(self) -> dict[str, list[str]]:
        """For each pack its key `k`, and where that is not enough, a number `v` or a text `t`."""
        views: dict[str, list[str]] = {"k": [], "v": [], "t": []}
        for pack, shape, start in zip(self.packs, self.shapes, self.starts, strict=True):
            members = [self.codings[i] for i in pack]
            terms = (f"({m.code or 0}) * {prod(shape[n + 1 :])}" for n, m in enumerate(members))
            views["k"].append(" + ".join([str(start), *terms]))
            views["v"].append(members[0].number)
            views["t"].append(members[0].text)
        return {name: each for name, each in views.items() if any(each)}

    def unpack(self, keys: Ints, result: Mapping[str, Any]) -> Iterator[tuple[int, Ints, Ints]]:
        """Each column, the groups that speak of it, and its cell in each."""
        runs = positions(keys, self.starts)
        for pack, shape, start, groups in zip(
            self.packs, self.shapes, self.starts, runs, strict=True
        ):
            for i, codes in zip(pack, np.unravel_index(keys[groups] - start, shape), strict=True):
                coding = self.codings[i]
                yield i, groups, codes if coding.code else coding.decode(result, groups)


def positions(keys: Ints, starts: Sequence[int]) -> list[Ints]:
    """Where the keys are that lie from each start up to the next."""
    order = keys.argsort()
    return list(np.split(order, keys[order].searchsorted(starts[1:])))
