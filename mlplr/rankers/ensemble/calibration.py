"""Calibrate probabilities on held-out rows by temperature scaling."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, logsumexp, softmax

from mlplr._arrays import Floats
from mlplr.rankings.aggregation import first_place_shares
from mlplr.rankings.pairs import log_odds, outcomes, three_class_outcomes

# A penalty on calibrating. Without it, a few rows that are all right would ask for certainty.
L2_PENALTY = 0.02


class BinaryCalibration:
    """A model gives each pair's log-odds, a tie being half a win. It is calibrated by a factor."""

    neutral: Any = 1.0
    truth = staticmethod(outcomes)
    odds = staticmethod(log_odds)

    @staticmethod
    def scaled(merits: Floats, scale: Any) -> Floats:
        return np.asarray(scale * merits)

    @staticmethod
    def chances(odds: Floats, scale: Any) -> Floats:
        return np.asarray(expit(scale * odds))

    @staticmethod
    def errors(chances: Floats, truth: Floats, weights: Floats) -> Floats:
        """Scaled so that their squares sum to each row's weighted mean. A gap is no error."""
        errors: Floats = np.nan_to_num(chances - truth, copy=False)
        errors *= np.sqrt(weights / truth.shape[1])[:, None]
        return errors

    @classmethod
    def calibration(cls, odds: Floats, truth: Floats, weights: Floats) -> Any:
        return _best_scale(lambda scale: cls.errors(cls.chances(odds, scale), truth, weights))


class ThreeClassCalibration:
    """A model gives the logits of three outcomes. A factor on all, and a shift of the tie's."""

    neutral: Any = (1.0, 0.0)
    truth = staticmethod(three_class_outcomes)

    @staticmethod
    def odds(chances: Floats) -> Floats:
        return np.asarray(np.log(np.maximum(chances, 1e-12)))

    @staticmethod
    def scaled(merits: Floats, scale: Any) -> Floats:
        return np.asarray(scale[0] * merits + np.array([[0], [scale[1] / 2]]))

    @staticmethod
    def chances(odds: Floats, scale: Any) -> Floats:
        logits = scale[0] * odds
        logits[:, 1] += scale[1]
        return np.asarray(softmax(logits, axis=1))

    @staticmethod
    def errors(chances: Floats, truth: Floats, weights: Floats) -> Floats:
        return np.sqrt(_mass(truth, weights)) * (chances - truth)

    @classmethod
    def calibration(cls, odds: Floats, truth: Floats, weights: Floats) -> Any:
        mass, odds = _mass(truth, weights), odds.astype(np.float32)

        def cost(guess: Floats) -> tuple[float, Floats]:
            factor = math.exp(guess[0])
            chances = cls.chances(odds, (factor, float(guess[1])))
            error = chances - truth
            slope = 2 * mass * chances * (error - (error * chances).sum(axis=1, keepdims=True))
            gradient = [factor * (slope * odds).sum(dtype=float), slope[:, 1].sum(dtype=float)]
            brier = (mass * error**2).sum(dtype=float)
            return float(brier + L2_PENALTY * guess @ guess), gradient + 2 * L2_PENALTY * guess

        limits = {"bounds": [(-4, 4)] * 2, "options": {"ftol": 1e-4}}
        log_factor, shift = minimize(cost, np.zeros(2), jac=True, **limits).x
        return math.exp(log_factor), float(shift)


Ways: TypeAlias = type[BinaryCalibration] | type[ThreeClassCalibration]


def first_scale(scores: Floats, y: Floats, weights: Floats) -> float:
    """The factor on `scores` whose softmax best foretells the first of a row's observed labels."""
    truth, root = first_place_shares(-y), np.sqrt(weights)[:, None]
    scores = np.where(np.isfinite(y), scores, -np.inf)
    return _best_scale(lambda scale: root * (softmax(scale * scores, axis=1) - truth))


def first_scores(odds: Floats) -> Floats:
    """From rows x k x k log-odds, each label's log-probability of being first, up to a constant.

    This is the coupling of Price et al. (1994), which is exact for a Plackett-Luce model.
    """
    scores: Floats = -logsumexp(-odds, axis=2)
    return scores


def _mass(truth: Floats, weights: Floats) -> Floats:
    """0 for a gap. Halved, so that without ties three outcomes cost what two do."""
    share = weights[:, None, None] / (2 * truth.shape[2])
    return np.asarray(truth.sum(axis=1, keepdims=True) * share, np.float32)


def _best_scale(errors: Callable[[float], Floats]) -> float:
    def cost(log_scale: float) -> float:
        return float(np.square(errors(np.exp(log_scale))).sum()) + L2_PENALTY * log_scale**2

    best = minimize_scalar(cost, bounds=(-4, 4), method="bounded", options={"xatol": 0.03})
    return float(np.exp(best.x))
