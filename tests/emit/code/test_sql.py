"""Shapes, names, guards and limits of the SQL. Agreement with the model is in test_one_answer."""

import re
from dataclasses import replace

import jinja2
import pytest
import sqlglot
from sqlglot import exp
from support import databases, one_answer, trees
from support.building import model_of
from support.hard_models import CASES, TEXTS, UNTIDY, balanced, lookup, named
from support.one_answer import by_sql, load, sql
from support.oracle import by_oracle

import id3gen
from id3gen.emit.code.sql_header import Header, read_header
from id3gen.engines.dialects import DIALECTS
from id3gen.errors import Id3genError
from id3gen.model.cells import notation_of
from id3gen.model.notation import Notation

TENNIS = trees.tennis()
DAYS = [
    {"Outlook": "Rain", "Humidity": 80.0, "Wind": "Strong"},
    {"Outlook": "Sunny", "Humidity": 70.0, "Wind": None},
]
NOT_RUN = {"sqlserver": "tsql", "bigquery": "bigquery", "snowflake": "snowflake"}


@pytest.fixture(params=one_answer.ENGINES)
def db(request, tmp_path):
    with one_answer.database(request.param, tmp_path) as made:
        yield made


def values(db, expression, table="t"):
    return [value for (value,) in db.run(f"SELECT {expression} FROM {table} ORDER BY row_position")]


def refused_or_null(db, expression):
    try:
        return set(values(db, expression)) == {None}
    except Exception as error:  # each driver has its own
        return "invalid input syntax" in str(error)


def test_plain_data_gives_plain_sql():
    assert "  WHEN TRIM(Outlook) COLLATE NOCASE = 'overcast' THEN 'Yes'  -- R1\n" in sql(TENNIS)
    text = sql(TENNIS, typed=True)
    assert "  WHEN Outlook = 'Overcast' THEN 'Yes'  -- R1\n" in text
    assert "  WHEN Outlook = 'Sunny' AND Humidity <= 77.5 THEN 'Yes'  -- R4\n" in text


def test_each_value_that_an_expression_returns(db):
    load(db, "t", DAYS)
    options = {"dialect": db.dialect, "quote_names": True, "positive": "yes"}
    assert values(db, sql(TENNIS, **options)) == ["No", "Yes"]
    assert values(db, sql(TENNIS, returns="rule", **options)) == ["R2", "R4"]
    assert values(db, sql(TENNIS, returns="confidence", **options)) == [1, 1]
    assert values(db, sql(TENNIS, returns="probability", **options)) == [0, 1]


def test_a_view_keeps_awkward_text(db):
    tree, rows = lookup(TEXTS, TEXTS[::-1])
    load(db, "t", rows)
    db.run(sql(tree, dialect=db.dialect, shape="view", table="t", positive=TEXTS[-1]))
    assert values(db, "prediction", "t_scored") == [label for label, *_ in by_oracle(tree, rows)]
    assert values(db, "probability", "t_scored")[:2] == [1, 0]


def test_a_view_in_a_schema_with_renamed_columns(tmp_path):
    with databases.database("duckdb", tmp_path) as db:
        db.run('CREATE SCHEMA "my.schema"')
        load(db, '"my.schema"."order"', DAYS, {"Wind": "rule"})
        table = '"my.schema".order'
        db.run(sql(TENNIS, dialect="duckdb", shape="view", table=table, rename="Wind=rule"))
        view = '"my.schema".order_scored'
        assert values(db, "rule", view) == ["Strong", None]
        assert values(db, "id3gen_rule", view) == ["R2", "R4"]


def test_a_dbt_macro_leaves_text_inert(tmp_path):
    for tree, rows in (lookup(TEXTS, TEXTS[::-1]), named(TEXTS)):
        macro = sql(tree, shape="dbt", name="score", rename={tree.target.name: "{{ 1 / 0 }}"})
        with databases.database("sqlite", tmp_path) as db:
            load(db, "t", rows)
            expression = jinja2.Template(macro).module.score()
            assert values(db, expression) == [label for label, *_ in by_oracle(tree, rows)]


@pytest.mark.parametrize("name", ["loan amount", "true", "user", "current_date"])
def test_a_column_that_the_table_lacks_is_an_error(name, db):
    tree, _ = named(["x", name])
    load(db, "t", [{"x": 2.0}])
    with pytest.raises(Exception, match=name):
        values(db, sql(tree, dialect=db.dialect))


@pytest.mark.parametrize("text", ["$1,200", "12abc", "1,5", "1e", "-"])
def test_text_that_is_no_plain_number_is_never_guessed_at(text, db):
    tree, _ = lookup([1.0, 2.0, 3.0])
    load(db, "t", [{"x": text}])
    assert refused_or_null(db, sql(tree, dialect=db.dialect))


def test_a_point_is_refused_in_text_where_the_mark_was_a_comma(db):
    tree, _ = lookup([1.0, 2.0, 3.0])
    tree = replace(tree, columns=(replace(tree.columns[0], decimal=","),))
    load(db, "t", [{"x": "1.200"}, {"x": "2"}])
    load(db, "numbers", [{"x": 1.2}])
    assert values(db, sql(tree, dialect=db.dialect)) == [None, "label 1"]
    assert values(db, sql(tree, dialect=db.dialect), "numbers") == ["label 0"]


@pytest.mark.parametrize("typed", [False, True])
def test_integers_compare_as_doubles(typed, db):
    tree, _ = named(["x"])
    for cut, cell in ((2.0**53, 2**53 + 1), (257.515231, 257.515231)):
        tests = (
            replace(tree.nodes[1].condition, low=cut),
            replace(tree.nodes[2].condition, high=cut),
        )
        nodes = [replace(n, condition=t) for n, t in zip(tree.nodes[1:], tests, strict=True)]
        load(db, table := type(cell).__name__ + "s", [{"x": cell}])
        assert (
            by_sql(
                model_of(tree.target, tree.columns, (tree.nodes[0], *nodes), tree.training),
                db,
                table,
                typed=typed,
            )[0][0]
            == 0
        )


@pytest.mark.parametrize(
    ("dialect", "listing"),
    [
        ("duckdb", "SELECT keyword_name FROM duckdb_keywords()"),
        *(
            pytest.param(*each, marks=pytest.mark.server)
            for each in [
                ("postgres", "SELECT word FROM pg_get_keywords()"),
                ("mysql", "SELECT lower(word) FROM information_schema.keywords"),
            ]
        ),
    ],
)
def test_every_keyword_of_an_engine_serves_as_a_name(dialect, listing, tmp_path):
    with databases.database(dialect, tmp_path) as db:
        words = sorted({word for (word,) in db.run(listing)})
        db.create("t", dict.fromkeys(words, "SMALLINT"), [[7] * len(words)])
        tests = [f"{DIALECTS[dialect].identifier(word)} = 7" for word in words]
        assert db.run(f"SELECT {', '.join(tests)} FROM t") == [(True,) * len(words)]


@pytest.mark.parametrize("dialect", databases.EMBEDDED)
def test_values_told_apart_by_case_stay_apart_under_any_collation(dialect, tmp_path):
    tree, _ = lookup(["abc", "ABC"])
    with databases.database(dialect, tmp_path) as db:
        db.create(
            "t", {"row_position": "INT", "x": "TEXT COLLATE NOCASE"}, enumerate(["abc", "ABC"])
        )
        assert values(db, sql(tree, dialect=dialect)) == ["label 0", "label 1"]


def test_names_from_postgres_keep_their_case():
    tree = replace(TENNIS, training=replace(TENNIS.training, dialect="postgres"))
    assert "WHEN \"Outlook\" = 'Overcast'" in sql(tree, typed=True)
    assert "WHEN Outlook = 'Overcast'" in sql(TENNIS, dialect="postgres", typed=True)


def test_the_header_reads_back():
    rename = {"Wind": 'w="x"\r\n{{ ${y} \\', "Outlook": "天气"}
    options = {"table": "a.b c", "name": "v", "typed": True, "quote_names": True, "rename": rename}
    text = sql(TENNIS, dialect="mariadb", shape="view", positive="No", **options)
    columns = ("prediction", "rule", "confidence", "probability")
    expected = Header(TENNIS.fingerprint, "mysql", "view", None, columns, 0, **options)
    assert read_header(text) == read_header(text.replace("\n", "\r\n")) == expected
    edits = [("id3gen:", ""), ("shape=", "shape "), ('"]', ""), ("=0 ", "=[0] "), ('"rule"', "2")]
    for damaged in (text.replace(*edit) for edit in edits):
        with pytest.raises(Id3genError, match="compile the file again"):
            read_header(damaged)


@pytest.mark.parametrize("dialect", NOT_RUN)
@pytest.mark.parametrize(
    "case", ["abstaining", "booleans", "spellings of missing", "float labels", *UNTIDY]
)
def test_dialects_that_cannot_run_here_parse(dialect, case):
    tree, _ = (CASES | UNTIDY)[case]()
    for typed in (False, True):
        text = sql(tree, dialect=dialect, shape="view", table="a.order", typed=typed)
        view = sqlglot.parse_one(text, read=NOT_RUN[dialect])
        assert isinstance(view, exp.Create)
        assert {column.name for column in view.find_all(exp.Column)} == set(tree.column)


@pytest.mark.parametrize("dialect", NOT_RUN)
def test_their_literals_spell_the_text(dialect):
    def text_in(part):
        if isinstance(part, exp.Add):
            return text_in(part.left) + text_in(part.right)
        if isinstance(part, exp.Func):
            return chr(int(part.expressions[0].name))
        return part.name

    for text in TEXTS:
        literal = DIALECTS[dialect].string(text)
        assert literal.isprintable() and not re.search(r"\{[{%#]|\$[{(]", literal)
        if "\\u" not in literal:  # sqlglot leaves these escapes as they are
            assert text_in(sqlglot.parse_one(literal, read=NOT_RUN[dialect])) == text


@pytest.mark.slow
@pytest.mark.parametrize("notation", [Notation(), notation_of(["$(1.200,5)", "5 %", "7-"], ",")])
def test_the_deepest_sql_fits_sqlite_inside_a_query(notation, tmp_path):
    tree, rows = balanced(9)
    column = replace(tree.columns[0], missing=("?", "N/A", "-", "-999"), decimal=",")
    column = replace(column, notation=notation)
    with databases.database("sqlite", tmp_path) as db:
        load(db, "t", rows)
        query = sql(replace(tree, columns=(column,)), shape="select", table="t")[:-2]
        db.run(f"CREATE VIEW v AS SELECT * FROM (SELECT * FROM ({query}))")
        assert values(db, "rule", "v") == [rule for _, rule, _ in by_oracle(tree, rows)]


def test_sql_server_nests_within_its_ten_levels():
    text = sql(balanced(10)[0], dialect="sqlserver")
    depth = deepest = 0
    for word in re.findall(r"\bCASE\b|\bEND\b", text):
        deepest = max(deepest, depth := depth + (1 if word == "CASE" else -1))
    assert deepest < 10  # IIF is the tenth
    assert sorted(re.findall(r"-- R(\d+)", text), key=int) == [str(n + 1) for n in range(1024)]


@pytest.mark.parametrize(
    ("tree", "options", "message"),
    [
        (TENNIS, {"dialect": "postgress"}, "Did you mean 'postgres'"),
        (TENNIS, {"shape": "view"}, "--table"),
        (TENNIS, {"table": "t"}, "--as select"),
        (TENNIS, {"shape": "select", "table": "a..b"}, "SCHEMA.TABLE"),
        (TENNIS, {"shape": "dbt", "name": "a b"}, "letters"),
        (TENNIS, {"returns": "probability"}, "--positive"),
        (TENNIS, {"rename": "Wnd=w"}, "Did you mean 'Wind'"),
        (TENNIS, {"rename": "Wind=OUTLOOK"}, "one column in sqlite"),
        (named(["x" * 63 + "a", "x" * 63 + "b"])[0], {"dialect": "postgres"}, "--rename"),
        (named(["😀"])[0], {"dialect": "mysql"}, "--rename"),
        (balanced(10)[0], {"dialect": "bigquery", "shape": "view", "table": "t"}, "--max-rules"),
        (named([f"x{i}" for i in range(500)])[0], {"flat": True}, "--max-rules"),
        (balanced(11)[0], {"dialect": "spark", "flat": True}, "--max-rules"),
    ],
)
def test_refusals_name_the_remedy(tree, options, message):
    with pytest.raises(Id3genError, match=message):
        id3gen.Model(tree).emit("sql", **options)
