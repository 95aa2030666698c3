"""The weights of a stacked ensemble, and how its pairwise probabilities become a ranking."""

import numpy as np

from mlplr.rankers.ensemble.calibration import (
    BinaryCalibration,
)
from mlplr.rankers.ensemble.stacking import stacking_weights
from mlplr.rankings import pairs
from mlplr.rankings.positions import strict_positions

ONES = np.ones(4000)


def test_stacking_recovers_a_mixture():
    rng = np.random.default_rng(0)
    members = list(rng.random((3, 4000, 6)))
    won = (rng.random((4000, 6)) < 0.7 * members[0] + 0.3 * members[1]).astype(float)
    member_weights, errors = stacking_weights(
        [BinaryCalibration().errors(member, won, ONES) for member in members]
    )
    np.testing.assert_allclose(member_weights, [0.7, 0.3, 0], atol=0.03)
    brier_scores = [((member - won) ** 2).mean(axis=1).sum() for member in members]
    np.testing.assert_allclose(errors, brier_scores)


def test_stacking_respects_sample_weights_and_treats_equal_members_equally():
    always = np.ones((4000, 1))
    never = np.zeros((4000, 1))
    won = np.tile([[1.0], [0.0]], (2000, 1))
    weights = np.tile([1.6, 0.4], 2000)
    member_weights, _ = stacking_weights(
        [BinaryCalibration().errors(member, won, weights) for member in (always, always, never)]
    )
    np.testing.assert_allclose(member_weights, [0.4, 0.4, 0.2], atol=0.01)


def test_majority_scores_follow_each_pair_where_expected_wins_do_not():
    log_odds = pairs.log_odds(np.array([[0.6, 0.6, 0.99]]))
    assert strict_positions(pairs.expected_wins(log_odds, 3)).tolist() == [[2, 1, 3]]
    assert strict_positions(pairs.majority_scores(log_odds, 3)).tolist() == [[1, 2, 3]]
