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
from mlplr.rankers.base.rows import Rows
from mlplr.rankers.base.validation import held_out_folds
from mlplr.rankers.parameters import Rule, either, one_of, whole
from mlplr.rankings import mean_positions, strict_positions

MOST_LEFT_OUT = 1000
MOST_FOLDS = 3  # In time, the others have too few rows to find many neighbours among.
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

    def _fit_rows(self, rows: Rows) -> None:
        rows = rows.take(np.flatnonzero(orders_a_pair(rows.y)))
        self.points_, self.positions_ = _points(rows.X), mean_positions(rows.y)
        self.neighbors_ = min(int(self.neighbors or self._best_count(rows)), len(self.points_))

    def _scores(self, X: Floats) -> Floats:
        scores = np.zeros((len(X), self.positions_.shape[1]))
        if self.neighbors_:
            index = _index(self.points_)
            for batch in gen_batches(len(X), NEIGHBORS_PER_BATCH // self.neighbors_ + 1):
                distances, nearest = _search(index, _points(X[batch]), self.neighbors_)
                scores[batch] = self._votes(distances, nearest, roughly=False)
        return scores

    def _best_count(self, rows: Rows) -> int:
        """Judged on a fixed sample of the rows. One search serves every count."""
        if len(rows.y) < 2:
            return 1
        search = self._one_left_out if rows.are_independent else self._folds_left_out
        sample, distances, nearest = search(rows)
        counts = [count for count in self._counts if count <= nearest.shape[1]]
        if len(counts) < 2:
            return 1

        def tau(count: int) -> float:
            votes = self._votes(distances[:, :count], nearest[:, :count], roughly=True)
            return kendall_tau(self.positions_[sample], strict_positions(votes))

        return max(counts, key=tau)

    def _one_left_out(self, rows: Rows) -> tuple[Ints, Floats, Ints]:
        most = max((count for count in self._counts if count < len(rows.y)), default=1)
        sample = np.random.RandomState(0).permutation(len(rows.y))[:MOST_LEFT_OUT]
        distances, nearest = _search(_index(self.points_), self.points_[sample], most + 1)
        # Among duplicates a row need not be its own first neighbour, or be found at all.
        others = np.argsort(nearest == sample[:, None], axis=1, kind="stable")[:, :most]
        return (
            sample,
            np.take_along_axis(distances, others, 1),
            np.take_along_axis(nearest, others, 1),
        )

    def _folds_left_out(self, rows: Rows) -> tuple[Ints, Floats, Ints]:
        """A row's neighbours come from other groups, or from earlier times."""
        limits = dict.fromkeys(["enough", "most"], MOST_LEFT_OUT)
        folds = held_out_folds(rows, np.random.default_rng(0), **limits)[:MOST_FOLDS]
        if not folds:
            return np.empty(0, int), np.empty((0, 0)), np.empty((0, 0), int)
        most, found = min(self._counts[-1], *(len(known) for known, _ in folds)), []
        for known, test in folds:
            distances, nearest = _search(_index(self.points_[known]), self.points_[test], most)
            found.append((test, distances, known[nearest]))
        sample, distances, nearest = map(np.concatenate, zip(*found, strict=True))
        return sample, distances, nearest

    @abstractmethod
    def _votes(self, distances: Floats, nearest: Ints, *, roughly: bool) -> Floats:
        """Scores from each row's neighbours, nearest first. A search may ask `roughly`."""


def _index(points: Floats) -> NearestNeighbors:
    rows, attributes = points.shape
    # With this many neighbours, each attribute quadruples the rows at which a tree pays.
    algorithm = "kd_tree" if rows > 10 * 4**attributes else "brute"
    return NearestNeighbors(algorithm=algorithm).fit(points)


def _points(X: Floats) -> Floats:
    if not X.shape[1]:  # scikit-learn needs a column.
        return np.zeros((len(X), 1))
    return np.round(X / GRID) * GRID


def _search(index: NearestNeighbors, points: Floats, count: int) -> tuple[Floats, Ints]:
    with threadpool_limits(1, user_api="openmp"):
        distances, nearest = index.kneighbors(points, count)
    return distances, nearest
