"""The terminal text of audit, explain and diff: each template shows its command's JSON."""

import json
from collections.abc import Mapping
from typing import Any

from id3gen.emit.words import quoted
from id3gen.emit.wrapping import table
from id3gen.model import Label


def show(name: str, facts: Mapping[str, Any], **more: Any) -> str:
    from id3gen.emit.templates import render

    helpers = {"table": table, "answer": answer, "some": some, "add": _add}
    return render(f"{name}.txt.j2", **facts, **more, **helpers).rstrip()


def _add(items: list[Any], item: Any) -> str:
    """Collect a table's row inside a template, printing nothing."""
    items.append(item)
    return ""


def as_json(facts: Mapping[str, Any]) -> str:
    """One line per key and per item of a list: legible, and far quicker than `indent`."""

    def dump(value: Any) -> str:
        if value and isinstance(value, list | tuple) and isinstance(value[0], dict):
            return "[\n    " + ",\n    ".join(map(dump, value)) + "\n  ]"
        return json.dumps(value, allow_nan=False)

    return "{\n" + ",\n".join(f'  "{key}": {dump(x)}' for key, x in facts.items()) + "\n}"


def answer(label: Label | None) -> str:
    return "no answer" if label is None else quoted(label)


def some(items: list[str] | tuple[str, ...], most: int = 8) -> str:
    """The first few of a list, and how many more there are."""
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if items[most:] else "")
