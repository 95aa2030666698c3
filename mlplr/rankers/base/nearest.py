"""What the instance-based methods share: the search, and the choice of how many rows to take."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import gen_batches
from threadpoolctl import threadpool_limits

from mlplr.arrays import Floats, Ints
from mlplr.metrics import kendall_tau
from mlplr.rankers.base import LabelRanker
from mlplr.rankers.base.consensus import orders_a_pair
from mlplr.rankers.parameters import Rule, either, one_of, whole
from mlplr.rankings import mean_positions, strict_positions

MOST_LEFT_OUT = 1000
NEIGHBORS_PER_BATCH = 2**20
# On this grid the squared distances of z-scores are exact. Off it, which of two equally near rows
# is found would depend on how a matrix product rounds, and so on the other rows in the call.
GRID = 2.0**-18


class NearestRanker(LabelRanker):
    """Predicts from the nearest training rows, by Euclidean distance."""

    _rules: ClassVar[dict[str, Rule]] = {"neighbors": either(whole(1), one_of(None))}
    _counts: ClassVar[tuple[int, ...]]  # to choose from, in rising order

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
                scores[batch] = self._votes(distances, nearest, roughly=False)
        return scores

    def _index(self) -> NearestNeighbors:
        rows, attributes = self.points_.shape
        # With this many neighbours, each attribute quadruples the rows at which a tree pays.
        algorithm = "kd_tree" if rows > 10 * 4**attributes else "brute"
        return NearestNeighbors(algorithm=algorithm).fit(self.points_)

    def _best_count(self) -> int:
        """Leave out the rows of a fixed sample, one at a time. One search serves every count."""
        rows = len(self.points_)
        counts = [count for count in self._counts if count < rows]
        if len(counts) < 2:
            return 1
        sample = np.random.RandomState(0).permutation(rows)[:MOST_LEFT_OUT]
        distances, nearest = _search(self._index(), self.points_[sample], counts[-1] + 1)
        # Among duplicates a row need not be its own first neighbour, or be found at all.
        others_first = np.argsort(nearest == sample[:, None], axis=1, kind="stable")
        distances = np.take_along_axis(distances, others_first, axis=1)
        nearest = np.take_along_axis(nearest, others_first, axis=1)

        def tau(count: int) -> float:
            votes = self._votes(distances[:, :count], nearest[:, :count], roughly=True)
            return kendall_tau(self.positions_[sample], strict_positions(votes))

        return max(counts, key=tau)

    @abstractmethod
    def _votes(self, distances: Floats, nearest: Ints, *, roughly: bool) -> Floats:
        """Scores from each row's neighbours, nearest first. A search may ask `roughly`."""


def _points(X: Floats) -> Floats:
    if not X.shape[1]:  # scikit-learn needs a column.
        return np.zeros((len(X), 1))
    return np.round(X / GRID) * GRID


def _search(index: NearestNeighbors, points: Floats, count: int) -> tuple[Floats, Ints]:
    with threadpool_limits(1, user_api="openmp"):
        distances, nearest = index.kneighbors(points, count)
    return distances, nearest
