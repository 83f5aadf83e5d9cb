"""The documents that are a template and little more."""

from id3gen.emit.context import context
from id3gen.emit.templates import render
from id3gen.model import Tree


def text(tree: Tree, *, sort: str | None = None) -> str:
    """The rule list."""
    margin = len(f"R{len(tree.rule_at)}") + 2
    return render("rules.txt.j2", **context(tree, sort), margin=margin)


def outline(tree: Tree) -> str:
    """The indented tree."""
    return render("tree.txt.j2", **context(tree))


def markdown(tree: Tree, *, sort: str | None = None) -> str:
    return render("rules.md.j2", **context(tree, sort))


def dot(tree: Tree) -> str:
    return render("tree.dot.j2", **context(tree))


def mermaid(tree: Tree) -> str:
    return render("tree.mmd.j2", **context(tree))
