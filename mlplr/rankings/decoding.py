"""Decode the win, tie and loss probabilities of label pairs into a ranking with ties."""

import math

import numpy as np

from mlplr._arrays import Floats, Ints, as_kernel_floats
from mlplr._jit import inlined, kernel
from mlplr.rankings.pairs import SHARPNESS, half_tie_log_odds, majority_scores
from mlplr.rankings.positions import strict_positions

# A score sums n_labels terms and is at most n_labels, so its rounding error grows as n_labels**2.
_MAX_ERROR_IN_EPSILONS = 100  # a generous bound


def outcome_scores(outcomes: Floats) -> Floats:
    """Return a higher-is-better score for each label, of shape (n_samples, n_labels).

    `outcomes` holds win, tie and loss probabilities, of shape (n_samples, 3, n_pairs).
    """
    return majority_scores(half_tie_log_odds(outcomes), _n_labels(outcomes))


def decode_with_ties(outcomes: Floats) -> Ints:
    """Return positions with ties, such as 1, 2, 2, 3, of shape (n_samples, n_labels).

    The labels are sorted by `outcome_scores`, and neighbours are tied where that raises the
    expected tau_x. Tying a pair earns the probability of a tie. Ordering it earns its margin: the
    difference between the probabilities of a win and of a loss. The margin is an absolute value.
    Otherwise a pair that the sort puts in its less likely order, as happens in a cycle, would have
    a negative margin, and be tied even where ties never occur.
    """
    positions = _positions_by_score(outcomes)
    win, tie, loss = outcomes.swapaxes(0, 1)
    margin = np.abs(win - loss)
    tie_gains = as_kernel_floats(tie - margin)
    buckets = _best_buckets(positions.argsort(axis=1), tie_gains)
    return np.take_along_axis(buckets, positions - 1, axis=1)


def _n_labels(outcomes: Floats) -> int:
    n_pairs = outcomes.shape[2]
    return math.isqrt(2 * n_pairs) + 1  # n_pairs is n_labels * (n_labels - 1) / 2.


def _positions_by_score(outcomes: Floats) -> Ints:
    """Return the strict positions that `outcome_scores` gives, of shape (n_samples, n_labels).

    Those scores are slow to compute, so they are used only where rounding could decide the order.
    """
    n_labels = _n_labels(outcomes)
    scores = _quick_scores(as_kernel_floats(outcomes), n_labels)
    max_error = _MAX_ERROR_IN_EPSILONS * np.finfo(outcomes.dtype).eps * n_labels**2
    distances = np.diff(np.sort(scores))
    is_close = ~(distances > max_error).all(axis=1)
    if is_close.any():
        scores[is_close] = outcome_scores(outcomes[is_close])
    return strict_positions(scores)


@kernel
def _quick_scores(outcomes: Floats, n_labels: int) -> Floats:
    """Return `outcome_scores` but for rounding, without logarithms or exponentials.

    Multiplying the log-odds by `SHARPNESS` is the same as raising the odds to that power.
    """
    scores = np.zeros((len(outcomes), n_labels))
    for row in range(len(outcomes)):
        pair = 0
        for a in range(n_labels):
            for b in range(a + 1, n_labels):
                win = outcomes[row, 0, pair] + outcomes[row, 1, pair] / 2
                sharp_win = win**SHARPNESS / (win**SHARPNESS + (1 - win) ** SHARPNESS)
                scores[row, a] += sharp_win
                scores[row, b] += 1 - sharp_win
                pair += 1
    return scores


@kernel
def _best_buckets(orderings: Ints, tie_gains: Floats) -> Ints:
    """Cut each ordering into the buckets (runs of tied labels) that gain most in total.

    `orderings` lists each row's labels best first. `tie_gains`, of shape (n_samples, n_pairs), is
    the gain from tying each pair. The result, shaped as `orderings`, holds each entry's bucket,
    counted from 1. The search is by dynamic programming over the prefixes of an ordering.
    """
    n_samples, n_labels = orderings.shape
    buckets = np.zeros((n_samples, n_labels), np.intp)
    for row in range(n_samples):
        bucket_gain = np.zeros(n_labels)  # [first]: the gain from tying entries `first` to `last`
        best_gain = np.zeros(n_labels + 1)  # [n]: the highest total gain of the first n entries
        bucket_start = np.arange(n_labels)  # [last]: where the best bucket that ends there starts
        for last in range(n_labels):
            best_gain[last + 1] = best_gain[last]  # A bucket of one label gains nothing.
            gain_from_last = 0.0
            for first in range(last - 1, -1, -1):
                a, b = orderings[row, first], orderings[row, last]
                gain_from_last += tie_gains[row, _pair_index(min(a, b), max(a, b), n_labels)]
                bucket_gain[first] += gain_from_last
                gain = best_gain[first] + bucket_gain[first]
                if gain > best_gain[last + 1]:
                    best_gain[last + 1] = gain
                    bucket_start[last] = first

        # Walk back to mark where each bucket starts. The cumulative sum then numbers them.
        last = n_labels - 1
        while last >= 0:
            buckets[row, bucket_start[last]] = 1
            last = bucket_start[last] - 1
        for entry in range(1, n_labels):
            buckets[row, entry] += buckets[row, entry - 1]
    return buckets


@inlined
def _pair_index(a: int, b: int, n_labels: int) -> int:
    """Return the column of the labels a < b in an array over pairs."""
    n_earlier_pairs = a * (2 * n_labels - a - 1) // 2  # those whose first label is below a
    return n_earlier_pairs + b - a - 1
