"""The learner's working tree: every split that was tried, and the ones now chosen."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from id3gen.counting.histograms import Histogram, Subset
from id3gen.model import Condition


@dataclass(eq=False)
class Candidate(Subset):
    """A part, with every split that has been tried on it. Two splits may share a descendant."""

    splits: list["Split"] = field(default_factory=list)
    chosen: "Split | None" = None
    cells: Histogram | None = None  # kept on large nodes, to subtract from and to try other splits
    # What the node would be as a leaf; see `prune.price`.
    rows: float = 0
    label: int = 0
    errors: float = 0
    information: float = 0
    classes: int = 0

    @property
    def branches(self) -> list[tuple[Condition, "Candidate"]]:
        return self.chosen.branches if self.chosen else []

    def leaves(self) -> Iterator["Candidate"]:
        """The leaves of the chosen tree."""
        stack = [self]
        while stack:
            node = stack.pop()
            if node.chosen:
                stack += [child for _, child in node.chosen.branches]
            else:
                yield node

    def explored(self) -> list["Candidate"]:
        """This node and all that have been tried below it, children before their parents."""
        nodes, level = [], [self]
        while level:
            nodes += level
            level = list({child: 0 for n in level for s in n.splits for _, child in s.branches})
        return nodes[::-1]

    def claim(self, split: "Split") -> list["Candidate"]:
        """A split's children, which from now on are reached through this node."""
        for condition, child in split.branches:
            child.parent, child.condition = self, condition
        return [child for _, child in split.branches]


@dataclass(eq=False)
class Split:
    column: int
    branches: list[tuple[Condition, Candidate]]
    charge: float  # bits to name it among its column's splits
    between: tuple[float, float] | None = None  # the values on either side of a cut
