"""A logistic regression for each pair of labels."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import LinAlgWarning
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from mlplr._arrays import Floats, Ints
from mlplr._stored import Stored, require

# Newton's method needs few steps, but each costs the square of the number of attributes.
MAX_FEATURES_FOR_NEWTON = 200
NEVER = -30.0  # a logit


@dataclass(eq=False)
class PairwiseLogistic(Stored):
    """A logistic regression for each pair of labels, fitted to the rows that observe both."""

    # A column for each pair. With three classes, all pairs' wins, then their ties, then losses.
    weights: Floats  # (n_features, n_columns)
    biases: Floats  # (n_columns,)

    @classmethod
    def fit(
        cls, X: Floats, pairs: Iterable[tuple[Floats, Floats]], penalty: float, *, ties: bool
    ) -> Self:
        """Fit each pair's outcomes and weights, as `pair_targets` yields them.

        With `ties`, a tie is a third class, and the rows are not weighted.
        """
        if ties:
            by_pair = [_three_way(X, outcomes, penalty) for outcomes, _ in pairs]
            fitted = np.stack(by_pair, axis=1).reshape(-1, X.shape[1] + 1)
        else:
            fitted = np.array([_regression(X, *targets, penalty) for targets in pairs])
        return cls(weights=fitted[:, :-1].T.copy(), biases=fitted[:, -1].copy())

    def pair_logits(self, X: Floats) -> Floats:
        """Return the linear predictors, of shape (n_samples, n_columns)."""
        return np.asarray(X @ self.weights + self.biases)

    def outcomes(self, X: Floats) -> Floats:
        """Return win, tie and loss probabilities, of shape (n_samples, 3, n_pairs)."""
        logits = self.pair_logits(X).reshape(len(X), 3, -1)
        return np.asarray(softmax(logits, axis=1))

    def check(self, n_features: int, n_labels: int) -> None:
        """Raise an error unless the arrays fit together."""
        require(self.weights.shape == (n_features, len(self.biases)))


def _three_way(X: Floats, won: Floats, penalty: float) -> Floats:
    """For each outcome the weights, then the bias. One that never came has next to no chance."""
    seen = np.isfinite(won)
    outcome, logits = (2 - 2 * won[seen]).astype(int), np.zeros((3, X.shape[1] + 1))
    classes, counts = np.unique(outcome, return_counts=True)
    logits[:, -1] = NEVER if len(classes) else [0, NEVER, 0]
    logits[classes, -1] = np.log(counts) if not X.shape[1] else 0
    if len(classes) > 1 and X.shape[1]:
        fitted = _logistic(X[seen], outcome, np.ones(len(outcome)) / penalty)
        logits[classes[-len(fitted) :]] = fitted  # Two classes get one row, for the second.
    return logits


def _regression(X: Floats, won: Floats, stakes: Floats, penalty: float) -> Floats:
    """The weights, then the bias. A tie enters twice, as half a win and half a loss."""
    wins, losses = np.flatnonzero(won * stakes > 0), np.flatnonzero((1 - won) * stakes > 0)
    shares = (won * stakes)[wins], ((1 - won) * stakes)[losses]
    if not (len(wins) and len(losses) and X.shape[1]):
        odds = (shares[0].sum() + 1) / (shares[1].sum() + 1)  # Laplace's rule
        return np.append(np.zeros(X.shape[1]), np.log(odds))
    rows, classes = np.concatenate([wins, losses]), np.repeat([1, 0], [len(wins), len(losses)])
    return _logistic(X[rows], classes, np.concatenate(shares) / penalty).ravel()


def _logistic(X: Floats, classes: Ints, weights: Floats) -> Floats:
    """The penalty enters through the weights, since scikit-learn 1.10 renames its parameter."""
    solver = "newton-cholesky" if X.shape[1] <= MAX_FEATURES_FOR_NEWTON else "lbfgs"
    with warnings.catch_warnings():
        # A separable pair stops short of its optimum, with its boundary long since in place.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", LinAlgWarning)
        model = LogisticRegression(solver=solver, tol=1e-6).fit(X, classes, sample_weight=weights)
    return np.column_stack([model.coef_, model.intercept_])
