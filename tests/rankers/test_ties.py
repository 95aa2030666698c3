"""Rankers with the objective tau_x, which predict ties."""

import numpy as np
import pytest
from synthetic import quick_ranker, rankings

from mlplr import load_model, predict_table, save_model, scores_to_ranks, tau_x
from mlplr.rankings.positions import strict_positions

LEARNERS = ["auto", "deep", "forest", "labelwise", "RPC", "RPC forest"]
every_method = pytest.mark.parametrize("name", [*LEARNERS, "constant"])


def fitted(name, X, y):
    ranker = quick_ranker(name.split()[0]).set_params(objective="tau_x")
    if name == "RPC forest":
        ranker.set_params(learner="forest", trees=20)
    return ranker.fit(X, y)


def with_ties(n_samples, seed):
    """Return features, and rankings in which the labels that score under 0 tie for last."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_samples, 2))
    scores = X @ [[1, -1, 0, 0.5], [0, 0.5, -1, 1]] + 0.2 * rng.normal(size=(n_samples, 4))
    return X, scores_to_ranks(scores.clip(0))


@pytest.mark.parametrize("name", LEARNERS)
def test_predicting_ties_beats_the_strict_order(name, tmp_path):
    X, y = with_ties(150, seed=0)
    X_test, y_test = with_ties(400, seed=1)
    y[::7, 0] = np.nan
    ranker = fitted(name, X, y)
    strict = strict_positions(ranker.decision_function(X_test))
    assert ranker.score(X_test, y_test) > max(0.75, tau_x(y_test, strict) + 0.04)

    if name in ("auto", "deep"):
        a, b = np.triu_indices(4, 1)
        probabilities = ranker.predict_tie_proba(X_test)[:, a, b]
        is_tied = y_test[:, a] == y_test[:, b]
        for band in (probabilities < 0.2, probabilities > 0.5):
            assert probabilities[band].mean() == pytest.approx(is_tied[band].mean(), abs=0.07)

    save_model(ranker, tmp_path / "model")
    table = predict_table(load_model(tmp_path / "model"), X_test, top=4)
    assert table.equals(predict_table(ranker, X_test, top=4))
    assert table["top 4"].str.contains("=").any()


@every_method
def test_data_without_ties_gets_next_to_none(name):
    X, y = rankings(300, n_labels=4, noise=2, unobserved=0.2)
    predicted = fitted(name, X[:80], y[:80]).predict(X[80:])
    assert (predicted.max(axis=1) < 4).mean() < 0.02


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("row", [[1, 1, 1], [2, 1, 2], [np.nan] * 3, [1, np.nan, 1]])
@every_method
def test_one_ranking_throughout_is_repeated(name, row):
    X, _ = rankings(4)
    y = np.tile(row, (4, 1))
    expected = np.nan if np.isnan(row).all() else 1
    np.testing.assert_equal(tau_x(y, fitted(name, X, y).predict(X)), expected)
