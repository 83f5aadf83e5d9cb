"""Test rows, derived from the ordered list: each edge of each clause, from inside and outside.

A row tests a clause only if it gets past those above, so each is found by a search among such rows.
A clause's inner probes vary together, since any one of them that leaves the clause shows. Its outer
probes vary one at a time, since each must be the only reason that its row is outside. So the rows
grow with the total length of the rules, never with the product of their conditions.
"""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from operator import call
from sys import float_info

import numpy as np

from id3gen.emit.code.lowering import flat_clauses
from id3gen.model import Condition, Region, Rule, RuleList, Value
from id3gen.model.axes import Atoms
from id3gen.model.cells import text_of
from id3gen.model.conditions import region_of
from id3gen.model.regions import Reach
from id3gen.predict.routing import route
from id3gen.verify.probes import Cell, Probes, Row, neighbours

PAIRS = 250_000  # of clauses tried for overlap: all among 500, and else each with those next to it
FEWEST_NEIGHBOURS = 20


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
        self.listed = _ListRows(model, self.probes)

    def edges(self) -> Iterator[Row]:
        listed = self.listed
        yield from (subject.plain for subject in listed.subjects)
        for subject in listed.subjects:
            yield from listed.outer(subject)
            yield from listed.inner(subject)
            yield from listed.overlaps(subject)
        if self.model.nodes and self.model.abstains:
            # --flat moves a tree's R0 to the end, so that its rows get as far as other arms.
            flat = _ListRows(replace(self.model, clauses=flat_clauses(self.model)), self.probes)
            for subject in flat.subjects:
                yield from flat.outer(subject)

    def holding(self, literals: Sequence[str | float]) -> Iterator[Row]:
        """Rows with values that the rules do not suggest, in every column of every clause."""
        numbers = [x for n in literals if not isinstance(n, str) for x in (n, -n)]
        numbers = [x for x in numbers if abs(x) <= float_info.max]
        texts = list(map(text_of, [*literals, *numbers]))
        cells = [neighbours(numbers) if p.numeric else p.fit(texts) for p in self.probes]
        for subject in self.listed.subjects:
            for at, choices in enumerate(cells):
                yield from self.listed.varied(subject, at, choices)

    def unreadable(self, texts: Sequence[str]) -> Iterator[Row]:
        """Rows of text with one cell that is no plain number, which must get no answer."""
        [plain] = self.stored(Probes.text, [self.listed.subjects[0].plain])
        for at, probes in enumerate(self.probes):
            yield from (_with_cell(plain, at, cell) for cell in probes.unreadable(texts))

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


@dataclass(frozen=True)
class _Subject:
    """A clause under test."""

    position: int
    conditions: Region  # for a tree, the whole ones, which --flat writes
    region: Atoms  # of those conditions
    above: Sequence[Atoms]  # the rows of clauses above that are at most one cell away from it
    witness: Atoms  # rows that it answers; all of its region if it can never fire
    plain: Row  # one of those


class _ListRows(Reach):
    """The rows that test each clause of one list."""

    def __init__(self, model: RuleList, probes: Sequence[Probes]) -> None:
        super().__init__(model)
        self.clauses, self.probes = model.clauses, probes
        self.axes = [self.space.axes[name] for name in model.column]
        self.condition = cache(self._condition)
        self.atoms = cache(self._atoms)
        self.subjects = list(map(self._subject, range(len(model.clauses))))

    def outer(self, subject: _Subject) -> Iterator[Row]:
        """Rows with one cell just outside a condition, or inside it but not in the witness."""
        for at, probes in enumerate(self.probes):
            if test := subject.conditions.get(probes.column.name):
                inside, outside = probes.around(test)
                tried = set(self._inside(at, subject.witness))
                untried = [cell for cell in inside if cell not in tried]
                yield from self.varied(subject, at, [*outside, *untried])

    def inner(self, subject: _Subject) -> Iterator[Row]:
        """Rows at the edges of the witness. Other columns vary too, to show that they are free."""
        cells = [self._inside(at, subject.witness) for at in range(len(self.axes))]
        tested = {at for at, axis in enumerate(self.axes) if axis.whole & ~subject.witness}
        pick = random.Random(subject.position).choice
        for turn in range(max((len(cells[at]) for at in tested), default=0)):
            yield tuple(
                inside[turn % len(inside)] if at in tested else pick(inside)
                for at, inside in enumerate(cells)
            )

    def overlaps(self, subject: _Subject) -> Iterator[Row]:
        """Rows of a clause that later ones match too, which show a change in their order."""
        start, most = subject.position + 1, max(FEWEST_NEIGHBOURS, PAIRS // len(self.clauses))
        has_rows = self.space.has_rows
        later = [
            each for each in self.regions[start : start + most] if has_rows(each & subject.region)
        ]
        while later:
            first, *rest = later
            found = self.space.outside(subject.region & first, subject.above)
            if found is None:
                later = rest
                continue
            later = []
            for region in rest:  # one row serves as many as it can
                if has_rows(found & region):
                    found &= region
                else:
                    later.append(region)
            yield self._row(found)

    def varied(self, subject: _Subject, at: int, cells: Iterable[Cell]) -> Iterator[Row]:
        """For each of a column's cells, a row that meets the other conditions and gets this far."""
        bases: dict[Atoms, Row] = {}
        for cell in cells:
            atoms = self.atoms(at, cell)
            if atoms not in bases:
                bases[atoms] = self._base(subject, at, atoms)
            yield _with_cell(bases[atoms], at, cell)

    def _base(self, subject: _Subject, at: int, atoms: Atoms) -> Row:
        """The row into which to put a cell. If none would get this far, the plain one will do."""
        others = ~self.axes[at].whole
        moved = (subject.witness & others) | atoms
        wanted = (subject.region & others) | atoms
        found = self._reaching(subject.position, moved, subject.above)
        if found is None and wanted != moved:
            found = self._reaching(subject.position, wanted, subject.above)
        return subject.plain if found is None or found == moved else self._row(found)

    def _subject(self, position: int) -> _Subject:
        clause, space = self.clauses[position], self.space
        conditions = region_of(clause.rule.conditions or clause.conditions)
        region = space.region(conditions.values())
        shared = len(self.axes) - 1
        above = [
            x for x in self.regions_above(position) if space.count_columns(x & region) >= shared
        ]
        witness = self._reaching(position, region, above) or space.outside(region, above) or region
        return _Subject(position, conditions, region, above, witness, self._row(witness))

    def _reaching(self, position: int, wanted: Atoms, above: Sequence[Atoms]) -> Atoms | None:
        """Some of the wanted rows, for which it shows whether a clause takes them."""
        found = self.space.outside(wanted, above)
        if found is None or self.clauses[position].rule.label is not None:
            return found
        # A line of R0 is told from a later one only by a row that a rule would otherwise answer.
        excluded = list(above)
        for later in range(position + 1, len(self.clauses)):
            region = self.regions[later]
            if not self.space.has_rows(wanted & region):
                continue
            if self.clauses[later].rule.label is None:
                excluded.append(region)
            elif answered := self.space.outside(wanted & region, excluded):
                return answered
        return found if position == len(self.clauses) - 1 else None

    def _row(self, region: Atoms) -> Row:
        return tuple(self._inside(at, region)[0] for at in range(len(self.axes)))

    def _inside(self, at: int, region: Atoms) -> list[Cell]:
        """A column's cells at the edges of a region, the plainest first."""
        test = self.condition(at, region & self.axes[at].whole)
        return self.probes[at].around(test)[0] or [None]

    def _condition(self, at: int, atoms: Atoms) -> Condition | None:
        axis = self.axes[at]
        return None if atoms in (0, axis.whole) else axis.condition(next(axis.pieces(atoms)))

    def _atoms(self, at: int, cell: Cell) -> Atoms:
        return self.axes[at].atoms_of_value(0, self.probes[at].value(cell))


def _with_cell(row: Row, at: int, cell: Cell) -> Row:
    return (*row[:at], cell, *row[at + 1 :])
