"""Which spellings are one value: those that look alike, unless the data tell them apart."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from math import log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from id3gen.model.cells import fold
from id3gen.sources.limits import NUMERIC_CLASSES

FEWEST_ROWS = 3  # a spelling seen once or twice is a slip of the hand
MARGIN = 6  # three rows against three, with no outcome in common, just clear it
_TRAILING_ZERO = re.compile(r"\d+\.\d*[1-9]0+")


def differ(counts: NDArray[Any], tries: int = 1) -> bool:
    """Whether two rows of counts differ by more than chance, in the best of some tries.

    The G statistic must exceed the BIC charge for the extra parameters by a margin.
    """
    counts = counts[:, counts.any(axis=0)]
    if counts.sum(axis=1).min() < FEWEST_ROWS:
        return False
    total, seen = counts.sum(), counts > 0
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / total
    g = 2 * (counts[seen] * np.log(counts[seen] / expected[seen])).sum()
    return bool(g > (counts.shape[1] - 1) * log(total) + 2 * log(tries) + MARGIN)


def separated(columns: Iterable[tuple[NDArray[Any], bool]], tries: int) -> bool:
    """Whether any column tells two sets of rows apart, given its counts and if it is numbers."""
    for counts, ordered in columns:
        views = [counts]
        if ordered:  # numbers are compared in halves, and in finer bands
            views = [_in_bands(counts, bands) for bands in (2, 6)]
        if any(differ(view, tries) for view in views):
            return True
    return False


def _in_bands(counts: NDArray[Any], bands: int) -> NDArray[Any]:
    """Merge the counts of ascending values into bands that hold about equally many rows."""
    running = counts.sum(axis=0).cumsum()
    ranks = np.arange(bands) * running[-1] // bands
    return np.add.reduceat(counts, np.unique(running.searchsorted(ranks, "right")), axis=1)


def version_pairs(texts: Collection[str]) -> list[tuple[str, str]]:
    """Among few texts, the pairs that are one number but would be two versions.

    >>> version_pairs(["1", "1.0", "1.1", "1.10", "1.20"])
    [('1.1', '1.10')]
    """
    if len(texts) > NUMERIC_CLASSES:
        return []
    longer = filter(_TRAILING_ZERO.fullmatch, texts)
    return [(text.rstrip("0"), text) for text in longer if text.rstrip("0") in texts]


def group_spellings(
    counts: Mapping[str, int], apart: Callable[[str, str], bool]
) -> dict[str, list[str]]:
    """Each value, shown in its commonest spelling, with all the spellings that mean it."""
    alike: dict[str, list[list[str]]] = {}
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        groups = alike.setdefault(fold(text), [])
        home = next((group for group in groups if not apart(group[0], text)), None)
        if home is None:
            groups.append([text])
        else:
            home.append(text)
    values = {}
    for key, groups in alike.items():
        for group in groups:
            shown = group[0].strip().strip("\0")
            if len(groups) > 1:
                shown = group[0]  # spaces may be all that tells them apart
            elif key in ("0", "1"):
                shown = key
            values[shown] = sorted(group)
    return dict(sorted(values.items()))
