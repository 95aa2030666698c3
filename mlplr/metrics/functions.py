"""How well predicted rankings match true ones.

Every metric looks only at the labels that a row's true ranking observes, and is averaged over
rows. A row where it is undefined is skipped; with no row left, the result is NaN.
"""

import inspect
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlplr._arrays import Floats
from mlplr.errors import InputError
from mlplr.io.frames import as_pandas, column_names, match_columns
from mlplr.metrics.per_row import RowMetrics, check_prediction, mean_of_defined, row_regrets
from mlplr.rankings.aggregation import mean_scores
from mlplr.rankings.positions import strict_positions
from mlplr.rankings.validation import as_numbers, invalid_positions


def kendall_tau(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Mean Kendall tau-b: 1 for the same order, -1 for its reverse.

    y_true, y_pred: positions, with a row for each ranking and a column for each label. 1 is best,
        equal numbers are ties, and NaN in y_true is not observed. Two DataFrames are matched by
        their labels' names.
    """
    return RowMetrics(y_true, y_pred).tau


def tau_x(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Mean tau_x (Emond and Mason 2002), for which a tie in both rankings is an agreement.

    y_true, y_pred: the true and the predicted positions, as for `kendall_tau`.
    """
    return RowMetrics(y_true, y_pred).tau_x


def spearman_rho(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Mean Spearman correlation.

    y_true, y_pred: the true and the predicted positions, as for `kendall_tau`.
    """
    return RowMetrics(y_true, y_pred).spearman


def weighted_tau(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Mean top-weighted tau (Vigna 2015): a pair weighs 1/p + 1/q at true positions p and q.

    y_true, y_pred: the true and the predicted positions, as for `kendall_tau`.
    """
    return RowMetrics(y_true, y_pred).weighted_tau


def top_k_accuracy(y_true: ArrayLike, y_pred: ArrayLike, k: int = 1) -> float:
    """The share of rows in which a truly best label is among the first predicted.

    y_true, y_pred: the true and the predicted positions, as for `kendall_tau`.
    k: how many of the first labels count.
    """
    return RowMetrics(y_true, y_pred).top(_check_k(k))


def reciprocal_rank(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """The mean of one over the place at which a truly best label is first predicted.

    y_true, y_pred: the true and the predicted positions, as for `kendall_tau`.
    """
    return RowMetrics(y_true, y_pred).reciprocal_rank


def regret(scores: ArrayLike, y_pred: ArrayLike, k: int = 1) -> float:
    """Mean loss from taking the top prediction in place of the best label, in the scores' units.

    scores: what each label scored in each row. Higher is better, and NaN is not observed.
    y_pred: the predicted positions.
    k: so many of the first labels are tried, and the best of them counts.
    """
    gains = _check_true_scores(scores)
    predicted = check_prediction(y_pred, scores, "scores")
    return mean_of_defined(row_regrets(gains, predicted, _check_k(k)))


def gap_closed(scores: ArrayLike, y_pred: ArrayLike, training_scores: ArrayLike) -> float:
    """The share of the single best label's regret that the predictions save: 1 is perfect.

    scores, y_pred: the true scores and the predicted positions, as for `regret`.
    training_scores: the scores of other rows, whose best mean names the single best label.
    """
    gains = _check_true_scores(scores)
    predicted = check_prediction(y_pred, scores, "scores")
    labels = column_names(as_pandas(scores)) or column_names(as_pandas(y_pred))
    training_scores = match_columns(training_scores, labels, "training_scores", "the labels")
    training = as_numbers(training_scores, "training_scores")
    if training.shape[1:] != gains.shape[1:]:
        raise InputError(
            f"training_scores has shape {training.shape}: "
            f"give it a column for each of the {gains.shape[1]} labels"
        )
    single_best = strict_positions(mean_scores(training)[None]).astype(np.float64)
    gap = mean_of_defined(row_regrets(gains, np.broadcast_to(single_best, gains.shape)))
    return 1 - mean_of_defined(row_regrets(gains, predicted)) / gap if gap else np.nan


def _check_k(k: Any) -> int:
    is_number = isinstance(k, Real) and not isinstance(k, bool)
    if not (is_number and k >= 1 and float(k).is_integer()):
        raise InputError(f"k must be a whole number from 1 up, not {k!r}")
    return int(k)


def _check_true_scores(scores: Any) -> Floats:
    """Return a metric's `scores` as floats, of shape (n_samples, n_labels).

    A scorer from `make_scorer` passes `y` in their place, which would reward the reversed ranking.
    Points from 1 to k look the same and are valid scores, so only the caller tells the two apart.
    """
    gains = as_numbers(scores, "scores")
    if gains.ndim != 2:
        raise InputError(f"scores has shape {gains.shape}: give it a column for each label")
    if _is_called_by_scorer() and not invalid_positions(gains, gains.shape[1]).any():
        raise InputError(
            "make_scorer passes the positions `y` where this metric needs scores. Leave out "
            "`scoring`, call `sklearn.set_config(enable_metadata_routing=True)` and pass "
            "`scores=`: a ranker with objective='regret' then scores minus its regret"
        )
    return gains


def _is_called_by_scorer() -> bool:
    """Tell whether the nearest caller outside this module is one of scikit-learn's scorers."""
    frame = inspect.currentframe()
    while frame is not None and frame.f_globals is globals():
        frame = frame.f_back
    module = "" if frame is None else str(frame.f_globals.get("__name__"))
    return module.startswith("sklearn.metrics")
