"""Base class of the ensembles, which differ only in the members they try."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from mlplr._arrays import Features, Floats, Ints
from mlplr.learners.score_regression import SCORES
from mlplr.rankers.base.joint import JointPrediction
from mlplr.rankers.base.ranker import check_no_overflow
from mlplr.rankers.base.top_pick import TopPickRanker
from mlplr.rankers.ensemble.calibration import BinaryCalibration, ThreeClassCalibration
from mlplr.rankers.ensemble.candidates import Candidate
from mlplr.rankers.ensemble.racing import RaceResult, race
from mlplr.rankers.ensemble.selection import RegretCandidate, Selector, SelectorValidation
from mlplr.rankers.ensemble.stacking import Member, Pooling, StackedEnsemble
from mlplr.rankers.parameters import check_generator
from mlplr.rankers.residuals.model import ResidualModel
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.decoding import outcome_scores
from mlplr.rankings.pairs import half_tie_log_odds
from mlplr.rankings.utilities import has_many_labels


class EnsembleRanker(TopPickRanker):
    """A ranker that fits several candidate models, and averages them by held-out performance.

    Under the objective "regret" the average is a `Selector`, and otherwise a `StackedEnsemble`.
    """

    revision = 2
    _uses_quantile_transform = True
    # Whether the members predict a utility for each label, and not a probability for each pair.
    # This default is for models of release 1.0.0, which lack the attribute.
    by_merits_ = False
    random_state: Any

    def _ranking_candidates(self, data: TrainingData) -> list[Candidate]:
        """Return the ranking models to cross-validate for the stacked ensemble."""
        return []

    def _regret_candidates(self) -> list[RegretCandidate]:
        """Return the regressors of scores that the selector weights."""
        return []

    @available_if(lambda self: not self._training_objective.needs_scores)  # type: ignore[untyped-decorator]
    def predict_pairwise_proba(self, X: Features) -> Floats:
        """Predict the probability that one label precedes another. Not for the objective "regret".

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_labels, n_labels)
            Entry ``[i, a, b]`` is for label a before label b in row i. A tie counts half, so it
            and ``[i, b, a]`` sum to 1, and the diagonal is 1/2.
        """
        check_is_fitted(self)
        return np.asarray(self._map_rows(self._ensemble.pairwise_probabilities, X))

    def _fit(self, X: Floats, y: Floats) -> None:
        data = self._training_data(X, y)
        rng = check_generator(self.random_state)
        with threadpool_limits(1):
            weights = self._fit_ensemble(data, rng)
        heaviest_first = sorted(weights, key=lambda name: -weights[name])
        self.weights_ = {name: weights[name] for name in heaviest_first if weights[name]}

    def _fit_ensemble(self, data: TrainingData, rng: np.random.Generator) -> dict[str, float]:
        """Set the fitted attributes, and return each member's weight by its name."""
        if self._training_objective.needs_scores:
            self.picker_, validation, weights = self._fit_selector(data, rng)
            self.residuals_ = ResidualModel.fit(validation.expected, rng)
            return weights
        self.members_, result, weights = self._fit_stacked(rows_with_a_pair(data), rng)
        self.pair_scale_ = result.pair_scale
        self.first_scale_ = result.first_scale
        return weights

    def _fit_selector(
        self, data: TrainingData, rng: np.random.Generator
    ) -> tuple[Selector, SelectorValidation, dict[str, float]]:
        candidates = self._regret_candidates()
        selector, validation = Selector.fit_and_validate(data, candidates, rng)
        names = [candidate.name for candidate in candidates]
        weights = dict(zip(names, selector.weights[:, SCORES].tolist(), strict=True))
        return selector, validation, weights

    def _fit_stacked(
        self, data: TrainingData, rng: np.random.Generator
    ) -> tuple[list[Member], RaceResult, dict[str, float]]:
        self.by_merits_ = has_many_labels(data.y)
        result = race(self._ranking_candidates(data), data, self._member_pooling, rng)
        members = [candidate.refit(data, rng) for candidate in result.winners]
        return members, result, {candidate.name: candidate.weight for candidate in result.winners}

    @property
    def _member_pooling(self) -> Pooling:
        ties = self._training_objective.predicts_ties
        return Pooling(ThreeClassCalibration() if ties else BinaryCalibration(), self.by_merits_)

    @property
    def _stacked_ensemble(self) -> StackedEnsemble:
        n_labels = len(self.label_names_)
        return StackedEnsemble(
            self.members_, self._member_pooling, n_labels, self.pair_scale_, self.first_scale_
        )

    @property
    def _ensemble(self) -> Any:
        """Return the fitted ensemble: it has `scores`, `first_probabilities` and `check`."""
        return self.picker_ if self._training_objective.needs_scores else self._stacked_ensemble

    def _scores(self, X: Floats) -> Floats:
        return np.asarray(self._ensemble.scores(X))

    def _expected(self, X: Floats) -> Floats:
        ensemble = self._ensemble
        return ensemble.expected(X) if isinstance(ensemble, Selector) else self._scores(X)

    def _outcomes(self, X: Floats) -> Floats:
        return self._stacked_ensemble.outcomes(X)

    def _has_first_probabilities(self) -> bool:
        return True

    def _first_probabilities(self, X: Floats, among: list[int]) -> Floats:
        return np.asarray(self._ensemble.first_probabilities(X, among))

    def _predict_jointly(self, X: Features, among: list[int] | None) -> JointPrediction:
        if among is None or self._first_probabilities_need_own_run:
            return super()._predict_jointly(X, among)
        objective = self._training_objective
        if objective.predicts_ties:
            return self._predict_ties_jointly(X, among)
        predict = partial(self._ensemble.scores_and_first_probabilities, among=among)
        scores, probabilities = self._map_rows(predict, X)
        check_no_overflow(scores)
        return JointPrediction(objective.decode(scores), scores, probabilities)

    @property
    def _first_probabilities_need_own_run(self) -> bool:
        if self._training_objective.predicts_ties:
            return self.by_merits_  # Then they come from the utilities, and not from the outcomes.
        # A `DyadEnsemble` takes them from other members than its scores.
        return not isinstance(self._ensemble, Selector | StackedEnsemble)

    def _predict_ties_jointly(self, X: Features, among: list[int]) -> JointPrediction:
        def of_outcomes(outcomes: Floats) -> tuple[Ints, Floats, Floats]:
            positions = self._training_objective.decode(outcomes)
            log_odds = half_tie_log_odds(outcomes)
            probabilities = self._stacked_ensemble.first_from_log_odds(log_odds, among)
            return positions, outcome_scores(outcomes), probabilities

        return JointPrediction(*self._map_outcomes(of_outcomes, X))

    def _check_loaded(self, n_features: int) -> None:
        self._ensemble.check(n_features, len(self.label_names_))
        if self.residuals_:
            self.residuals_.check(len(self.label_names_))


def rows_with_a_pair(data: TrainingData) -> TrainingData:
    """Return the rows of positive weight that observe two labels. Rescale weights to mean 1."""
    useful = np.flatnonzero((np.isfinite(data.y).sum(axis=1) > 1) & (data.weights > 0))
    if not len(useful):  # Trained on one empty row, every kind of model prefers no label.
        return TrainingData(data.X[:1], np.full_like(data.y[:1], np.nan))
    data = data.take(useful)
    return data._replace(sample_weight=data.weights / data.weights.mean())
