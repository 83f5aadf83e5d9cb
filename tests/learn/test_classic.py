"""--classic against the books: Quinlan (1986), Li Hang (table 5.1), Zhou Zhihua (chapter 4)."""

import csv
from math import log2

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

import id3gen

TENNIS, LOAN = (ROOT / "examples" / name / "data.csv" for name in ("play-tennis", "loan"))
TOUCH = {"触感": {"硬滑": "否", "软粘": "是"}}
COLOUR = {"色泽": {"青绿": "是", "乌黑": {"触感": {"硬滑": "是", "软粘": "否"}}, "浅白": "是"}}
CLEAR = {
    "2.0": {"根蒂": {"蜷缩": "是", "稍蜷": COLOUR, "硬挺": "否"}},
    "3.0": {"密度": {"<= 0.3815": "否", "> 0.3815": "是"}},
}


def gains(data):
    return {column.name: column.gain for column in id3gen.inspect(data).columns}


def classic(data, **options):
    return id3gen.train(data, classic=True, **options)


def rows_of(path):
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(params=["utf-8", "gbk"])
def saved(request, tmp_path):
    def save(path):
        (tmp_path / path.name).write_bytes(path.read_text("utf-8").encode(request.param))
        return tmp_path / path.name

    return save


def test_play_tennis():
    found = id3gen.inspect(TENNIS)
    assert found.entropy == pytest.approx(0.940, abs=1e-3)
    assert found.columns[0].gain_ratio == pytest.approx(0.156, abs=1e-3)
    assert list(gains(TENNIS).values()) == pytest.approx([0.246, 0.029, 0.151, 0.048], abs=1e-3)
    sunny = {"Humidity": {"High": "No", "Normal": "Yes"}}
    rain = {"Wind": {"Strong": "No", "Weak": "Yes"}}
    tree = {"Outlook": {"Sunny": sunny, "Overcast": "Yes", "Rain": rain}}
    assert classic(TENNIS).to_dict() == id3gen.train(TENNIS).to_dict() == tree
    assert classic(dict(enumerate(rows_of(TENNIS)))).to_dict() == tree


def test_loan(saved):
    assert list(gains(saved(LOAN)).values()) == pytest.approx([0.083, 0.324, 0.42, 0.363], abs=1e-3)
    homeless = [row for row in rows_of(LOAN) if row["有自己的房子"] == "否"]
    assert list(gains(homeless).values()) == pytest.approx([0.251, 0.918, 0.474], abs=1e-3)
    tree = {"有自己的房子": {"是": "是", "否": {"有工作": {"是": "是", "否": "否"}}}}
    assert classic(saved(LOAN)).to_dict() == tree


@pytest.mark.parametrize("edition", CLEAR)
def test_watermelon(data, saved, edition):
    path = saved(data / "textbook" / f"watermelon_{edition}.csv")
    expected = [0.109, 0.143, 0.141, 0.381, 0.289, 0.006, *([0.262, 0.349] * (edition == "3.0"))]
    assert list(gains(path).values()) == pytest.approx(expected, abs=1e-3)
    assert classic(path).to_dict() == {
        "纹理": {"清晰": CLEAR[edition], "稍糊": TOUCH, "模糊": "否"}
    }


def test_watermelon_numbers_are_cut_again(data, saved):
    rules = classic(saved(data / "textbook" / "watermelon_3.0a.csv")).to_frame()
    assert dict(zip(rules.conditions, rules.label, strict=True)) == {
        "含糖率 <= 0.126": "否",
        "含糖率 > 0.126 or missing AND 密度 <= 0.3815": "否",
        "0.126 < 含糖率 <= 0.2045 AND 0.3815 < 密度 <= 0.56": "是",
        "0.126 < 含糖率 <= 0.2045 AND 密度 > 0.56 or missing": "否",
        "含糖率 > 0.2045 or missing AND 密度 > 0.3815 or missing": "是",
    }


def test_limits_leave_the_majority_label():
    assert classic(TENNIS, min_gain=0.3).to_dict() == "Yes"
    stump = {"Outlook": {"Sunny": "No", "Overcast": "Yes", "Rain": "Yes"}}
    assert classic(TENNIS, max_depth=1).to_dict() == stump
    assert min(rule.rows for rule in classic(TENNIS, min_leaf=4).rules) >= 4


def test_a_split_with_no_gain_is_still_made():
    rows = [{"a": a, "b": b, "y": a == b} for a in "pq" for b in "pq"]
    assert list(classic(rows).predict(rows)) == [row["y"] for row in rows]


def test_gain_ratio_resists_a_column_of_many_values():
    rows = [{"many": f"v{i // 2}", "few": "ab"[i < 7], "y": i < 6} for i in range(12)]
    assert list(classic(rows).to_dict()) == ["many"]
    assert list(classic(rows, criterion="gain-ratio").to_dict()) == ["few"]


def bits(labels):
    return -sum(n * log2(n / len(labels)) for n in map(labels.count, set(labels)))


@given(st.lists(st.tuples(st.none() | st.integers(2, 7), st.booleans()), min_size=2, max_size=25))
@pytest.mark.parametrize("kind", ["numeric", "categorical"])
def test_the_binary_split_is_the_best_of_all(kind, pairs):
    pairs = [(2, True), (3, False), *pairs]
    rows = [{"x": x, "y": y} for x, y in pairs]
    model = classic(rows, splits="binary", max_depth=1, **{kind: "x"})
    values = list(dict.fromkeys(x for x, _ in pairs))
    sides = [{v for i, v in enumerate(values) if mask >> i & 1} for mask in range(2 ** len(values))]
    if kind == "numeric":
        sides = [{*range(cut), *gap} for cut in range(9) for gap in ([], [None])]
    best = min(
        sum(bits([y for x, y in pairs if (x in side) == left]) for left in (True, False))
        for side in sides
    )
    left = sum(bits([0] * rule.counts[0] + [1] * rule.counts[1]) for rule in model.rules)
    assert left == pytest.approx(best)
