"""The gradients of ranking losses with respect to a network's outputs.

Each function takes the outputs, called utilities (higher is better), and the true positions, and
returns the gradient. All three have the shape (n_samples, n_labels). Tied labels share their mean
position. An unobserved label has NaN, and gets no gradient. A label's strength is exp(utility).
Losses that sum over pairs are divided by n_labels - 1, so that all grow alike with the number of
labels and one L2 penalty suits them all.

Pairs are visited in rounds. A row's observed labels stand in a ring, and in each round every label
is paired with the one that is a fixed number of places further on, the round's shift. Arrays over
the ring hold it twice, so that ``a + shift`` needs no modulo and the loops can be vectorised.

If a row has more than `MAX_ROUNDS` rounds, it takes a sample of them, so that the cost is linear in
the number of labels. The sample depends on the row's index in the batch, which changes from step to
step. So over the training a row takes nearly every round, unless the batches are small.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr._jit import inlined, kernel

Gradient: TypeAlias = Callable[[Floats, Floats], Floats]
MAX_ROUNDS = 16
SAMPLED_ROUNDS = 4
# This floor keeps exp() above 0, and so the ratios of strengths defined.
MIN_LOG_STRENGTH = -650.0
MAX_TIE_LOGIT = 30.0


def pairwise(utilities: Floats, positions: Floats) -> Floats:
    """Return the gradient of the logistic loss of each observed pair (Burges et al. 2005).

    A tie counts as half a win.
    """
    return _pairwise_gradient(utilities, positions, False)


def top_weighted(utilities: Floats, positions: Floats) -> Floats:
    """Return the gradient of a pairwise loss in which the top of the ranking counts most.

    The pair of labels at the positions p and q weighs 1/p + 1/q (Vigna 2015).
    """
    return _pairwise_gradient(utilities, positions, True)


@kernel
def plackett_luce(utilities: Floats, positions: Floats) -> Floats:
    """Return the gradient of minus the log-likelihood of drawing the labels best first.

    Each label is drawn with a probability proportional to its strength (Plackett 1975). It is drawn
    from the labels that do not precede it, which is Breslow's rule for ties.
    """
    n_samples, n_labels = utilities.shape
    gradient = np.zeros_like(utilities)
    observed = np.empty(n_labels, np.intp)
    ring = np.empty((2, 2 * n_labels))
    position, strength = ring[0], ring[1]
    for row in range(n_samples):
        n_observed = _fill_ring(utilities[row], positions[row], observed, position, strength)
        # These are indexed by place: the whole part of a mean position, which only ties share.
        remaining_strength = np.zeros(n_observed + 2)
        n_draws = np.zeros(n_observed + 1)
        for a in range(n_observed):
            remaining_strength[int(position[a])] += strength[a]
            n_draws[int(position[a])] += 1
        for place in range(n_observed, 0, -1):
            remaining_strength[place] += remaining_strength[place + 1]

        # The exposure sums one over the remaining strength, over all draws up to a place. It
        # overwrites the counts, which saves an allocation for each row.
        exposure = n_draws
        for place in range(1, n_observed + 1):
            exposure_here = n_draws[place] / remaining_strength[place] if n_draws[place] else 0
            exposure[place] = exposure[place - 1] + exposure_here
        for a in range(n_observed):
            gradient[row, observed[a]] = strength[a] * exposure[int(position[a])] - 1
    return gradient


@kernel
def squared(utilities: Floats, positions: Floats) -> Floats:
    """Return the gradient of half the squared error against targets between 2 (best) and -2.

    The targets are the positions, spread evenly. The utilities are first centred on the observed
    labels, since a row does not say where those lie among the unobserved ones.
    """
    n_samples, n_labels = utilities.shape
    gradient = np.zeros_like(utilities)
    for row in range(n_samples):
        n_observed = 0
        total = 0.0
        for label in range(n_labels):
            if not np.isnan(positions[row, label]):
                n_observed += 1
                total += utilities[row, label]
        for label in range(n_labels):
            if not np.isnan(positions[row, label]):
                centred = utilities[row, label] - total / n_observed
                target = 2 - 4 * positions[row, label] / (n_observed + 1)
                gradient[row, label] = centred - target
    return gradient


LOSSES: dict[str, Gradient] = {
    "pairwise": pairwise,
    "plackett-luce": plackett_luce,
    "squared": squared,
    "top-weighted": top_weighted,
}


@kernel
def _pairwise_gradient(utilities: Floats, positions: Floats, is_top_weighted: bool) -> Floats:
    n_samples, n_labels = utilities.shape
    gradient = np.zeros_like(utilities)
    observed = np.empty(n_labels, np.intp)
    ring = np.empty((5, 2 * n_labels))
    position, strength, label_weight = ring[0], ring[1], ring[2]
    error = ring[3]  # of each pair in the current round
    total = ring[4]  # of the errors of each label's pairs
    for row in range(n_samples):
        n_observed = _fill_ring(utilities[row], positions[row], observed, position, strength)
        for a in range(2 * n_observed):
            label_weight[a] = 1 / position[a] if is_top_weighted else 0.5  # A pair sums two.
            total[a] = 0

        for round_index in range(_n_rounds_taken(n_observed)):
            shift, round_weight = _shift_and_weight(n_observed, round_index, row)
            for a in range(n_observed):
                b = np.uintp(a) + shift
                # This is 1 for a win, 1/2 for a tie and 0 for a loss, without a branch.
                won = 0.5 * (position[a] < position[b]) + 0.5 * (position[a] <= position[b])
                win_probability = strength[a] / (strength[a] + strength[b])
                error[a] = (win_probability - won) * (label_weight[a] + label_weight[b])
            _add_to_both_labels(error, n_observed, shift, round_weight, -round_weight, total)

        for a in range(n_observed):
            gradient[row, observed[a]] = (total[a] + total[a + n_observed]) / (n_labels - 1)
    return gradient


@kernel
def davidson(offset: float, outputs: Floats, positions: Floats) -> Floats:
    """Return the gradient of the log-loss of each pair's win, tie or loss (Davidson 1970).

    `outputs` and the gradient have the shape (n_samples, 2 * n_labels): each label's utility u, and
    then each label's tendency to tie, t. The logits of a pair's three outcomes are (u_a - u_b) / 2,
    offset + (t_a + t_b) / 2 and (u_b - u_a) / 2. Without ties, this reduces to `pairwise`.
    """
    n_samples, n_labels = positions.shape
    gradient = np.zeros_like(outputs)
    observed = np.empty(n_labels, np.intp)
    ring = np.empty((7, 2 * n_labels))
    position, strength, tie_factor = ring[0], ring[1], ring[2]
    order_error, tie_error = ring[3], ring[4]  # of the current round's pairs
    order_total, tie_total = ring[5], ring[6]  # of each label
    for row in range(n_samples):
        n_observed = _fill_ring(outputs[row], positions[row], observed, position, strength)
        order_total[:] = 0
        tie_total[:] = 0
        # The probabilities of a win, a tie and a loss are then proportional to strength[a],
        # tie_factor[a] * tie_factor[b] and strength[b].
        for a in range(n_observed):
            tie_logit = offset + outputs[row, n_labels + observed[a]]
            tie_logit = min(max(tie_logit, -MAX_TIE_LOGIT), MAX_TIE_LOGIT)
            factor = np.sqrt(strength[a]) * np.exp(tie_logit / 2)
            tie_factor[a] = tie_factor[a + n_observed] = factor

        for round_index in range(_n_rounds_taken(n_observed)):
            shift, weight = _shift_and_weight(n_observed, round_index, row)
            for a in range(n_observed):
                b = np.uintp(a) + shift
                tie = tie_factor[a] * tie_factor[b]
                normaliser = 1 / (strength[a] + tie + strength[b])
                expected_margin = (strength[a] - strength[b]) * normaliser
                # The outcome is one-hot encoded by comparisons, which need no branch.
                places_ahead = position[b] - position[a]
                won, tied, lost = places_ahead > 0, places_ahead == 0, places_ahead < 0
                order_error[a] = expected_margin - won + lost
                tie_error[a] = tie * normaliser - tied
            _add_to_both_labels(order_error, n_observed, shift, weight, -weight, order_total)
            _add_to_both_labels(tie_error, n_observed, shift, weight, weight, tie_total)

        for a in range(n_observed):
            gradient[row, observed[a]] = order_total[a] + order_total[a + n_observed]
            gradient[row, n_labels + observed[a]] = tie_total[a] + tie_total[a + n_observed]
    gradient /= 2 * (n_labels - 1)
    return gradient


@inlined
def _fill_ring(
    utilities: Floats, positions: Floats, observed: Ints, position: Floats, strength: Floats
) -> int:
    """List one row's observed labels in `observed`, and return their number.

    `position` and `strength` receive the values of those labels, twice over. Strengths are relative
    to the highest, so that none overflows.
    """
    n_observed = 0
    max_utility = -np.inf
    for label in range(len(positions)):
        if not np.isnan(positions[label]):
            observed[n_observed] = label
            max_utility = max(max_utility, utilities[label])
            n_observed += 1
    for a in range(n_observed):
        log_strength = max(utilities[observed[a]] - max_utility, MIN_LOG_STRENGTH)
        position[a] = position[a + n_observed] = positions[observed[a]]
        strength[a] = strength[a + n_observed] = np.exp(log_strength)
    return n_observed


@inlined
def _n_rounds_taken(n_observed: int) -> int:
    n_rounds = n_observed // 2
    return n_rounds if n_rounds <= MAX_ROUNDS else SAMPLED_ROUNDS


@inlined
def _shift_and_weight(n_observed: int, round_index: int, row: int) -> tuple[np.uintp, float]:
    """Return a round's shift, and its weight: the number of rounds that it stands for.

    The shift is unsigned. A signed index needs a test for negative values, which would prevent
    vector instructions.
    """
    n_rounds = n_observed // 2
    n_taken = _n_rounds_taken(n_observed)
    # The rounds that are taken are evenly spaced, from a start that depends on the row.
    shift = 1 + (row + round_index * n_rounds // n_taken) % n_rounds
    weight = n_rounds / n_taken
    if 2 * shift == n_observed:  # Labels that stand opposite are paired twice in their round.
        weight *= 0.5
    return np.uintp(shift), weight


@inlined
def _add_to_both_labels(
    error: Floats,
    n_observed: int,
    shift: np.uintp,
    first_weight: float,
    second_weight: float,
    total: Floats,
) -> None:
    """Add each pair's error to the totals of its first and its second label, with those weights."""
    for a in range(n_observed):
        total[a] += first_weight * error[a]
    for a in range(n_observed):
        total[np.uintp(a) + shift] += second_weight * error[a]
