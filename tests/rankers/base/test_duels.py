import numpy as np
import pytest
from duels import agreement, uneven_duels, zermelo
from synthetic import quick_ranker, rankings

from mlplr import ConstantRanker, TrainingData, kendall_tau, scores_to_ranks
from mlplr.learners.bradley_terry import fitted_utilities
from mlplr.rankers.base.duels import completed_rankings
from mlplr.results.schema import PARTIAL_REVISIONS
from mlplr.splitting.inner import FoldRows

WITH_TIES = ["RPC", "labelwise", "forest", "constant"]
METHODS = ["CC", "IBLR", "LRT", "EW", "ME", "NB", "IB-PL", *WITH_TIES]
CASES = [(method, {}) for method in (*METHODS, "gp", "long-forest")]
CASES += [("auto", {"label_features": np.arange(8.0)[:, None] % 3})]
CASES += [(method, {"objective": "tau_x"}) for method in WITH_TIES]


def one_pair_in_each_row(y):
    is_kept = np.random.default_rng(0).random(y.shape).argsort(axis=1) < 2
    return scores_to_ranks(np.where(is_kept, -y, np.nan))


@pytest.mark.parametrize(("method", "parameters"), CASES)
def test_an_uneven_schedule_gives_the_bradley_terry_order(method, parameters):
    X, y = uneven_duels(200, 8, tie_rate=0.02)
    X = X[:, :1]  # Without the noise, there are no features to cross-validate.
    ranker = quick_ranker(method).set_params(**parameters).fit(X, y)
    assert agreement(ranker.predict(X[:1]), X[:1], X, y) > 0.95


def test_uninformative_features_are_ignored():
    X, y = uneven_duels(600, 10)
    completed = completed_rankings(TrainingData(X, y), ties=False)
    assert (completed == scores_to_ranks([zermelo(y)])).all()


def test_a_feature_that_changes_the_strengths_is_learnt():
    X, y = uneven_duels(500, 4, leagues=2)
    predicted = quick_ranker("LRT").fit(X, y).predict(X[:50])
    assert agreement(predicted, X[:50], X, y) > 0.9


@pytest.mark.parametrize("shape", ["linear", "interaction"])
def test_the_utilities_recover_the_rankings_behind_the_duels(shape):
    X, y = rankings(600, 5, 4, noise=0)
    if shape == "interaction":
        y = np.where(np.abs(X[:, :2]).max(axis=1, keepdims=True) < 1, [1, 2, 3, 4], [4, 3, 2, 1])
    fold = FoldRows(np.arange(450), np.arange(450, 600))
    utilities = fitted_utilities(X, one_pair_in_each_row(y), [fold])
    assert kendall_tau(y, scores_to_ranks(utilities)) > 0.88


def test_labels_that_mostly_draw_are_completed_as_a_tie_and_an_absent_one_is_not_completed():
    duels = [[1, 1, np.nan, np.nan], [1, np.nan, 2, np.nan], [np.nan, 1, 2, np.nan]]
    y = np.array(duels * 10 + [[1, 2, np.nan, np.nan]])
    data = TrainingData(np.empty((len(y), 0)), y)
    np.testing.assert_array_equal(completed_rankings(data, ties=True)[0], [1, 1, 2, np.nan])
    np.testing.assert_array_equal(completed_rankings(data, ties=False)[0], [1, 2, 3, np.nan])


@pytest.mark.parametrize("method", METHODS)
def test_the_revision_rises_on_duels_only(method):
    X, y = rankings(n_labels=3, unobserved=0.6)
    ranker = quick_ranker(method)
    assert ranker._revision_on(TrainingData(X, y)) == ranker.revision
    on_duels = ranker._revision_on(TrainingData(X, one_pair_in_each_row(y)))
    assert on_duels > ranker.revision
    assert on_duels in PARTIAL_REVISIONS[method]


def test_measured_scores_are_not_corrected():
    scores = np.array([[1, 0, np.nan], [np.nan, 9, 8]])
    ranker = ConstantRanker(objective="regret")
    ranker.fit([[0], [1]], scores_to_ranks(scores), scores=scores)
    assert ranker.votes_.tolist() == [1, 4.5, 8]


@pytest.mark.filterwarnings("error")
def test_held_out_rows_need_not_hold_a_duel():
    y = np.array([[2, 1, np.nan]] + [[1, np.nan, np.nan]] * 11)
    data = TrainingData(np.arange(12.0)[:, None], y, times=np.arange(12))
    assert (completed_rankings(data, ties=False)[:, :2] == [2, 1]).all()
