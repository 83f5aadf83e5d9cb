"""Cuts beside values that were stored as 32-bit floats."""

import numpy as np
import pandas as pd
import pytest

import id3gen
from id3gen.learn.cuts import Cut, roundest


def stored(number):
    return float(np.float32(number))


@pytest.mark.parametrize(("lower", "upper", "cut"), [(0.3, 0.4, 0.35), (0.7, 0.8, 0.75)])
def test_a_cut_is_not_the_decimal_that_a_neighbour_stands_for(lower, upper, cut):
    assert roundest(stored(lower), stored(upper), span=100) == Cut(cut)


@pytest.mark.parametrize("step", [0.1, 0.01, 0.7])
def test_a_cut_parts_both_forms_of_its_neighbours(step):
    for i in range(-200, 200):
        lower, upper = round(i * step, 2), round((i + 1) * step, 2)
        at, closed = roundest(stored(lower), stored(upper), span=1000)
        forms = [lower, stored(lower), upper, stored(upper)]
        assert [x <= at if closed else x < at for x in forms] == [True, True, False, False]


def test_rules_from_a_float32_frame_hold_for_its_decimals():
    score = np.arange(400) % 20 / 10
    frame = pd.DataFrame({"score": score, "y": np.where(score >= 0.4, "hi", "lo")})
    model = id3gen.train(frame.astype({"score": "float32"}))
    assert "0.35" in model.emit("text")
    assert list(model.predict(frame)) == list(frame.y)
