"""The baseline that every method should beat."""

import numpy as np

from mlplr.arrays import Floats
from mlplr.rankers.base import LabelRanker
from mlplr.rankings import borda_votes


class ConstantRanker(LabelRanker):
    """The Borda consensus of the training rows, whatever the attributes.

    votes_: each label's mean votes, from k for the first of k labels down to 1 for the last.
    """

    def _fit(self, X: Floats, y: Floats) -> None:
        self.votes_ = borda_votes(y).mean(axis=0)

    def _scores(self, X: Floats) -> Floats:
        return np.tile(self.votes_, (len(X), 1))
