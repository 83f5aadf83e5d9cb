"""Column names: making them unique, and finding the one that a user or a model means."""

import re
from collections.abc import Collection, Hashable, Iterable, Sequence

from id3gen.errors import Id3genError, unknown_name
from id3gen.model.cells import fold
from id3gen.sources import limits


def unique_names(header: Sequence[str]) -> list[str]:
    """Name empty and repeated columns as pandas does, so that generated code fits its frames."""
    limits.check("columns", len(header))
    taken, repeats = set(header), dict.fromkeys(header, 0)
    names: dict[str, None] = {}
    for position, written in enumerate(header):
        name = base = written if written.strip() else f"Unnamed: {position}"
        while name in names or (name != written and name in taken):
            repeats[written] += 1
            name = f"{base}.{repeats[written]}"
        names[name] = None
    return list(names)


def _loose(name: str) -> str:
    return re.sub(r"[ _]", "", fold(name))


def match(name: str, names: Collection[str]) -> str | None:
    """The name itself, or else the only one that differs from it in case or spacing alone."""
    if name in names:
        return name
    for key in (fold, _loose):
        wanted = key(name)
        if len(close := [other for other in names if key(other) == wanted]) == 1:
            return close[0]
    return None


def find(name: object, names: Sequence[str]) -> str:
    """The column that an option names, or numbers from 1."""
    if not isinstance(name, Hashable):  # as in train(X, y)
        raise Id3genError(
            f"Give a column's name, not a {type(name).__name__}: "
            "the labels and any weights are columns of the table."
        )
    text = str(name)
    if (found := match(text, names)) is not None:
        return found
    if text.isdecimal() and 1 <= int(text) <= len(names):
        return names[int(text) - 1]
    raise unknown_name("column", name, names)


def find_all(options: Iterable[str], names: Sequence[str]) -> set[str]:
    """The columns in a list option. Commas separate names, unless the whole text is one."""
    lists = ([text] if match(text, names) else text.split(",") for text in options)
    return {find(name, names) for several in lists for name in several if name}
