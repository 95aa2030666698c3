"""Try an `Updater` on held-out rows: reveal a few of their cells, and predict the others."""

from typing import NamedTuple, Self

import numpy as np

from mlplr._arrays import Floats, Ints, Mask
from mlplr.metrics.kernel import row_correlations
from mlplr.rankers.residuals.updating import Posterior, Updater
from mlplr.rankings.positions import scores_to_ranks

# The whole update is too much, since the covariance is an estimate. Timeouts are far from normal,
# and there any update may do harm.
TRUSTS = (0.0, 0.4, 0.75)
N_FOLDS = 4
N_TRIALS = 400
MAX_REVEALED = 5


class Trials(NamedTuple):
    """The outcomes of the trials. Each table has a line for each trial."""

    rows: Ints  # the held-out row of each trial
    scores: Floats  # all of that row's scores
    hidden: Floats  # those that were not revealed
    posteriors: list[Posterior]  # for each of TRUSTS

    @classmethod
    def run(cls, expected: Floats, scores: Floats, shape: Floats, rng: np.random.Generator) -> Self:
        """Cross-validate, so that no updater has seen its rows. There must be two or more."""
        n_samples = len(scores)
        rows = np.arange(max(N_TRIALS, n_samples)) % n_samples
        is_revealed = _reveal(np.isfinite(scores[rows]), rng)
        observed = np.where(is_revealed, scores[rows], np.nan)
        outcomes = np.empty((len(TRUSTS), 2, *observed.shape))
        fold_of_row = np.arange(n_samples) % N_FOLDS
        for fold in np.unique(fold_of_row):
            is_training = fold_of_row != fold
            updater = Updater.fit(expected[is_training], scores[is_training], shape)
            trials = np.flatnonzero(fold_of_row[rows] == fold)
            for outcome, trust in zip(outcomes, TRUSTS, strict=True):
                outcome[:, trials] = updater.update(expected[rows[trials]], observed[trials], trust)
        hidden = np.where(is_revealed, np.nan, scores[rows])
        return cls(rows, scores[rows], hidden, [Posterior(*outcome) for outcome in outcomes])

    def best_trust(self) -> int:
        """Return the index of the trust that ranks the hidden cells best.

        Unless it gains more than a standard error of Kendall's tau, nothing is updated. If no row
        has enough cells to tell, the measurements are trusted.
        """
        truth = scores_to_ranks(self.hidden)
        taus = [row_correlations(truth, scores_to_ranks(mean))[0] for mean, _ in self.posteriors]
        gains = np.array(taus) - taus[0]
        is_defined = np.isfinite(gains).all(axis=0)
        rows = self.rows[is_defined]
        if len(np.unique(rows)) < 2:
            return len(TRUSTS) - 1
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
