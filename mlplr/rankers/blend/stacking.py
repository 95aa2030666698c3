"""Weights and temperatures from predictions for held-out rows (Wolpert 1992; Breiman 1996).

Everything minimises the Brier score. Unlike Kendall's tau it is smooth, so few rows pin it down,
and unlike the log-loss it is not ruled by a few confident mistakes.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize_scalar, nnls
from scipy.special import expit, logsumexp, softmax

from mlplr.arrays import Floats
from mlplr.rankers.base.pairs import square

# Pulls the weights toward equality, as strongly as this many rows of independent errors would.
EQUALISING_ROWS = 2
LEAST_WEIGHT = 0.04


def pair_scale(odds: Floats, won: Floats, weights: Floats) -> float:
    """The factor on the log-odds of pairs that calibrates them: an inverse temperature."""
    return _best_scale(lambda scale: _pair_errors(expit(scale * odds), won, weights))


def first_scale(odds: Floats, y: Floats, weights: Floats) -> float:
    """The factor on `first_scores` that calibrates the first of each row's observed labels."""
    observed = np.isfinite(y)
    best = y == np.nanmin(y, axis=1, keepdims=True)
    truth = best / best.sum(axis=1, keepdims=True)
    rivals = np.where(observed[:, None, :], square(odds, y.shape[1]), np.inf)
    scores = np.where(observed, first_scores(rivals), -np.inf)
    root = np.sqrt(weights)[:, None]
    return _best_scale(lambda scale: root * (softmax(scale * scores, axis=1) - truth))


def first_scores(odds: Floats) -> Floats:
    """From rows x k x k log-odds, each label's log-probability of being first, up to a constant.

    This is the coupling of Price et al. (1994), which is exact for a Plackett-Luce model.
    """
    scores: Floats = -logsumexp(-odds, axis=2)
    return scores


def stack(probabilities: list[Floats], won: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The weights of the best average, which sum to 1, and each member's own error."""
    errors = np.array([_pair_errors(each, won, weights).ravel() for each in probabilities])
    products = errors @ errors.T
    own = products.diagonal()
    ridge = EQUALISING_ROWS / max(len(won), 1) * np.eye(len(own))
    root = np.linalg.cholesky(products / max(own.min(), 1e-9) + ridge).T
    # The last equation asks for a sum of 1. Missing it changes only the scale of the solution.
    shares, _ = nnls(np.vstack([root, np.ones(len(own))]), np.append(np.zeros(len(own)), 1))
    shares[shares < min(LEAST_WEIGHT * shares.sum(), shares.max())] = 0
    return shares / shares.sum(), own


def _pair_errors(probability: Floats, won: Floats, weights: Floats) -> Floats:
    """Scaled so that their squares sum to each row's weighted mean. A gap is no error."""
    errors: Floats = np.nan_to_num(probability - won, copy=False)
    errors *= np.sqrt(weights / won.shape[1])[:, None]
    return errors


def _best_scale(errors: Callable[[float], Floats]) -> float:
    def cost(log_scale: float) -> float:
        # Without the second term, a few rows that are all right would ask for certainty.
        return float(np.square(errors(np.exp(log_scale))).sum()) + 0.02 * log_scale**2

    best = minimize_scalar(cost, bounds=(-4, 4), method="bounded", options={"xatol": 0.03})
    return float(np.exp(best.x))
