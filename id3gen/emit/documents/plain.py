"""The documents that are a template and little more."""

from id3gen.emit.documents.context import context
from id3gen.emit.templates import render
from id3gen.emit.wrapping import width
from id3gen.model import RuleList
from id3gen.options import EmitOptions


def text(model: RuleList, options: EmitOptions) -> str:
    """The rule list. Missing and new values and the evidence stand to the right of the logic."""
    variables, margin = context(model, options.sort), len(f"R{len(model.answering)}") + 2
    tests = (test for rule in variables["rules"] for test in rule.conditions if test.aside)
    ends = (width(f"THEN {test.text.removesuffix(test.aside)}  ") + margin for test in tests)
    column = min(max(36, max(ends, default=0)), 52)  # further right, the evidence would not fit
    return render("rules.txt.j2", **variables, margin=margin, column=column)


def outline(model: RuleList, options: EmitOptions) -> str:
    """The indented tree."""
    return render("tree.txt.j2", **context(model))


def markdown(model: RuleList, options: EmitOptions) -> str:
    return render("rules.md.j2", **context(model, options.sort))


def dot(model: RuleList, options: EmitOptions) -> str:
    return render("tree.dot.j2", **context(model))


def mermaid(model: RuleList, options: EmitOptions) -> str:
    return render("tree.mmd.j2", **context(model))
