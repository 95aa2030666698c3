"""The gradients of ranking losses with respect to a row's scores.

Each takes scores (higher is better) and mean positions among the observed labels, NaN for a gap.
An unobserved label gets no gradient. Losses that sum over pairs are divided by k - 1, so that all
grow alike with the number of labels k and one weight penalty suits them all.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from mlplr.arrays import Floats
from mlplr.compiled import kernel

Gradient: TypeAlias = Callable[[Floats, Floats], Floats]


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
    strength = np.empty(labels)
    for row in range(rows):
        _set_strengths(scores[row], strength)
        position = positions[row]
        for drawn in range(labels):
            if np.isnan(position[drawn]):
                continue
            total = 0.0
            for rival in range(labels):
                total += strength[rival] * (position[rival] >= position[drawn])
            for rival in range(labels):
                if position[rival] >= position[drawn]:
                    gradient[row, rival] += strength[rival] / total
            gradient[row, drawn] -= 1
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
    strength = np.empty(labels)
    for row in range(rows):
        _set_strengths(scores[row], strength)
        for a in range(labels):
            total = 0.0
            for b in range(a):
                lead = positions[row, b] - positions[row, a]
                if np.isnan(lead):
                    continue
                won = 0.5 * (lead > 0) + 0.5 * (lead >= 0)
                error = (strength[a] / (strength[a] + strength[b]) - won) / (labels - 1)
                if favour_top:
                    error *= 1 / positions[row, a] + 1 / positions[row, b]
                total += error
                gradient[row, b] -= error
            gradient[row, a] += total
    return gradient


@kernel
def _set_strengths(scores: Floats, strength: Floats) -> None:
    """One exponential for each label serves all its pairs. The floor keeps ratios defined."""
    best = scores.max()
    for label in range(len(scores)):
        strength[label] = np.exp(max(scores[label] - best, -700.0))


@kernel
def davidson(offset: float, outputs: Floats, positions: Floats) -> Floats:
    """The log-loss of each pair's three outcomes (Davidson 1970): `pairwise`, where none is a tie.

    A label has two outputs, a score s and a readiness to tie u. The logits of a pair's outcomes
    are (s_a - s_b) / 2, offset + (u_a + u_b) / 2 and (s_b - s_a) / 2.
    """
    rows, labels = positions.shape
    gradient = np.zeros_like(outputs)
    strength, tying = np.empty(labels), np.empty(labels)
    for row in range(rows):
        _set_strengths(outputs[row, :labels], strength)
        for a in range(labels):
            readiness = min(max(offset + outputs[row, labels + a], -30.0), 30.0)
            tying[a] = np.sqrt(strength[a]) * np.exp(readiness / 2)
        for a in range(labels):
            for b in range(a):
                lead = positions[row, b] - positions[row, a]
                if np.isnan(lead):
                    continue
                tie = tying[a] * tying[b]
                total = strength[a] + tie + strength[b]
                order_error = (strength[a] - strength[b]) / total - np.sign(lead)
                tie_error = tie / total - (lead == 0)
                gradient[row, a] += order_error
                gradient[row, b] -= order_error
                gradient[row, labels + a] += tie_error
                gradient[row, labels + b] += tie_error
    gradient /= 2 * (labels - 1)
    return gradient
