"""Regression trees that scikit-learn grows, stored as plain arrays.

A leaf stores no prediction. It has a list of entries: which rows of a table of targets reached it,
and each one's share of the leaf. The caller owns that table, and so decides what the leaves average
or vote on. Training rows with equal targets may share one row of the table.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from sklearn import config_context
from sklearn.utils.extmath import randomized_svd

from mlplr._arrays import Floats, Ints
from mlplr._jit import kernel
from mlplr._stored import Stored, require, require_indices

MAX_ROWS_PER_TREE = 100_000
# The cost of a split grows with the number of targets. More than this are reduced by PCA.
MAX_TARGETS = 32
LEAF = -1

# The rows that a tree is grown on, and their sample weights or None.
Sample: TypeAlias = tuple[Ints | slice, Floats | None]


@dataclass(eq=False)
class Forest(Stored):
    """The nodes of all trees end to end, so that a forest is six arrays whatever its size."""

    roots: Ints  # the first node of each tree
    attribute: Ints  # the feature that each node splits on, or LEAF
    threshold: Floats  # A row goes to the right child if its value is above this.
    links: Ints  # (n_nodes, 2): a split's children, or a leaf's start and stop in `kinds`
    kinds: Ints  # the entries of all leaves, each the index of a row in the table of targets
    shares: Floats  # each entry's share of its leaf's weight

    @classmethod
    def fit(
        cls, tree: Any, X: Floats, targets: Floats, table_rows: Ints, samples: Iterable[Sample]
    ) -> Self:
        """Fit `tree`, one of scikit-learn's regression trees, to each sample.

        `targets`, of shape (n_samples, n_targets), decide the splits. `table_rows`, of shape
        (n_samples,), gives each row's index in the table that the leaves will refer to.
        """
        X = as_float32(X)
        if min(targets.shape) > MAX_TARGETS:
            targets = _principal_components(targets)
        trees = []
        with config_context(skip_parameter_validation=True):
            for rows, weights in samples:
                sample = X[rows]
                tree.fit(sample, targets[rows], weights, check_input=False)
                leaves = tree.tree_.apply(sample)
                trees.append(_export(tree.tree_, leaves, table_rows[rows], weights))
        return cls(**_concatenate(trees))

    def leaf_spans(self, X: Floats) -> Ints:
        """Return each leaf's start and stop in `kinds`, of shape (n_samples, n_trees, 2)."""
        return _find_leaf_spans(
            as_float32(X), self.roots, self.attribute, self.threshold, self.links
        )

    def leaf_means(self, X: Floats, table: Floats) -> Floats:
        """Average a table of shape (n_table_rows, n_columns) over each row's leaves."""
        table = np.ascontiguousarray(table, np.result_type(table, np.float32))
        return _average_leaves(self.leaf_spans(X), self.kinds, self.shares, table)

    def check(self, n_features: int, table: Floats | Ints) -> None:
        """Raise an error unless the trees can be walked, and their leaves refer to `table`."""
        check_splits(self.attribute, self.threshold, self.links, max(n_features, 1))
        require(len(self.roots))
        require_indices(self.roots, 0, len(self.attribute))
        starts, stops = self.links[self.attribute == LEAF].T
        require_indices(starts, 0, stops)
        require_indices(stops, 0, len(self.kinds) + 1)
        require_indices(self.kinds, 0, len(table))
        require(self.shares.shape == self.kinds.shape)
        require((self.shares > 0).all())
        require(np.isfinite(table).all())


def check_splits(feature: Ints, threshold: Floats, children: Ints, n_features: int) -> None:
    """Raise an error unless every split tests a feature, and leads to later nodes."""
    n_nodes = len(feature)
    require(feature.shape == threshold.shape == (n_nodes,))
    require(children.shape == (n_nodes, 2))
    require(not np.isnan(threshold).any())
    require_indices(feature, LEAF, n_features)
    splits = np.flatnonzero(feature != LEAF)
    require_indices(children[splits], splits[:, None] + 1, n_nodes)


def draw_bootstrap(n_samples: int, rng: np.random.Generator, weights: Floats | None = None) -> Ints:
    """Draw the rows of one tree with replacement, at most `MAX_ROWS_PER_TREE` of them.

    The rows are equally likely, or likely in proportion to their `weights`.
    """
    probabilities = None if weights is None else weights / weights.sum()
    return rng.choice(n_samples, size=min(n_samples, MAX_ROWS_PER_TREE), p=probabilities)


def row_samples(
    n_samples: int, n_trees: int, rng: np.random.Generator, *, bootstrap: bool
) -> Iterator[Sample]:
    """Yield the rows of each tree: all of them, or the distinct rows of a bootstrap sample."""
    for _ in range(n_trees):
        if bootstrap or n_samples > MAX_ROWS_PER_TREE:
            yield np.unique(draw_bootstrap(n_samples, rng)), None
        else:
            yield slice(None), None


def bootstrap_samples(
    n_samples: int, n_trees: int, rng: np.random.Generator, weights: Floats | None = None
) -> Iterator[Sample]:
    """Yield a bootstrap sample for each tree: its distinct rows, and how often each was drawn."""
    for _ in range(n_trees):
        drawn = draw_bootstrap(n_samples, rng, weights)
        rows, counts = np.unique(drawn, return_counts=True)
        yield rows, counts.astype(np.float64)


def as_random_state(rng: np.random.Generator) -> np.random.RandomState:
    """Return a `RandomState` for scikit-learn. An integer seed would make every tree alike."""
    return np.random.RandomState(rng.integers(2**31))


def as_float32(X: Floats) -> Floats:
    """Return what scikit-learn's trees compare: single precision, and at least one column."""
    if not X.shape[1]:
        return np.zeros((len(X), 1), np.float32)
    return np.clip(X, -1e30, 1e30).astype(np.float32)  # Clipping prevents an overflow.


def _principal_components(targets: Floats) -> Floats:
    centred = targets - targets.mean(axis=0)
    left, singular_values, _ = randomized_svd(centred, MAX_TARGETS, n_iter=2, random_state=0)
    return np.ascontiguousarray(left * singular_values)


def _export(tree: Any, leaves: Ints, table_rows: Ints, weights: Floats | None) -> dict[str, Any]:
    """Convert one of scikit-learn's trees to the fields of `Forest`, except `roots`."""
    # One integer for each pair of a leaf and a table row, which sorts the entries by leaf.
    table_size = int(table_rows.max()) + 1
    codes = leaves.astype(np.int64) * table_size + table_rows
    entries, entry_of_row = np.unique(codes, return_inverse=True)
    entry_weights = np.bincount(entry_of_row, weights)
    leaf, table_row = np.divmod(entries, table_size)
    # The entries of node i run from bounds[i] to bounds[i + 1].
    bounds = np.searchsorted(leaf, np.arange(tree.node_count + 1))

    is_leaf = tree.children_left < 0
    links = np.where(is_leaf, [bounds[:-1], bounds[1:]], [tree.children_left, tree.children_right])
    # A threshold is rounded down to float32, so that every float32 value stays on its side of it.
    nearest = tree.threshold.astype(np.float32)
    threshold = np.where(nearest > tree.threshold, np.nextafter(nearest, -np.inf), nearest)
    return {
        "attribute": np.where(is_leaf, LEAF, tree.feature).astype(np.int32),
        "threshold": threshold,
        "links": links.T.astype(np.int32, order="C"),
        "kinds": table_row.astype(np.int32),
        "shares": (entry_weights / tree.weighted_n_node_samples[leaf]).astype(np.float32),
    }


def _concatenate(trees: list[dict[str, Any]]) -> dict[str, Any]:
    """Put the arrays of several trees end to end, and shift their links to match."""
    roots = []
    n_nodes = n_entries = 0
    for tree in trees:
        roots.append(n_nodes)
        tree["links"] += np.where(tree["attribute"] == LEAF, n_entries, n_nodes)[:, None]
        n_nodes += len(tree["links"])
        n_entries += len(tree["kinds"])
    arrays = {name: np.concatenate([tree[name] for tree in trees]) for name in trees[0]}
    return {**arrays, "roots": np.array(roots)}


@kernel
def _find_leaf_spans(X: Floats, roots: Ints, feature: Ints, threshold: Floats, links: Ints) -> Ints:
    """Move all rows down a tree one level at a time, so that no step waits for the one before."""
    spans = np.empty((len(X), len(roots), 2), np.int32)
    for tree in range(len(roots)):
        nodes = np.full(len(X), roots[tree], np.int32)
        walking = np.arange(len(X))  # Its first `n_walking` rows are not yet at a leaf.
        n_walking = len(X) if feature[roots[tree]] > LEAF else 0
        while n_walking:
            n_still_walking = 0
            for index in range(n_walking):
                row = walking[index]
                node = nodes[row]
                goes_right = X[row, feature[node]] > threshold[node]
                child = links[node, int(goes_right)]
                nodes[row] = child
                walking[n_still_walking] = row
                n_still_walking += int(feature[child] > LEAF)
            n_walking = n_still_walking
        for row in range(len(X)):
            spans[row, tree, 0] = links[nodes[row], 0]
            spans[row, tree, 1] = links[nodes[row], 1]
    return spans


@kernel
def _average_leaves(spans: Ints, table_rows: Ints, shares: Floats, table: Floats) -> Floats:
    n_samples, n_trees, _ = spans.shape
    n_columns = table.shape[1]
    means = np.zeros((n_samples, n_columns))
    for row in range(n_samples):
        mean = means[row]  # With views of the rows, the innermost loop is twice as fast.
        for tree in range(n_trees):
            start, stop = spans[row, tree, 0], spans[row, tree, 1]
            for entry in range(start, stop):
                weight = np.float64(shares[entry]) / n_trees
                targets = table[table_rows[entry]]
                for column in range(n_columns):
                    mean[column] += weight * targets[column]
    return means
