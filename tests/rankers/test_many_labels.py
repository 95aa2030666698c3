"""Beyond 32 labels, `forest`, `deep` and `auto` predict a utility for each label, not each pair."""

import numpy as np
import pytest
from synthetic import rankings

from mlplr import AutoRanker, ConstraintRanker, DeepLabelRanker, ForestRanker, tau_x
from mlplr.rankers.base.slow_fit import SlowFitWarning
from mlplr.rankings.aggregation import first_place_shares
from mlplr.rankings.utilities import sample_labels


@pytest.mark.parametrize(
    ("ranker_class", "min_tau"), [(ForestRanker, 0.75), (DeepLabelRanker, 0.85), (AutoRanker, 0.85)]
)
def test_they_learn_without_an_array_of_all_pairs(ranker_class, min_tau, monkeypatch):
    X, y = rankings(400, n_features=3, n_labels=50, noise=0.2)
    triu_indices = np.triu_indices

    def only_few_pairs(n_labels, offset):
        assert n_labels < 50
        return triu_indices(n_labels, offset)

    monkeypatch.setattr(np, "triu_indices", only_few_pairs)
    assert ranker_class(random_state=0).fit(X[:200], y[:200]).score(X[200:], y[200:]) > min_tau


def test_their_probabilities_are_calibrated():
    X, y = rankings(900, n_features=2, n_labels=40, noise=1)
    ranker = DeepLabelRanker(hidden=0, random_state=0).fit(X[:300], y[:300])
    first = ranker.predict_first_proba(X[300:])
    hits = first_place_shares(-y[300:])[np.arange(600), first.argmax(axis=1)]
    assert first.max(axis=1).mean() == pytest.approx(hits.mean(), abs=0.05)

    pairs = ranker.predict_pairwise_proba(X[300:])
    band = (pairs > 0.6) & (pairs < 0.9)
    won = y[300:, :, None] < y[300:, None]
    assert pairs[band].mean() == pytest.approx(won[band].mean(), abs=0.03)


@pytest.mark.parametrize("ranker_class", [ForestRanker, AutoRanker])
def test_ties_are_predicted(ranker_class):
    X, y = rankings(200, n_features=2, n_labels=34, noise=0.1, ties=True)
    ranker = ranker_class(objective="tau_x", random_state=0).fit(X[:150], y[:150])
    strict = (-ranker.decision_function(X[150:])).argsort().argsort() + 1
    assert ranker.score(X[150:], y[150:]) > tau_x(y[150:], strict) + 0.05


def test_a_leaf_of_short_rankings_votes_only_on_the_labels_that_it_observes():
    X, y = rankings(700, n_features=3, n_labels=60, noise=0)
    short = np.where(np.random.default_rng(0).random(y.shape) < 0.08, y, np.nan)
    ranker = ForestRanker(trees=30, random_state=0).fit(X[:600], short[:600])
    assert ranker.score(X[600:], y[600:]) > 0.65


def test_short_rankings_are_judged_on_the_labels_that_they_have():
    y = rankings(20, n_labels=200, unobserved=0.97)[1]
    sampled = np.take_along_axis(y, sample_labels(y, np.random.default_rng(0)), axis=1)
    assert np.isfinite(sampled).sum() == np.isfinite(y).sum()


def test_a_quadratic_method_warns_of_the_number_of_pairs():
    with pytest.warns(SlowFitWarning, match="19,900"):
        ConstraintRanker(epochs=1).fit(*rankings(3, n_labels=200))
