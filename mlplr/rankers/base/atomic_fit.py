"""What `LabelRanker` adds to each subclass, so that every override of training is safe and used.

Both additions are made when the class is defined, because only then can they surround the
subclass's own code.
"""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any
from weakref import WeakSet

import numpy as np

from mlplr._arrays import Floats
from mlplr.errors import InputError
from mlplr.rankers.base.training_data import TrainingData

# The methods that are wrapped already, so that inheriting one does not wrap it again.
_GUARDED: WeakSet[Callable[..., Any]] = WeakSet()


def all_or_nothing(fit: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a `fit`, so that it starts from an unfitted ranker and leaves one if it fails."""
    if fit in _GUARDED:
        return fit

    @wraps(fit)
    def guarded(self: Any, *args: Any, **kwargs: Any) -> Any:
        if "_is_fitting" in vars(self):  # An override has called `super().fit`.
            return fit(self, *args, **kwargs)
        _clear_fitted_attributes(self)
        try:
            self._is_fitting = True
            return fit(self, *args, **kwargs)
        except BaseException:  # Ctrl-C counts too.
            _clear_fitted_attributes(self)
            raise
        finally:
            vars(self).pop("_is_fitting", None)

    _GUARDED.add(guarded)
    return guarded


def _clear_fitted_attributes(ranker: Any) -> None:
    fitted = [name for name in vars(ranker) if name.endswith("_") and not name.startswith("__")]
    if not fitted:
        return
    parameters = signature(type(ranker)).parameters  # One may be called `lambda_`.
    for name in fitted:
        if name not in parameters:
            delattr(ranker, name)


def add_missing_hook(cls: Any) -> None:
    """Give a class that writes only one of `_fit` and `_fit_rows` the other, which calls it.

    A subclass may then override either, and reach its parent's training through `super()`.
    """
    for owner in cls.__mro__:
        has_fit = "_fit" in vars(owner)
        has_fit_rows = "_fit_rows" in vars(owner)
        if has_fit or has_fit_rows:
            break
    if not has_fit_rows:
        cls._fit_rows = _calling_fit(owner)
    if not has_fit:
        cls._fit = _calling_fit_rows(owner)


def _calling_fit(owner: Any) -> Callable[[Any, TrainingData], None]:
    def _fit_rows(self: Any, rows: TrainingData) -> None:
        # `_fit` takes only X and y, so the rest waits here for a call of `super()._fit`.
        self._training_rows = rows
        try:
            owner._fit(self, rows.X, rows.y)
        finally:
            vars(self).pop("_training_rows", None)

    return _fit_rows


def _calling_fit_rows(owner: Any) -> Callable[[Any, Floats, Floats], None]:
    def _fit(self: Any, X: Floats, y: Floats) -> None:
        owner._fit_rows(self, _with_metadata(self, X, y))

    return _fit


def _with_metadata(ranker: Any, X: Floats, y: Floats) -> TrainingData:
    """Add the weights, scores, groups and times of this fit, if they still belong to the rows."""
    rows: TrainingData = vars(ranker).get("_training_rows", TrainingData(X, y))
    needs_scores = ranker.objective == "regret"
    same_y = np.array_equal(y, rows.y, equal_nan=True)
    if same_y or (X is rows.X and not needs_scores):
        return rows._replace(X=X, y=y)
    if needs_scores or rows.sample_weight is not None or not rows.are_independent:
        raise InputError(
            f"{type(ranker).__name__}._fit passes other rows to `super()._fit`, so the scores, "
            "weights, groups or times no longer match them: override `_fit_rows(rows)` instead"
        )
    return TrainingData(X, y)
