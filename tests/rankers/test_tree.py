from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np
import pytest
from synthetic import rankings

from mlplr.learners.ranking_tree import LEAF
from mlplr.rankers.tree import TreeRanker
from mlplr.rankings.consensus import MAX_RECOUNTS, consensus_votes
from mlplr.rankings.positions import mean_positions


def disagreement(y):
    counts = [(int(sum(a < b)), int(sum(a > b))) for a, b in combinations(y.T, 2)]
    return sum(Fraction(won * lost, won + lost) for won, lost in counts if won + lost)


def literal_tree(X, y, min_split):
    """A function from a row to its votes."""
    splits = [
        (disagreement(y[column <= low]) + disagreement(y[column > low]), index, (low + high) / 2)
        for index, column in enumerate(X.T)
        for low, high in pairwise(np.unique(column))
    ]
    if len(y) < min_split or not splits or min(splits)[0] >= disagreement(y):
        group = np.arange(len(y)), np.ones(len(y)), np.array([0, len(y)])
        return lambda row: consensus_votes(mean_positions(y), *group, MAX_RECOUNTS)[0]
    _, index, threshold = min(splits)
    low = X[:, index] <= threshold
    left, right = (literal_tree(X[side], y[side], min_split) for side in (low, ~low))
    return lambda row: left(row) if row[index] <= threshold else right(row)


@pytest.mark.parametrize(("ties", "gaps"), [(False, 0), (True, 0), (False, 0.3), (True, 0.6)])
@pytest.mark.parametrize("min_split", [None, 2])
def test_scores_are_those_of_the_literal_tree(min_split, ties, gaps):
    X, y = rankings(rows=100, attributes=3, labels=4, ties=ties, gaps=gaps)
    X[:, 0] = X[:, 0].round()
    ranker = TreeRanker(min_split=min_split).fit(X[:50], y[:50])
    Z = ranker.preparation_.transform(X)
    votes = literal_tree(Z[:50], y[:50], min_split or 8)
    np.testing.assert_allclose(ranker.decision_function(X), [votes(row) for row in Z])


def test_a_full_tree_recalls_its_training_rows():
    X, y = rankings(noise=3)
    np.testing.assert_array_equal(TreeRanker(min_split=2).fit(X, y).predict(X), y)


def test_rows_that_never_contradict_each_other_make_one_leaf():
    y = np.tile([[1, 2, 3], [1, 1, 2], [np.nan, 1, 2]], (10, 1))
    assert TreeRanker().fit(np.arange(30.0)[:, None], y).attribute_.tolist() == [LEAF]


def test_adjacent_floats_are_told_apart():
    low = np.nextafter(1.0, 2)
    X, y = np.array([[low], [np.nextafter(low, 2)]]), np.array([[1.0, 2], [2, 1]])
    ranker = TreeRanker(min_split=2)
    ranker._fit(X, y)
    assert ranker._scores(X).tolist() == [[2, 1], [1, 2]]
