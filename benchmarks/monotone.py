"""Measure what --monotone costs in AUC where the true relation is monotone.

    python benchmarks/monotone.py [--rules N] [--seeds S] [--table FILE TARGET COLUMN=up ...]

Generated tables are scored on fresh rows, and each --table by repeated five-fold cross-validation.
The cost is the AUC of risk bands without the constraint, less that with it.
"""

import argparse
from statistics import mean

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold

import id3gen

FRESH_ROWS = 20_000

# Each is the log odds, from five normal columns and a category's effect, and its rising columns.
SHAPES = {
    "weak column": (lambda x, c: 0.4 * x[0] + x[1] - 0.7 * x[2] + c, 1),
    "equal columns": (lambda x, c: 0.7 * (x[0] + x[1] - x[2]) + c, 1),
    "strong column": (lambda x, c: 1.5 * x[0] + 0.6 * x[1] - 0.4 * x[2] ** 2 + c, 1),
    "steps": (lambda x, c: 1.5 * (x[0] > 0.3) * (x[1] > 0) + (x[2] > 0.5) + c, 1),
    "two constraints": (lambda x, c: x[0] + 0.6 * x[1] - 0.5 * x[2] + c, 2),
    "four constraints": (lambda x, c: x[0] + 0.7 * x[1] + 0.5 * x[2] + 0.3 * x[3] + c, 4),
}


def generated(log_odds, rows, random):
    x, group = random.normal(size=(5, rows)).round(2), random.integers(4, size=rows)
    rate = 1 / (1 + np.exp(1.5 - log_odds(x, np.array([0.5, -0.5, 0, 0.2])[group])))
    columns = {f"x{i}": cells for i, cells in enumerate(x)}
    return pd.DataFrame(
        {**columns, "group": np.array(list("abcd"))[group], "y": random.random(rows) < rate}
    )


def cost(train, test, target, monotone, rules):
    """The AUC that is lost, and the rules without and with the constraint."""
    rare = train[target].value_counts().idxmin()
    figures = []
    for constraint in (None, monotone):
        model = id3gen.train(train, target, positive=rare, max_rules=rules, monotone=constraint)
        rates = np.asarray(model.predict_proba(test))[:, list(model.labels).index(rare)]
        figures.append((roc_auc_score(test[target] == rare, rates), len(model.rules)))
    (free, free_rules), (held, held_rules) = figures
    return free - held, free_rules, held_rules


def generated_trials(options):
    for name, (log_odds, rising) in SHAPES.items():
        monotone = {f"x{i}": "up" for i in range(rising)}
        for rows in (2000, 20_000):
            trials = []
            for random in map(np.random.default_rng, range(options.seeds)):
                train, test = (generated(log_odds, size, random) for size in (rows, FRESH_ROWS))
                trials.append(cost(train, test, "y", monotone, options.rules))
            yield f"{name}, {rows:,} rows", trials


def real_trials(options):
    for path, target, *monotone in options.table:
        table = pd.read_csv(path, keep_default_na=False, na_values=["", " ", "?"])
        splitter = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0)
        trials = [
            cost(table.iloc[train], table.iloc[test], target, monotone, options.rules)
            for train, test in splitter.split(table, table[target])
        ]
        yield f"{path.rpartition('/')[2]}, {' '.join(monotone)}", trials


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", type=int)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--table", nargs="+", action="append", default=[])
    options = parser.parse_args()
    print("| Table | Mean cost | Worst run | Rules without | Rules with |\n|---|---|---|---|---|")
    for trials_of in (generated_trials, real_trials) if options.seeds else (real_trials,):
        for name, trials in trials_of(options):
            costs, free, held = zip(*trials, strict=True)
            figures = (
                f"{mean(costs):+.4f} | {max(costs):+.4f} | {mean(free):.1f} | {mean(held):.1f}"
            )
            print(f"| {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
