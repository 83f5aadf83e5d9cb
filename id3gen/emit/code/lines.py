"""The one walk over a program's arms. A language supplies only its `Syntax`."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from id3gen.model import Clause
from id3gen.model.grouping import Block, Chain


class Syntax(Protocol):
    """How a language writes the parts of a chain, each as whole lines."""

    @property
    def step(self) -> str:
        """One level of indentation."""

    def arm(self, arm: Clause, indent: str, *, first: bool) -> Sequence[str]:
        """An arm with tests."""

    def otherwise(self, arm: Clause, indent: str, *, first: bool) -> Sequence[str]:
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
        elif arm.conditions:
            yield from syntax.arm(arm, indent, first=first)
        else:
            yield from syntax.otherwise(arm, indent, first=first)
