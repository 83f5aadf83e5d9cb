"""The profile of a table whose rows stay in an engine."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from id3gen.engines.scans import CHANGED, Engine
from id3gen.errors import Id3genError
from id3gen.model import Column
from id3gen.model.cells import parse_number
from id3gen.options import ReadOptions
from id3gen.schema.missing import spellings_by_column
from id3gen.schema.profile import (
    ColumnSpec,
    FoundRows,
    Labels,
    NumberSummary,
    PlainNumbers,
    Selection,
    TextCounts,
    WeightCounts,
)
from id3gen.schema.sql_column import SqlColumn, number_literal
from id3gen.schema.sql_scans import (
    GroupCounts,
    count_texts,
    one_row,
    sample_texts,
    summarise_numbers,
)
from id3gen.sources.database import Relation
from id3gen.sources.sheet import Sheet

POSITIVE, ZERO, INVALID = range(3)  # what a row's weight can be


@dataclass(frozen=True)
class SqlProfile:
    """Implements `Profile` with GROUP BY."""

    engine: Engine
    sheet: Sheet  # without rows
    source: str  # all rows, with the columns named c0, c1, …
    kept: str | None = None  # the test that a row must pass, if some are skipped
    repeats: str | None = None  # SQL for the number of rows that a line stands for

    @classmethod
    def of(cls, engine: Engine, relation: Relation, options: ReadOptions) -> "SqlProfile":
        head = relation.head
        head = replace(head, decimal=options.decimal or head.decimal, missing=(*options.missing,))
        renamed = ", ".join(f"{field} AS c{i}" for i, field in enumerate(relation.fields))
        return cls(engine, head, f"(SELECT {renamed} FROM {relation.sql}) AS source")

    @cached_property
    def rows(self) -> str:
        if self.kept is None:
            return self.source
        return f"(SELECT * FROM {self.source} WHERE {self.kept}) AS kept"

    @cached_property
    def columns(self) -> dict[str, SqlColumn]:
        missing = spellings_by_column(self.sheet.cells.column_names, self.sheet)
        return {
            field.name: SqlColumn(self.rows, f"c{i}", field.type, missing[field.name])
            for i, field in enumerate(self.sheet.cells.schema)
        }

    @cached_property
    def expanded_rows(self) -> int:
        return int(one_row(self.engine, f"SUM({self.repeats})", self.rows)[0])

    def blank_share(self, name: str) -> float:
        column = self.columns[name]
        if column.is_numeric:
            filled = column.typed_number(self.engine)
        else:
            text = self.engine.dialect.text.format(c=column.sql)
            filled = f"NULLIF(LENGTH(TRIM({text})), 0)"
        rows, present = one_row(self.engine, f"COUNT(*), COUNT({filled})", self.rows)
        return (rows - present) / max(rows, 1)

    def target_counts(self, name: str) -> TextCounts[SqlColumn] | None:
        column = self.columns[name]
        [found] = count_texts(
            self.engine, self.rows, [self._text(column)], expect_few=True, repeats=self.repeats
        )
        return None if found is None else self._text_counts(column, found)

    def repeated_header(self, target: SqlColumn, name: str) -> FoundRows:
        columns, header = self.columns.values(), self.sheet.header
        # A header among the rows would have made every column text.
        if len(header) != len(columns) or not all(column.is_text for column in columns):
            return FoundRows(0, None)
        tests = []
        for column, title in zip(columns, header, strict=True):
            found = column.look_up(self.engine, {title: 1, f"\ufeff{title}": 1}, 0)
            tests.append(f"{found} = 1" if title else f"({found} = 1 OR {column.sql} IS NULL)")
        test = _all_of(tests)
        [total] = one_row(self.engine, "COUNT(*)", f"{self.rows} WHERE {test}")
        return FoundRows(int(total), self._first_row(test) if total else None)

    def weight_counts(
        self, target: SqlColumn, texts: Collection[str], weight: SqlColumn, *, whole: bool
    ) -> WeightCounts:
        state = _weight_state(self.engine, weight.number, whole)
        [found] = count_texts(self.engine, self.rows, [self._text(target)], state, expect_few=True)
        if found is None:
            raise Id3genError(CHANGED)
        labelled = {text: n for text, n in _by_reader_text(target, found).items() if text in texts}
        total = sum(labelled.values(), Counter[int]())
        first = None
        if total[INVALID]:
            first = self._first_row(f"{self._holds(target, texts)} AND {state} = {INVALID}")
        positive = {text: rows[POSITIVE] for text, rows in labelled.items() if rows[POSITIVE]}
        return WeightCounts(positive, total[ZERO], FoundRows(total[INVALID], first))

    def select(
        self, target: SqlColumn, texts: Collection[str], weight: SqlColumn | None
    ) -> Selection[SqlColumn]:
        test = self._holds(target, texts)
        if weight:
            test += f" AND {weight.number} > 0"
        profile = replace(self, kept=test)
        kept_weight = replace(weight, rows=profile.rows) if weight else None
        return Selection(profile, replace(target, rows=profile.rows), kept_weight)

    def expanded(self, count: SqlColumn) -> "SqlProfile":
        return replace(self, repeats=count.number)

    def plain_numbers(self, specs: Sequence[ColumnSpec]) -> list[PlainNumbers[SqlColumn] | None]:
        names = [spec.name for spec in specs if self.columns[spec.name].is_numeric]
        columns = [self.columns[name] for name in names]
        measured = self._measure([(column, column.typed_number(self.engine)) for column in columns])
        found = {
            name: PlainNumbers(column, self.summary(column), pa.types.is_floating(column.type))
            for name, column in zip(names, measured, strict=True)
        }
        return [found.get(spec.name) for spec in specs]

    def text_counts(
        self, specs: Sequence[ColumnSpec], labels: Labels[SqlColumn] | None
    ) -> list[TextCounts[SqlColumn] | None]:
        columns = [self.columns[spec.name] for spec in specs]
        label = label_sql(self.engine, labels) if labels else "0"
        cells = list(map(self._text, columns))
        listed = count_texts(self.engine, self.rows, cells, label, repeats=self.repeats)
        found = [
            None if counts is None else self._text_counts(column, counts)
            for column, counts in zip(columns, listed, strict=True)
        ]
        # Texts that are too many to be categories may still be numbers.
        crowded = [i for i, s in enumerate(specs) if found[i] is None and s.kind != "category"]
        fields = [columns[i].sql for i in crowded]
        samples = sample_texts(
            self.engine, self.rows, fields, self.sheet.decimal or ".", self.repeats
        )
        for i, (words, examples) in zip(crowded, samples, strict=True):
            column = replace(columns[i], examples=tuple(examples))
            found[i] = replace(self._text_counts(column, words | examples), is_sample=True)
        return found

    def convert(self, columns: Sequence[tuple[Column, SqlColumn]]) -> list[SqlColumn]:
        numbers, mark = [], self.sheet.decimal or "."
        for column, stored in columns:
            if column.kind == "number" and stored.is_numeric:
                numbers.append((stored, stored.typed_number(self.engine)))
            elif column.kind == "number":
                numbers.append((stored, stored.parsed_number(self.engine, column, mark)))
        measured = {stored.sql: stored for stored in self._measure(numbers)}
        return [measured.get(stored.sql, stored) for _, stored in columns]

    def summary(self, numbers: SqlColumn) -> NumberSummary:
        assert numbers.summary is not None
        if self.repeats is None:
            return numbers.summary
        missing = 0
        if numbers.summary.missing:
            without = f"{self.rows} WHERE {numbers.number} IS NULL"
            missing = int(one_row(self.engine, f"SUM({self.repeats})", without)[0])
        return replace(numbers.summary, rows=self.expanded_rows - missing, missing=missing)

    def _measure(self, columns: Sequence[tuple[SqlColumn, str]]) -> list[SqlColumn]:
        """Make number columns, given the SQL for each one's value."""
        values = [self._without_sentinels(*pair) for pair in columns]
        summaries = summarise_numbers(self.engine, self.rows, values)
        measured = []
        for (column, raw), value, summary in zip(columns, values, summaries, strict=True):
            needs_guards = summary.missing or not column.is_numeric
            number = value if needs_guards else self.engine.dialect.double.format(c=column.sql)
            sentinels = self._sentinels_in(column, raw) if summary.missing else ()
            described = replace(summary, sentinels=sentinels)
            measured.append(replace(column, number=number, summary=described))
        return measured

    def _sentinels(self, column: SqlColumn) -> dict[str, str]:
        """SQL for each number, such as -999, that stands for a missing value, by its spelling."""
        numbers = {text: parse_number(text) for text in column.missing}
        return {t: number_literal(self.engine, n) for t, n in numbers.items() if n is not None}

    def _without_sentinels(self, column: SqlColumn, value: str) -> str:
        for sentinel in self._sentinels(column).values():
            value = f"NULLIF({value}, {sentinel})"
        return value

    def _sentinels_in(self, column: SqlColumn, value: str) -> tuple[str, ...]:
        def occurs(sentinel: str) -> bool:
            first = f"(SELECT 1 AS n FROM {self.rows} WHERE {value} = {sentinel} LIMIT 1) AS found"
            return one_row(self.engine, "COUNT(*)", first)[0] > 0

        return tuple(text for text, sentinel in self._sentinels(column).items() if occurs(sentinel))

    def _text(self, column: SqlColumn) -> str:
        return self.engine.text(column.sql)

    def _text_counts(self, column: SqlColumn, found: GroupCounts) -> TextCounts[SqlColumn]:
        column = replace(column, texts=tuple(found))
        merged = _by_reader_text(column, found)

        def by_label(texts: Sequence[str]) -> NDArray[Any]:
            labels = sorted({label for text in texts for label in merged[text]})
            return np.array([[merged[text][label] for label in labels] for text in texts])

        def first_row(texts: Collection[str]) -> int | None:
            sought = set(texts)
            results = {text: 1 for text in column.texts if column.reader_text(text) in sought}
            return self._first_row(f"{column.look_up(self.engine, results, 0)} = 1")

        counts = {text: rows.total() for text, rows in merged.items()}
        return TextCounts(column, counts, by_label, first_row)

    def _holds(self, target: SqlColumn, texts: Collection[str]) -> str:
        """The test for some of the target's texts. It lists the others, which are usually fewer."""
        others = {text: 0 for text in target.texts if target.reader_text(text) not in texts}
        return f"{target.sql} IS NOT NULL AND {target.look_up(self.engine, others, 1)} = 1"

    def _first_row(self, test: str) -> int | None:
        """The first kept row that passes a test. A file's rows have an order; a database's none."""
        if self.sheet.dialect is not None:
            return None
        numbered = f"(SELECT *, row_number() OVER () AS n FROM {self.source}) AS numbered"
        [row] = one_row(self.engine, "MIN(n)", f"{numbered} WHERE {test} AND {self.kept or 'TRUE'}")
        return int(row)


def label_sql(engine: Engine, labels: Labels[SqlColumn]) -> str:
    """SQL for the position of a row's label."""
    target = labels.target
    codes = {text: labels.index.get(target.reader_text(text), 0) for text in target.texts}
    return target.look_up(engine, {text: code for text, code in codes.items() if code}, 0)


def _weight_state(engine: Engine, value: str, whole: bool) -> str:
    is_positive = f"{value} > 0 AND {value} < 1e308"
    if whole:
        is_positive += f" AND (CASE WHEN {value} BETWEEN 0 AND 5e15 THEN "
        is_positive += f"{engine.grammar.floor.format(value)} ELSE {value} END) = {value}"
    return (
        f"CASE WHEN {value} = 0 THEN {ZERO} WHEN {is_positive} THEN {POSITIVE} ELSE {INVALID} END"
    )


def _by_reader_text(column: SqlColumn, found: GroupCounts) -> GroupCounts:
    merged: GroupCounts = defaultdict(Counter)
    for text, rows in found.items():
        merged[column.reader_text(text)].update(rows)
    return merged


def _all_of(tests: Sequence[str]) -> str:
    """Join tests as a balanced tree, because engines limit the depth of an expression."""
    if len(tests) == 1:
        return tests[0]
    half = len(tests) // 2
    return f"({_all_of(tests[:half])} AND {_all_of(tests[half:])})"
