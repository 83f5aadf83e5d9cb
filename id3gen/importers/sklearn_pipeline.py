"""The steps before a scikit-learn tree: which column each feature comes from, and what it becomes.

Every supported step works column by column. So no step's arithmetic is restated here: cells are
put through the fitted steps themselves.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline

from id3gen.errors import Id3genError

ENCODERS = (preprocessing.OneHotEncoder, preprocessing.OrdinalEncoder)
# Each of these keeps the order of numbers, so a cut after it is one cut before it.
SCALERS = (
    preprocessing.StandardScaler,
    preprocessing.MinMaxScaler,
    preprocessing.RobustScaler,
    preprocessing.MaxAbsScaler,
)


@dataclass(frozen=True)
class Feature:
    """One output of the steps so far."""

    column: int  # of the original table
    form: str = "original"  # or "scaled", "encoded" or "indicator"
    categories: NDArray[Any] | None = None  # of the first encoder that it met
    imputed: tuple[Any, ...] = ()  # the original cells that an imputer replaces


def steps_of(fitted: Any) -> list[Any]:
    """The steps that do something, with nested pipelines laid end to end."""
    if isinstance(fitted, Pipeline):
        return [inner for _, step in fitted.steps for inner in steps_of(step)]
    is_identity = type(fitted) is preprocessing.FunctionTransformer and fitted.func is None
    if fitted is None or is_identity or (isinstance(fitted, str) and fitted == "passthrough"):
        return []
    return [fitted]


def trace(steps: Sequence[Any], features: list[Feature]) -> list[Feature]:
    """The features that some steps make of those given. An unsupported step is refused."""
    for step in steps:
        kind = type(step)  # a subclass could do anything
        if kind is ColumnTransformer:
            features = _side_by_side(step, features)
        elif kind is SimpleImputer:
            features = _imputed(step, features)
        elif kind in ENCODERS:
            features = _encoded(step, features)
        elif kind in SCALERS:
            features = [replace(f, form="scaled") if f.form == "original" else f for f in features]
        else:
            known = ", ".join(each.__name__ for each in (*ENCODERS, SimpleImputer, *SCALERS))
            raise Id3genError(
                f"The step {kind.__name__} cannot be put in terms of the original columns. Apply "
                f"it to the table before fitting, or use only ColumnTransformer, {known}."
            )
    return features


def _side_by_side(step: Any, features: list[Feature]) -> list[Feature]:
    if step.transformer_weights:
        raise Id3genError("transformer_weights is not supported. A tree gains nothing from it.")
    made = []
    for name, branch, _ in step.transformers_:
        # Only this private table has names, slices, masks and selectors resolved to positions.
        taken = [features[at] for at in step._transformer_to_input_indices[name]]
        if taken and branch != "drop":
            made += trace(steps_of(branch), taken)
    return made


def _imputed(step: Any, features: list[Feature]) -> list[Feature]:
    marker = step.missing_values
    if not pd.isna(marker) and any(feature.form == "scaled" for feature in features):
        raise Id3genError(f"Put SimpleImputer(missing_values={marker!r}) before the scaler.")
    features = [
        replace(f, imputed=(*f.imputed, marker)) if f.form in ("original", "scaled") else f
        for f in features
    ]
    # A column that held no value in training has nothing to be filled with, and is dropped.
    kept = [f for f, fill in zip(features, step.statistics_, strict=True) if fill == fill]
    flagged = step.indicator_.features_ if step.add_indicator else ()
    return kept + [replace(features[at], form="indicator") for at in flagged]


def _encoded(step: Any, features: list[Feature]) -> list[Feature]:
    made = []
    for at, (feature, categories) in enumerate(zip(features, step.categories_, strict=True)):
        if feature.form == "scaled":
            raise Id3genError(f"{type(step).__name__} follows a scaler. Leave that scaler out.")
        if feature.form == "original":
            feature = replace(feature, form="encoded", categories=categories)
        made += [feature] * _width(step, at)
    return made


def _width(encoder: Any, at: int) -> int:
    """How many features an encoder makes of one."""
    if type(encoder) is preprocessing.OrdinalEncoder:
        return 1
    width = len(encoder.categories_[at])
    infrequent = getattr(encoder, "infrequent_categories_", None)
    if infrequent and infrequent[at] is not None:
        width -= len(infrequent[at]) - 1
    if encoder.drop_idx_ is not None and encoder.drop_idx_[at] is not None:
        width -= 1
    return width


@dataclass(frozen=True)
class FittedSteps:
    """The steps, and the classifier that follows them."""

    steps: Sequence[Any]
    classifier: Any

    @property
    def first(self) -> Any:
        return self.steps[0] if self.steps else self.classifier

    @cached_property
    def features(self) -> list[Feature]:
        return trace(self.steps, [Feature(at) for at in range(self.first.n_features_in_)])

    @cached_property
    def categories(self) -> dict[int, NDArray[Any]]:
        """Those of each encoded column."""
        return {f.column: f.categories for f in self.features if f.categories is not None}

    def transform(self, cells: Mapping[int, Sequence[Any]]) -> Any:
        """What the steps make of cells in some columns. Ordinary values fill the other places."""
        rows = max(map(len, cells.values()))
        table: dict[int, Any] = {}
        for column in range(self.first.n_features_in_):
            known = self.categories.get(column, np.zeros(1))
            given = list(cells.get(column, ()))
            filled = given + [known[0]] * (rows - len(given))
            is_numeric = known.dtype.kind in "biuf"
            table[column] = np.array(filled) if is_numeric else pd.Series(filled, dtype=object)
        frame = pd.DataFrame(table)
        names = getattr(self.first, "feature_names_in_", None)
        data = frame.to_numpy() if names is None else frame.set_axis(names, axis="columns")
        for step in self.steps:
            data = step.transform(data)
        return data

    def encode(self, cells: Mapping[int, Sequence[Any]]) -> NDArray[np.float64]:
        """The features as the tree compares them: rounded to float32, against a double."""
        data = self.transform(cells)
        dense = data.toarray() if hasattr(data, "toarray") else data
        return np.asarray(dense, np.float32).astype(np.float64)

    def accepts(self, column: int, cell: Any) -> bool:
        """Whether scikit-learn answers a row that holds this cell, or raises."""
        try:
            self.classifier.predict(self.transform({column: [cell]}))
        except (ValueError, TypeError):
            return False
        return True
