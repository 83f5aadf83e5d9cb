"""The learner's passes, in order."""

from id3gen.learn.grow import Grower
from id3gen.learn.prune import Costs
from id3gen.learn.rearrange import rearrange
from id3gen.learn.splits import Node
from id3gen import model


def search(source, learning):
    costs = Costs(learning, len(source.schema.columns))
    root = Node(source.totals)
    root.rows = float(source.totals.sum())
    costs.price([root])
    grower = Grower(source, learning, costs)
    if source.schema.columns:
        grower.grow([root])
    costs.calibrate(root)
    if not learning.classic:
        rearrange(root, grower)
    return root


def learn(source, learning):
    root = search(source, learning)
    nodes, stack = [], [(None, None, root)]
    while stack:
        parent, condition, node = stack.pop()
        label = int(node.counts.argmax()) if node.rows else nodes[parent].label
        nodes.append(
            model.Node(
                parent,
                condition,
                tuple(int(c) if c == int(c) else c for c in node.counts.tolist()),
                label,
            )
        )
        if node.chosen:
            stack += [(len(nodes) - 1, c, n) for c, n in reversed(node.chosen.branches)]
    used = {n.condition.column for n in nodes if n.condition is not None}
    s = source.schema
    return model.Tree(
        s.target,
        tuple(c for c in s.columns if c.name in used),
        tuple(nodes),
        model.Training(
            s.rows,
            learning.changed(),
            tuple(c.name for c in s.columns if c.name not in used),
            s.left_out,
        ),
    )
