"""How a query groups rows by each column's cell, and how its groups are read back."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from id3gen.counting.bins import Bins
from id3gen.counting.histograms import Ints
from id3gen.counting.packing import Pack, pack_columns
from id3gen.engines.scans import Engine, numbers, texts
from id3gen.model import Column
from id3gen.model.cells import cell_reader
from id3gen.schema.codes import codes_of, missing_code
from id3gen.schema.sql_column import SqlColumn

CODED_TEXTS, CODED_NUMBERS = 32, 255  # with more, a column is grouped by its values themselves


@dataclass(frozen=True)
class Grouping:
    """How to group by one column: by its cell's code, or by its number or text."""

    column: Column
    name: str  # in the typed rows
    value: str  # SQL for that name, over the source's rows
    by: Literal["code", "number", "text"]
    sql: str  # what to group by, over the typed rows
    missing_cell: int
    bins: Bins | None = None
    codes: Mapping[str, int] = field(default_factory=dict)  # by the engine's text

    @classmethod
    def of_numbers(
        cls, engine: Engine, name: str, column: Column, stored: SqlColumn, bins: Bins
    ) -> "Grouping":
        missing = len(bins.edges)
        if not 0 < len(bins.edges) <= CODED_NUMBERS:
            return cls(column, name, stored.number, "number", name, missing, bins)
        code = engine.bin(name, bins.edges)
        if column.has_missing:
            code = f"CASE WHEN {name} IS NULL THEN {missing} ELSE {code} END"
        return cls(column, name, stored.number, "code", code, missing, bins)

    @classmethod
    def of_categories(
        cls, engine: Engine, name: str, column: Column, stored: SqlColumn
    ) -> "Grouping":
        missing, listed = missing_code(column), sorted(stored.texts)
        values = map(cell_reader(column), map(stored.reader_text, listed))
        codes = dict(zip(listed, codes_of(column, values), strict=True))
        if len(codes) > CODED_TEXTS:
            return cls(column, name, stored.sql, "text", engine.text(name), missing, codes=codes)
        code = replace(stored, sql=name).look_up(engine, codes, missing)
        return cls(column, name, stored.sql, "code", code, missing, codes=codes)

    def as_stored(self) -> Column:
        """The column with the engine's own spellings, for conditions to test."""
        spellings = defaultdict(list)
        for text, code in self.codes.items():
            spellings[code].append(text)
        variants = {value: tuple(spellings[i]) for i, value in enumerate(self.column.values)}
        return replace(self.column, variants=variants, missing=tuple(spellings[self.missing_cell]))

    def cells_of_values(self, result: Mapping[str, Any], groups: Ints) -> Ints:
        """The cell of some of a result's groups, where those are by number or by text."""
        if self.bins:
            return self.bins.edges.searchsorted(numbers([result["v"][at] for at in groups]))
        found = texts(result["t"][at] for at in groups)
        return np.array([self.codes.get(text, self.missing_cell) for text in found], int)


def pack_groupings(groupings: Sequence[Grouping], most: float) -> list[Pack]:
    """Only codes can share a key. Any other column takes one key, and is grouped by value too."""
    sizes = [g.missing_cell + 1 if g.by == "code" else 1 for g in groupings]
    return pack_columns(sizes, most, alone=[i for i, g in enumerate(groupings) if g.by != "code"])


def pack_views(groupings: Sequence[Grouping], packs: Sequence[Pack]) -> dict[str, list[str]]:
    """For each pack its key `k`, and where that is not enough, a number `v` or a text `t`."""
    views: dict[str, list[str]] = {"k": [], "v": [], "t": []}
    for pack in packs:
        members = [groupings[i] for i in pack.columns]
        strides = zip(members, pack.strides, strict=True)
        terms = [f"({member.sql}) * {stride}" for member, stride in strides if member.by == "code"]
        views["k"].append(" + ".join([str(pack.start), *terms]))
        views["v"].append(members[0].sql if members[0].by == "number" else "")
        views["t"].append(members[0].sql if members[0].by == "text" else "")
    return {name: expressions for name, expressions in views.items() if any(expressions)}


def unpack_groups(
    groupings: Sequence[Grouping], packs: Sequence[Pack], keys: Ints, result: Mapping[str, Any]
) -> Iterator[tuple[int, Ints, Ints]]:
    """Each column, the result's groups that count it, and its cell in each of those."""
    for pack, groups in zip(packs, positions(keys, [pack.start for pack in packs]), strict=True):
        for i, cells in zip(pack.columns, pack.cells(keys[groups]), strict=True):
            if groupings[i].by == "code":
                yield i, groups, cells
            else:
                yield i, groups, groupings[i].cells_of_values(result, groups)


def positions(keys: Ints, starts: Sequence[int]) -> list[Ints]:
    """Where the keys are that lie from each start up to the next."""
    order = keys.argsort()
    return list(np.split(order, keys[order].searchsorted(starts[1:])))
