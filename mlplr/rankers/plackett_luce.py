"""IB-PL: a Plackett-Luce model of the nearest rows (Cheng, Dembczynski and Huellermeier 2010)."""

from typing import Any, ClassVar

import numpy as np

from mlplr.arrays import Floats, Ints
from mlplr.compiled import kernel
from mlplr.rankers.base.nearest import NearestRanker

ITERATIONS = 50
# Imagined draws for each label. Without them, one that is always last has no finite strength.
PRIOR = 0.1


class PlackettLuceRanker(NearestRanker):
    """IB-PL: the labels by their strength in a Plackett-Luce model of the nearest rankings.

    Cheng, Dembczynski and Huellermeier (2010), with Hunter's (2004) minorisation-maximisation.

    neighbors: their number. By default it is the one of 5, 10, 15 and 20 with the best
        leave-one-out tau.

    neighbors_: the number in use.
    points_, positions_: the training rows, standardised, and their rankings.
    """

    _counts = (5, 10, 15, 20)
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"neighbors": (None, 40, 80)}

    def _votes(self, distances: Floats, nearest: Ints, *, roughly: bool) -> Floats:
        places = np.nan_to_num(self.positions_).astype(np.int32)  # Ties share one, and a gap is 0.
        return np.log(strengths(places, np.ascontiguousarray(nearest)))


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
