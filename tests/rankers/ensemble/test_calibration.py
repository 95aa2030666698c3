"""Temperature scaling, and the coupling of pairs into probabilities of being first."""

import numpy as np
import pytest
from scipy.special import softmax

from mlplr.rankers.ensemble.calibration import (
    BinaryCalibration,
    ThreeClassCalibration,
    first_place_logits,
    fit_first_place_scale,
)
from mlplr.rankings import pairs
from mlplr.rankings.positions import scores_to_ranks

ONES = np.ones(4000)


@pytest.fixture
def plackett_luce():
    """Return true scores, and incomplete rankings drawn from their Plackett-Luce model."""
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(4000, 4))
    noisy = scores + rng.gumbel(size=scores.shape)
    noisy[:, 2:][rng.random((4000, 2)) < 0.3] = np.nan
    return scores, scores_to_ranks(noisy)


def test_temperatures_undo_overconfidence(plackett_luce):
    scores, y = plackett_luce
    log_odds = 4 * pairs.pair_differences(scores)
    pair_scale = BinaryCalibration().fit_scale(log_odds, pairs.outcomes(y), ONES)
    assert pair_scale == pytest.approx(0.25, rel=0.08)
    assert fit_first_place_scale(4 * scores, y, ONES) == pytest.approx(0.25, rel=0.08)


def test_coupling_is_exact_for_plackett_luce(plackett_luce):
    scores, _ = plackett_luce
    coupled = first_place_logits(pairs.pair_matrix(pairs.pair_differences(scores), 4))
    np.testing.assert_allclose(np.exp(coupled), softmax(scores, axis=1))


def test_three_class_probabilities_are_a_softmax_even_of_huge_logits():
    logits = np.random.default_rng(0).normal(size=(50, 3, 4)) * [0, 1, 10, 1e4]
    expected = softmax(2 * logits + [[0], [0.5], [0]], axis=1)
    assert ThreeClassCalibration().probabilities(logits, (2, 0.5)) == pytest.approx(expected)
