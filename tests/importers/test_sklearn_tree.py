"""An imported tree answers as scikit-learn does, in the library, in Python and in SQL."""

import math
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer, make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    PolynomialFeatures,
    RobustScaler,
    StandardScaler,
)
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier
from support import one_answer

import id3gen
from id3gen import Id3genError, from_sklearn
from id3gen.model import Values

NUMBERS, CATEGORIES = ["age", "income", "tiny"], ["plan", "code"]
NEW = {"plan": "trial", "code": 77.0}


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def table(rng, rows=300, missing=()):
    frame = pd.DataFrame(
        {
            "age": rng.integers(-5, 60, rows).astype(float),
            "plan": rng.choice(
                ["gold", "basic", "it's", "?", "NA"], rows, p=[0.4, 0.3, 0.2, 0.05, 0.05]
            ),
            "income": rng.lognormal(16, 2, rows),
            "code": rng.choice([1, 2, 30, 4.5], rows, p=[0.5, 0.3, 0.15, 0.05]),
            "tiny": rng.normal(0, 1e-3, rows),
        }
    )
    for name in missing:
        frame.loc[rng.random(rows) < 0.15, name] = np.nan
    signs = [frame.age > 30, frame.plan == "gold", frame.code == 2, frame.isna().any(axis=1)]
    return frame, (sum(signs) + (rng.random(rows) < 0.3)) % 3


def random_pipeline(rng):
    indicator = pick(rng, True, False)
    imputer = SimpleImputer(strategy=pick(rng, "mean", "median"), add_indicator=indicator)
    scalers = StandardScaler(), MinMaxScaler(clip=indicator), RobustScaler(), MaxAbsScaler()
    numbers = [pick(rng, imputer, "passthrough"), pick(rng, "passthrough", *scalers)]
    rare = pick(rng, {}, {"min_frequency": 40}, {"max_categories": 3})
    encoder = pick(
        rng,
        OneHotEncoder(
            drop=pick(rng, None, "first", "if_binary"),
            handle_unknown=pick(rng, "error", "ignore", "infrequent_if_exist"),
            sparse_output=False,
            **rare,
        ),
        OrdinalEncoder(encoded_missing_value=pick(rng, np.nan, -2), **rare),
        OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=pick(rng, np.nan, -1)),
    )
    filler = SimpleImputer(strategy="most_frequent", add_indicator=pick(rng, True, False))
    branches = [
        ("numbers", make_pipeline(*numbers[:: pick(rng, 1, -1)]), pick(rng, NUMBERS, [0, 2])),
        ("categories", make_pipeline(pick(rng, filler, "passthrough"), encoder), CATEGORIES),
    ]
    kind = pick(rng, DecisionTreeClassifier, ExtraTreeClassifier)
    tree = kind(max_leaf_nodes=25, class_weight=pick(rng, None, "balanced"), random_state=0)
    encode = ColumnTransformer(branches, remainder=pick(rng, "drop", "passthrough"))
    encode.set_output(transform=pick(rng, "default", "pandas"))
    return make_pipeline(encode, pick(rng, "passthrough", StandardScaler()), tree)


def beside_cuts(model, frame):
    """Rows that reach each rule, moved to the doubles on both sides of each of its cuts."""
    found = model.decide(frame)["rule"].to_numpy()
    rows = [
        frame[found == rule.id].iloc[0].to_dict() | {condition.column: number}
        for rule in model.rules
        for condition in rule.conditions
        for _, cut in getattr(condition, "bounds", ())
        for number in one_answer.around(cut)
    ]
    return pd.DataFrame(rows, columns=frame.columns).astype(frame.dtypes)


def check(fitted, model, frame, folder):
    with warnings.catch_warnings(action="ignore"):  # of new categories
        expected, shares = fitted.predict(frame).tolist(), fitted.predict_proba(frame)
    assert model.predict(frame).tolist() == expected
    np.testing.assert_allclose(model.predict_proba(frame), shares, rtol=0, atol=5.01e-7)
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    assert [label for label, *_ in one_answer.by_python(model.rule_list, rows)] == expected
    with one_answer.database("sqlite", folder) as db:
        one_answer.load(db, "t", rows)
        assert [label for label, *_ in one_answer.by_sql(model.rule_list, db, "t")] == expected
        db.run("DROP TABLE t")


def answers(fitted, frame):
    try:
        with warnings.catch_warnings(action="ignore"):
            fitted.predict(frame)
    except ValueError:
        return False
    return True


@pytest.mark.parametrize(
    "seed", [*range(5), *(pytest.param(n, marks=pytest.mark.slow) for n in range(5, 40))]
)
def test_a_random_pipeline_agrees_on_every_row(seed, tmp_path):
    rng = np.random.default_rng(seed)
    frame, labels = table(
        rng, missing=[name for name in NUMBERS + CATEGORIES if rng.random() < 0.5]
    )
    fitted = random_pipeline(rng)
    weights = {f"{fitted.steps[-1][0]}__sample_weight": pick(rng, None, rng.random(len(frame)))}
    model = from_sklearn(fitted.fit(frame, labels, **weights))
    odd = [frame[:60].assign(**{name: np.nan}).astype(frame.dtypes) for name in frame]
    odd += [frame[:60].assign(**{name: value}) for name, value in NEW.items()]
    rows = [frame, beside_cuts(model, frame), *(part for part in odd if answers(fitted, part))]
    check(fitted, model, pd.concat(rows, ignore_index=True), tmp_path)
    model.save(tmp_path / "model.json")
    assert id3gen.load(tmp_path / "model.json").rules == model.rules


def tree(**options):
    return DecisionTreeClassifier(random_state=0, **options)


def test_a_cut_is_where_float32_puts_it():
    fitted = tree().fit([[0.1], [0.2]], ["low", "high"])
    model = from_sklearn(fitted, target="size", columns=["x"])
    ((_, cut),) = model.rules[0].conditions[0].bounds
    assert cut != fitted.tree_.threshold[0]
    numbers = one_answer.around(cut)
    expected = fitted.predict([[x] for x in numbers]).tolist()
    assert model.predict([{"x": x} for x in numbers]).tolist() == expected
    assert set(expected) == {"low", "high"}
    assert [rule.counts for rule in model.rules] == [(0, 1), (1, 0)]


def test_rules_name_categories_and_abstain_where_scikit_learn_raises():
    frame = pd.DataFrame({"plan": ["gold", "basic", "plus"] * 2})
    model = from_sklearn(make_pipeline(OneHotEncoder(), tree()).fit(frame, [1, 0, 0] * 2))
    assert "plan is gold" in model.emit()
    assert "unseen" not in model.emit() and model.tree.training.estimate is None
    rows = [{"plan": plan} for plan in ("gold", "plus", "trial", None)]
    assert model.predict(rows).tolist() == [1, 0, None, None]


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_an_imputers_word_for_missing_is_no_category(dtype, tmp_path):
    frame = pd.DataFrame({"plan": pd.Series(["gold", "basic", np.nan], dtype=dtype)})
    imputer = SimpleImputer(missing_values=pd.NA, strategy="constant")
    fitted = make_pipeline(imputer, OneHotEncoder(), tree()).fit(frame, [0, 0, 1])
    model = from_sklearn(fitted)
    assert model.tree.column["plan"].values == ("basic", "gold")
    assert Values("plan", missing=True) in [rule.conditions[0] for rule in model.rules[:2]]
    check(fitted, model, frame, tmp_path)


def test_weights_are_called_weights():
    fitted = tree(class_weight={0: 1, 1: 5}).fit([[0], [0], [0], [1]], [0, 0, 1, 0])
    model = from_sklearn(fitted)
    assert model.predict([{"x0": 0}]).tolist() == [1]
    assert "weighted row" in model.emit()
    assert "fitted by scikit-learn, with weighted rows" in model.emit("markdown")
    assert "--weight" not in model.emit("markdown")


def test_an_imported_tree_claims_none_of_id3gens_options():
    model = from_sklearn(tree().fit([[0], [1]], [0, 1]))
    assert "**Options:** those of a tree fitted by scikit-learn\n" in model.emit("markdown")
    recounted = id3gen.train([{"x0": 0, "target": 0}, {"x0": 1, "target": 1}], rules=model)
    assert recounted.fingerprint == model.fingerprint


@pytest.mark.parametrize("marker", [0, -999])
def test_a_number_that_marks_missing_values(marker, tmp_path):
    frame = pd.DataFrame({"x": [marker, -3, -1, 1, 5, 7, 9] * 2}, dtype=float)
    imputer = SimpleImputer(missing_values=marker, strategy="median", add_indicator=True)
    fitted = make_pipeline(imputer, tree()).fit(frame, list("abcdefg") * 2)
    model = from_sklearn(fitted)
    check(fitted, model, pd.concat([frame, beside_cuts(model, frame)]), tmp_path)


@pytest.mark.parametrize(
    ("cells", "steps"),
    [
        ([True, False], [OneHotEncoder(drop="if_binary")]),
        ([True, False], []),
        ([3, 1, 20], [OneHotEncoder(), MaxAbsScaler()]),
        (["a", "A", " a", "é"], [OneHotEncoder()]),
        (["a", "b", None], [OrdinalEncoder(), OneHotEncoder()]),
        (["a", "b", ""], [OneHotEncoder()]),
        (
            ["a", "b", "n/k"],
            [SimpleImputer(missing_values="n/k", strategy="constant"), OneHotEncoder()],
        ),
        (["S", "M", "L"], [OrdinalEncoder(categories=[["S", "M", "L", "XL"]])]),
    ],
)
def test_each_kind_of_category(cells, steps, tmp_path):
    is_text = isinstance(cells[0], str)
    frame = pd.DataFrame({"x": pd.Series(cells, dtype=object if is_text else None)})
    fitted = make_pipeline(*steps, tree()).fit(frame, range(len(cells)))
    check(fitted, from_sklearn(fitted), frame, tmp_path)


def test_a_search_with_selectors_sparse_features_and_an_empty_column(tmp_path):
    frame, labels = table(np.random.default_rng(0), missing=["age"])
    frame.insert(0, "empty", np.nan)
    encode = make_column_transformer(
        (SimpleImputer(), make_column_selector(dtype_include="number")),
        (OneHotEncoder(), ["plan"]),
        (PCA(), []),
        sparse_threshold=1,
    )
    pipeline = make_pipeline(encode, make_pipeline(StandardScaler(with_mean=False), tree()))
    grid = {"pipeline__decisiontreeclassifier__max_depth": [1, 4]}
    with warnings.catch_warnings(action="ignore"):  # of the empty column
        search = GridSearchCV(pipeline, grid, cv=2).fit(frame, labels)
    model = from_sklearn(search)
    check(search, model, pd.concat([frame, beside_cuts(model, frame)]), tmp_path)


def test_a_tree_without_a_split():
    model = from_sklearn(tree().fit([[1], [2]], [True, True]))
    assert model.predict([{"x0": 5}]).tolist() == [True]


def test_a_branch_that_no_row_can_reach_is_dropped():
    fitted = tree().fit([[1], [2], [3], [4]], [0, 1, 2, 2])
    fitted.tree_.threshold[1] = 9  # under x <= 2.5
    fitted.tree_.missing_go_to_left[0] = False
    model = from_sklearn(fitted)
    assert [rule.label for rule in model.rules] == [0, 2]


X, Y = [[0, 1], [1, 3], [2, 2], [3, 0]], [0, 1, 0, 1]
TWICE = make_column_transformer((OneHotEncoder(), [0]), ("passthrough", [0]))


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([RandomForestClassifier(2)], "RandomForestClassifier"),
        ([DecisionTreeRegressor()], "DecisionTreeRegressor"),
        ([PCA(), tree()], "PCA"),
        ([make_column_transformer((PolynomialFeatures(), [0])), tree()], "PolynomialFeatures"),
        ([FunctionTransformer(np.log1p), tree()], "FunctionTransformer"),
        ([StandardScaler(), OneHotEncoder(), tree()], "follows a scaler"),
        ([MinMaxScaler(), SimpleImputer(missing_values=0), tree()], "before the scaler"),
        ([TWICE, tree()], "both as a category and as a number"),
    ],
)
def test_other_estimators_and_steps_are_refused_by_name(steps, message):
    with pytest.raises(Id3genError, match=message):
        from_sklearn(make_pipeline(*steps).fit(X, Y))


def test_other_mistakes_are_refused():
    booster = type("Booster", (), {"__module__": "lightgbm.basic"})()
    mixed = np.array([["a"], [None], [math.nan]], object)
    for fitted, options, message in [
        (booster, {}, r"Booster \(from lightgbm\)"),
        (tree(), {}, "not fitted"),
        (tree().fit(X, X), {}, "multi-output"),
        (tree().fit(X, Y), {"columns": ["a"]}, "2 columns"),
        (tree().fit(X, Y), {"target": "x0"}, "one of the columns"),
        (make_pipeline(OneHotEncoder(), tree()).fit(mixed, [0, 1, 2]), {}, "None and nan"),
    ]:
        with pytest.raises(Id3genError, match=message):
            from_sklearn(fitted, **options)
