import random

import pytest
from sklearn.metrics import roc_auc_score, roc_curve

from id3gen.model.ranking import Band, auc_and_ks, gains


@pytest.mark.parametrize("seed", range(5))
def test_auc_and_ks_are_those_of_the_rows(seed):
    rng = random.Random(seed)
    bands = [Band(f"R{i}", rng.randrange(5) / 5, 20, rng.randrange(21)) for i in range(8)]
    truth = [row < band.positives for band in bands for row in range(20)]
    scores = [band.stated_rate for band in bands for _ in range(20)]
    false_rates, true_rates, _ = roc_curve(truth, scores)
    expected = roc_auc_score(truth, scores), max(true_rates - false_rates)
    assert auc_and_ks(bands) == pytest.approx(expected)


def test_gains_accumulate_from_the_highest_rate():
    table = gains([Band("R1", 0.1, 80, 5), Band("R2", 0.6, 20, 15), Band("R3", 0.9, 0, 0)])
    assert [(g.rule, g.cumulative_share, g.cumulative_rate, g.caught) for g in table] == [
        ("R2", 0.2, 0.75, 0.75),
        ("R1", 1.0, 0.2, 1.0),
    ]
    assert auc_and_ks([Band("R1", 0.5, 10, 0)]) is None
