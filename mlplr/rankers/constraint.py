"""CC: constraint classification (Har-Peled, Roth and Zimak 2002), with an averaged perceptron."""

from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_random_state

from mlplr._arrays import Floats
from mlplr.learners.perceptron import train_perceptron
from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.parameters import MAX_PASSES, Rule, whole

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
    _rules: ClassVar[dict[str, Rule]] = {"epochs": whole(1, MAX_PASSES)}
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
                train_perceptron(inputs.take(rows, axis=0), y.take(rows, axis=0), weights, total)
        mean = total / (self.epochs * len(X))
        self.weights_, self.bias_ = mean[:-1], mean[-1]

    def _scores(self, X: Floats) -> Floats:
        scores: Floats = X @ self.weights_ + self.bias_
        return scores
