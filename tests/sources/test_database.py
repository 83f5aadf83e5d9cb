"""A database as DATA: types, access, secrets and failures."""

import csv
import datetime
import signal
import subprocess
import sys
import time
import uuid
from decimal import Decimal

import pytest
from sqlalchemy import make_url
from support import databases

import id3gen
from id3gen.engines.connection import connect
from id3gen.errors import Id3genError
from id3gen.options import ReadOptions
from id3gen.sources import database
from id3gen.sources.load import batches

TYPES = {
    "Zone": "CHAR(4)",
    "price": "DECIMAL(8, 2)",
    "share": "FLOAT4",
    "opened": "DATE",
    "member": "BOOLEAN",
    "sold": "VARCHAR(9)",
}
ROWS = [
    (
        ["1", "2", "10"][i % 3],
        None if i % 11 == 0 else i % 10 + 0.25,
        i % 7 / 10,
        str(datetime.date(2024, 1, 1) + datetime.timedelta(i)),
        i % 4 == 0,
        "yes" if i % 3 == 1 or (i % 7 > 3 and i % 4 == 0) else "no",
    )
    for i in range(120)
]
SLEEPS = {
    "sqlite": "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT sum(i) FROM n",
    "duckdb": "SELECT max(hash(range)) AS x FROM range(10000000000000)",
    "postgres": "SELECT CAST(pg_sleep(100) AS text) AS x",
    "mysql": "SELECT sleep(100) AS x",
}
RUNNING = {
    "postgres": "SELECT pid FROM pg_stat_activity "
    "WHERE datname = current_database() AND wait_event = 'PgSleep'",
    "mysql": "SELECT id FROM information_schema.processlist "
    "WHERE db = DATABASE() AND state = 'User sleep'",
}
servers = pytest.mark.parametrize("db", databases.SERVERS, indirect=True)


@pytest.fixture(params=databases.ENGINES)
def db(request, tmp_path):
    with databases.database(request.param, tmp_path) as made:
        made.create("sales", TYPES, ROWS)
        yield made


def test_kinds_come_from_types_and_the_sql_runs_where_the_rows_were(db):
    model = id3gen.train(db.url, table="SALES", classic=True)
    kinds = {column.name: column.kind for column in id3gen.inspect(db.url).columns}
    member = "number" if db.dialect in ("sqlite", "mysql") else "category"  # they store 0 and 1
    assert kinds == {"Zone": "category", "price": "number", "share": "number", "member": member}
    assert model.tree.training.dialect == db.dialect
    assert id3gen.train(db.url, classic=True, in_database=True) == model
    answers = db.run(f"SELECT sold, {model.emit('sql')}\nFROM sales")
    assert len(answers) == len(ROWS) and all(sold == answer for sold, answer in answers)


def test_rows_come_in_batches_from_a_query(db, monkeypatch):
    monkeypatch.setattr(database, "BATCH_CELLS", 50)
    query = "SELECT price, sold FROM sales WHERE sold LIKE 'y%' AND ':a' <> '' -- the sold ones\n;"
    sheets = list(batches(db.url, ReadOptions(query=query)))
    assert len(sheets) > 1 and max(sheet.cells.num_rows for sheet in sheets) == 25
    prices = [price for sheet in sheets for price in sheet.cells["price"].to_pylist()]
    assert prices == [row[1] and Decimal(row[1]) for row in ROWS if row[-1] == "yes"]
    [empty] = batches(db.url, ReadOptions(query="SELECT price, sold FROM sales WHERE 1 = 0"))
    assert empty.cells.column_names == ["price", "sold"]


def test_every_command_takes_a_database_file(cli, tmp_path):
    with databases.database("sqlite", tmp_path) as db:
        db.create("sales", TYPES, ROWS)
        db.create("other", {"x": "TEXT"}, [])
    data = (db.url.partition(":///")[2], "--table", "sales")
    assert "Tables: other, sales" in cli("compile", data[0], status=2).stderr
    cli("compile", *data, "--classic", "--in-database", "-o", "model.json")
    rows = list(csv.DictReader(cli("predict", "model.json", *data).stdout.splitlines()))
    assert [row["prediction"] for row in rows] == [row[-1] for row in ROWS]
    cli("audit", "model.json", *data, "--fail-under", "1")


def test_sqlite_cells_of_mixed_types_are_read_as_a_file_would_be(tmp_path):
    with databases.database("sqlite", tmp_path) as db:
        rows = [(["", "NA", i / 3][min(i % 9, 2)], int(i > 50)) for i in range(100)]
        db.create("imported", {"x": "REAL", "y": "INTEGER"}, rows)
    model = id3gen.train(db.url)
    assert [(c.kind, c.missing) for c in model.tree.columns] == [("number", ("NA",))]
    assert id3gen.train(db.url, in_database=True) == model


def test_bad_names_are_explained(db):
    for options, message in [
        ({"table": "sale"}, "Did you mean 'sales'"),
        ({"query": "SELECT nope FROM sales"}, "query failed.*nope"),
        ({"table": "sales", "query": "SELECT 1"}, "not both"),
    ]:
        with pytest.raises(Id3genError, match=message):
            id3gen.train(db.url, **options)


def test_nothing_can_be_written(db):
    with connect(db.url) as connection, pytest.raises(Id3genError, match=r"(?i)read.?only"):
        connection.rows("DELETE FROM sales")
    assert db.run("SELECT COUNT(*) FROM sales") == [(len(ROWS),)]


@pytest.mark.parametrize("db", ["sqlite", *databases.SERVERS], indirect=True)
def test_a_run_sees_one_snapshot(db):
    db.run("PRAGMA journal_mode = WAL" if db.dialect == "sqlite" else "SELECT 1")
    with connect(db.url) as connection:
        before = connection.rows("SELECT COUNT(*) FROM sales")
        db.run("DELETE FROM sales")
        assert connection.rows("SELECT COUNT(*) FROM sales") == before == [(len(ROWS),)]


def test_a_missing_file_is_not_created_and_a_missing_driver_is_named(tmp_path, monkeypatch):
    with pytest.raises(Id3genError, match="no file"):
        id3gen.train(f"sqlite:///{tmp_path}/absent.db")
    assert not list(tmp_path.iterdir())
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(Id3genError, match=r"pip install .*psycopg"):
        id3gen.train(f"postgresql:///name?host={tmp_path}")


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:hunter@two/2@/name?host={}",
        "postgresql://ann@/name?host={}&password=hunter2",
        "mysql://ann:hunter%402@/name?unix_socket={}/none",
        "postgersql://ann:hunter2@/name?host={}",
        "postgresql://ann:hunter2/name?host={}",
    ],
)
def test_no_error_holds_the_password(url, tmp_path):
    with pytest.raises(Id3genError, match="Cannot open") as caught:
        id3gen.train(url.format(tmp_path))
    assert "hunter" not in str(caught.value) and "two" not in str(caught.value)
    assert caught.value.__suppress_context__ and caught.value.__cause__ is None


@servers
def test_a_reader_needs_only_select_and_no_output_holds_the_password(db, cli, tmp_path):
    user, password = f"u{uuid.uuid4().hex[:8]}", "se@cr3t"
    address = make_url(db.url)
    address = address.set(address.get_backend_name(), username=user, password=password)
    url = address.render_as_string(hide_password=False)
    if db.dialect == "postgres":
        account, secret = user, "PASSWORD"
    else:
        account, secret = f"{user}@localhost", "IDENTIFIED BY"
    db.run(f"CREATE USER {account} {secret} '{password}'", f"GRANT INSERT ON sales TO {account}")
    try:
        refused = cli("compile", url, "--table", "sales", status=2).stderr
        assert "needs the right to SELECT" in refused
        db.run(f"GRANT SELECT ON sales TO {account}")
        done = cli("compile", url, "--in-database", "-o", "m.json", "-o", "m.html", "-o", "m.sql")
    finally:
        db.run(f"REVOKE ALL ON sales FROM {account}", f"DROP USER {account}")
    written = [path.read_text() for path in tmp_path.glob("m.*")]
    assert len(written) == 3 and "cr3t" not in "".join([refused, done.stderr, *written])


def until(check):
    deadline = time.monotonic() + 30
    while not (found := check()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def start_slow_compile(db, folder):
    query = f"SELECT sold, slow.* FROM sales CROSS JOIN ({SLEEPS[db.dialect]}) AS slow"
    arguments = ["compile", db.url, "--query", query, "--in-database", "-o", "rules.sql"]
    return subprocess.Popen(
        [sys.executable, "-m", "id3gen", *arguments],
        cwd=folder,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@servers
def test_ctrl_c_cancels_the_query_on_the_server(db, tmp_path):
    process = start_slow_compile(db, tmp_path)
    until(lambda: db.run(RUNNING[db.dialect]))
    process.send_signal(signal.SIGINT)
    assert "Interrupted" in process.communicate(timeout=30)[1]
    assert not db.run(RUNNING[db.dialect]) and not list(tmp_path.iterdir())


@pytest.mark.parametrize("dialect", databases.EMBEDDED)
def test_ctrl_c_stops_an_embedded_engine(dialect):
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    with connect(f"{dialect}://") as connection, pytest.raises(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
        connection.rows(SLEEPS[dialect])
    signal.signal(signal.SIGVTALRM, before)


@servers
def test_a_lost_connection_is_explained(db, tmp_path):
    process = start_slow_compile(db, tmp_path)
    [(session,)] = until(lambda: db.run(RUNNING[db.dialect]))
    db.run(
        f"KILL {session}" if db.dialect == "mysql" else f"SELECT pg_terminate_backend({session})"
    )
    error = process.communicate(timeout=30)[1]
    assert "connection was lost" in error and "Traceback" not in error
    assert process.returncode == 2 and not list(tmp_path.iterdir())


@pytest.mark.parametrize("in_database", [False, True])
def test_training_connects_once(db, monkeypatch, in_database):
    opened = []
    monkeypatch.setattr(database, "connect", lambda url: opened.append(url) or connect(url))
    id3gen.train(db.url, in_database=in_database)
    assert opened == [db.url]
