"""Files as Weka, Orange and Excel write them."""

import openpyxl
import pytest

from id3gen.errors import Id3genError
from id3gen.options import ReadOptions
from id3gen.sources.load import load

ARFF = "@relation r\n@attribute wheels numeric\n@attribute kind {bike,'50%, or so'}\n@data\n"
ARFF_ROWS = "2,bike\n4,'50%, or so'\n"


def read(folder, text, name):
    (folder / name).write_text(text)
    return load(folder / name, ReadOptions())


@pytest.mark.parametrize(
    "text",
    [
        ARFF.replace("numeric", "INTEGER [0,9]") + ARFF_ROWS,
        ARFF.replace("numeric", "real (0.5, 9] % it's a count") + ARFF_ROWS,
        ARFF.replace("n r", "n\tr").replace("e w", "e\tw").replace("kind ", "kind") + ARFF_ROWS,
        ARFF.replace("bike,", " bike\t") + "2\tbike\n4 \t'50%, or so'\n",
        ARFF + "2, bike % it's small\n% a line\n4,'50%, or so'%{3}\n",
        ARFF + "{0 2}\n{0 4, 1 '50%, or so'} % sparse\n",
    ],
)
def test_arff_as_weka_reads_it(tmp_path, text):
    cells = read(tmp_path, text, "t.arff").cells
    assert cells.to_pydict() == {"wheels": [2, 4], "kind": ["bike", "50%, or so"]}


@pytest.mark.parametrize("row", ["2,bike,{9}", "2,bike {0.5} % heavy", "{0 2}, {9}"])
def test_arff_weights_are_named(tmp_path, row):
    with pytest.raises(Id3genError, match=r"^Line 5 ends in a weight.*--weight"):
        read(tmp_path, ARFF + row, "t.arff")


@pytest.mark.parametrize(
    "lines", ["continuous\tdiscrete\n\tclass\n", "c\tbig small\n\tclass\n", "c\tdiscrete\n\n"]
)
def test_orange_s_types_and_roles_are_no_rows(tmp_path, lines):
    sheet = read(tmp_path, f"size\tkind\n{lines}1\tsmall\n9\tbig\n", "t.tab")
    assert sheet.cells.to_pydict() == {"size": ["1", "9"], "kind": ["small", "big"]}
    assert "Orange" in sheet.notes[0]


def test_letters_that_orange_uses_can_be_data(tmp_path):
    assert read(tmp_path, "cap,stem\nc,d\nm,w\nc,s\n", "t.csv").cells.num_rows == 3


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_by_name(tmp_path, state):
    book = openpyxl.Workbook()
    lookup = book.create_sheet("lookup")
    lookup.sheet_state = state
    for sheet, rows in ((book.active, 3), (lookup, 30)):
        for row in [["x", "y"], *([i, "a"] for i in range(rows))]:
            sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    assert load(tmp_path / "t.xlsx", ReadOptions()).cells.num_rows == 3
    assert load(tmp_path / "t.xlsx", ReadOptions(sheet="lookup")).cells.num_rows == 30
