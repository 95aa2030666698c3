"""Base class of the rankers that predict expected scores and the probability of being first."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from mlplr._arrays import Features, Floats
from mlplr.errors import InputError
from mlplr.io.frames import check_row_order
from mlplr.rankers.base.names import match_observed
from mlplr.rankers.base.ranker import LabelRanker, check_no_overflow
from mlplr.rankers.fitting.pipelines import predicting_ranker
from mlplr.rankers.rescaling import ScoreRange
from mlplr.rankers.residuals.updating import Posterior

NO_RESIDUALS = (
    "this model has no held-out errors, which intervals and measured scores need: train auto, "
    "deep, gp or long-forest anew, on --scores of at least 5 rows and with --objective regret"
)
_if_regret = available_if(lambda self: self._training_objective.needs_scores)


class _Update(NamedTuple):
    """Expected scores before and after some are measured. Arrays are (n_samples, n_labels)."""

    expected: Floats  # from the features alone
    measured: Floats  # NaN where nothing is
    posterior: Posterior  # on the unit scale of `score_range`
    score_range: ScoreRange

    @property
    def changes(self) -> Floats:
        """How far the measurements move each expected score, on the unit scale."""
        return self.posterior.mean - self.score_range.to_unit(self.expected)

    @property
    def scores(self) -> Floats:
        """The expected scores given the measured ones."""
        updated = self.score_range.from_unit(self.posterior.mean)
        # A row that nothing informs keeps its scores to the last digit, and so its ranking.
        is_unchanged = (self.changes == 0) | np.isnan(self.expected)
        return np.where(is_unchanged, self.expected, updated)

    def with_measured(self, predictions: Floats) -> Floats:
        """Put the measured scores in the place of their predictions."""
        return np.where(np.isnan(self.measured), predictions, self.measured)


class TopPickRanker(LabelRanker):
    """A ranker that predicts the labels' expected scores under the objective "regret"."""

    # The `ResidualModel` of a ranker that validates itself. Intervals and `observed` need one.
    residuals_: Any = None

    @_if_regret  # type: ignore[untyped-decorator]
    def predict_expected(self, X: Features, observed: ArrayLike | None = None) -> Floats:
        """Predict each label's expected score. Needs the objective "regret".

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features.
        observed : array-like or data frame of shape (n_samples, n_labels), default=None
            The scores that have been measured already, with NaN elsewhere. As in `fit`, higher is
            better. They inform the others, and are returned as they are.
            Only for the rankers that `predict_interval` names.

        Returns
        -------
        expected : ndarray of shape (n_samples, n_labels)
            In the units of the scores given to `fit`, and within their range. A label has NaN if no
            training row observed it, and no label feature relates it to those that were.
        """
        if observed is None:
            return self._clip_to_training_range(self._unclipped_expected(X))
        update = self._update(X, observed)
        return update.with_measured(self._clip_to_training_range(update.scores))

    @_if_regret  # type: ignore[untyped-decorator]
    def predict_interval(self, X: Features, observed: ArrayLike | None = None) -> Floats:
        """Predict intervals that hold 80% of the scores of new rows. Needs the objective "regret".

        It comes from the errors on held-out rows. `AutoRanker`, `DeepLabelRanker`,
        `GaussianProcessRanker` and `LongForestRanker` have those, and any other ranker raises an
        `InputError`.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features.
        observed : array-like or data frame of shape (n_samples, n_labels), default=None
            The scores that have been measured already, as for `predict_expected`.

        Returns
        -------
        interval : ndarray of shape (2, n_samples, n_labels)
            The low ends and the high ends. They are NaN where the expected score is.
        """
        update = self._update(X, observed)
        return update.with_measured(self.residuals_.interval(update.posterior, update.measured))

    @available_if(lambda self: self._has_first_probabilities())  # type: ignore[untyped-decorator]
    def predict_first_proba(
        self, X: Features, among: Sequence[int] | None = None, observed: ArrayLike | None = None
    ) -> Floats:
        """Predict each label's probability of being first.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features.
        among : sequence of int, default=None
            The indices of the labels that compete. By default all do.
        observed : array-like or data frame of shape (n_samples, n_labels), default=None
            The scores that have been measured already, as for `predict_expected`. Those labels no
            longer compete, and have the probability 0.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_competing_labels)
            Each row sums to 1, unless all its labels have been measured.
        """
        check_is_fitted(self)
        competing = list(range(len(self.label_names_)) if among is None else among)
        probabilities = self._map_rows(partial(self._first_probabilities, among=competing), X)
        if observed is None:
            return probabilities
        update = self._update(X, observed)
        changes = update.changes[:, competing]
        is_open = np.isnan(update.measured[:, competing])
        return np.asarray(
            self.residuals_.update_first_probabilities(probabilities, changes, is_open)
        )

    def _expected(self, X: Floats) -> Floats:
        """Return the expected scores of preprocessed rows, which are in the order of `_scores`."""
        return self._scores(X)

    def _unclipped_expected(self, X: Features) -> Floats:
        expected = self._map_rows(self._expected, X)
        check_no_overflow(expected)
        return self._mask_unsupported(expected)

    def _conditional_scores(self, X: Features, observed: ArrayLike) -> Floats:
        """Return the expected scores given `observed`. Unclipped, they order the labels."""
        return self._update(X, observed).scores

    def _update(self, X: Features, observed: ArrayLike | None) -> _Update:
        """Validate `observed`, and condition the expected scores on it."""
        check_is_fitted(self)
        if self.residuals_ is None:
            raise InputError(NO_RESIDUALS)
        score_range = self.residuals_.score_range
        expected = self._unclipped_expected(X)
        if observed is None:
            measured = np.full(expected.shape, np.nan)
            posterior = self.residuals_.posterior(expected, None)
        else:
            check_row_order(X=X, observed=observed)
            measured = match_observed(self.label_names_, observed, len(expected))
            _check_sign(measured, *score_range.bounds)
            posterior = self.residuals_.posterior(expected, measured)
        return _Update(expected, measured, posterior, score_range)

    def _clip_to_training_range(self, expected: Floats) -> Floats:
        if self.residuals_ is None:
            return expected
        return np.asarray(expected.clip(*self.residuals_.score_range.bounds))

    def _has_first_probabilities(self) -> bool:
        return self._training_objective.needs_scores

    @abstractmethod
    def _first_probabilities(self, X: Floats, among: list[int]) -> Floats:
        """Return the probabilities of being first, of shape (n_samples, len(among))."""


def residuals_of(model: Any) -> Any:
    """Return a fitted model's `ResidualModel`, or None. The model may be tuned, or a pipeline."""
    return getattr(predicting_ranker(model), "residuals_", None)


def _check_sign(observed: Floats, low: float, high: float) -> None:
    """Refuse scores that all lie far from the training range, and within it once negated."""
    scores = observed[np.isfinite(observed)]
    is_far = np.abs(scores - scores.clip(low, high)) > (high - low) / 2
    is_negated = (low <= -scores) & (-scores <= high)
    if len(scores) and (is_far & is_negated).all():
        raise InputError(
            f"observed holds {scores[0]:g}, but the training scores ran from {low:g} to {high:g}: "
            "negate costs, as for `fit`"
        )
