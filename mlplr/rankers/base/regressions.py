"""A logistic regression for each pair of labels."""

import warnings
from typing import Any

import numpy as np
from scipy.linalg import LinAlgWarning
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from mlplr.arrays import Floats
from mlplr.rankers.base.pairs import contests

# Newton's method needs few steps, but each costs the square of the number of attributes.
MOST_ATTRIBUTES_FOR_NEWTON = 200


def fit_regressions(
    X: Floats, y: Floats, penalty: float, scores: Floats | None = None
) -> dict[str, Any]:
    """The weights and the bias of each pair, from the rows that observe both of its labels."""
    with warnings.catch_warnings():
        # A separable pair stops short of its optimum, with its boundary long since in place.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", LinAlgWarning)
        fitted = np.array(
            [_regression(X, won, stakes, penalty) for won, stakes in contests(y, scores)]
        )
    return {"weights": fitted[:, :-1].T.copy(), "biases": fitted[:, -1].copy()}


def regression_odds(regressions: dict[str, Any], X: Floats) -> Floats:
    """The log-odds of each pair."""
    odds: Floats = X @ regressions["weights"] + regressions["biases"]
    return odds


def _regression(X: Floats, won: Floats, stakes: Floats, penalty: float) -> Floats:
    """The weights, then the bias. A tie enters twice, as half a win and half a loss."""
    wins, losses = np.flatnonzero(won * stakes > 0), np.flatnonzero((1 - won) * stakes > 0)
    shares = (won * stakes)[wins], ((1 - won) * stakes)[losses]
    if not (len(wins) and len(losses) and X.shape[1]):
        odds = (shares[0].sum() + 1) / (shares[1].sum() + 1)  # Laplace's rule
        return np.append(np.zeros(X.shape[1]), np.log(odds))
    solver = "newton-cholesky" if X.shape[1] <= MOST_ATTRIBUTES_FOR_NEWTON else "lbfgs"
    # The penalty enters through the rows' weights, since scikit-learn 1.10 renames its parameter.
    model = LogisticRegression(solver=solver, tol=1e-6).fit(
        X[np.concatenate([wins, losses])],
        np.repeat([1, 0], [len(wins), len(losses)]),
        sample_weight=np.concatenate(shares) / penalty,
    )
    return np.append(model.coef_, model.intercept_)
