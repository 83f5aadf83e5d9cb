"""The exact regions in which two models give different labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from math import inf
from typing import TYPE_CHECKING, Any

from id3gen.audit.axes import Axis, shared_axes
from id3gen.audit.explain import value_of
from id3gen.audit.overlay import Pair, Regions, differences
from id3gen.audit.text import show
from id3gen.emit.words import describe, lookalikes, named
from id3gen.model import Column, Condition, Interval, Label, NewValue, Tree
from id3gen.model.cells import cell_reader
from id3gen.model.conditions import as_dict

if TYPE_CHECKING:
    from id3gen.options import ReadOptions

Rows = Mapping[Pair, Collection[int]]


@dataclass(frozen=True)
class Change:
    """Rows that meet every condition get `old` from one model and `new` from the other."""

    conditions: tuple[Condition, ...]
    old: Label | None
    new: Label | None
    old_rules: tuple[str, ...]
    new_rules: tuple[str, ...]
    rows: int | None  # of the table, if one was given


@dataclass(frozen=True, repr=False)
class Diff:
    """Regions that never overlap. Outside them, and any unlisted, the two models agree."""

    old: Tree
    new: Tree
    columns: Mapping[str, Column]  # with the values that either model knows
    regions: tuple[Change, ...]
    unlisted: int  # further regions, past overlay.MOST_REGIONS; the table has no row in them
    rows: int | None
    notes: tuple[str, ...]

    @property
    def equal(self) -> bool:
        return not self.regions

    def to_dict(self, limit: int | None = None) -> dict[str, Any]:
        twins = {name: lookalikes(column.values) for name, column in self.columns.items()}

        @cache
        def stated(test: Condition) -> dict[str, Any]:
            fields = {
                key: sorted(x) if isinstance(x, frozenset) else None if x in (inf, -inf) else x
                for key, x in as_dict(test).items()
            }
            fields |= {"has_numbers": test.has_numbers} if isinstance(test, Interval) else {}
            return fields | {"text": describe(test, self.columns[test.column], twins[test.column])}

        moves: Counter[tuple[Label | None, Label | None]] = Counter()
        for change in self.regions:
            moves[change.old, change.new] += change.rows or 0
        return {
            "equal": self.equal,
            "old": {"fingerprint": self.old.fingerprint, "rules": len(self.old.rules)},
            "new": {"fingerprint": self.new.fingerprint, "rules": len(self.new.rules)},
            "rows": self.rows,
            "changed": None if self.rows is None else moves.total(),
            "moves": [{"old": a, "new": b, "rows": n} for (a, b), n in moves.most_common() if n],
            "notes": self.notes,
            "unlisted": self.unlisted,
            "regions": [
                vars(change) | {"conditions": list(map(stated, change.conditions))}
                for change in self.regions[:limit]
            ],
        }

    def text(self, limit: int | None = 20) -> str:
        """The report for a terminal, with at most `limit` regions."""
        return show("diff", self.to_dict(limit), left=self.regions[limit:] if limit else ())

    __repr__ = text


def diff(old: Tree, new: Tree, *, data: Any = None, reading: "ReadOptions | None" = None) -> Diff:
    """Compare two models by their conditions. A table only ranks the regions that are found."""
    axes = shared_axes(old, new)
    pairs, atoms_of = ({}, None) if data is None else _place((old, new), axes, data, reading)
    regions, unlisted = differences(old, new, axes, pairs)
    counts = _count(regions, pairs, atoms_of) if atoms_of else None
    condition = cache(lambda name, atoms: axes[name].condition(atoms))
    wholes = [(name, axis.whole) for name, axis in axes.items()]
    changes = []
    for region, rules in regions.items():
        was, now = (sorted(set(side)) for side in zip(*rules, strict=True))
        changes.append(
            Change(
                tuple(condition(name, region & w) for name, w in wholes if region & w != w),
                old.rules[was[0]].label,
                new.rules[now[0]].label,
                tuple(old.rules[rule].id for rule in was),
                tuple(new.rules[rule].id for rule in now),
                None if counts is None else counts[region],
            )
        )
    changes.sort(key=_rank)
    columns = {name: axis.column for name, axis in axes.items()}
    rows = None if data is None else sum(map(len, pairs.values()))
    return Diff(old, new, columns, tuple(changes), unlisted, rows, tuple(_notes(old, new)))


def _rank(change: Change) -> tuple[int, bool, int]:
    """Most rows first, then the shortest; last, regions that take a gap or a new value to enter."""
    ordinary = (c.has_numbers if isinstance(c, Interval) else c.values for c in change.conditions)
    return -(change.rows or 0), not all(ordinary), len(change.conditions)


def _place(
    trees: tuple[Tree, Tree], axes: Mapping[str, Axis], data: Any, reading: "ReadOptions | None"
) -> tuple[Rows, Callable[[int], list[int]]]:
    """The rows that meet each pair of rules, and a function from a row to its cells' atoms."""
    import numpy as np

    from id3gen.options import ReadOptions
    from id3gen.predict.routing import route
    from id3gen.schema.conform import conform
    from id3gen.sources.load import load

    sheet, width = load(data, reading or ReadOptions()), len(trees[1].rules)
    cells = [conform(sheet, tree.columns) for tree in trees]
    old, new = (route(trees[side], cells[side], sheet.cells.num_rows) for side in (0, 1))
    order = np.argsort(codes := old * width + new)
    found, starts = np.unique(codes[order], return_index=True)
    pairs = (divmod(code, width) for code in found.tolist())
    return dict(zip(pairs, np.split(order, starts[1:]), strict=False)), lambda row: [
        axes[column.name].cell(side, value_of(column, cells[side][column.name][row]))
        for side in (0, 1)
        for column in trees[side].columns
    ]


def _count(regions: Regions, pairs: Rows, atoms_of: Callable[[int], list[int]]) -> Counter[int]:
    """The rows in each region. A row's two rules mostly say which; otherwise its cells do."""
    places = defaultdict(list)
    for region, rules in regions.items():
        for pair in filter(pairs.__contains__, rules):
            places[pair].append(region)
    counts: Counter[int] = Counter()
    for pair, found in places.items():
        if len(set(found)) == 1:
            counts[found[0]] += len(pairs[pair])
            continue
        for atoms in map(atoms_of, pairs[pair]):
            counts[max(found, key=lambda region: sum(bool(region & a) for a in atoms))] += 1
    return counts


def _notes(old: Tree, new: Tree) -> Iterator[str]:
    if old.target.name != new.target.name:
        yield f"The old model predicts {old.target.name!r}, and the new one {new.target.name!r}."
    for age, tree, other in (("old", old, new), ("new", new, old)):
        if names := [named(name) for name in tree.column if name not in other.column]:
            yield f"Only the {age} model uses {', '.join(names)}."
        for name, column in tree.column.items():
            twin = other.column.get(name, column)
            if column.kind == "number" != twin.kind:
                yield f"Only the {age} model reads {name!r} as numbers; words are not compared."
            elif column.kind == twin.kind == "category":
                read, extra = cell_reader(twin), sorted(_texts(column) - _texts(twin))
                if text := next((t for t in extra if not isinstance(read(t), NewValue)), None):
                    yield (
                        f"Only the {age} model knows the spelling {text!r} in {name!r}. id3gen "
                        "reads it alike for both, but to the other's generated code it is new."
                    )


def _texts(column: Column) -> set[str]:
    return {text for texts in column.spellings.values() for text in texts} | set(column.missing)
