"""Make a fit all or nothing, so that no ranker is ever left half fitted."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any
from weakref import WeakSet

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
        if not getattr(self, "warm_start", False):  # A warm start continues the last fit.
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
    parameters = signature(type(ranker)).parameters  # A parameter may end in _, as `lambda_` does.
    for name in fitted:
        if name not in parameters:
            delattr(ranker, name)
