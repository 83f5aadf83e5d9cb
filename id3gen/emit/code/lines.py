"""The one walk over a program's arms. A language supplies only its `Syntax`."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from id3gen.emit import words
from id3gen.emit.code.program import Arm, Block, Chain, Program
from id3gen.model import Column, Condition, Values

REMARK_VALUES = 4  # a comment names at most this many values of a column


class Syntax(Protocol):
    """How a language writes the parts of a chain, each as whole lines."""

    @property
    def step(self) -> str:
        """One level of indentation."""

    def arm(self, arm: Arm, indent: str, *, first: bool) -> Sequence[str]:
        """An arm with tests."""

    def otherwise(self, arm: Arm, indent: str, *, first: bool) -> Sequence[str]:
        """The arm that ends a chain."""

    def open_block(self, block: Block, indent: str, *, first: bool) -> Sequence[str]: ...

    def close_block(self, indent: str) -> Sequence[str]: ...


def chain_lines(chain: Chain, syntax: Syntax, indent: str) -> Iterator[str]:
    for position, arm in enumerate(chain):
        first = position == 0
        if isinstance(arm, Block):
            yield from syntax.open_block(arm, indent, first=first)
            yield from chain_lines(arm.chain, syntax, indent + syntax.step)
            yield from syntax.close_block(indent)
        elif arm.tests:
            yield from syntax.arm(arm, indent, first=first)
        else:
            yield from syntax.otherwise(arm, indent, first=first)


def remark(program: Program, arm: Arm) -> str:
    """What an arm tests only by exclusion, in words for a comment."""
    return " and ".join(_brief(test, program.inputs[test.column].column) for test in arm.implied)


def _brief(test: Condition, column: Column) -> str:
    if isinstance(test, Values) and len(test.values) > REMARK_VALUES:
        text = f"{words.named(test.column)} is any other value"
        return f"{text} (or missing)" if test.missing else text
    return words.describe(test, column, twins=())
