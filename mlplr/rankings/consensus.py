"""The consensus of a group of rankings, some incomplete (Cheng, Huehn and Huellermeier 2009).

A Borda count gives a first consensus. Each incomplete ranking is then completed so as to lie
nearest that consensus, and the votes are counted again, until the consensus stops changing.

Rankings here are mean positions, with NaN for an unobserved label, so `position > 0` tests whether
a label is observed. A consensus is an ordering: the indices of the labels, best first.
"""

import numpy as np

from mlplr._arrays import Floats, Ints, Mask
from mlplr._jit import kernel

# The recounts nearly always converge after one or two, but they can cycle.
MAX_RECOUNTS = 5


def orders_a_pair(y: Floats) -> Mask:
    """Tell which rows prefer some label to another. The rest say nothing about a consensus."""
    has_preference: Mask = np.fmin.reduce(y, axis=1) < np.fmax.reduce(y, axis=1)
    return has_preference


@kernel
def consensus_votes(
    positions: Floats, members: Ints, weights: Floats, bounds: Ints, recounts: int
) -> Floats:
    """Return each group's weighted mean Borda votes, of shape (n_groups, n_labels).

    `positions` has shape (n_samples, n_labels). Group g consists of the rows
    ``members[bounds[g]:bounds[g + 1]]``, and `weights` has the same length as `members`.
    The votes are counted again at most `recounts` times.
    """
    n_groups = len(bounds) - 1
    votes = np.empty((n_groups, positions.shape[1]))
    for group in range(n_groups):
        span = slice(bounds[group], bounds[group + 1])
        consensus: Ints = np.empty(0, np.intp)  # There is none before the first count.
        for _ in range(recounts + 1):
            any_incomplete = _count_votes(
                positions, members[span], weights[span], consensus, votes[group]
            )
            previous = consensus
            consensus = _best_first(votes[group])
            if not any_incomplete or np.array_equal(previous, consensus):
                break
    return votes


@kernel
def _count_votes(
    positions: Floats, rows: Ints, weights: Floats, consensus: Ints, votes: Floats
) -> bool:
    """Fill `votes` with the mean Borda votes of `rows`, and tell whether any row is incomplete.

    Unless `consensus` is empty, incomplete rows are completed first. A row's weight is multiplied
    by the share of the labels that it observes.
    """
    n_labels = len(votes)
    votes[:] = 0
    total_weight = 0.0
    any_incomplete = False
    for index, row in enumerate(rows):
        ranking = positions[row]
        n_observed = 0
        for position in ranking:
            n_observed += position > 0
        weight = weights[index] * n_observed / n_labels
        total_weight += weight
        if n_observed < n_labels:
            any_incomplete = True
            if len(consensus):
                ranking = complete_ranking(ranking, consensus)
                n_observed = n_labels

        # This is the formula of `borda_votes`.
        stretch = (n_labels + 1) / (n_observed + 1)
        for label in range(n_labels):
            position = ranking[label] if ranking[label] > 0 else (n_observed + 1) / 2
            votes[label] += weight * stretch * (n_observed + 1 - position)

    for label in range(n_labels):
        votes[label] = votes[label] / total_weight if total_weight > 0 else (n_labels + 1) / 2
    return any_incomplete


@kernel
def complete_ranking(ranking: Floats, consensus: Ints) -> Floats:
    """Return `ranking` with its unobserved labels inserted, of shape (n_labels,).

    Each goes where it contradicts `consensus` least. Of equally good places, it takes the highest.
    """
    # Observed labels are grouped by their position, rounded down, so that no tie is split.
    n_at_position = np.zeros(len(ranking) + 1, np.intp)
    for position in ranking:
        if position > 0:
            n_at_position[int(position)] += 1
    # Moving a label down past an observed one makes a discordant pair (+1) if that one comes later
    # in the consensus, and removes one (-1) if it comes earlier. At the start, all come later.
    cost_of_passing = n_at_position.copy()

    completed = ranking.copy()
    n_inserted = 0
    for label in consensus:
        if ranking[label] > 0:
            cost_of_passing[int(ranking[label])] -= 2  # from +1 to -1
            continue
        n_above = _cheapest_place(n_at_position, cost_of_passing)
        for other in range(len(ranking)):
            completed[other] += ranking[other] > n_above  # Those below move down by one.
        # `n_above` never falls from one insertion to the next, so all earlier ones lie above.
        n_inserted += 1
        completed[label] = n_above + n_inserted
    return completed


@kernel
def _cheapest_place(n_at_position: Ints, cost_of_passing: Ints) -> int:
    """Return how many observed labels to leave above an inserted one."""
    cost = lowest_cost = 0
    n_passed = n_above = 0
    for position in range(len(n_at_position)):
        cost += cost_of_passing[position]
        n_passed += n_at_position[position]
        if cost < lowest_cost:
            lowest_cost = cost
            n_above = n_passed
    return n_above


@kernel
def _best_first(votes: Floats) -> Ints:
    """Return the labels in descending order of votes, and by index where votes are equal.

    Counting the labels ahead of each one compiles seconds faster than numba's argsort.
    """
    ordering = np.empty(len(votes), np.intp)
    for label in range(len(votes)):
        n_ahead = 0
        for earlier in range(label):
            n_ahead += votes[earlier] >= votes[label]
        for later in range(label + 1, len(votes)):
            n_ahead += votes[later] > votes[label]
        ordering[n_ahead] = label
    return ordering
