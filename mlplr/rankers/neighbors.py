"""IBLR: instance-based label ranking (Cheng, Huehn and Huellermeier 2009)."""

from typing import Any, ClassVar

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import gen_batches
from threadpoolctl import threadpool_limits

from mlplr.arrays import Floats, Ints
from mlplr.metrics import kendall_tau
from mlplr.rankers.base import LabelRanker
from mlplr.rankers.base.consensus import MOST_RECOUNTS, consensus_votes, orders_a_pair
from mlplr.rankers.parameters import Rule, either, one_of, whole
from mlplr.rankings import mean_positions, strict_positions

# The farthest neighbour has no weight, so 2 neighbours are the same as 1.
CANDIDATES = (1, 3, 5, 7, 10, 14, 20, 28, 40, 56, 80, 112, 160, 224, 320)
MOST_LEFT_OUT = 1000
NEIGHBORS_PER_BATCH = 2**20
# On this grid the squared distances of z-scores are exact. Off it, which of two equally near rows
# is found would depend on how a matrix product rounds, and so on the other rows in the call.
GRID = 2.0**-18


class NeighborsRanker(LabelRanker):
    """IBLR: the weighted consensus of the nearest rows (Cheng, Huehn and Huellermeier 2009).

    neighbors: their number. By default it is the one with the best leave-one-out tau.

    neighbors_: the number in use.
    points_, positions_: the training rows, standardised, and their rankings.
    """

    _rules: ClassVar[dict[str, Rule]] = {"neighbors": either(whole(1), one_of(None))}
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"neighbors": (None, 5, 20, 80)}

    def __init__(self, *, neighbors: int | None = None) -> None:
        self.neighbors = neighbors

    def _fit(self, X: Floats, y: Floats) -> None:
        useful = orders_a_pair(y)
        self.points_, self.positions_ = _points(X[useful]), mean_positions(y[useful])
        self.neighbors_ = min(int(self.neighbors or self._best_count()), len(self.points_))

    def _scores(self, X: Floats) -> Floats:
        scores = np.zeros((len(X), self.positions_.shape[1]))
        if self.neighbors_:
            index = self._index()
            for batch in gen_batches(len(X), NEIGHBORS_PER_BATCH // self.neighbors_ + 1):
                distances, nearest = _search(index, _points(X[batch]), self.neighbors_)
                scores[batch] = self._votes(distances, nearest, MOST_RECOUNTS)
        return scores

    def _index(self) -> NearestNeighbors:
        rows, attributes = self.points_.shape
        # With this many neighbours, each attribute quadruples the rows at which a tree pays.
        algorithm = "kd_tree" if rows > 10 * 4**attributes else "brute"
        return NearestNeighbors(algorithm=algorithm).fit(self.points_)

    def _best_count(self) -> int:
        """Leave out the rows of a fixed sample, one at a time. One search serves every count."""
        rows = len(self.points_)
        counts = [count for count in CANDIDATES if count < rows]
        if len(counts) < 2:
            return 1
        sample = np.random.RandomState(0).permutation(rows)[:MOST_LEFT_OUT]
        distances, nearest = _search(self._index(), self.points_[sample], counts[-1] + 1)
        # Among duplicates a row need not be its own first neighbour, or be found at all.
        others_first = np.argsort(nearest == sample[:, None], axis=1, kind="stable")
        distances = np.take_along_axis(distances, others_first, axis=1)
        nearest = np.take_along_axis(nearest, others_first, axis=1)

        def tau(count: int) -> float:
            votes = self._votes(distances[:, :count], nearest[:, :count], recounts=0)
            return kendall_tau(self.positions_[sample], strict_positions(votes))

        return max(counts, key=tau)

    def _votes(self, distances: Floats, nearest: Ints, recounts: int) -> Floats:
        bounds = np.arange(len(nearest) + 1) * nearest.shape[1]
        weights = _weights(distances).ravel()
        return consensus_votes(self.positions_, nearest.ravel(), weights, bounds, recounts)


def _points(X: Floats) -> Floats:
    if not X.shape[1]:  # scikit-learn needs a column.
        return np.zeros((len(X), 1))
    return np.round(X / GRID) * GRID


def _search(index: NearestNeighbors, points: Floats, count: int) -> tuple[Floats, Ints]:
    with threadpool_limits(1, user_api="openmp"):
        distances, nearest = index.kneighbors(points, count)
    return distances, nearest


def _weights(distances: Floats) -> Floats:
    """From 1 for the nearest down to 0 for the farthest. All 1 if only the grid parts them."""
    near, far = distances[:, :1], distances[:, -1:]
    weights = np.ones(distances.shape)
    np.divide(far - distances, far - near, out=weights, where=far - near > 4 * GRID)
    return weights
