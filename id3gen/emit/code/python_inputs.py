"""What generated Python calls its rules and inputs, and with what care it reads each input."""

import keyword
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from id3gen.emit.code.program import Input, Program
from id3gen.emit.code.python_literals import assignment, literal
from id3gen.model import Column
from id3gen.model.columns import NUMBER_MISSING_SPELLINGS
from id3gen.model.notation import PLAIN_NUMBER, POINTS
from id3gen.model.pieces import Pieces

RESERVED = {*keyword.kwlist, "row", "re", "nan", "isnan", "str", "type", "float", "l"}
RESERVED_CONSTANTS = {"LABELS", "I", "O"}  # linters take the last two for digits
LONGEST_STEM = 30
PRINTED_MISSING = {"None", "nan", "NaN", "<NA>", "NaT"}  # what str() makes of a missing value


@dataclass(frozen=True)
class CategoryVariable:
    """A category's name, "" if it is missing, or None if it is new. Its texts are Python source."""

    name: str
    key: str
    spellings: str  # the name of the dict that knows its texts
    definition: str  # of that dict
    quick_cell: str  # what to try in that dict before the cell is tidied
    has_numerals: bool  # whether a category may arrive as a number
    trims: bool
    lowers: bool
    kind: str = "category"


@dataclass(frozen=True)
class NumberVariable:
    """A number, or NaN if it is missing. Its texts are Python source."""

    name: str
    key: str
    always_converted: bool  # even if it is an int or a float already
    missing_numbers: str
    steps: tuple[str, ...]  # the body of the function that makes its text plain, if it needs one
    kind: str = "number"


def variables(program: Program) -> dict[str, CategoryVariable | NumberVariable]:
    """The variable for each column."""
    names = _distinct({column: _stem(column) for column in program.inputs}, RESERVED)
    found: dict[str, CategoryVariable | NumberVariable] = {}
    for column, source in program.inputs.items():
        # A column that no arm tests is still read, so that its errors are raised.
        name = names[column] if source.tests else f"_unused_{names[column]}"
        if source.column.kind == "category":
            found[column] = _category(source.column, name)
        else:
            found[column] = _number(source, name)
    return found


def constants(ids: Iterable[str]) -> dict[str, str]:
    """The name of each rule's constant. An ID that is fit to be one keeps it.

    >>> constants(["high-dti", "HIGH_DTI", "if", "labels"])
    {'HIGH_DTI': 'HIGH_DTI', 'high-dti': 'HIGH_DTI_2', 'if': 'IF', 'labels': 'LABELS_'}
    """
    stems = {rule_id: _stem(rule_id).upper() for rule_id in ids}
    fit_first = sorted(stems.items(), key=lambda pair: pair[0] != pair[1])
    return _distinct(dict(fit_first), RESERVED_CONSTANTS)


def _capitals(name: str) -> str:
    """Only ASCII is changed, since other letters can merge, as ß does with ss."""
    return name.encode().upper().decode()


def _category(column: Column, name: str) -> CategoryVariable:
    lookup, cell = column.lookup, f"row[{literal(column.name)}]"
    # With the usual spellings beside the keys, a clean cell is found at once.
    usual = [text for texts in column.spellings.values() for text in texts]
    usual = [text for text in usual if lookup.key(text) in lookup.meanings]
    meanings = {
        text: lookup.meanings[lookup.key(text)] or "" for text in (*usual, *lookup.meanings)
    }
    items = (f"{literal(text)}: {literal(meaning)}" for text, meaning in meanings.items())
    is_text = not any(map(PLAIN_NUMBER.fullmatch, usual))
    if not (is_text or any(meanings.get(text) for text in PRINTED_MISSING)):
        cell = f"str({cell})"
    spellings = f"_SPELLINGS_OF_{_capitals(name)}"
    return CategoryVariable(
        name,
        key=literal(column.name),
        spellings=spellings,
        definition=assignment(spellings, "{" + Pieces.commas(items) + "}"),
        quick_cell=cell,
        has_numerals=not is_text,
        trims=lookup.trims,
        lowers=lookup.lowers,
    )


def _number(source: Input, name: str) -> NumberVariable:
    column = source.column
    sentinels = [repr(number).replace("inf", "1e999") for number in column.missing_numbers]
    return NumberVariable(
        name,
        key=literal(column.name),
        always_converted=bool(sentinels) or source.needs_doubles,
        missing_numbers="{" + ", ".join(sentinels) + "}" if sentinels else "",
        steps=(*_listed_cells(column), *_steps(column)),
    )


def _listed_cells(column: Column) -> Iterator[str]:
    """Statements for a column's own spellings of a missing value, and for its special cells."""
    keys = column.lookup.keys_of([None])
    own = sorted(key for key in keys if key not in NUMBER_MISSING_SPELLINGS)
    own = [key for key in own if not column.notation.plain(key, column.decimal)]
    if own:
        key = "text.lower()" if column.lookup.lowers else "text"
        yield f"if {key} in {{{', '.join(map(literal, own))}}}:"
        yield '    return "nan"'
    for text, plain in column.notation.special:
        yield f"if text == {literal(text)}:"
        yield f"    return {literal(plain)}"


def _steps(column: Column) -> Iterator[str]:
    """The steps of `Notation.plain` that a column needs, as statements."""
    notation, mark = column.notation, column.decimal
    for symbol, replacement in notation.symbols:
        yield _replacing(symbol, replacement)
    if notation.symbols:
        yield 'text = text.strip(" ")'
    if notation.trailing_minus:
        yield 'if text.endswith("-") and text.count("-") == 1:'
        yield '    text = "-" + text[:-1]'
    digits = 'text.replace("%", "")' if notation.percent else "text"
    if notation.refuses_points(mark):
        yield f"if re.fullmatch({literal(POINTS.grouped(mark))}, {digits}):"
        yield "    return None  # 1.200 could be 1200 or 1.2"
    if notation.group:
        yield f"if re.fullmatch({literal(notation.grouped(mark))}, {digits}):"
        yield "    " + _replacing(notation.group, "")
    if mark == ",":
        yield _replacing(",", ".")
    if notation.percent:
        yield _replacing("%", "e-2")


def _replacing(old: str, new: str) -> str:
    return f"text = text.replace({literal(old)}, {literal(new)})"


def _distinct(stems: Mapping[str, str], reserved: Collection[str]) -> dict[str, str]:
    """A name from each stem. The module's private names begin with `_`, and no stem does."""
    names, taken = {}, set(reserved)
    for owner, stem in stems.items():
        name = f"{stem}_" if stem in reserved else stem
        number = 1
        while name in taken:
            number += 1
            name = f"{stem}_{number}"
        taken.add(name)
        names[owner] = name
    return names


def _stem(column: str) -> str:
    """A column's name, or a rule's ID, as an identifier in lower case.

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
