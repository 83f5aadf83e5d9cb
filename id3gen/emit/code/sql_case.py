"""A program as one CASE expression."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from id3gen.emit.code.lines import chain_lines
from id3gen.emit.code.program import Program
from id3gen.engines.predicates import Predicates
from id3gen.model import Clause
from id3gen.model.grouping import Block
from id3gen.model.pieces import WIDTH, Pieces

STEP = "  "


@dataclass(frozen=True)
class SqlSyntax:
    program: Program
    predicates: Predicates
    results: Mapping[str, str]  # the literal that the expression gives for each rule, by its ID
    gives_ids: bool  # if not, a comment names each arm's rule
    step: str = STEP

    def case(self, indent: str) -> list[str]:
        """The whole expression. It is NULL for a cell that it cannot read as the model does."""
        chain = self.program.chain
        if len(chain) == 1 and isinstance(chain[0], Clause):  # CASE needs a WHEN
            return [f"{indent}-- {chain[0].rule.id}", indent + self.results[chain[0].rule.id]]
        lines = [f"{indent}CASE"]
        for test, reason in self.predicates.refusals():
            lines += _when([test], f"NULL  -- {reason}", indent + STEP)
        return [*lines, *chain_lines(chain, self, indent + STEP), f"{indent}END"]

    def arm(self, arm: Clause, indent: str, *, first: bool) -> list[str]:
        return _when(self._tests(arm), self._then(arm), indent)

    def otherwise(self, arm: Clause, indent: str, *, first: bool) -> list[str]:
        return [f"{indent}ELSE {self._then(arm)}"]

    def open_block(self, block: Block, indent: str, *, first: bool) -> list[str]:
        return _when(self._tests(block), "CASE", indent)

    def close_block(self, indent: str) -> list[str]:
        return [f"{indent}END"]

    def _tests(self, arm: Clause | Block) -> list[Pieces]:
        return [self.predicates.pieces(test) for test in arm.conditions]

    def _then(self, arm: Clause) -> str:
        """The result, with its rule's ID in a comment unless the result is that ID."""
        result = self.results[arm.rule.id]
        return result if self.gives_ids else f"{result}  -- {arm.rule.id}"


def _when(tests: Sequence[Pieces], then: str, indent: str) -> list[str]:
    """An arm on one line if it fits, else with a line for each test."""
    line = f"{indent}WHEN {' AND '.join(map(str, tests))} THEN {then}"
    if len(line) <= WIDTH:
        return [line]
    clauses = ["WHEN " + tests[0], *("  AND " + test for test in tests[1:])]
    clauses[-1] = Pieces.joined("THEN ", [clauses[-1], then])
    return [line for clause in clauses for line in clause.fill(indent=indent, hang="    ")]
