"""Models that are hard to emit: awkward names and values, and deep or wide trees."""

import itertools
import math
import random
from dataclasses import replace

import id3gen
from id3gen.model import Column, Interval, Node, Target, Training, Values
from support import trees
from support.building import model_of
from support.one_answer import around
from support.oracle import by_oracle

TEXTS = [
    *("O'Brien", 'say "hi"', "back\\", "a\\'b", "two\nlines", "cr\r\nlf", "tab\t1", "*/", "/* x"),
    *("{{ x }}", "{% raw %}", "{# c #}", "${x}", "$(x)", "-- x", "a;b", "100%", "%s", ":v", "&x"),
    *("收入", "收\u3000入口", "😀", "😁", "𠮷", "𠀀", "cafe", "café", "ß1", "s1", "a`b", "a]b"),
    *("None", "nan", "NULL", "type: ignore", "noqa", '"""', "coding: latin-1"),
]  # fmt: skip
NAMES = [
    *("select", "from", "class", "def", "true", "user", "rule", "Order", "row", "type", "str"),
    *("age (years)", "age-years", "age_years", "age_years_2", "1st", "_", "ａ", "a", "isnan", "R1"),
    *("prediction", "confidence", "a.b", "nan", "re", "x²", "٣"),
]  # fmt: skip


def lookup(values, labels=None, **options):
    """A model trained to tell each of some values from the others."""
    labels = labels or [f"label {i}" for i in range(len(values))]
    rows = [{"x": value, "y": label} for value, label in zip(values, labels, strict=True)] * 8
    tree = id3gen.train(rows, "y", columns=["x"], **{"classic": True} | options).rule_list
    assert [label for label, *_ in by_oracle(tree, rows[: len(values)])] == list(labels)
    cuts = {end for r in tree.rules for c in r.conditions for end in _ends(c)}
    extra = around(*cuts) if isinstance(values[0], float) else []
    if values[0] in TEXTS:
        extra.append("unseen")
    return tree, [{"x": value} for value in [*values, *extra, None]]


def _ends(test):
    return filter(math.isfinite, (test.low, test.high)) if isinstance(test, Interval) else ()


def named(names):
    """Each column in turn decides a row, as a number or as a category."""
    columns = [
        Column(name, "category", ("no", "yes")) if i % 2 else Column(name, "number")
        for i, name in enumerate(names)
    ]
    nodes = [Node(None, None, (1, 1), 0)]
    for column in columns:
        name, parent = column.name, len(nodes) - 1
        stop, onward = Interval(name, 1, low_closed=False), Interval(name, high=1, missing=True)
        if column.values:
            stop, onward = Values(name, frozenset({"yes"})), Values(name, frozenset({"no"}), 1, 1)
        nodes += [Node(parent, stop, (1, 2), 1), Node(parent, onward, (2, 1), 0)]
    rows = [
        {c.name: (("no", "yes") if c.values else (0.5, 2.0))[c.name == chosen] for c in columns}
        for chosen in [*names, None]
    ]
    return model_of(Target('y"""\\', (0, 1)), tuple(columns), tuple(nodes), Training(2)), rows


def random_table(seed, **options):
    """Noise with empty cells, so a classic tree meets missing and new values at every depth."""
    rng = random.Random(seed)
    cells = {
        "city": rng.sample(TEXTS, 5),
        "plan": ["basic", " basic", "plus", "pro", "?"],
        "member": [True, False],
        "age": [float(age) for age in range(18, 30)],
        "rate": [rng.random() for _ in range(9)],
    }

    def row(blank):
        return {k: None if rng.random() < blank else rng.choice(v) for k, v in cells.items()}

    rows = [row(0.1) | {"y": rng.choice("abc")} for _ in range(60)]
    tree = id3gen.train(rows, "y", columns=list(cells), classic=True, **options).rule_list
    cells["city"] += ["Atlantis", ""]
    cells["age"] += [math.nan, -1.0]
    return tree, [row(0.2) for _ in range(120)]


def balanced(levels):
    """A full binary tree, which no ordering of its branches makes shallower."""
    nodes, stack = [], [(None, None, 0, 2**levels)]
    while stack:
        parent, test, low, high = stack.pop()
        nodes.append(Node(parent, test, (1, 1 + low % 3), low % 2))
        if high - low > 1:
            middle, left = (low + high) // 2, (high - low).bit_length() % 2 == 0
            above = Interval("x", low=middle, missing=not left)
            below = Interval("x", high=middle, high_closed=False, missing=left)
            stack += [(len(nodes) - 1, above, middle, high), (len(nodes) - 1, below, low, middle)]
    tree = model_of(Target("y", (0, 1)), (Column("x", "number"),), tuple(nodes), Training(9))
    return tree, [{"x": x} for x in [*map(float, range(0, 2**levels, 1 + 2**levels // 100)), None]]


def deep(missing_goes_deep):
    tree = trees.deep(1500)
    if not missing_goes_deep:
        swap = (replace(n.condition, missing=not n.condition.missing) for n in tree.nodes[1:])
        nodes = (replace(node, condition=t) for node, t in zip(tree.nodes[1:], swap, strict=True))
        tree = model_of(tree.target, tree.columns, (tree.nodes[0], *nodes), tree.training)
    return tree, [{"x": x} for x in [*around(1.0, 700.0, 1499.0), None]]


def wide():
    tree = trees.wide(5000)
    return tree, [{"code": code} for code in [*tree.columns[0].values[::47], "new", None]]


def blankness():
    rows = [{"x": None if i % 2 else float(i), "y": "ab"[i % 2]} for i in range(40)]
    tree = id3gen.train(rows, "y", columns=["x"]).rule_list
    assert len(tree.rules) == 2
    return tree, [{"x": x} for x in (None, math.nan, 0.0, -1e300, 1e300)]


def seen_elsewhere():
    seen = [("p", "u", "a"), ("p", "v", "b"), ("q", "u", "c"), ("q", "v", "c"), ("q", "w", "c")]
    rows = [dict(zip(("one", "two", "y"), row, strict=True)) for row in seen * 4]
    pairs = itertools.product(("p", "q", "new", None), ("u", "v", "w", "new", None))
    return id3gen.train(rows, "y", classic=True).rule_list, [{"one": a, "two": b} for a, b in pairs]


def spellings_of_missing():
    cells = ["1", "2", "30", "40", "?", "N/A", " ", "-999"]
    rows = [{"x": x, "y": y} for x, y in zip(cells, "aabbcccc", strict=True)] * 5
    tree = id3gen.train(rows, "y", missing=["-999"]).rule_list
    return tree, [{"x": x} for x in [*cells, "-999.0", " 30 ", "+3e1", ".5", "40.", "", None]]


def untidy(trained, others, **options):
    """A rule for each cell of a column of text, and rows that spell those cells in other ways."""
    cells = [*trained, ""]
    rows = [{"x": x, "z": "-", "y": f"label {i}"} for i, x in enumerate(cells)] * 12
    tree = id3gen.train(rows, "y", columns=["x"], **options).rule_list
    assert len({rule for _, rule, _ in by_oracle(tree, rows)}) == len(cells)
    return tree, [{"x": x} for x in (*cells, *others, " ", "?", " ? ", None)]


def amounts(trained, others=(), **options):
    return untidy(trained, [*others, "0.94", " 12 ", "-3e2"], numeric=["x"], **options)


# Only a table of text can hold these.
UNTIDY = {
    "case": lambda: untidy(["gold", "Silver tier"], ["Gold", "gold ", " sILVER TIER", "gold\t"]),
    "case apart": lambda: untidy(["AA", "Aa", "aa", "bb"], ["aA", " Aa ", "BB", "bB"]),
    "accents": lambda: untidy(["café", "thé"], ["cafe\u0301", "CAFÉ ", "Thé", "tHÉ", "cafe"]),
    "padded": lambda: untidy(["US ", "DEU"], ["US", "us  "]),
    "yes and no": lambda: untidy(["Yes", "No"], ["true", "F", "y", "0", "1.0", "2", "nope"]),
    "t and f": lambda: untidy(["t", "f"], ["True", "FALSE", "no", "1"]),
    "codes": lambda: untidy(["1", "2", "30"], ["1.0", "2.00", " 30", "01"], categorical=["x"]),
    "dollars": lambda: amounts(["$950", "$1,200", "-$5.50", "$1,234,567.25"], ["$2,000", "1,100"]),
    "accounting": lambda: amounts([" $(1,087.00)", " $-   ", " $  25.00 "], ["$(3)", "$4,000"]),
    "decimal comma": lambda: amounts(["0,94", "1,5", "-12,25"], ["1,25", "1.25", "1234.567"]),
    "points": lambda: amounts(["950", "1.200", "2.500,5 €"], ["1.300", "0.125"], decimal=","),
    "spaces": lambda: amounts(["1 200", "3\xa0500,5", "\u22127,5"], ["2 000,25"]),
    "apostrophes": lambda: amounts(["CHF 1'200.50", "CHF 90"], ["12'000"]),
    "percent": lambda: amounts(["7%", "15 %", "1,200%"], ["11%", "12.5%"]),
    "lakhs": lambda: amounts(["₹1,00,000", "₹2,500", "₹90"], ["12,34,567.5"]),
    "trailing minus": lambda: amounts(["1,200.50-", "5-", "30"], ["700-"]),
    "infinity": lambda: amounts(["inf", "-inf", "3", "40"]),
    "own missing": lambda: amounts(["1", "$30"], ["TBC ", "-99", "-99.0"], missing=["tbc", "-99"]),
}
CASES = {
    "awkward values and labels": lambda: lookup(TEXTS, TEXTS[::-1]),
    "awkward names": lambda: named(TEXTS[:-5]),
    "keywords and colliding names": lambda: named(NAMES),
    "case and spaces": lambda: lookup(["abc", "ABC", "abc ", " abc", "ábc"]),
    "leading zeros": lambda: lookup(["007", "7", "07"]),
    "integer categories": lambda: lookup([1, 2, 30], categorical=["x"]),
    "whole floats as text": lambda: (
        lookup(["7.0", "8.0"], categorical=["x"])[0],
        [{"x": 7}, {"x": 8}, {"x": None}],
    ),
    "float categories": lambda: lookup([1.0, 2.5, 30.0], categorical=["x"]),
    "flags and labels 0 and 1": lambda: lookup([0, 1], [1, 0]),
    "booleans": lambda: lookup([True, False], [False, True]),
    "labels 3, 7 and 100": lambda: lookup(["a", "b", "c"], [3, 7, 100]),
    "float labels": lambda: lookup(["a", "b", "c", "d"], [1e-9, 0.1, 2.0, 123456789012.5]),
    "close numbers": lambda: lookup([1e-9, 2e-9, 0.1, 0.7, 16777216.0, 16777217.0, 1e22]),
    "adjacent doubles": lambda: lookup(around(0.3, 40.0), classic=False, splits="binary"),
    "blankness decides": blankness,
    "seen only elsewhere": seen_elsewhere,
    "spellings of missing": spellings_of_missing,
    "one rule": lambda: (trees.one_rule(), [{"x": 1.0}, {"x": None}]),
    "abstaining": lambda: random_table(0, on_unknown="abstain"),
    "abstaining on missing": lambda: random_table(1, on_missing="age=abstain"),
}
LARGE = {
    "5,000 rules side by side": wide,
    "4,096 rules": lambda: balanced(12),
    "1,500 deep": lambda: deep(True),
    "1,500 deep, missing first": lambda: deep(False),
}
