"""Prediction intervals that are calibrated on cross-validated residuals."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mlplr._arrays import Floats
from mlplr._stored import Stored
from mlplr.rankers.residuals.updating import Posterior

COVERAGE = 0.8
NORMAL_QUANTILE = 1.2816  # the half-width of a normal's central 80%
MAX_LEVELS = 5  # The interval's shape is fitted at this many levels of the expected score,
MIN_CELLS_PER_LEVEL = 100  # if each has this many cells.
MIN_OFFSET = 1e-3  # in standard deviations, so that an interval holds its expected score
MIN_DEVIATION = 1e-9


@dataclass(eq=False)
class Intervals(Stored):
    """How far an interval reaches. Near the ends of the range of scores it is skewed."""

    levels: Floats  # (n_levels,): expected scores
    offsets: Floats  # (2, n_levels): the interval's ends at each, in standard deviations

    @classmethod
    def normal(cls) -> Self:
        return cls(np.zeros(1), np.array([[-NORMAL_QUANTILE], [NORMAL_QUANTILE]]))

    @classmethod
    def fit(cls, posterior: Posterior, scores: Floats) -> Self:
        """Take the shape from the quantiles at each level, and set the coverage by one factor."""
        is_observed = np.isfinite(scores)
        expected = posterior.mean[is_observed]
        deviations = np.maximum(posterior.deviation[is_observed], MIN_DEVIATION)
        z_scores = (scores[is_observed] - expected) / deviations

        n_levels = np.clip(len(expected) // MIN_CELLS_PER_LEVEL, 1, MAX_LEVELS)
        bins = np.array_split(expected.argsort(kind="stable"), n_levels)
        levels = np.array([np.median(expected[cells]) for cells in bins])
        tail = (1 - COVERAGE) / 2
        low, high = np.array([np.quantile(z_scores[cells], [tail, 1 - tail]) for cells in bins]).T
        shape = cls(levels, np.array([np.minimum(low, -MIN_OFFSET), np.maximum(high, MIN_OFFSET)]))

        below, above = shape._offsets_at(expected)
        factors_needed = z_scores / np.where(z_scores < 0, below, above)
        return replace(shape, offsets=shape.offsets * np.quantile(factors_needed, COVERAGE))

    def ends(self, posterior: Posterior) -> Floats:
        """Return the low and the high ends, of shape (2, n_samples, n_labels)."""
        return np.asarray(posterior.mean + self._offsets_at(posterior.mean) * posterior.deviation)

    def _offsets_at(self, expected: Floats) -> Floats:
        return np.array([np.interp(expected, self.levels, offsets) for offsets in self.offsets])
