"""Encode standardised features as the inputs of a network, in one of three ways.

- "plain" leaves them as they are.
- "squares" bounds outliers softly and adds each feature's square, so that a linear model can learn
  a curved boundary.
- "bins" adds to that a piecewise-linear encoding, for sharp local effects (Gorishniy, Rubachev and
  Babenko 2022). Each quantile interval gets a "ramp": an input that rises over it, and is flat
  elsewhere.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr._stored import Stored

ENCODINGS = ("plain", "squares", "bins")
MAX_RAMPS = 256  # over all features, which bounds the cost of a training step
MIN_ROWS_PER_RAMP = 12
SOFT_BOUND = 3  # in standard deviations: the value that an outlier approaches
MAX_MAGNITUDE = 1e30  # well within the range of float32


@dataclass(eq=False)
class Encoding(Stored):
    """A fitted encoding. Each ramp rises by 1 as its feature goes from `start` to `stop`."""

    name: str
    # These have the shape (n_ramps,).
    column: Ints  # the feature of each ramp
    start: Floats
    stop: Floats
    mean: Floats  # It is subtracted to centre the ramp.

    @classmethod
    def fit(cls, name: str, X: Floats) -> Self:
        """Place the ramps, if this encoding has any, between the quantiles of each feature."""
        n_samples, n_features = X.shape
        ramps_per_feature = min(MAX_RAMPS // max(n_features, 1), n_samples // MIN_ROWS_PER_RAMP)
        if name == "bins" and ramps_per_feature >= 2:
            levels = np.linspace(0, 1, ramps_per_feature + 1)
            edges = np.quantile(X, levels, axis=0).astype(np.float32)
        else:  # no ramps
            edges = np.empty((1, 0), np.float32)
        # An interval of no width gets no ramp.
        interval, column = np.nonzero(edges[1:] > edges[:-1])
        start = edges[interval, column]
        stop = edges[interval + 1, column]
        # A ramp's mean is about the share of the rows above the middle of its interval.
        mean = 1 - (interval + 0.5) / max(ramps_per_feature, 1)
        return cls(name, column, start, stop, mean)

    def transform(self, X: Floats) -> Floats:
        """Return float32 inputs that are centred near 0, of shape (n_samples, n_inputs)."""
        X = np.clip(X, -MAX_MAGNITUDE, MAX_MAGNITUDE).astype(np.float32)
        if self.name == "plain":
            return X
        bounded = SOFT_BOUND * X / np.hypot(SOFT_BOUND, X)
        squares = (bounded**2 - 1) / 2  # The square of a z-score averages 1.
        ramps = X[:, self.column].clip(self.start, self.stop)
        ramps -= self.start
        ramps /= self.stop - self.start
        ramps -= self.mean
        return np.ascontiguousarray(np.hstack([bounded, squares, ramps]), np.float32)
