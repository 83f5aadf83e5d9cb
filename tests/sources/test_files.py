"""Every format and every way of saving a table gives the table of a clean copy."""

import csv
import gzip
import io
import json
import resource
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from id3gen.errors import Id3genError
from id3gen.options import ReadOptions
from id3gen.schema.memory_profile import read_table
from id3gen.sources import delimited
from id3gen.sources.load import batches, load

HEADER = ["city", "age", "income", "buys"]
ROWS = [
    [
        ("Zürich", "Orléans", "Málaga")[i % 3],
        20 + i * 7 % 40,
        1000.25 + i * 37,
        ("no", "yes")[i % 2],
    ]
    for i in range(30)
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def text(rows=(HEADER, *ROWS), **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        page = book.create_sheet(name)
        for row in rows:
            page.append(row)
    book.save(out)
    return out.getvalue()


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, body in files.items():
            archive.writestr(name, body)
    return out.getvalue()


def content(table):
    columns = [(c.name.strip(), c.kind, c.values) for c in table.schema.columns]
    cells = [cells.tolist() for cells in table.cells]
    return columns, cells, table.schema.target.labels, table.labels.tolist()


def cells(sheet):
    return [[cell or "" for cell in row.values()] for row in sheet.cells.to_pylist()]


@pytest.fixture
def saved(tmp_path):
    def save(body, name="table.csv"):
        (tmp_path / name).write_bytes(body.encode() if isinstance(body, str) else body)
        return tmp_path / name

    return save


CLEAN = content(read_table(RECORDS, ReadOptions()))
ARFF = "% sales\n@relation r\n@attribute city {Zürich,Orléans,Málaga}\n@attribute age numeric\n"
FILES = {
    "plain.csv": text(),
    "tabs.tsv": text(delimiter="\t"),
    "bars.txt": text(delimiter="|"),
    "decimal-commas.csv": text(delimiter=";").replace(".", ","),
    "sep-line.csv": "sep=;\n" + text(delimiter=";"),
    "crlf.csv": text(lineterminator="\r\n"),
    "cr.csv": text(lineterminator="\r"),
    "quoted.csv": text(quoting=csv.QUOTE_ALL),
    "padded.csv": text().replace(",", ", "),
    "padded-quoted.csv": text(quoting=csv.QUOTE_ALL).replace(",", ", "),
    "bom.csv": text().encode("utf-8-sig"),
    "utf-16.csv": text().encode("utf-16"),
    "windows.csv": text().encode("cp1252"),
    "packed.csv.gz": gzip.compress(text().encode(), mtime=0),
    "kaggle.zip": zipped({"data/": "", "data/train.csv": text()}),
    "spaces.txt": text(delimiter=" ").replace(" ", "   ").replace("\n", " \n"),
    "wide-title.csv": "Sales, by city, by age, 2024\n\n" + text(),
    "comments.csv": "# Sales\n# by city, age, income, answer\n" + text(),
    "blank-below-header.csv": text().replace("\n", "\n\n", 1),
    "title.csv": "Sales, by city\n\n" + text(),
    "padded-title.csv": "Sales,,,\n" + text(),
    "blank-lines.csv": "\n" + text().replace("yes\n", "yes\n\n  \n,,,\n", 2) + ",,,\n\n",
    "trailing-separator.csv": text().replace("\n", ",\n"),
    "index.csv": pd.DataFrame(RECORDS).to_csv(),
    "frame.parquet": pd.DataFrame(RECORDS, index=np.arange(30) ** 2).to_parquet(),
    "records.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"count": 30, "rows": RECORDS}),
    "pandas.json": pd.DataFrame(RECORDS).to_json(),
    "split.json": pd.DataFrame(RECORDS).to_json(orient="split"),
    "arrays.json": json.dumps([HEADER, *ROWS]),
    "lines.jsonl": "\n".join(map(json.dumps, RECORDS)),
    "weka.arff": f"{ARFF}@attribute income real\n@attribute buys {{no,yes}}\n@data\n{text(ROWS)}",
    "book.xlsx": workbook(
        notes=[["About the sales"]],
        sales=[[None, "Sales"], [], *([None, *row] for row in [HEADER, *ROWS])],
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_reads_as_a_clean_copy_does(saved, name):
    assert content(read_table(saved(FILES[name], name), ReadOptions())) == CLEAN


@pytest.mark.parametrize(
    "make",
    [
        pd.DataFrame,
        lambda rows: pd.DataFrame(rows).astype(object),
        lambda rows: pd.DataFrame(rows).convert_dtypes(),
        lambda rows: pd.DataFrame(rows).astype({"city": "category", "buys": "category"}),
        lambda rows: pd.DataFrame(rows).to_dict(),
        lambda rows: pd.DataFrame(rows).to_dict("list"),
        lambda rows: {f"D{i}": row for i, row in enumerate(rows)},
        lambda rows: dict(enumerate(rows)),
        lambda rows: csv.DictReader(io.StringIO(text())),
        pl.DataFrame,
        lambda rows: pl.DataFrame(rows).cast({"city": pl.Categorical}),
        pa.Table.from_pylist,
    ],
)
def test_tables_in_memory(make):
    assert content(read_table(make(RECORDS), ReadOptions())) == CLEAN


def test_long_object_columns_with_shared_and_mixed_objects():
    frame = pd.DataFrame(
        {"a": ["x", None, 1, pd.NA] * 100, "b": [True, np.nan] * 200}, dtype=object
    )
    table = read_table(frame.assign(y=[0, 1] * 200), ReadOptions())
    assert [column.values for column in table.schema.columns] == [("1", "x"), ("True",)]
    assert [cells[:4].tolist() for cells in table.cells] == [[1, 2, 0, 2], [0, 1, 0, 1]]


def test_the_encoding_is_found_from_a_late_accent_and_can_be_overruled(saved):
    path = saved(("a,b\n" + "x,y\n" * 100_000 + "café,y\n").encode("cp1252"))
    sheet = load(path, ReadOptions())
    assert cells(sheet)[-1] == ["café", "y"]
    assert "1252" in sheet.notes[0]
    with pytest.raises(Id3genError, match="Line 100002 is not utf-8"):
        load(path, ReadOptions(encoding="utf-8"))


@pytest.mark.parametrize(
    ("values", "encoding"),
    [("是否", "gbk"), ("男女", "gbk"), (["€5", "£7"], "cp1252"), (["20°C", "“x”"], "cp1252")],
)
def test_a_few_letters_among_english_and_digits(saved, values, encoding):
    rows = [[str(i), values[i % 2], f"{i / 7:.2f}", "yes"] for i in range(200)]
    path = saved(text([["id", "kind", "amount", "label"], *rows]).encode(encoding))
    assert cells(load(path, ReadOptions())) == rows


def test_a_wrong_encoding_is_refused(saved):
    with pytest.raises(Id3genError, match="Line 1 is not utf-16"):
        load(saved(text()), ReadOptions(encoding="utf-16"))


def test_a_remark_in_the_margin_is_not_the_target(saved):
    path = saved(workbook(sales=[HEADER, [*ROWS[0], "check this"], *ROWS[1:]]))
    assert read_table(path, ReadOptions()).schema.target.name == "buys"


def test_arff_dates_and_fractions_in_integers(saved):
    head = "@relation r\n@attribute 'sold on' date 'yyyy-MM-dd'\n@attribute n integer\n@data\n"
    assert cells(load(saved(head + "2024-01-31,1.5\n"), ReadOptions())) == [["2024-01-31", 1.5]]


def test_bands_and_periods_read_as_pandas_prints_them():
    months = pd.period_range("2024-01", periods=2, freq="M")
    sheet = load(pd.DataFrame({"band": pd.cut([1, 7], [0, 5, 10]), "month": months}), ReadOptions())
    assert cells(sheet) == [["(0, 5]", "2024-01"], ["(5, 10]", "2024-02"]]


@pytest.mark.parametrize(
    ("body", "first"),
    [
        (text(ROWS), "column1"),
        ("a,x,no\na,y,yes\nb,x,no\nb,y,yes\n", "column1"),
        ("5.1,3.5,0\n4.9,3,1\n", "column1"),
        ("0,1,2\n4.9,3,1\n5,3,0\n", "0"),
        ("2023,2024,trend\n5,6,up\n7,3,down\n1,2,up\n", "2023"),
        ("a,b\nx,y\n", "a"),
        ("a,b\n\nx,y\n\n", "a"),
    ],
)
def test_a_missing_header_is_noticed(saved, body, first):
    assert load(saved(body), ReadOptions()).cells.column_names[0] == first


def test_no_header_option_and_target_by_position(saved):
    schema = read_table(saved("a,b\nx,y\n"), ReadOptions(no_header=True, target="1")).schema
    assert (schema.target.name, schema.target.labels) == ("column1", ("a", "x"))


def test_repeated_and_empty_names(saved):
    sheet = load(saved("a,a,,a.1,y\n1,2,3,4,5\n"), ReadOptions())
    assert sheet.cells.column_names == ["a", "a.2", "Unnamed: 2", "a.1", "y"]


def test_the_sheet_can_be_chosen(saved):
    path = saved(workbook(big=[HEADER, *ROWS], small=[HEADER, *ROWS[:4]]), "b.xlsx")
    assert load(path, ReadOptions(sheet="Small")).cells.num_rows == 4
    with pytest.raises(Id3genError, match="Did you mean 'small'"):
        load(path, ReadOptions(sheet="smal"))


@given(st.lists(st.lists(st.text('a ,"\n\r', max_size=4), min_size=2, max_size=2), max_size=30))
def test_blocks_can_end_anywhere(rows):
    rows = [["k", "v", "w"]] * 3 + [["k", *row] for row in rows]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_PER_COLUMN", 0)
        patch.setattr(delimited, "BLOCK", 7)
        patch.setattr(delimited, "SAMPLE_ROWS", 3)
        stream = io.BytesIO(text(rows, lineterminator="\r\n").encode())
        read = [row for sheet in delimited.read_delimited(stream, True) for row in cells(sheet)]
    assert read == rows


@pytest.mark.slow
def test_a_long_file_comes_in_batches_and_its_lines_are_counted(saved):
    body = "a,b\n" + '"x\nx",y\n' + "some text,more\n" * 400_000
    sheets = list(batches(saved(body), ReadOptions()))
    assert len(sheets) > 1
    assert sheets[-1].offset + sheets[-1].cells.num_rows == 400_001
    with pytest.raises(Id3genError, match="Line 400004 has 3 cells"):
        load(saved(body + "1,2,3\n"), ReadOptions())


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        ("a,b", "no rows"),
        ('{"a": 1}\n5', "holds no table"),
        ("a,b\n1,2\n3\n4,5\n", "Line 3 has 1 cell "),
        ("a,b,c\n1,2,3,4\n", "Line 2 has 4 cells"),
        ("a,b\n1,x\n2,y,z,z,z\n", "Line 3 has 5 cells"),
        ('a,b\n1,x\n2,"y\n3,z\n', "Line 3 has a quote"),
        ('a,b\n1,"x\n2,"y"\n3,z\n', "Line 2 has a quote"),
        ("a,b\n" + "1,x\n" * 500 + '2,"y', "Line 502 has a quote"),
        (bytes(range(256)) * 9, "binary"),
        (b"PK\x03\x04 no workbook", "not a workbook"),
        (b"PAR1\x15 no table", "damaged"),
        (gzip.compress(text().encode(), mtime=0)[:-20], "Cannot read"),
        ('[{"a": 1},\n{"a": }]', "line 2"),
        ("@relation r\n@attribute a numeric\n@data\n1,2\n", "line 4"),
        ("a,b\n" + "1,x\n" * 500 + '3" nail,"y\n4,z\n', "Line 502 has a quote"),
        ("a,b\nu,x\nv,y\na,b\nu,y\n", "row 3 repeats the header"),
        ("a\nx\ny\n", "only one column"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_broken_files(saved, body, message):
    with pytest.raises(Id3genError, match=message):
        read_table(saved(body), ReadOptions())


def test_the_csv_test_suites(data):
    checked = 0
    for path in (data / "csvspec").glob("*/csv*/*.csv"):
        if path.stem.startswith("bad-") or path.stem == "all-empty":
            continue
        expected = json.loads((path.parents[1] / "json" / f"{path.stem}.json").read_bytes())
        sheet = load(path, ReadOptions())
        if expected and isinstance(expected[0], list):
            assert [list(sheet.header), *cells(sheet)] == expected, path.name
        else:
            rows = [dict(zip(sheet.header, row, strict=True)) for row in cells(sheet)]
            assert rows == expected, path.name
        checked += 1
    assert checked == 28


def test_files_are_read_and_scored_without_pandas(saved):
    names = ("decimal-commas.csv", "frame.parquet", "records.json", "book.xlsx", "weka.arff")
    paths = [saved(FILES[name], name) for name in names] + [saved(text() + '"a\nb",NA,?,no\n')]
    script = """
import io, sys, id3gen
from id3gen.options import ReadOptions
from id3gen.predict import scoring
from id3gen.predict import writers
for path in sys.argv[1:]:
    sheets = scoring.scored(id3gen.train(path, classic=True).rule_list, path, ReadOptions())
    writers.write(sheets, writers.WRITERS[".csv"], io.BytesIO())
    assert "pandas" not in sys.modules, path
"""
    assert subprocess.run([sys.executable, "-c", script, *paths]).returncode == 0


def far_cell():
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(out)
    return out.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize(
    "make",
    [
        lambda: text([[f"c{i}" for i in range(30_000)], ["1"] * 30_000]),
        lambda: text([["a", "y"], *([i % 2, f"class {i}"] for i in range(2_000))]),
        lambda: text([["a", "y"], *([f"v{i}", i % 2] for i in range(60_000))]),
        lambda: text([["a", "y"], ["x" * 2_000_000, "p"]]),
        lambda: text([["a", "y"], *[["x", "q"]] * 500, ["x" * 2_000_000, "p"]]),
        lambda: "a" * 100_000_000,
        lambda: gzip.compress(b"1,2\n" * 10_000_000) * 500,
        far_cell,
        lambda: zipped({"xl/worksheets/sheet1.xml": bytes(300_000_000), "xl/workbook.xml": ""}),
        lambda: zipped({"one.csv": bytes(300_000_000)}),
        lambda: json.dumps([{f"key {i}": 1} for i in range(30_000)]),
        lambda: json.dumps([{f"key {i % 19_000}": 1} for i in range(200_000)]),
    ],
)
def test_limits_are_refused_under_a_cap_on_memory_and_time(saved, make):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    command = [sys.executable, "-m", "id3gen", "compile", saved(make()), "--categorical", "1"]
    done = subprocess.run(command, preexec_fn=cap, capture_output=True, text=True)
    assert done.returncode == 2, done.stderr
    assert "over the limit" in done.stderr
