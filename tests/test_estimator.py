import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_estimator
from support.tables import policy

from id3gen import ID3Classifier


def test_model_selection_on_text_and_gaps():
    frame = policy(900)
    frame.loc[::30, ["x1", "c1"]] = None
    X, y = frame.drop(columns="y"), frame.y
    pipeline = make_pipeline(FunctionTransformer(), ID3Classifier())
    assert cross_val_score(pipeline, X, y, cv=3).min() > 0.9
    search = GridSearchCV(pipeline, {"id3classifier__max_depth": [1, None]}, cv=2).fit(X, y)
    assert search.best_params_ == {"id3classifier__max_depth": None}
    assert list(search.classes_[search.predict_proba(X).argmax(axis=1)]) == list(search.predict(X))
    assert "then a" in search.best_estimator_[-1].model_.emit("text")


@pytest.mark.parametrize("classes", [(3, 100), (False, True), (1.0, 2.0), ("10", "9"), (" a", "B")])
def test_labels_come_back_as_they_were_given(classes):
    X = np.arange(40.0).reshape(-1, 1) / 7
    y = np.repeat(classes, 20)
    found = ID3Classifier().fit(X, y).predict(X)
    assert found.dtype == y.dtype and list(found) == list(y)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_the_estimator_contract():
    worded = {"check_all_zero_sample_weights_error": "the message says 0, not zero"}
    results = check_estimator(ID3Classifier(), expected_failed_checks=worded)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_the_default_ranks_a_rare_label_that_wins_nowhere():
    X = [[group] for group in "ab" for _ in range(500)]
    y = [row % 50 == 0 for row in range(500)] + [row % 5 == 0 for row in range(500)]
    assert cross_val_score(ID3Classifier(), X * 3, y * 3, cv=3, scoring="roc_auc").min() > 0.7
