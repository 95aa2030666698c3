"""A random forest for multi-output regression (Breiman 2001)."""

from collections.abc import Iterator

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from mlplr._arrays import Floats
from mlplr.learners.forest.trees import (
    MAX_ROWS_PER_TREE,
    Forest,
    Sample,
    grow,
    legacy,
)


def random_forest(
    X: Floats,
    targets: Floats,
    rng: np.random.Generator,
    *,
    trees: int,
    attributes: int,
    weights: Floats | None = None,
) -> Forest:
    """Breiman's (2001), with unpruned trees. On indicators of classes, its splits are Gini's."""
    values, kinds = np.unique(targets, axis=0, return_inverse=True)
    learner = DecisionTreeRegressor(max_features=max(attributes, 1), random_state=legacy(rng))

    def bootstraps() -> Iterator[Sample]:
        for _ in range(trees):
            drawn = rng.integers(len(X), size=min(len(X), MAX_ROWS_PER_TREE))
            rows, counts = np.unique(drawn, return_counts=True)
            yield rows, counts * (1.0 if weights is None else weights[rows])

    return grow(learner, X, targets, kinds.ravel(), bootstraps()) | {"values": values}
