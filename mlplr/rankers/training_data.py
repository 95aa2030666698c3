"""The features, rankings and metadata of the training rows, as one record."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from mlplr._arrays import Features, Floats, Ints
from mlplr.errors import InputError
from mlplr.rankings.validation import as_numbers
from mlplr.splitting.codes import integer_codes
from mlplr.splitting.inner import FoldRows, validation_folds

METADATA = ("sample_weight", "scores", "groups", "times")


class TrainingData(NamedTuple):
    """The training rows of one fit, with all that was passed to `fit` about them.

    A method of your own gets it from ``self._training_data(X, y)``: see `LabelRanker`.

    Parameters
    ----------
    X : ndarray of shape (n_samples, n_features)
        The preprocessed features.
    y : ndarray of shape (n_samples, n_labels)
        Each label's position. 1 is best, equal numbers tie, and NaN is unobserved.
    sample_weight : ndarray of shape (n_samples,) or None
        The weight of each row.
    scores : ndarray of shape (n_samples, n_labels) or None
        The higher-is-better scores behind the positions.
    groups : ndarray of shape (n_samples,) or None
        An integer for each row. Validation must keep the rows of one group together.
    times : ndarray of shape (n_samples,) or None
        An integer for each row. Validation must predict later rows from earlier ones.

    Examples
    --------
    >>> import numpy as np
    >>> from mlplr import TrainingData
    >>> y = np.array([[1, 2], [2, 1], [1, 2]])
    >>> data = TrainingData(np.eye(3), y, groups=np.array([0, 0, 1]))
    >>> data.take(np.array([1, 2])).groups
    array([0, 1])
    """

    X: Features
    y: Floats
    sample_weight: Floats | None = None
    scores: Floats | None = None
    groups: Ints | None = None
    times: Ints | None = None

    @classmethod
    def checked(cls, X: Features, y: Floats, **metadata: ArrayLike | None) -> Self:
        """Validate the metadata that a user passed to `fit`. Groups and times become integers."""
        given = {name: values for name, values in metadata.items() if values is not None}
        if {"groups", "times"} <= given.keys():
            raise InputError("validation can respect groups or times, not both: give one of them")
        checked = {name: _check_metadata(name, values, y) for name, values in given.items()}
        return cls(X, y, **checked)

    @property
    def weights(self) -> Floats:
        """The weight of each row, which is 1 if none was given."""
        return np.ones(len(self.y)) if self.sample_weight is None else self.sample_weight

    @property
    def known_scores(self) -> Floats:
        """`scores`, typed as not None. Only for an objective that has checked that they exist."""
        assert self.scores is not None
        return self.scores

    @property
    def are_independent(self) -> bool:
        """Whether validation may shuffle the rows freely."""
        return self.groups is None and self.times is None

    def take(self, rows: Ints) -> Self:
        """Return the rows with these indices."""
        parts: list[Any] = [None if part is None else part.take(rows, axis=0) for part in self]
        return type(self)(*parts)

    def validation_folds(
        self, rng: np.random.Generator, *, enough_rows: int, max_rows: int
    ) -> list[FoldRows]:
        """Return training and held-out rows that respect the groups or the times.

        No further fold follows once `enough_rows` are held out, and none holds out more than
        `max_rows`. With too few rows, groups or times to validate on, the list is empty.
        """
        return validation_folds(
            len(self.y), self.groups, self.times, rng, enough_rows=enough_rows, max_rows=max_rows
        )


def _check_metadata(name: str, values: Any, y: Floats) -> Any:
    match name:
        case "sample_weight":
            return _check_weights(values, len(y))
        case "scores":
            scores = as_numbers(values, "scores")
            _check_shape("scores", scores, y.shape)
            return np.where(np.isnan(y), np.nan, scores)
        case "groups" | "times":
            return integer_codes(name, values, len(y))
    raise TypeError(f"fit() got an unexpected keyword argument {name!r}")


def _check_weights(values: Any, n_samples: int) -> Floats:
    weights = np.asarray(values, dtype=np.float64)
    _check_shape("sample_weight", weights, (n_samples,))
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise InputError("sample_weight must be finite, not negative, and not all zero")
    return weights


def _check_shape(name: str, values: Floats, shape: tuple[int, ...]) -> None:
    if values.shape != shape:
        raise InputError(f"{name} must have shape {shape}, not {values.shape}")
