from itertools import pairwise

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from synthetic import rankings

from mlplr.learners.network import layers, losses, training

SHAPES = [[4, 3], [4, 5, 3], [4, 6, 5, 3], [1, 1, 2]]


def literal_outputs(parameters, sizes, X):
    remaining = iter(parameters)

    def take(*shape):
        return np.fromiter(remaining, float, np.prod(shape)).reshape(shape)

    values = X
    for layer, (n_inputs, n_units) in enumerate(pairwise(sizes)):
        if layer > 0:
            values = np.maximum(values, 0)
        values = values @ take(n_inputs, n_units) + take(n_units)
    if len(sizes) > 2:
        values = values + X @ take(sizes[0], sizes[-1])
    return values


def random_network(sizes):
    rng = np.random.default_rng(0)
    n_parameters = len(layers.initial_parameters(np.array(sizes), rng))
    return rng.normal(size=n_parameters), np.array(sizes), rng.normal(size=(7, sizes[0]))


@pytest.mark.parametrize("sizes", SHAPES)
def test_outputs_match_the_formula(sizes):
    arguments = random_network(sizes)
    np.testing.assert_allclose(layers.predict(*arguments), literal_outputs(*arguments))


@pytest.mark.parametrize("sizes", SHAPES)
def test_backward_matches_finite_differences(sizes):
    parameters, sizes, X = random_network(sizes)
    output_gradient = np.random.default_rng(1).normal(size=(len(X), sizes[-1]))

    def loss(point):
        return (output_gradient * literal_outputs(point, sizes, X)).sum()

    steps = 1e-6 * np.eye(len(parameters))
    expected = [(loss(parameters + step) - loss(parameters - step)) / 2e-6 for step in steps]
    parameters, X, output_gradient = (
        array.astype(np.float32) for array in (parameters, X, output_gradient)
    )
    activations = np.empty(len(X) * sizes[1:-1].sum(), np.float32)
    gradient = np.full_like(parameters, np.nan)
    layers.forward(parameters, sizes, X, activations)
    layers.backward(parameters, sizes, X, activations, output_gradient, gradient)
    np.testing.assert_allclose(gradient, expected, atol=1e-4)


def test_two_labels_without_a_hidden_layer_are_logistic_regression():
    X, y = rankings(100, n_labels=2, noise=2)
    rng = np.random.default_rng(0)
    sizes = np.array([4, 2])
    weights = rng.uniform(size=100)
    parameters = layers.initial_parameters(sizes, rng)
    training.train(
        parameters,
        sizes,
        X.astype(np.float32),
        y.astype(np.float32),
        weights,
        loss_gradient=losses.pairwise,
        penalty=0.1,
        weight_decay=0.0,
        learning_rate=0.05,
        n_steps=2000,
        batch_size=100,
        rng=rng,
    )
    # Each label carries half of the difference, which halves the penalty on it.
    oracle = LogisticRegression(tol=1e-8).fit(X, y[:, 0] == 1, 2 * weights / (0.1 * weights.sum()))
    log_odds = layers.predict(parameters, sizes, X) @ [1, -1]
    np.testing.assert_allclose(log_odds, oracle.decision_function(X), atol=0.01)
