"""What SQL calls the model's columns, the user's table, and the things that it adds."""

import re
from collections.abc import Mapping, Sequence

from id3gen.engines.dialects import PLAIN_NAME, Dialect
from id3gen.errors import Id3genError, unknown_name
from id3gen.model import Tree

PART = r'"(?:[^"]|"")+"|`(?:[^`]|``)+`|\[(?:[^\]]|\]\])+\]|[^."`\[][^.]*'
CALL = re.compile(
    r"(?i).(user|session_user|current_(user|role|date|time|timestamp|schema|catalog))."
)
POSTGRES_BYTES = 63  # it cuts longer names short without an error


def renames(tree: Tree, given: str | Sequence[str] | Mapping[str, str]) -> dict[str, str]:
    """`--rename`, given as a mapping or as one or more NAME=COLUMN texts."""
    known = tree.table_columns
    if not isinstance(given, Mapping):
        texts, given = [given] if isinstance(given, str) else given, {}
        for text in texts:
            if "=" not in text:
                raise Id3genError(f"--rename takes 'NAME=COLUMN', not {text!r}.")
            starts = [name for name in known if text.startswith(f"{name}=")]
            name = max(starts, key=len, default=text.partition("=")[0])
            given[name] = text[len(name) + 1 :]
            if re.search(",.+=", given[name]):
                raise Id3genError(f"{text!r} holds several renames. Repeat --rename for each.")
    for name in given:
        if name not in known:
            raise unknown_name("column", name, known)
    return dict(given)


def column_names(
    tree: Tree, dialect: Dialect, renamed: Mapping[str, str], quote_names: bool
) -> dict[str, str]:
    """The SQL for each column that the rules test."""
    real = {name: renamed.get(name, name) for name in tree.column}
    folded = [name.lower() for name in real.values()]
    names: dict[str, str] = {}
    owners: dict[bytes, str] = {}
    for name, column in real.items():
        # A name that came from the database itself is known to the letter.
        exact = tree.training.dialect == dialect.name or folded.count(column.lower()) > 1
        refolded = getattr(column, dialect.folds)() if dialect.folds else column
        names[name] = dialect.identifier(column, quote_names or (exact and refolded != column))
        key = column.encode() if dialect.folds else column.encode().lower()
        key = key[:POSTGRES_BYTES] if dialect.name == "postgres" else key
        if owners.setdefault(key, name) != name:
            raise Id3genError(
                f"Columns {owners[key]!r} and {name!r} would be one column in {dialect.name}. "
                f"Say what the table calls one of them: --rename {name + '=COLUMN'!r}."
            )
    return names


def unshadowed(dialect: Dialect, names: Mapping[str, str]) -> dict[str, str]:
    """Names that fail if the table lacks them, where an engine would call a function instead."""
    found = [name for name, sql in names.items() if CALL.fullmatch(sql) and sql[0] in '"`']
    if found[1:] and "COLUMNS" in dialect.only_column:  # an expression can hold only one
        raise Id3genError(
            f"{dialect.name} has functions called {found[0]!r} and {found[1]!r}. "
            f"Give one of these columns another name, and say so: --rename '{found[1]}=COLUMN'."
        )
    spelt = {n: dialect.only_column.format(c=names[n], bare=names[n][1:-1]) for n in found}
    return {**names, **spelt}


def added_names(tree: Tree, renamed: Mapping[str, str], outputs: Sequence[str]) -> tuple[str, ...]:
    """The columns that a query adds, named as `predict` names them."""
    taken = {renamed.get(name, name).casefold() for name in tree.table_columns}
    names = []
    for output in outputs:
        name = "prediction" if output == "label" else output
        while name in taken:
            name = f"id3gen_{name}"
        names.append(name)
    return tuple(names)


def table_parts(name: str) -> list[tuple[str, bool]]:
    """The parts of a name such as `sales."Q1.2024"`, each with whether it was in quotes."""
    if not re.fullmatch(rf"(?:{PART})(?:\.(?:{PART}))*", name):
        raise Id3genError(f"{name!r} is not a table's name. Write it as TABLE or SCHEMA.TABLE.")
    return [
        (part[1:-1].replace(part[-1] * 2, part[-1]), True) if part[0] in '"`[' else (part, False)
        for part in re.findall(PART, name)
    ]


def qualified(dialect: Dialect, name: str, always: bool = False, suffix: str = "") -> str:
    """The SQL for a table or view, which may name its schema."""
    parts = table_parts(name)
    parts[-1] = (parts[-1][0] + suffix, parts[-1][1])
    return ".".join(dialect.identifier(part, always or quoted) for part, quoted in parts)


def macro_name(tree: Tree, name: str | None) -> str:
    if name is not None and not PLAIN_NAME.fullmatch(name):
        raise Id3genError(f"A macro's --name takes letters, digits and underscores, not {name!r}.")
    return name or "_".join(["predict", *re.findall("[a-z0-9]+", tree.target.name.lower())])
