"""The ensemble for the objective "regret": regressors of scores, weighted by held-out regret.

A row's regret is the best label's true score minus that of the label that is picked.

Inside the ensemble, scores run from 0 for the worst in training to 1 for the best, and features
are quantiles. So no unit, offset or heavy tail matters. Each regressor predicts two things for a
label: its score, and the rank of that score among all training scores.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from mlplr._arrays import ByRow, Floats, Mask, in_blocks
from mlplr._stored import Stored, require
from mlplr.learners.score_regression import RANKS, SCORES, ScoreRegressor, TreesRegressor
from mlplr.rankers.ensemble.held_out import HeldOut
from mlplr.rankers.ensemble.selection_weights import (
    average_prediction,
    fit_weights,
    mix_predictions,
)
from mlplr.rankers.rescaling import ScoreRange, in_order_of
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.aggregation import first_place_shares, mean_scores
from mlplr.rankings.positions import strict_positions
from mlplr.splitting.inner import FoldRows

ENOUGH_HELD_OUT_ROWS = 2000  # No further fold is run once this many have been predicted.
MAX_HELD_OUT_ROWS = 4000  # in one fold
MAX_QUANTILES = 2000


class RegretCandidate(NamedTuple):
    """A way to fit a member of the ensemble."""

    name: str
    # It is called as fit(X, scores, sample_weight, rng).
    fit: Callable[[Floats, Floats, Floats, np.random.Generator], ScoreRegressor]
    n_models: int = 1  # This many are fitted to all rows in the end, and averaged.

    def fit_one(self, data: TrainingData, rng: np.random.Generator) -> ScoreRegressor:
        return self.fit(data.X, data.known_scores, data.weights, rng)


class SelectorValidation(NamedTuple):
    """What a `Selector` predicted for the rows of its validation folds."""

    scores: HeldOut
    expected: HeldOut


@dataclass(eq=False)
class Selector(Stored):
    """A weighted average of regressors, which orders the labels and predicts their scores."""

    labels: int  # the number of labels
    low: float  # the worst training score
    span: float  # from the worst training score to the best
    steps: Floats  # (n_quantiles, n_features): sorted training values, for the quantile transform
    members: list[list[ScoreRegressor]]  # the fitted models of each candidate
    weights: Floats  # (n_members, 2): the weight of a member's scores, and that of its ranks
    temperature: float  # of the softmax that turns ranks into probabilities of being first
    expected_weights: Floats  # (n_members,): the weight of a member's scores in `expected`

    @classmethod
    def fit(
        cls, data: TrainingData, candidates: Sequence[RegretCandidate], rng: np.random.Generator
    ) -> Self:
        """Weight the candidates on validation folds, and then fit each to all rows."""
        selector, _ = cls.fit_and_validate(data, candidates, rng)
        return selector

    @classmethod
    def fit_and_validate(
        cls, data: TrainingData, candidates: Sequence[RegretCandidate], rng: np.random.Generator
    ) -> tuple[Self, SelectorValidation]:
        """Like `fit`, but also return the predictions for the held-out rows."""
        data = rows_with_scores(data)
        score_range = ScoreRange.fit(data.known_scores)
        stride = 1 + len(data.X) // MAX_QUANTILES
        steps = np.sort(data.X, axis=0)[::stride]
        scores = _impute(score_range.to_unit(data.known_scores))
        scaled = data._replace(X=_quantiles(steps, data.X), scores=scores)

        with threadpool_limits(1):
            folds, predictions = _cross_validate(scaled, candidates, rng)
            weights, temperature, expected_weights = fit_weights(predictions, scaled, folds, rng)
            members = [
                [candidate.fit_one(scaled, rng) for _ in range(candidate.n_models)]
                for candidate in candidates
            ]
        n_labels = data.y.shape[1]
        low, span = score_range.low, score_range.span
        selector = cls(n_labels, low, span, steps, members, weights, temperature, expected_weights)
        held_out_scores = score_range.from_unit(selector._unit_scores(predictions))
        held_out_expected = score_range.from_unit(selector._unit_expected(predictions))
        return selector, SelectorValidation(
            HeldOut(data, folds, held_out_scores), HeldOut(data, folds, held_out_expected)
        )

    def scores(self, X: Floats) -> Floats:
        """Return the scores that order the labels, of shape (n_samples, n_labels)."""
        return self._in_user_units(self._unit_scores, X)

    def expected(self, X: Floats) -> Floats:
        """Return the expected scores, of shape (n_samples, n_labels), in the order of `scores`."""
        return self._in_user_units(self._unit_expected, X)

    def first_probabilities(self, X: Floats, among: Sequence[int]) -> Floats:
        """Return how often each label is best in a row's leaves, of shape (n_samples, len(among)).

        Without trees, it is a softmax of the predicted ranks.
        """
        winners = self._winners(among)

        def from_leaves(block: Floats) -> Floats:
            wins = [trees.forest.leaf_means(block, shares) for trees, shares in winners.items()]
            return _first_from_wins(wins)

        def from_ranks(block: Floats) -> Floats:
            return self._first_from_ranks(self._predictions(block), among)

        return self._map_blocks(from_leaves if winners else from_ranks, X)

    def scores_and_first_probabilities(self, X: Floats, among: Sequence[int]) -> tuple[Floats, ...]:
        """Return `scores` and `first_probabilities`, from one run of the models."""
        # Finding the leaves is the costly step, so they average the targets and the wins at once.
        tables = {trees: trees.table_with(shares) for trees, shares in self._winners(among).items()}

        def of_block(block: Floats) -> tuple[Floats, Floats]:
            by_model: dict[ScoreRegressor, Floats] = {}
            wins = []
            for model in self._models:
                if isinstance(model, TreesRegressor):
                    by_model[model], model_wins = model.predict_with(block, tables[model])
                    wins.append(model_wins)
                else:
                    by_model[model] = model.predict(block)
            predictions = self._by_member(by_model)
            first = _first_from_wins(wins) if wins else self._first_from_ranks(predictions, among)
            return self._from_unit(self._unit_scores(predictions)), first

        return self._map_blocks(of_block, X)

    def check(self, n_features: int, n_labels: int) -> None:
        """Raise an error unless the arrays fit together."""
        n_varying = int(_is_varying(self.steps).sum())
        require(self.expected_weights.shape == (len(self.members),))
        for model in self._models:
            model.check(n_varying, n_labels)

    @property
    def _models(self) -> list[ScoreRegressor]:
        return [model for member in self.members for model in member]

    def _map_blocks(self, function: Callable[[Floats], ByRow], X: Floats) -> ByRow:
        """Apply `function` to the quantile-transformed features, a block of rows at a time."""
        cells_per_row = 4 * self.labels  # a rough estimate of the memory that `function` needs
        return in_blocks(lambda block: function(_quantiles(self.steps, block)), X, cells_per_row)

    def _predictions(self, X: Floats) -> Floats:
        """Return each member's predictions, of shape (n_members, n_samples, 2, n_labels)."""
        return self._by_member({model: model.predict(X) for model in self._models})

    def _by_member(self, by_model: dict[ScoreRegressor, Floats]) -> Floats:
        """Average the predictions of each member's models, to give `_predictions`."""
        return np.array(
            [np.mean([by_model[model] for model in member], axis=0) for member in self.members]
        )

    def _in_user_units(self, combine: Callable[[Floats], Floats], X: Floats) -> Floats:
        """Combine the members' predictions for `X` into values from 0 to 1, and rescale those."""
        return self._map_blocks(lambda block: self._from_unit(combine(self._predictions(block))), X)

    def _from_unit(self, values: Floats) -> Floats:
        return np.asarray(self.low + self.span * values)

    def _unit_scores(self, predictions: Floats) -> Floats:
        """Return the average score. Labels swap theirs where the ranks change their order."""
        average = average_prediction(self.weights, predictions, SCORES)
        return in_order_of(average, mix_predictions(self.weights, predictions))

    def _unit_expected(self, predictions: Floats) -> Floats:
        """Return the expected scores. Labels swap theirs where `scores` gives another order."""
        average = np.tensordot(self.expected_weights, predictions[:, :, SCORES], 1)
        positions = strict_positions(self._unit_scores(predictions))
        return in_order_of(average, -positions)

    def _winners(self, among: Sequence[int]) -> dict[TreesRegressor, Floats]:
        """Return for each model of trees which of these labels is best in each training row."""
        trees = [model for model in self._models if isinstance(model, TreesRegressor)]
        return {model: first_place_shares(model.table[:, SCORES][:, among]) for model in trees}

    def _first_from_ranks(self, predictions: Floats, among: Sequence[int]) -> Floats:
        ranks = average_prediction(self.weights, predictions, RANKS)
        return np.asarray(softmax(ranks[:, among] / self.temperature, axis=1))


def _first_from_wins(wins_by_model: list[Floats]) -> Floats:
    wins = sum(wins_by_model)
    return np.asarray(wins / np.sum(wins, axis=1, keepdims=True))


def rows_with_scores(data: TrainingData) -> TrainingData:
    """Return the rows of positive weight that have a score."""
    useful = np.flatnonzero(np.isfinite(data.known_scores).any(axis=1) & (data.weights > 0))
    if len(useful):
        return data.take(useful)
    # Trained on one row of equal scores, every kind of model prefers no label.
    return TrainingData(data.X[:1], data.y[:1], scores=np.zeros_like(data.y[:1]))


def _impute(scores: Floats) -> Floats:
    """Fill a missing score with its label's mean, plus its row's mean deviation from those."""
    means = mean_scores(scores)
    row_offsets = np.nanmean(scores - means, axis=1, keepdims=True)
    is_ever_observed = np.isfinite(scores).any(axis=0)
    guesses = (means + row_offsets).clip(0, 1) * is_ever_observed  # Otherwise 0, the worst.
    return np.where(np.isnan(scores), guesses, scores)


def _is_varying(steps: Floats) -> Mask:
    return np.asarray(steps[0] < steps[-1])


def _quantiles(steps: Floats, X: Floats) -> Floats:
    """Return each value's quantile in training, from -1 to 1. Constant features are dropped."""
    columns = []
    for feature in np.flatnonzero(_is_varying(steps)):
        below = steps[:, feature].searchsorted(X[:, feature], "left")
        not_above = steps[:, feature].searchsorted(X[:, feature], "right")
        columns.append((below + not_above) / len(steps) - 1)
    return np.column_stack(columns or [np.zeros(len(X))]).astype(np.float32)


def _cross_validate(
    data: TrainingData, candidates: Sequence[RegretCandidate], rng: np.random.Generator
) -> tuple[list[FoldRows], Floats]:
    """Return the folds, and their predictions of shape (n_members, n_rows, 2, n_labels)."""
    folds = []
    if len(candidates) > 1:
        folds = data.validation_folds(
            rng, enough_rows=ENOUGH_HELD_OUT_ROWS, max_rows=MAX_HELD_OUT_ROWS
        )
    if not folds:
        return [], np.empty((len(candidates), 0, 2, data.y.shape[1]))
    predictions = [_cross_predict(candidate, data, folds, rng) for candidate in candidates]
    return folds, np.array(predictions)


def _cross_predict(
    candidate: RegretCandidate, data: TrainingData, folds: list[FoldRows], rng: np.random.Generator
) -> Floats:
    predictions = []
    for training, test in folds:
        model = candidate.fit_one(data.take(training), rng)
        predictions.append(model.predict(data.X[test]))
    return np.concatenate(predictions)
