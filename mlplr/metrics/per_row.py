"""Compute every metric for each row, once, from true and predicted positions.

A row's `k` picks are the first `k` labels of its prediction, among those that the row observes. Its
regret is its best true score minus the best true score of its picks.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlplr._arrays import Floats, safe_mean
from mlplr.errors import InputError
from mlplr.io.frames import as_pandas, check_row_order, column_names, match_columns
from mlplr.metrics.kernel import row_correlations
from mlplr.metrics.registry import METRICS
from mlplr.rankings.validation import check_rankings


class RowMetrics:
    """The metrics of each row, and their means over the rows where they are defined.

    `y_true`, `y_pred` and the optional true `scores` have the shape (n_samples, n_labels).
    """

    def __init__(self, y_true: ArrayLike, y_pred: ArrayLike, scores: Floats | None = None) -> None:
        truth = check_rankings(y_true, "y_true")
        self._predicted = check_prediction(y_pred, y_true, "y_true")
        self._scores = scores
        if (np.isnan(self._predicted) & ~np.isnan(truth)).any():
            raise InputError("y_pred has NaN for a label that y_true ranks: predict every label")

        tau, tau_x, spearman, weighted_tau, place_of_best = row_correlations(truth, self._predicted)
        self.tau_by_row: Floats = tau
        self.tau_x_by_row: Floats = tau_x
        self._place_of_best = place_of_best
        self.tau = mean_of_defined(tau)
        self.tau_x = mean_of_defined(tau_x)
        self.spearman = mean_of_defined(spearman)
        self.weighted_tau = mean_of_defined(weighted_tau)
        self.reciprocal_rank = mean_of_defined(1 / place_of_best)
        self.skipped = int(np.isnan(tau).sum())

    def top(self, k: int) -> float:
        """Return the share of rows in which a truly best label is among the first `k`."""
        n_defined = np.count_nonzero(self._place_of_best > 0)  # NaN compares as False.
        n_hits = np.count_nonzero(self._place_of_best <= k)
        return float(n_hits / n_defined) if n_defined else np.nan

    def regret_by_row(self, k: int = 1) -> Floats:
        """Return the regret of the best of `k` picks, of shape (n_samples,).

        Without scores it is NaN.
        """
        if self._scores is None:
            return np.full(len(self._predicted), np.nan)
        return row_regrets(self._scores, self._predicted, k)

    def regret(self, k: int) -> float:
        """Return the mean regret of the best of `k` picks. Without scores it is NaN."""
        return mean_of_defined(self.regret_by_row(k))


def all_metrics(y_true: Floats, y_pred: ArrayLike, scores: Floats | None) -> dict[str, float]:
    """Return every metric under its name in the results file, and how many rows have no tau."""
    metrics = RowMetrics(y_true, y_pred, scores)
    values = {name: metric.per_fold(metrics) for name, metric in METRICS.items() if metric.per_fold}
    return values | {"skipped": metrics.skipped}


def picked_scores(scores: Floats, predicted: Floats, k: int = 1) -> Floats:
    """Return each row's best score among its `k` picks, of shape (n_samples,).

    Of two labels that are predicted to tie, the earlier one is tried first. An observed label that
    the prediction leaves out comes after the predicted ones.
    """
    positions = np.fmin(predicted, np.finfo(np.float64).max)  # Otherwise NaN would sort after inf.
    positions = np.where(np.isfinite(scores), positions, np.inf)
    picks = positions.argsort(axis=1, kind="stable")[:, :k]
    scores_of_picks = np.take_along_axis(scores, picks, axis=1)
    return np.asarray(np.fmax.reduce(scores_of_picks, axis=1))


def row_regrets(scores: Floats, predicted: Floats, k: int = 1) -> Floats:
    """Return each row's regret, of shape (n_samples,). It is NaN unless two labels are observed."""
    regrets = np.fmax.reduce(scores, axis=1) - picked_scores(scores, predicted, k)
    n_observed = np.isfinite(scores).sum(axis=1)
    return np.where(n_observed > 1, regrets, np.nan)


def mean_of_defined(values: Floats, weights: Floats | None = None) -> float:
    """Return the mean of the values that are not NaN, or NaN if none of them has any weight."""
    defined = ~np.isnan(values)
    if weights is None:
        return safe_mean(values[defined]) if defined.any() else np.nan
    if not weights[defined].any():
        return np.nan
    return float(np.average(values[defined], weights=weights[defined]))


def check_prediction(y_pred: Any, truth: Any, truth_name: str) -> Floats:
    """Return the predicted positions, with their labels in the order of the truth's."""
    check_row_order(**{truth_name: truth}, y_pred=y_pred)
    truth = as_pandas(truth)
    y_pred = match_columns(y_pred, column_names(truth), "y_pred", f"those of {truth_name}")
    predicted = check_rankings(y_pred, "y_pred")
    if predicted.shape != np.shape(truth):
        raise InputError(
            f"y_pred has shape {predicted.shape}, but {truth_name} has shape {np.shape(truth)}"
        )
    return predicted
