"""The gradients of ranking losses with respect to a row's scores.

Each takes scores (higher is better) and mean positions among the observed labels, NaN for a gap.
An unobserved label gets no gradient. Losses that sum over pairs are divided by k - 1, so that all
grow alike with the number of labels k and one weight penalty suits them all.

Pairs are met in turns: a row's observed labels stand in a ring, and in each turn every label meets
the one that is so many places on. Where there are more turns than `MAX_TURNS`, a row takes a
sample that depends on its place in the batch. So the cost is linear in k. Rows change places from
step to step, and each comes to meet the turns that a batch spans: nearly all, unless rows are few.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr._jit import inlined, kernel

Gradient: TypeAlias = Callable[[Floats, Floats], Floats]
MAX_TURNS, SAMPLED_TURNS = 16, 4


def pairwise(scores: Floats, positions: Floats) -> Floats:
    """The logistic loss of each observed pair, a tie being half a win (Burges et al. 2005)."""
    return _pair_gradient(scores, positions, False)


def top_weighted(scores: Floats, positions: Floats) -> Floats:
    """The pairwise loss, with labels at positions p and q weighing 1/p + 1/q (Vigna 2015)."""
    return _pair_gradient(scores, positions, True)


@kernel
def plackett_luce(scores: Floats, positions: Floats) -> Floats:
    """Minus the log-likelihood of drawing the labels best first (Plackett 1975).

    Each label is drawn from those that do not precede it, which is Breslow's rule for ties.
    """
    rows, labels = scores.shape
    gradient = np.zeros_like(scores)
    seen, ring = np.empty(labels, np.intp), np.empty((2, 2 * labels))
    position, strength = ring[0], ring[1]
    for row in range(rows):
        size = _set_ring(scores[row], positions[row], seen, position, strength)
        # Labels share the whole part of their mean position only if they tie.
        pool, drawn = np.zeros(size + 2), np.zeros(size + 1)
        for a in range(size):
            pool[int(position[a])] += strength[a]
            drawn[int(position[a])] += 1
        for place in range(size, 0, -1):
            pool[place] += pool[place + 1]
        for place in range(1, size + 1):
            drawn[place] = drawn[place - 1] + (drawn[place] / pool[place] if drawn[place] else 0)
        for a in range(size):
            gradient[row, seen[a]] = strength[a] * drawn[int(position[a])] - 1
    return gradient


@kernel
def squared(scores: Floats, positions: Floats) -> Floats:
    """Half the squared error against the positions, spread evenly between 2 (best) and -2.

    Scores are centred on the observed labels first: a gap says nothing of where those lie.
    """
    rows, labels = scores.shape
    gradient = np.zeros_like(scores)
    for row in range(rows):
        observed, total = 0, 0.0
        for label in range(labels):
            if not np.isnan(positions[row, label]):
                observed += 1
                total += scores[row, label]
        for label in range(labels):
            if not np.isnan(positions[row, label]):
                target = 2 - 4 * positions[row, label] / (observed + 1)
                gradient[row, label] = scores[row, label] - total / observed - target
    return gradient


LOSSES: dict[str, Gradient] = {
    "pairwise": pairwise,
    "plackett-luce": plackett_luce,
    "squared": squared,
    "top-weighted": top_weighted,
}


@kernel
def _pair_gradient(scores: Floats, positions: Floats, favour_top: bool) -> Floats:
    rows, labels = scores.shape
    gradient = np.zeros_like(scores)
    seen, ring = np.empty(labels, np.intp), np.empty((5, 2 * labels))
    position, strength, stake, error, total = ring[0], ring[1], ring[2], ring[3], ring[4]
    for row in range(rows):
        size = _set_ring(scores[row], positions[row], seen, position, strength)
        for a in range(2 * size):
            stake[a], total[a] = 1 / position[a] if favour_top else 0.5, 0
        for turn in range(_turns_taken(size)):
            shift, weight = _turn(size, turn, row)
            for a in range(size):
                b = np.uintp(a) + shift
                won = 0.5 * (position[a] < position[b]) + 0.5 * (position[a] <= position[b])
                error[a] = (strength[a] / (strength[a] + strength[b]) - won) * (stake[a] + stake[b])
            _share(error, size, shift, weight, -weight, total)
        for a in range(size):
            gradient[row, seen[a]] = (total[a] + total[a + size]) / (labels - 1)
    return gradient


@kernel
def davidson(offset: float, outputs: Floats, positions: Floats) -> Floats:
    """The log-loss of each pair's three outcomes (Davidson 1970): `pairwise`, where none is a tie.

    A label has two outputs, a score s and a readiness to tie u. The logits of a pair's outcomes
    are (s_a - s_b) / 2, offset + (u_a + u_b) / 2 and (s_b - s_a) / 2.
    """
    rows, labels = positions.shape
    gradient = np.zeros_like(outputs)
    seen, ring = np.empty(labels, np.intp), np.empty((7, 2 * labels))
    position, strength, tying = ring[0], ring[1], ring[2]
    order_error, tie_error, order_total, tie_total = ring[3], ring[4], ring[5], ring[6]
    for row in range(rows):
        size = _set_ring(outputs[row], positions[row], seen, position, strength)
        ring[5:] = 0
        for a in range(size):
            readiness = min(max(offset + outputs[row, labels + seen[a]], -30.0), 30.0)
            tying[a] = tying[a + size] = np.sqrt(strength[a]) * np.exp(readiness / 2)
        for turn in range(_turns_taken(size)):
            shift, weight = _turn(size, turn, row)
            for a in range(size):
                b = np.uintp(a) + shift
                tie, lead = tying[a] * tying[b], position[b] - position[a]
                scale = 1 / (strength[a] + tie + strength[b])
                order_error[a] = (strength[a] - strength[b]) * scale - (lead > 0) + (lead < 0)
                tie_error[a] = tie * scale - (lead == 0)
            _share(order_error, size, shift, weight, -weight, order_total)
            _share(tie_error, size, shift, weight, weight, tie_total)
        for a in range(size):
            gradient[row, seen[a]] = order_total[a] + order_total[a + size]
            gradient[row, labels + seen[a]] = tie_total[a] + tie_total[a + size]
    gradient /= 2 * (labels - 1)
    return gradient


@inlined
def _set_ring(
    scores: Floats, positions: Floats, seen: Ints, position: Floats, strength: Floats
) -> int:
    """Count and list the observed labels. Their positions and strengths go twice round the ring.

    One exponential for each label serves all its pairs. The floor keeps ratios defined.
    """
    size, best = 0, -np.inf
    for label in range(len(positions)):
        if not np.isnan(positions[label]):
            seen[size], best = label, max(best, scores[label])
            size += 1
    for a in range(size):
        position[a] = position[a + size] = positions[seen[a]]
        strength[a] = strength[a + size] = np.exp(max(scores[seen[a]] - best, -650.0))
    return size


@inlined
def _turns_taken(size: int) -> int:
    return size // 2 if size // 2 <= MAX_TURNS else SAMPLED_TURNS


@inlined
def _turn(size: int, turn: int, row: int) -> tuple[np.uintp, float]:
    """How many places on the rival stands, and how many turns this one stands for.

    An unsigned index needs no test for negative ones, which would stop vector instructions.
    """
    turns, taken = size // 2, _turns_taken(size)
    shift = 1 + (row + turn * turns // taken) % turns
    # Labels that stand opposite meet twice in their turn.
    return np.uintp(shift), turns / taken * (0.5 if 2 * shift == size else 1.0)


@inlined
def _share(
    error: Floats, size: int, shift: np.uintp, own: float, rivals: float, total: Floats
) -> None:
    """Add each pair's error to the totals of both its labels."""
    for a in range(size):
        total[a] += own * error[a]
    for a in range(size):
        total[np.uintp(a) + shift] += rivals * error[a]
