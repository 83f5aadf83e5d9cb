import hashlib
import json
import uuid
from itertools import product

import pytest
from sqlalchemy import make_url
from support import databases, mutants, trees
from support.building import model_of
from support.hard_models import lookup

import id3gen
from id3gen.emit.formats import emit
from id3gen.errors import Id3genError
from id3gen.model import Column, Interval, Node, Target, Training, Values, saved
from id3gen.verify import run_python
from id3gen.verify.probe_rows import ProbeRows
from id3gen.verify.verification import verify

TENNIS = trees.tennis()
COLUMNS = {"Outlook": "VARCHAR(20)", "Humidity": "DECIMAL(5, 2)", "Wind": "VARCHAR(20)"}
DAYS = [("Sunny", 77.5, "Weak"), ("Sunny", 90, None), ("Rain", None, "Strong"), ("Fog", 1, "")]


@pytest.fixture
def write(tmp_path):
    def write(tree, format, old="", new="", **options):
        text = emit(tree, format, **options)
        assert old in text
        path = tmp_path / f"rules.{format}"
        path.write_text(text.replace(old, new, 1), encoding="utf-8")
        return path

    return write


@pytest.fixture(params=databases.ENGINES)
def db(request, tmp_path):
    with databases.database(request.param, tmp_path) as made:
        yield made


def coded():
    """Booleans, integer codes, a sentinel, a decimal comma, and a cut at zero."""
    columns = (
        Column("on", "category", ("False", "True")),
        Column("code", "category", ("1", "2")),
        Column("100%", "number", missing=("-999", "n/a"), decimal=","),
    )
    tests = [
        (0, Values("on", frozenset(["False"]), True, True)),
        (1, Values("code", frozenset(["1"]), missing=True)),
        (1, Values("code", frozenset(["2"]), new=True)),
        (0, Values("on", frozenset(["True"]))),
        (4, Interval("100%", high=0.0)),
        (4, Interval("100%", 0.0, 257.515231, False, missing=True)),
        (4, Interval("100%", low=257.515231, low_closed=False)),
    ]
    nodes = [Node(up, test, (i, 2), i % 2) for i, (up, test) in enumerate([(None, None), *tests])]
    return model_of(Target("y", (False, True)), columns, tuple(nodes), Training(9))


TREES = [TENNIS, coded(), trees.one_rule(), mutants.subject(0, 15, refusing=True)]


@pytest.mark.parametrize("tree", TREES)
def test_fresh_python_passes(tree, write):
    result = verify(tree, write(tree, "py"))
    assert result.passed and result.rows and not result.notes
    assert result.compared == ("label", "rule", "confidence", "probabilities")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"typed": True, "flat": True, "returns": "confidence"},
        {"shape": "view", "table": "a.b c", "name": "as select", "positive": 1},
        {"shape": "dbt", "returns": "rule", "quote_names": True},
    ],
)
def test_fresh_sql_passes(db, options, write):
    for tree in TREES:
        own = {"positive": tree.target.labels[1]} if "positive" in options else {}
        result = verify(tree, write(tree, "sql", dialect=db.dialect, **options | own), db=db.url)
        assert result.passed and result.rows and not result.notes, result
        assert result.engine == db.dialect


@pytest.mark.parametrize("seed", range(2))
def test_awkward_text_reaches_the_engine_unchanged(db, seed, write):
    tree = trees.awkward_tree(seed)
    rename = {name: f"it's {at}% --" for at, name in enumerate(tree.column)}
    path = write(tree, "sql", dialect=db.dialect, shape="select", table="t", rename=rename)
    assert (result := verify(tree, path, db=db.url)), result


def test_a_difference_names_the_row_both_answers_and_the_rule(db, write):
    result = verify(
        TENNIS, write(TENNIS, "sql", "<= 77.5", "< 77.5", dialect=db.dialect), db=db.url
    )
    first = result.differences[0]
    assert (first.row["Outlook"], first.row["Humidity"], first.rule) == ("Sunny", 77.5, "R4")
    assert (first.model, first.file, first.arm) == ({"label": "Yes"}, {"label": "No"}, "R5")


def test_a_wrong_arm_fails_even_with_the_right_label(write):
    path = write(TENNIS, "sql", "'overcast'", "'overcast' AND 1 = 0")
    path.write_text(path.read_text().replace("'No'  -- R2", "'Yes'  -- R2"))
    (wrong,) = (each for each in verify(TENNIS, path).differences if each.rule == "R1")
    assert wrong.model == wrong.file
    assert wrong.arm in ("R2", "R3")
    assert f"-- {wrong.arm}" in path.read_text().splitlines()[wrong.line - 1]


@pytest.mark.parametrize(
    ("format", "old", "new"),
    [
        ("sql", "CASE\n", "CASE WHEN Wind = 'Gale' AND Outlook = 'Rain' THEN 'No'\n"),
        ("sql", "CASE\n", "CASE WHEN Humidity = -12.25 THEN 'No'\n"),
        (
            "py",
            "    return decide(",
            '    if row["Wind"] == "Gale": return "No"\n    return decide(',
        ),
    ],
)
def test_an_exception_for_a_value_that_the_rules_never_name(format, old, new, write):
    result = verify(TENNIS, write(TENNIS, format, old, new))
    assert result.differences[0].source.startswith("edited literals")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("'R3'", "'R2'"),
        ("THEN 1.0", "THEN 0.9"),
        ("FROM t;", "FROM t WHERE Wind <> 'Gale';"),
        ("FROM t;", "FROM t; DROP TABLE t;"),
        ("AS prediction", "AS guess"),
        ("CASE\n", "CAS\n"),
    ],
)
def test_an_edited_view_fails(old, new, write):
    result = verify(TENNIS, write(TENNIS, "sql", old, new, shape="view", table="t"))
    assert not result.passed and "FAILED" in repr(result)


def test_a_harmless_edit_passes_with_a_note(write):
    path = write(TENNIS, "sql", "CREATE VIEW", "create or replace view", shape="view", table="t")
    result = verify(TENNIS, path)
    assert result.passed and "not what compile writes" in result.notes[0]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"def predict(row:", "SyntaxError"),
        (b"\xff\0", "Python stopped"),
        (b"x = 1", "no function predict"),
        (b"import os; os._exit(0)", "Python stopped"),
        (b"while True: pass", "no answer in"),
        (b"def predict(row): print('hello'); return row['Sky']", "KeyError: 'Sky'"),
        (b"def predict(row): return float('nan')", "fingerprint"),
    ],
)
def test_foreign_python_fails_clearly(source, message, tmp_path, monkeypatch):
    monkeypatch.setattr(run_python, "TIMEOUT", 0.3 if b"while" in source else 60)
    (path := tmp_path / "other.py").write_bytes(source)
    result = verify(TENNIS, path)
    assert not result.passed and message in repr(result)
    json.dumps(result.to_dict(), allow_nan=False)


def test_the_file_of_another_model_fails(write):
    result = verify(TENNIS, write(coded(), "sql"))
    assert "no such column" in result.error and "fingerprint" in result.notes[0]


@pytest.mark.parametrize(
    ("format", "options", "given", "message"),
    [
        ("txt", {}, {}, "neither"),
        ("py", {}, {"db": "sqlite://"}, "for SQL"),
        ("sql", {"old": "-- id3gen:", "new": "--"}, {}, "compile the file again"),
        ("sql", {"dialect": "postgres"}, {}, "--db URL"),
        ("sql", {"dialect": "snowflake"}, {}, "cannot run SQL on snowflake"),
        ("sql", {}, {"table": "t"}, "--db URL"),
        ("sql", {}, {"db": "sqlite://", "table": "t"}, "no such table"),
    ],
)
def test_bad_usage(format, options, given, message, write):
    with pytest.raises(Id3genError, match=message):
        verify(TENNIS, write(TENNIS, format, **options), **given)


@pytest.mark.parametrize("format", ["py", "sql"])
def test_data_goes_to_the_file_as_it_is(format, write, tmp_path):
    (data := tmp_path / "days.csv").write_text(
        "Outlook,Humidity,Wind\nSunny,70,Weak\n overcast,70,Strong\nSunny,$70,Weak\nRain,,\n"
    )
    result = verify(TENNIS, write(TENNIS, format), data=data)
    assert (result.trials[-1].rows, result.trials[-1].differing, result.differing) == (4, 1, 1)
    assert [each.row["Humidity"] for each in result.differences] == ["$70"]
    assert len(result.notes) == 1


@pytest.mark.parametrize(
    ("format", "old", "new"),
    [
        ("sql", "TRIM(tier)", "tier"),
        ("sql", "TRIM(tier) COLLATE NOCASE", "TRIM(tier)"),
        ("sql", "'1', '1.0'", "'1.0'"),
        ("sql", "'(', '-'", "'(', ''"),
        ("sql", "LIKE '%,%'", "LIKE ''"),
        ("sql", "TRIM(pay) COLLATE NOCASE", "TRIM(pay)"),
        ("py", 'text = text.strip(" ")\n    return', "pass\n    return"),
        ("py", "if text.isascii()", "if True"),
        ("py", '"(", "-"', '"(", ""'),
        ("py", "if re.fullmatch(", "if True or re.fullmatch("),
    ],
)
def test_a_file_that_reads_a_cell_otherwise_fails(format, old, new, write):
    cells = product(("pink", "Gold"), ("yes", "no"), ("$1,200", "($5)", "$7", "n/a"))
    rows = [
        {"tier": t, "member": m, "pay": p, "y": t == "pink" and m == "yes" and p != "($5)"}
        for t, m, p in cells
    ]
    tree = id3gen.train(rows * 9, "y").rule_list
    assert verify(tree, write(tree, format), data=rows)
    assert not verify(tree, write(tree, format, old, new))


def test_a_table_is_checked_in_place_and_left_as_it_was(db, write):
    db.create("days", {name.lower(): kind for name, kind in COLUMNS.items()}, DAYS)
    listing = "sqlite_master" if db.dialect == "sqlite" else "information_schema.tables"
    path = write(TENNIS, "sql", dialect=db.dialect, shape="view", table="days")
    result = verify(TENNIS, path, db=db.url, table="days")
    assert result.passed and result.trials[-1].rows == len(db.run("SELECT * FROM days")) == 4
    name = "name" if db.dialect == "sqlite" else "table_name"
    assert not db.run(f"SELECT 1 FROM {listing} WHERE {name} = 'days_scored'")


def test_a_table_brings_its_own_collation(write, tmp_path):
    with databases.database("sqlite", tmp_path) as db:
        columns = COLUMNS | {"Wind": "TEXT COLLATE RTRIM", "Outlook": "TEXT COLLATE NOCASE"}
        db.create("days", columns, [("SUNNY", 90, "Weak")])
        # Blind to case, the column reads SUNNY as predict does; compared exactly, it does not.
        path = write(TENNIS, "sql", typed=True)
        assert verify(TENNIS, path, db=db.url, table="days")
        path.write_text(path.read_text().replace("Outlook ", "Outlook COLLATE BINARY "))
        result = verify(TENNIS, path, db=db.url, table="days")
        assert [each.source for each in result.differences] == ["table days"]


@pytest.mark.server
def test_mysql_without_its_binary_comparison_fails(write, tmp_path):
    tree, old = lookup(["abc", "ABC"])[0], "CAST(CONVERT(x USING utf8mb4) AS BINARY)"
    with databases.database("mysql", tmp_path) as db:
        result = verify(tree, write(tree, "sql", old, "x", dialect="mysql", typed=True), db=db.url)
    assert result.differences[0].row["x"].lower().strip() == "abc"


@pytest.mark.parametrize("dialect", databases.SERVERS)
def test_a_user_who_can_only_read_and_whose_password_never_shows(dialect, write, cli, tmp_path):
    (tmp_path / "model.json").write_text(saved.dumps(TENNIS))
    path = write(TENNIS, "sql", dialect=dialect, shape="view", table="days")
    name = f"reader_{uuid.uuid4().hex[:8]}"
    user, how = (
        (name, "PASSWORD") if dialect == "postgres" else (f"{name}@localhost", "IDENTIFIED BY")
    )
    with databases.database(dialect, tmp_path) as db:
        db.create("days", {name.lower(): kind for name, kind in COLUMNS.items()}, DAYS)
        db.run(f"CREATE USER {user} {how} 'sesame'", f"GRANT SELECT ON days TO {user}")
        try:
            for password, status in ("sesame", 0), ("sesame2", 2):
                url = make_url(db.url).set(username=name, password=password).render_as_string(False)
                flags = ["--db", url, "--table", "days", "--json"]
                done = cli("verify", "model.json", path, *flags, status=status)
                assert "sesame" not in done.stdout + done.stderr
        finally:
            db.run("DROP TABLE days", f"DROP USER {user}")


def test_the_command_and_its_record(cli, write, tmp_path):
    (model := tmp_path / "model.json").write_text(saved.dumps(TENNIS) + "\n")
    path = write(TENNIS, "sql")
    record = json.loads(cli("verify", model, path, "--json").stdout)
    assert record["passed"] and record["rows"] == sum(t["rows"] for t in record["trials"])
    for key, file in ("model_sha256", model), ("file_sha256", path):
        assert record[key] == hashlib.sha256(file.read_bytes()).hexdigest()
    shown = cli("verify", model, write(TENNIS, "sql", "<= 77.5", "<= 77.4"), status=1).stdout
    assert "Humidity = 77.5" in shown and "R4: Outlook is Sunny and Humidity <= 77.5" in shown
    assert 'Model:  label = "Yes"' in shown and 'File:   label = "No"' in shown


def test_a_trained_model_passes_on_its_own_rows(write):
    rows = [{"n": i % 7, "flag": i % 2 == 0, "y": (i % 7 > 3) + i % 2 * 0.5} for i in range(70)]
    tree = id3gen.train(rows, target="y", classic=True).rule_list
    assert verify(tree, write(tree, "sql"), data=rows) and verify(
        tree, write(tree, "py"), data=rows
    )


@pytest.mark.parametrize("shape", [trees.wide, trees.deep])
def test_rows_reach_every_rule_and_grow_in_step_with_the_model(shape):
    counts = []
    for size in (50, 200):
        rows = ProbeRows(tree := shape(size))
        edges = list(rows.edges())
        assert set(rows.rules(edges)) == set(tree.rules)
        counts.append(len(edges))
    assert counts[1] < 4.5 * counts[0]
