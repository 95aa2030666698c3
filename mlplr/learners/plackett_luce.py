"""Fit Plackett-Luce models by Hunter's (2004) minorisation-maximisation.

In this model each label has a strength. A ranking is drawn best first, and each draw picks one of
the remaining labels with a probability proportional to its strength.
"""

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr._jit import kernel

N_ITERATIONS = 50
# A pseudo-count of wins for each label. Without it, one that is always last has a log-strength of
# minus infinity.
PRIOR = 0.1


@kernel
def fit_strengths(places: Ints, groups: Ints) -> Floats:
    """Return the likeliest strengths for each group of rows, of shape (n_groups, n_labels).

    `places`, of shape (n_samples, n_labels), holds integer positions, and 0 if unobserved.
    `groups`, of shape (n_groups, group_size), lists the rows of `places` that each model fits.
    """
    n_labels = places.shape[1]
    fitted = np.ones((len(groups), n_labels))
    for group in range(len(groups)):
        strength = fitted[group]
        for _ in range(N_ITERATIONS):
            wins = np.full(n_labels, PRIOR)
            exposure = np.full(n_labels, PRIOR)
            for row in groups[group]:
                _add_ranking(places[row], strength, wins, exposure)
            for label in range(n_labels):
                strength[label] = wins[label] / exposure[label]
    return fitted


@kernel
def _add_ranking(places: Ints, strength: Floats, wins: Floats, exposure: Floats) -> None:
    """Add one ranking to the numerators, `wins`, and the denominators, `exposure`, of the update.

    A label's exposure is the sum, over the draws in which it takes part, of one over the total
    strength in the draw. Each label is drawn from those that do not precede it, which is Breslow's
    rule for ties.
    """
    n_labels = len(places)
    # These are indexed by place. Unobserved labels collect at 0, which takes part in no draw.
    remaining_strength = np.zeros(n_labels + 2)
    n_draws = np.zeros(n_labels + 2)
    for label in range(n_labels):
        remaining_strength[places[label]] += strength[label]
        n_draws[places[label]] += 1
    for place in range(n_labels, 0, -1):
        remaining_strength[place] += remaining_strength[place + 1]
    last_place = places.max()
    if n_draws[last_place] == 1:  # A label that is left alone at the end wins nothing.
        n_draws[last_place] = 0

    exposure_up_to = np.zeros(n_labels + 1)
    for place in range(1, last_place + 1):
        exposure_here = n_draws[place] / remaining_strength[place]
        exposure_up_to[place] = exposure_up_to[place - 1] + exposure_here
    for label in range(n_labels):
        place = places[label]
        if place > 0 and n_draws[place] > 0:
            wins[label] += 1
        exposure[label] += exposure_up_to[place]
