"""Group features into the *parts* that they describe, and compute kernels from those parts.

A reaction condition may have the parts ligand and solvent. Each is a categorical feature, together
with its *descriptors*: the numeric features that it determines, such as the ligand's cone angle.
The numeric features that no categorical one determines make parts of their own.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from mlplr._arrays import Floats, Ints, Mask
from mlplr._stored import Stored
from mlplr.learners.dyads.features import MISSING, FeatureTable

MAX_CATEGORICAL_PARTS = 6  # More categorical features than this make one part together.
# Up to this many numeric label features, such as temperature and time, are each a part.
MAX_NUMERIC_LABEL_PARTS = 4
MAX_Z_SCORE = 3  # Clipping keeps one outlying descriptor from dominating a distance.
# A label part has an RBF kernel for each of these factors on its squared distances.
RBF_FACTORS = (0.25, 1, 4)
# The squared distance of two rows that differ in a categorical part. Rows that are drawn at random
# have a mean of 1 in a numeric part, which includes the pairs that are equal.
MISMATCH_DISTANCE = 1.2


@dataclass(eq=False)
class Part(Stored):
    """Some features that belong together, given by their indices in a `FeatureTable`."""

    categorical: Ints
    numeric: Ints
    factors: Floats  # on each numeric feature, such that the mean squared distance is 1

    @classmethod
    def fit(cls, table: FeatureTable, categorical: Ints, numeric: Ints) -> Self:
        values = table.numbers[:, numeric].clip(-MAX_Z_SCORE, MAX_Z_SCORE)
        # As a z-score, a rare value of a binary feature would be far from everything.
        ranges = np.ptp(values, axis=0)
        factors = np.where(_is_binary(values), 1 / np.where(ranges > 0, ranges, 1), 1)
        mean_squared_distance = 2 * (values * factors).var(axis=0).sum()
        return cls(categorical, numeric, factors / np.sqrt(mean_squared_distance or 1))

    def squared_distances(self, a: FeatureTable, b: FeatureTable) -> Floats:
        """Return the squared distances in the numeric features, of shape (len(a), len(b))."""
        return np.asarray(cdist(self._scaled(a), self._scaled(b), "sqeuclidean"))

    def agreement(self, a: FeatureTable, b: FeatureTable) -> Floats:
        """Return the share of equal categorical features, of shape (len(a), len(b))."""
        n_equal = np.zeros((len(a), len(b)))
        for feature in self.categorical:
            codes = a.codes[:, [feature]]
            n_equal += (codes == b.codes[:, feature]) & (codes != MISSING)
        return n_equal / len(self.categorical)

    def _scaled(self, table: FeatureTable) -> Floats:
        values = table.numbers[:, self.numeric].clip(-MAX_Z_SCORE, MAX_Z_SCORE)
        return np.asarray(values * self.factors)


def find_parts(table: FeatureTable, max_numeric_parts: int = 0) -> list[Part]:
    """Return the parts of a table, without its constant numeric features.

    The numeric features that are no descriptors make one part. If up to `max_numeric_parts` of them
    have more than two values, each of those is a part of its own.
    """
    n_categorical = table.codes.shape[1]
    is_unassigned = np.ptp(table.numbers, axis=0) > 0
    no_features = np.empty(0, np.intp)
    parts = []
    if n_categorical > MAX_CATEGORICAL_PARTS:
        parts.append(Part.fit(table, np.arange(n_categorical), no_features))
    else:
        for feature in range(n_categorical):
            is_descriptor = is_unassigned & is_determined(table.numbers, table.codes[:, feature])
            parts.append(Part.fit(table, np.array([feature]), np.flatnonzero(is_descriptor)))
            is_unassigned &= ~is_descriptor

    is_quantity = is_unassigned & ~_is_binary(table.numbers)
    if is_quantity.sum() <= max_numeric_parts:
        for feature in np.flatnonzero(is_quantity).tolist():
            parts.append(Part.fit(table, no_features, np.array([feature])))
        is_unassigned &= ~is_quantity
    if is_unassigned.any():
        parts.append(Part.fit(table, no_features, np.flatnonzero(is_unassigned)))
    return parts


def is_determined(values: Floats, codes: Ints) -> Mask:
    """Tell for each column of `values` whether it is the same in all items of one category."""
    _, first_items, categories = np.unique(codes, return_index=True, return_inverse=True)
    return np.asarray((values == values[first_items[categories]]).all(axis=0))


def row_kernel(parts: list[Part], a: FeatureTable, b: FeatureTable) -> Floats:
    """Return the similarities of rows, of shape (len(a), len(b)).

    Each part has an RBF kernel. Their mean models additive effects, and their product interactions.
    """
    total = np.zeros((len(a), len(b)))
    product = np.ones((len(a), len(b)))
    for part in parts:
        if len(part.numeric):
            distances = part.squared_distances(a, b)
        else:
            distances = MISMATCH_DISTANCE * (1 - part.agreement(a, b))
        similarities = np.exp(-distances)
        total += similarities
        product *= similarities
    return (total / max(len(parts), 1) + product) / 2


def label_kernels(parts: list[Part], labels: FeatureTable) -> Floats:
    """Return the kernels that a covariance of labels mixes.

    Their shape is (n_kernels, n_labels, n_labels). The constant and the identity come first. Then
    follow each part's own, and the product for each pair of parts.
    """
    n_labels = len(labels)
    kernels: list[Floats] = [np.ones((n_labels, n_labels)), np.eye(n_labels)]
    main_kernels = []
    for part in parts:
        if len(part.categorical):
            main_kernel = part.agreement(labels, labels)
            np.fill_diagonal(main_kernel, 1)  # A label with a missing category still equals itself.
            kernels.append(main_kernel)
        if len(part.numeric):
            distances = part.squared_distances(labels, labels)
            kernels += [np.exp(-factor * distances) for factor in RBF_FACTORS]
            main_kernel = np.exp(-distances)
        main_kernels.append(main_kernel)
    kernels += [first * second for first, second in combinations(main_kernels, 2)]
    return np.array(kernels)


def _is_binary(values: Floats) -> Mask:
    """Tell which columns have at most two values."""
    is_extreme = (values == values.min(axis=0)) | (values == values.max(axis=0))
    return np.asarray(is_extreme.all(axis=0))
