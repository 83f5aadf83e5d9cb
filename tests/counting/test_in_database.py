"""Counting in place gives the model that reading into memory gives."""

import gzip
import sys

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest
from support import databases

import id3gen
from id3gen.counting import in_database, sql_bins
from id3gen.counting.histograms import Subset, Window
from id3gen.counting.in_memory import MemorySource
from id3gen.counting.open import open_source
from id3gen.errors import Id3genError
from id3gen.learn.learner import learn
from id3gen.model import Interval, Values
from id3gen.options import LearnOptions, ReadOptions
from id3gen.schema import sql_scans
from id3gen.sources import limits, memory

IGNORES_CASE = {
    "sqlite": "TEXT COLLATE NOCASE",
    "duckdb": "TEXT COLLATE NOCASE",
    "postgres": "TEXT COLLATE nocase",
    "mysql": "VARCHAR(40) CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci",
}
NOCASE = (
    "CREATE COLLATION nocase (provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
)
GRADES = ["a", "A", "á", "a ", "it's 100%", "back\\slash", "中文", "?", "", None]
DOUBLE = "DOUBLE PRECISION"


def loans(rows, seed=0):
    """Columns of every kind, with missing values. `a` and `A` have different outcomes."""
    random = np.random.default_rng(seed)
    income, age = random.lognormal(10, 1, rows), random.integers(18, 80, rows)
    grade, shop = random.integers(0, len(GRADES), rows), random.integers(0, 40, rows)
    owner, absent = random.random(rows) < 0.4, random.random(rows) < 0.1
    good = np.where(grade % 2, absent | (income > 9_000), (age > 40) & (owner | (shop < 15)))
    labels = np.where(good ^ (random.random(rows) < 0.01), "yes", "no")
    return {
        "id": list(range(rows)),
        "Net income": np.where(absent, None, income).tolist(),
        "age": age.tolist(),
        "grade": [GRADES[i] for i in grade],
        "shop": [f"{i:03}" for i in shop],
        "owner": np.where(random.random(rows) < 0.05, None, owner).tolist(),
        "weight": (random.integers(0, 30, rows) / 7).tolist(),
        "approved": np.where(random.random(rows) < 0.02, None, labels).tolist(),
    }


def create(db, columns):
    if db.dialect == "postgres":
        db.run(NOCASE)
    text = IGNORES_CASE[db.dialect]
    types = ["INTEGER", DOUBLE, "SMALLINT", text, text, "BOOLEAN", DOUBLE, text]
    fill(db, dict(zip(columns, types, strict=True)), columns)


def fill(db, types, columns):
    if db.dialect != "duckdb":
        return db.create("loans", types, zip(*columns.values(), strict=True))
    db.create("loans", types, [])
    with db.connect() as connection:  # far quicker than row by row
        connection.from_arrow(pa.table(columns)).insert_into("loans")


def same(data, **options):
    loaded, counted = (id3gen.train(data, in_database=flag, **options) for flag in (False, True))
    assert counted.tree == loaded.tree
    assert counted.notes == loaded.notes
    return counted


@pytest.fixture(params=databases.ENGINES)
def db(request, tmp_path):
    with databases.database(request.param, tmp_path) as made:
        yield made


def test_counted_lines_have_the_bins_and_folds_of_their_rows(db):
    random = np.random.default_rng(0)
    x, counts = random.normal(size=400), random.integers(1, 60, 400)
    x = np.where(random.random(400) < 0.1, None, x).tolist()
    lines = {"x": x, "n": counts.tolist(), "y": random.integers(0, 2, 400).tolist()}
    fill(db, {"x": DOUBLE, "n": "INTEGER", "y": "INTEGER"}, lines)
    rows = pa.table(lines).drop_columns("n").take(np.arange(400).repeat(counts))
    with open_source(rows, ReadOptions()) as expanded:
        root = Subset(expanded.totals)
    for in_place in (False, True):
        with open_source(db.url, ReadOptions(count="n"), in_database=in_place) as counted:
            np.testing.assert_equal(vars(counted.layout.bins[0]), vars(expanded.layout.bins[0]))
            assert counted.repeats(root, [0], True) == expanded.repeats(root, [0], True)
            for together in (False, True):
                others, own = zip(*counted.folds(3, together), strict=True)
                np.testing.assert_equal(sum(fold.totals for fold in own), root.counts)
                np.testing.assert_equal(others[0].counts([root]), [root.counts - own[0].totals])
                groups = sum(fold.repeats(root, [0], True).groups for fold in own)
                assert (groups == counted.repeats(root, [0], True).groups) == together


def test_rules_are_the_same_with_missing_values_weights_and_a_collation_that_ignores_case(
    db, monkeypatch
):
    monkeypatch.setattr(in_database, "ROWS_PER_GROUP", 1)  # packs columns as a large table would
    create(db, loans(5600))
    tree = same(db.url, weight="weight", max_depth=5).tree
    assert not {"A", "á"} & set(tree.column["grade"].spellings["a"])
    assert set(tree.column) == {"Net income", "age", "grade", "shop", "owner"}
    assert list(tree.training.left_out) == ["id"]


@pytest.mark.parametrize(
    "options",
    [
        {"classic": True},
        pytest.param({"on_missing": {"grade": "abstain"}, "max_rules": 6}, marks=pytest.mark.slow),
        pytest.param({"missing": [30, "a"], "numeric": ["shop"]}, marks=pytest.mark.slow),
        pytest.param(
            {"target": "owner", "categorical": ["age"], "classic": True}, marks=pytest.mark.slow
        ),
    ],
)
def test_options_mean_the_same(db, options):
    create(db, loans(300))
    assert len(same(db.url, ignore=["weight"], **options).rules) > 3


def test_inspect_is_the_same(db):
    create(db, loans(5200) | {"weight": np.linspace(0, 1, 5200).tolist()})
    loaded, counted = (id3gen.inspect(db.url, in_database=flag) for flag in (False, True))
    assert counted == loaded


def test_bins_and_counts_are_exact_for_awkward_numbers(db, monkeypatch):
    monkeypatch.setattr(sql_bins, "GROUPS", 1)  # so that the search takes several passes
    random, rows = np.random.default_rng(1), 5100
    extremes = [np.inf, -np.inf, np.nan] if db.dialect != "mysql" else [1e308, -1e308, 0.0]
    columns = {
        "skewed": np.exp(random.normal(0, 12, rows)),
        "piled": random.normal(size=rows) * (random.random(rows) < 0.3),
        "neighbours": 1 + random.integers(0, 400, rows) * 2.0**-52,
        "outlier": np.append(random.integers(0, 254, rows - 1) / 10, 1e30),
        "endless": np.append(random.normal(size=rows - 300), extremes * 100),
        "y": random.integers(0, 2, rows) * 1.0,
    }
    fill(db, dict.fromkeys(columns, DOUBLE), {n: v.tolist() for n, v in columns.items()})
    with (
        open_source(db.url, ReadOptions()) as loaded,
        open_source(db.url, ReadOptions(), in_database=True) as counted,
    ):
        for one, other in zip(loaded.layout.bins, counted.layout.bins, strict=True):
            np.testing.assert_equal(vars(one), vars(other))
        root = Subset(loaded.totals)
        np.testing.assert_equal(counted.histograms([root]), loaded.histograms([root]))
        edges = loaded.layout.bins[4].edges.tolist()
        windows = [Window(root, 4, edges[0], edges[3]), Window(root, 4, None, edges[2])]
        np.testing.assert_equal(counted.value_histograms(windows), loaded.value_histograms(windows))


def test_subsets_may_lie_deep_and_under_rival_splits(db):
    create(db, loans(400))
    reading = ReadOptions(ignore=["weight"])
    with open_source(db.url, reading) as loaded:
        pass

    def subset(parent, condition):
        made = Subset(loaded.totals, parent, condition)
        made.counts = loaded.class_counts(loaded.rows(made))
        return made

    root = Subset(loaded.totals)
    rival = subset(root, Interval("age", low=30))
    subsets = [subset(rival, Values("shop", frozenset({"001", "002"})))]
    rest = subset(root, Values("shop", frozenset(f"{i:03}" for i in range(3, 40))))
    for age in range(20, 60):
        subsets.append(subset(rest, Interval("age", high=age)))
        rest = subset(rest, Interval("age", low=age, low_closed=False))
    with open_source(db.url, reading, in_database=True) as counted:
        np.testing.assert_equal(counted.histograms(subsets), loaded.histograms(subsets))


def test_scans_grow_with_depth_and_not_with_nodes_or_columns():
    def queries(columns, depth):
        cells = np.random.default_rng(0).integers(0, 3, (columns, 2000))
        table = {f"x{i}": column for i, column in enumerate(cells)} | {"y": cells.sum(axis=0) % 4}
        with open_source(pa.table(table), ReadOptions(), classic=True, in_database=True) as counted:
            tree, _ = learn(counted, LearnOptions(classic=True, max_depth=depth))
        return counted.engine.queries, len(tree.rules)

    (shallow, few), (deep, many), (wide, _) = queries(6, 2), queries(6, 5), queries(24, 2)
    assert many > 6 * few
    assert (deep, wide) == (shallow + 3, shallow)


@pytest.mark.parametrize("column", ["age", "grade"])
def test_rows_that_change_between_scans_are_refused(tmp_path, column):
    with databases.database("sqlite", tmp_path) as db:
        create(db, loans(2000))
        query = f"SELECT {column}, owner, approved FROM loans WHERE random() > 0"
        with pytest.raises(Id3genError, match="rows changed"):
            id3gen.train(db.url, query=query, classic=True, in_database=True)


@pytest.mark.parametrize(("weight", "cause"), [(-1, "negative"), (None, "missing"), (0, "is 0")])
def test_bad_weights_are_refused(weight, cause):
    table = {"x": [1, 2], "w": [weight, 0], "y": ["a", "b"]}
    with pytest.raises(Id3genError, match=cause):
        id3gen.train(table, weight="w", in_database=True)


def test_a_messy_file_is_read_as_in_memory(tmp_path):
    random = np.random.default_rng(2)
    lines = ["Export of March", "", "prix;Größe;date;ok"]
    for price, size in zip(random.integers(0, 3000, 200), random.integers(0, 3, 200), strict=True):
        label = random.choice(["oui", "Oui "] if price > 1500 or size == 2 else ["non"])
        cell = "n/a" if price % 17 == 0 else f"{price:,} €".replace(",", ".")
        lines.append(f"{cell};{['klein', ' KLEIN', 'groß'][size]};2024-01-{price % 28 + 1};{label}")
    (path := tmp_path / "messy.csv").write_text("\n".join(lines), "cp1252")
    tree = same(path, decimal=",").tree
    assert len(tree.target.labels) == 2 and set(tree.column) == {"prix", "Größe"}


def test_labels_that_differ_only_in_case_stay_apart_if_a_column_separates_them():
    table = {"x": list(range(90)) * 2, "y": (["m"] * 30 + ["M"] * 30 + ["k"] * 30) * 2}
    assert same(table).tree.target.labels == ("M", "k", "m")


@pytest.fixture
def crowded(monkeypatch):
    """Columns with too many different texts to fetch, the first rows of which do not show it."""
    monkeypatch.setitem(limits.LIMITS, "values in a column", 600)
    monkeypatch.setattr(sql_scans, "SAMPLE", 10)
    monkeypatch.setattr(sql_scans, "GROUPS", 1000)
    amounts = np.random.default_rng(3).normal(0, 100, 900)
    return {
        "name": [f"person {i}" for i in range(900)],
        "account": [f"{i:06}" for i in range(900)],
        "amount": ["NA" if i % 9 == 0 else f"{x:.3f}" for i, x in enumerate(amounts)],
        "y": ["high" if x > 20 else "low" for x in amounts],
    }


def test_crowded_text_is_left_out_or_read_as_numbers(db, crowded):
    fill(db, dict.fromkeys(crowded, "TEXT"), crowded)
    tree = same(db.url, max_depth=2).tree
    assert list(tree.training.left_out) == ["name", "account"]
    assert tree.column["amount"].missing == ("NA",)


def test_crowded_numbers_may_have_a_decimal_comma_but_no_other_dress(crowded, tmp_path):
    def written(dress):
        rows = (f"{dress(x)};{y}\n" for x, y in zip(crowded["amount"], crowded["y"], strict=True))
        (tmp_path / "t.csv").write_text("amount;y\n" + "".join(rows))
        return tmp_path / "t.csv"

    path = written(lambda x: x.replace(".", ","))
    assert id3gen.train(path, in_database=True).tree == id3gen.train(path).tree
    with pytest.raises(Id3genError, match="Store them as plain numbers"):
        id3gen.train(written(lambda x: x if x == "NA" else f"{x} €"), in_database=True)
    with pytest.raises(Id3genError, match="holds numbers, but also 'soon'"):
        id3gen.train(written(lambda x: x.replace("NA", "soon")), in_database=True)


@pytest.mark.parametrize("write", [pa.parquet.write_table, pa.csv.write_csv])
def test_a_glob_is_one_table(tmp_path, write):
    table = pa.table(loans(400)).drop_columns("weight")
    write(table, tmp_path / "whole")
    write(table[:150], tmp_path / "part[1]")
    write(table[150:], tmp_path / "part'2")
    options = {"max_depth": 3}
    assert same(tmp_path / "part*", **options) == id3gen.train(tmp_path / "whole", **options)
    write(table.drop_columns("age").append_column("other", table["age"]), tmp_path / "part3")
    with pytest.raises(Id3genError, match="columns"):
        id3gen.train(tmp_path / "part*", in_database=True)


def test_a_table_that_will_not_fit_is_counted_in_place_or_refused(tmp_path, monkeypatch):
    table = pa.table(loans(400))
    pa.parquet.write_table(table, parquet := tmp_path / "t.parquet")
    pa.csv.write_csv(table, csv := tmp_path / "t.csv")
    (packed := tmp_path / "t.csv.gz").write_bytes(gzip.compress(csv.read_bytes()))
    table.to_pandas().to_json(json := tmp_path / "t.json", orient="records")
    monkeypatch.setattr(memory, "available_bytes", lambda: 50_000)
    with databases.database("sqlite", tmp_path) as db:
        create(db, loans(400))
        for data in (parquet, csv, db.url):
            with open_source(data, ReadOptions()) as counted:
                assert not isinstance(counted, MemorySource)
                assert "--in-database" in counted.schema.notes[-1]
    monkeypatch.setitem(sys.modules, "duckdb", None)
    for data in (packed, json, parquet):
        with pytest.raises(Id3genError, match=r"too large for memory.*--in-database"):
            id3gen.train(data)


@pytest.mark.spark
def test_a_spark_frame_is_counted_on_spark_and_left_as_it_was():
    from pyspark.sql import SparkSession
    from pyspark.sql.functions import collate

    settings = {"spark.ui.enabled": "false"}
    spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    table = pa.table(loans(5600))
    frame = spark.createDataFrame(table).withColumn("grade", collate("grade", "UNICODE_CI_AI"))
    before = spark.conf.getAll
    options = {"weight": "weight", "max_depth": 4}
    counted, loaded = (id3gen.train(data, **options).tree for data in (frame.cache(), table))
    assert (counted.nodes, counted.columns) == (loaded.nodes, loaded.columns)
    assert counted.training.dialect == "spark"
    assert frame.storageLevel.useMemory and not spark.catalog.listTables()
    assert spark.conf.getAll == before
    spark.stop()


@pytest.mark.server
def test_postgres_reads_the_table_once_for_a_level(tmp_path):
    with databases.database("postgres", tmp_path) as db:
        create(db, loans(5200))
        with open_source(db.url, ReadOptions(), in_database=True) as counted:
            asked = "SELECT seq_scan FROM pg_stat_xact_user_tables WHERE relname = 'loans'"
            [(before,)] = counted.engine.run(asked)
            counted.histograms([Subset(counted.totals)])
            assert counted.engine.run(asked) == [(before + 1,)]


def test_the_sql_for_weights_grows_only_in_step_with_the_labels(tmp_path):
    def sql_size(labels):
        path, rows = tmp_path / f"{labels}.csv", range(120)
        path.write_text("w,x,y\n" + "".join(f"{1 + i / 7},{i % 9},q{i % labels}\n" for i in rows))
        with open_source(path, ReadOptions(weight="w"), in_database=True) as source:
            return source.rows.count("'q1'"), len(source.rows)

    (_, few), (label_tests, many) = sql_size(10), sql_size(40)
    assert label_tests == 1 and many < 4 * few
