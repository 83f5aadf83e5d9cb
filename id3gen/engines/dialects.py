"""SQL dialects as data, and the quoting of names and literals. Each states only its differences.

In the patterns, {c} is a column, {text} its cell as text, {gaps} the list of texts that mean a
gap, and {filled} the text with NULL for those.
"""

import re
from dataclasses import dataclass
from fractions import Fraction
from math import inf, ulp

from id3gen.emit import words
from id3gen.emit.filters import comment
from id3gen.engines import keywords
from id3gen.errors import Id3genError, unknown_name
from id3gen.model import Label

PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
# What Jinja, Spark and sqlcmd would expand, even inside a literal or a comment.
MARKERS = r"\{(?=[{%#])|\$(?=[{(])"
NUMBER = "'^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$'"


@dataclass(frozen=True)
class Dialect:
    name: str

    quotes: str = '""'
    reserved: frozenset[str] = keywords.ANYWHERE
    folds: str | None = None  # the case that bare names take, where quoted names keep theirs
    bad_name: str = r"^$|\x00"
    only_column: str = "{c}"  # a name such as "user" that cannot be taken for a function

    prefix: str = ""  # before every string
    apostrophe: str = "''"
    backslashes: bool = False  # whether a string can hold escapes
    escaped_prefix: str = ""  # before a string that does
    character: str = "chr({})"  # otherwise, a special character is joined in
    join: str = " || "
    hexadecimal: bool = False  # or the whole string is written as bytes
    markers: str = MARKERS
    nul: bool = True  # whether text can hold U+0000
    truths: tuple[str, str] = ("FALSE", "TRUE")
    exponent: bool = False  # whether 0.1 needs one to be a double
    misreads: bool = False  # whether a decimal may be read as a neighbouring double

    text: str = "CAST({c} AS TEXT)"
    exact: str = "{text}"  # compares exactly, whatever the column's type and collation
    lenient: bool = False  # whether = ignores case or spaces by default
    pad: str = ""  # what `exact` appends, to keep trailing spaces
    strict: bool = True  # whether comparing a cell of another type with '' can fail
    booleans: bool = True  # whether COALESCE(x < 1, TRUE) works

    double: str = "CAST({c} AS DOUBLE)"
    number: str = "CAST({filled} AS DOUBLE)"  # NULL for a gap
    stray: str | None = None  # finds text that is no number, where `number` raises no error
    is_text: str = "typeof({c}) = 'text'"
    nan: tuple[str, str] | None = None  # the tests for NaN and against it
    nan_text: str = "NaN"
    nan_is_greatest: bool = True

    depth: int = 16  # of nested CASE
    arms: float = 20_000
    size: float = inf  # bytes in a statement
    view_size: float = inf
    terms: float = inf  # names and constants in an expression

    def identifier(self, name: str, always: bool = False) -> str:
        """A name, bare if it is plain."""
        if re.search(self.bad_name, name):
            raise Id3genError(
                f"{name!r} cannot be a name in {self.name}. "
                f"Say what the table calls it: --rename {name + '=COLUMN'!r}."
            )
        if not always and PLAIN_NAME.fullmatch(name) and name.lower() not in self.reserved:
            return name
        opening, closing = self.quotes[0], self.quotes[1]
        return opening + name.replace(closing, closing * 2) + closing

    def string(self, text: str) -> str:
        """Text to compare a cell with. Special characters never appear as themselves."""
        marked = {found.start() for found in re.finditer(self.markers, text)}
        special = [i in marked or not (c.isprintable() or c > "\uffff") for i, c in enumerate(text)]
        if self.hexadecimal and (any(special) or "\\" in text or not text.isascii()):
            return f"X'{text.encode().hex().upper()}' /* {self.comment(text)} */"
        escapes = {"'": self.apostrophe, "\\": "\\\\" if self.backslashes else "\\"}
        runs, parts = [""], []
        for char, is_special in zip(text, special, strict=True):
            if is_special and not self.backslashes:
                runs += [self.character.format(ord(char)), ""]
            else:
                runs[-1] += f"\\u{ord(char):04X}" if is_special else escapes.get(char, char)
        for index, run in enumerate(runs):  # quoted runs and special characters take turns
            prefix = self.prefix + self.escaped_prefix * ("\\" in run)
            if run or not text:
                parts.append(run if index % 2 else f"{prefix}'{run}'")
        return self.join.join(parts)

    def cut(self, value: float) -> str:
        """A number that the engine reads as exactly this double."""
        text = words.number(value)
        error = abs(Fraction(text) - Fraction(value))
        # Rounding twice can go wrong only for a decimal almost midway between two doubles.
        if self.misreads and error > Fraction(ulp(value)) * Fraction(127, 256):
            return f"{value:.16e}"
        fits_float32 = not error and abs(Fraction(value).numerator) <= 2**24
        return text + "e0" * (self.exponent and "e" not in text and not fits_float32)

    def literal(self, value: Label | None) -> str:
        """A value to return, in its own type."""
        if value is None:
            return "NULL"
        if isinstance(value, bool):
            return self.truths[value]
        if isinstance(value, int):
            return str(value)
        if isinstance(value, float):
            text = self.cut(value)
            return text if "e" in text or "." in text else f"{text}.0"
        if "\0" in value and not self.nul:
            raise Id3genError(f"{self.name} cannot hold the NUL in {value!r}. Use --returns rule.")
        text = self.string(value)
        return f"CONVERT({text} USING utf8mb4)" if text.startswith("X") else text

    def comment(self, text: object) -> str:
        return re.sub(self.markers, r"\g<0> ", comment(text))


_DIALECTS = (
    Dialect(
        "sqlite",
        quotes="``",  # an unknown "name" would be read as a string
        character="char({})",
        truths=("0", "1"),
        misreads=True,  # up to 3.46
        exact="{text} COLLATE BINARY",
        strict=False,
        booleans=False,  # a column called "true" would take the place of TRUE
        double="CAST({c} AS DOUBLE PRECISION)",
        number="CAST({filled} AS DOUBLE PRECISION)",
        stray="CAST({c} AS NUMERIC) <> {c}",
        depth=8,  # up to 3.45 the parser's stack is full at about 12; leave room for a query
    ),
    Dialect(
        "duckdb",
        only_column="COLUMNS(['{bare}'])",
        exponent=True,
        exact='{text} COLLATE "C"',
        number="NULLIF(TRY_CAST({c} AS DOUBLE), 'NaN')",
        stray="TRY_CAST({c} AS DOUBLE) IS NULL",
        is_text="typeof({c}) = 'VARCHAR'",
        nan=("isnan({c})", "NOT isnan({c})"),
        nan_text="nan",
    ),
    Dialect(
        "postgres",
        reserved=keywords.POSTGRES,
        folds="lower",
        backslashes=True,
        escaped_prefix="E",
        nul=False,
        text="{c}::text",
        exact='{text} COLLATE "C"',
        double="{c}::float8",
        number="NULLIF({filled}::float8, 'NaN')",
        is_text="pg_typeof({c}) IN ('text', 'varchar', 'bpchar')",
        nan=("{c} = 'NaN'::float8", "{c} <> 'NaN'::float8"),
    ),
    Dialect(
        "mysql",
        quotes="``",
        bad_name=r"(?s)^$|[\x00\U00010000-\U0010ffff]|[ \t-\r]$|.{65}",
        hexadecimal=True,  # means the same in every sql_mode and client character set
        text="CAST({c} AS CHAR)",
        exact="CAST(CONVERT({c} USING utf8mb4) AS BINARY)",
        lenient=True,
        number="IF({text} IN {gaps}, NULL, CAST({c} AS DOUBLE))",
        stray="{text} NOT REGEXP " + NUMBER,
        is_text="CHARSET({c}) <> 'binary'",
        size=16 * 2**20,
    ),
    Dialect(
        "spark",
        quotes="``",
        bad_name=r"^$|\x00|\$\{",
        only_column="struct(*).{c}",
        apostrophe="\\'",
        backslashes=True,
        exponent=True,
        text="CAST({c} AS STRING)",
        number="nanvl(try_cast({c} AS DOUBLE), NULL)",
        stray="try_cast({c} AS DOUBLE) IS NULL",
        is_text="typeof({c}) = 'string'",
        nan=("isnan({c})", "NOT isnan({c})"),
        arms=2_000,
    ),
    Dialect(
        "sqlserver",
        quotes="[]",
        bad_name=r"(?s)^$|\x00|\$\(|.{129}",
        prefix="N",
        character="NCHAR({})",
        join=" + ",
        truths=("CAST(0 AS BIT)", "CAST(1 AS BIT)"),
        exponent=True,
        text="CAST({c} AS NVARCHAR(MAX))",
        exact="({text} + N'#') COLLATE Latin1_General_100_BIN2",
        lenient=True,
        pad="#",
        booleans=False,
        double="CAST({c} AS FLOAT)",
        number="IIF({text} IN {gaps}, NULL, CAST({c} AS FLOAT))",
        is_text="SQL_VARIANT_PROPERTY({c}, 'BaseType') IN ('char', 'nchar', 'varchar', 'nvarchar')",
        depth=9,  # of 10, since IIF is a level too
        terms=65_535,
    ),
    Dialect(
        "bigquery",
        quotes="``",
        bad_name=r'(?s)^$|[\x00-\x1f!"$()*,./;?@\[\\\]^`{}~]|.{301}',
        apostrophe="\\'",
        backslashes=True,
        text="CAST({c} AS STRING)",
        exact="COLLATE({text}, '')",
        double="CAST({c} AS FLOAT64)",
        number="IF(IS_NAN(SAFE_CAST({c} AS FLOAT64)), NULL, SAFE_CAST({c} AS FLOAT64))",
        stray="SAFE_CAST({c} AS FLOAT64) IS NULL",
        is_text="TYPEOF({c}) = 'STRING'",
        nan=("IS_NAN({c})", "NOT IS_NAN({c})"),
        nan_is_greatest=False,
        nan_text="nan",
        size=1_024_000,
        view_size=256_000,
    ),
    Dialect(
        "snowflake",
        reserved=keywords.SNOWFLAKE,
        folds="upper",
        bad_name=r"(?s)^$|\x00|.{256}",
        backslashes=True,
        markers=MARKERS + r"|&(?=[\w{&])|<(?=%)",
        text="TO_VARCHAR({c})",
        exact="COLLATE({text}, 'utf8')",
        number="NULLIF(CAST(IFF({text} IN {gaps}, NULL, {c}) AS DOUBLE), 'NaN'::DOUBLE)",
        is_text="IS_VARCHAR(TO_VARIANT({c}))",
        nan=("{c} = 'NaN'::DOUBLE", "{c} <> 'NaN'::DOUBLE"),
        size=1_000_000,
    ),
)
DIALECTS = {dialect.name: dialect for dialect in _DIALECTS}
ALIASES = {"postgresql": "postgres", "mariadb": "mysql", "mssql": "sqlserver", "tsql": "sqlserver"}


def dialect_named(name: str) -> Dialect:
    if dialect := DIALECTS.get(ALIASES.get(name.lower(), name.lower())):
        return dialect
    raise unknown_name("dialect", name, DIALECTS)
