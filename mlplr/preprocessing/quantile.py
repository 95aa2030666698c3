"""Quantile-transform features that are dominated by outliers.

A heavy tail, or a sentinel such as 999999999 for "no data", squeezes the z-scores of most rows
together. Normal scores, the quantiles of the normal distribution at the values' ranks, depend on
the order of the values alone, and so stay spread out.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from mlplr._arrays import Floats

MIN_VALUES = 10  # A feature with fewer values that are not missing is never transformed.
N_KNOTS = 65  # The transform interpolates linearly between at most this many points, its knots.
# Between two knots, the slope of the z-scores over the normal scores is 1 for a normal feature.
# A feature is transformed if its median slope is at most this.
MAX_SLOPE = 0.2
# This caps an interval's weight in that median. Otherwise, if a sentinel fills most rows, the one
# interval that leads up to it would decide.
MAX_INTERVAL_WEIGHT = 0.05


def fit_quantile_transform(values: Floats, inverse_scale: float) -> Floats | None:
    """Return the piecewise-linear transform of one feature, or None if its z-scores will do.

    `values` has shape (n_samples,), and `inverse_scale` is one over their standard deviation. The
    result, of shape (2, n_knots), holds the knots' values and their standardised normal scores.
    """
    values = np.sort(values[~np.isnan(values)])
    n_values = len(values)
    if not inverse_scale or n_values < MIN_VALUES:
        return None

    # The knots are evenly spaced in normal scores. `ndtr` is the normal CDF, `ndtri` its inverse.
    max_normal_score = ndtri(1 - 0.5 / n_values)
    levels = ndtr(np.linspace(-max_normal_score, max_normal_score, N_KNOTS))
    knots = np.unique(values[(levels * n_values).astype(int)])
    # A value that occurs several times takes the middle of its ranks.
    quantiles = (values.searchsorted(knots) + values.searchsorted(knots, "right")) / (2 * n_values)
    normal_scores = ndtri(quantiles)

    slopes = np.diff(knots * inverse_scale) / np.diff(normal_scores)
    weights = np.diff(quantiles).clip(max=MAX_INTERVAL_WEIGHT)
    median_slope = np.quantile(slopes, 0.5, weights=weights, method="inverted_cdf")
    if median_slope > MAX_SLOPE:
        return None

    transformed = np.interp(values, knots, normal_scores)
    return np.stack([knots, (normal_scores - transformed.mean()) / transformed.std()])
