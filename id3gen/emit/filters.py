"""The templates' filters: one quoting function for each kind of document."""

import json
import re
from collections.abc import Callable
from typing import Any

from id3gen.emit import terminal, words


def json_literal(value: Any) -> str:
    """JSON that is also safe as JavaScript, in a page's <script> too."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    return re.sub("[<\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", text)


def comment(value: object) -> str:
    """One line that cannot end or extend a comment, whether #, --, // or /* */."""
    text = words.visible(value).replace("*/", "* /").replace("/*", "/ *")
    return text + "." if text.endswith("\\") else text


def markdown(value: object) -> str:
    """Text for a paragraph or a table cell, with no markup, link or formula left active."""
    active = r"[\\`*\[\]|&~$@]|<(?![ =] )(?! )|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\."
    text = re.sub(active, r"\\\g<0>", words.visible(value))
    return re.sub(r"(?<= ) ", "&nbsp;", text)


def dot(value: object) -> str:
    """The inside of a quoted Graphviz label, where entities and backslashes have a meaning."""
    return re.sub(r'["\\]', r"\\\g<0>", words.visible(value).replace("&", "&amp;"))


def mermaid(value: object) -> str:
    """The inside of a quoted Mermaid label. Only entity codes are safe from all of its parsers."""
    active = r"[^\w ,.()=/'%-]|_|%(?! )|(?<= ) |(?<=direction) |^-|^\d(?=\d*[.)] )"
    return re.sub(active, lambda found: f"#{ord(found[0])};", words.visible(value))


FILTERS: dict[str, Callable[..., Any]] = {
    "json": json_literal,
    "comment": comment,
    "markdown": markdown,
    "dot": dot,
    "mermaid": mermaid,
    "visible": words.visible,
    "quoted": words.quoted,
    "named": words.named,
    "number": words.number,
    "amount": words.amount,
    "percent": words.percent,
    "plural": words.plural,
    "hang": terminal.hang,
    "wrap": terminal.wrap,
    "beside": terminal.beside,
}
