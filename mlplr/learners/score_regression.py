"""Regressors of each label's score: the members of the ensemble for the objective "regret".

They take features that are quantile-transformed to run from -1 to 1, and scores from 0 to 1 without
missing values. Each predicts two things, in an array of shape (n_samples, 2, n_labels). One is the
score itself, so that a very bad score, such as a solver's timeout, counts in full. The other is its
rank among the scores of all rows and labels, from 0 to 1, which such outliers cannot dominate.
"""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit, logit
from scipy.stats import rankdata
from sklearn.utils import gen_batches

from mlplr._arrays import Floats, Ints
from mlplr._stored import Stored, require
from mlplr.learners.forest.growing import ForestSettings
from mlplr.learners.forest.trees import Forest
from mlplr.learners.network import layers, training

SCORES, RANKS = range(2)  # along the second axis of targets and predictions

DEFAULT_TREES = ForestSettings(n_trees=30, leaf_size=2, feature_share=0.3)
N_NEIGHBORS = 32
MAX_NEIGHBOR_ROWS = 10_000
MAX_CELLS = 2**23  # array elements held at once in the search for neighbours
# The network's inputs are ramps: see `_ramps`.
RAMPS_PER_FEATURE = 4
MAX_RAMPS = 1024
RAMP_HEIGHT = 0.85
RANK_WEIGHT = 4  # of the ranks in the network's loss, where the scores weigh 1


class ScoreRegressor(Protocol):
    """A fitted regressor. Its class has ``fit(X, scores, sample_weight, rng)``."""

    def predict(self, X: Floats) -> Floats:
        """Return scores and ranks, of shape (n_samples, 2, n_labels)."""

    def check(self, n_features: int, n_labels: int) -> None:
        """Raise an error unless the arrays fit together."""


@dataclass(eq=False)
class MeanRegressor(Stored):
    """Each label's mean, whatever the features. It picks the label that is best on average."""

    means: Floats  # (2, n_labels)

    @classmethod
    def fit(
        cls, X: Floats, scores: Floats, sample_weight: Floats, rng: np.random.Generator
    ) -> Self:
        return cls(np.average(_with_ranks(scores), axis=0, weights=sample_weight))

    def predict(self, X: Floats) -> Floats:
        return np.tile(self.means, (len(X), 1, 1))

    def check(self, n_features: int, n_labels: int) -> None:
        require(self.means.shape == (2, n_labels))


@dataclass(eq=False)
class TreesRegressor(Stored):
    """Extra trees, which split on scores and ranks together. They ignore `sample_weight`."""

    forest: Forest
    table: Floats  # (n_training_rows, 2, n_labels): the targets

    @classmethod
    def fit(
        cls,
        X: Floats,
        scores: Floats,
        sample_weight: Floats,
        rng: np.random.Generator,
        settings: ForestSettings = DEFAULT_TREES,
    ) -> Self:
        table = _with_ranks(scores)
        split_targets = _with_unit_variance(table[:, SCORES]) + _with_unit_variance(table[:, RANKS])
        forest = settings.grow(X, split_targets, np.arange(len(table)), rng)
        return cls(forest, table)

    def predict(self, X: Floats) -> Floats:
        means = self.forest.leaf_means(X, self.table.reshape(len(self.table), -1))
        return means.reshape(len(X), 2, -1)

    def table_with(self, values: Floats) -> Floats:
        """Return the targets beside `values`, of shape (n_training_rows, n_values)."""
        return np.hstack([self.table.reshape(len(self.table), -1), values])

    def predict_with(self, X: Floats, table: Floats) -> tuple[Floats, Floats]:
        """Return `predict`, and the leaves' means of the values that `table_with` added."""
        means = self.forest.leaf_means(X, table)
        target_means, value_means = np.hsplit(means, [self.table[0].size])
        return target_means.reshape(len(X), 2, -1), value_means

    def check(self, n_features: int, n_labels: int) -> None:
        require(self.table.shape[1:] == (2, n_labels))
        self.forest.check(n_features, self.table)


@dataclass(eq=False)
class NeighborsRegressor(Stored):
    """The weighted mean of the nearest rows by Manhattan distance. It ignores `sample_weight`."""

    points: Floats  # (n_kept_rows, n_features)
    table: Floats  # (n_kept_rows, 2, n_labels): the targets

    @classmethod
    def fit(
        cls, X: Floats, scores: Floats, sample_weight: Floats, rng: np.random.Generator
    ) -> Self:
        kept = rng.permutation(len(X))[:MAX_NEIGHBOR_ROWS]
        return cls(X[kept], _with_ranks(scores[kept]))

    def predict(self, X: Floats) -> Floats:
        batches = gen_batches(len(X), 1 + MAX_CELLS // self.table.size)
        return np.concatenate([self._predict_batch(X[batch]) for batch in batches])

    def check(self, n_features: int, n_labels: int) -> None:
        require(self.table.shape == (len(self.points), 2, n_labels))

    def _predict_batch(self, X: Floats) -> Floats:
        distances = cdist(X, self.points, "cityblock")
        n_neighbors = min(N_NEIGHBORS, len(self.points))
        nearest = distances.argpartition(n_neighbors - 1)[:, :n_neighbors]
        distances = np.take_along_axis(distances, nearest, axis=1)
        # The weights fall to nearly 0 at the farthest neighbour. The small constants prevent 0 / 0
        # when all neighbours are equally near.
        relative_distances = distances / (distances.max(axis=1, keepdims=True) + 1e-9)
        weights = (1.0001 - relative_distances) ** 2
        weights /= weights.sum(axis=1, keepdims=True)
        # The axes are the row, the neighbour, SCORES or RANKS, and the label.
        return np.asarray(np.einsum("rn,rnpl->rpl", weights, self.table[nearest]))


@dataclass(eq=False)
class NetworkRegressor(Stored):
    """A ReLU network on piecewise-linear inputs, with a logistic loss on each target."""

    parameters: Floats
    sizes: Ints  # the widths of the layers, from the input to the output
    centre: Floats  # the mean of each input
    start: Floats  # the logit of each target's mean, which the untrained network predicts

    @classmethod
    def fit(
        cls,
        X: Floats,
        scores: Floats,
        sample_weight: Floats,
        rng: np.random.Generator,
        hidden: tuple[int, ...] = (64, 64),
        penalty: float = 3,
        steps: int | None = None,
    ) -> Self:
        n_samples, n_labels = scores.shape
        inputs = _ramps(X)
        centre = inputs.mean(axis=0)
        targets = _with_ranks(scores).reshape(n_samples, -1).astype(np.float32)
        start = logit(targets.mean(axis=0).clip(1e-4, 1 - 1e-4))  # Clipping keeps it finite.
        output_weights = np.repeat(np.array([1, RANK_WEIGHT], np.float32), n_labels)

        def loss_gradient(outputs: Floats, batch_targets: Floats) -> Floats:
            return np.asarray((expit(outputs + start) - batch_targets) * output_weights)

        sizes = np.array([inputs.shape[1], *hidden, 2 * n_labels])
        parameters = layers.initial_parameters(sizes, rng)
        training.train(
            parameters,
            sizes,
            inputs - centre,
            targets,
            sample_weight,
            loss_gradient=loss_gradient,
            penalty=penalty / n_samples,
            weight_decay=0.1,
            learning_rate=0.01,
            n_steps=steps or max(100, int(20 * n_samples**0.5)),
            batch_size=64,
            rng=rng,
        )
        return cls(parameters, sizes, centre, start)

    def predict(self, X: Floats) -> Floats:
        outputs = layers.predict(self.parameters, self.sizes, _ramps(X) - self.centre)
        return np.asarray(expit(outputs + self.start).reshape(len(X), 2, -1))

    def check(self, n_features: int, n_labels: int) -> None:
        layers.check_parameters(self.parameters, self.sizes)


def _with_ranks(scores: Floats) -> Floats:
    """Stack the scores with each one's rank among all of them, which also runs from 0 to 1."""
    ranks = rankdata(scores).reshape(scores.shape) / scores.size
    return np.stack([scores, ranks], axis=1)


def _with_unit_variance(values: Floats) -> Floats:
    return np.asarray(values / (values.std() or 1))


def _ramps(X: Floats) -> Floats:
    """Return a piecewise-linear encoding, of shape (n_samples, n_features * n_ramps).

    Each quarter of a feature's range gets an input that rises over it, and is constant elsewhere.
    If there are many features, each gets fewer and wider ramps.
    """
    n_ramps = min(RAMPS_PER_FEATURE, max(1, MAX_RAMPS // X.shape[1]))
    # Scaled by n_ramps, a feature runs from -n_ramps to n_ramps, and each ramp is 2 wide.
    middles = range(1 - n_ramps, n_ramps, 2)
    return np.hstack([RAMP_HEIGHT * (X * n_ramps - middle).clip(-1, 1) for middle in middles])
