"""Weights and temperatures from predictions for held-out rows (Wolpert 1992; Breiman 1996).

Everything minimises the Brier score. Unlike Kendall's tau it is smooth, so few rows pin it down,
and unlike the log-loss it is not ruled by a few confident mistakes.
"""

import numpy as np
from scipy.optimize import nnls

from mlplr._arrays import Floats

# Pulls the weights toward equality, as strongly as this many rows of independent errors would.
EQUALISING_ROWS = 2
MIN_WEIGHT = 0.04


def stack(each: list[Floats]) -> tuple[Floats, Floats]:
    """From each member's errors by row, the weights of the best average, and its own error."""
    errors = np.array([errors.ravel() for errors in each])
    products = (errors @ errors.T).astype(np.float64)
    own = products.diagonal()
    ridge = EQUALISING_ROWS / max(len(each[0]), 1) * np.eye(len(own))
    root = np.linalg.cholesky(products / max(own.min(), 1e-9) + ridge).T
    # The last equation asks for a sum of 1. Missing it changes only the scale of the solution.
    shares, _ = nnls(np.vstack([root, np.ones(len(own))]), np.append(np.zeros(len(own)), 1))
    shares[shares < min(MIN_WEIGHT * shares.sum(), shares.max())] = 0
    return shares / shares.sum(), own
