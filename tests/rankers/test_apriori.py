from fractions import Fraction
from functools import partial
from itertools import combinations

import numpy as np
import pytest
from synthetic import rankings

from mlplr.learners import association_rules as mining
from mlplr.preprocessing.discretization import minimum_entropy_cuts
from mlplr.rankers import apriori
from mlplr.rankers.apriori import AprioriRanker
from mlplr.rankings.aggregation import borda_votes
from mlplr.rankings.consensus import orders_a_pair
from mlplr.rankings.positions import strict_positions


def consensus(y):
    return tuple(strict_positions(borda_votes(y).sum(axis=0, keepdims=True))[0])


def similarity(ranking, predicted):
    pairs = combinations(zip(ranking, predicted, strict=True), 2)
    signs = [int(np.sign((a - b) * (p - q))) for (a, p), (b, q) in pairs if a < b or a > b]
    return max(0, Fraction(sum(signs), len(signs)))


def all_rules(binned, y, min_support):
    """Confidence, support, conditions and ranking of every rule, with no pruning."""
    for length in range(1, binned.shape[1] + 1):
        for columns in map(list, combinations(range(binned.shape[1]), length)):
            for bins in np.unique(binned[:, columns], axis=0):
                matched = y[(binned[:, columns] == bins).all(axis=1)]
                ranking = consensus(matched)
                total = sum(similarity(row, ranking) for row in matched)
                if total and total / len(y) >= min_support:
                    yield total / len(matched), total, (columns, bins), ranking


def best_rules(rules, row):
    holding = [rule for rule in rules if (row[rule[2][0]] == rule[2][1]).all()]
    best = max((rule[:2] for rule in holding), default=None)
    return [rule for rule in holding if rule[:2] == best]


@pytest.mark.parametrize(("ties", "gaps"), [(False, 0), (True, 0.3)])
@pytest.mark.parametrize("min_support", [0.001, 0.043])
def test_predictions_are_those_of_an_exhaustive_search(min_support, ties, gaps):
    X, y = rankings(rows=200, attributes=4, labels=4, ties=ties, gaps=gaps)
    train = np.flatnonzero(orders_a_pair(y))[:80]
    ranker = AprioriRanker(discretization="width", bins=3, min_support=min_support)
    ranker.fit(X[train], y[train])
    low, spread = X[train].min(axis=0), np.ptp(X[train], axis=0)
    binned = np.floor(3 * (X - low) / spread).clip(0, 2)

    rules = list(all_rules(binned[train], y[train], min_support))
    least = Fraction(1)
    while True:
        confident = partial(best_rules, [rule for rule in rules if rule[0] >= least])
        if sum(bool(confident(row)) for row in binned[train]) >= 76 or not least:
            break
        least -= Fraction(1, 20)

    for row, predicted in zip(binned, ranker.predict(X), strict=True):
        assert tuple(predicted) in ([rule[3] for rule in confident(row)] or [consensus(y[train])])


def test_entropy_takes_each_ranking_as_a_class():
    X, y = rankings(rows=300, attributes=2, labels=3)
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


def test_a_bounded_search_follows_the_attributes_that_matter(monkeypatch):
    monkeypatch.setattr(mining, "SETS_PER_LENGTH", 2)
    monkeypatch.setattr(apriori, "MAX_ROWS", 400)
    X = np.random.default_rng(0).integers(2, size=(600, 30)).astype(float)
    y = strict_positions(X[:, [11, 11, 23, 23]] * [1, 0, 1, 0] + [2, 2.5, 0, 0.5])
    ranker = AprioriRanker(discretization="width").fit(X, y)
    assert set(ranker.rule_attributes_.ravel()) == {11, 23}
    assert ranker.score(X, y) == 1
