"""Fit the members of a `DyadEnsemble`, and weight and calibrate them on validation folds."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlplr._arrays import Floats
from mlplr.learners.dyads.gaussian_process import GaussianProcess
from mlplr.learners.dyads.prior import Prior
from mlplr.rankers.dyads.candidates import DyadCandidate, DyadModel, DyadTable
from mlplr.rankers.dyads.ensemble import DyadEnsemble
from mlplr.rankers.dyads.label_set import LabelSet
from mlplr.rankers.ensemble.calibration import (
    LOGITS_PER_UNIT,
    fit_first_place_scale,
    fit_pair_scale,
)
from mlplr.rankers.ensemble.held_out import HeldOut
from mlplr.rankers.ensemble.selection import Selector
from mlplr.rankers.ensemble.stacking import StackedWinShares, cautious_weights
from mlplr.rankers.training_data import TrainingData
from mlplr.splitting.inner import FoldRows

ENOUGH_HELD_OUT_ROWS = 400  # No further fold is run once this many have been predicted.
MAX_HELD_OUT_CELLS = 100_000  # in one fold
# An error that all of a row's labels share changes no ranking, so only this much of it counts.
LEVEL_WEIGHT = 0.1
MAX_STRETCH = 5
# Where scores are the target, the default weight of a member that learns win shares. It is below
# that of the others, so that a label that often wins but sometimes fails badly is not put first.
WIN_SHARE_WEIGHT = 2 / 3


class BaseEnsemble(NamedTuple):
    """A fitted ensemble that ignores the label features."""

    model: Selector | StackedWinShares
    held_out: HeldOut
    weights: dict[str, float]  # of its own members, by name


def fit_dyad_ensemble(
    data: TrainingData,
    table: DyadTable,
    labels: LabelSet,
    candidates: list[DyadCandidate],
    base: BaseEnsemble | None,
    rng: np.random.Generator,
) -> tuple[DyadEnsemble, HeldOut]:
    """Return the ensemble and its held-out predictions. `table` was made from `data`."""
    ensemble = DyadEnsemble(
        labels,
        table.rows.n_categories,
        table.score_range,
        members=[_fit_to_all_rows(candidate, table, rng) for candidate in candidates],
        learns_scores=[candidate.learns_scores for candidate in candidates],
        base=base.model if base else None,
        weights=_default_weights(candidates, table, has_base=base is not None),
    )
    validation = _validation_folds(data, base, rng)
    has_targets = [
        np.isfinite(candidate.targets(table)[fold.training]).any()
        for candidate in candidates
        for fold in validation.folds
    ]
    if not validation.folds or not all(has_targets):
        return ensemble, HeldOut.empty(data)
    outputs = [_cross_predict(candidate, table, validation.folds, rng) for candidate in candidates]
    return _calibrate(ensemble, np.array(outputs), table, validation)


def score_prior(ensemble: DyadEnsemble, table: DyadTable) -> Prior:
    """Return the prior of the scores: the fitted one, if a Gaussian process has learnt them."""
    for [model, *_], learns_scores in zip(ensemble.members, ensemble.learns_scores, strict=True):
        if learns_scores and isinstance(model, GaussianProcess):
            return model.prior
    return Prior.unfitted(table.rows, table.labels, table.targets)


def _calibrate(
    ensemble: DyadEnsemble, outputs: Floats, table: DyadTable, validation: HeldOut
) -> tuple[DyadEnsemble, HeldOut]:
    """Set the weights and the scales from the members' `outputs` on the validation folds."""
    truth = table.targets[validation.rows]
    base_scores = None
    if ensemble.base:
        base_scores = validation.predictions
        stretch = _fit_stretch(table.score_range.to_unit(base_scores), truth)
        ensemble = replace(ensemble, stretch=stretch)
    predictions = ensemble.predictions(outputs, base_scores)
    errors = [_ranking_errors(prediction, truth) for prediction in predictions]
    ensemble = replace(ensemble, weights=cautious_weights(errors, default=ensemble.weights))

    y = validation.truth.y
    average = ensemble.average(predictions)
    utilities = average if table.scores is None else ensemble.first_place_utilities(outputs)
    pair_scale = fit_pair_scale(LOGITS_PER_UNIT * average, y)
    first_scale = fit_first_place_scale(LOGITS_PER_UNIT * utilities, y, np.ones(len(y)))
    ensemble = replace(
        ensemble, pair_scale=LOGITS_PER_UNIT * pair_scale, first_scale=LOGITS_PER_UNIT * first_scale
    )
    expected = table.score_range.from_unit(ensemble.known_targets(predictions))
    return ensemble, validation._replace(predictions=expected)


def _default_weights(
    candidates: list[DyadCandidate], table: DyadTable, *, has_base: bool
) -> Floats:
    """Return the weights that hold until held-out rows speak against them."""
    of_win_shares = 1.0 if table.scores is None else WIN_SHARE_WEIGHT
    weights = [1.0 if candidate.learns_scores else of_win_shares for candidate in candidates]
    if has_base:
        weights.append(1.0)
    return np.asarray(np.divide(weights, sum(weights)))


def _fit_to_all_rows(
    candidate: DyadCandidate, table: DyadTable, rng: np.random.Generator
) -> list[DyadModel]:
    targets = candidate.targets(table)
    return [
        candidate.fit(table.rows, table.labels, targets, rng) for _ in range(candidate.n_models)
    ]


def _validation_folds(
    data: TrainingData, base: BaseEnsemble | None, rng: np.random.Generator
) -> HeldOut:
    """Return folds of a bounded size. A base ensemble's are reused, with its predictions."""
    max_rows = MAX_HELD_OUT_CELLS // data.y.shape[1]
    if base is None:
        folds = data.validation_folds(rng, enough_rows=ENOUGH_HELD_OUT_ROWS, max_rows=max_rows)
        return HeldOut.empty(data)._replace(folds=folds)
    folds = []
    predictions: list[Floats] = [np.empty((0, data.y.shape[1]))]
    start = 0
    for training, test in base.held_out.folds:
        if start >= min(ENOUGH_HELD_OUT_ROWS, max_rows):
            break
        folds.append(FoldRows(training, test[:max_rows]))
        predictions.append(base.held_out.predictions[start : start + len(test)][:max_rows])
        start += len(test)
    return HeldOut(data, folds, np.concatenate(predictions))


def _cross_predict(
    candidate: DyadCandidate, table: DyadTable, folds: list[FoldRows], rng: np.random.Generator
) -> Floats:
    targets = candidate.targets(table)
    predictions = []
    for training, test in folds:
        model = candidate.fit(table.rows.take(training), table.labels, targets[training], rng)
        predictions.append(model.predict(table.rows.take(test), table.labels))
    return np.concatenate(predictions)


def _fit_stretch(predictions: Floats, truth: Floats) -> float:
    """Return the least-squares factor on the differences within a row, from 1 to MAX_STRETCH.

    A model that learnt from imputed scores predicts differences that are too small. It would get no
    weight for that, however well it orders the labels.
    """
    observed = np.where(np.isnan(truth), np.nan, predictions)
    differences = observed - np.nanmean(observed, axis=1, keepdims=True)
    slope = np.nansum(differences * truth) / max(np.nansum(differences**2), 1e-12)
    return float(np.clip(slope, 1, MAX_STRETCH))


def _ranking_errors(predictions: Floats, truth: Floats) -> Floats:
    """Return the errors of the observed cells, less most of each row's mean error. Others are 0."""
    errors = predictions - truth
    levels = np.nanmean(errors, axis=1, keepdims=True)
    return np.asarray(np.nan_to_num(errors - (1 - LEVEL_WEIGHT) * levels))
