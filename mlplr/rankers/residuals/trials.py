"""Try an `Updater` on held-out rows: reveal a few of their cells, and predict the others."""

from typing import NamedTuple, Self

import numpy as np

from mlplr._arrays import Floats, Ints, Mask
from mlplr.metrics.kernel import row_correlations
from mlplr.rankers.residuals.updating import MAX_STEP_SIZE, Posterior, Updater
from mlplr.rankings.positions import scores_to_ranks

# Timeouts are far from normal, and there any update may harm the ranking.
STEP_SIZES = (0.0, 0.4, MAX_STEP_SIZE)
N_FOLDS = 4
N_TRIALS = 400
MAX_REVEALED = 5


class Trials(NamedTuple):
    """The outcomes of the trials. Each table has a line for each trial."""

    rows: Ints  # the held-out row of each trial
    scores: Floats  # all of that row's scores
    hidden: Floats  # those that were not revealed
    unconditioned: Posterior
    posteriors: list[Posterior]  # for each of STEP_SIZES

    @classmethod
    def run(
        cls, expected: Floats, scores: Floats, prior_covariance: Floats, rng: np.random.Generator
    ) -> Self:
        """Cross-validate, so that no updater has seen its rows. There must be two or more."""
        n_samples = len(scores)
        rows = np.arange(max(N_TRIALS, n_samples)) % n_samples
        is_revealed = _reveal(np.isfinite(scores[rows]), rng)
        observed = np.where(is_revealed, scores[rows], np.nan)
        outcomes = np.empty((len(STEP_SIZES), 2, *observed.shape))
        unconditioned = np.empty((2, *observed.shape))
        fold_of_row = np.arange(n_samples) % N_FOLDS
        for fold in np.unique(fold_of_row):
            is_training = fold_of_row != fold
            updater = Updater.fit(expected[is_training], scores[is_training], prior_covariance)
            trials = np.flatnonzero(fold_of_row[rows] == fold)
            before = expected[rows[trials]]
            unconditioned[:, trials] = updater.unconditioned(before)
            for outcome, step_size in zip(outcomes, STEP_SIZES, strict=True):
                outcome[:, trials] = updater.update(before, observed[trials], step_size)
        hidden = np.where(is_revealed, np.nan, scores[rows])
        posteriors = [Posterior(*outcome) for outcome in outcomes]
        return cls(rows, scores[rows], hidden, Posterior(*unconditioned), posteriors)

    def best_step_size(self) -> int:
        """Return the index of the step size that ranks the hidden cells best.

        Unless it gains more than a standard error of Kendall's tau, the step size is 0. If no row
        has enough cells to tell, it is the largest.
        """
        truth = scores_to_ranks(self.hidden)
        taus = [row_correlations(truth, scores_to_ranks(mean))[0] for mean, _ in self.posteriors]
        gains = np.array(taus) - taus[0]
        is_defined = np.isfinite(gains).all(axis=0)
        rows = self.rows[is_defined]
        if len(np.unique(rows)) < 2:
            return len(STEP_SIZES) - 1
        by_row = np.array(
            [gains[:, is_defined][:, rows == row].mean(axis=1) for row in np.unique(rows)]
        )
        mean_gains = by_row.mean(axis=0)
        is_clear = mean_gains > by_row.std(axis=0) / np.sqrt(len(by_row))
        return int((mean_gains * is_clear).argmax())


def _reveal(is_observed: Mask, rng: np.random.Generator) -> Mask:
    """Choose at random up to half of each row's observed cells."""
    n_revealed = np.minimum(is_observed.sum(axis=1, keepdims=True) // 2, MAX_REVEALED)
    places = (rng.random(is_observed.shape) + ~is_observed).argsort(axis=1).argsort(axis=1)
    return np.asarray(places < n_revealed)
