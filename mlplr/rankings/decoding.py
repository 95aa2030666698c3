"""From what a ranker believes to the ranking that serves its objective best."""

from typing import NamedTuple, Self

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr._jit import kernel
from mlplr.rankings.pairs import half_tie_log_odds, majority_scores, pair_matrix
from mlplr.rankings.positions import strict_positions


class Beliefs(NamedTuple):
    scores: Floats  # for each row and label; higher is better
    outcomes: Floats | None = None  # if ties are wanted, the chances of each pair's three

    @classmethod
    def of_outcomes(cls, outcomes: Floats, labels: int) -> Self:
        return cls(majority_scores(half_tie_log_odds(outcomes), labels), outcomes)


def decode(beliefs: Beliefs) -> Ints:
    """Positions by score, with those neighbours tied for which that earns the most tau_x.

    Ordering a pair earns its margin, and tying it earns the chance of a tie. The margin counts
    as if the pair went its likelier way: else one that the order has backwards, as in a cycle,
    would be tied even where ties never occur.
    """
    positions = strict_positions(beliefs.scores)
    if beliefs.outcomes is None:
        return positions
    win, tie, loss = beliefs.outcomes.swapaxes(0, 1)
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
