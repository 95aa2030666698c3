from itertools import permutations

import numpy as np
import pytest
from synthetic import rankings

from mlplr.rankers.constraint import ConstraintRanker


def averaged_perceptron(X, y, epochs, seed):
    rng = np.random.RandomState(seed)
    inputs = np.column_stack([X, np.ones(len(X))])
    weights = np.zeros((y.shape[1], inputs.shape[1]))
    history = []
    for _ in range(epochs):
        for row in rng.permutation(len(X)):
            utility = [sum(w * inputs[row]) for w in weights]
            steps = np.zeros(y.shape[1])
            for a, b in permutations(range(y.shape[1]), 2):
                if y[row, a] < y[row, b] and not utility[a] > utility[b]:
                    steps[a] += 1
                    steps[b] -= 1
            weights = weights + np.outer(steps, inputs[row])
            history.append(weights)
    return inputs @ np.mean(history, axis=0).T


@pytest.mark.parametrize(("ties", "unobserved"), [(False, 0), (True, 0), (True, 0.4)])
def test_scores_are_those_of_the_literal_perceptron(ties, unobserved):
    X, y = rankings(n_samples=40, ties=ties, unobserved=unobserved)
    ranker = ConstraintRanker(epochs=3, random_state=7).fit(X, y)
    expected = averaged_perceptron(ranker.preparation_.transform(X), y, epochs=3, seed=7)
    np.testing.assert_allclose(ranker.decision_function(X), expected, atol=1e-9)


def test_linear_rankings_are_recovered():
    X, y = rankings(n_samples=600, noise=0)
    assert ConstraintRanker(random_state=0).fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.97
