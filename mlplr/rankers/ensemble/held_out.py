"""The predictions that an ensemble made on its validation folds."""

from typing import NamedTuple

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr.rankers.training_data import TrainingData
from mlplr.splitting.inner import FoldRows


class HeldOut(NamedTuple):
    """Folds of some training data, and the predictions for their test rows, fold after fold."""

    data: TrainingData
    folds: list[FoldRows]
    predictions: Floats  # (n_held_out_rows, n_labels)

    @classmethod
    def empty(cls, data: TrainingData) -> "HeldOut":
        """Return what data that is too small to validate on gives."""
        return cls(data, [], np.empty((0, data.y.shape[1])))

    @property
    def rows(self) -> Ints:
        return np.concatenate([np.empty(0, np.intp), *(fold.test for fold in self.folds)])

    @property
    def truth(self) -> TrainingData:
        return self.data.take(self.rows)
