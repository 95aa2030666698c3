"""The settings of the forests that rank, and the targets that decide their splits."""

from typing import NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

from mlplr._arrays import Floats, Ints
from mlplr.learners.forest.trees import Forest, as_random_state, row_samples
from mlplr.rankings.aggregation import borda_votes

# A forest's prediction is smoothed towards the mean of all training rows, which weighs this much
# relative to all the trees. That decides the labels and pairs that a row's leaves do not observe.
PRIOR_SHARE = 0.01


class ForestSettings(NamedTuple):
    """Extra trees (Geurts et al. 2006) or, with `bootstrap`, a random forest (Breiman 2001)."""

    n_trees: int
    leaf_size: int  # the fewest rows in a leaf
    feature_share: float  # the fraction of the features that is tried at each split
    bootstrap: bool = False

    def grow(
        self, X: Floats, targets: Floats, table_rows: Ints, rng: np.random.Generator
    ) -> Forest:
        """Grow a forest with these settings. The arrays are as for `Forest.fit`."""
        tree_class = DecisionTreeRegressor if self.bootstrap else ExtraTreeRegressor
        tree = tree_class(
            min_samples_leaf=self.leaf_size,
            max_features=max(1, round(self.feature_share * X.shape[1])),
            random_state=as_random_state(rng),
        )
        samples = row_samples(len(X), self.n_trees, rng, bootstrap=self.bootstrap)
        return Forest.fit(tree, X, targets, table_rows, samples)


def min_leaf_size(y: Floats) -> int:
    """Return the smallest useful leaf size for these positions."""
    # A leaf should observe each label once on average, but need not exceed 20 rows for that.
    observed_share = max(float(np.isfinite(y).mean()), 1 / 20)
    size_for_missing_labels = round(1 / observed_share)
    # To keep the trees small, every 8,000 rows add one to the leaf size, up to 4.
    size_for_many_rows = min(1 + len(y) // 8000, 4)
    return max(size_for_missing_labels, size_for_many_rows)


def split_targets(y: Floats) -> Floats:
    """Return the targets that the trees split on: Borda votes, of shape (n_samples, n_labels).

    An unobserved label is imputed with its mean, which favours no split.
    """
    votes = borda_votes(y)
    observed = np.isfinite(y)
    mean = (votes * observed).sum(axis=0) / np.maximum(observed.sum(axis=0), 1)
    return np.where(observed, votes, mean)
