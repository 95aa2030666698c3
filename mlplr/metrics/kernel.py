"""Compute the rank correlations of each row in one compiled pass."""

import numpy as np

from mlplr._arrays import Floats
from mlplr._jit import inlined, kernel

N_RESULTS = 5
TAU, TAU_X, SPEARMAN, WEIGHTED_TAU, PLACE_OF_BEST = range(N_RESULTS)


def row_correlations(y_true: Floats, y_pred: Floats) -> Floats:
    """Return four correlations and the best label's predicted position, of shape (5, n_samples).

    `TAU` to `PLACE_OF_BEST` index the first axis. A result is NaN where it is undefined.
    """
    n_samples, n_labels = y_true.shape
    results = np.full((n_samples, N_RESULTS), np.nan)
    workspace = np.empty((3, n_labels))
    _fill_results(y_true, y_pred, workspace, results)
    return np.ascontiguousarray(results.T)


@kernel
def _fill_results(y_true: Floats, y_pred: Floats, workspace: Floats, results: Floats) -> None:
    n_samples, n_labels = y_true.shape
    # The first `n_observed` entries of these belong to the labels that the current row observes.
    truth, predicted, weights = workspace[0], workspace[1], workspace[2]
    for row in range(n_samples):
        n_observed = 0
        for label in range(n_labels):
            if not np.isnan(y_true[row, label]):
                truth[n_observed] = y_true[row, label]
                predicted[n_observed] = y_pred[row, label]
                n_observed += 1
        if n_observed > 1:
            _fill_top_weights(truth, predicted, n_observed, weights)
            _fill_correlations(truth, predicted, weights, n_observed, results[row])
            results[row, PLACE_OF_BEST] = _place_of_best(truth, predicted, n_observed)


@inlined
def _fill_top_weights(truth: Floats, predicted: Floats, n_observed: int, weights: Floats) -> None:
    """Weigh each label by one over its true position. As in scipy, the prediction breaks ties."""
    for a in range(n_observed):
        position = 1
        for b in range(n_observed):
            # Unlike `and` and `or`, the operators & and | compile without branches.
            wins_tie = (predicted[b] < predicted[a]) | ((predicted[b] == predicted[a]) & (b < a))
            is_ahead = (truth[b] < truth[a]) | ((truth[b] == truth[a]) & wins_tie)
            position += is_ahead
        weights[a] = 1 / position


@inlined
def _fill_correlations(
    truth: Floats, predicted: Floats, weights: Floats, n_observed: int, results: Floats
) -> None:
    """Write one row's four correlations into `results`.

    The sign of the pair (a, b) is 1 if a precedes b, -1 if it follows, and 0 for a tie. Tau-b is
    the cosine between the true and the predicted signs, and weighted tau is their weighted cosine.
    Spearman's rho is the cosine between the labels' sums of signs, which are proportional to their
    centred mean positions. Each cosine needs a dot product and two squared norms.
    """
    dot = true_norm = predicted_norm = 0
    weighted_dot = weighted_true_norm = weighted_predicted_norm = 0.0
    covariance = true_variance = predicted_variance = 0
    n_tied_in_both = 0
    for a in range(n_observed):
        true_sum = predicted_sum = 0
        # Each pair is visited in both directions, and so weighs weights[a] + weights[b].
        for b in range(n_observed):
            true_sign = (truth[a] < truth[b]) - (truth[a] > truth[b])
            predicted_sign = (predicted[a] < predicted[b]) - (predicted[a] > predicted[b])
            true_sum += true_sign
            predicted_sum += predicted_sign
            dot += true_sign * predicted_sign
            true_norm += true_sign * true_sign
            predicted_norm += predicted_sign * predicted_sign
            n_tied_in_both += (true_sign == 0) & (predicted_sign == 0) & (a != b)
            weighted_dot += weights[a] * true_sign * predicted_sign
            weighted_true_norm += weights[a] * true_sign * true_sign
            weighted_predicted_norm += weights[a] * predicted_sign * predicted_sign
        covariance += true_sum * predicted_sum
        true_variance += true_sum**2
        predicted_variance += predicted_sum**2

    results[TAU_X] = (dot + n_tied_in_both) / (n_observed * (n_observed - 1))
    if true_norm:  # Otherwise the truth ties all labels, and these three are undefined.
        results[TAU] = _cosine(dot, true_norm, predicted_norm)
        results[SPEARMAN] = _cosine(covariance, true_variance, predicted_variance)
        results[WEIGHTED_TAU] = _cosine(weighted_dot, weighted_true_norm, weighted_predicted_norm)


@inlined
def _cosine(dot: float, true_norm: float, predicted_norm: float) -> float:
    """Return a cosine from a dot product and two squared norms."""
    if not predicted_norm:
        # A prediction that ties everything scores 0: skipping it would reward not answering.
        return 0.0
    # As integers, Spearman's two norms would overflow in their product from about 2,100 labels.
    squared_lengths = float(true_norm) * float(predicted_norm)
    return float(dot / squared_lengths**0.5)


@inlined
def _place_of_best(truth: Floats, predicted: Floats, n_observed: int) -> float:
    """Return the earliest predicted position of a truly best label, or NaN if all are best.

    A worse label that is predicted to tie with it counts as ahead of it.
    """
    best = 0
    for a in range(n_observed):
        if truth[a] < truth[best] or (truth[a] == truth[best] and predicted[a] < predicted[best]):
            best = a
    n_worse = n_ahead = 0
    for a in range(n_observed):
        is_worse = truth[a] > truth[best]
        n_worse += is_worse
        n_ahead += is_worse & (predicted[a] <= predicted[best])
    return n_ahead + 1.0 if n_worse else np.nan
