"""IBLR: instance-based label ranking (Cheng, Huehn and Huellermeier 2009)."""

from typing import Any, ClassVar

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr.learners.neighbors import GRID
from mlplr.rankers.base.instance_based import NearestRanker
from mlplr.rankings.consensus import MAX_RECOUNTS, consensus_votes

# The farthest neighbour has no weight, so 2 neighbours are the same as 1.
CANDIDATES = (1, 3, 5, 7, 10, 14, 20, 28, 40, 56, 80, 112, 160, 224, 320)


class NeighborsRanker(NearestRanker):
    """IBLR: the weighted consensus of the nearest rows (Cheng, Huehn and Huellermeier 2009).

    neighbors: their number. By default it is the one with the best leave-one-out tau.

    neighbors_: the number in use.
    points_, positions_: the training rows, standardised, and their rankings.
    """

    _counts = CANDIDATES
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"neighbors": (None, 5, 20, 80)}

    def _votes(self, distances: Floats, nearest: Ints, *, roughly: bool) -> Floats:
        recounts = 0 if roughly else MAX_RECOUNTS
        bounds = np.arange(len(nearest) + 1) * nearest.shape[1]
        weights = _weights(distances).ravel()
        return consensus_votes(self.positions_, nearest.ravel(), weights, bounds, recounts)


def _weights(distances: Floats) -> Floats:
    """From 1 for the nearest down to 0 for the farthest. All 1 if only the grid parts them."""
    near, far = distances[:, :1], distances[:, -1:]
    weights = np.ones(distances.shape)
    np.divide(far - distances, far - near, out=weights, where=far - near > 4 * GRID)
    return weights
