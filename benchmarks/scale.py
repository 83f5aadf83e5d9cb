"""Tables too large for memory: peak memory of compile and predict, and time beside MLlib.

python benchmarks/scale.py memory --rows 100000000
python benchmarks/scale.py predict --rows 16000000
python benchmarks/scale.py spark --rows 10000000
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from processes import apart

NUMBERS = ["income", "score", "age", "ratio", "balance", "tenure"]
CATEGORIES = {"region": 8, "job": 12, "home": 3, "channel": 4}
BATCH = 500_000


def loans(rows, seed):
    """Six numbers, four categories, and a lending policy with one label in ten flipped."""
    import numpy as np
    import pyarrow as pa

    random = np.random.default_rng(seed)
    income = random.lognormal(10.6, 0.6, rows).round(2)
    score = random.normal(680, 70, rows).round()
    age, ratio = random.integers(18, 80, rows), random.beta(2, 5, rows)
    codes = {name: random.integers(0, size, rows) for name, size in CATEGORIES.items()}
    good = np.where(
        score > 700,
        (ratio <= 0.45) | (codes["home"] == 0),
        (income > 55_000) & (codes["job"] < 8) & (age > 24),
    )
    columns = {
        "income": pa.array(income, mask=random.random(rows) < 0.02),
        "score": score,
        "age": age,
        "ratio": ratio,
        "balance": random.normal(2000, 1500, rows).round(2),
        "tenure": random.integers(0, 120, rows),
    }
    for name, size in CATEGORIES.items():
        columns[name] = pa.array([f"{name} {i}" for i in range(size)]).take(codes[name])
    label = (good ^ (random.random(rows) < 0.1)).astype(int)
    return pa.table({**columns, "approved": pa.array(["no", "yes"]).take(label)})


def write(path, rows, seed=0):
    import pyarrow.parquet as parquet

    with parquet.ParquetWriter(path, loans(1, 0).schema) as writer:
        for start in range(0, rows, BATCH):
            writer.write_table(loans(min(BATCH, rows - start), (seed, start)), 125_000)


def command(name, *arguments):
    """Run the real command, and print its time and its peak resident memory."""
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, "-m", "id3gen", *map(str, arguments)])
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{name} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    seconds, busy = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"{name}: {peak / 1e9:.2f} GB at the peak, {seconds:.0f} s ({busy:.0f} s of CPU)")


def memory(folder, rows):
    apart(write, data := folder / "loans.parquet", rows)
    name = f"compile --in-database, {rows:,} rows in {data.stat().st_size / 1e9:.1f} GB"
    command(name, "compile", data, "--in-database")


def predict(folder, rows):
    apart(write, data := folder / "loans.parquet", 50_000)
    command("compile, 50,000 rows", "compile", data, "-o", model := folder / "model.json")
    for size in (rows // 16, rows // 4, rows):
        apart(write, data, size)
        command(f"predict, {size:,} rows", "predict", model, data, "-o", folder / "out.parquet")


def on_spark(learner, folder, depth):
    """Seconds to train from a Parquet file in a started session, and accuracy on new rows."""
    from pyspark.sql import SparkSession

    settings = {"spark.driver.memory": "6g", "spark.ui.showConsoleProgress": "false"}
    spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    frame, test = (spark.read.parquet(str(folder / f"{n}.parquet")) for n in ("loans", "test"))
    start = time.perf_counter()
    answer = learner(frame, depth)
    seconds = time.perf_counter() - start
    given, wanted = answer(test)
    return seconds, (given == wanted).mean()


def with_id3gen(frame, depth):
    import id3gen

    model = id3gen.train(frame, target="approved", max_depth=depth)
    return lambda test: (model.predict(rows := test.toPandas()), rows["approved"])


def with_mllib(frame, depth):
    from pyspark.ml import Pipeline
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import StringIndexer, VectorAssembler

    coded = [f"{name}_index" for name in CATEGORIES]
    stages = [
        StringIndexer(inputCols=[*CATEGORIES, "approved"], outputCols=[*coded, "label"]),
        VectorAssembler(inputCols=NUMBERS + coded, outputCol="features"),
        DecisionTreeClassifier(impurity="entropy", maxDepth=depth),
    ]
    model = Pipeline(stages=stages).fit(frame.fillna(-1))  # MLlib's trees take no missing values

    def answer(test):
        rows = model.transform(test.fillna(-1)).select("prediction", "label").toPandas()
        return rows["prediction"], rows["label"]

    return answer


def spark(folder, rows, depth):
    apart(write, folder / "loans.parquet", rows)
    apart(write, folder / "test.parquet", 100_000, 1)
    times = []
    for name, learner in (("id3gen", with_id3gen), ("MLlib", with_mllib)):
        seconds, accuracy = apart(on_spark, learner, folder, depth)
        print(f"{name}: {seconds:.1f} s, accuracy {accuracy:.2%} ({rows:,} rows, depth {depth})")
        times.append(seconds)
    print(f"MLlib's time over id3gen's: {times[1] / times[0]:.2f}")


if __name__ == "__main__":
    sizes = {memory: 100_000_000, predict: 16_000_000, spark: 10_000_000}
    checks = {check.__name__: check for check in sizes}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("check", choices=checks)
    parser.add_argument("--rows", type=int)
    parser.add_argument("--depth", type=int, default=5, help="for spark; 5 is MLlib's default")
    given = parser.parse_args()
    check = checks[given.check]
    options = {"depth": given.depth} if check is spark else {}
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(scratch), given.rows or sizes[check], **options)
