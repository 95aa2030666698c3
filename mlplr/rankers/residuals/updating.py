"""Update a row's expected scores by those that have been measured.

A row's residuals are correlated: a substrate that does better than expected with one ligand does so
with similar ones. The main update is thus that of a multivariate normal. It is linear, so it is
mixed with the rankings of the training rows whose scores were most like the measured ones.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax

from mlplr._arrays import Floats, in_blocks
from mlplr._stored import Stored
from mlplr.rankers.rescaling import with_moments_of
from mlplr.rankers.residuals.covariance import condition, estimate_covariance
from mlplr.rankings.aggregation import win_shares
from mlplr.rankings.positions import scores_to_ranks

MAX_STEP_SIZE = 0.75  # The whole update would be too much, since the covariance is an estimate.
NEIGHBOR_WEIGHT = 0.27  # at a step size of 1
BANDWIDTH = 0.01  # of the mean squared difference between the quantiles of two rows' scores


class Posterior(NamedTuple):
    """Expected scores and their standard deviations."""

    mean: Floats
    deviation: Floats


@dataclass(eq=False)
class Updater(Stored):
    """What held-out rows show of how the labels of one row vary together."""

    covariance: Floats  # (n_labels, n_labels), of the residuals
    examples: Floats  # the scores of those rows, completed. A new label's are NaN.

    @classmethod
    def fit(cls, expected: Floats, scores: Floats, prior_covariance: Floats) -> Self:
        """Learn from held-out rows. The scale of the `prior_covariance` does not matter."""
        residuals = scores - expected
        covariance = estimate_covariance(residuals, prior_covariance)
        is_missing = np.isnan(scores)
        if is_missing.any():
            updates, _ = condition(covariance, residuals)
            scores = np.where(is_missing, expected + updates, scores)
        return cls(covariance, scores)

    def unconditioned(self, expected: Floats) -> Posterior:
        """Return what holds while nothing is measured."""
        return Posterior(expected, np.tile(np.sqrt(self.covariance.diagonal()), (len(expected), 1)))

    def update(self, expected: Floats, observed: Floats, step_size: float) -> Posterior:
        """Condition on the finite scores in `observed`. `step_size` runs from 0 to MAX_STEP_SIZE.

        The level of a row always takes the largest step, since it changes no ranking.
        """
        labels = np.flatnonzero(np.isfinite(self.examples).any(axis=0))
        updates, explained = condition(self.covariance, observed - expected)
        levels = updates[:, labels].sum(axis=1, keepdims=True) / max(len(labels), 1)
        mean = expected + step_size * updates + (MAX_STEP_SIZE - step_size) * levels
        # This is the variance that remains after a part of the optimal update.
        variance = self.covariance.diagonal() - step_size * (2 - step_size) * explained

        rows = np.flatnonzero(np.isfinite(observed[:, labels]).any(axis=1))
        if step_size and len(rows) and len(labels) > 1:
            cells = np.ix_(rows, labels)
            shares = _win_shares_of_neighbors(self.examples[:, labels], observed[cells])
            change = with_moments_of(shares, mean[cells]) - mean[cells]
            mean[cells] += step_size * NEIGHBOR_WEIGHT * change
        return Posterior(mean, np.sqrt(variance.clip(0)))


def _win_shares_of_neighbors(examples: Floats, observed: Floats) -> Floats:
    """Average the examples' win shares, weighted by their nearness to each row's measurements."""
    all_scores = np.sort(examples, axis=None)

    def quantiles(scores: Floats) -> Floats:
        ranks = all_scores.searchsorted(scores, "left") + all_scores.searchsorted(scores, "right")
        return np.asarray(ranks / (2 * len(all_scores)))

    of_examples = quantiles(examples).T
    shares = win_shares(scores_to_ranks(examples))

    def average(block: Floats) -> Floats:
        is_observed = np.isfinite(block)
        values = quantiles(block) * is_observed
        # The squared distances lack the term of `values` alone, which the softmax would cancel.
        distances = is_observed @ of_examples**2 - 2 * values @ of_examples
        mean_distances = distances / is_observed.sum(axis=1, keepdims=True)
        return np.asarray(softmax(-mean_distances / BANDWIDTH, axis=1) @ shares)

    return in_blocks(average, observed, cells_per_row=len(examples))
