"""Estimate the covariance of a row's residuals, and condition a multivariate normal on some."""

import numpy as np

from mlplr._arrays import Floats, Ints

SHRINKAGE_BOUNDS = (0.1, 0.5)
MIN_VARIANCE = 1e-8
MAX_CORRELATION = 0.99


def estimate_covariance(residuals: Floats, prior_covariance: Floats) -> Floats:
    """Return the second moment of the residuals, shrunk toward a multiple of the prior.

    A missing residual counts as it is expected to under that target, as in a step of the EM
    algorithm.
    """
    n_samples, n_labels = residuals.shape
    variance = max(float(np.nanmean(residuals**2)), MIN_VARIANCE)
    target = prior_covariance * variance / prior_covariance.diagonal().mean()
    evidence = np.zeros_like(target)
    for rows, labels in _by_pattern(residuals):
        block = np.ix_(labels, labels)
        precision = np.linalg.inv(target[block])
        dual = residuals[np.ix_(rows, labels)] @ precision
        evidence[block] += dual.T @ dual - len(rows) * precision
    shrinkage = np.clip(n_labels / (n_labels + n_samples), *SHRINKAGE_BOUNDS)
    return np.asarray(target + (1 - shrinkage) * target @ evidence @ target / n_samples)


def exchangeable_correlations(residuals: Floats) -> Floats:
    """Return a correlation matrix in which all pairs of labels have the residuals' mean one."""
    n_observed = np.isfinite(residuals).sum(axis=1)
    squares = np.nansum(residuals**2)
    products = (np.nansum(residuals, axis=1) ** 2).sum() - squares
    mean_square = squares / n_observed.sum()
    mean_product = products / max((n_observed * (n_observed - 1)).sum(), 1)
    correlation = np.clip(mean_product / max(mean_square, MIN_VARIANCE), 0, MAX_CORRELATION)
    return np.asarray(correlation + (1 - correlation) * np.eye(residuals.shape[1]))


def condition(covariance: Floats, residuals: Floats) -> tuple[Floats, Floats]:
    """Return the expected residuals given the finite ones, and the variance that those explain."""
    updates = np.zeros(residuals.shape)
    explained = np.zeros(residuals.shape)
    for rows, labels in _by_pattern(residuals):
        regression = np.linalg.solve(covariance[np.ix_(labels, labels)], covariance[labels])
        updates[rows] = residuals[np.ix_(rows, labels)] @ regression
        explained[rows] = (regression * covariance[labels]).sum(axis=0)
    return updates, explained


def _by_pattern(residuals: Floats) -> list[tuple[Ints, Ints]]:
    """Return each set of rows that observe the same labels, and those labels."""
    is_observed = np.isfinite(residuals)
    rows_of_pattern: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(is_observed.any(axis=1)).tolist():
        rows_of_pattern.setdefault(is_observed[row].tobytes(), []).append(row)
    return [
        (np.array(rows), np.flatnonzero(is_observed[rows[0]])) for rows in rows_of_pattern.values()
    ]
