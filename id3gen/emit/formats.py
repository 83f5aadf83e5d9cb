"""The table of output formats, and the one function that reaches them all."""

import importlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from id3gen.errors import Id3genError, unknown_name
from id3gen.model import Tree


class Format(NamedTuple):
    extensions: tuple[str, ...]
    module: str  # imported on first use, so that one format does not load the others
    function: str


FORMATS = {
    "python": Format(("py",), "emit.code.python", "python"),
    "sql": Format(("sql",), "emit.code.sql", "sql"),
    "text": Format(("txt",), "emit.documents.plain", "text"),
    "tree": Format((), "emit.documents.plain", "outline"),
    "json": Format(("json",), "model.saved", "dumps"),
    "markdown": Format(("md",), "emit.documents.plain", "markdown"),
    "csv": Format(("csv",), "emit.documents.rule_tables", "decision_table"),
    "html": Format(("html", "htm"), "emit.documents.report", "report"),
    "dot": Format(("dot", "gv"), "emit.documents.plain", "dot"),
    "mermaid": Format(("mmd",), "emit.documents.plain", "mermaid"),
}
CUSTOM = Format((), "emit.documents.custom", "render_template")  # asked for by giving a template
EXTENSIONS = {ending: name for name, each in FORMATS.items() for ending in each.extensions}


def emit(tree: Tree, format: str, **options: Any) -> str:
    """The model in a format, given by its name or its extension."""
    given = ((name, value) for name, value in options.items() if value is not None)
    options = {"shape" if name in ("as", "as_") else name: value for name, value in given}
    if "positive" in options:
        tree = tree.with_positive(options.pop("positive"))
    format = "custom" if "template" in options else format
    known = accepted(format)
    for option in sorted(options.keys() - known):
        offer = f"Its options are: {', '.join(known)}." if known else "It takes no options."
        raise Id3genError(f"The {format} format has no option {option!r}. {offer}")
    return _emitter(format)(tree, **options)


def accepted(format: str) -> tuple[str, ...]:
    """The names of the options that a format takes."""
    return tuple(inspect.signature(_emitter(format)).parameters)[1:]


def format_named(format: str) -> str:
    """A format's own name, from that name or an extension."""
    name = format.lower().removeprefix(".")
    if name not in FORMATS and name not in EXTENSIONS:
        raise unknown_name("format", format, FORMATS)
    return EXTENSIONS.get(name, name)


def format_of(path: str | Path, default: str | None = None) -> str:
    """The format that a file's extension asks for."""
    if name := EXTENSIONS.get(Path(path).suffix.lower().removeprefix("."), default):
        return name
    endings = " ".join(f".{each.extensions[0]}" for each in FORMATS.values() if each.extensions)
    raise Id3genError(f"Cannot tell the format of {path}. End its name with one of: {endings}")


def _emitter(format: str) -> Callable[..., str]:
    _, module, function = CUSTOM if format == "custom" else FORMATS[format_named(format)]
    emitter: Callable[..., str] = getattr(importlib.import_module(f"id3gen.{module}"), function)
    return emitter
