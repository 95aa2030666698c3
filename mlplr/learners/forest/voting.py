"""A forest whose leaves vote on each pair of labels.

A leaf holds its rankings and not their mean, so that a pair is decided only by the rows that
observe both of its labels. A pair is a win if its first label precedes its second.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from mlplr._arrays import Floats, Ints, in_blocks
from mlplr._jit import kernel
from mlplr._stored import Stored, require
from mlplr.learners.forest.growing import PRIOR_SHARE, ForestSettings, split_targets
from mlplr.learners.forest.trees import Forest
from mlplr.rankings.pairs import log_odds, majority_scores, outcome_rates, three_class_logits
from mlplr.rankings.positions import dense_positions


@dataclass(eq=False)
class VotingForest(Stored):
    """Trees on Borda votes, which predict how the rankings in a row's leaves order each pair."""

    forest: Forest
    rankings: Ints  # (n_distinct_rankings, n_labels): positions such as 1, 2, 2, 3; 0 if unobserved
    # Over all training rows, the (n_pairs,) rates of wins or the (3, n_pairs) of win, tie and loss.
    prior: Floats

    @classmethod
    def fit(
        cls, X: Floats, y: Floats, rng: np.random.Generator, settings: ForestSettings, *, ties: bool
    ) -> Self:
        """Grow the trees. With `ties`, a tie is an outcome of its own and not half a win."""
        # NaN becomes 0, since `np.unique` would treat all rankings with a NaN as distinct.
        positions = np.nan_to_num(dense_positions(y)).astype(np.min_scalar_type(y.shape[1]))
        rankings, table_rows, counts = np.unique(
            positions, axis=0, return_inverse=True, return_counts=True
        )
        forest = settings.grow(X, split_targets(y), table_rows.ravel(), rng)
        prior = outcome_rates(y) if ties else _win_rates(rankings, counts)
        return cls(forest, rankings, prior)

    @property
    def predicts_ties(self) -> bool:
        return self.prior.ndim == 2

    def outcomes(self, X: Floats) -> Floats:
        """Return the shares of the votes, of shape (n_samples, 2 or 3, n_pairs).

        They are for a win and a loss or, if it `predicts_ties`, for a win, a tie and a loss.
        """
        forest = self.forest
        prior = self.prior if self.predicts_ties else np.stack([self.prior, 1 - self.prior])
        votes = np.tile(PRIOR_SHARE * len(forest.roots) * prior, (len(X), 1, 1))
        _add_leaf_votes(forest.leaf_spans(X), self.rankings, forest.kinds, forest.shares, votes)
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def pair_logits(self, X: Floats) -> Floats:
        """Return each pair's log-odds or, if it `predicts_ties`, the logits of its outcomes."""
        outcomes = self.outcomes(X)
        return three_class_logits(outcomes) if self.predicts_ties else log_odds(outcomes[:, 0])

    def scores(self, X: Floats) -> Floats:
        """Return a higher-is-better score for each label, of shape (n_samples, n_labels)."""
        n_labels = self.rankings.shape[1]

        def block_scores(rows: Floats) -> Floats:
            return majority_scores(self.pair_logits(rows), n_labels)

        return in_blocks(block_scores, X, n_labels**2)

    def check(self, n_features: int, n_labels: int) -> None:
        """Raise an error unless the arrays fit together."""
        self.forest.check(n_features, self.rankings)
        n_pairs = math.comb(n_labels, 2)
        require(self.rankings.shape[1:] == (n_labels,))
        require(self.prior.shape in [(n_pairs,), (3, n_pairs)])


def _win_rates(rankings: Ints, counts: Ints) -> Floats:
    """Return each pair's rate of wins in all rows, with Laplace smoothing, of shape (n_pairs,)."""
    n_pairs = math.comb(rankings.shape[1], 2)
    votes = np.ones((2, n_pairs))
    # These dtypes are those of a forest's arrays, so that the kernel is compiled only once.
    table_rows = np.arange(len(rankings), dtype=np.int32)
    _add_votes(rankings, table_rows, counts.astype(np.float32), votes)
    return np.asarray(votes[0] / votes.sum(axis=0))


@kernel
def _add_leaf_votes(
    spans: Ints, rankings: Ints, table_rows: Ints, shares: Floats, votes: Floats
) -> None:
    """Add the votes of each row's leaves to `votes`, of shape (n_samples, 2 or 3, n_pairs)."""
    n_samples, n_trees, _ = spans.shape
    for row in range(n_samples):
        for tree in range(n_trees):
            start, stop = spans[row, tree, 0], spans[row, tree, 1]
            _add_votes(rankings, table_rows[start:stop], shares[start:stop], votes[row])


@kernel
def _add_votes(rankings: Ints, table_rows: Ints, weights: Floats, votes: Floats) -> None:
    """Add the weight of each of ``rankings[table_rows]`` to the outcome of each pair it observes.

    `votes` has the shape (2 or 3, n_pairs). With two outcomes, a tie is half a win and half a loss.
    """
    win = 0
    loss = len(votes) - 1
    for entry in range(len(table_rows)):
        positions = rankings[table_rows[entry]]
        pair = 0
        for a in range(len(positions)):
            for b in range(a + 1, len(positions)):
                if positions[a] and positions[b]:
                    if positions[a] != positions[b]:
                        outcome = win if positions[a] < positions[b] else loss
                        votes[outcome, pair] += weights[entry]
                    else:
                        # With three outcomes, both of these indices are that of the tie.
                        votes[loss - 1, pair] += weights[entry] * 0.5
                        votes[win + 1, pair] += weights[entry] * 0.5
                pair += 1
