"""What a scored workbook holds."""

import io
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pytest

from id3gen.options import ReadOptions
from id3gen.predict.writers import WRITERS
from id3gen.sources.load import load


def written(data, suffix):
    sheet, stream = load(data, ReadOptions()), io.BytesIO()
    WRITERS[suffix](stream, sheet, [sheet.cells])
    return stream


def first_column(data):
    return openpyxl.load_workbook(written(data, ".xlsx")).active["A"][1:]


def csv_of(folder, texts):
    path = folder / "rows.csv"
    path.write_text("x;y\n" + "".join(f"{text};a\n" for text in texts))
    return path


def test_numbers_in_a_text_file_become_numbers(tmp_path):
    texts = ["12", "-3.5", "0", "0.30000000000000004", "1.5e-07", "999999999999999", "1.10"]
    cells = first_column(csv_of(tmp_path, texts))
    assert [cell.value for cell in cells] == list(map(float, texts))
    assert cells[-1].number_format == "0.00"


def test_codes_and_numbers_that_would_lose_digits_stay_text(tmp_path):
    texts = ["007", "+44", "12E3", "4111111111111111", "0.12345678901234567891", "1e-999", "NA"]
    texts += ["１２", "=1+1", "<r>R&D <b</r>"]
    assert [cell.value for cell in first_column(csv_of(tmp_path, texts))] == texts


def test_the_decimal_mark_is_the_file_s(tmp_path):
    cells = first_column(csv_of(tmp_path, ["0,94", "12,5", "3", "1.200"]))
    assert [cell.value for cell in cells] == [0.94, 12.5, 3, "1.200"]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["12"], ["12"]),
        ([Decimal("1.25")], [1.25]),
        ([2**53 + 1, 7], ["9007199254740993", 7]),
        ([0.1 + 0.2, float("inf")], [0.1 + 0.2, "inf"]),
        ([date(1850, 5, 1), date(1950, 5, 1)], ["1850-05-01", datetime(1950, 5, 1)]),
        ([datetime(1899, 12, 31, 6)], ["1899-12-31 06:00:00"]),
        (pa.array([2**31 - 1], pa.date32()), ["infinity"]),
    ],
)
def test_typed_cells_keep_their_values(given, expected):
    assert [cell.value for cell in first_column(pa.table({"x": given}))] == expected


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_an_infinite_date_is_written_as_such(suffix):
    days = pa.array([19753, 2**31 - 1], pa.date32())
    text = written(pa.table({"x": days, "y": ["a", "b"]}), suffix).getvalue()
    assert b"2024-01-31" in text and b"infinity" in text
