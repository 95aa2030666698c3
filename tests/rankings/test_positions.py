import numpy as np

from mlplr import scores_to_ranks
from mlplr.rankings.positions import mean_positions, strict_positions

nan = np.nan


def test_scores_become_dense_positions():
    np.testing.assert_equal(scores_to_ranks([[5, 9, 5, nan, 1]]), [[2, 1, 2, nan, 3]])


def test_ties_share_their_mean_among_the_observed():
    np.testing.assert_equal(mean_positions(np.array([[4, 2, 2, nan]])), [[3, 1.5, 1.5, nan]])


def test_of_equal_scores_the_earlier_label_wins():
    assert strict_positions(np.array([[0.0, 1, 0, 1]])).tolist() == [[3, 1, 4, 2]]
