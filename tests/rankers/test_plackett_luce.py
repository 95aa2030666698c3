import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
from scipy.stats import zscore
from synthetic import rankings

from mlplr import PlackettLuceRanker
from mlplr.learners.plackett_luce import PRIOR


def minus_log_posterior(log_strengths, y):
    total = PRIOR * (np.exp(log_strengths) - log_strengths).sum()
    for ranking in y:
        for label in np.flatnonzero(np.isfinite(ranking)):
            is_in_draw = ranking >= ranking[label]
            total -= log_strengths[label] - logsumexp(log_strengths[is_in_draw])
    return total


@pytest.mark.parametrize(("ties", "unobserved"), [(False, 0), (True, 0), (False, 0.3)])
def test_strengths_are_the_likeliest_for_the_nearest_rows(ties, unobserved):
    X, y = rankings(60, 2, 4, noise=2, ties=ties, unobserved=unobserved)
    orders_a_pair = np.fmax.reduce(y, axis=1) > 1
    X, y = zscore(X[orders_a_pair]), y[orders_a_pair]
    scores = PlackettLuceRanker(neighbors=12).fit(X, y).decision_function(X[:3])
    neighbors = cdist(X[:3], X).argsort()[:, :12]
    for row_scores, nearest in zip(scores, neighbors, strict=True):
        best = minimize(minus_log_posterior, np.zeros(4), args=(y[nearest],)).x
        np.testing.assert_allclose(row_scores - row_scores.mean(), best - best.mean(), atol=0.02)
