"""Telling an exact table, such as a lookup or a rate card, from a noisy one.

Growing and pruning take a few wrong rows in a leaf for noise. The rival view is that there is no
noise, and that every row belongs in a leaf of its own label. The view that describes the labels
in fewer bits wins.
"""

from copy import copy
from dataclasses import dataclass, field, replace
from math import inf, prod

from id3gen.counting.histograms import HistogramLayout
from id3gen.learn import tuning
from id3gen.learn.candidates import Candidate, Split
from id3gen.learn.grow import Grower
from id3gen.learn.prune import BitCosts, chosen_cost
from id3gen.schema.weights import WEIGHT_STEP


def fit_exactly(root: Candidate, grower: Grower, bits: BitCosts, noise_bits: float) -> bool:
    """Choose a tree with no wrong rows, if one beats the chosen tree and `noise_bits`; say if so.

    Otherwise the chosen tree stays. The attempt starts with one node at a time and widens as
    leaves come out pure, so a noisy table ends it early.
    """
    source = grower.problem.source
    rows = round(source.schema.rows * root.rows / source.totals.sum())  # whatever they weigh
    tree = _ExactTree(bits, source.layout)
    tree.extend([root])
    if not tree.may_hide_grid(rows) and any(node.no_split_found for node in tree.mixed):
        return False
    grower = replace(_for_light_rows(grower), needs_evidence=not tree.may_hide_grid(rows))
    if not tree.is_full_grid(rows):
        most_bits = min(noise_bits, chosen_cost(root, bits))
    elif 2 * (root.parameters + 1) > rows:
        most_bits = inf  # most cells have a label of their own, so none says anything of another
    else:
        most_bits = noise_bits
    while tree.fewest_bits() < most_bits:
        if not tree.mixed:
            for node, split in tree.splits.items():
                node.chosen = split
            return True
        nodes = tree.take_mixed(tree.pure_leaves + 1)
        if not grower.split_all(nodes):
            return False
        tree.extend(nodes)
    return False


def _for_light_rows(grower: Grower) -> Grower:
    """Unless the user set a limit, a leaf may be one row, however little that weighs."""
    options = copy(grower.problem.options)
    if options.min_leaf == 1:
        options.min_leaf = WEIGHT_STEP  # type: ignore[assignment]
    return replace(grower, problem=replace(grower.problem, options=options))


@dataclass
class _ExactTree:
    """A tree on its way to having only pure leaves."""

    bits: BitCosts
    layout: HistogramLayout
    splits: dict[Candidate, Split] = field(default_factory=dict)
    mixed: list[Candidate] = field(default_factory=list)  # the leaves that are still to be split
    pure_leaves: int = 0
    split_bits: float = 0
    columns: set[int] = field(default_factory=set)  # that its splits test

    def extend(self, nodes: list[Candidate]) -> None:
        """Add some nodes, and below them the splits that were chosen or else tried first."""
        stack = list(nodes)
        while stack:
            node = stack.pop()
            if node.parameters <= 0:
                self.pure_leaves += 1
            elif node.splits:
                split = self.splits[node] = node.chosen or node.splits[0]
                self.split_bits += self.bits.split(split)
                self.columns.add(split.column)
                stack += node.reparent_children(split)
            else:
                self.mixed.append(node)

    def take_mixed(self, count: int) -> list[Candidate]:
        """Remove and return the latest mixed leaves."""
        self.mixed, taken = self.mixed[:-count], self.mixed[-count:]
        return taken

    def fewest_bits(self) -> float:
        """The least that the finished tree can take, written as a tree or as a grid of labels."""
        bits = self.bits
        splits_to_come = sum(node.parameters for node in self.mixed)
        leaves = self.pure_leaves + len(self.mixed) + splits_to_come
        as_tree = self.split_bits + splits_to_come * bits.column_bits + leaves * bits.label_bits
        as_grid = len(self.columns) * bits.column_bits + self._grid_cells() * bits.label_bits
        return min(as_tree, as_grid)

    def is_full_grid(self, rows: float) -> bool:
        """Whether there is a row for each combination of several columns, as in a rate card.

        Such a table is no sample: the rows to come are its own rows again.
        """
        return len(self.columns) > 1 and self._grid_cells() == rows

    def may_hide_grid(self, rows: float) -> bool:
        """Whether the grid's cells have too few rows each for any one split to show evidence."""
        return 1 < rows / self._grid_cells() < tuning.THIN_GRID_ROWS

    def _grid_cells(self) -> float:
        """The combinations of values in the columns that are tested."""
        return prod(self._values(column) for column in sorted(self.columns))

    def _values(self, column: int) -> float:
        bins, cells = self.layout.bins[column], float(self.layout.sizes[column])
        if bins and not bins.exact:
            return inf
        return cells if self.layout.columns[column].has_missing else cells - 1
