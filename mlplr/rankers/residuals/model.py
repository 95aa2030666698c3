"""`ResidualModel`: all that a ranker keeps of its held-out errors, in the units of its scores."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import softmax

from mlplr._arrays import Floats, Mask
from mlplr._stored import Stored, require
from mlplr.learners.dyads.likelihood import EXPLAINED, OWN
from mlplr.learners.dyads.prior import Prior
from mlplr.rankers.dyads.label_set import LabelSet
from mlplr.rankers.ensemble.calibration import LOGITS_PER_UNIT, fit_first_place_scale
from mlplr.rankers.ensemble.held_out import HeldOut
from mlplr.rankers.rescaling import ScoreRange
from mlplr.rankers.residuals.covariance import exchangeable_correlations
from mlplr.rankers.residuals.intervals import Intervals
from mlplr.rankers.residuals.trials import STEP_SIZES, Trials
from mlplr.rankers.residuals.updating import Posterior, Updater

MAX_ROWS = 1000
MAX_CELLS = 100_000
# With few rows, about this share of what their features could explain is not learnt.
UNLEARNT_SHARE = 0.5
MIN_PROBABILITY = 1e-9  # A label that never won may be all that is left.


@dataclass(eq=False)
class ResidualModel(Stored):
    """An `Updater`, and the calibration of what follows from it."""

    score_range: ScoreRange
    updater: Updater
    step_size: float  # how far measured scores move the expected ones: see `Updater.update`
    intervals: Intervals
    informed_intervals: Intervals  # for a row that has measured scores
    first_scale: float  # turns a change of the expected scores into one of their logits
    prior: Prior | None = None  # of the scores, in a model of dyads

    @classmethod
    def fit(
        cls, held_out: HeldOut, rng: np.random.Generator, prior_covariance: Floats | None = None
    ) -> Self | None:
        """Return the model, or None if there are neither held-out rows nor a prior to go by.

        Held-out rows overrule the scale of the `prior_covariance`.
        """
        score_range = ScoreRange.fit(held_out.data.known_scores)
        if len(held_out.rows) < 2:
            if prior_covariance is None:
                return None
            updater = Updater(prior_covariance, examples=np.empty((0, len(prior_covariance))))
            normal = Intervals.normal()
            return cls(score_range, updater, STEP_SIZES[-1], normal, normal, LOGITS_PER_UNIT)

        n_rows = min(MAX_ROWS, MAX_CELLS // held_out.predictions.shape[1])
        sample = rng.permutation(len(held_out.rows))[:n_rows]
        truth = held_out.truth.take(sample)
        expected = score_range.to_unit(held_out.predictions[sample])
        scores = score_range.to_unit(truth.known_scores)
        if prior_covariance is None:
            prior_covariance = exchangeable_correlations(scores - expected)

        trials = Trials.run(expected, scores, prior_covariance, rng)
        best = trials.best_step_size()
        first_scale = fit_first_place_scale(LOGITS_PER_UNIT * expected, truth.y, truth.weights)
        return cls(
            score_range,
            Updater.fit(expected, scores, prior_covariance),
            STEP_SIZES[best],
            intervals=Intervals.fit(trials.unconditioned, trials.scores),
            informed_intervals=Intervals.fit(trials.posteriors[best], trials.hidden),
            first_scale=LOGITS_PER_UNIT * first_scale,
        )

    @classmethod
    def fit_to_labels(
        cls, held_out: HeldOut, rng: np.random.Generator, labels: LabelSet, prior: Prior
    ) -> Self:
        """Return the model of labels that may have features. `held_out` has the known ones."""
        B = prior.deviation**2 * prior.label_covariances(labels.known_features)
        model = cls.fit(held_out, rng, prior_covariance=B[OWN] + UNLEARNT_SHARE * B[EXPLAINED])
        assert model is not None
        return replace(model, prior=prior).for_labels(labels, np.ones(labels.n_known, bool))

    def posterior(self, expected: Floats, observed: Floats | None) -> Posterior:
        """Condition expected scores on `observed` ones, in which NaN is not measured."""
        mean = self.score_range.to_unit(expected)
        if observed is None:
            return self.updater.unconditioned(mean)
        return self.updater.update(mean, self.score_range.to_unit(observed), self.step_size)

    def interval(self, posterior: Posterior, observed: Floats | None) -> Floats:
        """Return the low and the high ends as scores, of shape (2, n_samples, n_labels)."""
        ends = self.intervals.ends(posterior)
        if observed is not None:
            is_informed = np.isfinite(observed).any(axis=1, keepdims=True)
            ends = np.where(is_informed, self.informed_intervals.ends(posterior), ends)
        return self.score_range.from_unit(ends).clip(*self.score_range.bounds)

    def update_first_probabilities(
        self, probabilities: Floats, changes: Floats, is_open: Mask
    ) -> Floats:
        """Update probabilities of being first by the `changes` of the expected scores.

        Only the labels that are open, and so not yet measured, compete.
        """
        logits = np.log(probabilities + MIN_PROBABILITY) + self.first_scale * np.nan_to_num(changes)
        has_open_label = is_open.any(axis=1, keepdims=True)
        tilted = softmax(np.where(is_open | ~has_open_label, logits, -np.inf), axis=1)
        return np.asarray(tilted * is_open)

    def for_labels(self, labels: LabelSet, is_known: Mask) -> Self:
        """Return the model for all `labels`, given which of its present labels are known.

        A new label's residual is regressed on the known ones, by the prior. It also has all the
        variance of the scores that the known labels leave unexplained.
        """
        assert self.prior is not None
        total = self.prior.deviation**2 * self.prior.label_covariances(labels.features).sum(axis=0)
        known = slice(labels.n_known)
        regression = np.linalg.solve(total[known, known], total[known]).T
        unexplained = total - regression @ total[known]
        # Imputed descriptors make a label look average, although it may be like any other. So it
        # gets the variance of the difference between two labels.
        variance_among_labels = total[known, known].diagonal().mean() - total[known, known].mean()
        new = np.arange(labels.n_known, len(total))
        unexplained[new, new] += labels.imputed_shares * 2 * variance_among_labels
        of_known = self.updater.covariance[np.ix_(is_known, is_known)]
        covariance = regression @ of_known @ regression.T + unexplained

        examples = np.full((len(self.updater.examples), len(total)), np.nan)
        examples[:, labels.is_known] = self.updater.examples[:, is_known]
        updater = Updater(
            covariance[np.ix_(labels.learner_columns, labels.learner_columns)], examples
        )
        return replace(self, updater=updater)

    def check(self, n_labels: int) -> None:
        """Raise an error unless the arrays fit together."""
        require(self.updater.covariance.shape == (n_labels, n_labels))
        require(np.isfinite(self.updater.covariance).all())
        require(self.updater.examples.shape[1:] == (n_labels,))
        require(0 <= self.step_size <= 1)
