"""The objective tau_x."""

from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import log_softmax
from synthetic import quick_ranker, rankings

from mlplr import load_model, predict_table, save_model, scores_to_ranks, tau_x
from mlplr.learners.network.losses import davidson
from mlplr.rankings.decoding import decode_with_ties, outcome_scores
from mlplr.rankings.pairs import half_tie_log_odds, three_class_outcomes
from mlplr.rankings.positions import strict_positions

LEARNING = ["auto", "deep", "forest", "labelwise", "RPC", "RPC forest"]
each_method = pytest.mark.parametrize("name", [*LEARNING, "constant"])


@cache
def bucket_orders(labels):
    every = product(range(1, labels + 1), repeat=labels)
    return np.array([y for y in every if len(set(y)) == max(y)], float)


def fitted(name, X, y):
    ranker = quick_ranker(name.split()[0]).set_params(objective="tau_x")
    if name == "RPC forest":
        ranker.set_params(learner="forest", trees=20)
    return ranker.fit(X, y)


def with_ties(rows, seed):
    """The labels that score under 0 tie for last."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 2))
    scores = X @ [[1, -1, 0, 0.5], [0, 0.5, -1, 1]] + 0.2 * rng.normal(size=(rows, 4))
    return X, scores_to_ranks(scores.clip(0))


@pytest.mark.parametrize(("labels", "count"), [(2, 3), (3, 13), (4, 75), (5, 541)])
def test_certain_beliefs_decode_to_every_bucket_order(labels, count):
    orders = bucket_orders(labels)
    assert len(orders) == count
    assert np.array_equal(decode_with_ties(three_class_outcomes(orders)), orders)


@pytest.mark.parametrize("labels", [2, 3, 4, 5])
def test_no_bucket_order_that_agrees_with_the_scores_earns_more(labels):
    rng, orders, checked, shortfalls = np.random.default_rng(0), bucket_orders(labels), 0, []
    for _ in range(40):
        truths, chances = orders[rng.integers(len(orders), size=3)], rng.dirichlet(np.ones(3))
        outcomes = np.tensordot(chances, three_class_outcomes(truths), 1)
        win, tie, loss = outcomes
        earned = (three_class_outcomes(orders) * [win - loss, tie, loss - win]).sum(
            axis=(1, 2)
        ) / len(tie)
        decoded = decode_with_ties(outcomes[None])
        ours = sum(p * tau_x([y], decoded) for p, y in zip(chances, truths, strict=True))
        shortfalls.append(earned.max() - ours)
        strict = strict_positions(outcome_scores(outcomes[None]))
        won = three_class_outcomes(strict.astype(float))[0, 0] == 1
        if ((half_tie_log_odds(outcomes[None])[0] > 0) == won)[
            win != loss
        ].all():  # No pair is backwards.
            agrees = (np.diff(orders[:, strict[0].argsort()]) >= 0).all(axis=1)
            assert ours == pytest.approx(earned[agrees].max())
            checked += 1
    assert checked > 25 and np.mean(shortfalls) < 0.01


def test_davidsons_gradient_matches_finite_differences():
    y = rankings(6, labels=4, ties=True, gaps=0.2)[1]

    def loss(flat):
        s, u = np.hsplit(flat.reshape(6, 8), 2)
        a, b = np.triu_indices(4, 1)
        logits = np.stack([s[:, a] - s[:, b], 0.6 + u[:, a] + u[:, b], s[:, b] - s[:, a]], 1) / 2
        return -(three_class_outcomes(y) * log_softmax(logits, axis=1)).sum() / 3

    outputs = np.random.default_rng(0).normal(size=(6, 8))
    expected = approx_fprime(outputs.ravel(), loss).reshape(6, 8)
    np.testing.assert_allclose(davidson(0.3, outputs, y), expected, atol=1e-6)


@pytest.mark.parametrize("name", LEARNING)
def test_predicting_ties_beats_the_strict_order(name, tmp_path):
    (X, y), (new, truth) = with_ties(150, 0), with_ties(400, 1)
    y[::7, 0] = np.nan
    ranker = fitted(name, X, y)
    strict = strict_positions(ranker.decision_function(new))
    assert ranker.score(new, truth) > max(0.75, tau_x(truth, strict) + 0.04)
    if name in ("auto", "deep"):
        a, b = np.triu_indices(4, 1)
        chances, tied = ranker.predict_tie_proba(new)[:, a, b], truth[:, a] == truth[:, b]
        for band in (chances < 0.2, chances > 0.5):
            assert chances[band].mean() == pytest.approx(tied[band].mean(), abs=0.07)
    save_model(ranker, tmp_path / "model")
    table = predict_table(load_model(tmp_path / "model"), new, top=4)
    assert (
        table.equals(predict_table(ranker, new, top=4)) and table["top 4"].str.contains("=").any()
    )


@each_method
def test_data_without_ties_gets_next_to_none(name):
    X, y = rankings(300, labels=4, noise=2, gaps=0.2)
    predicted = fitted(name, X[:80], y[:80]).predict(X[80:])
    assert (predicted.max(axis=1) < 4).mean() < 0.02


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("row", [[1, 1, 1], [2, 1, 2], [np.nan] * 3, [1, np.nan, 1]])
@each_method
def test_one_ranking_throughout_is_repeated(name, row):
    X, y = rankings(4)[0], np.tile(row, (4, 1))
    assert not tau_x(y, fitted(name, X, y).predict(X)) < 1
