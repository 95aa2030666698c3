"""What `deep` and `auto` both promise, and edge cases that their members must handle too."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from synthetic import rankings

from mlplr.rankers.auto import AutoRanker
from mlplr.rankers.deep import DeepLabelRanker
from mlplr.rankers.ensemble.racing import ENOUGH_HELD_OUT_ROWS, MAX_HELD_OUT_ROWS
from mlplr.rankers.forest import ForestRanker
from mlplr.rankers.pairwise import PairwiseRanker
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.positions import scores_to_ranks


@pytest.fixture(scope="module", params=[DeepLabelRanker, AutoRanker])
def plackett_luce(request):
    """A ranker fitted to draws from a Plackett-Luce model, new rows, and their true scores."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 2))
    scores = X @ rng.normal(size=(2, 4))
    y = scores_to_ranks(scores + rng.gumbel(size=scores.shape))
    return request.param(random_state=0).fit(X[:700], y[:700]), X[700:], scores[700:]


def test_probabilities_are_near_the_true_ones(plackett_luce):
    ranker, X, scores = plackett_luce
    pairs = expit(scores[:, :, None] - scores[:, None, :])
    assert np.abs(ranker.predict_pairwise_proba(X) - pairs).mean() < 0.03
    assert np.abs(ranker.predict_first_proba(X) - softmax(scores, axis=1)).mean() < 0.03


def test_probabilities_and_weights_sum_to_one(plackett_luce):
    ranker, X, _ = plackett_luce
    pairs = ranker.predict_pairwise_proba(X)
    np.testing.assert_allclose(pairs + pairs.transpose(0, 2, 1), 1)
    np.testing.assert_allclose(ranker.predict_first_proba(X).sum(axis=1), 1)
    assert sum(ranker.weights_.values()) == pytest.approx(1)


def test_a_rows_scores_do_not_depend_on_the_other_rows(plackett_luce):
    ranker, X, _ = plackett_luce
    alone = np.vstack([ranker.decision_function(row[None]) for row in X[:5]])
    np.testing.assert_allclose(alone, ranker.decision_function(X)[:5], atol=1e-9)


def weight_of_linear_members(ranker):
    linear = [name for name in ranker.weights_ if name.startswith(("linear", "logistic"))]
    return sum(ranker.weights_[name] for name in linear)


def test_linear_data_gets_linear_members():
    assert weight_of_linear_members(AutoRanker(random_state=0).fit(*rankings(200, noise=0))) > 0.6


def test_a_chequerboard_gets_other_members():
    X = np.random.default_rng(0).normal(size=(300, 2))
    y = np.where((X[:, :1] > 0) == (X[:, 1:] > 0), [1, 2, 3], [3, 2, 1])
    ranker = AutoRanker(random_state=0).fit(X[:200], y[:200])
    assert weight_of_linear_members(ranker) < 0.1
    assert ranker.score(X[200:], y[200:]) > 0.85


def test_noise_gets_no_confidence():
    X, y = rankings(100, noise=1000)
    probabilities = AutoRanker(random_state=0).fit(X, y).predict_pairwise_proba(rankings(seed=1)[0])
    assert np.abs(probabilities - 0.5).mean() < 0.06


def test_thirty_rows_are_enough_to_learn():
    X, y = rankings(200)
    assert AutoRanker(random_state=0).fit(X[:30], y[:30]).score(X[30:], y[30:]) > 0.75


def race_folds(data, rng):
    return data.validation_folds(rng, enough_rows=ENOUGH_HELD_OUT_ROWS, max_rows=MAX_HELD_OUT_ROWS)


@pytest.mark.parametrize(
    ("n_samples", "n_labels", "sizes"),
    [(7, 3, [2, 2, 1, 1, 1]), (1000, 3, [200] * 3), (10**5, 3, [4000])],
)
def test_inner_folds_are_disjoint_and_bounded(n_samples, n_labels, sizes):
    empty = TrainingData(None, np.empty((n_samples, n_labels)))
    folds = [test for _, test in race_folds(empty, np.random.default_rng(0))]
    assert [len(fold) for fold in folds] == sizes
    assert len(np.unique(np.concatenate(folds))) == sum(sizes)


EDGE_CASES = {
    "one row": rankings(1),
    "two rows": rankings(2),
    "five rows": rankings(5, n_labels=2),
    "no label": (rankings(6)[0], np.full((6, 3), np.nan)),
    "all tied": (rankings(6)[0], np.ones((6, 3))),
    "unseen label": (rankings(6)[0], [[1, np.nan, 2]] * 6),
    "no feature": (pd.DataFrame({"empty": pd.Categorical([None] * 6)}), rankings(6)[1]),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", EDGE_CASES)
@pytest.mark.parametrize(
    "ranker", [AutoRanker(random_state=0), ForestRanker(trees=3), PairwiseRanker()], ids=repr
)
def test_edge_cases_give_finite_scores(ranker, case):
    X, y = EDGE_CASES[case]
    scores = ranker.fit(X, y).decision_function(X)
    assert scores.shape == np.shape(y)
    assert np.isfinite(scores).all()


def test_the_race_keeps_groups_apart_and_looks_forward_in_time():
    rng = np.random.default_rng(0)
    values = rng.integers(9, size=80)
    data = TrainingData(*rankings(80))
    by_group = list(race_folds(data._replace(groups=values), rng))
    in_time = list(race_folds(data._replace(times=values), rng))
    assert len(by_group) == len(in_time) == 5
    assert all(set(values[training]).isdisjoint(values[test]) for training, test in by_group)
    assert all(values[training].max() < values[test].min() for training, test in in_time)


def test_copies_within_a_group_earn_no_confidence():
    X, y = (np.repeat(part, 5, axis=0) for part in rankings(30, 2, 3, noise=1000))
    X_new, _ = rankings(50, 2, seed=1)

    def confidence(groups):
        ranker = AutoRanker(random_state=0).fit(X, y, groups=groups)
        return np.abs(ranker.predict_pairwise_proba(X_new) - 0.5).mean()

    assert confidence(np.arange(150) // 5) < confidence(None) / 2
