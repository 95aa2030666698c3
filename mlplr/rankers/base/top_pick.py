"""Base class of the rankers that predict expected scores and the probability of being first."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from mlplr._arrays import Features, Floats
from mlplr.errors import InputError
from mlplr.io.frames import check_row_order
from mlplr.rankers.base.names import match_observed
from mlplr.rankers.base.ranker import LabelRanker

NO_RESIDUALS = (
    "this model has no held-out errors, which intervals and measured scores need: train auto, "
    "deep, gp or long-forest anew, on --scores of at least 5 rows and with --objective regret"
)
_if_regret = available_if(lambda self: self._training_objective.needs_scores)


class TopPickRanker(LabelRanker):
    """A ranker whose `_scores` are the labels' expected scores under the objective "regret"."""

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
            expected = self._mask_unsupported(self.decision_function(X))
        else:
            expected = self._conditional_scores(X, observed)
        if self.residuals_:
            expected = expected.clip(*self.residuals_.score_range.bounds)
        return self._with_observed(expected, observed)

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
        expected, posterior = self._posterior(X, observed)
        if observed is not None:
            observed = match_observed(self.label_names_, observed, len(expected))
        return self._with_observed(self.residuals_.interval(posterior, observed), observed)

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
        expected, posterior = self._posterior(X, observed)
        is_open = np.isnan(match_observed(self.label_names_, observed, len(expected)))
        changes = posterior.mean - self.residuals_.score_range.to_unit(expected)
        return np.asarray(
            self.residuals_.update_first_probabilities(
                probabilities, changes[:, competing], is_open[:, competing]
            )
        )

    def _conditional_scores(self, X: Features, observed: ArrayLike) -> Floats:
        """Return the expected scores given `observed`. Unclipped, they order the labels."""
        expected, posterior = self._posterior(X, observed)
        score_range = self.residuals_.score_range
        # A row that nothing informs keeps its scores to the last digit, and so its ranking.
        is_unchanged = (posterior.mean == score_range.to_unit(expected)) | np.isnan(expected)
        return np.where(is_unchanged, expected, score_range.from_unit(posterior.mean))

    def _posterior(self, X: Features, observed: ArrayLike | None) -> tuple[Floats, Any]:
        """Return the expected scores from the features alone, and the `Posterior`."""
        check_is_fitted(self)
        if self.residuals_ is None:
            raise InputError(NO_RESIDUALS)
        expected = self._mask_unsupported(self.decision_function(X))
        if observed is not None:
            check_row_order(X=X, observed=observed)
            observed = match_observed(self.label_names_, observed, len(expected))
            _check_sign(observed, *self.residuals_.score_range.bounds)
        return expected, self.residuals_.posterior(expected, observed)

    def _with_observed(self, predictions: Floats, observed: ArrayLike | None) -> Floats:
        """Put the measured scores in the place of their predictions."""
        if observed is None:
            return predictions
        scores = match_observed(self.label_names_, observed, n_samples=predictions.shape[-2])
        return np.where(np.isnan(scores), predictions, scores)

    def _has_first_probabilities(self) -> bool:
        return self._training_objective.needs_scores

    @abstractmethod
    def _first_probabilities(self, X: Floats, among: list[int]) -> Floats:
        """Return the probabilities of being first, of shape (n_samples, len(among))."""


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
