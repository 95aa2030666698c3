"""The inputs that a network sees in place of the standardised attributes.

`plain` leaves them alone. `squares` reins in outliers and adds each attribute's square, from
which a boundary between two bell-shaped groups is one linear step away. `bins` adds to that a
ramp over each quantile interval (Gorishniy, Rubachev and Babenko 2022), for sharp local effects.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr._stored import Stored

ENCODINGS = ("plain", "squares", "bins")
MAX_RAMPS = 256  # in all, which bounds the cost of a step
ROWS_PER_RAMP = 12
REACH = 3  # deviations: the bound that an outlier approaches


@dataclass(eq=False)
class Encoding(Stored):
    """A fitted encoding. Each ramp rises by 1 as its column goes from `start` to `stop`."""

    name: str
    column: Ints
    start: Floats
    stop: Floats
    mean: Floats  # of each ramp, which is subtracted to centre it

    @classmethod
    def fit(cls, name: str, X: Floats) -> Self:
        """Place the ramps, if this encoding has any, between the quantiles of each feature."""
        ramps_per_feature = min(MAX_RAMPS // max(X.shape[1], 1), len(X) // ROWS_PER_RAMP)
        if name == "bins" and ramps_per_feature >= 2:
            levels = np.linspace(0, 1, ramps_per_feature + 1)
            edges = np.quantile(X, levels, axis=0).astype(np.float32)
        else:
            edges = np.empty((1, 0), np.float32)
        interval, column = np.nonzero(edges[1:] > edges[:-1])
        mean = 1 - (interval + 0.5) / max(ramps_per_feature, 1)
        return cls(name, column, edges[interval, column], edges[interval + 1, column], mean)

    def transform(self, X: Floats) -> Floats:
        """Return the inputs, each centred near 0, in single precision."""
        X = np.clip(X, -1e30, 1e30).astype(np.float32)
        if self.name == "plain":
            return X
        bounded = REACH * X / np.hypot(REACH, X)
        squares = (bounded**2 - 1) / 2
        ramps = X[:, self.column].clip(self.start, self.stop)
        ramps -= self.start
        ramps /= self.stop - self.start
        ramps -= self.mean
        return np.ascontiguousarray(np.hstack([bounded, squares, ramps]), np.float32)
