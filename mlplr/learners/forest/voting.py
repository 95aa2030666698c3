"""Forests whose leaves vote on each pair of labels.

A leaf holds its rankings and not their mean, so that a pair is decided only by the rows that
observe both of its labels. With many labels that costs too much, and leaves average merits.
"""

from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

from mlplr._arrays import Floats, Ints, in_blocks
from mlplr._jit import kernel
from mlplr.learners.forest.trees import grow, leaf_means, leaf_spans, legacy, subsets
from mlplr.rankings.aggregation import borda_votes
from mlplr.rankings.pairs import log_odds, majority_scores, outcome_rates
from mlplr.rankings.positions import dense_positions

# The whole training set votes too, with this share of the trees' weight. It settles the pairs
# that no leaf observes.
PRIOR_SHARE = 0.01
MERIT_RANGE = 16  # The log-odds of the first label against the last, before any calibration.


def min_leaf_size(y: Floats) -> int:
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
    ties: bool = False,
    by_merits: bool = False,
) -> dict[str, Any]:
    """Extra trees, or with `bagged` the best splits of bootstrap samples (Breiman 2001).

    It is for `forest_merits` if `by_merits`, else for `forest_outcomes` if `ties`, and else for
    `forest_odds`.
    """
    learner = (DecisionTreeRegressor if bagged else ExtraTreeRegressor)(
        min_samples_leaf=leaf_size,
        max_features=max(1, round(attribute_share * X.shape[1])),
        random_state=legacy(rng),
    )
    targets, samples = _targets(y), subsets(len(X), trees, rng, bagged=bagged)
    if by_merits:
        forest = grow(learner, X, targets, np.arange(len(y)), samples)
        return forest | _merit_tables(y, MERIT_RANGE * targets / y.shape[1]) | {"ties": ties}
    # 0 stands for a gap: NaN equals nothing, and would keep equal rankings apart.
    positions = np.nan_to_num(dense_positions(y)).astype(np.min_scalar_type(y.shape[1]))
    rankings, kinds, counts = np.unique(positions, axis=0, return_inverse=True, return_counts=True)
    forest = grow(learner, X, targets, kinds.ravel(), samples)
    prior = outcome_rates(y) if ties else _prior(rankings, counts)
    return forest | {"rankings": rankings, "prior": prior}


def forest_scores(forest: dict[str, Any], X: Floats) -> Floats:
    """A higher-is-better score for each label."""
    if "merits" in forest:
        return in_blocks(lambda rows: forest_merits(forest, rows)[:, 0], X, len(forest["prior"]))
    labels = forest["rankings"].shape[1]
    return in_blocks(lambda rows: majority_scores(forest_odds(forest, rows), labels), X, labels**2)


def forest_merits(forest: dict[str, Any], X: Floats) -> Floats:
    """The mean Borda votes in the row's leaves. All labels are equally ready to tie."""
    sums, weights = np.hsplit(leaf_means(forest, X, forest["merits"]), 2)
    scores = (sums + PRIOR_SHARE * forest["prior"]) / (weights + PRIOR_SHARE)
    return np.stack([scores, np.zeros_like(scores)][: 1 + forest["ties"]], axis=1)


def forest_odds(forest: dict[str, Any], X: Floats) -> Floats:
    """The log-odds of each pair among the rankings that share a leaf with the row."""
    prior = forest["prior"]
    weight = PRIOR_SHARE * len(forest["roots"])
    tally = np.tile(weight * np.stack([prior, 1 - prior]), (len(X), 1, 1))
    _vote(leaf_spans(forest, X), forest["rankings"], forest["kinds"], forest["shares"], tally)
    return log_odds(tally[:, 0] / tally.sum(axis=1))


def forest_outcomes(forest: dict[str, Any], X: Floats) -> Floats:
    """The shares of each pair's three outcomes among those rankings."""
    tally = np.tile(PRIOR_SHARE * len(forest["roots"]) * forest["prior"], (len(X), 1, 1))
    _vote(leaf_spans(forest, X), forest["rankings"], forest["kinds"], forest["shares"], tally)
    return np.asarray(tally / tally.sum(axis=1, keepdims=True))


def _targets(y: Floats) -> Floats:
    """Borda votes. A gap gets its label's mean, which pulls a split neither way."""
    votes, observed = borda_votes(y), np.isfinite(y)
    mean = (votes * observed).sum(axis=0) / np.maximum(observed.sum(axis=0), 1)
    return np.where(observed, votes, mean)


def _merit_tables(y: Floats, merits: Floats) -> dict[str, Floats]:
    """Each row's weighted merits beside their weights: how many labels each was compared with."""
    observed = np.isfinite(y)
    weights = observed * (observed.sum(axis=1, keepdims=True) - 1.0)
    weights /= weights.mean() or 1
    sums = weights * merits
    prior = (sums.sum(axis=0) + merits.mean()) / (weights.sum(axis=0) + 1)
    return {"merits": np.hstack([sums, weights], dtype=np.float32), "prior": prior}


def _prior(rankings: Ints, counts: Ints) -> Floats:
    """Each pair's rate of wins in all rows, by Laplace's rule."""
    labels = rankings.shape[1]
    tally = np.ones((2, labels * (labels - 1) // 2))
    _tally(rankings, np.arange(len(counts), dtype=np.int32), counts.astype(np.float32), tally)
    rate: Floats = tally[0] / tally.sum(axis=0)
    return rate


@kernel
def _vote(spans: Ints, rankings: Ints, kinds: Ints, shares: Floats, tally: Floats) -> None:
    for row in range(len(spans)):
        for tree in range(spans.shape[1]):
            start, stop = spans[row, tree, 0], spans[row, tree, 1]
            _tally(rankings, kinds[start:stop], shares[start:stop], tally[row])


@kernel
def _tally(rankings: Ints, kinds: Ints, shares: Floats, tally: Floats) -> None:
    """Add each ranking's share to the pairs it observes. With two outcomes, a tie is half each."""
    last = len(tally) - 1
    for entry in range(len(kinds)):
        position, pair = rankings[kinds[entry]], 0
        for a in range(len(position)):
            for b in range(a + 1, len(position)):
                if position[a] and position[b]:
                    if position[a] != position[b]:
                        tally[0 if position[a] < position[b] else last, pair] += shares[entry]
                    else:
                        tally[last - 1, pair] += shares[entry] * 0.5
                        tally[1, pair] += shares[entry] * 0.5
                pair += 1
