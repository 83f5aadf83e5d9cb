"""Growing a tree greedily, level by level, with one request for histograms at each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import inf, log2, sqrt

from id3gen.learn import tuning
from id3gen.learn.branches import Choice, partitions
from id3gen.learn.candidates import Branch, Candidate, Split, evaluate_as_leaves
from id3gen.learn.problem import Problem
from id3gen.learn.splitter import Splitter
from id3gen.model import Condition

Place = tuple[int, frozenset[Condition]]  # a node's depth and region


@dataclass
class _Size:
    rules: int = 1  # the leaves of all the splits that have been tried


@dataclass(frozen=True)
class Grower:
    """Adds splits to one working tree. Later stages grow more of it, with a changed copy."""

    problem: Problem
    by_gain_ratio: bool
    noise: float = 0  # the errors that a split mends by chance, once pruning has measured them
    needs_evidence: bool = True  # whether a large node is split only where that saves bits
    # A place that two paths reach is one node, and is grown once. Copies share this.
    large_nodes: dict[Place, Candidate] = field(default_factory=dict)
    size: _Size = field(default_factory=_Size)  # they share this too

    def grow(self, nodes: list[Candidate]) -> None:
        """Split each node on its best column that is still untried, and so on down.

        A node with too few errors to pay for a split, at the cost that pruning would now set,
        waits. That cost falls as the tree grows, but on a noisy table most never get a turn.
        """
        errors, leaves = sum(node.errors for node in nodes), len(nodes)
        frontier = self._splittable(nodes)
        while frontier:
            noise = max(self.noise, sqrt(max(errors, 0) / (leaves + tuning.PRIOR_LEAVES)))
            too_few = -inf if self.problem.exact_fit else tuning.SPLIT_DEVIATIONS * noise
            ready = [node for node in frontier if node.errors > too_few]
            waiting = [node for node in frontier if node.errors <= too_few]
            if not ready:
                return
            choices = self._choose(ready)
            frontier = waiting + self._splittable(self.add_splits(choices))
            for choice in choices:
                mended = _errors_mended(choice.node)
                errors -= mended
                if mended > noise or self._parts_many_labels(choice.node):
                    leaves += 1

    def split_all(self, nodes: list[Candidate]) -> bool:
        """Split each node once, however few its errors. If one cannot be, split none."""
        choices = self._choose([node for node in nodes if self._within_limits(node)])
        if len(choices) < len(nodes):
            return False
        self.add_splits(choices)
        return True

    def add_splits(self, choices: Sequence[Choice]) -> list[Candidate]:
        """Add each choice to its node's splits, and return the nodes that are new."""
        self.size.rules += sum(choice.branches(self.problem) - 1 for choice in choices)
        self.problem.check_rules(self.size.rules)
        new_nodes = []
        for choice, partition in zip(choices, partitions(choices, self.problem), strict=True):
            branches: list[Branch] = []
            for condition, counts in partition.branches:
                child = choice.node.child(condition, counts)
                shared = self._shared(child)
                if shared is child:
                    new_nodes.append(child)
                branches.append((condition, shared))
            split = Split(choice.column, branches, choice.penalty, partition.neighbours)
            choice.node.splits.append(split)
        evaluate_as_leaves(new_nodes, self.problem)
        return new_nodes

    def _choose(self, nodes: list[Candidate]) -> list[Choice]:
        return Splitter(self.problem, self.by_gain_ratio, self.needs_evidence).choose(nodes)

    def _parts_many_labels(self, node: Candidate) -> bool:
        """Whether the latest split of a node with no common label saves bits.

        Such a split is real however few errors it mends: each side has only one answer.
        """
        if node.errors <= tuning.MANY_LABELS_ERRORS * node.rows:
            return False
        split = node.splits[-1]
        column_bits = log2(len(self.problem.source.schema.columns))
        return node.gain(split) - split.penalty - column_bits > node.parameters

    def _shared(self, node: Candidate) -> Candidate:
        """The node that is already at this one's place, or else this one."""
        if node.rows < self.problem.large_node_rows:
            return node
        return self.large_nodes.setdefault((node.depth, frozenset(node.region.values())), node)

    def _splittable(self, nodes: Iterable[Candidate]) -> list[Candidate]:
        if self.problem.exact_fit:
            mixed = [node for node in nodes if node.parameters > 0]
        else:
            mixed = [node for node in nodes if node.errors > tuning.SPLIT_ERRORS]
        return [node for node in mixed if self._within_limits(node)]

    def _within_limits(self, node: Candidate) -> bool:
        options = self.problem.options
        if not self.problem.source.schema.columns:
            return False
        return node.depth != options.max_depth and node.rows >= 2 * options.min_leaf


def _errors_mended(node: Candidate) -> float:
    """By the node's latest split."""
    return node.errors - sum(child.errors for child in node.splits[-1].children)
