"""The rules as a Python module that needs only the standard library."""

import keyword
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from id3gen.emit import words
from id3gen.emit.code.lines import (
    BREAK,
    EXACT_INTEGERS,
    WIDTH,
    commas,
    fill,
    numbers_among,
    remark,
    spelt,
)
from id3gen.emit.code.lowering import Arm, group, is_flat, tests_in
from id3gen.emit.filters import comment
from id3gen.emit.templates import render
from id3gen.model import Column, Condition, Label, Rule, Tree, Values

DEPTH = 12  # of the 98 that CPython allows; deeper code is hard to read
ELIF_ARMS = 200  # each elif nests in the syntax tree, and tools that walk it fail near 490
TAKEN = {*keyword.kwlist, "row", "re", "nan", "isnan", "str", "type", "l"}
PRINTED_GAPS = {"None", "nan", "NaN", "<NA>", "NaT"}  # what str() makes of a gap


class Reading(NamedTuple):
    """How the module takes one column from a row."""

    variable: str
    name: str
    how: str  # "str" or "text" for a category; "number", or "double" to convert every cell
    gaps: str = ""
    sentinels: str = ""
    comma: bool = False


def python(tree: Tree, *, flat: bool = False) -> str:
    """A module with `predict(row)` and `decide(row)`."""
    variables = _variables(tree)
    chain = group(tree, flat=flat, depth=DEPTH)
    body = list(_body(tree, variables, chain, is_flat(tree, flat) and len(chain) <= ELIF_ARMS))
    tests: dict[str, list[Condition]] = {name: [] for name in tree.column}
    for test in tests_in(chain):
        tests[test.column].append(test)
    readings = [_reading(c, variables[c.name], tests[c.name]) for c in tree.columns]
    return render(
        "rules.py.j2",
        target=re.sub(r'["\\]', r"\\\g<0>", words.visible(tree.target.name)),
        fingerprint=tree.fingerprint,
        label_type=type(tree.target.labels[0]).__name__,
        abstains=tree.abstains,
        labels=_fitted(f"LABELS = {_tuple(tree.target.labels)}"),
        decisions=list(map(_decision, tree.rules)),
        readings=readings,
        uses={reading.how for reading in readings},
        isnan=any(map(_needs_isnan, tests_in(chain))),
        body=body,
    )


def literal(value: Label | None) -> str:
    text = repr(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and '"' not in value else text


def _tuple(values: Iterable[Label]) -> str:
    items = list(map(literal, values))
    return f"({commas(items)}{',' * (len(items) == 1)})"


def _fitted(line: str) -> str:
    lines = fill(line, "", "    ")
    return "\n".join(lines) + "  # fmt: skip" * (len(lines) > 1)


def _decision(rule: Rule) -> str:
    fields = [*map(literal, (rule.label, rule.id, rule.confidence)), _tuple(rule.probabilities)]
    return _fitted(f"{rule.id} = Decision({f',{BREAK}'.join(fields)})")


def _variables(tree: Tree) -> dict[str, str]:
    """A lower-case variable for each column; the module's own names are all of other forms."""
    variables, taken = {}, set(TAKEN)
    for name in tree.column:
        parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", "_", name)
        # Only letters that Python 3.9 knows, and as it would normalise them.
        old = unicodedata.ucd_3_2_0
        kept = (c if old.category(c) in ("Ll", "Lo", "Nd") else " " for c in _folded(parted))
        stem = "_".join("".join(kept).split())[:30].rstrip("_")
        if not stem.isidentifier():
            stem = f"column_{stem}" if stem and f"_{stem}".isidentifier() else "column"
        variable, number = stem + "_" * (stem in TAKEN), 1
        while variable in taken:
            variable = f"{stem}_{(number := number + 1)}"
        taken.add(variable)
        variables[name] = variable
    return variables


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).lower())


def _reading(column: Column, variable: str, tests: list[Condition]) -> Reading:
    name, gaps = literal(column.name), _tuple(column.missing).replace(BREAK, " ")
    if column.kind == "category":
        # Where gaps go with new values, "None" and "nan" are new values like any other.
        together = all(isinstance(test, Values) and test.missing == test.new for test in tests)
        known = {text for texts in column.spellings.values() for text in texts}
        return Reading(variable, name, "str" if together and not known & PRINTED_GAPS else "text")
    cuts = [cut for t in tests if not isinstance(t, Values) for _, cut in t.bounds]
    sentinels = numbers_among(column.missing)
    how = "double" if sentinels or any(abs(c) >= EXACT_INTEGERS for c in cuts) else "number"
    listed = _tuple(sentinels).replace(BREAK, " ") if sentinels else ""
    return Reading(variable, name, how, gaps * bool(column.missing), listed, column.decimal == ",")


def _needs_isnan(test: Condition) -> bool:
    return not isinstance(test, Values) and (test.missing or not test.bounds)


def _test(test: Condition, column: Column, variable: str) -> list[str]:
    """The comparisons of which one must hold."""
    if isinstance(test, Values):
        texts = spelt(test, column) + ["", *column.missing] * (test.missing != test.new)
        if len(texts) == 1:
            return [f"{variable} {'!=' if test.new else '=='} {literal(texts[0])}"]
        inside = BREAK.join(["{", *map(literal, texts), "}"]) if texts else "()"
        return [f"{variable} {'not ' * test.new}in {inside}"]
    ends = [(sign, words.number(cut)) for sign, cut in test.bounds]
    if len(ends) == 2:
        (above, low), (below, high) = ends
        numbers = f"{low} {above.replace('>', '<')} {variable} {below} {high}"
    else:
        numbers = f"{variable} {ends[0][0]} {ends[0][1]}" if ends else f"not isnan({variable})"
    return [numbers] * test.has_numbers + [f"isnan({variable})"] * test.missing or ["False"]


def _body(
    tree: Tree, variables: Mapping[str, str], chain: list[Arm], as_elif: bool
) -> Iterator[str]:
    @cache
    def written(test: Condition, alone: bool) -> str:
        options = _test(test, tree.column[test.column], variables[test.column])
        return " or ".join(options) if alone or len(options) == 1 else f"({' or '.join(options)})"

    def arms(chain: list[Arm], indent: str) -> Iterator[str]:
        for index, arm in enumerate(chain):
            inner = indent + "    " * bool(arm.tests or (as_elif and index))
            if arm.tests:
                tests = [written(test, len(arm.tests) == 1) for test in arm.tests]
                yield from _if("elif" if as_elif and index else "if", tests, indent)
            elif inner != indent:
                yield f"{indent}else:"
            if arm.implied:
                yield f"{inner}{_comment(remark(tree, arm.implied))}"
            if isinstance(arm.then, list):
                yield from arms(arm.then, inner)
            else:
                yield f"{inner}return {arm.then.id}  {_comment(_evidence(tree, arm.then))}"

    return arms(chain, "    ")


def _if(word: str, tests: list[str], indent: str) -> list[str]:
    """The head of an if statement, broken as a formatter would break it."""
    head = f"{word} {' and '.join(tests)}:"
    if len(tests) == 1 or len(indent + _joined(head)) <= WIDTH:
        return _broken(head, indent)
    terms = [tests[0], *(f"and {test}" for test in tests[1:])]
    lines = [line for term in terms for line in _broken(term, indent + "    ")]
    return [f"{indent}{word} (", *lines, f"{indent}):"]


def _joined(text: str) -> str:
    return text.replace("{" + BREAK, "{").replace(BREAK + "}", "}").replace(BREAK, ", ")


def _broken(text: str, indent: str) -> list[str]:
    """Code on one line if it fits, else with a line for each member of its set."""
    if len(line := indent + _joined(text)) <= WIDTH or BREAK not in text:
        return [line]
    opening, *members, closing = text.split(BREAK)
    return [indent + opening, *(f"{indent}    {member}," for member in members), indent + closing]


def _evidence(tree: Tree, rule: Rule) -> str:
    if rule.label is None:
        return "no answer"
    agreeing = words.amount(rule.counts[tree.target.labels.index(rule.label)])
    rows = words.plural(rule.rows, "weighted row" if "weight" in tree.training.options else "row")
    support = f"{agreeing} of {rows}" if rule.rows else "no training rows"
    return f"{words.quoted(rule.label)} ({support})"


def _comment(text: str) -> str:
    """A comment that no linter or type checker takes for an instruction."""
    return "# " + re.sub(r"(?i)(^|# *)(?=\w+:|noqa)", r"\1> ", comment(text))
