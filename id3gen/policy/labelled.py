"""The rows on which given rules are counted, and from parts of which more rules are learnt."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from id3gen.counting.histograms import Floats, Ints, Subset
from id3gen.counting.in_memory import MemorySource
from id3gen.learn.describe import node_subsets, with_distributions
from id3gen.learn.learner import learn
from id3gen.learn.tuning import COUNT_DIGITS
from id3gen.model import Clause, Column, Condition, RuleList
from id3gen.model.rules import ABSTAIN
from id3gen.options import LearnOptions
from id3gen.schema.membership import meets
from id3gen.schema.table import Cells


@dataclass(frozen=True)
class LabelledRows:
    source: MemorySource  # with every column that is tested or may be
    learnable: tuple[str, ...]  # the columns that the learner may use
    classic: bool

    @property
    def labels(self) -> Cells:
        return self.source.table.labels

    @cached_property
    def weights(self) -> Floats:
        """What each line counts for, as the learner counts it."""
        return np.ones(len(self.labels)) if self.source.weights is None else self.source.weights

    @cached_property
    def column(self) -> dict[str, Column]:
        return {column.name: column for column in self.source.schema.columns}

    @cached_property
    def cells(self) -> dict[str, Cells]:
        return dict(zip(self.column, self.source.table.cells, strict=True))

    def folds(
        self, folds: int, together: bool, by: Sequence[int] | None
    ) -> Iterator[tuple["LabelledRows", "LabelledRows"]]:
        for others, own in self.source.folds(folds, together, by):
            yield replace(self, source=others), replace(self, source=own)

    def meeting(self, conditions: Sequence[Condition], rows: Ints) -> Ints:
        for test in conditions:
            rows = rows[meets(test, self.column[test.column], self.cells[test.column][rows])]
        return rows

    def route(self, clauses: Sequence[Clause], rows: Ints | None = None) -> Ints:
        """For each line of the table, the position of its clause; -1 if it is not among `rows`."""
        positions = np.full(len(self.labels), -1, np.int32)
        left = self.source.all_rows if rows is None else rows
        for position, clause in enumerate(clauses):
            if not len(left):
                break
            positions[self.meeting(clause.conditions, left)] = position
            left = left[positions[left] < 0]
        return positions

    def counts(self, positions: Ints, clauses: int) -> Floats:
        """Rows by clause and label, before the labels' weights."""
        rows, classes = np.flatnonzero(positions >= 0), self.source.classes
        keys = positions[rows].astype(np.intp) * classes + self.labels[rows]
        sums = np.bincount(keys, self.weights[rows], clauses * classes)
        return sums.reshape(-1, classes).astype(float)

    def learn(self, rows: Ints, options: LearnOptions) -> tuple[RuleList, list[str]]:
        """Rules for some of the rows. They stay a part of the table, and no worked example."""
        key = (hashlib.sha256(rows.tobytes()).digest(), repr(options.changed(LearnOptions)))
        if key not in self._learnt:
            self._learnt[key] = learn(self._for_learner.subset(rows), options)
        return self._learnt[key]

    def learn_part(self, rows: Ints, options: LearnOptions) -> tuple[RuleList, list[str]]:
        """The same, for one part of many, which must not turn to risk bands by itself."""
        model, remarks = self.learn(rows, options)
        if options.positive is None and model.training.positive is not None:
            return self.learn(rows, replace(options, max_depth=0))
        return model, remarks

    @cached_property
    def _learnt(self) -> dict[object, tuple[RuleList, list[str]]]:
        """A revision asks again in each round, and most rules' rows have not changed."""
        return {}

    @cached_property
    def _for_learner(self) -> MemorySource:
        if len(self.learnable) == len(self.column):
            return self.source
        names = [name for name in self.column if name in self.learnable]
        schema = replace(self.source.schema, columns=tuple(self.column[name] for name in names))
        cells = tuple(self.cells[name] for name in names)
        source = MemorySource(replace(self.source.table, schema=schema, cells=cells), self.classic)
        source.weights = self.source.weights  # a fold has its own
        return source


def recounted(model: RuleList, rows: LabelledRows) -> RuleList:
    """The same rules, with the counts and rates of these rows and no others."""
    source, positions = rows.source, rows.route(model.clauses)

    def weighted(counts: Floats) -> tuple[float, ...]:
        return tuple(map(_plain, (counts * source.label_weights).tolist()))

    if model.nodes:
        by_node = zip(model.nodes, source.counts(node_subsets(model, source)), strict=True)
        model = replace(model, nodes=tuple(replace(n, counts=weighted(c)) for n, c in by_node))
    clauses = []
    for clause, counts in zip(
        model.clauses, rows.counts(positions, len(model.clauses)), strict=True
    ):
        rule = clause.rule
        if rule.id == ABSTAIN.id:
            clauses.append(clause)
            continue
        fallback = model.tree.nearest_counts(model.tree.leaf_of[rule.id]) if model.nodes else ()
        rule = rule.with_evidence(model.target, weighted(counts), fallback)
        clauses.append(replace(clause, rule=rule))
    return replace(model, clauses=tuple(clauses), counts=weighted(source.totals))


def described(model: RuleList, rows: LabelledRows) -> RuleList:
    """The model, with each rule's missing values and each column's distribution."""
    source, positions = rows.source, rows.route(model.clauses)
    if not rows.column:
        return model
    lacking = {}
    for column, anything in zip(rows.column.values(), source.layout.anything, strict=True):
        if column.has_missing:
            without = positions.copy()
            without[rows.meeting([replace(anything, missing=False)], source.all_rows)] = -1
            lacking[column.name] = rows.counts(without, len(model.clauses)) @ source.label_weights
    clauses = []
    for position, clause in enumerate(model.clauses):
        names = [test.column for test in clause.rule.conditions if test.column in lacking]
        found = ((name, _plain(float(lacking[name][position]))) for name in names)
        missing = tuple((name, count) for name, count in found if count)
        clauses.append(replace(clause, rule=replace(clause.rule, missing=missing)))
    root = source.histograms([Subset(source.totals)])
    return with_distributions(replace(model, clauses=tuple(clauses)), source, root)


def _plain(count: float) -> float:
    count = round(count, COUNT_DIGITS)
    return int(count) if count.is_integer() else count
