"""A random forest for multi-output regression (Breiman 2001)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from mlplr._arrays import Floats
from mlplr._stored import Stored, require
from mlplr.learners.forest.trees import Forest, as_random_state, bootstrap_samples


@dataclass(eq=False)
class RegressionForest(Stored):
    """Unpruned trees on bootstrap samples. On one-hot targets they split as by Gini impurity."""

    forest: Forest
    values: Floats  # (n_distinct_targets, n_outputs)

    @classmethod
    def fit(
        cls,
        X: Floats,
        targets: Floats,
        rng: np.random.Generator,
        *,
        n_trees: int,
        max_features: int,
        sample_weight: Floats | None = None,
    ) -> Self:
        """Grow the trees on targets of shape (n_samples, n_outputs).

        With `sample_weight`, each tree draws its rows in proportion to their weights.
        """
        values, table_rows = np.unique(targets, axis=0, return_inverse=True)
        tree = DecisionTreeRegressor(
            max_features=max(max_features, 1), random_state=as_random_state(rng)
        )
        samples = bootstrap_samples(len(X), n_trees, rng, sample_weight)
        return cls(Forest.fit(tree, X, targets, table_rows.ravel(), samples), values)

    def predict(self, X: Floats) -> Floats:
        """Return the mean targets in each row's leaves, of shape (n_samples, n_outputs)."""
        return self.forest.leaf_means(X, self.values)

    def check(self, n_features: int) -> None:
        """Raise an error unless the arrays fit together."""
        require(self.values.ndim == 2)
        self.forest.check(n_features, self.values)
