"""How generated Python takes its inputs from a row: into which variable, and with what care."""

import keyword
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from id3gen.emit.code.program import Input, Program
from id3gen.emit.code.python_literals import literal, tuple_literal
from id3gen.model.cells import numbers_among

RESERVED = {*keyword.kwlist, "row", "re", "nan", "isnan", "str", "type", "l"}
LONGEST_STEM = 30
PRINTED_MISSING = {"None", "nan", "NaN", "<NA>", "NaT"}  # what str() makes of a missing value


@dataclass(frozen=True)
class Variable:
    """One input of the module. `key`, `missing_texts` and `missing_numbers` are Python source.

    A category is read with plain `str`, or as `text`, which is empty for a missing value.
    A `number` is converted unless it is an int or a float already; a `double` always is.
    """

    name: str
    key: str
    conversion: Literal["str", "text", "number", "double"]
    missing_texts: str = ""
    missing_numbers: str = ""
    decimal_comma: bool = False

    @property
    def number_arguments(self) -> str:
        """What the module's `_number` is called with."""
        arguments = ["row", self.key]
        if self.missing_texts:
            arguments.append(self.missing_texts)
        if self.decimal_comma:
            arguments.append("point=False")
        return ", ".join(arguments)


def variables(program: Program) -> dict[str, Variable]:
    """The variable for each column."""
    names = _variable_names(program.inputs)
    found = {}
    for column, source in program.inputs.items():
        if source.column.kind == "category":
            found[column] = _category(source, names[column])
        else:
            found[column] = _number(source, names[column])
    return found


def _category(source: Input, name: str) -> Variable:
    column = source.column
    known = {text for texts in column.spellings.values() for text in texts}
    # Where missing values go with new ones, "None" and "nan" are new values like any other.
    if source.parts_missing_from_new or known & PRINTED_MISSING:
        return Variable(name, literal(column.name), "text")
    return Variable(name, literal(column.name), "str")


def _number(source: Input, name: str) -> Variable:
    column = source.column
    missing_numbers = numbers_among(column.missing)
    return Variable(
        name,
        key=literal(column.name),
        conversion="double" if missing_numbers or source.needs_doubles else "number",
        missing_texts=str(tuple_literal(column.missing)) if column.missing else "",
        missing_numbers=str(tuple_literal(missing_numbers)) if missing_numbers else "",
        decimal_comma=column.decimal == ",",
    )


def _variable_names(columns: Iterable[str]) -> dict[str, str]:
    """A lower-case name for each column; the module's own names are all of other forms."""
    names, taken = {}, set(RESERVED)
    for column in columns:
        stem = _stem(column)
        name = f"{stem}_" if stem in RESERVED else stem
        number = 1
        while name in taken:
            number += 1
            name = f"{stem}_{number}"
        taken.add(name)
        names[column] = name
    return names


def _stem(column: str) -> str:
    """A column's name as an identifier.

    >>> _stem("MonthlyCharges ($)"), _stem("1st"), _stem("?")
    ('monthly_charges', 'column_1st', 'column')
    """
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", "_", column)
    # Only letters that Python 3.9 knows, and as it would normalise them.
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", parted).lower())
    category = unicodedata.ucd_3_2_0.category
    kept = "".join(c if category(c) in ("Ll", "Lo", "Nd") else " " for c in folded)
    stem = "_".join(kept.split())[:LONGEST_STEM].rstrip("_")
    if stem.isidentifier():
        return stem
    return f"column_{stem}" if stem and f"_{stem}".isidentifier() else "column"
