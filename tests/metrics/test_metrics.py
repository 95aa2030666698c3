from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import top_k_accuracy_score
from synthetic import rankings

import mlplr
from mlplr.metrics.per_row import all_metrics


def scipy_weighted_tau(truth, predicted):
    return stats.weightedtau(-truth, -predicted, rank=np.lexsort([predicted, truth]).argsort())[0]


def emond_mason(truth, predicted):
    def matrix(ranking):
        return np.where(ranking[:, None] <= ranking, 1, -1) - np.eye(len(ranking))

    return (matrix(truth) * matrix(predicted)).sum() / (len(truth) * (len(truth) - 1))


ORACLES = {
    mlplr.kendall_tau: lambda truth, predicted: stats.kendalltau(truth, predicted)[0],
    mlplr.spearman_rho: lambda truth, predicted: stats.spearmanr(truth, predicted)[0],
    mlplr.weighted_tau: scipy_weighted_tau,
    mlplr.tau_x: emond_mason,
}


@pytest.mark.parametrize("metric", ORACLES)
def test_correlations_on_all_small_rankings_with_ties(metric):
    truths = [np.array(t) for t in product([1, 2, 3], repeat=3) if len(set(t)) > 1]
    for truth, predicted in product(truths, truths[::3]):
        assert metric([truth], [predicted]) == pytest.approx(ORACLES[metric](truth, predicted))


@pytest.mark.parametrize("metric", ORACLES)
def test_correlations_look_only_at_observed_labels(metric):
    y = rankings(60, n_labels=7, ties=True, unobserved=0.5)[1]
    predicted = rankings(60, n_labels=7, seed=1)[1]
    expected = []
    for true_row, predicted_row in zip(y, predicted, strict=True):
        observed = ~np.isnan(true_row)
        if metric is mlplr.tau_x:
            is_defined = observed.sum() > 1
        else:
            is_defined = len(set(true_row[observed])) > 1
        if is_defined:
            expected.append(ORACLES[metric](true_row[observed], predicted_row[observed]))
    assert len(expected) < len(y)
    assert metric(y, predicted) == pytest.approx(np.mean(expected))


def test_spearman_does_not_overflow_on_thousands_of_labels():
    truth = np.arange(1, 2501)
    predicted = np.roll(truth, 100)
    expected = stats.spearmanr(truth, predicted)[0]
    assert mlplr.spearman_rho([truth], [predicted]) == pytest.approx(expected)


def test_weighted_tau_is_scipys_with_the_truth_as_the_ranking():
    truth = np.array([1, 2, 2, 3, 4])
    for predicted in map(np.array, permutations(range(1, 6))):
        expected = stats.weightedtau(-truth, -predicted, rank=None)[0]
        assert mlplr.weighted_tau([truth], [predicted]) == pytest.approx(expected)


@pytest.mark.parametrize("k", [1, 2, 3])
def test_top_k_accuracy_is_scikit_learns(k):
    y, predicted = rankings(n_labels=5)[1], rankings(n_labels=5, noise=2)[1]
    expected = top_k_accuracy_score(y.argmin(axis=1), -predicted, k=k, labels=range(5))
    assert mlplr.top_k_accuracy(y, predicted, k) == pytest.approx(expected)


def test_any_of_the_tied_best_is_a_hit_but_a_predicted_tie_is_not():
    assert mlplr.top_k_accuracy([[1, 1, 2, np.nan]], [[4, 2, 3, 1]]) == 1
    assert mlplr.top_k_accuracy([[1, 2, 3]], [[1, 1, 1]]) == 0


def test_regret_takes_the_top_observed_prediction():
    scores = [[90, 70, np.nan], [10, 50, 20], [5, np.nan, np.nan]]
    assert mlplr.regret(scores, [[3, 2, 1], [2, 1, 3], [1, 2, 3]]) == (20 + 0) / 2


def test_regret_counts_a_row_whose_prediction_ranks_no_observed_label():
    scores = [[1, 5, np.nan], [1, 5, np.nan]]
    assert mlplr.regret(scores, [[np.nan, np.nan, 1], [np.nan, 1, np.nan]]) == (4 + 0) / 2


def test_undefined_rows_are_skipped_and_counted():
    y = np.array([[1, 2, 3], [1, 1, 1], [1, np.nan, np.nan]])
    metrics = all_metrics(y, [[2, 1, 3]] * 3, None)
    assert (metrics["tau"], metrics["skipped"]) == (pytest.approx(1 / 3), 2)
    assert np.isnan(mlplr.kendall_tau(y[1:], [[1, 2, 3]] * 2))


def test_a_prediction_that_ties_everything_scores_zero():
    assert mlplr.kendall_tau([[1, 2, 3], [1, 2, 3]], [[1, 1, 1], [1, 2, 3]]) == 0.5


@pytest.mark.parametrize("predicted", [[[1, 2]], [[1, 2, np.nan]], [[0.2, 0.9, 0.4]]])
def test_an_invalid_prediction_is_refused(predicted):
    with pytest.raises(mlplr.InputError, match="y_pred"):
        mlplr.kendall_tau([[1, 2, 3]], predicted)


def test_dataframes_are_matched_by_their_labels():
    y = mlplr.scores_to_ranks(pd.DataFrame({"a": [9.0], "b": [5.0], "c": [1.0]}))
    assert mlplr.kendall_tau(y, y[["c", "b", "a"]]) == 1


def test_the_best_of_the_first_picks_counts():
    scores = [[90, 70, np.nan, 80]]
    predicted = [[4, 2, 1, 3]]
    assert [mlplr.regret(scores, predicted, k) for k in (1, 2, 3, 9)] == [20, 10, 0, 0]


def test_reciprocal_rank_is_of_the_first_truly_best_label():
    truth = [[1, 1, 2, 3], [2, 1, 3, np.nan]]
    predicted = [[4, 3, 2, 1], [3, 2, 4, 1]]
    assert mlplr.reciprocal_rank(truth, predicted) == pytest.approx((1 / 3 + 1) / 2)


def test_gap_closed_is_against_the_training_rows_best_label():
    scores = [[10, 4], [0, 2], [3, 5]]
    assert mlplr.gap_closed(scores, [[1, 2], [1, 2], [2, 1]], [[0, 1]]) == pytest.approx(1 - 2 / 6)
