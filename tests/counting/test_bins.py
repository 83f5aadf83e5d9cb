from id3gen.counting import bins
from id3gen.learn import tuning


def test_bins_have_the_limits_that_the_learner_states():
    assert (bins.BINS, bins.EXACT_BINS_ROWS) == (tuning.BINS, tuning.EXACT_BINS_ROWS)
