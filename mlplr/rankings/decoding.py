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
    """Order the labels by `outcome_scores`, and tie neighbours where that raises expected tau_x.

    Ordering a pair earns its margin, and tying it earns the probability of a tie. The margin counts
    as if the pair went its likelier way. Otherwise a pair that the order has backwards, as in a
    cycle, would be tied even where ties never occur.
    """
    positions = strict_positions(outcome_scores(outcomes))
    win, tie, loss = outcomes.swapaxes(0, 1)
    gains = pair_matrix(tie - np.abs(win - loss), positions.shape[1])
    buckets = _buckets(positions.argsort(axis=1), gains)
    return np.take_along_axis(buckets, positions - 1, axis=1)


@kernel
def _buckets(order: Ints, gains: Floats) -> Ints:
    """The bucket of each place in each order, by dynamic programming. `gains` is read at a < b."""
    rows, labels = order.shape
    buckets = np.zeros((rows, labels), np.intp)
    for row in range(rows):
        inside = np.zeros(labels)  # the gain of one bucket from each place to `last`
        best, start = np.zeros(labels + 1), np.arange(labels)
        for last in range(labels):
            best[last + 1], added = best[last], 0.0
            for first in range(last - 1, -1, -1):
                a, b = order[row, first], order[row, last]
                added += gains[row, min(a, b), max(a, b)]
                inside[first] += added
                if best[first] + inside[first] > best[last + 1]:
                    best[last + 1], start[last] = best[first] + inside[first], first
        last = labels - 1
        while last >= 0:
            buckets[row, start[last]] = 1
            last = start[last] - 1
        for place in range(1, labels):
            buckets[row, place] += buckets[row, place - 1]
    return buckets
