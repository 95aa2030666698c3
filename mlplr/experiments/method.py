"""`Method`: an estimator with its settings, as a study names it, such as `CA(epochs=50)`.

A method's *base* is the part before the brackets: a name in mlplr's registry, or a third-party
estimator as `package.module:Class`. Its *settings* are the estimator's parameters, and three that
every method has: `drop_labels` (the probability of hiding a training label), `tuned` (whether to
search for hyperparameters) and `search_space` (the values to try).
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from pkgutil import resolve_name
from typing import Any, Self

import numpy as np

from mlplr._names import format_names, match_name
from mlplr.datasets import Dataset
from mlplr.errors import InputError
from mlplr.experiments.source_digest import source_digest
from mlplr.experiments.split import Split
from mlplr.metrics.registry import OBJECTIVES
from mlplr.rankers.base import LabelRanker
from mlplr.rankers.parameters import FLAG, Rule, check_parameters, number, search_space_of
from mlplr.rankers.registry import METHODS, load_estimator
from mlplr.rankers.training_data import TrainingData
from mlplr.rankers.tuning import TunedRanker
from mlplr.results.method_names import is_third_party, method_name, objective_of, split_method_name


def _is_drop_rate(value: Any) -> bool:
    return number(0, 1).allows(value) and value < 1


def _is_search_space(space: Any) -> bool:
    if space is None:
        return True
    if not isinstance(space, dict):
        return False
    return all(isinstance(values, tuple) and len(values) > 0 for values in space.values())


# The settings that every method has. The study acts on these, and the estimator does not get them.
_COMMON_DEFAULTS = {"drop_labels": 0.0, "tuned": False, "search_space": None}
_COMMON_RULES = {
    "drop_labels": Rule(_is_drop_rate, "from 0 to below 1"),
    "tuned": FLAG,
    "search_space": Rule(_is_search_space, "a table of parameters, each with a list of values"),
}


@dataclass(frozen=True)
class Method:
    """An estimator and its settings. `Method.parse` makes one from its name.

    Attributes
    ----------
    base : str
        The estimator, such as "CA" or "package.module:Class".
    settings : dict
        Only the settings that change something, so that a method has exactly one name.
    alias : str
        What tables call the method, if not by its name.
    """

    base: str
    settings: dict[str, Any]
    alias: str = ""

    @classmethod
    def parse(cls, text: str, settings: Mapping[str, Any] | None = None) -> Self:
        """Return the checked method that a text names. `settings` override those in the text."""
        base, requested = _split_name(text)
        requested |= settings or {}
        defaults = _default_settings(base)
        given = {}
        for spelling, value in requested.items():
            name = match_name(spelling, defaults, f"parameter of {base}")
            given[name] = _normalize_value(value, defaults[name])
        cls(base, given)._check()

        if given.get("search_space"):
            given.setdefault("tuned", True)
        search_space = cls(base, given)._search_space()
        # A parameter that the user has set is not tuned, so there may be nothing left to tune.
        given["tuned"] = any(name not in given for name in search_space)
        if not given["tuned"]:
            given.pop("search_space", None)
            search_space = {}
        # Default values are left out of the name, unless setting one keeps it from being tuned.
        effective = {
            name: value
            for name, value in given.items()
            if value != defaults[name] or name in search_space
        }
        return cls(base, effective)

    @property
    def name(self) -> str:
        """Return the name under which results are stored, such as `CA(epochs=50)`."""
        return method_name(self.base, self.settings)

    @property
    def is_constant(self) -> bool:
        """Tell whether this is the baseline that ignores the features."""
        return self.base == "constant"

    @property
    def drop_labels(self) -> float:
        """Return the probability with which each training label is hidden."""
        return float(self.settings.get("drop_labels", 0))

    @property
    def objective(self) -> str:
        """Return the name of the objective that the method is trained for."""
        return objective_of(self.settings)

    @property
    def source_digest(self) -> str:
        """Return a digest of a third-party estimator's code, or "" for one of mlplr's."""
        return source_digest(_estimator_class(self.base), self._untuned_estimator())

    @property
    def parameters(self) -> str:
        """Return every parameter as JSON, defaults included. A tuned one has the values to try."""
        parameters = _fixed_parameters(self.base) | parameters_of(self.base)
        parameters |= self._search_space()
        parameters |= self.settings
        return json.dumps(parameters, default=repr, separators=(",", ":"))

    @property
    def unused_parameters(self) -> set[str]:
        """Return the parameters that do nothing under this method's objective or learner."""
        ranker = self._untuned_estimator()
        return ranker._unused_parameters() if hasattr(ranker, "_unused_parameters") else set()

    @property
    def takes_label_features(self) -> bool:
        return "label_features" in self._untuned_estimator().get_params()

    def revision_on(self, dataset: Dataset) -> int:
        """Return the estimator's revision, which increases whenever its results here change."""
        ranker = self._untuned_estimator(dataset.label_features)
        if not isinstance(ranker, LabelRanker):
            return int(getattr(ranker, "revision", 1))
        data = TrainingData(dataset.X, dataset.y, scores=dataset.scores)
        # The revision may depend on which labels are observed, so they are hidden as in training.
        any_split = Split(len(dataset.y), n_folds=2, seed=0, repeat=0)
        return int(ranker._revision_on(any_split.drop_labels(data, self.drop_labels)))

    def estimator(self, label_features: Any = None) -> Any:
        """Return a new, unfitted estimator. That of a tuned method is a `TunedRanker`.

        It gets a dataset's `label_features` if it has a parameter of that name.
        """
        ranker = self._untuned_estimator(label_features)
        if not self.settings.get("tuned"):
            return ranker
        search_space = {
            name: values
            for name, values in self._search_space().items()
            if name not in self.settings
        }
        if self.settings.get("search_space"):
            # The search starts from the ranker's parameters, which must be among the user's values.
            defaults = ranker.get_params()
            starting_values = {
                name: values[0]
                for name, values in search_space.items()
                if defaults[name] not in values
            }
            ranker.set_params(**starting_values)
        return TunedRanker(ranker, search_space=search_space)

    def _untuned_estimator(self, label_features: Any = None) -> Any:
        parameters = {
            name: value for name, value in self.settings.items() if name not in _COMMON_DEFAULTS
        }
        if label_features is not None and self.takes_label_features:
            parameters["label_features"] = label_features
        estimator_class = _estimator_class(self.base)
        return estimator_class(**_fixed_parameters(self.base)).set_params(**parameters)

    def _search_space(self) -> dict[str, Any]:
        """Return the values to try for each parameter, or {} if the method is not tuned."""
        if not self.settings.get("tuned"):
            return {}
        space = self.settings.get("search_space") or search_space_of(self._untuned_estimator())
        if space is None:
            raise InputError(
                f"{self.base} cannot be tuned: give it a search_space, in the study or its class"
            )
        return dict(space)

    def _check(self) -> None:
        """Refuse an invalid setting, with a message that names the estimator."""
        try:
            for name, rule in _COMMON_RULES.items():
                rule.check(name, self.settings.get(name, _COMMON_DEFAULTS[name]))
            check_parameters(self._untuned_estimator())
            search_space = self.settings.get("search_space") or {}
            for name, values in search_space.items():
                self._check_searched_parameter(name, values)
        except ValueError as error:
            raise InputError(f"{self.base}: {error}") from error

    def _check_searched_parameter(self, name: str, values: tuple[Any, ...]) -> None:
        if match_name(name, parameters_of(self.base), "parameter") != name:
            raise InputError(f"spell {name!r} in the search space as the parameter is spelt")
        if name in self.settings or name == "objective":
            raise InputError(f"{name} is fixed: take it out of the search space")
        for value in values:
            check_parameters(self._untuned_estimator().set_params(**{name: value}))


def parse_methods(texts: Iterable[str], settings: Mapping[str, Any]) -> list[Method]:
    """Parse several methods, and give each of them those `settings` that it has.

    A setting that no method has is refused, unless it is one of mlplr's objectives. A method keeps
    an objective that is written in its name, so that two objectives can be compared.
    """
    sets_objective = settings.get("objective") in OBJECTIVES
    accepted_by_method = {}
    for text in texts:
        base, settings_in_name = _split_name(text)
        accepted = list(_default_settings(base))
        if sets_objective and "objective" in accepted:
            # `has_objective` is false where a third party's parameter of that name means something
            # else.
            takes_objective = has_objective(text) and "objective" not in settings_in_name
            if not takes_objective:
                accepted.remove("objective")
        accepted_by_method[text] = accepted

    accepted_by_any = dict.fromkeys(chain.from_iterable(accepted_by_method.values()))
    description = f"parameter of {format_names(accepted_by_method)}"
    checked_settings = {}
    for name, value in settings.items():
        if name == "objective" and sets_objective and name not in accepted_by_any:
            continue
        checked_settings[match_name(name, accepted_by_any, description)] = value

    methods = []
    for text, accepted in accepted_by_method.items():
        applicable = {name: value for name, value in checked_settings.items() if name in accepted}
        methods.append(Method.parse(text, applicable))
    return methods


def has_objective(text: str) -> bool:
    """Tell whether a method has a parameter `objective` that takes mlplr's objectives."""
    base, _ = _split_name(text)
    return parameters_of(base).get("objective") in OBJECTIVES


def require_objective(methods: Iterable[Method], objective: str | None) -> None:
    """Refuse an objective that none of the methods can be trained for."""
    if objective in (None, "tau"):  # Tau is the default, which every method accepts.
        return
    bases = [method.base for method in methods]
    if not any(has_objective(base) for base in bases):
        alternatives = format_names(base for base in METHODS if has_objective(base))
        raise InputError(
            f"{format_names(bases)} cannot be trained for {objective}: choose from {alternatives}"
        )


def parameters_of(base: str) -> dict[str, Any]:
    """Return the parameters that a user may set on an estimator, with their defaults.

    The seed, the label features and the shuffling of the rows are not among them, since the study
    decides those.
    """
    try:
        parameters = Method(base, {})._untuned_estimator().get_params()
    except (TypeError, AttributeError) as error:
        raise InputError(
            f"{base} must be a scikit-learn estimator with a default for every parameter: {error}"
        ) from error
    reserved = {"random_state", "label_features", *_fixed_parameters(base)}
    if base in METHODS:
        reserved |= {"shuffle", *METHODS[base].unused}
    return {name: value for name, value in parameters.items() if name not in reserved}


def _fixed_parameters(base: str) -> dict[str, Any]:
    """Return the parameters that a name in the registry implies, such as `approach` for "CA"."""
    return METHODS[base].fixed if base in METHODS else {}


def _default_settings(base: str) -> dict[str, Any]:
    return parameters_of(base) | _COMMON_DEFAULTS


def _split_name(text: str) -> tuple[str, dict[str, Any]]:
    """Return a method's base, in its standard spelling, and the settings in its brackets."""
    base, settings = split_method_name(text.strip())
    if "(" in base:
        raise InputError(f"cannot read the method {text!r}: write it like CA(epochs=50,hidden=10)")
    if not is_third_party(base):
        base = match_name(base, METHODS, "method")
    return base, settings


def _estimator_class(base: str) -> Any:
    if base in METHODS:
        return load_estimator(base)
    try:
        return resolve_name(base)
    except Exception as error:  # Importing runs third-party code, which may raise anything.
        raise InputError(
            f"cannot import {base} ({type(error).__name__}: {error}): "
            "write package.module:Class, and install the package"
        ) from error


def _normalize_value(value: Any, default: Any = None) -> Any:
    """Return a value in the one form that a method's name shows.

    NumPy values become plain ones, and lists become tuples. 1 becomes 1.0 for a float parameter.
    """
    if isinstance(value, Mapping):
        return {name: _normalize_value(item) for name, item in value.items()}
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return tuple(_normalize_value(item) for item in value)
    if isinstance(default, float) and type(value) is int:
        return float(value)
    return value
