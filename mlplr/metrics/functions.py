"""The public metrics, which measure how well predicted rankings match true ones.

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
    """Compute the mean Kendall's tau-b between true and predicted rankings.

    Each row is scored on its observed labels, and is skipped unless it orders at least two of them.
    A prediction that ties all labels scores 0.

    Parameters
    ----------
    y_true : array-like or DataFrame of shape (n_samples, n_labels)
        The true positions. 1 is best, equal numbers are ties, and NaN is an unobserved label.
    y_pred : array-like or DataFrame of shape (n_samples, n_labels)
        The predicted positions. The columns of two DataFrames are matched by name.

    Returns
    -------
    tau : float
        From -1 for the reverse order to 1 for the same order, or NaN if every row is skipped.

    References
    ----------
    .. [1] M. G. Kendall, "The treatment of ties in ranking problems", Biometrika 33(3), 1945.

    Examples
    --------
    >>> from mlplr import kendall_tau
    >>> round(kendall_tau([[1, 2, 3, 4]], [[1, 2, 4, 3]]), 2)
    0.67
    """
    return RowMetrics(y_true, y_pred).tau


def tau_x(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Compute the mean tau_x, a rank correlation that rewards a correctly predicted tie.

    A pair of labels counts 1 if both rankings order it alike or both tie it, -1 if they order it
    oppositely, and 0 if only one ties it. Each row is scored on its observed labels, and is skipped
    unless it has at least two.

    Parameters
    ----------
    y_true : array-like or DataFrame of shape (n_samples, n_labels)
        The true positions. 1 is best, equal numbers are ties, and NaN is an unobserved label.
    y_pred : array-like or DataFrame of shape (n_samples, n_labels)
        The predicted positions. The columns of two DataFrames are matched by name.

    Returns
    -------
    tau_x : float
        From -1 for the reverse order to 1 for the same ranking, or NaN if every row is skipped.

    References
    ----------
    .. [1] E. J. Emond and D. W. Mason, "A new rank correlation coefficient with application to the
       consensus ranking problem", Journal of Multi-Criteria Decision Analysis 11(1), 2002.

    Examples
    --------
    >>> from mlplr import tau_x
    >>> tau_x([[1, 2, 2]], [[1, 2, 2]])
    1.0
    >>> round(tau_x([[1, 2, 2]], [[1, 2, 3]]), 2)
    0.67
    """
    return RowMetrics(y_true, y_pred).tau_x


def spearman_rho(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Compute the mean Spearman correlation between true and predicted rankings.

    Each row is scored on its observed labels, and is skipped unless it orders at least two of them.
    A prediction that ties all labels scores 0.

    Parameters
    ----------
    y_true : array-like or DataFrame of shape (n_samples, n_labels)
        The true positions. 1 is best, equal numbers are ties, and NaN is an unobserved label.
    y_pred : array-like or DataFrame of shape (n_samples, n_labels)
        The predicted positions. The columns of two DataFrames are matched by name.

    Returns
    -------
    rho : float
        From -1 for the reverse order to 1 for the same order, or NaN if every row is skipped.

    References
    ----------
    .. [1] C. Spearman, "The proof and measurement of association between two things", American
       Journal of Psychology 15(1), 1904.

    Examples
    --------
    >>> from mlplr import spearman_rho
    >>> round(spearman_rho([[1, 2, 3, 4]], [[1, 2, 4, 3]]), 2)
    0.8
    """
    return RowMetrics(y_true, y_pred).spearman


def weighted_tau(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Compute the mean top-weighted tau, in which errors near the top cost more.

    The pair of labels at the true positions p and q weighs 1/p + 1/q. Each row is scored on its
    observed labels, and is skipped unless it orders at least two of them. A prediction that ties
    all labels scores 0.

    Parameters
    ----------
    y_true : array-like or DataFrame of shape (n_samples, n_labels)
        The true positions. 1 is best, equal numbers are ties, and NaN is an unobserved label.
    y_pred : array-like or DataFrame of shape (n_samples, n_labels)
        The predicted positions. The columns of two DataFrames are matched by name.

    Returns
    -------
    tau : float
        From -1 for the reverse order to 1 for the same order, or NaN if every row is skipped.

    References
    ----------
    .. [1] S. Vigna, "A weighted correlation index for rankings with ties", Proceedings of the 24th
       International Conference on World Wide Web, 2015.

    Examples
    --------
    >>> from mlplr import weighted_tau
    >>> round(weighted_tau([[1, 2, 3, 4]], [[2, 1, 3, 4]]), 2)
    0.52
    >>> round(weighted_tau([[1, 2, 3, 4]], [[1, 2, 4, 3]]), 2)
    0.81
    """
    return RowMetrics(y_true, y_pred).weighted_tau


def top_k_accuracy(y_true: ArrayLike, y_pred: ArrayLike, k: int = 1) -> float:
    """Compute the share of rows in which a truly best label is among the first `k` predicted.

    Any of the labels that tie for best will do. A worse label that is predicted to tie with it
    counts as ahead of it. Each row is scored on its observed labels, and is skipped unless it
    orders at least two of them.

    Parameters
    ----------
    y_true : array-like or DataFrame of shape (n_samples, n_labels)
        The true positions. 1 is best, equal numbers are ties, and NaN is an unobserved label.
    y_pred : array-like or DataFrame of shape (n_samples, n_labels)
        The predicted positions. The columns of two DataFrames are matched by name.
    k : int, default=1
        How many of the first predicted labels count.

    Returns
    -------
    accuracy : float
        From 0 to 1, or NaN if every row is skipped.

    Examples
    --------
    >>> from mlplr import top_k_accuracy
    >>> y_true = [[1, 2, 3], [1, 2, 3]]
    >>> y_pred = [[1, 3, 2], [2, 1, 3]]
    >>> top_k_accuracy(y_true, y_pred)
    0.5
    >>> top_k_accuracy(y_true, y_pred, k=2)
    1.0
    """
    return RowMetrics(y_true, y_pred).top(_check_k(k))


def reciprocal_rank(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Compute the mean reciprocal rank: one over the predicted position of the truly best label.

    Ties and unobserved labels count as in `top_k_accuracy`.

    Parameters
    ----------
    y_true : array-like or DataFrame of shape (n_samples, n_labels)
        The true positions. 1 is best, equal numbers are ties, and NaN is an unobserved label.
    y_pred : array-like or DataFrame of shape (n_samples, n_labels)
        The predicted positions. The columns of two DataFrames are matched by name.

    Returns
    -------
    reciprocal_rank : float
        Above 0 and at most 1, or NaN if no row orders two labels.

    Examples
    --------
    >>> from mlplr import reciprocal_rank
    >>> reciprocal_rank([[1, 2, 3], [1, 2, 3]], [[1, 3, 2], [2, 1, 3]])
    0.75
    """
    return RowMetrics(y_true, y_pred).reciprocal_rank


def regret(scores: ArrayLike, y_pred: ArrayLike, k: int = 1) -> float:
    """Compute the mean regret: a row's best score minus the score of the first predicted label.

    Each row is scored on its observed labels, and is skipped unless it has at least two.

    Parameters
    ----------
    scores : array-like or DataFrame of shape (n_samples, n_labels)
        The true scores. Higher is better, and NaN is an unobserved label.
    y_pred : array-like or DataFrame of shape (n_samples, n_labels)
        The predicted positions, where 1 is best. Of labels that are predicted to tie, the earlier
        one is picked. The columns of two DataFrames are matched by name.
    k : int, default=1
        How many of the first predicted labels are tried. The best of them counts.

    Returns
    -------
    regret : float
        A loss in the units of `scores`, where 0 is perfect, or NaN if every row is skipped.

    Examples
    --------
    >>> from mlplr import regret
    >>> scores = [[90, 70, 80], [10, 50, 20]]
    >>> y_pred = [[3, 1, 2], [2, 1, 3]]
    >>> regret(scores, y_pred)
    10.0
    >>> regret(scores, y_pred, k=2)
    5.0
    """
    true_scores = _check_true_scores(scores)
    predicted = check_prediction(y_pred, scores, "scores")
    return mean_of_defined(row_regrets(true_scores, predicted, _check_k(k)))


def gap_closed(scores: ArrayLike, y_pred: ArrayLike, training_scores: ArrayLike) -> float:
    """Compute the share of the single best label's regret that the predictions save.

    The single best label is the one with the best mean in `training_scores`. In algorithm
    selection, its regret is the gap between the single best and the virtual best solver.

    Parameters
    ----------
    scores : array-like or DataFrame of shape (n_samples, n_labels)
        The true scores. Higher is better, and NaN is an unobserved label.
    y_pred : array-like or DataFrame of shape (n_samples, n_labels)
        The predicted positions, where 1 is best. Of labels that are predicted to tie, the earlier
        one is picked. The columns of two DataFrames are matched by name.
    training_scores : array-like or DataFrame of shape (n_training_samples, n_labels)
        The scores of the training rows, which decide the single best label.

    Returns
    -------
    gap_closed : float
        1 is perfect, 0 is no better than the single best label, and below 0 is worse. It is NaN
        if that label has no regret.

    References
    ----------
    .. [1] M. Lindauer, J. N. van Rijn and L. Kotthoff, "The algorithm selection competitions 2015
       and 2017", Artificial Intelligence 272, 2019.

    Examples
    --------
    The second label is the best in training. Its regrets are 8, 0 and 0, and ours are 0, 2 and 0.

    >>> from mlplr import gap_closed
    >>> scores = [[10, 2], [0, 2], [3, 5]]
    >>> y_pred = [[1, 2], [1, 2], [2, 1]]
    >>> round(gap_closed(scores, y_pred, training_scores=[[0, 1]]), 2)
    0.75
    """
    true_scores = _check_true_scores(scores)
    predicted = check_prediction(y_pred, scores, "scores")
    label_names = column_names(as_pandas(scores)) or column_names(as_pandas(y_pred))
    training_scores = match_columns(training_scores, label_names, "training_scores", "the labels")
    training = as_numbers(training_scores, "training_scores")
    if training.shape[1:] != true_scores.shape[1:]:
        raise InputError(
            f"training_scores has shape {training.shape}: "
            f"give it a column for each of the {true_scores.shape[1]} labels"
        )

    # The baseline is a whole ranking, since a row may not observe the single best label.
    baseline = strict_positions(mean_scores(training)[None]).astype(np.float64)
    baseline_by_row = np.broadcast_to(baseline, true_scores.shape)
    gap = mean_of_defined(row_regrets(true_scores, baseline_by_row))
    if gap == 0:
        return np.nan
    return 1 - mean_of_defined(row_regrets(true_scores, predicted)) / gap


def _check_k(k: Any) -> int:
    is_number = isinstance(k, Real) and not isinstance(k, bool)
    if not (is_number and k >= 1 and float(k).is_integer()):
        raise InputError(f"k must be a whole number from 1 up, not {k!r}")
    return int(k)


def _check_true_scores(scores: Any) -> Floats:
    """Return a metric's `scores` as floats, of shape (n_samples, n_labels).

    A scorer from `make_scorer` passes `y` in their place, which would reward the reversed ranking.
    Real scores, such as ratings from 1 to 5, can look like positions too. Such values are therefore
    refused only if a scorer is the caller.
    """
    values = as_numbers(scores, "scores")
    if values.ndim != 2:
        raise InputError(f"scores has shape {values.shape}: give it a column for each label")
    if _is_called_by_scorer() and not invalid_positions(values, values.shape[1]).any():
        raise InputError(
            "make_scorer passes the positions `y` where this metric needs scores. Leave out "
            "`scoring`, call `sklearn.set_config(enable_metadata_routing=True)` and pass "
            "`scores=`: a ranker with objective='regret' then scores minus its regret"
        )
    return values


def _is_called_by_scorer() -> bool:
    """Tell whether the nearest caller outside this module is one of scikit-learn's scorers."""
    frame = inspect.currentframe()
    while frame is not None and frame.f_globals is globals():
        frame = frame.f_back
    module = "" if frame is None else str(frame.f_globals.get("__name__"))
    return module.startswith("sklearn.metrics")
