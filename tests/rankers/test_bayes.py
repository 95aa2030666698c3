"""`NaiveBayesRanker` against a slow, literal implementation."""

import numpy as np
import pytest
from scipy.stats import spearmanr
from synthetic import rankings

from mlplr import NaiveBayesRanker
from mlplr.rankers.bayes import SMOOTHING

N_BINS = 3


def equal_width_bins(X, X_train):
    fractions = (X - X_train.min(axis=0)) / np.ptp(X_train, axis=0)
    return np.floor(fractions * N_BINS).clip(0, N_BINS - 1)


@pytest.mark.parametrize("ties", [False, True])
def test_it_predicts_the_class_with_the_highest_literal_posterior(ties):
    X, y = rankings(40, 2, 4, ties=ties)
    orders_a_pair = np.ptp(y, axis=1) > 0
    X, y = X[orders_a_pair], y[orders_a_pair]
    X_new, _ = rankings(15, 2, seed=1)
    training_bins = equal_width_bins(X, X)
    classes = np.unique(y, axis=0)
    similarity = np.array([[(1 + spearmanr(a, b)[0]) / 2 for a in y] for b in classes])

    predicted = NaiveBayesRanker(bins=N_BINS).fit(X, y).decision_function(X_new)
    for row_bins, scores in zip(equal_width_bins(X_new, X), predicted, strict=True):
        posterior = similarity.mean(axis=1)
        for feature, bin_index in enumerate(row_bins):
            in_bin = similarity[:, training_bins[:, feature] == bin_index].sum(axis=1)
            posterior *= (in_bin + SMOOTHING) / (similarity.sum(axis=1) + N_BINS * SMOOTHING)
        assert spearmanr(-scores, classes[posterior.argmax()])[0] == pytest.approx(1)
