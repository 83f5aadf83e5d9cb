"""The vectorised split search against plain loops over the rows of random small tables."""

from itertools import combinations
from math import inf

import numpy as np
import pytest
from support import reference_search as reference

from id3gen.counting.histograms import Bins, Histogram, HistogramLayout
from id3gen.learn.criteria import Entropy
from id3gen.learn.search import best_splits
from id3gen.model import Column
from id3gen.options import LearnOptions

NUMBERS = [float(number) for number in range(12)]
CATEGORIES = list("abcdef")
SEEDS = range(40)


class Batch:
    """Random rows for a few nodes and columns, searched all at once."""

    def __init__(self, seed, **options):
        self.random = np.random.default_rng(seed)
        self.labels = 2 + seed % 3
        self.options = LearnOptions(min_leaf=int(self.random.choice([1, 1, 4])), **options)
        self.kinds = self.random.choice(["number", "category"], 5).tolist()
        self.values = [[*(NUMBERS if k == "number" else CATEGORIES), None] for k in self.kinds]
        self.layout = self._layout()
        self.rows = [self._node(size) for size in self.random.choice([1, 6, 25, 80], 4)]
        self.found = best_splits(self._histogram(), self.layout, Entropy(), self.options)

    def _layout(self):
        columns, bins = [], []
        for i, kind in enumerate(self.kinds):
            if kind == "number":
                columns.append(Column(f"x{i}", kind))
                bins.append(Bins(np.array(NUMBERS), NUMBERS[0], exact=True))
            else:
                columns.append(Column(f"c{i}", kind, values=tuple(CATEGORIES)))
                bins.append(None)
        return HistogramLayout(columns, bins)

    def _node(self, size):
        """For each column, (value, label) pairs in which the value partly follows the label."""
        random = self.random
        labels = random.integers(0, self.labels, size)
        columns = []
        for values in self.values:
            present = random.permutation(len(values))[: random.integers(1, len(values) + 1)]
            follows = random.random(size) < random.random()
            picks = np.where(follows, labels, random.integers(0, len(present), size))
            cells = [values[code] for code in present[picks % len(present)]]
            columns.append(list(zip(cells, labels.tolist(), strict=True)))
        return columns

    def _histogram(self):
        counts = np.zeros((self.labels, len(self.rows) * self.layout.width))
        for node, columns in enumerate(self.rows):
            for column, rows in enumerate(columns):
                first = node * self.layout.width + self.layout.first[column]
                for value, label in rows:
                    counts[label, first + self.values[column].index(value)] += 1
        keys = np.flatnonzero(counts.any(axis=0))
        return Histogram(keys, counts.take(keys, axis=1))

    def segments(self, kind):
        """The place and the rows of each node and column of one kind."""
        for node, columns in enumerate(self.rows):
            for column, rows in enumerate(columns):
                if self.kinds[column] == kind:
                    yield (node, column), rows

    def left(self, place):
        histogram, goes_left = self.found.sides(*place)
        codes = histogram.keys[goes_left] - self.layout.first[place[1]]
        return frozenset(self.values[place[1]][code] for code in codes)

    def assert_figures(self, place, gain, penalty, branches):
        found = self.found
        figures = found.gain[place], found.penalty[place], found.split_information[place]
        expected = gain, penalty, reference.split_information(branches)
        assert figures == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("classic", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_every_cut_is_tried(seed, classic):
    batch = Batch(seed, classic=classic)
    for place, rows in batch.segments("number"):
        tried = reference.cuts(rows, NUMBERS, batch.options.min_leaf)
        if not tried:
            assert batch.found.gain[place] == -inf
            continue
        best, left = reference.first_best(tried, classic), batch.left(place)
        made = [best] if classic else reference.median_plausible_cuts(rows, tried)
        assert left in [trial.left for trial in made]
        batch.assert_figures(place, best.gain, best.penalty, reference.sides(rows, left))


@pytest.mark.parametrize("classic", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_every_prefix_and_every_lone_value_is_tried(seed, classic):
    batch = Batch(seed, classic=classic, splits="binary")
    for place, rows in batch.segments("category"):
        tried = reference.groups(rows, batch.options.min_leaf)
        if not tried:
            assert batch.found.gain[place] == -inf
            continue
        best = reference.first_best(tried, classic)
        assert batch.left(place) == best.left
        batch.assert_figures(place, best.gain, best.penalty, reference.sides(rows, best.left))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_multiway_split_has_a_branch_for_each_value(seed):
    batch = Batch(seed, splits="multiway")
    for place, rows in batch.segments("category"):
        branches = [reference.sides(rows, {value})[0] for value in dict(rows)]
        if len(branches) == 1 or min(map(len, branches)) < batch.options.min_leaf:
            assert batch.found.gain[place] == -inf
            continue
        rates = (len(branches) - 1) * (len({label for _, label in rows}) - 1)
        batch.assert_figures(place, reference.gain(branches), rates, branches)


@pytest.mark.parametrize("seed", SEEDS)
def test_two_labels_and_equally_common_values_give_the_best_of_all_groups(seed):
    """Breiman's theorem, which checks the order of the values without repeating it."""
    positives = np.random.default_rng(seed).integers(0, 11, len(CATEGORIES))
    rows = [(v, i < n) for v, n in zip(CATEGORIES, positives, strict=True) for i in range(10)]
    lefts = [left for size in (1, 2, 3) for left in combinations(CATEGORIES, size)]
    highest = max(reference.gain(reference.sides(rows, left)) for left in lefts)

    layout = HistogramLayout([Column("c", "category", values=tuple(CATEGORIES))], [None])
    counts = Histogram(np.arange(len(CATEGORIES)), np.array([10 - positives, positives], float))
    found = best_splits(counts, layout, Entropy(), LearnOptions(classic=True, splits="binary"))
    assert found.gain[0, 0] == pytest.approx(highest)
