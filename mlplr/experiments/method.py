"""A method with its settings, as a study names it: `CA(epochs=50)`, or `package.module:Class`."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Self

import numpy as np

from mlplr.errors import InputError, format_names, match_name
from mlplr.experiments.source_digest import source_digest
from mlplr.metrics.registry import OBJECTIVES
from mlplr.rankers.parameters import FLAG, Rule, between, check_parameters, search_space_of
from mlplr.rankers.registry import METHODS, load_estimator
from mlplr.rankers.tuning import TunedRanker
from mlplr.results.method_names import method_name, objective_of, split_method_name

_SHARE = Rule(lambda value: between(0, 1).allows(value) and value < 1, "from 0 to below 1")
_SPACE = Rule(
    lambda value: (
        value is None
        or (isinstance(value, dict) and all(isinstance(v, tuple) and v for v in value.values()))
    ),
    "a table of parameters, each with a list of values",
)
# Settings that every method has, and that belong to the protocol rather than to the estimator.
_PROTOCOL = {"drop_labels": (0.0, _SHARE), "tuned": (False, FLAG), "search_space": (None, _SPACE)}


@dataclass(frozen=True)
class Method:
    base: str
    settings: dict[str, Any]  # Only those that change something, so that one method has one name.
    alias: str = ""  # What tables call it, if not by that name.

    @classmethod
    def parse(cls, text: str, settings: Mapping[str, Any] | None = None) -> Self:
        """The checked method. `settings` beat those written in the text."""
        base, written = _split(text)
        defaults = _defaults(base)
        given = {
            match_name(name, defaults, f"parameter of {base}"): value
            for name, value in (written | dict(settings or {})).items()
        }
        given = {name: _like(defaults[name], value) for name, value in given.items()}
        cls(base, given)._check()
        if given.get("search_space"):
            given.setdefault("tuned", True)
        # A parameter that is set is not searched, so under tuning even its default value counts.
        searched = cls(base, given)._searched() if given.get("tuned") else {}
        given["tuned"] = any(name not in given for name in searched)
        kept = {
            name: value
            for name, value in given.items()
            if value != defaults[name] or (given["tuned"] and name in searched)
            if given["tuned"] or name != "search_space"
        }
        return cls(base, kept)

    @property
    def name(self) -> str:
        return method_name(self.base, self.settings)

    @property
    def drop_labels(self) -> float:
        return float(self.settings.get("drop_labels", 0))

    @property
    def objective(self) -> str:
        return objective_of(self.settings)

    @property
    def revision(self) -> int:
        return int(getattr(_estimator_class(self.base), "revision", 1))

    @property
    def source_digest(self) -> str:
        """Return a digest of a third-party estimator's code, or "" for one of mlplr's."""
        return source_digest(_estimator_class(self.base), self._untuned())

    @property
    def parameters(self) -> str:
        """Every parameter as JSON, defaults included. One that is tuned has the values tried."""
        searched = self._searched() if self.settings.get("tuned") else {}
        parameters = _fixed(self.base) | parameters_of(self.base) | searched | self.settings
        return json.dumps(parameters, default=repr, separators=(",", ":"))

    @property
    def unused_parameters(self) -> set[str]:
        """Return the parameters that do nothing under this method's objective or learner."""
        ranker = self._untuned()
        return ranker._unused() if hasattr(ranker, "_unused") else set()

    def estimator(self) -> Any:
        if not self.settings.get("tuned"):
            return self._untuned()
        free = {k: v for k, v in self._searched().items() if k not in self.settings}
        ranker = self._untuned()
        if self.settings.get("search_space"):  # The search starts from a value of its own.
            start = ranker.get_params()
            ranker.set_params(**{k: v[0] for k, v in free.items() if start[k] not in v})
        return TunedRanker(ranker, search_space=free)

    def _untuned(self) -> Any:
        parameters = {k: v for k, v in self.settings.items() if k not in _PROTOCOL}
        return _estimator_class(self.base)(**_fixed(self.base)).set_params(**parameters)

    def _searched(self) -> dict[str, Any]:
        space = self.settings.get("search_space") or search_space_of(self._untuned())
        if space is None:
            raise InputError(
                f"{self.base} cannot be tuned: give it a search_space, in the study or its class"
            )
        return dict(space)

    def _check(self) -> None:
        try:
            for name, (default, rule) in _PROTOCOL.items():
                rule.check(name, self.settings.get(name, default))
            check_parameters(self._untuned())
            for name, values in (self.settings.get("search_space") or {}).items():
                if match_name(name, parameters_of(self.base), "parameter") != name:
                    raise InputError(
                        f"spell {name!r} in the search space as the parameter is spelt"
                    )
                if name in self.settings or name == "objective":
                    raise InputError(f"{name} is fixed: take it out of the search space")
                for value in values:
                    check_parameters(self._untuned().set_params(**{name: value}))
        except ValueError as error:
            raise InputError(f"{self.base}: {error}") from error


def parse_methods(texts: Iterable[str], settings: Mapping[str, Any]) -> list[Method]:
    """Each setting goes to the methods that have such a parameter, and at least one must.

    A method keeps an objective that is written in its name, so that two can be compared.
    """
    known = {text: _defaults(_split(text)[0]) for text in texts}
    if settings.get("objective") in OBJECTIVES:
        for text, names in known.items():
            # An outside ranker's `objective` may mean something else.
            if not has_objective(text) or "objective" in _split(text)[1]:
                names.pop("objective", None)
        if not any("objective" in names for names in known.values()):
            settings = {name: value for name, value in settings.items() if name != "objective"}
    everything = {name: None for names in known.values() for name in names}
    settings = {
        match_name(k, everything, f"parameter of {format_names(known)}"): v
        for k, v in settings.items()
    }
    return [
        Method.parse(text, {name: value for name, value in settings.items() if name in names})
        for text, names in known.items()
    ]


def has_objective(text: str) -> bool:
    return parameters_of(_split(text)[0]).get("objective") in OBJECTIVES


def require_objective(methods: Iterable[Method], objective: str | None) -> None:
    """Refuse an objective that was asked for in vain."""
    names = [method.base for method in methods]
    if objective not in (None, "tau") and not any(map(has_objective, names)):
        able = format_names(name for name in METHODS if has_objective(name))
        raise InputError(
            f"{format_names(names)} cannot be trained for {objective}: choose from {able}"
        )


def parameters_of(base: str) -> dict[str, Any]:
    """What may be set on an estimator, with the defaults. Seeds and row order are the runner's."""
    try:
        parameters = Method(base, {})._untuned().get_params()
    except (TypeError, AttributeError) as error:
        raise InputError(
            f"{base} must be a scikit-learn estimator with a default for every parameter: {error}"
        ) from error
    taken = {"random_state", *_fixed(base)}
    if base in METHODS:
        taken |= {"shuffle", *METHODS[base].unused}
    return {name: value for name, value in parameters.items() if name not in taken}


def _fixed(base: str) -> dict[str, Any]:
    return METHODS[base].fixed if base in METHODS else {}


def _defaults(base: str) -> dict[str, Any]:
    return parameters_of(base) | {name: default for name, (default, _) in _PROTOCOL.items()}


def _split(text: str) -> tuple[str, dict[str, Any]]:
    base, settings = split_method_name(text.strip())
    if "(" in base:
        raise InputError(f"cannot read the method {text!r}: write it like CA(epochs=50,hidden=10)")
    return base if ":" in base else match_name(base, METHODS, "method"), settings


def _estimator_class(base: str) -> Any:
    if base in METHODS:
        return load_estimator(base)
    try:
        return resolve_name(base)
    except Exception as error:  # Importing runs other people's code, which may raise anything.
        raise InputError(
            f"cannot import {base} ({type(error).__name__}: {error}): "
            "write package.module:Class, and install the package"
        ) from error


def _like(default: Any, value: Any) -> Any:
    """One spelling for one value: 1.0 for 1 where a float is meant, and tuples for lists."""
    if isinstance(value, Mapping):
        return {name: _like(None, item) for name, item in value.items()}
    value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    if isinstance(default, float) and type(value) is int:
        return float(value)
    return tuple(_like(None, item) for item in value) if isinstance(value, list | tuple) else value
