"""`PairwiseRanker` against a slow, literal implementation."""

from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import zscore
from synthetic import rankings

from mlplr.rankers.pairwise import PairwiseRanker


def literal_probabilities(X, first, second, penalty):
    is_observed = np.isfinite(first + second)
    won = np.select([first < second, first == second], [1, 0.5], 0)[is_observed]

    def loss(weights):
        log_odds = X[is_observed] @ weights[1:] + weights[0]
        log_loss = (np.logaddexp(0, log_odds) - won * log_odds).sum()
        return log_loss + penalty / 2 * weights[1:] @ weights[1:]

    best = minimize(loss, np.zeros(X.shape[1] + 1)).x
    return expit(X @ best[1:] + best[0])


@pytest.mark.parametrize("penalty", [0.01, 5])
def test_scores_are_summed_win_probabilities(penalty):
    X, y = rankings(100, n_labels=4, noise=1.5, ties=True, unobserved=0.2)
    expected = np.zeros(y.shape)
    for a, b in combinations(range(4), 2):
        probabilities = literal_probabilities(zscore(X), y[:, a], y[:, b], penalty)
        expected[:, a] += probabilities
        expected[:, b] += 1 - probabilities
    scores = PairwiseRanker(penalty=penalty).fit(X, y).decision_function(X)
    np.testing.assert_allclose(scores, expected, atol=1e-3)


def test_one_sided_and_unseen_pairs_follow_laplaces_rule():
    X = np.arange(3.0)[:, None]
    y = [[2, 1, np.nan]] * 3
    scores = PairwiseRanker().fit(X, y).decision_function(X)
    np.testing.assert_allclose(scores, [[0.2 + 0.5, 0.8 + 0.5, 1]] * 3)
