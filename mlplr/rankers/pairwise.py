"""Ranking by pairwise comparison (Huellermeier, Fuernkranz, Cheng and Brinker 2008)."""

import warnings
from itertools import combinations
from typing import Any, ClassVar

import numpy as np
from scipy.linalg import LinAlgWarning
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from mlplr.arrays import Floats
from mlplr.rankers.base import LabelRanker
from mlplr.rankers.base.pairs import expected_wins, in_blocks, outcomes
from mlplr.rankers.parameters import POSITIVE, Rule

# Newton's method needs few steps, but each costs the square of the number of attributes.
MOST_ATTRIBUTES_FOR_NEWTON = 200


class PairwiseRanker(LabelRanker):
    """RPC: a classifier for each pair of labels (Huellermeier et al. 2008).

    The labels are sorted by their expected wins.

    penalty: half of it, times the squared weights, is added to each logistic regression's loss.

    regressions_: the weights and the bias of each pair.
    """

    _rules: ClassVar[dict[str, Rule]] = {"penalty": POSITIVE}
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"penalty": (0.01, 0.1, 1.0, 10.0, 100.0)}

    def __init__(self, *, penalty: float = 0.01) -> None:
        self.penalty = penalty

    def _fit(self, X: Floats, y: Floats) -> None:
        with threadpool_limits(1):
            self.regressions_ = fit_regressions(X, y, self.penalty)

    def _scores(self, X: Floats) -> Floats:
        labels = len(self.label_names_)
        return in_blocks(
            lambda rows: expected_wins(regression_odds(self.regressions_, rows), labels), X, labels
        )


def fit_regressions(X: Floats, y: Floats, penalty: float) -> dict[str, Any]:
    """The weights and the bias of each pair, from the rows that observe both of its labels."""
    with warnings.catch_warnings():
        # A separable pair stops short of its optimum, with its boundary long since in place.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", LinAlgWarning)
        fitted = np.array(
            [
                _regression(X, outcomes(y[:, pair])[:, 0], penalty)
                for pair in combinations(range(y.shape[1]), 2)
            ]
        )
    return {"weights": fitted[:, :-1].T.copy(), "biases": fitted[:, -1].copy()}


def regression_odds(regressions: dict[str, Any], X: Floats) -> Floats:
    """The log-odds of each pair."""
    odds: Floats = X @ regressions["weights"] + regressions["biases"]
    return odds


def _regression(X: Floats, won: Floats, penalty: float) -> Floats:
    """The weights, then the bias. A tie enters twice, as half a win and half a loss."""
    wins, losses = np.flatnonzero(won > 0), np.flatnonzero(won < 1)
    shares = won[wins], 1 - won[losses]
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
