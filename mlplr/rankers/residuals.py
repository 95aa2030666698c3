"""How a regret model errs on held-out rows, for prediction intervals and for measured scores.

A *residual* is a true score minus the expected one, on the scale from 0 to 1. The residuals of one
row are correlated: a substrate that does better than expected with one ligand does so with similar
ones. So the labels that have been measured inform the rest, as in a multivariate normal.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax

from mlplr._arrays import Floats, Ints, Mask
from mlplr._stored import Stored, require
from mlplr.learners.dyads.likelihood import EXPLAINED, OWN
from mlplr.learners.dyads.prior import Prior
from mlplr.metrics.kernel import row_correlations
from mlplr.rankers.ensemble.calibration import fit_first_place_scale
from mlplr.rankers.ensemble.held_out import HeldOut
from mlplr.rankers.label_set import LabelSet
from mlplr.rankers.score_range import ScoreRange
from mlplr.rankings.positions import scores_to_ranks

COVERAGE = 0.8
NORMAL_QUANTILE = 1.2816  # the half-width of a normal's central 80%
MAX_LEVELS = 5  # The interval's shape is fitted at this many levels of the expected score,
MIN_CELLS_PER_LEVEL = 100  # if each has this many cells.
MIN_OFFSET = 1e-3  # in standard deviations, so that an interval holds its expected score

MAX_ROWS = 1000
SHRINKAGE_BOUNDS = (0.1, 0.5)
MIN_VARIANCE = 1e-8
# With few rows, about this share of what their features could explain is not learnt.
UNLEARNT_SHARE = 0.5

TRUSTS = (0.0, 0.25, 0.5, 1.0)
N_TRIALS = 400  # In each, some cells of a held-out row are revealed.
MAX_REVEALED = 5
MIN_PROBABILITY = 1e-9  # A label that never won may be all that is left.
LOGITS_PER_UNIT = 10  # See `LOGITS_PER_TARGET` of the ensemble of dyads.


class Posterior(NamedTuple):
    """Expected scores from 0 to 1 and their standard deviations, of shape (n_samples, n_labels)."""

    mean: Floats
    deviation: Floats


@dataclass(eq=False)
class ResidualModel(Stored):
    """The covariance of a row's residuals, and the calibration of what follows from it."""

    score_range: ScoreRange
    covariance: Floats  # (n_labels, n_labels)
    # From 0 to 1, how much of the normal update to apply. Timeouts are far from normal, and there
    # the whole update would do harm.
    trust: float
    levels: Floats  # (n_levels,): expected scores, from 0 to 1
    offsets: Floats  # (2, n_levels): the interval's ends at each, in standard deviations
    first_scale: float  # turns a change of the expected scores into one of their logits
    prior: Prior | None = None  # of the scores, if labels have features

    @classmethod
    def fit(
        cls, held_out: HeldOut, rng: np.random.Generator, shape: Floats | None = None
    ) -> Self | None:
        """Return the model, or None without held-out rows or a `shape` to go by.

        `shape` is a prior covariance of the residuals, of which only the scale is fitted.
        """
        score_range = ScoreRange.fit(held_out.data.known_scores)
        if not held_out.folds:
            if shape is None:
                return None
            normal_offsets = np.array([[-NORMAL_QUANTILE], [NORMAL_QUANTILE]])
            return cls(score_range, shape, TRUSTS[-1], np.zeros(1), normal_offsets, LOGITS_PER_UNIT)

        sample = rng.permutation(len(held_out.rows))[:MAX_ROWS]
        truth = held_out.truth.take(sample)
        expected = score_range.to_unit(held_out.predictions[sample])
        scores = score_range.to_unit(truth.known_scores)
        residuals = scores - expected
        if shape is None:
            shape = _exchangeable_shape(residuals)
        variance = max(float(np.nanmean(residuals**2)), MIN_VARIANCE)
        target = shape * variance / shape.diagonal().mean()
        covariance = _estimate_covariance(residuals, target)

        is_observed = np.isfinite(residuals)
        z_scores = residuals / np.sqrt(covariance.diagonal())
        levels, offsets = _fit_offsets(expected[is_observed], z_scores[is_observed])
        trust = _choose_trust(expected, scores, target, rng)
        first_scale = fit_first_place_scale(LOGITS_PER_UNIT * expected, truth.y, truth.weights)
        return cls(score_range, covariance, trust, levels, offsets, LOGITS_PER_UNIT * first_scale)

    @classmethod
    def fit_to_labels(
        cls, held_out: HeldOut, rng: np.random.Generator, labels: LabelSet, prior: Prior
    ) -> Self:
        """Return the model of labels with features. `held_out` has only the known ones."""
        B = prior.deviation**2 * prior.label_covariances(labels.known_features)
        model = cls.fit(held_out, rng, shape=B[OWN] + UNLEARNT_SHARE * B[EXPLAINED])
        assert model is not None
        return replace(model, prior=prior).for_labels(labels, np.ones(labels.n_known, bool))

    def posterior(self, expected: Floats, observed: Floats | None) -> Posterior:
        """Condition expected scores on `observed` ones, in which NaN is not measured."""
        mean = self.score_range.to_unit(expected)
        deviation = np.tile(np.sqrt(self.covariance.diagonal()), (len(mean), 1))
        if observed is None:
            return Posterior(mean, deviation)
        residuals = self.score_range.to_unit(observed) - mean
        updates, explained = _condition(
            self.covariance, np.where(np.isnan(mean), np.nan, residuals)
        )
        # This is the variance that remains after a part of the optimal update.
        variance = deviation**2 - self.trust * (2 - self.trust) * explained
        return Posterior(mean + self.trust * updates, np.sqrt(variance.clip(0)))

    def interval(self, posterior: Posterior) -> Floats:
        """Return the low and the high ends as scores, of shape (2, n_samples, n_labels)."""
        ends = []
        for offsets in self.offsets:
            offset = np.interp(posterior.mean, self.levels, offsets)
            ends.append(posterior.mean + offset * posterior.deviation)
        return self.score_range.from_unit(np.clip(ends, 0, 1))

    def tilt(self, probabilities: Floats, changes: Floats, is_open: Mask) -> Floats:
        """Update probabilities of being first by the `changes` of the expected scores.

        Only the labels that are open, and so not yet measured, compete.
        """
        logits = np.log(probabilities + MIN_PROBABILITY) + self.first_scale * np.nan_to_num(changes)
        has_open_label = is_open.any(axis=1, keepdims=True)
        tilted = softmax(np.where(is_open | ~has_open_label, logits, -np.inf), axis=1)
        return np.asarray(tilted * is_open)

    def for_labels(self, labels: LabelSet, is_modelled: Mask) -> Self:
        """Return the model for all `labels`, given which of its present labels are the known ones.

        A new label's residual is regressed on the known ones, by the prior. It also has all the
        variance of the scores that the known labels leave unexplained.
        """
        assert self.prior is not None
        total = self.prior.deviation**2 * self.prior.label_covariances(labels.features).sum(axis=0)
        known = slice(labels.n_known)
        regression = np.linalg.solve(total[known, known], total[known]).T
        unexplained = total - regression @ total[known]
        of_known = self.covariance[np.ix_(is_modelled, is_modelled)]
        covariance = regression @ of_known @ regression.T + unexplained
        return replace(self, covariance=covariance[np.ix_(labels.places, labels.places)])

    def check(self, n_labels: int) -> None:
        """Raise an error unless the arrays fit together."""
        require(self.covariance.shape == (n_labels, n_labels))
        require(self.offsets.shape == (2, len(self.levels)))
        require(np.isfinite(self.covariance).all() and 0 <= self.trust <= 1)


def _condition(covariance: Floats, residuals: Floats) -> tuple[Floats, Floats]:
    """Return the expected residuals given the finite ones, and the variance that those explain."""
    updates = np.zeros(residuals.shape)
    explained = np.zeros(residuals.shape)
    for rows, labels in _by_pattern(residuals):
        regression = np.linalg.solve(covariance[np.ix_(labels, labels)], covariance[labels])
        updates[rows] = residuals[np.ix_(rows, labels)] @ regression
        explained[rows] = (regression * covariance[labels]).sum(axis=0)
    return updates, explained


def _by_pattern(residuals: Floats) -> list[tuple[Ints, Ints]]:
    """Return each set of rows that observe the same labels, and those labels."""
    is_observed = np.isfinite(residuals)
    rows_of_pattern: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(is_observed.any(axis=1)).tolist():
        rows_of_pattern.setdefault(is_observed[row].tobytes(), []).append(row)
    return [
        (np.array(rows), np.flatnonzero(is_observed[rows[0]])) for rows in rows_of_pattern.values()
    ]


def _estimate_covariance(residuals: Floats, target: Floats) -> Floats:
    """Return the second moment of the residuals, shrunk toward `target`.

    Missing residuals count as they are expected to under `target`, as in one step of the EM
    algorithm.
    """
    n_samples, n_labels = residuals.shape
    evidence = np.zeros_like(target)
    for rows, labels in _by_pattern(residuals):
        block = np.ix_(labels, labels)
        precision = np.linalg.inv(target[block])
        dual = residuals[np.ix_(rows, labels)] @ precision
        evidence[block] += dual.T @ dual - len(rows) * precision
    shrinkage = np.clip(n_labels / (n_labels + n_samples), *SHRINKAGE_BOUNDS)
    return np.asarray(target + (1 - shrinkage) * target @ evidence @ target / max(n_samples, 1))


def _exchangeable_shape(residuals: Floats) -> Floats:
    """Return a correlation matrix in which all pairs of labels have the residuals' mean one."""
    n_observed = np.isfinite(residuals).sum(axis=1)
    squares = np.nansum(residuals**2)
    products = (np.nansum(residuals, axis=1) ** 2).sum() - squares
    mean_square = squares / n_observed.sum()
    mean_product = products / max((n_observed * (n_observed - 1)).sum(), 1)
    correlation = np.clip(mean_product / max(mean_square, MIN_VARIANCE), 0, 0.99)
    return np.asarray(correlation + (1 - correlation) * np.eye(residuals.shape[1]))


def _choose_trust(
    expected: Floats, scores: Floats, target: Floats, rng: np.random.Generator
) -> float:
    """Reveal a few cells of held-out rows, and return the trust that best ranks their others.

    A trust must beat no update by more than a standard error of Kendall's tau.
    """
    rankable = np.flatnonzero(np.isfinite(scores).sum(axis=1) > 2)
    if len(rankable) < 2:
        return TRUSTS[-1]
    residuals = scores - expected
    gains = []  # for each row, of shape (n_trusts,)
    n_draws = 1 + N_TRIALS // len(rankable)
    # The covariance must not have seen the rows on which it is tried.
    for rows in np.array_split(rankable[:N_TRIALS], min(len(rankable), 4)):
        covariance = _estimate_covariance(np.delete(residuals, rows, axis=0), target)
        trials = np.repeat(rows, n_draws)
        is_revealed = _reveal(np.isfinite(scores[trials]), rng)
        updates, _ = _condition(covariance, np.where(is_revealed, residuals[trials], np.nan))
        truth = scores_to_ranks(np.where(is_revealed, np.nan, scores[trials]))
        taus = [_row_taus(truth, expected[trials] + trust * updates) for trust in TRUSTS]
        by_trial = np.nan_to_num(np.array(taus) - taus[0]).T
        gains.append(by_trial.reshape(len(rows), n_draws, -1).mean(axis=1))
    by_row = np.concatenate(gains)
    cautious_gains = by_row.mean(axis=0) - by_row.std(axis=0) / np.sqrt(len(by_row))
    return TRUSTS[int(cautious_gains.argmax())]


def _reveal(is_observed: Mask, rng: np.random.Generator) -> Mask:
    """Choose at random up to half of each row's observed cells."""
    n_revealed = np.minimum(is_observed.sum(axis=1, keepdims=True) // 2, MAX_REVEALED)
    places = (rng.random(is_observed.shape) + ~is_observed).argsort(axis=1).argsort(axis=1)
    return np.asarray(places < n_revealed)


def _row_taus(truth: Floats, predicted_scores: Floats) -> Floats:
    taus: Floats = row_correlations(truth, scores_to_ranks(predicted_scores))[0]
    return taus


def _fit_offsets(expected: Floats, z_scores: Floats) -> tuple[Floats, Floats]:
    """Return `levels` and `offsets` from the cells' expected scores and standardised residuals.

    The quantiles at each level give the shape, which is skewed near the ends of the range. One
    factor then sets the coverage, as in split conformal prediction.
    """
    n_levels = np.clip(len(expected) // MIN_CELLS_PER_LEVEL, 1, MAX_LEVELS)
    bins = np.array_split(expected.argsort(kind="stable"), n_levels)
    levels = np.array([np.median(expected[cells]) for cells in bins])
    tail = (1 - COVERAGE) / 2
    low, high = np.array([np.quantile(z_scores[cells], [tail, 1 - tail]) for cells in bins]).T
    offsets = np.array([np.minimum(low, -MIN_OFFSET), np.maximum(high, MIN_OFFSET)])

    below, above = (np.interp(expected, levels, offset) for offset in offsets)
    factors = z_scores / np.where(z_scores < 0, below, above)
    return levels, offsets * np.quantile(factors, COVERAGE)
