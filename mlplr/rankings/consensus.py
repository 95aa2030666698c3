"""The centre of a group of rankings, some incomplete (Cheng, Huehn and Huellermeier 2009).

A Borda count gives a first centre. Each incomplete ranking is then completed so as to lie nearest
that centre, and the votes are counted again, until the centre stands still.
"""

import numpy as np

from mlplr._arrays import Floats, Ints, Mask
from mlplr._jit import kernel

# The recounts nearly always settle after one or two, but they can cycle.
MAX_RECOUNTS = 5


def orders_a_pair(y: Floats) -> Mask:
    """Which rows prefer some label to another. The rest say nothing about a consensus."""
    ordered: Mask = np.fmin.reduce(y, axis=1) < np.fmax.reduce(y, axis=1)
    return ordered


@kernel
def consensus_votes(
    positions: Floats, members: Ints, weights: Floats, bounds: Ints, recounts: int
) -> Floats:
    """Each group's mean Borda votes, k for the first of k labels down to 1 for the last.

    `positions` are mean positions. Group g holds the rows `members[bounds[g]:bounds[g + 1]]`, and
    `weights` runs beside `members`.
    """
    votes = np.empty((len(bounds) - 1, positions.shape[1]))
    for group in range(len(votes)):
        span = slice(bounds[group], bounds[group + 1])
        centre: Ints = np.empty(0, np.intp)
        for _ in range(recounts + 1):
            had_gaps = _count(positions, members[span], weights[span], centre, votes[group])
            previous, centre = centre, _best_first(votes[group])
            if not had_gaps or np.array_equal(previous, centre):
                break
    return votes


@kernel
def _count(positions: Floats, rows: Ints, weights: Floats, centre: Ints, votes: Floats) -> bool:
    """Set `votes`, completing the rows if there is a `centre`. Says whether any row had gaps."""
    labels = len(votes)
    votes[:] = 0
    total, had_gaps = 0.0, False
    for index, row in enumerate(rows):
        ranking, observed = positions[row], 0
        for position in ranking:
            observed += position > 0
        weight = weights[index] * observed / labels
        total += weight
        had_gaps |= observed < labels
        if observed < labels and len(centre):
            ranking, observed = completed(ranking, centre), labels
        stretch = (labels + 1) / (observed + 1)
        for label in range(labels):
            position = ranking[label] if ranking[label] > 0 else (observed + 1) / 2
            votes[label] += weight * stretch * (observed + 1 - position)
    for label in range(labels):
        votes[label] = votes[label] / total if total > 0 else (labels + 1) / 2
    return had_gaps


@kernel
def completed(ranking: Floats, centre: Ints) -> Floats:
    """The mean positions nearest `centre`, an ordering, that agree with those of `ranking`.

    An absent label goes where it contradicts the centre least, and of equal places to the first.
    """
    # Observed labels pull an absent one below them (-1) if they precede it in the centre, and push
    # it above them (+1) if not. They are filed by whole position, so that ties stay together.
    size = np.zeros(len(ranking) + 1, np.intp)
    for position in ranking:
        if position > 0:
            size[int(position)] += 1
    pull = size.copy()
    result, inserted = ranking.copy(), 0
    for label in centre:
        if ranking[label] > 0:
            pull[int(ranking[label])] -= 2
            continue
        above = _cheapest_place(size, pull)
        for other in range(len(ranking)):
            result[other] += ranking[other] > above
        # Places never move up along the centre, so every earlier insertion lies above this one.
        inserted += 1
        result[label] = above + inserted
    return result


@kernel
def _cheapest_place(size: Ints, pull: Ints) -> int:
    """How many observed labels to leave above an absent one."""
    cost = passed = least = above = 0
    for position in range(len(size)):
        cost += pull[position]
        passed += size[position]
        if cost < least:
            least, above = cost, passed
    return above


@kernel
def _best_first(votes: Floats) -> Ints:
    """A stable sort by counting, which compiles seconds faster than numba's argsort."""
    ordering = np.empty(len(votes), np.intp)
    for label in range(len(votes)):
        place = 0
        for other in range(len(votes)):
            place += votes[other] >= votes[label] if other < label else votes[other] > votes[label]
        ordering[place] = label
    return ordering
