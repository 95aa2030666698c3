"""CC: constraint classification (Har-Peled, Roth and Zimak 2002), with an averaged perceptron."""

from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_random_state

from mlplr.arrays import Floats
from mlplr.compiled import kernel
from mlplr.rankers.base import LabelRanker
from mlplr.rankers.parameters import MOST_PASSES, Rule, whole

ROWS_AT_ONCE = 2048


class ConstraintRanker(LabelRanker):
    """CC: a linear utility for each label (Har-Peled, Roth and Zimak 2002).

    Where label a should precede b and does not, the perceptron adds the row to a's weights and
    takes it from b's.

    epochs: passes over the rows, each in a new random order.
    random_state: a seed for every random choice.

    weights_, bias_: each label's, as their mean over all steps.
    """

    _slow_from = 200
    _rules: ClassVar[dict[str, Rule]] = {"epochs": whole(1, MOST_PASSES)}
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"epochs": (3, 10, 30, 100)}

    def __init__(self, *, epochs: int = 30, random_state: Any = None) -> None:
        self.epochs = epochs
        self.random_state = random_state

    def _fit(self, X: Floats, y: Floats) -> None:
        random = check_random_state(self.random_state)
        inputs = np.column_stack([X, np.ones(len(X))])
        weights = np.zeros((inputs.shape[1], y.shape[1]))
        total = np.zeros_like(weights)
        for _ in range(self.epochs):
            order = random.permutation(len(X))
            # Fetched together, scattered rows arrive much sooner than one by one.
            for rows in np.array_split(order, 1 + len(X) // ROWS_AT_ONCE):
                _train(inputs.take(rows, axis=0), y.take(rows, axis=0), weights, total)
        mean = total / (self.epochs * len(X))
        self.weights_, self.bias_ = mean[:-1], mean[-1]

    def _scores(self, X: Floats) -> Floats:
        scores: Floats = X @ self.weights_ + self.bias_
        return scores


@kernel
def _train(inputs: Floats, y: Floats, weights: Floats, total: Floats) -> None:
    """Update `weights` row by row, and add them to `total` after each row."""
    width, labels = weights.shape
    utility, signal = np.empty(labels), np.empty(labels)
    for row in range(len(y)):
        utility[:] = 0
        for column in range(width):
            for label in range(labels):
                utility[label] += inputs[row, column] * weights[column, label]
        _set_signal(y[row], utility, signal)
        for column in range(width):
            for label in range(labels):
                weights[column, label] += signal[label] * inputs[row, column]
                total[column, label] += weights[column, label]


@kernel
def _set_signal(positions: Floats, utility: Floats, signal: Floats) -> None:
    """For each label, the broken constraints that want it higher less those that want it lower."""
    for a in range(len(positions)):
        net = 0
        for b in range(len(positions)):
            # A tie or a NaN fails both comparisons of positions, and so constrains nothing.
            net += (positions[a] < positions[b]) & (utility[a] <= utility[b])
            net -= (positions[a] > positions[b]) & (utility[a] >= utility[b])
        signal[a] = net
