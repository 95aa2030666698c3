"""Decode the win, tie and loss probabilities of label pairs into a ranking with ties."""

import math

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr._jit import kernel
from mlplr.rankings.pairs import half_tie_log_odds, majority_scores, pair_matrix
from mlplr.rankings.positions import strict_positions


def outcome_scores(outcomes: Floats) -> Floats:
    """Return a higher-is-better score for each label, of shape (n_samples, n_labels).

    `outcomes` holds win, tie and loss probabilities, of shape (n_samples, 3, n_pairs).
    """
    n_pairs = outcomes.shape[2]
    n_labels = math.isqrt(2 * n_pairs) + 1  # n_pairs is n_labels * (n_labels - 1) / 2.
    return majority_scores(half_tie_log_odds(outcomes), n_labels)


def decode_with_ties(outcomes: Floats) -> Ints:
    """Return positions with ties, such as 1, 2, 2, 3, of shape (n_samples, n_labels).

    The labels are sorted by `outcome_scores`, and neighbours are tied where that raises the
    expected tau_x. Tying a pair earns the probability of a tie. Ordering it earns its margin: the
    difference between the probabilities of a win and of a loss. The margin is an absolute value.
    Otherwise a pair that the sort puts in its less likely order, as happens in a cycle, would have
    a negative margin, and be tied even where ties never occur.
    """
    positions = strict_positions(outcome_scores(outcomes))
    win, tie, loss = outcomes.swapaxes(0, 1)
    margin = np.abs(win - loss)
    tie_gains = pair_matrix(tie - margin, positions.shape[1])
    buckets = _best_buckets(positions.argsort(axis=1), tie_gains)
    return np.take_along_axis(buckets, positions - 1, axis=1)


@kernel
def _best_buckets(orderings: Ints, tie_gains: Floats) -> Ints:
    """Cut each ordering into the buckets (runs of tied labels) that gain most in total.

    `orderings` lists each row's labels best first. ``tie_gains[row, a, b]``, for a < b, is the gain
    from tying those two labels. The result, shaped as `orderings`, holds each entry's bucket,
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
                gain_from_last += tie_gains[row, min(a, b), max(a, b)]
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
