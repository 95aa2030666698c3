"""The settings of the forests that rank, and the targets that decide their splits."""

from typing import NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

from mlplr._arrays import Floats, Ints
from mlplr.learners.forest.trees import Forest, as_random_state, row_samples
from mlplr.rankings.aggregation import borda_votes

# The whole training set votes too, with this share of the trees' weight. It settles what no leaf
# observes.
PRIOR_SHARE = 0.01


class ForestSettings(NamedTuple):
    """Extra trees (Geurts et al. 2006) or, with `bootstrap`, a random forest (Breiman 2001)."""

    n_trees: int
    leaf_size: int  # the fewest rows in a leaf
    feature_share: float  # of the features that are tried at each split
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
    observed_share = max(float(np.isfinite(y).mean()), 0.05)
    to_observe_a_label = round(1 / observed_share)  # once in each leaf, on average
    to_bound_the_tree = min(1 + len(y) // 8000, 4)  # Large tables get larger, and so fewer, leaves.
    return max(to_observe_a_label, to_bound_the_tree)


def split_targets(y: Floats) -> Floats:
    """Return Borda votes, of shape (n_samples, n_labels).

    An unobserved label is imputed with its mean, which favours no split.
    """
    votes = borda_votes(y)
    observed = np.isfinite(y)
    mean = (votes * observed).sum(axis=0) / np.maximum(observed.sum(axis=0), 1)
    return np.where(observed, votes, mean)
