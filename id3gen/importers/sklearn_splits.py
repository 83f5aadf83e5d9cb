"""Each split of a scikit-learn tree as two conditions on an original column."""

from collections.abc import Mapping, Sequence
from math import inf, nan, nextafter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from id3gen.errors import Id3genError
from id3gen.importers.sklearn_pipeline import FittedSteps
from id3gen.model import Column, Condition, Interval, Values
from id3gen.model.cells import text_of

Sides = tuple[Condition, Condition]  # what goes left, and what goes right

PLACEHOLDERS = ("missing", "missing_value")  # the usual fill_value, and the default one
FARTHEST = 1e200  # cuts are sought up to here, which leaves a scaler room to multiply


def read_splits(
    fitted: FittedSteps, names: Sequence[str]
) -> tuple[dict[str, Column], dict[int, Sides]]:
    """The tested columns, and the two sides of each node that splits."""
    tree = fitted.classifier.tree_
    splits: dict[int, list[int]] = {}
    for node in np.flatnonzero(tree.children_left >= 0).tolist():
        splits.setdefault(fitted.features[tree.feature[node]].column, []).append(node)
    cuts = _cuts(fitted, {at: nodes for at, nodes in splits.items() if at not in fitted.categories})
    columns: dict[str, Column] = {}
    sides: dict[int, Sides] = {}
    for at, nodes in sorted(splits.items()):
        name, markers = names[at], _missing_cells(fitted, at)
        missing = _missing_sides(fitted, at, name, nodes, markers)
        spellings = tuple(filter(None, (text_of(cell) for cell in markers if not pd.isna(cell))))
        if at in fitted.categories:
            spellings += _placeholders(fitted, at, nodes, missing)
            known = _known(fitted, at, name, spellings)
            pairs = _category_sides(fitted, at, name, nodes, known, missing)
            sides |= dict(zip(nodes, pairs, strict=True))
        else:
            known = {}
            sides |= {n: _ranges(name, cuts[n], way) for n, way in zip(nodes, missing, strict=True)}
        columns[name] = Column(
            name,
            "category" if at in fitted.categories else "number",
            tuple(sorted(known)),
            missing=spellings,
            has_missing=missing[0] is not None,
        )
    return columns, sides


def _goes_left(tree: Any, nodes: Sequence[int], values: NDArray[Any]) -> NDArray[np.bool_]:
    """`values` holds the feature of each node, in its last dimension."""
    missing_left = tree.missing_go_to_left[nodes].astype(bool)
    return np.asarray(np.where(np.isnan(values), missing_left, values <= tree.threshold[nodes]))


def _route(fitted: FittedSteps, at: int, nodes: list[int], cells: list[Any]) -> NDArray[np.bool_]:
    """For each cell of a column and each node, whether the cell goes left."""
    tree = fitted.classifier.tree_
    return _goes_left(tree, nodes, fitted.encode({at: cells})[:, tree.feature[nodes]])


def _missing_cells(fitted: FittedSteps, at: int) -> list[Any]:
    """The cells that stood for a missing value in training, as far as the steps tell."""
    cells = [cell for f in fitted.features if f.column == at for cell in f.imputed]
    cells += [cell for cell in fitted.categories.get(at, ()) if pd.isna(cell) or cell == ""]
    # An imputer of pandas' NA takes NaN too, which fits in a column of any type.
    cells = [nan if cell is pd.NA else cell for cell in cells]
    return list({str(cell): cell for cell in cells}.values()) or [nan]


def _missing_sides(
    fitted: FittedSteps, at: int, name: str, nodes: list[int], markers: list[Any]
) -> Sequence[bool | None]:
    """For each node, whether a missing value goes left; None if scikit-learn refuses one."""
    ways = [_route(fitted, at, nodes, [c])[0].tolist() for c in markers if fitted.accepts(at, c)]
    if any(way != ways[0] for way in ways):
        raise Id3genError(
            f"In column {name!r} the tree tells apart {' and '.join(map(repr, markers))}, which "
            "are all missing values to id3gen. Replace them with NaN, and fit again."
        )
    return ways[0] if ways else [None] * len(nodes)


def _placeholders(
    fitted: FittedSteps, at: int, nodes: list[int], missing: Sequence[bool | None]
) -> tuple[str, ...]:
    """The categories that are only an imputer's word for a missing value, and go where one goes."""
    words = [cell for cell in fitted.categories[at] if str(cell).lower() in PLACEHOLDERS]
    return tuple(str(w) for w in words if _route(fitted, at, nodes, [w])[0].tolist() == missing)


def _known(fitted: FittedSteps, at: int, name: str, missing: tuple[str, ...]) -> dict[str, Any]:
    """An encoded column's categories, by their text."""
    own = [feature for feature in fitted.features if feature.column == at]
    if any(feature.form in ("original", "scaled") for feature in own):
        raise Id3genError(
            f"Column {name!r} is used both as a category and as a number. "
            "Give one of the two a copy of the column, and fit again."
        )
    cells = [cell for f in own if f.categories is not None for cell in f.categories]
    cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in cells]
    if fitted.categories[at].dtype.kind in "mM" or not all(
        isinstance(cell, str | int | float) or pd.isna(cell) for cell in cells
    ):
        raise Id3genError(f"The categories of {name!r} are not text or numbers. Make them text.")
    known = {text_of(cell): cell for cell in cells if not pd.isna(cell)}
    return {text: cell for text, cell in known.items() if text not in ("", *missing)}


def _category_sides(
    fitted: FittedSteps,
    at: int,
    name: str,
    nodes: list[int],
    known: Mapping[str, Any],
    missing: Sequence[bool | None],
) -> list[Sides]:
    cells = [*known.values(), *fitted.categories[at], *_missing_cells(fitted, at)]
    seen = [cell for cell in cells if not pd.isna(cell)]
    if all(isinstance(cell, str) for cell in seen):
        unseen = max(seen, key=len, default="") + "+"
    else:
        unseen = 2 * max(abs(cell) for cell in seen if not isinstance(cell, str)) + 2
    new = [None] * len(nodes)
    if fitted.accepts(at, unseen):
        new = _route(fitted, at, nodes, [unseen])[0].tolist()
    texts, routes = np.array(list(known), object), _route(fitted, at, nodes, list(known.values()))
    return [
        (
            Values(name, frozenset(texts[left]), missing_left is True, new_left is True),
            Values(name, frozenset(texts[~left]), missing_left is False, new_left is False),
        )
        for left, missing_left, new_left in zip(routes.T, missing, new, strict=True)
    ]


def _cuts(fitted: FittedSteps, splits: Mapping[int, list[int]]) -> dict[int, float]:
    """For each node, the greatest double that goes left, or an infinity if all go one way.

    All are found at once, by bisection over the doubles in order: 64 calls of the steps.
    """
    if not splits:
        return {}
    tree = fitted.classifier.tree_
    nodes = [node for own in splits.values() for node in own]
    rows = [row for own in splits.values() for row in range(len(own))]
    ends = np.cumsum([len(own) for own in splits.values()])
    markers = {at: [c for c in _missing_cells(fitted, at) if not pd.isna(c)] for at in splits}
    farthest = np.float64(FARTHEST).view(np.int64)
    low, high = np.full(len(nodes), -farthest), np.full(len(nodes), farthest)
    for _ in range(64):
        middle = (low >> 1) + (high >> 1) + (low & high & 1)  # their sum would overflow
        probes = zip(splits, np.split(_doubles(middle), ends[:-1]), strict=True)
        # A number that marks a missing value is out of order, so its neighbour stands in for it.
        cells = {
            at: np.where(np.isin(x, markers[at]), np.nextafter(x, inf), x).tolist()
            for at, x in probes
        }
        left = _goes_left(tree, nodes, fitted.encode(cells)[rows, tree.feature[nodes]])
        low, high = np.where(left, middle, low), np.where(left, high, middle)
    cuts = np.select([low == -farthest, high == farthest], [-inf, inf], _doubles(low))
    return dict(zip(nodes, cuts.tolist(), strict=True))


def _doubles(places: NDArray[np.int64]) -> NDArray[np.float64]:
    """The doubles that lie so many steps from zero."""
    return np.asarray(np.copysign(np.abs(places).view(np.float64), places))


def _ranges(name: str, cut: float, missing_left: bool | None) -> Sides:
    left, right = missing_left is True, missing_left is False
    if cut == inf:
        return Interval(name, missing=left), Interval.only_missing(name, right)
    if cut == -inf:
        return Interval.only_missing(name, left), Interval(name, missing=right)
    # `<= cut` and `< above` hold for the same doubles, and one may take fewer digits.
    shortest = min(cut, nextafter(cut, inf), key=lambda number: len(repr(number)))
    return (
        Interval(name, high=shortest, high_closed=shortest == cut, missing=left),
        Interval(name, low=shortest, low_closed=shortest != cut, missing=right),
    )
