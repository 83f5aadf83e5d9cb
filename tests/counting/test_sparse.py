"""Sparse counts against the dense array that they stand for."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from id3gen.counting.histograms import histogram_of, side_by_side

LABELS, KEYS = 50, 20


def both_forms(seed):
    random = np.random.default_rng(seed)
    keys, labels = np.arange(200) % KEYS, random.integers(0, LABELS, 200)
    weights = random.integers(1, 4, 200).astype(float)
    dense = np.zeros((LABELS, KEYS))
    np.add.at(dense, (labels, keys), weights)
    return histogram_of(keys, labels, weights, LABELS), dense


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "operation",
    [
        lambda counts: counts.copy(),
        lambda counts: counts[:, 3:11],
        lambda counts: counts[:, np.arange(KEYS) % 3 == 1],
        lambda counts: counts[:, np.zeros(KEYS, bool)].sum(axis=0),
        lambda counts: counts @ (np.arange(KEYS) % 2 == 0),
        lambda counts: counts * np.arange(1.0, LABELS + 1)[:, None],
        lambda counts: counts.sum(axis=0),
        lambda counts: counts.max(axis=0),
        lambda counts: counts.argmax(axis=0),
    ],
)
def test_an_operation_gives_what_it_gives_on_an_array(seed, operation):
    histogram, dense = both_forms(seed)
    assert len(histogram.classes.count) == np.count_nonzero(dense)
    assert_array_equal(np.asarray(operation(histogram.classes)), operation(dense))


def test_histograms_are_joined_and_labels_picked():
    (one, dense), (other, other_dense) = both_forms(0), both_forms(1)
    joined = side_by_side([one, other], KEYS)
    assert_array_equal(joined.keys, np.arange(2 * KEYS))
    assert_array_equal(np.asarray(joined.classes), np.hstack([dense, other_dense]))
    assert_array_equal(one.of_labels([7, 2]), dense[[7, 2]])
