"""A logistic regression for each pair of labels."""

import warnings
from typing import Any

import numpy as np
from scipy.linalg import LinAlgWarning
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from mlplr._arrays import Floats, Ints
from mlplr.rankings.pairs import pair_targets

# Newton's method needs few steps, but each costs the square of the number of attributes.
MAX_FEATURES_FOR_NEWTON = 200
NEVER = -30.0  # a logit


def fit_regressions(
    X: Floats, y: Floats, penalty: float, scores: Floats | None = None
) -> dict[str, Any]:
    """The weights and the bias of each pair, from the rows that observe both of its labels."""
    fitted = np.array([_regression(X, *contest, penalty) for contest in pair_targets(y, scores)])
    return {"weights": fitted[:, :-1].T.copy(), "biases": fitted[:, -1].copy()}


def fit_three_way_regressions(X: Floats, y: Floats, penalty: float) -> dict[str, Any]:
    """The same for the logits of each pair's three outcomes, outcome after outcome."""
    fitted = np.stack([_three_way(X, won, penalty) for won, _ in pair_targets(y, None)], axis=1)
    fitted = fitted.reshape(-1, X.shape[1] + 1)
    return {"weights": fitted[:, :-1].T.copy(), "biases": fitted[:, -1].copy()}


def regression_odds(regressions: dict[str, Any], X: Floats) -> Floats:
    """The log-odds of each pair."""
    odds: Floats = X @ regressions["weights"] + regressions["biases"]
    return odds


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
