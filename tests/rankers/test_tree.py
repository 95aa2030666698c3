from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np
import pytest
from synthetic import rankings

from mlplr.learners.forest.trees import LEAF
from mlplr.rankers.tree import TreeRanker
from mlplr.rankings.consensus import MAX_RECOUNTS, consensus_votes
from mlplr.rankings.positions import mean_positions


def disagreement(y):
    total = 0
    for first, second in combinations(y.T, 2):
        n_wins = int(sum(first < second))
        n_losses = int(sum(first > second))
        if n_wins and n_losses:
            total += Fraction(n_wins * n_losses, n_wins + n_losses)
    return total


def literal_tree(X, y, min_split):
    """Return a function from a row of features to its votes."""
    splits = []
    for feature, column in enumerate(X.T):
        for low, high in pairwise(np.unique(column)):
            cost = disagreement(y[column <= low]) + disagreement(y[column > low])
            splits.append((cost, feature, (low + high) / 2))
    if len(y) < min_split or not splits or min(splits)[0] >= disagreement(y):
        members = np.arange(len(y))
        bounds = np.array([0, len(y)])
        votes = consensus_votes(mean_positions(y), members, np.ones(len(y)), bounds, MAX_RECOUNTS)
        return lambda row: votes[0]
    _, feature, threshold = min(splits)
    goes_left = X[:, feature] <= threshold
    left = literal_tree(X[goes_left], y[goes_left], min_split)
    right = literal_tree(X[~goes_left], y[~goes_left], min_split)
    return lambda row: left(row) if row[feature] <= threshold else right(row)


@pytest.mark.parametrize(("ties", "unobserved"), [(False, 0), (True, 0), (False, 0.3), (True, 0.6)])
@pytest.mark.parametrize("min_split", [None, 2])
def test_scores_are_those_of_the_literal_tree(min_split, ties, unobserved):
    X, y = rankings(n_samples=100, n_features=3, n_labels=4, ties=ties, unobserved=unobserved)
    X[:, 0] = X[:, 0].round()
    ranker = TreeRanker(min_split=min_split).fit(X[:50], y[:50])
    standardised = ranker.preparation_.transform(X)
    votes = literal_tree(standardised[:50], y[:50], min_split or 8)
    np.testing.assert_allclose(ranker.decision_function(X), [votes(row) for row in standardised])


def test_a_full_tree_recalls_its_training_rows():
    X, y = rankings(noise=3)
    np.testing.assert_array_equal(TreeRanker(min_split=2).fit(X, y).predict(X), y)


def test_rows_that_never_contradict_each_other_make_one_leaf():
    y = np.tile([[1, 2, 3], [1, 1, 2], [np.nan, 1, 2]], (10, 1))
    assert TreeRanker().fit(np.arange(30.0)[:, None], y).attribute_.tolist() == [LEAF]


def test_adjacent_floats_are_separated():
    low = np.nextafter(1.0, 2)
    X = np.array([[low], [np.nextafter(low, 2)]])
    y = np.array([[1.0, 2], [2, 1]])
    ranker = TreeRanker(min_split=2)
    ranker._fit(X, y)
    assert ranker._scores(X).tolist() == [[2, 1], [1, 2]]
