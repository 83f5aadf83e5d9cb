import pandas as pd
import pytest
from support import ROOT

import id3gen


@pytest.mark.parametrize("in_database", [False, True])
def test_the_steps_are_those_of_the_textbook(in_database):
    """Li Hang, Statistical Learning Methods, example 5.3."""
    table = ROOT / "examples" / "loan" / "data.csv"
    steps = id3gen.inspect(table, steps=True, in_database=in_database).steps
    assert [step.split for step in steps] == ["有自己的房子", "有工作", None, None, None]
    assert steps[1].conditions == ("有自己的房子 is 否",)
    assert (steps[1].counts, steps[1].entropy) == ((6, 3), pytest.approx(0.918, abs=0.001))
    gains = {column.name: column.gain for column in steps[1].columns}
    assert gains == pytest.approx({"年龄": 0.251, "有工作": 0.918, "信贷情况": 0.474}, abs=0.001)
    assert [step.label for step in steps[2:]] == ["否", "是", "是"]


def test_the_command_prints_each_node(cli):
    text = cli("inspect", ROOT / "examples" / "play-tennis" / "data.csv", "--steps").stdout
    sunny = [" ".join(line.split()) for line in text.split("If Outlook is Sunny\n")[1].split("\n")]
    assert sunny[0] == "5 rows: No (3), Yes (2). Entropy: 0.971 bits"
    assert "Temperature category, 3 values 0% 0.400 0.571 0.375" in sunny
    assert "Split on Humidity." in sunny


def test_weights_enter_the_gains():
    lines = pd.DataFrame({"a": list("xxyy"), "w": [1, 3, 4, 1], "y": list("pqpq")})
    weighted = id3gen.inspect(lines, weight="w")
    expanded = id3gen.inspect(lines.loc[lines.index.repeat(lines.w)].drop(columns="w"))
    assert weighted.entropy == pytest.approx(expanded.entropy, abs=1e-3)
    assert weighted.columns[0].gain == pytest.approx(expanded.columns[0].gain, abs=1e-3)
