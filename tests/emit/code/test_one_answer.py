"""The model, its Python and its SQL give every row the oracle's label, rule and confidence."""

import csv
import random
import re
from contextlib import suppress

import pytest
from support import one_answer, trees
from support.hard_models import CASES, LARGE, UNTIDY, random_table
from support.one_answer import (
    by_model,
    by_python,
    by_sql,
    check_model,
    check_python,
    check_sql,
    sql,
)
from support.oracle import by_oracle
from support.written_lists import random_lists

import id3gen
from id3gen.emit.formats import emit
from id3gen.errors import Id3genError
from id3gen.model.cells import read_cell
from id3gen.verify.verification import verify

ALL = [*CASES, *(pytest.param(name, marks=pytest.mark.slow) for name in LARGE)]


@pytest.fixture(params=one_answer.ENGINES, scope="module")
def db(request, tmp_path_factory):
    with one_answer.database(request.param, tmp_path_factory.mktemp("db")) as made:
        if made.dialect == "postgres":  # its JIT compiler takes minutes over thousands of rules
            made.run(f"ALTER DATABASE {made.run('SELECT current_database()')[0][0]} SET jit = off")
        yield made


@pytest.mark.parametrize("case", ALL)
def test_hard_cases_in_the_model_and_in_python(case):
    tree, rows = (CASES | LARGE)[case]()
    check_model(tree, rows)
    check_python(tree, rows)
    check_python(tree, rows, flat=True)


@pytest.mark.slow
@pytest.mark.parametrize("case", LARGE)
def test_large_models_in_sql(case, db):
    tree, rows = LARGE[case]()
    one_answer.load(db, "large", one_answer.as_text(rows))
    rule = sql(tree, dialect=db.dialect, returns="rule")
    found = db.run(f"SELECT {rule} FROM large ORDER BY row_position")
    db.run("DROP TABLE large")
    assert found == [(rule,) for _, rule, _ in by_oracle(tree, rows)]


@pytest.mark.parametrize("case", CASES)
def test_hard_cases_in_sql(case, db):
    tree, rows = CASES[case]()
    if case == "spellings of missing":  # only text can hold these
        one_answer.load(db, "texts", rows)
        assert by_sql(tree, db, "texts") == by_oracle(tree, rows)
    else:
        check_sql(tree, rows, db)


@pytest.mark.parametrize("case", UNTIDY)
def test_untidy_cells_in_the_model_and_in_python(case):
    tree, rows = UNTIDY[case]()
    expected = by_oracle(tree, rows)
    assert by_python(tree, rows) == expected
    assert [by_model(tree, [row])[0] for row in rows] == expected


@pytest.mark.parametrize("case", UNTIDY)
def test_untidy_cells_in_sql(case, db):
    tree, rows = UNTIDY[case]()
    one_answer.load(db, "untidy", rows)
    found = by_sql(tree, db, "untidy")
    db.run("DROP TABLE untidy")
    assert found == by_oracle(tree, rows)


def scrambled(rows):
    """Cells with a character or two added, changed or lost."""
    rng, cells = random.Random(0), [row["x"] for row in rows if row["x"]]
    characters = sorted({*"".join(cells), *"0,.- +e\u0130\u212a"})
    for _ in range(300):
        cell = rng.choice(cells)
        for _ in range(rng.randint(1, 2)):
            at = rng.randint(0, len(cell))
            cell = cell[:at] + rng.choice(["", *characters]) + cell[at + rng.randint(0, 1) :]
        yield cell


def rule_or_none(tree, cell):
    try:
        value = read_cell(tree.columns[0], cell)
    except Id3genError:
        return None
    return next(rule.id for rule in tree.rules if all(value in test for test in rule.conditions))


@pytest.mark.parametrize("case", UNTIDY)
def test_any_cell_gets_the_models_answer_or_none(case, db):
    tree, rows = UNTIDY[case]()
    cells = [cell for cell in scrambled(rows) if not re.search(r"e[-+]?\d{3}", cell)]
    one_answer.load(db, "scrambled", [{"x": cell} for cell in cells])
    found = [rule for _, rule, _ in by_sql(tree, db, "scrambled")]
    db.run("DROP TABLE scrambled")
    decide = one_answer.module(tree)["decide"]
    for cell, in_sql in zip(cells, found, strict=True):
        expected = rule_or_none(tree, cell)
        assert in_sql in (expected, None), cell
        with suppress(ValueError):
            assert decide({"x": cell}).rule == expected, cell
    assert len(set(found)) > 2


@pytest.mark.parametrize("case", ["accounting", "points", "percent", "yes and no", "accents"])
@pytest.mark.parametrize("format", ["py", "sql"])
def test_verify_passes_code_that_reads_untidy_cells(case, format, tmp_path):
    tree, rows = UNTIDY[case]()
    (path := tmp_path / f"rules.{format}").write_text(emit(tree, format), encoding="utf-8")
    assert verify(tree, path, data=rows[:3])


def random_trees(count):
    for seed in range(count):
        tree = trees.awkward_tree(seed)
        rows = trees.awkward_rows(tree, 60)
        # An engine's text can differ from the double beside zero that it stands for.
        yield tree, [row for row in rows if not {5e-324, -5e-324} & set(row.values())]
        yield random_table(seed, splits=("binary", "multiway")[seed % 2])


def test_random_trees_in_the_model_and_in_python():
    for tree, rows in random_trees(12):
        check_model(tree, rows)
        check_python(tree, rows)
        check_python(tree, rows, flat=True)


def test_random_trees_in_sql(db):
    count = {"duckdb": 2, "spark": 3}.get(db.dialect, 8)
    for index, (tree, rows) in enumerate(random_trees(count)):
        check_sql(tree, rows, db, flat=index % 3 == 0)


def test_written_lists_in_the_model_and_in_python():
    for model, rows in random_lists(20):
        check_model(model, rows)
        check_python(model, rows)
        check_python(model, rows, flat=True)
        predicted = id3gen.Model(model).predict(rows).tolist()
        assert list(map(repr, predicted)) == [repr(label) for label, *_ in by_oracle(model, rows)]


def test_written_lists_in_sql(db):
    count = {"duckdb": 5, "spark": 3}.get(db.dialect, 10)
    for index, (model, rows) in enumerate(random_lists(count)):
        check_sql(model, rows, db, flat=index % 4 == 1)


def public_tables(data, most=None):
    """Each table's model, rows and answers. With `most`, all come from a sample of its rows."""
    paths = sorted((data / "uci").glob("*.csv"))
    assert paths
    for path in paths:
        with open(path, newline="", encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        source = path
        if most:
            source = rows = rows[:: 1 + len(rows) // most]
        tree = id3gen.train(source, target=list(rows[0])[-1]).rule_list
        used = [{name: row[name] for name in tree.column or row} for row in rows]
        expected = by_oracle(tree, used)
        assert by_model(tree, source) == expected, path.name
        yield path, tree, used, expected


@pytest.mark.slow
def test_every_row_of_the_public_tables(data, tmp_path):
    with (
        one_answer.database("sqlite", tmp_path) as sqlite,
        one_answer.database("duckdb", tmp_path) as duckdb,
    ):
        for index, (path, tree, rows, expected) in enumerate(public_tables(data)):
            assert by_python(tree, rows) == expected, path.name
            one_answer.load(sqlite, f"t{index}", rows)
            assert by_sql(tree, sqlite, f"t{index}") == expected, path.name
            for text in (True, False):  # without all_varchar, yes and no become booleans
                source = f"read_csv('{path}', header=true, all_varchar={text}, sample_size=-1)"
                numbered = f"SELECT row_number() OVER () AS row_position, * FROM {source}"
                duckdb.run(f"CREATE OR REPLACE TABLE t AS {numbered}")
                texts = {name for name, kind, *_ in duckdb.run("DESCRIBE t") if kind == "VARCHAR"}
                typed = all(c.kind == "category" or c.name not in texts for c in tree.columns)
                assert by_sql(tree, duckdb, "t", typed=typed) == expected, path.name


@pytest.mark.parametrize("dialect", one_answer.ENGINES[2:])
def test_samples_of_the_public_tables_on_servers(dialect, data, tmp_path):
    with one_answer.database(dialect, tmp_path) as db:
        for index, (path, tree, rows, expected) in enumerate(public_tables(data, most=600)):
            one_answer.load(db, f"t{index}", rows)
            assert by_sql(tree, db, f"t{index}", quote_names=True) == expected, path.name
