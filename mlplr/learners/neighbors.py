"""Search for nearest neighbours by Euclidean distance, with reproducible tie-breaking."""

import numpy as np
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from mlplr._arrays import Floats, Ints

# Features are rounded to multiples of GRID, which makes squared distances exact. Otherwise rounding
# errors, which depend on the other rows in the call, would decide between two equally near rows.
GRID = 2.0**-18


def on_grid(X: Floats) -> Floats:
    """Round standardised features, of shape (n_samples, n_features), to multiples of `GRID`."""
    if not X.shape[1]:  # scikit-learn needs a column.
        return np.zeros((len(X), 1))
    return np.round(X / GRID) * GRID


def build_index(points: Floats) -> NearestNeighbors:
    """Return a search index for points from `on_grid`, of shape (n_samples, n_features)."""
    n_samples, n_features = points.shape
    # A k-d tree beats brute force only with enough rows, and each further feature needs about four
    # times as many.
    min_samples_for_tree = 10 * 4**n_features
    algorithm = "kd_tree" if n_samples > min_samples_for_tree else "brute"
    return NearestNeighbors(algorithm=algorithm).fit(points)


def find_neighbors(
    index: NearestNeighbors, points: Floats, n_neighbors: int
) -> tuple[Floats, Ints]:
    """Return the distances and indices of the nearest rows, of shape (n_points, n_neighbors)."""
    with threadpool_limits(1, user_api="openmp"):
        distances, nearest = index.kneighbors(points, n_neighbors)
    return distances, nearest
