"""Forests whose leaves vote on each pair of labels.

A leaf holds its rankings and not their mean, so that a pair is decided only by the rows that
observe both of its labels.
"""

from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

from mlplr.arrays import Floats, Ints
from mlplr.compiled import kernel
from mlplr.rankers.base.pairs import log_odds
from mlplr.rankings import borda_votes, dense_positions

MOST_ROWS_PER_TREE = 100_000
# The whole training set votes too, with this share of the trees' weight. It settles the pairs
# that no leaf observes.
PRIOR_SHARE = 0.01


def least_leaf(y: Floats) -> int:
    """Rows enough to observe a typical label, and more where single rows would make a huge tree."""
    observed = max(float(np.isfinite(y).mean()), 0.05)
    return max(round(1 / observed), min(1 + len(y) // 8000, 4))


def grow_forest(
    X: Floats,
    y: Floats,
    rng: np.random.Generator,
    *,
    trees: int,
    leaf_size: int,
    attribute_share: float,
    bagged: bool = False,
) -> dict[str, Any]:
    """Extra trees, or with `bagged` the best splits of bootstrap samples (Breiman 2001)."""
    X, targets = _single(X), _targets(y)
    # 0 stands for a gap: NaN equals nothing, and would keep equal rankings apart.
    positions = np.nan_to_num(dense_positions(y)).astype(np.min_scalar_type(y.shape[1]))
    rankings, kinds, counts = np.unique(positions, axis=0, return_inverse=True, return_counts=True)
    learner = (DecisionTreeRegressor if bagged else ExtraTreeRegressor)(
        min_samples_leaf=leaf_size,
        max_features=max(1, round(attribute_share * X.shape[1])),
        random_state=np.random.RandomState(rng.integers(2**31)),
    )
    grown = []
    for _ in range(trees):
        rows: Ints | slice = slice(None)
        if bagged or len(X) > MOST_ROWS_PER_TREE:
            rows = np.unique(rng.integers(len(X), size=min(len(X), MOST_ROWS_PER_TREE)))
        sample = X[rows]
        learner.fit(sample, targets[rows], check_input=False)
        leaves = learner.apply(sample, check_input=False)
        grown.append(_export(learner.tree_, leaves, kinds.ravel()[rows]))
    return {**_joined(grown), "rankings": rankings, "prior": _prior(rankings, counts)}


def forest_odds(forest: dict[str, Any], X: Floats) -> Floats:
    """The log-odds of each pair among the rankings that share a leaf with the row."""
    X, prior = _single(X), forest["prior"]
    weight = PRIOR_SHARE * len(forest["roots"])
    tally = np.tile(weight * np.stack([prior, 1 - prior]), (len(X), 1, 1))
    splits = forest["attribute"], forest["threshold"], forest["links"]
    leaves = forest["rankings"], forest["kinds"], forest["shares"]
    for root in forest["roots"]:
        _vote(X, root, *splits, *leaves, tally)
    return log_odds(tally[:, 0] / tally.sum(axis=1))


def _single(X: Floats) -> Floats:
    """What scikit-learn's trees compare: single precision, and at least one column."""
    return (np.clip(X, -1e30, 1e30) if X.shape[1] else np.zeros((len(X), 1))).astype(np.float32)


def _targets(y: Floats) -> Floats:
    """Borda votes. A gap gets its label's mean, which pulls a split neither way."""
    votes, observed = borda_votes(y), np.isfinite(y)
    mean = (votes * observed).sum(axis=0) / np.maximum(observed.sum(axis=0), 1)
    return np.where(observed, votes, mean)


def _prior(rankings: Ints, counts: Ints) -> Floats:
    """Each pair's rate of wins in all rows, by Laplace's rule."""
    labels = rankings.shape[1]
    tally = np.ones((2, labels * (labels - 1) // 2))
    _tally(rankings, np.arange(len(counts), dtype=np.int32), counts.astype(np.float32), tally)
    rate: Floats = tally[0] / tally.sum(axis=0)
    return rate


def _export(tree: Any, leaves: Ints, kinds: Ints) -> dict[str, Any]:
    """A split links to its two children. A leaf links to its range of `kinds` and `shares`.

    A kind is the index of a distinct ranking, and its share the part of the leaf that has it.
    """
    base = int(kinds.max()) + 1
    entries, counts = np.unique(leaves.astype(np.int64) * base + kinds, return_counts=True)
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
        "shares": (counts / tree.n_node_samples[leaf]).astype(np.float32),
    }


def _joined(trees: list[dict[str, Any]]) -> dict[str, Any]:
    """The trees end to end, so that a forest is a few arrays however many trees it has."""
    roots, nodes, entries = [], 0, 0
    for tree in trees:
        roots.append(nodes)
        tree["links"] += np.where(tree["attribute"] < 0, entries, nodes)[:, None]
        nodes, entries = nodes + len(tree["links"]), entries + len(tree["kinds"])
    arrays = {name: np.concatenate([tree[name] for tree in trees]) for name in trees[0]}
    return {**arrays, "roots": np.array(roots)}


@kernel
def _vote(
    X: Floats,
    root: int,
    attribute: Ints,
    threshold: Floats,
    links: Ints,
    rankings: Ints,
    kinds: Ints,
    shares: Floats,
    tally: Floats,
) -> None:
    for row in range(len(X)):
        node = root
        while attribute[node] >= 0:
            node = links[node, int(X[row, attribute[node]] > threshold[node])]
        start, stop = links[node, 0], links[node, 1]
        _tally(rankings, kinds[start:stop], shares[start:stop], tally[row])


@kernel
def _tally(rankings: Ints, kinds: Ints, shares: Floats, tally: Floats) -> None:
    """Add each ranking's share to the wins (row 0) or losses (row 1) of the pairs it observes."""
    for entry in range(len(kinds)):
        position, pair = rankings[kinds[entry]], 0
        for a in range(len(position)):
            for b in range(a + 1, len(position)):
                if position[a] and position[b]:
                    won = 0.5 * (position[a] < position[b]) + 0.5 * (position[a] <= position[b])
                    tally[0, pair] += shares[entry] * won
                    tally[1, pair] += shares[entry] * (1 - won)
                pair += 1
