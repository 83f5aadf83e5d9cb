"""The peers, as their users would write them. As a script: peers.py lightgbm|sklearn TABLE.csv"""

import sys

import pandas as pd


def split(frame):
    return frame.iloc[:, :-1], frame.iloc[:, -1]


def texts(features):
    return list(features.select_dtypes(exclude="number"))


def lightgbm_tree(frame):
    """One tree of 256 leaves. It would grow one per label, so it gets two labels."""
    import lightgbm

    features, labels = split(frame)
    features = features.astype(dict.fromkeys(texts(features), "category"))
    options = {"objective": "binary", "num_leaves": 256, "verbose": -1}
    return lightgbm.train(options, lightgbm.Dataset(features, labels == labels.iloc[0]), 1)


def sklearn_tree(frame):
    """A tree of depth 8 behind an ordinal encoder, which is the faster of its encoders."""
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OrdinalEncoder
    from sklearn.tree import DecisionTreeClassifier

    features, labels = split(frame)
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    columns = make_column_transformer((encoder, texts(features)), remainder="passthrough")
    tree = DecisionTreeClassifier(criterion="entropy", max_depth=8, random_state=0)
    return make_pipeline(columns, tree).fit(features, labels)


def m2cgen_predict(pipeline, features):
    """m2cgen's code for the tree, with the encoding that a row needs before it."""
    import m2cgen

    scope, names = {}, texts(features)
    exec(m2cgen.export_to_python(pipeline[-1]), scope)
    known = pipeline[0].transformers_[0][1].categories_ if names else []
    codes = [(n, {v: i for i, v in enumerate(vs)}) for n, vs in zip(names, known, strict=True)]
    numbers, score = [name for name in features if name not in names], scope["score"]
    labels = list(pipeline.classes_)

    def predict(row):
        shares = score([code.get(row[n], -1) for n, code in codes] + [row[n] for n in numbers])
        return labels[shares.index(max(shares))]

    return predict


if __name__ == "__main__":
    table = pd.read_csv(sys.argv[2], engine="pyarrow")
    if sys.argv[1] == "lightgbm":
        lightgbm_tree(table)
    else:
        import m2cgen

        m2cgen.export_to_python(sklearn_tree(table)[-1])
