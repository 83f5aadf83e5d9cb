"""Code pages: the right text, or a question."""

import pytest

from id3gen.errors import Id3genError
from id3gen.options import ReadOptions
from id3gen.sources.load import load

WORDS = [
    ("cp1250", "Płeć mężczyzna kobieta"),
    ("cp1250", "Vzdělání základní střední"),
    ("cp1251", "Кредит да нет"),
    ("koi8-r", "Доход низкий высокий"),
    ("cp866", "Доход низкий высокий"),
    ("cp1253", "Απόφαση ναι όχι"),
    ("cp1254", "Gelir düşük kadın"),
    ("cp1255", "הכנסה נמוכה גבוהה"),
    ("cp1256", "القرار نعم لا"),
    ("cp1257", "Miestas Klaipėda Panevėžys"),
    ("cp874", "เพศ ชาย หญิง"),
    ("cp932", "購入 はい いいえ"),
    ("cp949", "결과 승인 거절"),
    ("gbk", "性别 男 女"),
    ("big5", "職業 學生 工程師"),
    ("cp1252", "Größe groß klein"),
    ("cp1252", "drink café thé"),
    ("cp1252", "Decisión sí no"),
    ("cp1252", "price £5 £0–£10"),
    ("cp1252", "°F 20°C m³"),
    ("cp1252", "who José £7"),
    ("cp1252", "view naïve voilà"),
    ("cp850", "Stadt München Köln"),
    ("mac-roman", "Stadt München Köln"),
    ("utf-8", "price £5 是"),
]


def saved(folder, words, encoding, rows=4):
    name, *values = words.split()
    lines = [f"id,{name}", *(f"{i},{values[i % 2]}" for i in range(rows))]
    path = folder / "table.csv"
    path.write_bytes("\r\n".join(lines).encode(encoding))
    return path


@pytest.mark.parametrize("rows", [4, 3000])
@pytest.mark.parametrize(("encoding", "words"), WORDS)
def test_a_code_page_is_told_from_three_words(tmp_path, encoding, words, rows):
    name, *values = words.split()
    cells = load(saved(tmp_path, words, encoding, rows), ReadOptions()).cells
    assert cells[name].to_pylist()[:2] == values


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1254", "Eğitim ilköğretim üniversite"),
        ("big5", "學歷 大學 碩士"),
        ("iso8859-2", "Wykształcenie wyższe średnie"),
    ],
)
def test_two_likely_readings_are_shown_and_not_guessed_between(tmp_path, encoding, words):
    path, name = saved(tmp_path, words, encoding), words.split()[0]
    with pytest.raises(Id3genError, match=rf"'{words}' in {encoding}.*--encoding"):
        load(path, ReadOptions())
    assert load(path, ReadOptions(encoding=encoding)).header == ("id", name)


def test_one_stray_byte_does_not_garble_a_utf8_file(tmp_path):
    path = saved(tmp_path, "Größe café thé", "utf-8")
    path.write_bytes(path.read_bytes() + b"\r\n9,caf\xe9")
    with pytest.raises(Id3genError, match="Line 6 is not utf-8"):
        load(path, ReadOptions())


@pytest.mark.parametrize("words", ["drink tea milk", "drink café thé"])
def test_a_byte_order_mark_is_remembered_for_writing_back(tmp_path, words):
    sheet = load(saved(tmp_path, words, "utf-8-sig"), ReadOptions())
    assert (sheet.encoding, sheet.header) == ("utf-8-sig", ("id", "drink"))
