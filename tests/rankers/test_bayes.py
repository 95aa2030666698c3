import numpy as np
import pytest
from scipy.stats import spearmanr
from synthetic import rankings

from mlplr import NaiveBayesRanker
from mlplr.rankers.bayes import SMOOTHING


@pytest.mark.parametrize("ties", [False, True])
def test_it_is_the_literal_rule(ties):
    X, y = rankings(40, 2, 4, ties=ties)
    X, y = X[np.ptp(y, axis=1) > 0], y[np.ptp(y, axis=1) > 0]
    new = rankings(15, 2, seed=1)[0]
    bins, new_bins = (((rows - X.min(0)) / np.ptp(X, 0) * 3).clip(0, 2.5) // 1 for rows in (X, new))
    classes = np.unique(y, axis=0)
    similarity = np.array([[(1 + spearmanr(a, b)[0]) / 2 for a in y] for b in classes])
    predicted = NaiveBayesRanker(bins=3).fit(X, y).decision_function(new)
    for row, scores in zip(new_bins, predicted, strict=True):
        posterior = similarity.mean(axis=1)
        for attribute, value in enumerate(row):
            share = similarity[:, bins[:, attribute] == value].sum(axis=1) + SMOOTHING
            posterior *= share / (similarity.sum(axis=1) + 3 * SMOOTHING)
        assert spearmanr(-scores, classes[posterior.argmax()])[0] == pytest.approx(1)
