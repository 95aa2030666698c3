"""A forest whose leaves average a utility for each label, for too many labels to vote on pairs.

A utility is a label's rescaled Borda votes. The difference of two is read as the log-odds that one
label precedes the other.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlplr._arrays import Floats, in_blocks
from mlplr._stored import Stored, require
from mlplr.learners.forest.growing import PRIOR_SHARE, ForestSettings, split_targets
from mlplr.learners.forest.trees import Forest

UTILITY_RANGE = 16  # the log-odds of the first label against the last, before any calibration


@dataclass(eq=False)
class UtilityForest(Stored):
    """Trees on Borda votes, which predict the weighted mean of those in a row's leaves."""

    forest: Forest
    merits: Floats  # (n_training_rows, 2 * n_labels): weighted utilities, and then their weights
    prior: Floats  # (n_labels,): the mean utilities of all training rows
    ties: bool  # whether to pad the utilities with tie strengths of 0, for the objective tau_x

    @classmethod
    def fit(
        cls, X: Floats, y: Floats, rng: np.random.Generator, settings: ForestSettings, *, ties: bool
    ) -> Self:
        """Grow the trees. A label's weight in a row is how many others it was compared with."""
        n_samples, n_labels = y.shape
        votes = split_targets(y)
        forest = settings.grow(X, votes, np.arange(n_samples), rng)

        utilities = UTILITY_RANGE * votes / n_labels
        observed = np.isfinite(y)
        n_others = observed.sum(axis=1, keepdims=True) - 1.0
        weights = observed * n_others
        weights /= weights.mean() or 1
        weighted = weights * utilities
        # One pseudo-observation of the overall mean covers a label that no row observes.
        prior = (weighted.sum(axis=0) + utilities.mean()) / (weights.sum(axis=0) + 1)
        return cls(forest, np.hstack([weighted, weights], dtype=np.float32), prior, ties)

    def utilities(self, X: Floats) -> Floats:
        """Return utilities, of shape (n_samples, 1 or 2, n_labels). All tie strengths are 0."""
        weighted, weights = np.hsplit(self.forest.leaf_means(X, self.merits), 2)
        utilities = (weighted + PRIOR_SHARE * self.prior) / (weights + PRIOR_SHARE)
        if self.ties:
            return np.stack([utilities, np.zeros_like(utilities)], axis=1)
        return np.asarray(utilities[:, None])

    def scores(self, X: Floats) -> Floats:
        """Return a higher-is-better score for each label, of shape (n_samples, n_labels)."""
        return in_blocks(lambda rows: self.utilities(rows)[:, 0], X, len(self.prior))

    def check(self, n_features: int, n_labels: int) -> None:
        """Raise an error unless the arrays fit together."""
        self.forest.check(n_features, self.merits)
        require(self.merits.shape[1:] == (2 * n_labels,))
