"""The table of output formats, and the one function that reaches them all."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from id3gen.errors import Id3genError, unknown_name
from id3gen.model import RuleList, saved
from id3gen.options import EmitOptions


class Format(NamedTuple):
    """`function` takes a model and `EmitOptions` (with "notes", also `RunFacts`); it gives text."""

    extensions: tuple[str, ...]
    module: str  # imported on first use, so that one format does not load the others
    function: str
    options: tuple[str, ...] = ()


class RunFacts(NamedTuple):
    """What a document shows of one run. No flag gives these, and none is saved."""

    audit: Mapping[str, Any] | None = None  # an audit's `to_dict()`
    notes: Sequence[str] = ()  # the warnings that the terminal shows
    data_name: str | None = None  # a path or a URL, of which only a harmless name is shown


SQL_OPTIONS = (
    "dialect", "shape", "returns", "table", "name", "quote_names", "rename", "typed", "flat"
)  # fmt: skip
FORMATS = {
    "python": Format(("py",), "code.python", "python", ("flat",)),
    "sql": Format(("sql",), "code.sql", "sql", SQL_OPTIONS),
    "text": Format(("txt", "rules"), "documents.rule_text", "text", ("sort", "flat")),
    "tree": Format((), "documents.pictures", "outline"),
    "json": Format(("json",), "formats", "saved_model"),
    "markdown": Format(("md",), "documents.markdown", "markdown", ("sort", "flat", "notes")),
    "csv": Format(("csv",), "documents.rule_tables", "decision_table", ("sort",)),
    "html": Format(("html", "htm"), "documents.report", "report", ("sort", *RunFacts._fields)),
    "dot": Format(("dot", "gv"), "documents.pictures", "dot"),
    "mermaid": Format(("mmd",), "documents.pictures", "mermaid"),
}
# Asked for by giving a template.
CUSTOM = Format((), "documents.custom", "render_template", ("template", "sort"))
EXTENSIONS = {ending: name for name, each in FORMATS.items() for ending in each.extensions}
ALIASES = {"as": "shape", "as_": "shape"}  # the flag is --as, which Python keeps for itself


def emit(model: RuleList, format: str, **keywords: Any) -> str:
    """The model in a format, given by its name or its extension."""
    given = {ALIASES.get(name, name): x for name, x in keywords.items() if x is not None}
    if "positive" in given:
        model = model.with_positive(given.pop("positive"))
    if "template" in given:
        format = "custom"
    known = accepted(format)
    if refused := sorted(given.keys() - known):
        offer = f"Its options are: {', '.join(known)}." if known else "It takes no options."
        raise Id3genError(f"The {format} format has no option {refused[0]!r}. {offer}")
    facts = {name: given.pop(name) for name in RunFacts._fields if name in given}
    entry = _entry(format)
    module = importlib.import_module(f"id3gen.emit.{entry.module}")
    emitter: Callable[..., str] = getattr(module, entry.function)
    if "notes" in known:
        return emitter(model, EmitOptions(**given), RunFacts(**facts))
    return emitter(model, EmitOptions(**given))


def accepted(format: str) -> tuple[str, ...]:
    """The names of the options that a format takes."""
    return _entry(format).options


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


def saved_model(model: RuleList, options: EmitOptions) -> str:
    return saved.dumps(model)


def _entry(format: str) -> Format:
    return CUSTOM if format == "custom" else FORMATS[format_named(format)]
