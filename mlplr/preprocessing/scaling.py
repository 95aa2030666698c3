"""Compute the mean and the inverse scale that standardise each numeric feature."""

import math

import numpy as np

from mlplr._arrays import Floats
from mlplr._jit import inlined, kernel

# This is added to a column's largest absolute value, so that one over it is finite.
_TINY = 1e-305


def mean_and_inverse_scale(X: Floats) -> tuple[Floats, Floats]:
    """Return each column's mean and one over its standard deviation, both of shape (n_features,).

    Missing values are ignored. The inverse scale of a constant column is 0.
    """
    # The moments are those of `X * factor`, which cannot overflow: see `_fill_factors`.
    factor, count, origin, mean, sum_of_squares = np.zeros((5, X.shape[1]))
    _fill_moments(X, factor, count, origin, mean, sum_of_squares)
    with np.errstate(all="ignore"):
        inverse_scale = np.where(sum_of_squares > 0, np.sqrt(count / sum_of_squares) * factor, 0)
    return mean / factor, inverse_scale.clip(max=np.finfo(float).max)


@kernel
def _fill_moments(
    X: Floats, factor: Floats, count: Floats, origin: Floats, mean: Floats, sum_of_squares: Floats
) -> None:
    """Fill arrays of zeros, of shape (n_features,), with the moments of ``X * factor``."""
    n_samples, n_features = X.shape
    _fill_factors(X, factor)

    # Summing differences from a column's first value, `origin`, gives a constant column its
    # exact mean.
    for row in range(n_samples):
        for i in range(n_features):
            if not np.isnan(X[row, i]):
                value = X[row, i] * factor[i]
                origin[i] = origin[i] if count[i] else value
                mean[i] += value - origin[i]
                count[i] += 1
    for i in range(n_features):
        mean_difference = mean[i] / count[i] if count[i] else 0
        mean[i] = origin[i] + mean_difference

    for row in range(n_samples):
        for i in range(n_features):
            deviation = X[row, i] * factor[i] - mean[i]
            sum_of_squares[i] += 0 if np.isnan(deviation) else deviation * deviation


@inlined
def _fill_factors(X: Floats, factor: Floats) -> None:
    """Find factors that bring each column near 1, so that its squares neither overflow nor vanish.

    They are powers of two, and so cause no rounding.
    """
    # An inlined function cannot allocate, so the result's array first holds the magnitudes.
    largest = factor
    for row in range(len(X)):
        for i in range(len(largest)):
            magnitude = abs(X[row, i])
            largest[i] = magnitude if magnitude > largest[i] else largest[i]  # NaN is ignored.
    for i in range(len(factor)):
        _, exponent = math.frexp(largest[i] + _TINY)
        factor[i] = math.ldexp(1.0, -exponent)
