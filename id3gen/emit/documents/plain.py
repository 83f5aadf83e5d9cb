"""The documents that are a template and little more."""

from id3gen.emit.documents.context import context
from id3gen.emit.templates import render
from id3gen.emit.wrapping import width
from id3gen.model import Tree


def text(tree: Tree, *, sort: str | None = None) -> str:
    """The rule list. Gaps, new values and evidence stand to the right, so the logic reads clean."""
    variables, margin = context(tree, sort), len(f"R{len(tree.rule_at)}") + 2
    tests = (test for rule in variables["rules"] for test in rule.conditions if test.aside)
    ends = (width(f"THEN {test.text.removesuffix(test.aside)}  ") + margin for test in tests)
    column = min(max(36, max(ends, default=0)), 52)  # further right, the evidence would not fit
    return render("rules.txt.j2", **variables, margin=margin, column=column)


def outline(tree: Tree) -> str:
    """The indented tree."""
    return render("tree.txt.j2", **context(tree))


def markdown(tree: Tree, *, sort: str | None = None) -> str:
    return render("rules.md.j2", **context(tree, sort))


def dot(tree: Tree) -> str:
    return render("tree.dot.j2", **context(tree))


def mermaid(tree: Tree) -> str:
    return render("tree.mmd.j2", **context(tree))
