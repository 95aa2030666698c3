"""Race candidate models on validation folds, to find their calibration and their stacking weights.

After each fold, candidates that have no weight and lie far behind are eliminated, to save time.
A "scale" is a fitted calibration of logits: see calibration.py.
"""

from typing import NamedTuple

import numpy as np

from mlplr._arrays import Floats
from mlplr.rankers.ensemble.calibration import (
    Calibration,
    Scale,
    first_place_logits,
    fit_first_place_scale,
)
from mlplr.rankers.ensemble.candidates import Candidate
from mlplr.rankers.ensemble.held_out import HeldOut
from mlplr.rankers.ensemble.stacking import Pooling, stacking_weights
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.pairs import pair_matrix
from mlplr.rankings.utilities import sample_labels

ENOUGH_HELD_OUT_ROWS = 500  # No further fold is run once this many have been predicted.
MAX_HELD_OUT_ROWS = 4000  # in one fold
MIN_ROWS_TO_ELIMINATE = 60
ELIMINATION_RATIO = 1.1  # of a candidate's error to the best one's


class RaceResult(NamedTuple):
    """The candidates that earned a weight, heaviest first, and the calibration of their average."""

    winners: list[Candidate]
    pair_scale: Scale
    first_scale: float
    held_out: HeldOut  # Its predictions are averaged pair logits or utilities.


def race(
    candidates: list[Candidate], data: TrainingData, pooling: Pooling, rng: np.random.Generator
) -> RaceResult:
    """Fit the candidates fold by fold, and weight them by their held-out predictions."""
    calibration = pooling.calibration
    folds = data.validation_folds(rng, enough_rows=ENOUGH_HELD_OUT_ROWS, max_rows=MAX_HELD_OUT_ROWS)
    if not folds:
        for candidate in candidates:
            candidate.weight = 1 / len(candidates)
            candidate.scale = calibration.neutral_scale
        return RaceResult(candidates, calibration.neutral_scale, 1.0, HeldOut.empty(data))

    sampled_labels = sample_labels(data.y, rng)  # all labels, unless their pairs are too many
    held_out = np.empty(0, np.intp)
    for training, test in folds:
        training_data = data.take(training)
        for candidate in candidates:
            model = candidate.fit(training_data, rng)
            candidate.fold_models.append(model)
            candidate.fold_predictions.append(pooling.predict(model, data.X[test]))
        held_out = np.append(held_out, test)
        y = data.y[held_out]
        sample_weight = data.weights[held_out]
        labels = sampled_labels[held_out]
        truth = calibration.truth(np.take_along_axis(y, labels, axis=1))
        logits = [
            pooling.pair_logits(candidate.held_out_predictions, labels) for candidate in candidates
        ]
        candidates = _weigh_and_eliminate(candidates, logits, truth, sample_weight, calibration)

    average = pooling.average(
        (candidate.weight, candidate.held_out_predictions, candidate.scale)
        for candidate in candidates
    )
    pair_scale = calibration.fit_scale(pooling.pair_logits(average, labels), truth, sample_weight)
    first_logits = _first_place_logits(average, y, pooling, pair_scale)
    first_scale = fit_first_place_scale(first_logits, y, sample_weight)
    winners = [candidate for candidate in candidates if candidate.weight]
    winners.sort(key=lambda candidate: -candidate.weight)
    return RaceResult(winners, pair_scale, first_scale, HeldOut(data, folds, average))


def _weigh_and_eliminate(
    candidates: list[Candidate],
    logits_by_candidate: list[Floats],
    truth: Floats,
    sample_weight: Floats,
    calibration: Calibration,
) -> list[Candidate]:
    """Set each candidate's scale and weight, and return those that stay in the race."""
    errors = []
    for candidate, logits in zip(candidates, logits_by_candidate, strict=True):
        candidate.scale = calibration.fit_scale(logits, truth, sample_weight)
        probabilities = calibration.probabilities(logits, candidate.scale)
        errors.append(calibration.errors(probabilities, truth, sample_weight))
    weights, single_errors = stacking_weights(errors)
    for candidate, weight in zip(candidates, weights, strict=True):
        candidate.weight = float(weight)
    if len(truth) < MIN_ROWS_TO_ELIMINATE:
        return candidates
    stays = (weights > 0) | (single_errors <= ELIMINATION_RATIO * single_errors.min())
    return [candidates[index] for index in np.flatnonzero(stays)]


def _first_place_logits(average: Floats, y: Floats, pooling: Pooling, pair_scale: Scale) -> Floats:
    """Return each label's logit of being first among those that its row observes."""
    if pooling.by_utilities:
        return average[:, 0]
    log_odds = pair_matrix(pooling.calibration.log_odds(average, pair_scale), y.shape[1])
    is_observed_rival = np.isfinite(y)[:, None]
    return first_place_logits(np.where(is_observed_rival, log_odds, np.inf))
