from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pytest
from synthetic import rankings

from mlplr.learners import association_rules
from mlplr.preprocessing.discretization import minimum_entropy_cuts
from mlplr.rankers import apriori
from mlplr.rankers.apriori import AprioriRanker
from mlplr.rankings.aggregation import borda_votes
from mlplr.rankings.consensus import orders_a_pair
from mlplr.rankings.positions import strict_positions


def consensus(y):
    return tuple(strict_positions(borda_votes(y).sum(axis=0, keepdims=True))[0])


class Rule(NamedTuple):
    confidence: Fraction
    total_similarity: Fraction
    features: list[int]
    bins: np.ndarray
    ranking: tuple[int, ...]


def similarity(ranking, predicted):
    signs = []
    for a, b in combinations(range(len(ranking)), 2):
        if ranking[a] < ranking[b] or ranking[a] > ranking[b]:
            signs.append(int(np.sign((ranking[a] - ranking[b]) * (predicted[a] - predicted[b]))))
    return max(0, Fraction(sum(signs), len(signs)))


def all_rules(binned, y, min_support):
    """Yield every rule that has the support, with no pruning."""
    n_features = binned.shape[1]
    for length in range(1, n_features + 1):
        for features in map(list, combinations(range(n_features), length)):
            for bins in np.unique(binned[:, features], axis=0):
                matched = y[(binned[:, features] == bins).all(axis=1)]
                ranking = consensus(matched)
                total = sum(similarity(row, ranking) for row in matched)
                if total and total / len(y) >= min_support:
                    yield Rule(total / len(matched), total, features, bins, ranking)


def best_rules(rules, row):
    """Return the rules that hold for a row and tie for best, by confidence and then support."""

    def quality(rule):
        return rule.confidence, rule.total_similarity

    holding = [rule for rule in rules if (row[rule.features] == rule.bins).all()]
    best_quality = max(map(quality, holding), default=None)
    return [rule for rule in holding if quality(rule) == best_quality]


@pytest.mark.parametrize(("ties", "unobserved"), [(False, 0), (True, 0.3)])
@pytest.mark.parametrize("min_support", [0.001, 0.043])
def test_predictions_are_those_of_an_exhaustive_search(min_support, ties, unobserved):
    X, y = rankings(n_samples=200, n_features=4, n_labels=4, ties=ties, unobserved=unobserved)
    train = np.flatnonzero(orders_a_pair(y))[:80]
    ranker = AprioriRanker(discretization="width", bins=3, min_support=min_support)
    ranker.fit(X[train], y[train])
    low, spread = X[train].min(axis=0), np.ptp(X[train], axis=0)
    binned = np.floor(3 * (X - low) / spread).clip(0, 2)

    rules = list(all_rules(binned[train], y[train], min_support))
    for step in range(20, -1, -1):
        confident = [rule for rule in rules if rule.confidence >= Fraction(step, 20)]
        covered = [row for row in binned[train] if best_rules(confident, row)]
        if len(covered) >= 76:  # 95% of the 80 rows
            break

    for row, predicted in zip(binned, ranker.predict(X), strict=True):
        acceptable = [rule.ranking for rule in best_rules(confident, row)]
        assert tuple(predicted) in (acceptable or [consensus(y[train])])


def test_entropy_takes_each_ranking_as_a_class():
    X, y = rankings(n_samples=300, n_features=2, n_labels=3)
    ranker = AprioriRanker().fit(X, y)
    classes = (y @ [9, 3, 1]).astype(int)
    for cuts, column in zip(ranker.cuts_, ranker.preparation_.transform(X).T, strict=True):
        np.testing.assert_array_equal(cuts, minimum_entropy_cuts(column, classes))
    assert any(map(len, ranker.cuts_))


def test_entropy_falls_back_on_the_top_label():
    rng = np.random.default_rng(0)
    x = np.repeat([0.0, 1, 2], 100)
    scores = rng.random((300, 5))
    scores[:, 0] += 0.6 * (x == 0)
    y = strict_positions(scores)
    assert not len(minimum_entropy_cuts(x, y @ 6 ** np.arange(5)))
    assert len(AprioriRanker().fit(x[:, None], y).cuts_[0]) == 1


def test_without_a_supported_rule_the_consensus_predicts():
    X, y = rankings()
    ranker = AprioriRanker(discretization="width", min_support=1).fit(X, y)
    assert set(map(tuple, ranker.predict(X))) == {consensus(y)}


def test_a_bounded_search_follows_the_features_that_matter(monkeypatch):
    monkeypatch.setattr(association_rules, "SETS_PER_LENGTH", 2)
    monkeypatch.setattr(apriori, "MAX_ROWS", 400)
    X = np.random.default_rng(0).integers(2, size=(600, 30)).astype(float)
    y = strict_positions(X[:, [11, 11, 23, 23]] * [1, 0, 1, 0] + [2, 2.5, 0, 0.5])
    ranker = AprioriRanker(discretization="width").fit(X, y)
    assert set(ranker.rule_attributes_.ravel()) == {11, 23}
    assert ranker.score(X, y) == 1
