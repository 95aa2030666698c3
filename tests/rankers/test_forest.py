"""`ForestRanker`: how its leaves vote, and how it chooses their size."""

from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit
from sklearn.tree import DecisionTreeRegressor
from synthetic import rankings

from mlplr.learners.forest import growing, trees
from mlplr.learners.forest.voting import VotingForest
from mlplr.rankers.forest import ForestRanker


def wins_and_comparisons(y, a, b):
    """Return how often label a beats b, with a tie as half, and how often both are observed."""
    lead = y[:, b] - y[:, a]
    return (lead > 0).sum() + (lead == 0).sum() / 2, np.isfinite(lead).sum()


@pytest.mark.parametrize("leaf_size", [1, 6])
def test_exported_tree_votes_like_the_rows_of_scikit_learns_leaf(monkeypatch, leaf_size):
    oracle = DecisionTreeRegressor(min_samples_leaf=leaf_size, random_state=0)
    monkeypatch.setattr(growing, "ExtraTreeRegressor", lambda **settings: oracle)
    X, y = rankings(80, ties=True, unobserved=0.3)
    X_new = np.vstack([X[:10], rankings(20, seed=1)[0]])
    settings = growing.ForestSettings(n_trees=3, leaf_size=leaf_size, feature_share=1.0)
    forest = VotingForest.fit(X, y, np.random.default_rng(0), settings, ties=False)
    predicted = expit(forest.pair_logits(X_new))
    for probabilities, leaf in zip(predicted, oracle.apply(X_new), strict=True):
        y_leaf = y[oracle.apply(X) == leaf]
        for probability, pair in zip(probabilities, combinations(range(5), 2), strict=True):
            wins, n_comparisons = wins_and_comparisons(y, *pair)
            prior = (wins + 1) / (n_comparisons + 2)
            wins, n_comparisons = np.divide(wins_and_comparisons(y_leaf, *pair), len(y_leaf))
            smoothed_wins = wins + growing.PRIOR_SHARE * prior
            expected = smoothed_wins / (n_comparisons + growing.PRIOR_SHARE)
            assert probability == pytest.approx(expected, abs=1e-6)


def test_complete_training_rows_are_reproduced():
    X, y = rankings(60, noise=5)
    np.testing.assert_array_equal(ForestRanker(trees=5, leaf_size=1).fit(X, y).predict(X), y)


def test_overlapping_partial_rankings_are_pieced_together():
    y = np.array([[1, 2, np.nan, np.nan], [np.nan, 1, 2, 3], [1, np.nan, 2, 3]] * 10)
    X = np.random.default_rng(0).normal(size=(30, 2))
    assert (ForestRanker(random_state=0).fit(X, y).predict(X) == [1, 2, 3, 4]).all()


def test_trees_of_a_large_dataset_see_a_sample(monkeypatch):
    monkeypatch.setattr(trees, "MAX_ROWS_PER_TREE", 100)
    X, y = rankings(600)
    ranker = ForestRanker(trees=30, random_state=0).fit(X[:500], y[:500])
    assert len(ranker.forest_.forest.kinds) <= 30 * 100
    assert ranker.score(X[500:], y[500:]) > 0.7


def test_leaves_grow_with_the_noise():
    X, noisy = rankings(900, noise=6)
    _, clean = rankings(900, noise=0)
    chosen, single = (
        ForestRanker(trees=30, leaf_size=size, random_state=0).fit(X[:500], noisy[:500])
        for size in ("auto", 1)
    )
    assert chosen.score(X[500:], noisy[500:]) > single.score(X[500:], noisy[500:]) + 0.03
    assert ForestRanker(trees=1, random_state=0).fit(X, clean).leaf_size_ == 1
