"""Base class of the rankers that predict expected scores and the probability of being first."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from mlplr._arrays import Features, Floats
from mlplr.rankers.base.ranker import LabelRanker


class TopPickRanker(LabelRanker):
    """A ranker whose `_scores` are the labels' expected scores under the objective "regret"."""

    @available_if(lambda self: self._training_objective.needs_scores)  # type: ignore[untyped-decorator]
    def predict_expected(self, X: Features) -> Floats:
        """Predict each label's expected score. Needs the objective "regret".

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features.

        Returns
        -------
        expected : ndarray of shape (n_samples, n_labels)
            In the units of the scores given to `fit`. A label that no training row observed has
            NaN.
        """
        return self._mask_unobserved(self.decision_function(X))

    @available_if(lambda self: self._has_first_probabilities())  # type: ignore[untyped-decorator]
    def predict_first_proba(self, X: Features, among: Sequence[int] | None = None) -> Floats:
        """Predict each label's probability of being first.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features.
        among : sequence of int, default=None
            The indices of the labels that compete. By default all do.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_competing_labels)
            Each row sums to 1.
        """
        check_is_fitted(self)
        competing = list(range(len(self.label_names_)) if among is None else among)
        return self._map_rows(partial(self._first_probabilities, among=competing), X)

    def _has_first_probabilities(self) -> bool:
        return self._training_objective.needs_scores

    @abstractmethod
    def _first_probabilities(self, X: Floats, among: list[int]) -> Floats:
        """Return the probabilities of being first, of shape (n_samples, len(among))."""
