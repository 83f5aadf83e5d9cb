"""Time id3gen's SQL against a plain nested CASE and orbital's SQL, all for one scikit-learn tree.

    python benchmarks/sql.py [--rows N] [--postgres URL]

The table is synthetic: four number columns and three categories. No value is missing, or orbital's
pipeline would need an imputer. Each figure is the best of five runs on one thread: CPU time
for the embedded engines, and elapsed time for PostgreSQL, whose JIT compiler is switched off.
"""

import argparse
import sqlite3
import time

import duckdb
import numpy as np
import orbital
import orbital.types
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import id3gen

NUMBERS = ["age", "income", "tenure", "score"]
CATEGORIES = {
    "channel": ("branch", "phone", "web"),
    "region": ("east", "north", "south", "west"),
    "tier": ("basic", "gold", "plus", "silver", "trial"),
}
FEATURES = [(name, None) for name in NUMBERS]
FEATURES += [(name, value) for name, values in CATEGORIES.items() for value in values]


def table(rows):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.integers(0, 200, rows).astype(float) for name in NUMBERS})
    risk = np.sin(frame.age / 30) + (frame.income - frame.tenure) * frame.score / 12_000
    for name, values in CATEGORIES.items():
        codes = rng.integers(0, len(values), rows)
        frame[name] = np.array(values)[codes]
        risk += rng.normal(0, 0.8, len(values))[codes]
    return frame, (risk + rng.normal(0, 0.5, rows) > risk.median()).astype(int)


def fitted(frame, labels, rules):
    flags = OneHotEncoder(handle_unknown="ignore")
    encode = [("numbers", "passthrough", NUMBERS), ("flags", flags, list(CATEGORIES))]
    learner = DecisionTreeClassifier(max_leaf_nodes=rules, max_depth=12, random_state=0)
    steps = [("encode", ColumnTransformer(encode, sparse_threshold=0)), ("tree", learner)]
    return Pipeline(steps).fit(frame[:50_000], labels[:50_000])


def plain_case(tree, at=0):
    """A scikit-learn tree as the nested CASE that one would write without any guard."""
    left, right = tree.children_left[at], tree.children_right[at]
    if left < 0:
        return str(tree.value[at].argmax())
    low, high = plain_case(tree, left), plain_case(tree, right)
    name, value = FEATURES[tree.feature[at]]
    if value is None:
        return f"CASE WHEN {name} <= {tree.threshold[at]} THEN {low} ELSE {high} END"
    return f"CASE WHEN {name} = '{value}' THEN {high} ELSE {low} END"


def queries(pipeline, dialect):
    model, plain = id3gen.from_sklearn(pipeline), plain_case(pipeline[-1].tree_)
    types = dict.fromkeys(NUMBERS, orbital.types.DoubleColumnType())
    types |= dict.fromkeys(CATEGORIES, orbital.types.StringColumnType())
    theirs = orbital.export_sql("t", orbital.parse_pipeline(pipeline, types), dialect=dialect)
    return {
        "plain": f"SELECT SUM({plain}) FROM t",
        "--typed": f"SELECT SUM({model.emit('sql', dialect=dialect, typed=True)}) FROM t",
        "default": f"SELECT SUM({model.emit('sql', dialect=dialect)}) FROM t",
        "orbital": f"SELECT SUM(output_label) FROM ({theirs}) AS scored",
    }


def engines(frame, postgres):
    lite = sqlite3.connect(":memory:")
    frame.to_sql("t", lite, index=False)
    yield "sqlite", lite
    duck = duckdb.connect(config={"threads": 1})
    duck.from_df(frame).create("t")
    yield "duckdb", duck
    if postgres:
        import psycopg

        with psycopg.connect(postgres, autocommit=True, prepare_threshold=None) as server:
            types = [f"{name} {'float8' if name in NUMBERS else 'text'}" for name in frame]
            server.execute(f"CREATE TEMPORARY TABLE t ({', '.join(types)})")
            with server.cursor().copy("COPY t FROM STDIN (FORMAT csv)") as copy:
                copy.write(frame.to_csv(index=False, header=False))
            server.execute("ANALYZE t; SET jit = off")
            yield "postgres", server


def race(connection, entrants, expected, clock):
    """Each query's best time, taken in turns so that a busy moment costs all of them alike."""
    best = dict.fromkeys(entrants, np.inf)
    for _ in range(5):
        for name, query in list(entrants.items()):
            start = clock()
            try:
                (total,) = connection.execute(query).fetchone()
            except sqlite3.OperationalError:  # nested too deep for the parser
                del entrants[name], best[name]
                continue
            best[name] = min(best[name], clock() - start)
            assert int(total) == expected, f"{name} disagrees with the tree"
    return best


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=500_000)
    parser.add_argument("--postgres", metavar="URL", help="also run in a temporary table there")
    options = parser.parse_args()
    frame, labels = table(options.rows)
    pipelines = {rules: fitted(frame, labels, rules) for rules in (15, 500)}
    print("| Engine | Rules | Plain `CASE` | `--typed` | Default | orbital |\n" + "|---" * 6 + "|")
    for dialect, connection in engines(frame, options.postgres):
        for rules, pipeline in pipelines.items():
            clock = time.perf_counter if dialect == "postgres" else time.process_time
            expected = pipeline.predict(frame).sum()
            best = race(connection, queries(pipeline, dialect), expected, clock)
            base = best["plain"]
            ratios = (
                f"{best[name] / base:.2f}×" if name in best else "fails"
                for name in ("--typed", "default", "orbital")
            )
            print(f"| {dialect} | {rules} | {base * 1000:.0f} ms | {' | '.join(ratios)} |")


if __name__ == "__main__":
    main()
