"""What SQL calls the model's columns, the user's table, and the things that it adds."""

import re
from collections.abc import Mapping, Sequence

from id3gen.engines.syntax import PLAIN_NAME, Dialect
from id3gen.errors import Id3genError, unknown_name
from id3gen.model import RuleList, Target
from id3gen.model.columns import added_name
from id3gen.options import Pairs, parse_pairs

NAME_PART = r'"(?:[^"]|"")+"|`(?:[^`]|``)+`|\[(?:[^\]]|\]\])+\]|[^."`\[][^.]*'
FUNCTION_NAME = re.compile(
    r"(?i).(user|session_user|current_(user|role|date|time|timestamp|schema|catalog))."
)


def renames(model: RuleList, given: Pairs) -> dict[str, str]:
    """`--rename`, given as a mapping or as one or more NAME=COLUMN texts."""
    known = model.table_columns
    renamed = parse_pairs(given, "--rename takes 'NAME=COLUMN'", names=known)
    for name, column in renamed.items():
        if not isinstance(given, Mapping) and re.search(",.+=", column):
            text = f"{name}={column}"
            raise Id3genError(f"{text!r} holds several renames. Repeat --rename for each.")
        if name not in known:
            raise unknown_name("column", name, known)
    return renamed


def column_names(
    model: RuleList, dialect: Dialect, renamed: Mapping[str, str], quote_names: bool
) -> dict[str, str]:
    """The SQL for each column that the rules test."""
    real = {name: renamed.get(name, name) for name in model.column}
    folded = [name.lower() for name in real.values()]
    names: dict[str, str] = {}
    owners: dict[bytes, str] = {}
    for name, column in real.items():
        # A name that came from the database itself is known to the letter.
        exact = model.training.dialect == dialect.name or folded.count(column.lower()) > 1
        refolded = getattr(column, dialect.folds)() if dialect.folds else column
        names[name] = dialect.identifier(column, quote_names or (exact and refolded != column))
        key = _identity(dialect, column)
        if owners.setdefault(key, name) != name:
            raise Id3genError(
                f"Columns {owners[key]!r} and {name!r} would be one column in {dialect.name}. "
                f"Say what the table calls one of them: --rename {name + '=COLUMN'!r}."
            )
    return names


def _identity(dialect: Dialect, column: str) -> bytes:
    """What two names share if an engine takes them for one column."""
    key = column.encode() if dialect.folds else column.encode().lower()
    return key[: dialect.name_bytes]


def unshadowed(dialect: Dialect, names: Mapping[str, str]) -> dict[str, str]:
    """Names that fail if the table lacks them, where an engine would call a function instead."""
    found = [name for name, sql in names.items() if FUNCTION_NAME.fullmatch(sql) and sql[0] in '"`']
    if len(found) > 1 and "COLUMNS" in dialect.only_column:  # an expression can hold only one
        raise Id3genError(
            f"{dialect.name} has functions called {found[0]!r} and {found[1]!r}. "
            f"Give one of these columns another name, and say so: --rename '{found[1]}=COLUMN'."
        )
    guarded = {n: dialect.only_column.format(c=names[n], bare=names[n][1:-1]) for n in found}
    return {**names, **guarded}


def added_names(
    model: RuleList, renamed: Mapping[str, str], outputs: Sequence[str]
) -> tuple[str, ...]:
    """The columns that a query adds, named as `predict` names them."""
    taken = [renamed.get(name, name) for name in model.table_columns]
    return tuple(added_name("prediction" if each == "label" else each, taken) for each in outputs)


def table_parts(name: str) -> list[tuple[str, bool]]:
    """The parts of a name such as `sales."Q1.2024"`, each with whether it was in quotes."""
    if not re.fullmatch(rf"(?:{NAME_PART})(?:\.(?:{NAME_PART}))*", name):
        raise Id3genError(f"{name!r} is not a table's name. Write it as TABLE or SCHEMA.TABLE.")
    return [
        (part[1:-1].replace(part[-1] * 2, part[-1]), True) if part[0] in '"`[' else (part, False)
        for part in re.findall(NAME_PART, name)
    ]


def qualified(dialect: Dialect, name: str, always: bool = False, suffix: str = "") -> str:
    """The SQL for a table or view, which may name its schema."""
    parts = table_parts(name)
    parts[-1] = (parts[-1][0] + suffix, parts[-1][1])
    return ".".join(dialect.identifier(part, always or quoted) for part, quoted in parts)


def macro_name(target: Target, name: str | None) -> str:
    if name is not None and not PLAIN_NAME.fullmatch(name):
        raise Id3genError(f"A macro's --name takes letters, digits and underscores, not {name!r}.")
    return name or "_".join(["predict", *re.findall("[a-z0-9]+", target.name.lower())])
