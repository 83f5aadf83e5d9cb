"""Hand-built trees with awkward text and extreme shapes, for the tests of documents."""

import math
import random

from id3gen.model import Column, Interval, Node, Target, Training, Values, anything
from support.building import model_of

AWKWARD = [
    *("plain", " plain", "plain ", "a  b", "a, b", "a or b", "or", "not a", "a (or missing)"),
    *("missing", "new", "anything", "no answer", "x is y", "1 < 2", "007", "7"),
    *("O'Brien", 'say "hi"', "back\\", "\\n", "\n", "a\nR9  IF   b", "\x1b[2J", "\u202eab"),
    *("a and b", "AND", "then", "x Then y", "nor", "if", "is", "not", "number", "otherwise"),
    *("a # b", "a;b", "a:", "star*", "“curly”", "'single'", "1", "1.0", "true", "a, " * 50),
    *("a\u2028b", "1. item", "- item"),
    *("*/", "{{ 1 }}", "<script>alert(1)</script>", "</script>", "&amp;", "a|b", "**b**", "`c`"),
    *("[a](http://b)", "_a_", "$$x$$", "#35;", "%%{init: {}}%%", "direction TB", "__proto__"),
    *("=1+1", "@SUM(A1)", "a;=1+1", "收入 高", "🙂", "caf\u00e9", "cafe\u0301", "A", "\u0410"),
    *("long word " * 14 + "end", "很长" * 60),
]  # fmt: skip
CUTS = [-3.5, 0.0, 1e-9, 2e-9, 0.1 + 0.2, 40.0, 16777217.0, 1e22]


def awkward_tree(seed):
    """A random tree. With an odd seed, some tests refuse missing or new values."""
    rng = random.Random(seed)
    names, labels = rng.sample(AWKWARD, 5), tuple(sorted(rng.sample(AWKWARD, 4)))
    columns = [
        Column(name, "category", tuple(sorted(rng.sample(AWKWARD, 9)))) for name in names[:2]
    ]
    columns += [Column(name, "number") for name in names[2:4]]
    nodes, stack = [], [(None, None, {c.name: anything(c) for c in columns}, 0)]
    while stack:
        parent, test, region, depth = stack.pop()
        counts = tuple(rng.randint(1, 9) * 4 ** (4 - depth) for _ in labels)
        nodes.append(Node(parent, test, counts, rng.randrange(len(labels))))
        tests = _split(rng, rng.choice(columns), refusing=seed % 2)
        if depth < 4 and all(narrowed := [region[each.column] & each for each in tests]):
            for each, reaching in zip(tests, narrowed, strict=True):
                stack.append((len(nodes) - 1, each, region | {each.column: reaching}, depth + 1))
    return model_of(Target(names[4], labels), tuple(columns), tuple(nodes), Training(10_000))


def _split(rng, column, refusing):
    missing, other = rng.randrange(2 + refusing), rng.randrange(2 + refusing)
    if column.kind == "number":
        cut, closed = rng.choice(CUTS), rng.random() < 0.5
        if rng.random() < 0.15:
            return [Interval(column.name), Interval.only_missing(column.name)]
        low = Interval(column.name, high=cut, high_closed=closed, missing=missing == 0)
        return [low, Interval(column.name, low=cut, low_closed=not closed, missing=missing == 1)]
    some = frozenset(rng.sample(column.values, rng.randint(0, 5)))
    parts = enumerate([some, frozenset(column.values) - some])
    return [Values(column.name, part, missing == side, other == side) for side, part in parts]


def awkward_rows(tree, count=150):
    rng = random.Random(0)
    numbers = [math.nextafter(cut, to) for cut in CUTS for to in (-math.inf, cut, math.inf)]
    choices = {
        column.name: [None] * 3
        + (numbers if column.kind == "number" else [*column.values, "unseen"])
        for column in tree.columns
    }
    return [{name: rng.choice(cells) for name, cells in choices.items()} for _ in range(count)]


def every_awkward_text():
    """Each awkward text is a value and a label, and the name of a column that is tested."""
    texts = tuple(sorted(AWKWARD))
    columns = [Column("收入<script>", "category", texts), *(Column(t, "number") for t in texts)]
    nodes = [Node(None, None, (2,) * len(texts), 0)]
    for index, text in enumerate(texts):
        counts = tuple(2 * (other == text) for other in texts)
        test = Values(columns[0].name, frozenset([text]), missing=not index, new=not index)
        nodes.append(Node(0, test, counts, index))
        nodes.append(Node(len(nodes) - 1, Interval(text, missing=True), counts, index))
    target = Target("违约</title><script>alert(1)</script>", texts)
    return model_of(target, tuple(columns), tuple(nodes), Training(2 * len(texts)))


def one_rule():
    return model_of(Target("y", (False, True)), (), (Node(None, None, (1, 3), 1),), Training(4))


def wide(rules):
    values = tuple(f"值{index:05}" for index in range(rules))
    leaves = [
        Node(0, Values("code", frozenset([value]), not i, not i), (i % 2, 1 - i % 2), 1 - i % 2)
        for i, value in enumerate(values)
    ]
    root = Node(None, None, (rules // 2, rules - rules // 2), 0)
    columns = (Column("code", "category", values),)
    return model_of(Target("y", (0, 1)), columns, (root, *leaves), Training(rules))


def deep(depth):
    nodes = [Node(None, None, (depth, 1), 0)]
    for level in range(depth):
        parent, left = len(nodes) - 1, depth - level - 1
        nodes.append(Node(parent, Interval("x", high=level), (1, 0), 0))
        above = Interval("x", low=level, low_closed=False, missing=True)
        nodes.append(Node(parent, above, (left, 1), int(not left)))
    return model_of(
        Target("y", (0, 1)), (Column("x", "number"),), tuple(nodes), Training(depth + 1)
    )


def tennis():
    def test(column, value, rest=False):
        return Values(column, frozenset([value]), rest, rest)

    columns = (
        Column("Outlook", "category", ("Overcast", "Rain", "Sunny")),
        Column("Humidity", "number"),
        Column("Wind", "category", ("Strong", "Weak")),
    )
    nodes = (
        Node(None, None, (5, 9), 1),
        Node(0, test("Outlook", "Overcast"), (0, 4), 1),
        Node(0, test("Outlook", "Rain", rest=True), (2, 3), 1),
        Node(2, test("Wind", "Strong"), (2, 0), 0),
        Node(2, test("Wind", "Weak", rest=True), (0, 3), 1),
        Node(0, test("Outlook", "Sunny"), (3, 2), 0),
        Node(5, Interval("Humidity", high=77.5), (0, 2), 1),
        Node(5, Interval("Humidity", low=77.5, low_closed=False, missing=True), (3, 0), 0),
    )
    training = Training(14, {"classic": True}, ("Temperature",), {"Day": "it looks like an ID"})
    return model_of(Target("Play", ("No", "Yes")), columns, nodes, training)
