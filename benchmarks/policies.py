"""Random decision policies, and tables that log their decisions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

CUTS = range(100, 1000, 50)  # numbers run from 0 to 1,000, in hundredths


@dataclass(frozen=True)
class Shape:
    """The kind of policy and table to make. The seed fixes the policy."""

    categories: int = 10
    numbers: int = 10
    most_values: int = 12
    labels: int = 3
    leaves: int = 30
    noise: float = 0.1  # the share of rows whose label is drawn at random
    missing: float = 0.0  # the share of cells that are emptied once the label is decided
    seed: int = 0


@dataclass(frozen=True)
class Question:
    """Rows with one of `values`, or with a number up to `cut`, go to `yes`."""

    column: str
    values: tuple[int, ...] | None
    cut: int | None
    yes: "Question | int"
    no: "Question | int"


class Policy:
    """A random tree with round cuts, which asks about a column at most once on a path.

    A smaller tree may give the same decisions, so `leaves` is the most rules that it needs.
    """

    def __init__(self, shape):
        self.shape = shape
        self._random = np.random.default_rng(shape.seed)
        sizes = self._random.integers(2, shape.most_values + 1, shape.categories)
        self.sizes = {f"category{i}": int(size) for i, size in enumerate(sizes)}
        self.numbers = [f"number{i}" for i in range(shape.numbers)]
        self.root = self._subtree(shape.leaves, [*self.sizes, *self.numbers])

    def log(self, rows, sample=0):
        """A table of decisions, with the label last. Each `sample` has rows of its own."""
        shape, random = self.shape, np.random.default_rng([self.shape.seed, 1 + sample])
        cells = {name: random.integers(size, size=rows) for name, size in self.sizes.items()}
        cells |= {name: random.integers(100_000, size=rows) / 100 for name in self.numbers}
        labels = np.empty(rows, int)
        _decide(self.root, cells, np.arange(rows), labels)
        noisy = random.random(rows) < shape.noise
        labels[noisy] = random.integers(shape.labels, size=noisy.sum())

        for name, size in self.sizes.items():
            cells[name] = _named(cells[name], size, prefix="v")
        table = pd.DataFrame(cells)
        if shape.missing:
            table = table.mask(random.random(table.shape) < shape.missing)
        return table.assign(label=_named(labels, shape.labels, prefix="label"))

    def _subtree(self, leaves, columns):
        if leaves == 1:
            return int(self._random.integers(self.shape.labels))
        column = str(self._random.choice(columns))
        rest = [name for name in columns if name != column]
        on_yes = 1 + int(self._random.binomial(leaves - 2, 0.5))
        yes, no = self._subtree(on_yes, rest), self._subtree(leaves - on_yes, rest)
        if leaves == 2 and yes == no:  # the question would decide nothing
            no = (yes + 1) % self.shape.labels
        if column in self.numbers:
            return Question(column, None, int(self._random.choice(CUTS)), yes, no)
        size = self.sizes[column]
        values = self._random.choice(size, self._random.integers(1, size), replace=False)
        return Question(column, tuple(values.tolist()), None, yes, no)


def _decide(node, cells, rows, labels):
    if isinstance(node, int):
        labels[rows] = node
        return
    column = cells[node.column][rows]
    holds = column <= node.cut if node.values is None else np.isin(column, node.values)
    _decide(node.yes, cells, rows[holds], labels)
    _decide(node.no, cells, rows[~holds], labels)


def _named(codes, size, prefix):
    return pd.Categorical.from_codes(codes, [f"{prefix}{code}" for code in range(size)])
