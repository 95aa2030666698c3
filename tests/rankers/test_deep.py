"""The parameters and the sample weights of `DeepLabelRanker`."""

import numpy as np
import pytest
from synthetic import rankings

from mlplr.errors import InputError
from mlplr.learners.network.losses import LOSSES
from mlplr.rankers.deep import DeepLabelRanker


def quick_deep(**parameters):
    return DeepLabelRanker(**{"hidden": (), "steps": 100, "random_state": 0} | parameters)


@pytest.mark.parametrize("loss", LOSSES)
def test_every_loss_learns_from_ties_and_unobserved_labels(loss):
    X, y = rankings(300, ties=True, unobserved=0.4)
    ranker = quick_deep(loss=loss).fit(X[:200], y[:200])
    assert ranker.score(X[200:], rankings(300)[1][200:]) > 0.75


@pytest.mark.parametrize(
    ("hidden", "widths"),
    [((), []), ([], []), (0, []), (8, [8]), ([8, 4], [8, 4]), ((np.int64(3),), [3])],
)
def test_hidden_takes_every_spelling(hidden, widths):
    ranker = quick_deep(hidden=hidden, encoding="plain", penalty=1, steps=2).fit(*rankings(10))
    [member] = ranker.members_
    assert member.models[0].sizes.tolist() == [4, *widths, 5]


def test_without_a_hidden_layer_the_log_odds_are_linear():
    X, y = rankings(noise=2)
    line = np.linspace(X[0], X[1], 3)
    probabilities = quick_deep(penalty=1).fit(X, y).predict_pairwise_proba(line)
    log_odds = np.log(probabilities / (1 - probabilities))
    # Only nearly: the probabilities of several fits are averaged.
    np.testing.assert_allclose(log_odds[1], (log_odds[0] + log_odds[2]) / 2, atol=0.05)


@pytest.mark.parametrize(
    "parameters",
    [{"hidden": -1}, {"hidden": [8, 0]}, {"hidden": "8"}, {"loss": "hinge"}, {"penalty": -1}],
)
def test_bad_parameters_are_refused(parameters):
    [(name, value)] = parameters.items()
    with pytest.raises(InputError, match=name) as refusal:
        quick_deep(**parameters).fit(*rankings(10))
    assert repr(value) in str(refusal.value)


def test_weights_set_the_probability_between_contradicting_rows():
    X = np.zeros((400, 1))
    y = [[1, 2], [2, 1]] * 200
    ranker = quick_deep().fit(X, y, sample_weight=[1, 4] * 200)
    assert ranker.predict_pairwise_proba(X)[0, 0, 1] == pytest.approx(0.2, abs=0.03)


def test_rankings_without_weight_are_ignored():
    X, y = rankings(60)
    weights = np.arange(60) % 2
    y_reversed = np.where(weights[:, None], y, 6 - y)
    expected = quick_deep().fit(X, y, weights).decision_function(X)
    scores = quick_deep().fit(X, y_reversed, weights).decision_function(X)
    np.testing.assert_array_equal(scores, expected)


@pytest.mark.parametrize("weights", [[1, 1], [0, 0, 0], [1, -1, 1], [1, np.nan, 1], [[1]] * 3])
def test_bad_weights_are_refused(weights):
    with pytest.raises(InputError, match="sample_weight"):
        quick_deep().fit(*rankings(3), sample_weight=weights)
