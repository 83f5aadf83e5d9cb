"""The documents that are a template and little more."""

from id3gen.emit.documents.context import context, listing
from id3gen.emit.documents.summary import heading
from id3gen.emit.templates import render
from id3gen.emit.words import STAR, STAR_NOTE
from id3gen.model import RuleList
from id3gen.options import EmitOptions


def outline(model: RuleList, options: EmitOptions) -> str:
    """The indented tree."""
    variables = context(model, starred=True)
    starred = any(node.condition and node.condition.aside == STAR for node in variables["nodes"])
    return render("tree.txt.j2", **variables, note=STAR_NOTE if starred else None)


def markdown(model: RuleList, options: EmitOptions) -> str:
    variables = context(model, options.sort)
    clauses, whole = listing(model, variables, options)
    variables["heading"] = heading(model, whole=whole)
    return render("rules.md.j2", **variables, listed=clauses)


def dot(model: RuleList, options: EmitOptions) -> str:
    return render("tree.dot.j2", **context(model))


def mermaid(model: RuleList, options: EmitOptions) -> str:
    return render("tree.mmd.j2", **context(model))
