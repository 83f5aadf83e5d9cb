"""The rules as a Python module that needs only the standard library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from id3gen.emit import words
from id3gen.emit.code.lines import chain_lines
from id3gen.emit.code.lowering import lower
from id3gen.emit.code.program import Program
from id3gen.emit.code.python_inputs import constants, variables
from id3gen.emit.code.python_literals import (
    assignment,
    in_docstring,
    literal,
    python_comment,
    tuple_literal,
)
from id3gen.emit.templates import render
from id3gen.model import Clause, Column, Condition, Interval, Rule, RuleList, Values
from id3gen.model.columns import NUMBER_MISSING_SPELLINGS, format_number
from id3gen.model.grouping import Block
from id3gen.model.pieces import WIDTH, Pieces
from id3gen.options import EmitOptions

DEPTH = 12  # of the 98 that CPython allows; deeper code is hard to read
ELIF_ARMS = 200  # each elif nests in the syntax tree, and tools that walk it fail near 490
STEP = "    "


def python(model: RuleList, options: EmitOptions) -> str:
    """A module with `predict(row)` and `decide(row)`."""
    program = lower(model, flat=options.flat, max_depth=DEPTH)
    inputs = variables(program)
    missing_numbers = map(literal, sorted(NUMBER_MISSING_SPELLINGS))
    names = {column: variable.name for column, variable in inputs.items()}
    rule_names = constants(rule.id for rule in program.rules)
    return render(
        "rules.py.j2",
        target=in_docstring(program.target.name),
        fingerprint=program.fingerprint,
        label_type=_label_type(program),
        abstains=program.abstains,
        has_evidence=program.has_evidence,
        lacks_confidence=any(rule.confidence is None for rule in program.rules),
        labels=assignment("LABELS", tuple_literal(program.target.labels)),
        decisions=[assignment(rule_names[rule.id], _decision(rule)) for rule in program.rules],
        variables=list(inputs.values()),
        categories=[variable for variable in inputs.values() if variable.kind == "category"],
        numbers=[variable for variable in inputs.values() if variable.kind == "number"],
        missing_numbers=assignment("_NO_NUMBER", "{" + Pieces.commas(missing_numbers) + "}"),
        calls_isnan=_calls_isnan(program),
        body=chain_lines(program.chain, PythonSyntax(program, names, rule_names), STEP),
    )


def _label_type(program: Program) -> str:
    if program.answer_type is None:
        return "str | None"  # any type would do, but a type checker lets no one use a bare None
    name = program.answer_type.__name__
    return f"{name} | None" if program.abstains else name


def _decision(rule: Rule) -> Pieces:
    fields = [f"{literal(value)}," for value in (rule.label, rule.id, rule.confidence)]
    return "Decision(" + Pieces((*fields, *tuple_literal(rule.probabilities).texts)) + ")"


def _calls_isnan(program: Program) -> bool:
    tests = (test for source in program.inputs.values() for test in source.tests)
    return any(isinstance(test, Interval) and (test.missing or not test.bounds) for test in tests)


@dataclass(frozen=True)
class _Expression:
    """A test, which may end in a set. That is where a formatter breaks a long line."""

    start: str
    members: tuple[str, ...] = ()

    def __str__(self) -> str:
        if not self.members:
            return self.start
        return self.start + "{" + ", ".join(self.members) + "}"

    def lines(self, indent: str, *, before: str = "", after: str = "") -> list[str]:
        line = f"{indent}{before}{self}{after}"
        if len(line) <= WIDTH or not self.members:
            return [line]
        members = [f"{indent}{STEP}{member}," for member in self.members]
        return [indent + before + self.start + "{", *members, indent + "}" + after]


class PythonSyntax:
    """A flat program is an if/elif chain. Any other has sibling ifs, each of which returns."""

    step = STEP

    def __init__(
        self, program: Program, names: Mapping[str, str], rule_names: Mapping[str, str]
    ) -> None:
        self.program, self.names, self.rule_names = program, names, rule_names
        self.uses_elif = _suits_elif(program)
        self.expression = cache(self._expression)

    def arm(self, arm: Clause, indent: str, *, first: bool) -> list[str]:
        return self._if(arm.conditions, indent, first) + self._return(arm, indent + STEP)

    def otherwise(self, arm: Clause, indent: str, *, first: bool) -> list[str]:
        if self.uses_elif and not first:
            return [f"{indent}else:", *self._return(arm, indent + STEP)]
        return self._return(arm, indent)

    def open_block(self, block: Block, indent: str, *, first: bool) -> list[str]:
        return self._if(block.conditions, indent, first)

    def close_block(self, indent: str) -> list[str]:
        return []

    def _if(self, tests: Sequence[Condition], indent: str, first: bool) -> list[str]:
        """The head of an if statement, broken as a formatter would break it."""
        word = "elif" if self.uses_elif and not first else "if"
        terms = [self.expression(test, alone=len(tests) == 1) for test in tests]
        if len(terms) == 1:
            return terms[0].lines(indent, before=f"{word} ", after=":")
        line = f"{indent}{word} {' and '.join(map(str, terms))}:"
        if len(line) <= WIDTH:
            return [line]
        lines = terms[0].lines(indent + STEP)
        for term in terms[1:]:
            lines += term.lines(indent + STEP, before="and ")
        return [f"{indent}{word} (", *lines, f"{indent}):"]

    def _return(self, arm: Clause, indent: str) -> list[str]:
        name = self.rule_names[arm.rule.id]
        return [f"{indent}return {name}  {python_comment(self._answer(arm.rule))}"]

    def _answer(self, rule: Rule) -> str:
        if rule.label is None:
            return words.NO_ANSWER
        if not self.program.has_evidence:
            return words.quoted(rule.label)
        labels, weighted = self.program.target.labels, self.program.weighted
        if rule.counts and rule.label in labels:
            agreeing = words.amount(rule.counts[labels.index(rule.label)])
            evidence = words.evidence(agreeing, rule.rows, weighted=weighted)
        else:
            evidence = words.row_count(rule.rows, weighted=weighted)
        return f"{words.quoted(rule.label)} ({evidence})"

    def _expression(self, test: Condition, *, alone: bool) -> _Expression:
        variable = self.names[test.column]
        if isinstance(test, Values):
            return _membership(test, self.program.inputs[test.column].column, variable)
        alternatives = _alternatives(test, variable)
        either = " or ".join(alternatives)
        return _Expression(either if alone or len(alternatives) == 1 else f"({either})")


def _suits_elif(program: Program) -> bool:
    """Linters object to neighbouring elifs with one body, which two lines of R0 would have."""
    rules = [arm.rule.id for arm in program.chain[:-1] if isinstance(arm, Clause)]
    repeats = any(first == second for first, second in pairwise(rules))
    return program.flat and len(program.chain) <= ELIF_ARMS and not repeats


def _membership(test: Values, column: Column, variable: str) -> _Expression:
    texts = sorted(set(column.values) - test.values if test.new else test.values)
    if test.missing != test.new:
        texts.append("")
    if len(texts) == 1:
        return _Expression(f"{variable} {'!=' if test.new else '=='} {literal(texts[0])}")
    start = f"{variable} {'not in' if test.new else 'in'} "
    if not texts:
        return _Expression(f"{start}()")
    return _Expression(start, tuple(map(literal, texts)))


def _alternatives(test: Interval, variable: str) -> list[str]:
    """The comparisons of which one must hold. A missing number is NaN, which fails any cut."""
    alternatives = []
    if test.bounds and test.low == test.high:
        alternatives.append(f"{variable} == {format_number(test.low)}")
    elif len(test.bounds) == 2:
        alternatives.append(words.between(test, variable))
    elif test.bounds:
        sign, cut = test.bounds[0]
        alternatives.append(f"{variable} {sign} {format_number(cut)}")
    elif test.has_numbers:
        alternatives.append(f"not isnan({variable})")
    if test.missing:
        alternatives.append(f"isnan({variable})")
    return alternatives or ["False"]
