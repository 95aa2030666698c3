import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
from scipy.stats import zscore
from synthetic import rankings

from mlplr import PlackettLuceRanker
from mlplr.learners.plackett_luce import PRIOR


def minus_log_posterior(logs, y):
    total = PRIOR * (np.exp(logs) - logs).sum()
    for ranking in y:
        for label in np.flatnonzero(np.isfinite(ranking)):
            total -= logs[label] - logsumexp(logs[ranking >= ranking[label]])
    return total


@pytest.mark.parametrize(("ties", "gaps"), [(False, 0), (True, 0), (False, 0.3)])
def test_strengths_are_the_likeliest_for_the_nearest_rows(ties, gaps):
    X, y = rankings(60, 2, 4, noise=2, ties=ties, gaps=gaps)
    useful = np.fmax.reduce(y, axis=1) > 1
    X, y = zscore(X[useful]), y[useful]
    scores = PlackettLuceRanker(neighbors=12).fit(X, y).decision_function(X[:3])
    for ours, nearest in zip(scores, cdist(X[:3], X).argsort()[:, :12], strict=True):
        best = minimize(minus_log_posterior, np.zeros(4), args=(y[nearest],)).x
        np.testing.assert_allclose(ours - ours.mean(), best - best.mean(), atol=0.02)
