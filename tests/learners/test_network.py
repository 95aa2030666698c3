from itertools import pairwise

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from synthetic import rankings

from mlplr.learners.network import losses, training
from mlplr.learners.network.encoding import MAX_RAMPS, Encoding

SHAPES = [[4, 3], [4, 5, 3], [4, 6, 5, 3], [1, 1, 2]]


def literal_outputs(parameters, sizes, X):
    remaining = iter(parameters)

    def take(*shape):
        return np.fromiter(remaining, float, np.prod(shape)).reshape(shape)

    values = X
    for layer, (inputs, units) in enumerate(pairwise(sizes)):
        values = (np.maximum(values, 0) if layer else values) @ take(inputs, units) + take(units)
    return values + X @ take(sizes[0], sizes[-1]) if len(sizes) > 2 else values


def random_network(sizes):
    rng = np.random.default_rng(0)
    count = len(training.initial_parameters(np.array(sizes), rng))
    return rng.normal(size=count), np.array(sizes), rng.normal(size=(7, sizes[0]))


@pytest.mark.parametrize("sizes", SHAPES)
def test_outputs_match_the_formula(sizes):
    arguments = random_network(sizes)
    np.testing.assert_allclose(training.outputs(*arguments), literal_outputs(*arguments))


@pytest.mark.parametrize("sizes", SHAPES)
def test_backward_matches_finite_differences(sizes):
    parameters, sizes, X = random_network(sizes)
    signal = np.random.default_rng(1).normal(size=(len(X), sizes[-1]))

    def loss(point):
        return (signal * literal_outputs(point, sizes, X)).sum()

    steps = 1e-6 * np.eye(len(parameters))
    expected = [(loss(parameters + step) - loss(parameters - step)) / 2e-6 for step in steps]
    parameters, X, signal = (each.astype(np.float32) for each in (parameters, X, signal))
    hidden = np.empty(len(X) * sizes[1:-1].sum(), np.float32)
    gradient = np.full_like(parameters, np.nan)
    training.forward(parameters, sizes, X, hidden)
    training.backward(parameters, sizes, X, hidden, signal, gradient)
    np.testing.assert_allclose(gradient, expected, atol=1e-4)


def test_two_labels_without_a_hidden_layer_are_logistic_regression():
    X, y = rankings(100, labels=2, noise=2)
    rng, sizes = np.random.default_rng(0), np.array([4, 2])
    weights = rng.uniform(size=100)
    parameters = training.initial_parameters(sizes, rng)
    data = X.astype(np.float32), y.astype(np.float32), weights
    settings = {"penalty": 0.1, "decay": 0.0, "rate": 0.05, "steps": 2000, "batch": 100}
    training.train(parameters, sizes, *data, loss=losses.pairwise, rng=rng, **settings)
    # Each label carries half of the difference, which halves the penalty on it.
    oracle = LogisticRegression(tol=1e-8).fit(X, y[:, 0] == 1, 2 * weights / (0.1 * weights.sum()))
    lead = training.outputs(parameters, sizes, X) @ [1, -1]
    np.testing.assert_allclose(lead, oracle.decision_function(X), atol=0.01)


def test_ramps_rise_over_the_quantile_intervals():
    X = np.linspace(0, 4, 49)[:, None]
    ramps = Encoding.fit("bins", X).transform(np.array([[-9.0], [1.5], [9.0]]))[:, 2:]
    np.testing.assert_allclose(ramps - ramps[0], [[0, 0, 0, 0], [1, 0.5, 0, 0], [1, 1, 1, 1]])


@pytest.mark.parametrize("columns", [0, 3, 300])
def test_encoding_is_bounded_in_width_and_in_value(columns):
    X = np.random.default_rng(0).normal(size=(2000, columns)).round()
    X[:, :1] = 0
    inputs = Encoding.fit("bins", X).transform(1e300 * X)
    assert inputs.shape[1] <= 2 * columns + MAX_RAMPS
    assert (np.abs(inputs) < 4.001).all()
