"""Regression trees on the long table, which has a line for each observed pair of row and label."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

from mlplr._arrays import Floats, Ints, in_blocks
from mlplr._stored import Stored, require
from mlplr.errors import InputError
from mlplr.learners.dyads.features import FeatureTable
from mlplr.learners.forest.trees import (
    Forest,
    Sample,
    as_float32,
    as_random_state,
    bootstrap_samples,
    row_samples,
)

# The extra trees. Their cost is bounded, since they are grown on a sample of a large table.
MAX_LINES_FOR_SINGLE_LEAVES = 5_000  # With more lines, a leaf has at least two.
FEATURE_SHARE = 1 / 3
MAX_FEATURES_PER_SPLIT = 50
MAX_SAMPLED_LINES = 20_000
MAX_SAMPLED_VALUES = 10**7  # n_lines * n_features
MAX_CHEAP_WORK = 200_000  # n_lines * features_per_split, beyond which a table `is_costly`

MAX_VALUES = 2 * 10**8  # n_lines * n_features, for the random forest


@dataclass(eq=False)
class LongForest(Stored):
    """Trees that predict a cell from the features of its row and of its label."""

    forest: Forest
    values: Floats  # (n_lines, 1): the targets
    # If labels with the same features must be told apart, their number. Each has a one-hot column.
    n_indicators: int
    n_features: int  # of a line

    @classmethod
    def fit_extra_trees(
        cls,
        rows: FeatureTable,
        labels: FeatureTable,
        targets: Floats,
        rng: np.random.Generator,
        n_trees: int,
    ) -> Self:
        """Grow extra trees, all on the same sample of the observed cells."""
        table = _LongTable(rows, labels, _n_indicators(labels))
        n_lines = min(MAX_SAMPLED_LINES, MAX_SAMPLED_VALUES // table.n_features)
        cells = rng.permutation(np.flatnonzero(np.isfinite(targets)))[:n_lines]
        tree = ExtraTreeRegressor(
            min_samples_leaf=1 if len(cells) <= MAX_LINES_FOR_SINGLE_LEAVES else 2,
            max_features=table.features_per_split,
            random_state=as_random_state(rng),
        )
        samples = row_samples(len(cells), n_trees, rng, bootstrap=False)
        return cls._grow(tree, table, targets, cells, samples)

    @classmethod
    def fit_random_forest(
        cls,
        rows: FeatureTable,
        labels: FeatureTable,
        targets: Floats,
        rng: np.random.Generator,
        n_trees: int,
    ) -> Self:
        """Grow the forest that scikit-learn's `RandomForestRegressor` grows by default."""
        table = _LongTable(rows, labels, _n_indicators(labels))
        cells = np.flatnonzero(np.isfinite(targets))
        if len(cells) * table.n_features > MAX_VALUES:
            raise InputError(
                f"the long table has {len(cells):,} lines of {table.n_features:,} features, and "
                f"the limit on their product is {MAX_VALUES:,}: use auto, or a sample"
            )
        samples = list(bootstrap_samples(len(cells), n_trees, rng))
        tree = DecisionTreeRegressor(random_state=as_random_state(rng))
        return cls._grow(tree, table, targets, cells, samples)

    @classmethod
    def _grow(
        cls, tree: Any, table: "_LongTable", targets: Floats, cells: Ints, samples: Iterable[Sample]
    ) -> Self:
        values = targets.ravel()[cells, None]
        forest = Forest.fit(tree, table.lines(cells), values, np.arange(len(cells)), samples)
        return cls(forest, values, table.n_indicators, table.n_features)

    def predict(self, rows: FeatureTable, labels: FeatureTable) -> Floats:
        """Return the expected targets, of shape (len(rows), len(labels))."""
        table = _LongTable(rows, labels, self.n_indicators)
        require(table.n_features == self.n_features)  # The compiled trees check no bounds.

        def predict_cells(cells: Any) -> Floats:
            return self.forest.leaf_means(table.lines(cells), self.values)

        all_cells: Any = np.arange(len(rows) * len(labels))
        predictions = in_blocks(predict_cells, all_cells, cells_per_row=table.n_features)
        return predictions.reshape(len(rows), len(labels))

    def check(self) -> None:
        """Raise an error unless the arrays fit together."""
        require(self.values.ndim == 2)
        self.forest.check(self.n_features, self.values)


class _LongTable:
    """The features of each cell. Cells are numbered row by row, as by `numpy.ravel`."""

    def __init__(self, rows: FeatureTable, labels: FeatureTable, n_indicators: int) -> None:
        self.n_indicators = n_indicators
        indicators = np.eye(len(labels), n_indicators)
        self._rows = as_float32(rows.one_hot())
        self._labels = as_float32(np.hstack([labels.one_hot(), indicators]))
        self.n_features = self._rows.shape[1] + self._labels.shape[1]

    @property
    def features_per_split(self) -> int:
        """Return how many features the extra trees try at a split."""
        return int(np.clip(round(FEATURE_SHARE * self.n_features), 1, MAX_FEATURES_PER_SPLIT))

    def lines(self, cells: Ints) -> Floats:
        """Return the features of these cells, of shape (len(cells), n_features)."""
        rows, labels = np.divmod(cells, len(self._labels))
        return np.hstack([self._rows[rows], self._labels[labels]])


def is_costly(rows: FeatureTable, labels: FeatureTable, targets: Floats) -> bool:
    """Tell whether the table is so large that many extra trees would take long."""
    n_lines = int(np.isfinite(targets).sum())
    features_per_split = _LongTable(rows, labels, _n_indicators(labels)).features_per_split
    return n_lines >= MAX_SAMPLED_LINES or n_lines * features_per_split > MAX_CHEAP_WORK


def _n_indicators(labels: FeatureTable) -> int:
    """Return 0 if the features tell all labels apart, and otherwise the number of labels."""
    features = labels.one_hot()
    n_distinct = len(np.unique(features, axis=0)) if features.size else 0
    return 0 if n_distinct == len(labels) else len(labels)
