"""Base class of the nearest-neighbour rankers: it finds the neighbours and chooses their number."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np
from sklearn.utils import gen_batches

from mlplr._arrays import Floats, Ints
from mlplr._stored import require
from mlplr.learners.neighbors import build_index, find_neighbors, on_grid
from mlplr.metrics.functions import kendall_tau
from mlplr.rankers.base.duels import DuelAwareRanker
from mlplr.rankers.parameters import Rule, either, integer, one_of
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.consensus import orders_a_pair
from mlplr.rankings.positions import mean_positions, strict_positions

MAX_HELD_OUT_ROWS = 1000
# In a split by time each further fold has fewer training rows, which limits the neighbours found.
MAX_FOLDS = 3
NEIGHBORS_PER_BATCH = 2**20  # This many are held in memory at once while predicting.


class _HeldOutNeighbors(NamedTuple):
    """Some training rows, and their nearest neighbours among the other training rows."""

    rows: Ints  # (n_held_out,)
    distances: Floats  # (n_held_out, n_neighbors), nearest first
    indices: Ints  # (n_held_out, n_neighbors)


class InstanceBasedRanker(DuelAwareRanker):
    """A ranker that predicts from the nearest training rows, by Euclidean distance.

    A subclass says how their rankings are aggregated, in `_aggregate`.
    """

    _rules: ClassVar[dict[str, Rule]] = {"neighbors": either(integer(1), one_of(None))}
    _neighbor_counts: ClassVar[tuple[int, ...]]  # what `neighbors=None` chooses from, ascending

    def __init__(self, *, neighbors: int | None = None) -> None:
        self.neighbors = neighbors

    @abstractmethod
    def _aggregate(self, distances: Floats, indices: Ints, *, approximate: bool) -> Floats:
        """Return label scores, of shape (n_samples, n_labels), from each row's neighbours.

        Both arrays have shape (n_samples, n_neighbors), nearest first. The search for the number of
        neighbours allows an `approximate` result, to save time.
        """

    def _fit(self, X: Floats, y: Floats) -> None:
        y = self._complete_duels(X, y)
        data = self._training_data(X, y)
        data = data.take(np.flatnonzero(orders_a_pair(data.y)))
        self.points_ = on_grid(data.X)
        self.positions_ = mean_positions(data.y)
        n_neighbors = self.neighbors or self._choose_neighbor_count(data)
        self.neighbors_ = min(int(n_neighbors), len(self.points_))

    def _scores(self, X: Floats) -> Floats:
        scores = np.zeros((len(X), self.positions_.shape[1]))
        if not self.neighbors_:  # No training row orders a pair of labels.
            return scores
        index = build_index(self.points_)
        batch_size = NEIGHBORS_PER_BATCH // self.neighbors_ + 1
        for batch in gen_batches(len(X), batch_size):
            distances, indices = find_neighbors(index, on_grid(X[batch]), self.neighbors_)
            scores[batch] = self._aggregate(distances, indices, approximate=False)
        return scores

    def _check_loaded(self, n_features: int) -> None:
        n_labels = len(self.label_names_)
        require(self.positions_.shape == (len(self.points_), n_labels))
        is_out_of_range = (self.positions_ < 1) | (self.positions_ > n_labels)
        require(not is_out_of_range.any())

    def _choose_neighbor_count(self, data: TrainingData) -> int:
        """Return the number of neighbours with the best tau on a fixed sample of held-out rows.

        One search, for the largest number, serves all the smaller ones too.
        """
        if len(data.y) < 2:
            return 1
        if data.are_independent:
            held_out = self._leave_one_out(data)
        else:
            held_out = self._leave_folds_out(data)
        n_found = held_out.indices.shape[1]
        counts = [count for count in self._neighbor_counts if count <= n_found]
        if len(counts) < 2:
            return 1

        def held_out_tau(count: int) -> float:
            distances = held_out.distances[:, :count]
            indices = held_out.indices[:, :count]
            scores = self._aggregate(distances, indices, approximate=True)
            return kendall_tau(self.positions_[held_out.rows], strict_positions(scores))

        return max(counts, key=held_out_tau)

    def _leave_one_out(self, data: TrainingData) -> _HeldOutNeighbors:
        """Find the neighbours of a fixed sample of the rows, each among all the other rows."""
        n_samples = len(data.y)
        possible_counts = [count for count in self._neighbor_counts if count < n_samples]
        n_neighbors = max(possible_counts, default=1)
        rows = np.random.RandomState(0).permutation(n_samples)[:MAX_HELD_OUT_ROWS]
        index = build_index(self.points_)
        distances, indices = find_neighbors(index, self.points_[rows], n_neighbors + 1)

        # Among duplicates a row need not be its own first neighbour, or be found at all. So sort
        # the row itself to the end, if it is there, and drop the last neighbour.
        is_itself = indices == rows[:, None]
        others = np.argsort(is_itself, axis=1, kind="stable")[:, :n_neighbors]
        return _HeldOutNeighbors(
            rows,
            np.take_along_axis(distances, others, axis=1),
            np.take_along_axis(indices, others, axis=1),
        )

    def _leave_folds_out(self, data: TrainingData) -> _HeldOutNeighbors:
        """Find the neighbours of held-out rows among other groups, or among earlier rows."""
        rng = np.random.default_rng(0)
        folds = data.validation_folds(
            rng, enough_rows=MAX_HELD_OUT_ROWS, max_rows=MAX_HELD_OUT_ROWS
        )
        folds = folds[:MAX_FOLDS]
        if not folds:
            return _HeldOutNeighbors(np.empty(0, int), np.empty((0, 0)), np.empty((0, 0), int))

        min_training_size = min(len(training) for training, _ in folds)
        n_neighbors = min(self._neighbor_counts[-1], min_training_size)
        by_fold = []
        for training, test in folds:
            index = build_index(self.points_[training])
            distances, indices = find_neighbors(index, self.points_[test], n_neighbors)
            by_fold.append(_HeldOutNeighbors(test, distances, training[indices]))
        return _HeldOutNeighbors(
            np.concatenate([fold.rows for fold in by_fold]),
            np.concatenate([fold.distances for fold in by_fold]),
            np.concatenate([fold.indices for fold in by_fold]),
        )
