"""Every single edit to generated code, and a brute-force oracle for whether one changes an answer.

Nothing here uses verify, or even the model: the oracle runs both files on a whole grid of rows.
"""

import math
import random
import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import permutations, product

from id3gen.model import Column, Interval, Node, Target, Training, Values, anything, narrow
from support.building import model_of

CUTS = {"x": (10.0, 20.5, 30.0), "y": (-1.5, 0.25)}
COLOURS = ("blue", "green", "red", "teal")
UNSEEN, ODD = "purple", 77.7


def subject(seed, rules, refusing=False):
    """A random tree with two labels, so that a wrong turn often ends in the right label by luck."""
    rng = random.Random(seed)
    columns = (
        Column("c", "category", COLOURS, {"red": ("Red ",)}, missing=("?",)),
        Column("x", "number", missing=("NA",)),
        Column("y", "number"),
    )
    nodes, stack = [], [(None, None, {c.name: anything(c) for c in columns}, rules)]
    while stack:
        parent, test, region, leaves = stack.pop()
        nodes.append(Node(parent, test, (3, 1 + len(nodes)), rng.randrange(2)))
        splits = (_split(rng, rng.choice("cxy"), refusing) for _ in range(20 if leaves > 1 else 0))
        tests = next((s for s in splits if all(region[t.column] & t for t in s)), [])
        for at, each in enumerate(reversed(tests)):
            share = (leaves + at) // len(tests)
            stack.append((len(nodes) - 1, each, narrow(region, each), share))
    return model_of(Target("z", ("no", "yes")), columns, tuple(nodes), Training(100))


def _split(rng, name, refusing):
    missing = rng.randrange(4 if refusing else 2)  # the side that takes missing values, if any
    if name == "c":
        a, b, c, d = rng.sample(COLOURS, 4)
        parts = rng.choice([[{a}, {b, c, d}], [{a, b}, {c, d}], [{a}, {b, c}, {d}]])
        new = None if refusing else rng.randrange(2)
        return [Values(name, frozenset(p), i == missing, i == new) for i, p in enumerate(parts)]
    cut, closed = rng.choice(CUTS[name]), rng.random() < 0.5
    low = Interval(name, high=cut, high_closed=closed, missing=missing == 0)
    return [low, Interval(name, low=cut, low_closed=not closed, missing=missing == 1)]


def moved(number):
    ulps = (math.nextafter(number, to) for to in (-math.inf, math.inf))
    return [*ulps, number + 0.01, -number, ODD]


def edits(text, python):
    """Each line's code with one thing changed, added or removed, and each arm dropped."""
    quote, equals, both, either = ('"', "==", "and", "or") if python else ("'", "=", "AND", "OR")
    signs = ["<", "<=", ">", ">=", equals, "!=" if python else "<>"]
    texts = [f"{quote}{each}{quote}" for each in (*COLOURS, UNSEEN, "no", "yes", "")]
    string = f"{quote}[^{quote}]*{quote}"
    clauses = [f" {either} c {equals} {texts[4]}", f" {both} x {signs[-1]} {ODD}"]
    changes = {
        r"(?<= )(<=|>=|<>|[=!]=|<|>|=)(?= )": lambda old: signs,
        r"(?i)\b(and|or)\b": lambda old: [both, either],
        r"(?i)\bnot ": lambda old: [""],
        r"(?i)(?<= )in \(|(?<= )in \{": lambda old: [f"not {old}", *(f"{old}{t}, " for t in texts)],
        r"\b(TRUE|NULL)\b": lambda old: ["FALSE", "NOT NULL"],
        r"(?<![\w.])-?\d+(\.\d+)?": lambda old: map(repr, moved(float(old))),
        string: lambda old: [*texts, old.swapcase()],
        rf"{string}, |, {string}": lambda old: [""],
        rf"(?<={equals} ){string}": lambda old: [f"{old} {either} c {equals} {t}" for t in texts],
        r"\b[xy]\b": lambda old: "xy",
        r"(?<=return )[A-Z]\w*": lambda old: re.findall(r"(\w+) = Decision", text)[:2],
        r"(?=:$| THEN )": lambda old: clauses,
    }
    start = text.index("\n", text.index("order of LABELS")) if python else text.index("\nCASE")
    end = text.index("\n_NUMBERS") if python else len(text)
    for line in re.compile(r'(?m)^(?! *(?:"""|def |#|--))(.+?)(?:  (?:#|--) .*)?$').finditer(
        text, start, end
    ):
        for pattern, replacements in changes.items():
            for found in re.compile(pattern).finditer(text, line.start(1), line.end(1)):
                for new in dict.fromkeys(replacements(found[0])):
                    if new != found[0]:
                        yield text[: found.start()] + new + text[found.end() :]
    arm = r"^( +)(?:el)?if .*:.*\n(?:\2 .*\n)+" if python else r"(?:WHEN|ELSE)\b[\s\S]*?--.*"
    for found in re.compile(f"(?m)(?=({arm}))").finditer(text, start, end):
        yield text[: found.start(1)] + text[found.end(1) :]


def reorderings(model):
    """The list with one rule moved to each other place."""
    *tested, last = model.clauses
    for old, new in permutations(range(len(tested)), 2):
        clauses = [*tested[:old], *tested[old + 1 :], last]
        clauses.insert(new, tested[old])
        yield replace(model, clauses=tuple(clauses))


def grid(text_cells):
    def numbers(name):
        cuts = [x for cut in CUTS[name] for x in (cut, *moved(cut), cut + 0.005, cut - 1)]
        cells = sorted({*cuts, -1e6, 0.0, 1e6})
        if not text_cells:
            return [None, *cells]
        missing = ["", "?", "NA", " na"] if name == "x" else ["", "?", " "]
        return [None, *missing, *map(repr, cells)]

    colours = [
        None,
        "",
        "?",
        *COLOURS,
        "Red ",
        "RED",
        " BLUE",
        "blue\t",
        UNSEEN,
        "no",
        "yes",
        "aa",
        "zz",
    ]
    return list(product(colours, numbers("x"), numbers("y")))


class GridOracle:
    """A file's answers on the whole grid, or None if it fails."""

    def __init__(self, python):
        self.python, self.rows = python, grid(False)
        self.db = sqlite3.connect(":memory:")
        for table, kind, rows in ("typed", "REAL", self.rows), ("texts", "TEXT", grid(True)):
            self.db.execute(f"CREATE TABLE {table} (c TEXT, x {kind}, y {kind})")
            self.db.executemany(f"INSERT INTO {table} VALUES (?, ?, ?)", rows)

    def __call__(self, text):
        try:
            if self.python:
                exec(text, module := {"__name__": __name__})
                return [module["decide"]({"c": c, "x": x, "y": y}) for c, x, y in self.rows]
            tables = ["typed"] if "typed=true" in text else ["typed", "texts"]
            return [self.db.execute(f"SELECT {text} FROM {t}").fetchall() for t in tables]
        except Exception:
            return None


def loads(text, python):
    """An edit that stops a file from loading says nothing of the test rows."""
    try:
        if python:
            return exec(text, {"__name__": __name__}) is None
        with closing(sqlite3.connect(":memory:")) as db:
            return bool(db.execute(f"SELECT {text} FROM (SELECT 1 AS c, 1 AS x, 1 AS y)"))
    except (SyntaxError, NameError, TypeError, sqlite3.Error):
        return False
