"""What the reports share: filling a template for the terminal, JSON, and a few phrases."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from id3gen.emit.words import answer, percent, rate_digits


def show(name: str, facts: Mapping[str, Any], **more: Any) -> str:
    """Fill a report's template with the facts of its JSON, and what else the text needs."""
    from id3gen.emit.templates import render  # --json loads no Jinja

    return render(f"{name}.txt.j2", **facts, **more, answer=answer).rstrip()


def as_json(facts: Mapping[str, Any]) -> str:
    """One line per key and per item of a list: legible, and far quicker than `indent`."""

    def dump(value: Any) -> str:
        if value and isinstance(value, list | tuple) and isinstance(value[0], dict):
            return "[\n    " + ",\n    ".join(map(dump, value)) + "\n  ]"
        return json.dumps(value, allow_nan=False)

    return "{\n" + ",\n".join(f'  "{key}": {dump(value)}' for key, value in facts.items()) + "\n}"


def from_to(was: float, now: float) -> str:
    """A change of share, with digits enough to show it.

    >>> from_to(0.0064, 0.0147)
    '0.64% → 1.47%'
    """
    digits = rate_digits([was, now])
    return f"{percent(was, digits)} → {percent(now, digits)}"


def some(items: Sequence[str], most: int = 8) -> str:
    """The first few of a list, and how many more there are."""
    first = ", ".join(items[:most])
    return f"{first} and {len(items) - most:,} more" if len(items) > most else first
