"""The ensemble for the objective "regret": regressors of scores, weighted by held-out regret.

A row's regret is the best label's true score minus that of the label that is picked.

Inside the ensemble, scores run from 0 for the worst in training to 1 for the best, and features
are quantiles. So no unit, offset or heavy tail matters. Each regressor predicts two things for a
label: its score, and the rank of that score among all training scores.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from mlplr._arrays import ByRow, Floats, Mask, in_blocks
from mlplr._stored import Stored
from mlplr.learners.score_regression import RANKS, SCORES, ScoreRegressor, TreesRegressor
from mlplr.rankers.ensemble.held_out import HeldOut
from mlplr.rankers.rescaling import ScoreRange, in_order_of
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.aggregation import first_place_shares, mean_scores
from mlplr.splitting.inner import FoldRows

ENOUGH_HELD_OUT_ROWS = 2000  # No further fold is run once this many have been predicted.
MAX_HELD_OUT_ROWS = 4000  # in one fold
MAX_QUANTILES = 2000
N_BOOTSTRAPS = 200
TEMPERATURES = 2.0 ** np.arange(-12, 3, 0.5)
# The weights to try for the predicted ranks, relative to the scores, at equal standard deviation.
RANK_MIXES = (0, 0.1, 0.2, 0.4, 0.8)


class RegretCandidate(NamedTuple):
    """A way to fit a member of the ensemble."""

    name: str
    # It is called as fit(X, scores, sample_weight, rng).
    fit: Callable[[Floats, Floats, Floats, np.random.Generator], ScoreRegressor]
    n_models: int = 1  # This many are fitted to all rows in the end, and averaged.

    def fit_one(self, data: TrainingData, rng: np.random.Generator) -> ScoreRegressor:
        return self.fit(data.X, data.known_scores, data.weights, rng)


@dataclass(eq=False)
class Selector(Stored):
    """A weighted average of regressors, which predicts each label's expected score."""

    labels: int  # the number of labels
    low: float  # the worst training score
    span: float  # from the worst training score to the best
    steps: Floats  # (n_quantiles, n_features): sorted training values, for the quantile transform
    members: list[list[ScoreRegressor]]  # the fitted models of each candidate
    weights: Floats  # (n_members, 2): the weight of a member's scores, and that of its ranks
    temperature: float  # of the softmax that turns ranks into probabilities of being first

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
    ) -> tuple[Self, HeldOut]:
        """Like `fit`, but also return the expected scores of the held-out rows."""
        data = rows_with_scores(data)
        score_range = ScoreRange.fit(data.known_scores)
        stride = 1 + len(data.X) // MAX_QUANTILES
        steps = np.sort(data.X, axis=0)[::stride]
        scores = _impute(score_range.to_unit(data.known_scores))
        scaled = data._replace(X=_quantiles(steps, data.X), scores=scores)

        with threadpool_limits(1):
            weights, temperature, held_out = _validate(scaled, candidates, rng)
            members = [
                [candidate.fit_one(scaled, rng) for _ in range(candidate.n_models)]
                for candidate in candidates
            ]
        n_labels = data.y.shape[1]
        low, span = score_range.low, score_range.span
        selector = cls(n_labels, low, span, steps, members, weights, temperature)
        return selector, HeldOut(data, held_out.folds, score_range.from_unit(held_out.predictions))

    def scores(self, X: Floats) -> Floats:
        """Return expected scores in their own units, of shape (n_samples, n_labels)."""
        return self._map_blocks(lambda block: self._scores_from(self._predictions(block)), X)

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
        tables = {
            trees: np.hstack([trees.table[:, SCORES], trees.table[:, RANKS], shares])
            for trees, shares in self._winners(among).items()
        }

        def of_block(block: Floats) -> tuple[Floats, Floats]:
            by_model: dict[ScoreRegressor, Floats] = {}
            wins = []
            for model in self._models:
                if isinstance(model, TreesRegressor):
                    means = model.forest.leaf_means(block, tables[model])
                    targets, model_wins = np.hsplit(means, [2 * self.labels])
                    by_model[model] = targets.reshape(len(block), 2, -1)
                    wins.append(model_wins)
                else:
                    by_model[model] = model.predict(block)
            predictions = self._by_member(by_model)
            first = _first_from_wins(wins) if wins else self._first_from_ranks(predictions, among)
            return self._scores_from(predictions), first

        return self._map_blocks(of_block, X)

    def check(self, n_features: int, n_labels: int) -> None:
        """Raise an error unless the arrays fit together."""
        n_varying = int(_is_varying(self.steps).sum())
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

    def _scores_from(self, predictions: Floats) -> Floats:
        return np.asarray(self.low + self.span * _expected_scores(self.weights, predictions))

    def _winners(self, among: Sequence[int]) -> dict[TreesRegressor, Floats]:
        """Return for each model of trees which of these labels is best in each training row."""
        trees = [model for model in self._models if isinstance(model, TreesRegressor)]
        return {model: first_place_shares(model.table[:, SCORES][:, among]) for model in trees}

    def _first_from_ranks(self, predictions: Floats, among: Sequence[int]) -> Floats:
        ranks = _average(self.weights, predictions, RANKS)
        return np.asarray(softmax(ranks[:, among] / self.temperature, axis=1))


def _first_from_wins(wins_by_model: list[Floats]) -> Floats:
    wins = sum(wins_by_model)
    return np.asarray(wins / np.sum(wins, axis=1, keepdims=True))


def _expected_scores(weights: Floats, predictions: Floats) -> Floats:
    """Return expected scores from 0 to 1, of shape (n_samples, n_labels).

    `_mix` decides the order of the labels. Where the scores alone would give another order, the
    labels swap their expected scores, so that sorting by them agrees with `_mix`.
    """
    return in_order_of(_average(weights, predictions, SCORES), _mix(weights, predictions))


def _average(weights: Floats, predictions: Floats, target: int) -> Floats:
    """Average the members' predictions of SCORES or of RANKS, both with the scores' weights."""
    return np.tensordot(weights[:, SCORES], predictions[:, :, target], 1)


def _mix(weights: Floats, predictions: Floats) -> Floats:
    """Return the weighted sum of the members' scores and ranks, which decides the order."""
    # The axes are m for the member, r for the row, p for SCORES or RANKS, and l for the label.
    return np.asarray(np.einsum("mp,mrpl->rl", weights, predictions))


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


def _validate(
    data: TrainingData, candidates: Sequence[RegretCandidate], rng: np.random.Generator
) -> tuple[Floats, float, HeldOut]:
    """Return the `weights` and the `temperature` of a `Selector`, and its held-out scores."""
    folds = []
    if len(candidates) > 1:
        folds = data.validation_folds(
            rng, enough_rows=ENOUGH_HELD_OUT_ROWS, max_rows=MAX_HELD_OUT_ROWS
        )
    if not folds:  # Weight the members' scores equally, and their ranks not at all.
        return np.tile([1 / len(candidates), 0], (len(candidates), 1)), 1.0, HeldOut.empty(data)
    held_out = data.take(np.concatenate([fold.test for fold in folds]))
    predictions = np.array(
        [_cross_predict(candidate, data, folds, rng) for candidate in candidates]
    )
    weights = _bagged_weights(predictions, held_out, rng)
    ranks = _average(weights, predictions, RANKS)
    temperature = _best_temperature(ranks, held_out.known_scores)
    return weights, temperature, HeldOut(data, folds, _expected_scores(weights, predictions))


def _cross_predict(
    candidate: RegretCandidate, data: TrainingData, folds: list[FoldRows], rng: np.random.Generator
) -> Floats:
    predictions = []
    for training, test in folds:
        model = candidate.fit_one(data.take(training), rng)
        predictions.append(model.predict(data.X[test]))
    return np.concatenate(predictions)


def _bagged_weights(
    predictions: Floats, held_out: TrainingData, rng: np.random.Generator
) -> Floats:
    """Average the weightings that have the least regret in each of many Bayesian bootstraps.

    Regret depends on a few costly rows, so the weights that minimise it outright would fit noise.
    """
    scores = held_out.known_scores
    weightings = np.array(list(_weightings(predictions)))
    picks = [_mix(weights, predictions).argmax(axis=1) for weights in weightings]
    regrets = scores.max(axis=1) - scores[np.arange(len(scores)), picks]
    bootstrap_weights = rng.exponential(size=(len(scores), N_BOOTSTRAPS))
    totals = (regrets * held_out.weights) @ bootstrap_weights
    is_winner = totals <= totals.min(axis=0) * (1 + 1e-9)  # Equal but for rounding is a tie.
    win_shares = (is_winner / is_winner.sum(axis=0)).mean(axis=1)
    return np.tensordot(win_shares, weightings, 1)


def _weightings(predictions: Floats) -> Iterator[Floats]:
    """Yield `weights` to try: each member alone and each equal pair, at each of RANK_MIXES.

    Very bad scores are rare, which makes predicted scores noisy. Ranks are steadier, but ignore
    how bad such a score is.
    """
    n_members = len(predictions)
    mean = predictions.mean(axis=0)
    spread = (mean - mean.mean(axis=2, keepdims=True)).std(axis=(0, 2))
    for pair in combinations_with_replacement(range(n_members), 2):
        shares = np.bincount(pair, minlength=n_members) / 2
        for rank_mix in RANK_MIXES:
            rank_weight = rank_mix * spread[SCORES] / (spread[RANKS] or 1)
            yield np.outer(shares, [1, rank_weight])


def _best_temperature(ranks: Floats, scores: Floats) -> float:
    """Return the temperature whose softmax has the least Brier score for the best label."""
    truth = first_place_shares(scores)

    def brier_score(temperature: float) -> float:
        return float(np.square(softmax(ranks / temperature, axis=1) - truth).sum())

    return float(min(TEMPERATURES, key=brier_score))
