"""Search for nearest neighbours by Euclidean distance, with reproducible tie-breaking."""

import numpy as np
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from mlplr._arrays import Floats, Ints

# On this grid the squared distances of z-scores are exact. Off it, which of two equally near rows
# is found would depend on how a matrix product rounds, and so on the other rows in the call.
GRID = 2.0**-18


def build_index(points: Floats) -> NearestNeighbors:
    rows, attributes = points.shape
    # With this many neighbours, each attribute quadruples the rows at which a tree pays.
    algorithm = "kd_tree" if rows > 10 * 4**attributes else "brute"
    return NearestNeighbors(algorithm=algorithm).fit(points)


def on_grid(X: Floats) -> Floats:
    if not X.shape[1]:  # scikit-learn needs a column.
        return np.zeros((len(X), 1))
    return np.round(X / GRID) * GRID


def find_neighbors(index: NearestNeighbors, points: Floats, count: int) -> tuple[Floats, Ints]:
    with threadpool_limits(1, user_api="openmp"):
        distances, nearest = index.kneighbors(points, count)
    return distances, nearest
