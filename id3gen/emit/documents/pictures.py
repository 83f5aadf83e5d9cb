"""The rules drawn: a learnt model's tree, or a written list nested as its code is."""

from collections.abc import Iterator
from dataclasses import dataclass

from id3gen.emit.documents.condition_views import condition_views, star_note
from id3gen.emit.documents.context import NodeView, context
from id3gen.emit.documents.rule_views import RuleView
from id3gen.emit.templates import render
from id3gen.emit.words import named
from id3gen.model import Clause, RuleList
from id3gen.model.grouping import Arm, Block
from id3gen.options import EmitOptions

FIRST_MATCH = "the first that holds"


@dataclass(frozen=True)
class Box:
    """A box of a diagram with the arrow into it, which is also a line of the outline."""

    id: int
    parent: int | None
    depth: int
    line: str
    arrow: str
    question: str
    rule: RuleView | None


def outline(model: RuleList, options: EmitOptions) -> str:
    return _drawn("tree.txt.j2", model, starred=True)


def dot(model: RuleList, options: EmitOptions) -> str:
    return _drawn("tree.dot.j2", model)


def mermaid(model: RuleList, options: EmitOptions) -> str:
    return _drawn("tree.mmd.j2", model)


def _drawn(template: str, model: RuleList, *, starred: bool = False) -> str:
    variables = context(model, starred=starred)
    nodes, rules = variables["nodes"], {rule.id: rule for rule in variables["rules"]}
    boxes = map(_of_node, nodes) if nodes else _of_chain(model, rules)
    notes = star_note(node.condition for node in nodes)
    return render(template, **variables, boxes=boxes, notes=notes)


def _of_node(node: NodeView) -> Box:
    test = node.condition
    line, arrow = (test.text, test.demand) if test else ("always", "")
    question = "" if node.column is None else named(node.column)
    return Box(node.id, node.parent, node.depth, line, arrow, question, node.rule)


def _of_chain(model: RuleList, rules: dict[str, RuleView]) -> Iterator[Box]:
    """Parents first. The arms of a chain may overlap, so their words give their order."""
    view = condition_views(model, starred=False)
    # An arm, its place in its chain, its parent's box and its depth.
    stack: list[tuple[Arm, int, int | None, int]] = [(Block((), model.chain), 1, None, 0)]
    box_id = 0
    while stack:
        arm, place, parent, depth = stack.pop()
        line = arrow = "always" if place == 1 else "otherwise"
        if tests := " and ".join(view(test).text for test in arm.conditions):
            line, arrow = f"{'if' if place == 1 else 'else if'} {tests}", f"({place}) {tests}"
        if isinstance(arm, Clause):
            yield Box(box_id, parent, depth, line, arrow, "", rules[arm.rule.id])
        else:
            yield Box(box_id, parent, depth, line, arrow, FIRST_MATCH, None)
            inner = [(child, at, box_id, depth + 1) for at, child in enumerate(arm.chain, 1)]
            stack += reversed(inner)
        box_id += 1
