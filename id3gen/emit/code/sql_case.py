"""A program as one CASE expression."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from id3gen.emit.code.lines import chain_lines, remark
from id3gen.emit.code.program import Arm, Block, Program
from id3gen.engines.predicates import Predicates
from id3gen.model import Rule
from id3gen.model.pieces import WIDTH, Pieces

STEP = "  "


@dataclass(frozen=True)
class SqlSyntax:
    program: Program
    predicates: Predicates
    result: Callable[[Rule], str]  # the literal that the expression gives for a rule
    step: str = STEP

    def case(self, indent: str) -> list[str]:
        """The whole expression. It is NULL if a number column holds text that is no number."""
        chain = self.program.chain
        if len(chain) == 1 and isinstance(chain[0], Arm):  # CASE needs a WHEN
            return [f"{indent}-- {chain[0].rule.id}", indent + self.result(chain[0].rule)]
        lines = [f"{indent}CASE"]
        for name in self.program.inputs:
            if test := self.predicates.not_a_number(name):
                lines += _when([test], "NULL  -- not a number", indent + STEP)
        return [*lines, *chain_lines(chain, self, indent + STEP), f"{indent}END"]

    def arm(self, arm: Arm, indent: str, *, first: bool) -> list[str]:
        then, aside = self._then(arm)
        return _with_aside(_when(self._tests(arm), then, indent), aside, indent)

    def otherwise(self, arm: Arm, indent: str, *, first: bool) -> list[str]:
        then, aside = self._then(arm)
        return _with_aside([f"{indent}ELSE {then}"], aside, indent)

    def open_block(self, block: Block, indent: str, *, first: bool) -> list[str]:
        return _when(self._tests(block), "CASE", indent)

    def close_block(self, indent: str) -> list[str]:
        return [f"{indent}END"]

    def _tests(self, arm: Arm | Block) -> list[Pieces]:
        return [self.predicates.pieces(test) for test in arm.tests]

    def _then(self, arm: Arm) -> tuple[str, str]:
        """The result with its rule's ID in a comment, and what more that comment should say."""
        result = self.result(arm.rule)
        if result.endswith(f"'{arm.rule.id}'"):  # the result is the ID
            return result, ""
        aside = self.predicates.dialect.comment(remark(self.program, arm))
        return f"{result}  -- {arm.rule.id}", aside


def _when(tests: Sequence[Pieces], then: str, indent: str) -> list[str]:
    """An arm on one line if it fits, else with a line for each test."""
    line = f"{indent}WHEN {' AND '.join(map(str, tests))} THEN {then}"
    if len(line) <= WIDTH:
        return [line]
    clauses = ["WHEN " + tests[0], *("  AND " + test for test in tests[1:])]
    clauses[-1] = Pieces.joined("THEN ", [clauses[-1], then])
    return [line for clause in clauses for line in clause.fill(indent=indent, hang="    ")]


def _with_aside(lines: list[str], aside: str, indent: str) -> list[str]:
    """An arm with more words in its comment if they fit, else with a comment above it."""
    if not aside:
        return lines
    line = f"{lines[0]}: {aside}"
    if len(lines) == 1 and len(line) <= WIDTH:
        return [line]
    return [f"{indent}-- {aside}", *lines]
