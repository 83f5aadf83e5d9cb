"""The learner as a scikit-learn estimator."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from id3gen.api import train
from id3gen.model.cells import fold
from id3gen.options import KindOptions, TreeOptions

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import check_array, check_consistent_length
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise ImportError("ID3Classifier needs scikit-learn: pip install scikit-learn") from error


@dataclass(kw_only=True, eq=False, repr=False)
class ID3Classifier(KindOptions, TreeOptions, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Takes text and missing values as they are. After `fit`, `model_` holds the rules.

    The parameters are the options of `id3gen.train` for the tree, its labels and column kinds.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        frame, labels = self._frame(X, y=y, reset=True), column_or_1d(y, warn=True)
        check_consistent_length(frame, labels, sample_weight)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        target = _unused_name(str(getattr(y, "name", None) or "label"), frame)
        options = self.get_params()
        frame[target] = pd.Categorical.from_codes(codes, pd.Index(self.classes_))
        if sample_weight is not None:
            options["weight"] = _unused_name("weight", frame)
            frame[options["weight"]] = np.asarray(sample_weight, float)
        self.model_ = train(frame, target, **options)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        answers = pd.Index(self.model_.predict(self._frame(X)))
        labels = pd.Index(self.model_.labels).get_indexer(answers)
        return np.asarray(self.classes_[self._positions()][labels])

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        shares = self.model_.predict_proba(self._frame(X))
        result = np.zeros((len(shares), len(self.classes_)))
        result[:, self._positions()] = shares / shares.sum(axis=1, keepdims=True)
        return result

    def _frame(self, X: Any, y: Any = "no_validation", reset: bool = False) -> pd.DataFrame:
        """The table under the names that `fit` saw, which are x0, x1, ... if it saw none."""
        if not hasattr(X, "columns"):
            X = check_array(X, dtype=None, ensure_all_finite=False)
        validate_data(self, X, y, reset=reset, skip_check_array=True)
        frame = pd.DataFrame(X.to_pandas() if hasattr(X, "to_pandas") else X).infer_objects()
        numbered = [f"x{i}" for i in range(self.n_features_in_)]
        return frame.set_axis(getattr(self, "feature_names_in_", numbered), axis=1)

    def _positions(self) -> list[int]:
        """Where each of the model's labels is in `classes_`, which may hold more spellings."""
        texts = list(enumerate(map(str, self.classes_.tolist())))
        exact, loose = {text: i for i, text in texts}, {fold(text): i for i, text in texts}
        return [exact.get(text, loose[fold(text)]) for text in map(str, self.model_.labels)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


def _unused_name(name: str, frame: pd.DataFrame) -> str:
    while name in frame.columns:
        name += "_"
    return name
