"""How much a revision keeps when little has changed, and whether it finds what has.

    python benchmarks/revision.py [FOLDER] [--most-rows N] [--folds K] [--policies N]

Each CSV file in the folder is a table whose last column is the target. For each fold, two tables
that share 90% of their rows are drawn from the other folds. Rules are learnt from the first, and
then revised on the second or learnt afresh from it. Both are scored on the fold. The tables never
swap places, since rules that stay as they are would then tie with fresh ones by construction. On a
small table the lead is mostly the luck of the draw, so it comes with its standard error.

The planted changes need no files. In each, one cut of a random policy moves by 50.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from policies import Policy, Question, Shape

import id3gen

OVERLAP = 0.9
STEP = 50


class Stability(NamedTuple):
    rules: int
    kept: int  # by the revision, with their IDs
    kept_afresh: int  # by a fresh model, with any ID
    lead: float  # of the revised rules over the fresh ones, in points of accuracy


def accuracy(model, table):
    answers = pd.Series(model.predict(table)).astype(str).to_numpy()
    return 100 * np.mean(answers == table.iloc[:, -1].to_numpy())


def trial(first, second, test, options):
    old = id3gen.train(first, **options)
    revised = id3gen.train(second, rules=old, revise=True)
    fresh = id3gen.train(second, **options)
    ids = {rule.id for rule in revised.rules}
    whole = {(frozenset(rule.conditions), rule.label) for rule in fresh.rules}
    return Stability(
        len(old.rules),
        sum(rule.id in ids for rule in old.rules),
        sum((frozenset(rule.conditions), rule.label) in whole for rule in old.rules),
        accuracy(revised, test) - accuracy(fresh, test),
    )


def stability(table, folds, **options):
    table = table.sample(frac=1, random_state=0)
    fold_of = np.arange(len(table)) % folds
    trials = []
    for fold in range(folds):
        test, pool = table[fold_of == fold], table[fold_of != fold]
        size = round(len(pool) / (2 - OVERLAP))
        trials.append(trial(pool[:size], pool[-size:], test, options))
    return pd.DataFrame(trials)


def report_stability(paths, folds, most_rows, **options):
    found = {}
    for path in paths:
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        if len(table) <= most_rows:
            trials = stability(table, folds, **options)
            found[path.stem] = {
                "rules": trials.rules.mean(),
                "% kept": 100 * trials.kept.sum() / trials.rules.sum(),
                "% kept by retraining": 100 * trials.kept_afresh.sum() / trials.rules.sum(),
                "lead": trials.lead.mean(),
                "standard error": trials.lead.sem(),
            }
    figures = pd.DataFrame(found).T
    figures = pd.concat([figures, figures.agg(["mean", "sem", "min", "max"])])
    print(figures.round(2).to_string(), end="\n\n")


def cuts_of(node):
    if not isinstance(node, Question):
        return []
    return [*([node] if node.cut else []), *cuts_of(node.yes), *cuts_of(node.no)]


def with_cut_moved(node, question):
    if node is question:
        return replace(node, cut=node.cut + STEP)
    if not isinstance(node, Question):
        return node
    yes, no = with_cut_moved(node.yes, question), with_cut_moved(node.no, question)
    return replace(node, yes=yes, no=no)


def planted(seed, rows, noise):
    """The shares of changed decisions that are followed, and of the others that move."""
    policy = Policy(Shape(categories=3, numbers=4, leaves=10, noise=noise, seed=seed))
    old = id3gen.train(policy.log(rows))
    unchanged = id3gen.train(policy.log(rows, sample=1), rules=old, revise=True)
    noisy, policy.shape = policy.shape, replace(policy.shape, noise=0)
    before = policy.log(50_000, sample=2)
    cuts = cuts_of(policy.root)
    if not cuts:
        return None
    policy.root = with_cut_moved(policy.root, cuts[seed % len(cuts)])
    after = policy.log(50_000, sample=2)
    policy.shape = noisy
    revised = id3gen.train(policy.log(rows, sample=1), rules=old, revise=True)

    was, now = old.predict(after), revised.predict(after)
    truth = after["label"].to_numpy(str)
    changed = before["label"].to_numpy(str) != truth
    if not changed.any():
        return None
    return {
        "rows affected": changed.mean() * rows,
        "followed": np.mean(now[changed] == truth[changed]),
        "others made wrong": np.mean((was == truth)[~changed] & (now != truth)[~changed]),
        "rules": len(old.rules),
        "rules added": len(revised.rules) - len(old.rules),
        "changed without the plant": unchanged.fingerprint != old.fingerprint,
    }


def report_planted(policies, rows, noise):
    trials = pd.DataFrame(filter(None, (planted(seed, rows, noise) for seed in range(policies))))
    print(f"{len(trials)} policies with a cut moved, {rows:,} rows each, {noise:.0%} noise")
    print(trials.sort_values("rows affected").round(4).to_string(index=False))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--most-rows", type=int, default=100_000, help="skip larger tables")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--risk-bands", action="store_true")
    parser.add_argument("--policies", type=int, default=20)
    parser.add_argument("--rows", type=int, default=10_000, help="in each policy's log")
    parser.add_argument("--noise", type=float, default=0.1)
    options = parser.parse_args()
    if options.folder:
        paths = sorted(options.folder.glob("*.csv"))
        if not paths:
            parser.error(f"{options.folder} holds no CSV file")
        report_stability(paths, options.folds, options.most_rows, risk_bands=options.risk_bands)
    if options.policies:
        report_planted(options.policies, options.rows, options.noise)


if __name__ == "__main__":
    main()
