"""Giving each column its kind with the reader's own judge, from facts that the engine supplies."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isfinite

import numpy as np
import pyarrow as pa

from id3gen.engines.dialects import NUMBER
from id3gen.engines.scans import Engine, double, switch, texts
from id3gen.errors import Id3genError
from id3gen.model import Column
from id3gen.model.cells import PLAIN_NUMBER, cell_reader, parse_number, text_of
from id3gen.schema.kinds import Hints, Tally, Verdict, judge, judge_numbers
from id3gen.schema.left_out import TOO_MANY, Spread
from id3gen.schema.sql_facts import Seen, spreads, tallies
from id3gen.sources.arrow import is_numeric


@dataclass(eq=False)
class Field:
    """One column in the engine, and what has been found out about it."""

    sql: str
    type: pa.DataType
    hints: Hints
    verdict: Verdict | None = None
    seen: Seen | None = None  # by the text that the engine makes of a cell
    value: str = ""  # of a number column: a double, or NULL for a gap
    spread: Spread | None = None

    @property
    def numeric(self) -> bool:
        return is_numeric(self.type) or bool(pa.types.is_decimal(self.type))

    def spelt(self, stored: str) -> str:
        """The text that the reader makes of the same cell."""
        if pa.types.is_boolean(self.type):
            return stored.capitalize()
        return text_of(float(stored)) if stored and pa.types.is_floating(self.type) else stored

    def tally(self, seen: Seen) -> Tally:
        merged: Seen = {}
        for stored, rows in seen.items():
            merged.setdefault(self.spelt(stored), Counter()).update(rows)
        labels = sorted({label for rows in merged.values() for label in rows})
        return Tally(
            {text: rows.total() for text, rows in merged.items()},
            lambda some: np.array([[merged[text][label] for label in labels] for text in some]),
            lambda sought: None,
        )

    def coded(self, engine: Engine, codes: Mapping[str, object], otherwise: object) -> str:
        """A code for each stored text. Integers and booleans are spared the cast to text."""
        if pa.types.is_integer(self.type) or pa.types.is_boolean(self.type):
            return switch(self.sql, {t: code for t, code in codes.items() if t}, otherwise)
        literals = {engine.dialect.string(text): code for text, code in codes.items()}
        return switch(engine.text(self.sql), literals, otherwise)


def examine(engine: Engine, rows: str, fields: Sequence[Field], label: str) -> None:
    """Give every field its verdict, and those that hold numbers their value and spread."""
    typed = [field for field in fields if field.numeric and field.hints.kind != "category"]
    for field, spread in _measured(engine, rows, typed):
        if spread.high < 1e15 or pa.types.is_floating(field.type) or field.hints.kind == "number":
            field.verdict = judge_numbers(spread, field.hints)
    rest = [field for field in fields if field.verdict is None]
    found = tallies(engine, rows, [engine.text(field.sql) for field in rest], label)
    for field, seen in zip(rest, found, strict=True):
        field.seen = seen
        field.verdict = None if seen is None else judge(field.tally(seen), field.hints)
    crowded = [field for field in rest if field.seen is None]
    _sample(engine, rows, crowded)
    late = [field for field in rest if _number_column(field)]
    for field, spread in _measured(engine, rows, late):
        if field in crowded and (sampled := field.verdict):
            whole = judge_numbers(spread, field.hints)
            field.verdict = replace(sampled, reason=whole.reason) if whole else _too_many(field)


def _number_column(field: Field) -> Column | None:
    column = field.verdict.column if field.verdict else None
    return column if column and column.kind == "number" else None


def _measured(engine: Engine, rows: str, fields: Sequence[Field]) -> list[tuple[Field, Spread]]:
    values = [_number(engine, field) for field in fields]
    found = list(zip(fields, spreads(engine, rows, values), strict=True))
    for (field, spread), value in zip(found, values, strict=True):
        bare = field.numeric and not spread.gaps  # then the guards would only cost time
        field.value = engine.dialect.double.format(c=field.sql) if bare else value
        field.spread = spread
    return found


def _number(engine: Engine, field: Field) -> str:
    value = engine.dialect.double.format(c=field.sql)
    if field.numeric:
        if not pa.types.is_integer(field.type):
            value = engine.grammar.without_nan.format(value)
    else:
        column = _number_column(field)
        assert column and field.seen is not None
        read = cell_reader(column)
        odd = {text: read(text) for text in ("", *field.seen)}
        odd = {text: n for text, n in odd.items() if n is None or n != _bare(text, field.hints)}
        if field.hints.decimal == ",":
            value = engine.dialect.double.format(c=f"REPLACE({field.sql}, ',', '.')")
        value = field.coded(engine, {t: _literal(engine, n) for t, n in odd.items()}, value)
    for sentinel in map(parse_number, field.hints.missing):
        value = value if sentinel is None else f"NULLIF({value}, {_literal(engine, sentinel)})"
    return value


def _bare(text: str, hints: Hints) -> float | None:
    """The number that a cast gives, once the table's decimal mark is made a point."""
    text = text.replace(hints.decimal or ".", ".")
    return float(text) if PLAIN_NUMBER.fullmatch(text) else None


def _literal(engine: Engine, number: object) -> str:
    if not isinstance(number, float):
        return "NULL"
    infinity = f"'{number}'" if engine.dialect.nan else str(number).replace("inf", "9e999")
    return engine.dialect.double.format(c=double(number) if isfinite(number) else infinity)


def _sample(engine: Engine, rows: str, fields: Sequence[Field]) -> None:
    """Judge columns that have too many texts to fetch, by one text of each shape."""
    for field in fields:
        if field.hints.kind == "category":
            field.verdict = _too_many(field)
    fields = [field for field in fields if field.verdict is None]
    if not fields:
        return
    for field, odd, shown in zip(fields, *_examples(engine, rows, fields), strict=True):
        field.seen = odd | shown
        field.verdict = judge(field.tally(field.seen), replace(field.hints, wanted=True))
        if not (column := _number_column(field)):
            field.verdict = _too_many(field)
            continue
        for text in shown:
            if parse_number(text, column.decimal) not in (None, _bare(text, field.hints)):
                raise Id3genError(
                    f"Column {column.name!r} has too many different cells such as {text!r} to "
                    "read in place. Store them as plain numbers, or leave it out with --ignore."
                )


def _examples(engine: Engine, rows: str, fields: Sequence[Field]) -> tuple[list[Seen], list[Seen]]:
    """The texts that are no plain numbers, if they are few, and examples of all the rest."""
    mark = fields[0].hints.decimal or "."
    odd, shapes, endings = [], [], []
    for field in fields:
        cell = engine.dialect.text.format(c=field.sql)
        plain = engine.grammar.matches.format(c=cell, pattern=NUMBER.replace(".", mark))
        signs = f"CASE WHEN {cell} LIKE '%{mark}%' THEN 1 WHEN {cell} LIKE '0%' THEN 2 ELSE 0 END"
        odd.append(f"CASE WHEN NOT ({plain}) THEN {engine.text(field.sql)} END")
        shapes.append(f"CASE WHEN {plain} THEN LENGTH({cell}) * 3 + {signs} ELSE 0 END")
        endings.append(f"SUBSTR({cell}, LENGTH({cell}) - CASE WHEN {plain} THEN 1 ELSE 0 END)")
    known = tallies(engine, rows, odd, "0")
    each = {"k": shapes, "e": endings, "t": [engine.text(field.sql) for field in fields]}
    views, numeric, _, examples, counts = engine.scan(rows, each, "j, k, e", "MIN(t), COUNT(*)")
    shown: list[Seen] = [{} for _ in fields]
    for j, is_number, text, count in zip(views, numeric, texts(examples), counts, strict=True):
        if is_number or known[j] is None:
            shown[j][text] = Counter({0: int(count)})
    return [each or {} for each in known], shown


def _too_many(field: Field) -> Verdict:
    if field.hints.wanted:
        raise Id3genError(f"Cannot use column {field.hints.name!r}: {TOO_MANY.text}.")
    return Verdict(None, TOO_MANY)
