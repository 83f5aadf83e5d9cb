import pandas as pd
import pytest

import id3gen

SIZES = ["small", "medium", "large", "huge"]


@pytest.mark.parametrize("as_parquet", [False, True])
def test_an_ordered_categorical_keeps_its_order_in_place(as_parquet, tmp_path):
    sizes = pd.Categorical(SIZES * 50, SIZES, ordered=True)
    data = pd.DataFrame({"size": sizes, "fits": ["yes", "no", "yes", "no"] * 50})
    if as_parquet:
        data.to_parquet(tmp_path / "t.parquet")
        data = tmp_path / "t.parquet"
    in_place = id3gen.train(data, in_database=True)
    assert len(in_place.rules) == 4  # any grouping would need two
    assert in_place.rules == id3gen.train(data).rules
