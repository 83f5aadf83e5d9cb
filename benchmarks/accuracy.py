"""Cross-validate id3gen and scikit-learn's tree, with their defaults, on the same folds.

    python benchmarks/accuracy.py FOLDER [--folds K]

Each CSV file in the folder is a table whose last column is the target. A cell that is empty or
holds `?` is missing. scikit-learn gets its categories one-hot encoded.
"""

import argparse
from pathlib import Path
from statistics import geometric_mean, mean
from typing import NamedTuple

import pandas as pd
import peers
from sklearn.compose import make_column_transformer
from sklearn.model_selection import KFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from id3gen import ID3Classifier


class Score(NamedTuple):
    accuracy: float  # in percent
    rules: float


def compare(path, folds):
    """id3gen's score on one table, and scikit-learn's."""
    table = pd.read_csv(path, keep_default_na=False, na_values=["", "?"])
    features, labels = peers.split(table.dropna(subset=table.columns[-1]))
    splitter = KFold(folds, shuffle=True, random_state=0)

    def score(learner, count_rules):
        run = cross_validate(
            learner, features, labels, cv=splitter, return_estimator=True, error_score="raise"
        )
        return Score(100 * mean(run["test_score"]), mean(map(count_rules, run["estimator"])))

    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer((encoder, peers.texts(features)), remainder="passthrough")
    peer = make_pipeline(columns, DecisionTreeClassifier(random_state=0))
    ours = score(ID3Classifier(), lambda fitted: len(fitted.model_.rules))
    theirs = score(peer, lambda fitted: int(fitted[-1].get_n_leaves()))
    return ours, theirs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--folds", type=int, default=10)
    options = parser.parse_args()
    paths = sorted(options.folder.glob("*.csv"))
    if not paths:
        parser.error(f"{options.folder} holds no CSV file")

    print("| Table | id3gen | Rules | scikit-learn | Leaves |\n|---|---|---|---|---|")
    leads, ratios = [], []
    for path in paths:
        ours, theirs = compare(path, options.folds)
        cells = " | ".join(f"{score.accuracy:.1f}% | {score.rules:.1f}" for score in (ours, theirs))
        print(f"| {path.stem} | {cells} |", flush=True)
        leads.append(ours.accuracy - theirs.accuracy)
        ratios.append(ours.rules / theirs.rules)
    print(f"\nid3gen's lead: {mean(leads):+.2f} points on average, {min(leads):+.2f} at worst")
    print(f"Rules ÷ leaves: {geometric_mean(ratios):.2f} on average, {max(ratios):.2f} at worst")


if __name__ == "__main__":
    main()
