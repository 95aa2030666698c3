"""Compute the rank correlations of each row in one compiled pass."""

import numpy as np

from mlplr._arrays import Floats
from mlplr._jit import inlined, kernel

TAU, TAU_X, SPEARMAN, WEIGHTED_TAU, PLACE_OF_BEST = range(5)


def row_correlations(y_true: Floats, y_pred: Floats) -> Floats:
    """The five figures of every row, NaN where undefined."""
    figures = np.full((len(y_true), 5), np.nan)
    _set_figures(y_true, y_pred, np.empty((3, y_true.shape[1])), figures)
    return np.ascontiguousarray(figures.T)


@kernel
def _set_figures(y_true: Floats, y_pred: Floats, scratch: Floats, figures: Floats) -> None:
    rows, labels = y_true.shape
    truth, predicted, weight = scratch[0], scratch[1], scratch[2]
    for row in range(rows):
        observed = 0
        for label in range(labels):
            if not np.isnan(y_true[row, label]):
                truth[observed], predicted[observed] = y_true[row, label], y_pred[row, label]
                observed += 1
        if observed > 1:
            _set_top_weights(truth, predicted, observed, weight)
            _set_correlations(truth, predicted, weight, observed, figures[row])
            figures[row, PLACE_OF_BEST] = _place_of_best(truth, predicted, observed)


@inlined
def _set_top_weights(truth: Floats, predicted: Floats, labels: int, weight: Floats) -> None:
    """One over the true position. As in scipy, the prediction orders the truth's ties."""
    for a in range(labels):
        position = 1
        for b in range(labels):
            ahead = (predicted[b] < predicted[a]) | ((predicted[b] == predicted[a]) & (b < a))
            position += (truth[b] < truth[a]) | ((truth[b] == truth[a]) & ahead)
        weight[a] = 1 / position


@inlined
def _set_correlations(
    truth: Floats, predicted: Floats, weight: Floats, labels: int, figures: Floats
) -> None:
    """Each correlation is a cosine: of pairs' signs, of weighted signs, or of centred positions."""
    both = in_truth = in_prediction = tied_in_both = 0
    weighted_both = weighted_truth = weighted_prediction = 0.0
    covariance = truth_variance = prediction_variance = 0
    for a in range(labels):
        true_lead = predicted_lead = 0
        for b in range(labels):
            s = (truth[a] < truth[b]) - (truth[a] > truth[b])
            t = (predicted[a] < predicted[b]) - (predicted[a] > predicted[b])
            true_lead += s
            predicted_lead += t
            both += s * t
            in_truth += s * s
            in_prediction += t * t
            tied_in_both += (s == 0) & (t == 0) & (a != b)
            weighted_both += weight[a] * s * t
            weighted_truth += weight[a] * s * s
            weighted_prediction += weight[a] * t * t
        covariance += true_lead * predicted_lead
        truth_variance += true_lead**2
        prediction_variance += predicted_lead**2
    figures[TAU_X] = (both + tied_in_both) / (labels * (labels - 1))
    if in_truth:
        # A prediction that ties everything scores 0: skipping it would reward not answering.
        figures[TAU] = _cosine(both, in_truth, in_prediction)
        figures[SPEARMAN] = _cosine(covariance, truth_variance, prediction_variance)
        figures[WEIGHTED_TAU] = _cosine(weighted_both, weighted_truth, weighted_prediction)


@inlined
def _cosine(product: float, square: float, other_square: float) -> float:
    return product / (square * other_square) ** 0.5 if other_square else 0.0


@inlined
def _place_of_best(truth: Floats, predicted: Floats, labels: int) -> float:
    """How early a truly best label is predicted. Predicted ties count against it."""
    best = 0
    for a in range(labels):
        if truth[a] < truth[best] or (truth[a] == truth[best] and predicted[a] < predicted[best]):
            best = a
    worse = ahead = 0
    for a in range(labels):
        worse += truth[a] > truth[best]
        ahead += (truth[a] > truth[best]) & (predicted[a] <= predicted[best])
    return ahead + 1.0 if worse else np.nan
