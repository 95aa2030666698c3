"""Change the scale of scores: between a user's units and the range from 0 to 1, or row by row."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr._stored import Stored

_MIN_DEVIATION = 1e-9  # Below this, the values of a row count as equal.


@dataclass(frozen=True)
class ScoreRange(Stored):
    """The worst and the best training score. The default changes nothing."""

    low: float = 0.0
    high: float = 1.0

    @classmethod
    def fit(cls, scores: Floats) -> Self:
        return cls(float(np.nanmin(scores)), float(np.nanmax(scores)))

    @property
    def span(self) -> float:
        return self.high - self.low if self.high > self.low else 1.0

    def to_unit(self, scores: Floats) -> Floats:
        # Rounding removes floating-point noise, so that a change of unit gives the same model.
        return np.asarray(((scores - self.low) / self.span).round(12))

    def from_unit(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):  # A value below 0 may pass the lowest float.
            return np.asarray(np.nan_to_num(self.low + self.span * values, nan=np.nan))

    @property
    def bounds(self) -> tuple[float, float]:
        return self.low, self.high


def with_moments_of(values: Floats, reference: Floats) -> Floats:
    """Shift and scale each row of `values` to the mean and the deviation of that of `reference`.

    `values` may have further columns, which are transformed along but do not count.
    """
    counted = values[:, : reference.shape[1]]
    deviations = np.maximum(counted.std(axis=1, keepdims=True), _MIN_DEVIATION)
    z_scores = (values - counted.mean(axis=1, keepdims=True)) / deviations
    mean = reference.mean(axis=1, keepdims=True)
    return np.asarray(mean + reference.std(axis=1, keepdims=True) * z_scores)


def in_order_of(values: Floats, keys: Floats | Ints) -> Floats:
    """Permute each row of `values`, so that sorting by them is the same as sorting by `keys`."""
    places = keys.argsort(axis=1, kind="stable").argsort(axis=1)
    return np.take_along_axis(np.sort(values, axis=1), places, axis=1)
