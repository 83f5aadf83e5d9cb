"""Packs hold every column once, and their keys can be taken apart again."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from id3gen.counting.packing import key_count, pack_columns


@given(st.lists(st.integers(1, 12), min_size=1, max_size=8), st.integers(0, 300), st.booleans())
def test_packs_share_out_the_columns_and_the_keys(sizes, most, first_alone):
    packs = pack_columns(sizes, most, alone=[0] if first_alone else [])
    assert sorted(column for pack in packs for column in pack.columns) == list(range(len(sizes)))
    assert not first_alone or packs[0].columns == (0,)
    all_keys = []
    for pack in packs:
        keys = np.arange(pack.start, pack.stop)
        assert len(keys) <= most or len(pack.columns) == 1
        np.testing.assert_equal(pack.start + np.dot(pack.strides, pack.cells(keys)), keys)
        all_keys.extend(keys)
    assert all_keys == list(range(key_count(packs)))
