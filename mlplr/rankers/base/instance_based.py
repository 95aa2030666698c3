"""What the instance-based methods share: the search, and the choice of how many rows to take."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from sklearn.utils import gen_batches

from mlplr._arrays import Floats, Ints
from mlplr._stored import require
from mlplr.learners.neighbors import build_index, find_neighbors, on_grid
from mlplr.metrics.functions import kendall_tau
from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.parameters import Rule, either, one_of, whole
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.consensus import orders_a_pair
from mlplr.rankings.positions import mean_positions, strict_positions

MAX_LEFT_OUT = 1000
MAX_FOLDS = 3  # In time, the others have too few rows to find many neighbours among.
NEIGHBORS_PER_BATCH = 2**20


class NearestRanker(LabelRanker):
    """Predicts from the nearest training rows, by Euclidean distance."""

    _rules: ClassVar[dict[str, Rule]] = {"neighbors": either(whole(1), one_of(None))}
    _counts: ClassVar[tuple[int, ...]]  # to choose from, in rising order

    def __init__(self, *, neighbors: int | None = None) -> None:
        self.neighbors = neighbors

    def _fit(self, X: Floats, y: Floats) -> None:
        rows = self._training_data(X, y)
        rows = rows.take(np.flatnonzero(orders_a_pair(rows.y)))
        self.points_, self.positions_ = on_grid(rows.X), mean_positions(rows.y)
        self.neighbors_ = min(int(self.neighbors or self._best_count(rows)), len(self.points_))

    def _scores(self, X: Floats) -> Floats:
        scores = np.zeros((len(X), self.positions_.shape[1]))
        if self.neighbors_:
            index = build_index(self.points_)
            for batch in gen_batches(len(X), NEIGHBORS_PER_BATCH // self.neighbors_ + 1):
                distances, nearest = find_neighbors(index, on_grid(X[batch]), self.neighbors_)
                scores[batch] = self._votes(distances, nearest, roughly=False)
        return scores

    def _check_loaded(self, n_features: int) -> None:
        n_labels = len(self.label_names_)
        require(self.positions_.shape == (len(self.points_), n_labels))
        require(not ((self.positions_ < 1) | (self.positions_ > n_labels)).any())

    def _best_count(self, rows: TrainingData) -> int:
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

    def _one_left_out(self, rows: TrainingData) -> tuple[Ints, Floats, Ints]:
        most = max((count for count in self._counts if count < len(rows.y)), default=1)
        sample = np.random.RandomState(0).permutation(len(rows.y))[:MAX_LEFT_OUT]
        distances, nearest = find_neighbors(
            build_index(self.points_), self.points_[sample], most + 1
        )
        # Among duplicates a row need not be its own first neighbour, or be found at all.
        others = np.argsort(nearest == sample[:, None], axis=1, kind="stable")[:, :most]
        return (
            sample,
            np.take_along_axis(distances, others, 1),
            np.take_along_axis(nearest, others, 1),
        )

    def _folds_left_out(self, rows: TrainingData) -> tuple[Ints, Floats, Ints]:
        """A row's neighbours come from other groups, or from earlier times."""
        rng = np.random.default_rng(0)
        folds = rows.validation_folds(rng, enough_rows=MAX_LEFT_OUT, max_rows=MAX_LEFT_OUT)
        folds = folds[:MAX_FOLDS]
        if not folds:
            return np.empty(0, int), np.empty((0, 0)), np.empty((0, 0), int)
        most, found = min(self._counts[-1], *(len(known) for known, _ in folds)), []
        for known, test in folds:
            distances, nearest = find_neighbors(
                build_index(self.points_[known]), self.points_[test], most
            )
            found.append((test, distances, known[nearest]))
        sample, distances, nearest = map(np.concatenate, zip(*found, strict=True))
        return sample, distances, nearest

    @abstractmethod
    def _votes(self, distances: Floats, nearest: Ints, *, roughly: bool) -> Floats:
        """Scores from each row's neighbours, nearest first. A search may ask `roughly`."""
