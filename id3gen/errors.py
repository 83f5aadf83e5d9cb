"""The one exception that bad input raises."""

import difflib
from collections.abc import Iterable


class Id3genError(ValueError):
    """Bad input or usage. The message names the cause and, where there is one, the remedy."""


def unknown_name(what: str, name: object, known: Iterable[object]) -> Id3genError:
    """The error for a misspelt name, offering the closest one that exists."""
    names = {str(each).casefold(): str(each) for each in known}
    if close := difflib.get_close_matches(str(name).casefold(), names, n=1):
        return Id3genError(f"There is no {what} {name!r}. Did you mean {names[close[0]]!r}?")
    listed = ", ".join(map(repr, list(names.values())[:12])) + (", …" if len(names) > 12 else "")
    choices = f" Choose from: {listed}." if names else ""
    return Id3genError(f"There is no {what} {name!r}.{choices}")
