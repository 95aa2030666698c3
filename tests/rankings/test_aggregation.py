import numpy as np

from mlplr.rankings.aggregation import borda_votes


def test_an_incomplete_ranking_votes_over_the_whole_range():
    votes = borda_votes(np.array([[1, 2, 3], [np.nan, 2, 1]]))
    np.testing.assert_allclose(votes, [[3, 2, 1], [2, 4 / 3, 8 / 3]])
