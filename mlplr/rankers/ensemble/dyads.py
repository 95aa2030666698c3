"""The ensemble for labels with features and for sparse scores: a stack of models of dyads.

Its members are those of `mlplr.learners.dyads`. One more may be a whole *opaque* ensemble, which
ignores the label features: a `Selector` or a `StackedEnsemble`. All predict the same *target* for
each cell, from 0 to 1. Under the objective "regret" that is the score, and otherwise the *win
share*: the share of the row's other labels that a label beats.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, Self

import numpy as np
from scipy.special import expit, softmax

from mlplr._arrays import Floats, in_blocks
from mlplr._stored import Stored, require
from mlplr.learners.dyads.features import FeatureTable
from mlplr.learners.dyads.gaussian_process import GaussianProcess
from mlplr.learners.dyads.prior import Prior
from mlplr.rankers.ensemble.calibration import (
    LOGITS_PER_UNIT,
    fit_first_place_scale,
    fit_pair_scale,
)
from mlplr.rankers.ensemble.held_out import HeldOut
from mlplr.rankers.ensemble.selection import Selector
from mlplr.rankers.ensemble.stacking import StackedWinShares, cautious_weights
from mlplr.rankers.label_set import LabelSet
from mlplr.rankers.rescaling import ScoreRange, in_order_of, with_moments_of
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.aggregation import win_shares
from mlplr.rankings.duels import are_duels, schedule_corrections
from mlplr.splitting.inner import FoldRows

ENOUGH_HELD_OUT_ROWS = 400  # No further fold is run once this many have been predicted.
MAX_HELD_OUT_CELLS = 100_000  # in one fold
# An error that all of a row's labels share changes no ranking, so only this much of it counts.
LEVEL_WEIGHT = 0.1
MAX_STRETCH = 5
# Where scores are the target, the default weight of a member that learns win shares. It is below
# that of the others, so that a label that often wins but sometimes fails badly is not put first.
WIN_SHARE_WEIGHT = 2 / 3


class DyadModel(Protocol):
    """A fitted model of `mlplr.learners.dyads`."""

    def predict(self, rows: FeatureTable, labels: FeatureTable) -> Floats:
        """Return the expected targets, of shape (len(rows), len(labels))."""

    def check(self, n_row_features: int, n_label_features: int) -> None:
        """Raise an error unless the arrays fit together."""


class DyadTable(NamedTuple):
    """What the members learn from. The arrays have the shape (n_samples, n_known_labels)."""

    rows: FeatureTable
    labels: FeatureTable
    win_shares: Floats
    scores: Floats | None  # from 0 to 1, and only under the objective "regret"

    @property
    def targets(self) -> Floats:
        return self.win_shares if self.scores is None else self.scores


class DyadCandidate(NamedTuple):
    """A way to fit a member of the ensemble."""

    name: str
    # It is called as fit(rows, labels, targets, rng).
    fit: Callable[[FeatureTable, FeatureTable, Floats, np.random.Generator], DyadModel]
    of_scores: bool  # whether it learns the scores, and not the win shares
    n_models: int = 1  # This many are fitted to all rows in the end, and averaged.

    def targets(self, table: DyadTable) -> Floats:
        return table.targets if self.of_scores else table.win_shares


class OpaqueMember(NamedTuple):
    """A fitted ensemble that ignores the label features, and its held-out predictions."""

    ensemble: Selector | StackedWinShares
    held_out: HeldOut


@dataclass(eq=False)
class DyadEnsemble(Stored):
    """A weighted average of models of dyads, and perhaps of an opaque ensemble."""

    labels: LabelSet
    n_categories: list[int]  # of each categorical feature of the rows
    score_range: ScoreRange  # from the targets to what `scores` returns
    members: list[list[DyadModel]]  # the fitted models of each candidate
    of_scores: list[bool]  # for each member, as in `DyadCandidate`
    opaque: Selector | StackedWinShares | None
    weights: Floats  # of the members, and last of the opaque ensemble, if there is one
    stretch: float = 1.0  # on the differences that the opaque ensemble predicts: see `_fit_stretch`
    pair_scale: float = LOGITS_PER_UNIT  # turns a difference of targets into log-odds
    first_scale: float = LOGITS_PER_UNIT  # turns win shares into the logits of being first

    @classmethod
    def fit(
        cls,
        data: TrainingData,
        labels: LabelSet,
        n_categories: list[int],
        candidates_for: Callable[[DyadTable], list[DyadCandidate]],
        opaque: OpaqueMember | None,
        rng: np.random.Generator,
    ) -> tuple[Self, HeldOut]:
        """Fit and weight the members, and also return the ensemble's held-out predictions.

        `data` has only the known labels, and has scores only if those are the target.
        """
        score_range = ScoreRange() if data.scores is None else ScoreRange.fit(data.scores)
        shares = win_shares(data.y)
        if data.scores is None and are_duels(data.y):
            shares += schedule_corrections(data.y)
        table = DyadTable(
            FeatureTable.from_one_hot(data.X, n_categories),
            labels.known_features,
            shares,
            None if data.scores is None else score_range.to_unit(data.scores),
        )
        candidates = candidates_for(table)
        members = [_fit_to_all_rows(candidate, table, rng) for candidate in candidates]
        ensemble = cls(
            labels,
            n_categories,
            score_range,
            members,
            [candidate.of_scores for candidate in candidates],
            opaque.ensemble if opaque else None,
            _default_weights(candidates, table, has_opaque=opaque is not None),
        )
        validation = _validation_folds(data, opaque, rng)
        has_targets = [
            np.isfinite(candidate.targets(table)[fold.training]).any()
            for candidate in candidates
            for fold in validation.folds
        ]
        if not has_targets or not all(has_targets):
            return ensemble, HeldOut.empty(data)
        outputs = [_cross_predict(each, table, validation.folds, rng) for each in candidates]
        return ensemble._calibrated(np.array(outputs), table, validation)

    def scores(self, X: Floats) -> Floats:
        """Return expected scores or win shares, of shape (n_samples, n_labels)."""
        return self.score_range.from_unit(self._map_blocks(self._targets, X))

    def first_probabilities(self, X: Floats, among: Sequence[int]) -> Floats:
        """Return the probabilities of being first, of shape (n_samples, len(among))."""
        has_no_features = self.labels.table.empty and self.labels.is_known.all()
        if isinstance(self.opaque, Selector) and has_no_features:
            return self.opaque.first_probabilities(X, among)  # Its leaves count who came first.

        def strengths(block: Floats) -> Floats:
            if not any(self.of_scores):
                return self._targets(block)
            return self.labels.arrange(self._strengths(self._outputs(block)))

        logits = self.first_scale * self._map_blocks(strengths, X)
        return np.asarray(softmax(logits[:, among], axis=1))

    def pairwise_probabilities(self, X: Floats) -> Floats:
        """Return P(a precedes b), of shape (n_samples, n_labels, n_labels)."""
        logits = self.pair_scale * self._map_blocks(self._targets, X)
        return np.asarray(expit(logits[:, :, None] - logits[:, None, :]))

    def score_prior(self, data: TrainingData) -> Prior:
        """Return the prior of the scores: the fitted one, if a Gaussian process has learnt them."""
        for [model, *_], of_scores in zip(self.members, self.of_scores, strict=True):
            if of_scores and isinstance(model, GaussianProcess):
                return model.prior
        rows = FeatureTable.from_one_hot(data.X, self.n_categories)
        scores = self.score_range.to_unit(data.known_scores)
        return Prior.unfitted(rows, self.labels.known_features, scores)

    def check(self, n_features: int, n_labels: int) -> None:
        """Raise an error unless the arrays fit together."""
        self.labels.check(n_labels)
        require(0 <= sum(self.n_categories) <= n_features)
        require(all(width >= 0 for width in self.n_categories))
        n_label_features = self.labels.features.one_hot().shape[1]
        for member in self.members:
            for model in member:
                model.check(n_features, n_label_features)
        if self.opaque:
            self.opaque.check(n_features, self.labels.n_known)

    def _calibrated(
        self, outputs: Floats, table: DyadTable, validation: HeldOut
    ) -> tuple[Self, HeldOut]:
        """Set the weights and the scales from the members' `outputs` on the validation folds."""
        predictions = list(self._as_targets(outputs))
        truth = table.targets[validation.rows]
        stretch = 1.0
        if self.opaque:
            of_opaque = self.score_range.to_unit(validation.predictions)
            stretch = _fit_stretch(of_opaque, truth)
            predictions.append(_stretched(of_opaque, stretch))
        errors = [_ranking_errors(each, truth) for each in predictions]
        weights = cautious_weights(errors, default=self.weights)
        average = np.tensordot(weights, predictions, 1)

        y = validation.truth.y
        strengths = self._strengths(outputs) if any(self.of_scores) else average
        first_scale = fit_first_place_scale(LOGITS_PER_UNIT * strengths, y, np.ones(len(y)))
        calibrated = replace(
            self,
            weights=weights,
            stretch=stretch,
            pair_scale=LOGITS_PER_UNIT * fit_pair_scale(LOGITS_PER_UNIT * average, y),
            first_scale=LOGITS_PER_UNIT * first_scale,
        )
        expected = self.score_range.from_unit(calibrated._unblurred(average, predictions))
        return calibrated, validation._replace(predictions=expected)

    def _map_blocks(self, function: Callable[[Floats], Floats], X: Floats) -> Floats:
        return in_blocks(function, X, cells_per_row=len(self.labels.features))

    def _outputs(self, X: Floats) -> Floats:
        """Return what each member predicts, of shape (n_members, n_samples, n_labels)."""
        rows = FeatureTable.from_one_hot(X, self.n_categories)
        outputs = []
        for member in self.members:
            by_model = [model.predict(rows, self.labels.features) for model in member]
            outputs.append(np.mean(by_model, axis=0))
        return np.array(outputs)

    def _targets(self, X: Floats) -> Floats:
        """Return the ensemble's targets, of shape (n_samples, n_labels), in the ranker's order."""
        n_known = self.labels.n_known
        of_members = self._as_targets(self._outputs(X))
        predictions = list(of_members[:, :, :n_known])
        if self.opaque:
            of_opaque = self.score_range.to_unit(self.opaque.scores(X))
            predictions.append(_stretched(of_opaque, self.stretch))
        average = np.tensordot(self.weights, predictions, 1)
        known = self._unblurred(average, predictions)
        if n_known == of_members.shape[2]:
            return self.labels.arrange(known)

        # The weights were chosen on new rows, and say little about new labels. Those get the plain
        # mean of the members, moved to the level of the known labels.
        mean = of_members.mean(axis=0)
        new = mean[:, n_known:] + (average - mean[:, :n_known]).mean(axis=1, keepdims=True)
        # Each is then corrected as the known labels next to it were.
        sorted_averages = np.sort(average)
        corrections = np.sort(known) - sorted_averages
        for row, of_row in enumerate(new):
            of_row += np.interp(of_row, sorted_averages[row], corrections[row])
        return self.labels.arrange(np.hstack([known, new]))

    def _unblurred(self, average: Floats, predictions: list[Floats]) -> Floats:
        """Return the expected scores of the members that learnt scores, in the order of `average`.

        Win shares help to order the labels, but would blur scores with a long tail, as of runtimes.
        """
        learnt_scores = np.array([*self.of_scores, True][: len(predictions)])
        weights = self.weights * learnt_scores
        if not any(self.of_scores) or not weights.any():
            return average
        return in_order_of(np.tensordot(weights / weights.sum(), predictions, 1), average)

    def _as_targets(self, outputs: Floats) -> Floats:
        """Where the target is a score, give win shares the mean and spread of each row's scores.

        Win shares order the labels more steadily, since a few rows with a wide spread cannot
        dominate them. But they ignore how bad a bad score is, so held-out rows judge them as
        predictions of scores.
        """
        of_scores = np.array(self.of_scores)
        if not of_scores.any():
            return outputs
        scores = outputs[of_scores].mean(axis=0)[:, : self.labels.n_known]
        targets = outputs.copy()
        for member in np.flatnonzero(~of_scores):
            targets[member] = with_moments_of(outputs[member], scores)
        return targets

    def _strengths(self, outputs: Floats) -> Floats:
        """Return what best tells how often a label is first: win shares, if a member has them.

        A label that usually wins may still have the lower expected score.
        """
        of_win_shares = ~np.array(self.of_scores)
        return np.asarray((outputs[of_win_shares] if of_win_shares.any() else outputs).mean(axis=0))


def _default_weights(
    candidates: list[DyadCandidate], table: DyadTable, *, has_opaque: bool
) -> Floats:
    """Return the weights that hold until held-out rows speak against them."""
    weights = [
        1.0 if candidate.of_scores or table.scores is None else WIN_SHARE_WEIGHT
        for candidate in candidates
    ]
    if has_opaque:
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
    data: TrainingData, opaque: OpaqueMember | None, rng: np.random.Generator
) -> HeldOut:
    """Return folds of a bounded size. An opaque member's are reused, with its predictions."""
    max_rows = MAX_HELD_OUT_CELLS // data.y.shape[1]
    if opaque is None:
        folds = data.validation_folds(rng, enough_rows=ENOUGH_HELD_OUT_ROWS, max_rows=max_rows)
        return HeldOut.empty(data)._replace(folds=folds)
    folds = []
    predictions: list[Floats] = [np.empty((0, data.y.shape[1]))]
    start = 0
    for training, test in opaque.held_out.folds:
        if start >= min(ENOUGH_HELD_OUT_ROWS, max_rows):
            break
        folds.append(FoldRows(training, test[:max_rows]))
        predictions.append(opaque.held_out.predictions[start : start + len(test)][:max_rows])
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


def _stretched(predictions: Floats, factor: float) -> Floats:
    levels = predictions.mean(axis=1, keepdims=True)
    return np.asarray(levels + factor * (predictions - levels))


def _ranking_errors(predictions: Floats, truth: Floats) -> Floats:
    """Return the errors of the observed cells, less most of each row's mean error. Others are 0."""
    errors = predictions - truth
    levels = np.nanmean(errors, axis=1, keepdims=True)
    return np.asarray(np.nan_to_num(errors - (1 - LEVEL_WEIGHT) * levels))
