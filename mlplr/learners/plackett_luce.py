"""Fit Plackett-Luce models by Hunter's (2004) minorisation-maximisation."""

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr._jit import kernel

ITERATIONS = 50
# Imagined draws for each label. Without them, one that is always last has no finite strength.
PRIOR = 0.1


@kernel
def strengths(places: Ints, groups: Ints) -> Floats:
    """For each group of rows, the likeliest strengths. Tied labels follow Breslow's rule."""
    labels = places.shape[1]
    fitted = np.ones((len(groups), labels))
    for group in range(len(groups)):
        strength = fitted[group]
        for _ in range(ITERATIONS):
            draws, exposure = np.full(labels, PRIOR), np.full(labels, PRIOR)
            for row in groups[group]:
                _expose(places[row], strength, draws, exposure)
            for label in range(labels):
                strength[label] = draws[label] / exposure[label]
    return fitted


@kernel
def _expose(places: Ints, strength: Floats, draws: Floats, exposure: Floats) -> None:
    """Each label is drawn from those that do not precede it, all of which gain exposure."""
    labels = len(places)
    pool, drawn = np.zeros(labels + 2), np.zeros(labels + 2)
    for label in range(labels):
        pool[places[label]] += strength[label]
        drawn[places[label]] += 1
    for place in range(labels, 0, -1):
        pool[place] += pool[place + 1]
    # The last label, if it is alone there, is no choice.
    last = places.max()
    drawn[last] *= drawn[last] > 1
    gained = np.zeros(labels + 1)
    for place in range(1, last + 1):
        gained[place] = gained[place - 1] + drawn[place] / pool[place]
    for label in range(labels):
        draws[label] += places[label] > 0 and drawn[places[label]] > 0
        exposure[label] += gained[places[label]]
