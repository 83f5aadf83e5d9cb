"""The templates' filters: one quoting function for each kind of document."""

import json
import re
from collections.abc import Callable
from dataclasses import asdict, is_dataclass
from typing import Any

from id3gen.emit import words, wrapping
from id3gen.model.columns import format_number
from id3gen.model.text import comment, visible

# Signs are escaped only where they act, so that `age <= 45` and `loan_amount` stay readable.
MARKUP = re.compile(
    r"""[\\`*\[\]|&~$@] | <(?!\ |=\ ) | (?<![^\W_])_ | _(?![^\W_])  # inline markup
    | :(?=\S) | (?<=www)\.  # links and emoji
    | ^[-+>] | (?<!\S)\#  # lists, quotations and headings""",
    re.VERBOSE,
)


def json_literal(value: Any) -> str:
    """JSON that is also safe as JavaScript, in a page's <script> too."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, default=_fields)
    return re.sub("[<\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", text)


def _fields(value: Any) -> dict[str, Any]:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    raise TypeError(f"{value} cannot be written as JSON")  # an undefined name raises its own error


def markdown(value: object) -> str:
    """Text for a paragraph or a table cell, with no markup, link or formula left active."""
    text = MARKUP.sub(r"\\\g<0>", visible(value))
    text = re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)  # or it would start a numbered list
    return re.sub(r"(?<= ) ", "&nbsp;", text)


def dot(value: object) -> str:
    """The inside of a quoted Graphviz label, where entities and backslashes have a meaning."""
    return re.sub(r'["\\]', r"\\\g<0>", visible(value).replace("&", "&amp;"))


def mermaid(value: object) -> str:
    """The inside of a quoted Mermaid label. Only entity codes are safe from all of its parsers."""
    # Mermaid 11 finds line breaks, formulas and icons even after decoding: part them invisibly.
    text = re.sub(r"\\(?=n)|\$(?=\$)|:(?=fa-)", "\\g<0>\u2060", visible(value))
    active = r"[^\w ,.()=/'%-]|_|%(?! )|(?<= ) |(?<=direction) |^-|^\d(?=\d*[.)] )"
    return re.sub(active, lambda found: f"#{ord(found[0])};", text)


FILTERS: dict[str, Callable[..., Any]] = {
    "json": json_literal,
    "comment": comment,
    "markdown": markdown,
    "dot": dot,
    "mermaid": mermaid,
    "visible": visible,
    "quoted": words.quoted,
    "named": words.named,
    "number": format_number,
    "amount": words.amount,
    "percent": words.percent,
    "plural": words.plural,
    "hang": wrapping.hang,
    "wrap": wrapping.wrap,
    "beside": wrapping.beside,
}
