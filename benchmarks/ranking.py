"""Cross-validate the AUC of id3gen's risk bands and of scikit-learn's tree, at the same size.

    python benchmarks/ranking.py PATH... [--rules N] [--folds K] [--repeats R]

Each path is a CSV file, or a folder of them, whose last column is the target. Tables that do not
have two labels are passed over. A cell that is empty or holds `?` is missing. scikit-learn's tree
uses entropy, keeps 1% of the rows in each leaf, and gets its categories one-hot encoded.
"""

import argparse
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import pandas as pd
import peers
from sklearn.compose import make_column_transformer
from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from id3gen import ID3Classifier


class Comparison(NamedTuple):
    ours: float
    bands: float
    theirs: float


def compare(features, labels, rules, splitter):
    """Both learners' mean AUC over the same folds."""
    settings = {"cv": splitter, "scoring": "roc_auc", "error_score": "raise"}
    bands = ID3Classifier(risk_bands=True, max_rules=rules)
    ours = cross_validate(bands, features, labels, return_estimator=True, **settings)

    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer((encoder, peers.texts(features)), remainder="passthrough")
    tree = DecisionTreeClassifier(
        criterion="entropy", max_leaf_nodes=rules, min_samples_leaf=0.01, random_state=0
    )
    theirs = cross_validate(make_pipeline(columns, tree), features, labels, **settings)
    size = mean(len(fitted.model_.rules) for fitted in ours["estimator"])
    return Comparison(mean(ours["test_score"]), size, mean(theirs["test_score"]))


def two_label_tables(paths):
    """Each table's name, features and labels."""
    for path in paths:
        for file in sorted(path.glob("*.csv")) if path.is_dir() else [path]:
            table = pd.read_csv(file, keep_default_na=False, na_values=["", "?"])
            features, labels = peers.split(table.dropna(subset=table.columns[-1]))
            if labels.nunique() == 2:
                yield file.stem, features, labels


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--rules", type=int, default=10)
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    splitter = RepeatedStratifiedKFold(
        n_splits=options.folds, n_repeats=options.repeats, random_state=0
    )

    print("| Table | Rows | id3gen | Bands | scikit-learn | Lead |\n|---|---|---|---|---|---|")
    leads = []
    for name, features, labels in two_label_tables(options.paths):
        ours, bands, theirs = compare(features, labels, options.rules, splitter)
        leads.append((ours - theirs, name))
        figures = f"{ours:.3f} | {bands:.1f} | {theirs:.3f} | {ours - theirs:+.4f}"
        print(f"| {name} | {len(labels):,} | {figures} |", flush=True)
    if not leads:
        parser.error("no CSV file there has two labels in its last column")
    sizes, (worst, worst_table) = [lead for lead, _ in leads], min(leads)
    print(f"\nid3gen's lead in AUC on {len(leads)} tables: {mean(sizes):+.4f} on average,")
    print(f"{median(sizes):+.4f} at the median and {worst:+.4f} at worst ({worst_table})")


if __name__ == "__main__":
    main()
