"""`PairwiseRanker` against a slow, literal implementation."""

from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import zscore
from synthetic import rankings

from mlplr import scores_to_ranks
from mlplr.rankers.pairwise import PairwiseRanker
from mlplr.rankers.training_data import TrainingData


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


def regret_forests(X, scores, trees):
    ranker = PairwiseRanker(learner="forest", objective="regret", trees=trees, random_state=0)
    return ranker.fit(X, scores_to_ranks(scores), scores=scores)


def test_under_regret_whole_votes_decide_and_probabilities_break_ties():
    rng = np.random.default_rng(0)
    ranker = regret_forests(rng.normal(size=(40, 3)), rng.normal(size=(40, 5)), trees=20)
    rows = rng.normal(size=(60, 3))
    votes, wins = np.zeros((2, 60, 5))
    for (a, b), forest in zip(combinations(range(5), 2), ranker.forests_, strict=True):
        for row, [probability] in enumerate(forest.predict(ranker.preparation_.transform(rows))):
            vote = 0.5 if probability == pytest.approx(0.5) else float(probability > 0.5)
            votes[row, [a, b]] += vote, 1 - vote
            wins[row, [a, b]] += probability, 1 - probability
    expected = np.lexsort((-wins, -votes)).argsort() + 1
    scores = ranker.decision_function(rows)
    in_order = np.take_along_axis(scores, expected.argsort(), axis=1)
    assert (np.diff(in_order) < 1e-9).all()
    assert (expected != (-wins).argsort(kind="stable").argsort() + 1).any()


def test_under_regret_a_tree_draws_its_rows_in_proportion_to_their_weights():
    # Ten rows hold 90% of the weight, so a tree that cannot split them off mostly sees those.
    X = np.zeros((100, 1))
    scores = np.array([[81.0, 0]] * 10 + [[0, 1]] * 90)
    [forest] = regret_forests(X, scores, trees=100).forests_
    assert forest.predict(X[:1]).item() == pytest.approx(0.9, abs=0.02)


def test_under_regret_a_few_timeouts_do_not_hide_the_other_rows_from_the_trees():
    X = np.linspace(-1, 1, 300)[:, None]
    costs = np.where(X < 0, [2.0, 1], [1.0, 2])
    costs[-3:, 1] = 36_000
    ranker = regret_forests(X, -costs, trees=100)
    assert ranker.predict([[-0.5], [0.5]]).tolist() == [[2, 1], [1, 2]]


@pytest.mark.parametrize(
    ("learner", "objective", "revision"),
    [("forest", "regret", 3), ("forest", "tau", 1), ("logistic", "regret", 1)],
)
def test_only_the_forests_under_regret_have_a_new_revision(learner, objective, revision):
    ranker = PairwiseRanker(learner=learner, objective=objective)
    assert ranker._revision_on(TrainingData(*rankings(20))) == revision


def test_under_regret_an_outlier_does_not_hide_the_other_rows_from_the_trees():
    X = np.append(np.arange(40.0), 1e15)[:, None]
    scores = np.where(X < 20, [1.0, 0], [0, 1.0])
    assert regret_forests(X, scores, trees=10).predict([[5], [35]]).tolist() == [[1, 2], [2, 1]]
