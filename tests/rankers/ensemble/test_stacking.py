import numpy as np
import pytest
from scipy.special import expit, softmax

from mlplr import _arrays as arrays
from mlplr.rankers.ensemble.calibration import (
    BinaryCalibration,
    first_place_logits,
    fit_first_place_scale,
)
from mlplr.rankers.ensemble.stacking import stacking_weights
from mlplr.rankings import pairs
from mlplr.rankings.positions import scores_to_ranks, strict_positions

ONES = np.ones(4000)


@pytest.fixture
def luce():
    """True scores, and rankings with gaps drawn from their Plackett-Luce model."""
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(4000, 4))
    noisy = scores + rng.gumbel(size=scores.shape)
    noisy[:, 2:][rng.random((4000, 2)) < 0.3] = np.nan
    return scores, scores_to_ranks(noisy)


def test_temperatures_undo_overconfidence(luce):
    scores, y = luce
    odds = 4 * pairs.pair_differences(scores)
    assert BinaryCalibration().fit_scale(odds, pairs.outcomes(y), ONES) == pytest.approx(
        0.25, rel=0.08
    )
    assert fit_first_place_scale(4 * scores, y, ONES) == pytest.approx(0.25, rel=0.08)


def test_coupling_is_exact_for_plackett_luce(luce):
    coupled = first_place_logits(pairs.pair_matrix(pairs.pair_differences(luce[0]), 4))
    np.testing.assert_allclose(np.exp(coupled), softmax(luce[0], axis=1))


def test_stacking_recovers_a_mixture():
    rng = np.random.default_rng(0)
    members = list(rng.random((3, 4000, 6)))
    won = (rng.random((4000, 6)) < 0.7 * members[0] + 0.3 * members[1]).astype(float)
    shares, errors = stacking_weights(
        [BinaryCalibration().errors(member, won, ONES) for member in members]
    )
    np.testing.assert_allclose(shares, [0.7, 0.3, 0], atol=0.03)
    np.testing.assert_allclose(errors, [((m - won) ** 2).mean(axis=1).sum() for m in members])


def test_stacking_heeds_row_weights_and_shares_between_twins():
    yes, no = np.ones((4000, 1)), np.zeros((4000, 1))
    won = np.tile([[1.0], [0.0]], (2000, 1))
    weights = np.tile([1.6, 0.4], 2000)
    shares, _ = stacking_weights(
        [BinaryCalibration().errors(member, won, weights) for member in (yes, yes, no)]
    )
    np.testing.assert_allclose(shares, [0.4, 0.4, 0.2], atol=0.01)


def test_the_likelier_way_of_a_pair_beats_expected_wins():
    odds = pairs.log_odds(np.array([[0.6, 0.6, 0.99]]))
    assert strict_positions(pairs.expected_wins(odds, 3)).tolist() == [[2, 1, 3]]
    assert strict_positions(pairs.majority_scores(odds, 3)).tolist() == [[1, 2, 3]]


def test_blocks_cover_every_row(monkeypatch):
    monkeypatch.setattr(arrays, "BLOCK_CELLS", 1000)
    X = np.arange(20.0).reshape(10, 2)
    np.testing.assert_array_equal(arrays.in_blocks(expit, X, cells=9), expit(X))
