"""Calibrate probabilities on held-out rows by temperature scaling.

Everything minimises the Brier score. Unlike Kendall's tau it is smooth, so few rows pin it down,
and unlike the log-loss it is not dominated by a few confident mistakes.

A "scale" is what a calibration fits: a factor on the logits, which is the inverse temperature, and
with ties also a shift of the tie's logit. `weights` are sample weights.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, logsumexp, softmax

from mlplr._arrays import Floats
from mlplr.rankings import pairs
from mlplr.rankings.aggregation import first_place_shares
from mlplr.rankings.utilities import sample_labels

# It applies to the logarithm of the factor, and to the shift. Without it, a few held-out rows that
# are all predicted correctly would push the probabilities to 0 and 1.
L2_PENALTY = 0.02
MAX_LOG_SCALE = 4
# Predictions that run from 0 to 1 are multiplied by this first, to bring their factor near 1.
LOGITS_PER_UNIT = 10

Scale: TypeAlias = Any  # factor, or (factor, tie_shift)


class BinaryCalibration:
    """For the log-odds of each pair, where a tie is half a win. The scale is one factor.

    Logits, probabilities and truth have shape (n_samples, n_pairs).
    """

    neutral_scale = 1.0

    def truth(self, y: Floats) -> Floats:
        """Return the probabilities that a perfect model would give these positions."""
        return pairs.outcomes(y)

    def probabilities(self, logits: Floats, scale: Scale) -> Floats:
        return np.asarray(expit(scale * logits))

    def logits(self, probabilities: Floats) -> Floats:
        return pairs.log_odds(probabilities)

    def log_odds(self, logits: Floats, scale: Scale) -> Floats:
        """Return the calibrated log-odds that the first label of each pair precedes the second."""
        return np.asarray(scale * logits)

    def scale_utilities(self, utilities: Floats, scale: Scale) -> Floats:
        """Return the utilities whose pairs have the calibrated logits."""
        return np.asarray(scale * utilities)

    def errors(self, probabilities: Floats, truth: Floats, weights: Floats) -> Floats:
        """Return errors whose squares sum to the Brier score. An unobserved pair has none."""
        errors: Floats = np.nan_to_num(probabilities - truth, copy=False)
        errors *= np.sqrt(weights / truth.shape[1])[:, None]
        return errors

    def fit_scale(self, logits: Floats, truth: Floats, weights: Floats) -> float:
        def errors(scale: float) -> Floats:
            return self.errors(self.probabilities(logits, scale), truth, weights)

        return _fit_factor(errors)


class ThreeClassCalibration:
    """For the logits of a win, a tie and a loss. The scale is a factor, and a shift of the tie.

    Its methods are those of `BinaryCalibration`, for arrays of shape (n_samples, 3, n_pairs).
    """

    neutral_scale = (1.0, 0.0)

    def truth(self, y: Floats) -> Floats:
        return pairs.three_class_outcomes(y)

    def probabilities(self, logits: Floats, scale: Scale) -> Floats:
        factor, tie_shift = scale
        scaled = factor * logits
        scaled[:, 1] += tie_shift
        return _softmax_of_three(scaled)

    def logits(self, probabilities: Floats) -> Floats:
        return pairs.three_class_logits(probabilities)

    def log_odds(self, logits: Floats, scale: Scale) -> Floats:
        return pairs.half_tie_log_odds(self.probabilities(logits, scale))

    def scale_utilities(self, utilities: Floats, scale: Scale) -> Floats:
        factor, tie_shift = scale
        # The logit of a tie is the sum of two labels' tie strengths, so each takes half the shift.
        return np.asarray(factor * utilities + np.array([[0], [tie_shift / 2]]))

    def errors(self, probabilities: Floats, truth: Floats, weights: Floats) -> Floats:
        return np.sqrt(_pair_weights(truth, weights)) * (probabilities - truth)

    def fit_scale(self, logits: Floats, truth: Floats, weights: Floats) -> tuple[float, float]:
        pair_weights = _pair_weights(truth, weights)
        logits = logits.astype(np.float32)

        def loss_and_gradient(point: Floats) -> tuple[float, Floats]:
            """Return the penalised Brier score at (log_factor, tie_shift), and its gradient."""
            factor = math.exp(point[0])
            probabilities = self.probabilities(logits, (factor, float(point[1])))
            error = probabilities - truth
            brier_score = (pair_weights * error**2).sum(dtype=float)
            mean_error = (error * probabilities).sum(axis=1, keepdims=True)
            logit_gradient = 2 * pair_weights * probabilities * (error - mean_error)
            log_factor_gradient = factor * (logit_gradient * logits).sum(dtype=float)
            shift_gradient = logit_gradient[:, 1].sum(dtype=float)
            loss = float(brier_score + L2_PENALTY * point @ point)
            return loss, np.array([log_factor_gradient, shift_gradient]) + 2 * L2_PENALTY * point

        bounds = [(-MAX_LOG_SCALE, MAX_LOG_SCALE)] * 2
        best = minimize(
            loss_and_gradient, np.zeros(2), jac=True, bounds=bounds, options={"ftol": 1e-4}
        )
        log_factor, tie_shift = best.x
        return math.exp(log_factor), float(tie_shift)


Calibration: TypeAlias = BinaryCalibration | ThreeClassCalibration


def first_place_logits(log_odds: Floats) -> Floats:
    """Return each label's log-probability of being first, up to a constant.

    `log_odds` has shape (n_samples, n_labels, n_labels). This is the pairwise coupling of Price et
    al. (1994), which is exact for a Plackett-Luce model.
    """
    return np.asarray(-logsumexp(-log_odds, axis=2))


def fit_first_place_scale(logits: Floats, y: Floats, weights: Floats) -> float:
    """Return the factor on `logits` whose softmax best predicts each row's top label."""
    truth = first_place_shares(-y)
    root_weights = np.sqrt(weights)[:, None]
    logits = np.where(np.isfinite(y), logits, -np.inf)
    return _fit_factor(lambda scale: root_weights * (softmax(scale * logits, axis=1) - truth))


def fit_pair_scale(utilities: Floats, y: Floats) -> float:
    """Return the factor that turns differences of `utilities` into calibrated log-odds."""
    labels = sample_labels(y, np.random.default_rng(0))
    logits = pairs.pair_differences(np.take_along_axis(utilities, labels, axis=1))
    truth = pairs.outcomes(np.take_along_axis(y, labels, axis=1))
    return BinaryCalibration().fit_scale(logits, truth, np.ones(len(y)))


def _softmax_of_three(logits: Floats) -> Floats:
    """Return ``softmax(logits, axis=1)``, whose maximum and sum are slow on so short an axis."""
    win, tie, loss = np.split(logits, 3, axis=1)
    weights = np.exp(logits - np.maximum(np.maximum(win, tie), loss))
    win, tie, loss = np.split(weights, 3, axis=1)
    return np.asarray(weights / (win + tie + loss))


def _pair_weights(truth: Floats, weights: Floats) -> Floats:
    """Return each pair's weight, of shape (n_samples, 1, n_pairs). It is 0 if unobserved."""
    # An error counts for both the win and the loss, so halve it to match `BinaryCalibration`.
    share = weights[:, None, None] / (2 * truth.shape[2])
    return np.asarray(truth.sum(axis=1, keepdims=True) * share, np.float32)


def _fit_factor(errors: Callable[[float], Floats]) -> float:
    def loss(log_factor: float) -> float:
        return float(np.square(errors(np.exp(log_factor))).sum()) + L2_PENALTY * log_factor**2

    bounds = (-MAX_LOG_SCALE, MAX_LOG_SCALE)
    best = minimize_scalar(loss, bounds=bounds, method="bounded", options={"xatol": 0.03})
    return float(np.exp(best.x))
