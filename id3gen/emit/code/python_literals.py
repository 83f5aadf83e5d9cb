"""Values and remarks as Python source. All of a user's text passes through here."""

import re
from collections.abc import Sequence

from id3gen.model import Label
from id3gen.model.pieces import Pieces
from id3gen.model.text import comment, visible


def literal(value: Label | None) -> str:
    """A value, with text in double quotes where a formatter would put it so."""
    text = repr(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and '"' not in value else text


def tuple_literal(values: Sequence[Label]) -> Pieces:
    closing = ",)" if len(values) == 1 else ")"
    return "(" + Pieces.commas(map(literal, values)) + closing


def assignment(name: str, value: Pieces) -> str:
    lines = (f"{name} = " + value).fill(indent="", hang="    ")
    return lines[0] if len(lines) == 1 else "\n".join(lines) + "  # fmt: skip"


def in_docstring(text: str) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", visible(text))


def python_comment(text: str) -> str:
    """A comment that no linter or type checker takes for an instruction."""
    return "# " + re.sub(r"(?i)(^|# *)(?=\w+:|noqa)", r"\1> ", comment(text))
