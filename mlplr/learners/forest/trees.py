"""Forests as plain arrays, whose leaves say which training rows they hold.

A leaf lists `kinds`, each with its share of the leaf. A kind indexes a table of the caller's:
the training rows, or their distinct targets.
"""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from sklearn import config_context
from sklearn.utils.extmath import randomized_svd

from mlplr._arrays import Floats, Ints
from mlplr._jit import kernel

MAX_ROWS_PER_TREE = 100_000
MAX_TARGETS = 32  # A split costs in proportion. Of more, the principal components serve.

Forest: TypeAlias = dict[str, Any]
# The rows that a tree is grown on, and their weights if they differ.
Sample: TypeAlias = tuple[Ints | slice, Floats | None]


def grow(
    learner: Any, X: Floats, targets: Floats, kinds: Ints, samples: Iterable[Sample]
) -> Forest:
    """One of scikit-learn's regression trees, fitted to each sample."""
    X, grown = single(X), []
    if min(targets.shape) > MAX_TARGETS:
        targets = _main_components(targets)
    with config_context(skip_parameter_validation=True):
        for rows, weights in samples:
            sample = X[rows]
            learner.fit(sample, targets[rows], weights, check_input=False)
            grown.append(_export(learner.tree_, learner.tree_.apply(sample), kinds[rows], weights))
    return _joined(grown)


def subsets(rows: int, trees: int, rng: np.random.Generator, *, bagged: bool) -> Iterator[Sample]:
    """All rows for each tree, unless they are too many or `bagged`."""
    for _ in range(trees):
        if bagged or rows > MAX_ROWS_PER_TREE:
            yield np.unique(rng.integers(rows, size=min(rows, MAX_ROWS_PER_TREE))), None
        else:
            yield slice(None), None


def legacy(rng: np.random.Generator) -> np.random.RandomState:
    """A generator of the kind that scikit-learn takes, which moves on from tree to tree."""
    return np.random.RandomState(rng.integers(2**31))


def single(X: Floats) -> Floats:
    """What scikit-learn's trees compare: single precision, and at least one column."""
    return (np.clip(X, -1e30, 1e30) if X.shape[1] else np.zeros((len(X), 1))).astype(np.float32)


def leaf_spans(forest: Forest, X: Floats) -> Ints:
    """For each row and tree, where its leaf starts and stops in `kinds` and `shares`."""
    splits = forest["attribute"], forest["threshold"], forest["links"]
    return _descend(single(X), forest["roots"], *splits)


def leaf_means(forest: Forest, X: Floats, table: Floats) -> Floats:
    """The mean over the trees of what `table` holds for the kinds in each row's leaf."""
    table = np.ascontiguousarray(table, np.result_type(table, np.float32))
    return _average(leaf_spans(forest, X), forest["kinds"], forest["shares"], table)


def _main_components(targets: Floats) -> Floats:
    left, sizes, _ = randomized_svd(
        targets - targets.mean(axis=0), MAX_TARGETS, n_iter=2, random_state=0
    )
    return np.ascontiguousarray(left * sizes)


def _export(tree: Any, leaves: Ints, kinds: Ints, weights: Floats | None) -> Forest:
    """A split links to its two children. A leaf links to its range of `kinds` and `shares`."""
    base = int(kinds.max()) + 1
    entries, entry = np.unique(leaves.astype(np.int64) * base + kinds, return_inverse=True)
    counts = np.bincount(entry, weights)
    leaf, kind = np.divmod(entries, base)
    bounds = np.searchsorted(leaf, np.arange(tree.node_count + 1))
    is_leaf = tree.children_left < 0
    links = np.where(is_leaf, [bounds[:-1], bounds[1:]], [tree.children_left, tree.children_right])
    # Rounded down, a threshold parts single-precision values exactly as it did.
    nearest = tree.threshold.astype(np.float32)
    return {
        "attribute": np.where(is_leaf, -1, tree.feature).astype(np.int32),
        "threshold": np.where(nearest > tree.threshold, np.nextafter(nearest, -np.inf), nearest),
        "links": links.T.astype(np.int32, order="C"),
        "kinds": kind.astype(np.int32),
        "shares": (counts / tree.weighted_n_node_samples[leaf]).astype(np.float32),
    }


def _joined(trees: list[Forest]) -> Forest:
    """The trees end to end, so that a forest is a few arrays however many trees it has."""
    roots, nodes, entries = [], 0, 0
    for tree in trees:
        roots.append(nodes)
        tree["links"] += np.where(tree["attribute"] < 0, entries, nodes)[:, None]
        nodes, entries = nodes + len(tree["links"]), entries + len(tree["kinds"])
    arrays = {name: np.concatenate([tree[name] for tree in trees]) for name in trees[0]}
    return {**arrays, "roots": np.array(roots)}


@kernel
def _descend(X: Floats, roots: Ints, attribute: Ints, threshold: Floats, links: Ints) -> Ints:
    spans = np.empty((len(X), len(roots), 2), np.int32)
    for tree in range(len(roots)):
        for row in range(len(X)):
            node = roots[tree]
            while attribute[node] >= 0:
                node = links[node, 1 if X[row, attribute[node]] > threshold[node] else 0]
            spans[row, tree, 0], spans[row, tree, 1] = links[node, 0], links[node, 1]
    return spans


@kernel
def _average(spans: Ints, kinds: Ints, shares: Floats, table: Floats) -> Floats:
    rows, trees, _ = spans.shape
    means = np.zeros((rows, table.shape[1]))
    for row in range(rows):
        for tree in range(trees):
            for entry in range(spans[row, tree, 0], spans[row, tree, 1]):
                share = np.float64(shares[entry]) / trees
                for column in range(table.shape[1]):
                    means[row, column] += share * table[kinds[entry], column]
    return means
