"""The record in which training rows reach every ranker."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from mlplr._arrays import Features, Floats, Ints
from mlplr.errors import InputError
from mlplr.rankings.validation import as_numbers
from mlplr.splitting.codes import integer_codes
from mlplr.splitting.folds import Folds


class TrainingData(NamedTuple):
    """All that is known of some rows. What follows `y` is named as the keywords of `fit` are."""

    X: Features
    y: Floats
    sample_weight: Floats | None = None
    scores: Floats | None = None
    groups: Ints | None = None
    times: Ints | None = None

    @classmethod
    def checked(cls, X: Features, y: Floats, **known: ArrayLike | None) -> Self:
        """From what a user passed to `fit`. Groups and times become whole numbers."""
        given = {name: values for name, values in known.items() if values is not None}
        if unknown := given.keys() - METADATA_CHECKS:
            raise TypeError(f"fit() got an unexpected keyword argument {min(unknown)!r}")
        if {"groups", "times"} <= given.keys():
            raise InputError("validation can respect groups or times, not both: give one of them")
        return cls(
            X, y, **{name: METADATA_CHECKS[name](values, y) for name, values in given.items()}
        )

    @property
    def weights(self) -> Floats:
        return np.ones(len(self.y)) if self.sample_weight is None else self.sample_weight

    @property
    def known_scores(self) -> Floats:
        """For the objective regret, with which `fit` has made sure of them."""
        assert self.scores is not None
        return self.scores

    @property
    def are_independent(self) -> bool:
        return self.groups is None and self.times is None

    def inner_folds(self, most: int, seed: int) -> Folds | None:
        """Folds that respect the groups or the times, or None if there is only one of those."""
        if self.groups is not None and np.ptp(self.groups):
            return Folds.by_group(self.groups, most, seed)
        if self.times is not None and np.ptp(self.times):
            return Folds.by_time(self.times, most)
        return None

    def take(self, rows: Ints) -> Self:
        parts: list[Any] = [None if part is None else part.take(rows, axis=0) for part in self]
        return type(self)(*parts)


def _shaped(name: str, values: Any, shape: tuple[int, ...]) -> Any:
    if np.shape(values) != shape:
        raise InputError(f"{name} must have shape {shape}, not {np.shape(values)}")
    return values


def _weights(values: Any, y: Floats) -> Floats:
    weights: Floats = _shaped("sample_weight", np.asarray(values, dtype=np.float64), (len(y),))
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise InputError("sample_weight must be finite, not negative, and not all zero")
    return weights


def _scores(values: Any, y: Floats) -> Floats:
    scores: Floats = _shaped("scores", as_numbers(values, "scores"), y.shape)
    return np.where(np.isnan(y), np.nan, scores)


METADATA_CHECKS: dict[str, Any] = {
    "sample_weight": _weights,
    "scores": _scores,
    "groups": lambda values, y: integer_codes("groups", values, len(y)),
    "times": lambda values, y: integer_codes("times", values, len(y)),
}
