"""IB-PL: a Plackett-Luce model of the nearest rows (Cheng, Dembczynski and Huellermeier 2010)."""

from typing import Any, ClassVar

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr.learners.plackett_luce import strengths
from mlplr.rankers.base.instance_based import NearestRanker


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
