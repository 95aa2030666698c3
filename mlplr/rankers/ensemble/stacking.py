"""The ensemble for rankings: a weighted average of calibrated models (Wolpert 1992; Breiman 1996).

With few labels, models predict logits for each pair, which are averaged as probabilities. With many
they predict a utility for each label, and those are averaged as they are. A "scale" is a fitted
calibration of logits: see calibration.py.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.optimize import nnls
from scipy.special import expit, softmax

from mlplr._arrays import ByRow, Floats, Ints, in_blocks
from mlplr._stored import Stored, require
from mlplr.rankers.ensemble.calibration import (
    BinaryCalibration,
    Calibration,
    Scale,
    first_place_logits,
)
from mlplr.rankings.davidson import davidson_outcomes
from mlplr.rankings.pairs import majority_scores, pair_matrix
from mlplr.rankings.utilities import utility_logits

# A ridge that pulls the weights toward equality, as this many rows of independent errors would.
RIDGE_ROWS = 2
MIN_EVIDENCE = 2  # in standard errors: see `cautious_weights`
MIN_WEIGHT = 0.04  # A smaller weight becomes 0, unless it is the largest.


class RankingModel(Protocol):
    """A fitted model in the ensemble. It also has `pair_logits(X)`, `utilities(X)` or both."""

    def check(self, n_features: int, n_labels: int) -> None:
        """Raise an error unless the arrays fit together."""


@dataclass(eq=False)
class Member(Stored):
    """The fitted models of one candidate that earned a weight."""

    models: list[RankingModel]
    shares: Floats  # each model's weight in the whole ensemble
    scale: Scale


class Pooling(NamedTuple):
    """What the models of an ensemble predict, and how their predictions are averaged."""

    calibration: Calibration
    by_utilities: bool

    def predict(self, model: Any, X: Floats) -> Floats:
        """Return one model's utilities or pair logits."""
        return np.asarray(model.utilities(X) if self.by_utilities else model.pair_logits(X))

    def average(self, parts: Iterable[tuple[float, Floats, Scale]]) -> Floats:
        """Calibrate and average predictions. Each part is (weight, predictions, scale)."""
        calibration = self.calibration
        calibrate = calibration.scale_utilities if self.by_utilities else calibration.probabilities
        mean = np.asarray(sum(weight * calibrate(values, scale) for weight, values, scale in parts))
        return mean if self.by_utilities else calibration.logits(mean)

    def pair_logits(self, predictions: Floats, labels: Ints | None = None) -> Floats:
        """Return the logits of all pairs. Utilities can be limited to some `labels` of each row."""
        if not self.by_utilities:
            return predictions
        if labels is not None:
            predictions = np.take_along_axis(predictions, labels[:, None], axis=2)
        return utility_logits(predictions)


class StackedEnsemble(NamedTuple):
    """The predictions of the members together."""

    members: list[Member]
    pooling: Pooling
    n_labels: int
    pair_scale: Scale  # calibrates the average's pair logits
    first_scale: float  # calibrates its probabilities of being first

    def scores(self, X: Floats) -> Floats:
        """Return a higher-is-better score for each label, of shape (n_samples, n_labels)."""
        if self.pooling.by_utilities:
            return in_blocks(lambda rows: self._average(rows)[:, 0], X, self.n_labels)
        return self._map_log_odds(lambda log_odds: majority_scores(log_odds, self.n_labels), X)

    def outcomes(self, X: Floats) -> Floats:
        """Return win, tie and loss probabilities, of shape (n_samples, 3, n_pairs)."""
        if self.pooling.by_utilities:
            return davidson_outcomes(self._average(X), *self.pair_scale)
        return self.pooling.calibration.probabilities(self._average(X), self.pair_scale)

    def pairwise_probabilities(self, X: Floats) -> Floats:
        """Return P(a precedes b), of shape (n_samples, n_labels, n_labels). A tie counts half."""

        def from_log_odds(log_odds: Floats) -> Floats:
            return np.asarray(expit(pair_matrix(log_odds, self.n_labels)))

        return self._map_log_odds(from_log_odds, X)

    def first_probabilities(self, X: Floats, among: list[int]) -> Floats:
        """Return the probabilities of being first, of shape (n_samples, len(among))."""
        if self.pooling.by_utilities:
            return self._first_from_utilities(self.scores(X), among)
        return self._map_log_odds(partial(self.first_from_log_odds, among=among), X)

    def scores_and_first_probabilities(self, X: Floats, among: list[int]) -> tuple[Floats, ...]:
        """Return `scores` and `first_probabilities`, from one run of the models."""
        if self.pooling.by_utilities:
            scores = self.scores(X)
            return scores, self._first_from_utilities(scores, among)

        def from_log_odds(log_odds: Floats) -> tuple[Floats, Floats]:
            scores = majority_scores(log_odds, self.n_labels)
            return scores, self.first_from_log_odds(log_odds, among)

        return self._map_log_odds(from_log_odds, X)

    def first_from_log_odds(self, log_odds: Floats, among: list[int]) -> Floats:
        """Return `first_probabilities` from calibrated log-odds, of shape (n_samples, n_pairs)."""
        matrix = pair_matrix(log_odds, self.n_labels)[:, among][:, :, among]
        return np.asarray(softmax(self.first_scale * first_place_logits(matrix), axis=1))

    def check(self, n_features: int, n_labels: int) -> None:
        """Raise an error unless the arrays fit together."""
        for member in self.members:
            for model in member.models:
                model.check(n_features, n_labels)

    def _first_from_utilities(self, utilities: Floats, among: list[int]) -> Floats:
        return np.asarray(softmax(self.first_scale * utilities[:, among], axis=1))

    def _average(self, X: Floats) -> Floats:
        return self.pooling.average(
            (share, self.pooling.predict(model, X), member.scale)
            for member in self.members
            for model, share in zip(member.models, member.shares, strict=True)
        )

    def _map_log_odds(self, function: Callable[[Floats], ByRow], X: Floats) -> ByRow:
        """Apply `function` to the calibrated log-odds of all pairs, a block of rows at a time."""

        def apply_to_block(rows: Floats) -> ByRow:
            logits = self.pooling.pair_logits(self._average(rows))
            return function(self.pooling.calibration.log_odds(logits, self.pair_scale))

        return in_blocks(apply_to_block, X, self.n_labels**2)


@dataclass(eq=False)
class StackedWinShares(Stored):
    """A `StackedEnsemble` without ties, as a member of a `DyadEnsemble`.

    It predicts each label's win share: its mean probability of preceding another label.
    """

    members: list[Member]
    by_utilities: bool
    n_labels: int
    pair_scale: float

    def scores(self, X: Floats) -> Floats:
        """Return the win shares, of shape (n_samples, n_labels)."""
        return in_blocks(lambda rows: self.of_average(self._stack._average(rows)), X, self.n_labels)

    def of_average(self, average: Floats) -> Floats:
        """Return the win shares that an average of the members' predictions gives."""

        def of_block(block: Floats) -> Floats:
            wins = expit(self.pair_scale * self._stack.pooling.pair_logits(block))
            margins = pair_matrix(wins - 0.5, self.n_labels)
            return np.asarray(0.5 + margins.sum(axis=2) / (self.n_labels - 1))

        return in_blocks(of_block, average, self.n_labels**2)

    def check(self, n_features: int, n_labels: int) -> None:
        """Raise an error unless the arrays fit together."""
        require(self.n_labels == n_labels)
        self._stack.check(n_features, n_labels)

    @property
    def _stack(self) -> StackedEnsemble:
        pooling = Pooling(BinaryCalibration(), self.by_utilities)
        return StackedEnsemble(self.members, pooling, self.n_labels, self.pair_scale, 1.0)


def stacking_weights(errors_by_model: list[Floats]) -> tuple[Floats, Floats]:
    """Return the weights of the average with the least squared error, and each model's own error.

    `errors_by_model` has an array of held-out errors for each model, whose first axis is the rows.
    The weights are not negative, and sum to 1.
    """
    n_models = len(errors_by_model)
    n_samples = max(len(errors_by_model[0]), 1)
    errors = np.array([model_errors.ravel() for model_errors in errors_by_model])
    gram = (errors @ errors.T).astype(np.float64)
    single_errors = gram.diagonal()
    ridge = RIDGE_ROWS / n_samples * np.eye(n_models)
    least_error = max(single_errors.min(), 1e-9)  # A perfect model must not divide by zero.
    # For weights w, the squared norm of ``root @ w`` is the penalised error of the average.
    root = np.linalg.cholesky(gram / least_error + ridge).T

    # The last equation asks for a sum of 1. Least squares meets it only roughly, but that leaves
    # the ratios of the weights as they are.
    equations = np.vstack([root, np.ones(n_models)])
    weights, _ = nnls(equations, np.append(np.zeros(n_models), 1))
    weights[weights < min(MIN_WEIGHT * weights.sum(), weights.max())] = 0
    return weights / weights.sum(), single_errors


def cautious_weights(errors_by_model: list[Floats], default: Floats) -> Floats:
    """Move from `default` weights toward the `stacking_weights`, as far as the evidence goes.

    On a few dozen rows, fitted weights do worse than fixed ones. So there is no step unless they
    gain `MIN_EVIDENCE` standard errors, and it then grows as in James and Stein's estimator. Each
    array of errors has the shape (n_samples, n_labels).
    """
    fitted, _ = stacking_weights(errors_by_model)

    def row_losses(weights: Floats) -> Floats:
        return np.asarray(np.square(np.tensordot(weights, errors_by_model, 1)).sum(axis=1))

    gains = row_losses(default) - row_losses(fitted)
    threshold = MIN_EVIDENCE * gains.std() / np.sqrt(len(gains))
    if gains.mean() <= threshold:
        return default
    step = 1 - (threshold / gains.mean()) ** 2
    return np.asarray(default + step * (fitted - default))
