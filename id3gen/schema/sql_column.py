"""One column in an engine, and the SQL that reads its cells as the reader does."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isfinite

import pyarrow as pa

from id3gen.engines.scans import Engine, double, switch
from id3gen.errors import Id3genError
from id3gen.model import Column
from id3gen.model.cells import PLAIN_NUMBER, Mark, cell_reader, parse_number, text_of
from id3gen.schema.profile import NumberSummary
from id3gen.sources.arrow import is_numeric, is_text


@dataclass(frozen=True)
class SqlColumn:
    rows: str  # what follows FROM
    sql: str  # its name there
    type: pa.DataType
    missing: tuple[str, ...] = ()  # the user's own spellings of a missing value
    texts: tuple[str, ...] = ()  # as the engine writes them, if they were listed
    examples: tuple[str, ...] = ()  # those of the texts that stand for many of one shape
    number: str = ""  # of a number column, SQL for a double, or NULL if it is missing
    summary: NumberSummary | None = None  # of a number column

    @property
    def is_numeric(self) -> bool:
        return is_numeric(self.type) or bool(pa.types.is_decimal(self.type))

    @property
    def is_text(self) -> bool:
        return is_text(self.type.value_type if pa.types.is_dictionary(self.type) else self.type)

    def reader_text(self, text: str) -> str:
        """The text that a cell has in memory, given the text that the engine writes for it."""
        if pa.types.is_boolean(self.type):
            return text.capitalize()
        if text and pa.types.is_floating(self.type):
            return text_of(float(text))
        return text

    def look_up(self, engine: Engine, results: Mapping[str, object], otherwise: object) -> str:
        """SQL that gives a result for each text. Integers and booleans need no cast to text."""
        if pa.types.is_integer(self.type) or pa.types.is_boolean(self.type):
            return switch(self.sql, {t: result for t, result in results.items() if t}, otherwise)
        literals = {engine.dialect.string(text): result for text, result in results.items()}
        return switch(engine.text(self.sql), literals, otherwise)

    def typed_number(self, engine: Engine) -> str:
        """SQL for the value of a column that has a numeric type."""
        value = engine.dialect.double.format(c=self.sql)
        if pa.types.is_integer(self.type):
            return value
        return engine.grammar.without_nan.format(value)

    def parsed_number(self, engine: Engine, column: Column, mark: Mark) -> str:
        """SQL for the number in a text: a cast, or a look-up where a cast would not do."""
        for text in self.examples:
            if parse_number(text, column.decimal) not in (None, _cast(text, mark)):
                raise Id3genError(
                    f"Column {column.name!r} has too many different cells such as {text!r} to "
                    "read in place. Store them as plain numbers, or leave it out with --ignore."
                )
        read, exceptions = cell_reader(column), {}
        for text in ("", *self.texts):
            number = read(text)
            if number is None or number != _cast(text, mark):
                exceptions[text] = number_literal(engine, number)
        pointed = f"REPLACE({self.sql}, ',', '.')" if mark == "," else self.sql
        return self.look_up(engine, exceptions, engine.dialect.double.format(c=pointed))


def number_literal(engine: Engine, number: object) -> str:
    """SQL for a double, and NULL for anything else."""
    if not isinstance(number, float):
        return "NULL"
    if isfinite(number):
        literal = double(number)
    elif engine.dialect.nan:
        literal = f"'{number}'"
    else:
        literal = str(number).replace("inf", "9e999")
    return engine.dialect.double.format(c=literal)


def _cast(text: str, mark: Mark) -> float | None:
    """The number that a cast gives, once the table's decimal mark is made a point."""
    text = text.replace(mark, ".")
    return float(text) if PLAIN_NUMBER.fullmatch(text) else None
