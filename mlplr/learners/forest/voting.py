"""A forest whose leaves vote on each pair of labels.

A leaf holds its rankings and not their mean, so that a pair is decided only by the rows that
observe both of its labels.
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
    rankings: Ints  # (n_distinct_rankings, n_labels): dense positions, with 0 for unobserved
    # How all training rows vote: (n_pairs,) rates of wins, or with ties (3, n_pairs) of outcomes.
    prior: Floats

    @classmethod
    def fit(
        cls, X: Floats, y: Floats, rng: np.random.Generator, settings: ForestSettings, *, ties: bool
    ) -> Self:
        """Grow the trees. With `ties`, a tie is an outcome of its own and not half a win."""
        # NaN equals nothing, and would keep equal rankings apart.
        positions = np.nan_to_num(dense_positions(y)).astype(np.min_scalar_type(y.shape[1]))
        rankings, kinds, counts = np.unique(
            positions, axis=0, return_inverse=True, return_counts=True
        )
        forest = settings.grow(X, split_targets(y), kinds.ravel(), rng)
        prior = outcome_rates(y) if ties else _prior(rankings, counts)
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
        tally = np.tile(PRIOR_SHARE * len(forest.roots) * prior, (len(X), 1, 1))
        _vote(forest.leaf_spans(X), self.rankings, forest.kinds, forest.shares, tally)
        return np.asarray(tally / tally.sum(axis=1, keepdims=True))

    def pair_logits(self, X: Floats) -> Floats:
        """Return each pair's log-odds or, if it `predicts_ties`, the logits of its outcomes."""
        outcomes = self.outcomes(X)
        return three_class_logits(outcomes) if self.predicts_ties else log_odds(outcomes[:, 0])

    def scores(self, X: Floats) -> Floats:
        """Return a higher-is-better score for each label, of shape (n_samples, n_labels)."""
        n_labels = self.rankings.shape[1]

        def of_block(rows: Floats) -> Floats:
            return majority_scores(self.pair_logits(rows), n_labels)

        return in_blocks(of_block, X, n_labels**2)

    def check(self, n_features: int, n_labels: int) -> None:
        """Raise an error unless the arrays fit together."""
        self.forest.check(n_features, self.rankings)
        n_pairs = math.comb(n_labels, 2)
        require(self.rankings.shape[1:] == (n_labels,))
        require(self.prior.shape in [(n_pairs,), (3, n_pairs)])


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
