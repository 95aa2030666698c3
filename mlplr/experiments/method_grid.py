"""Expand an entry of a study's `methods` into a method for each point of its parameter grid.

A *method* is an estimator with its settings, and an *alias* is a short name for it in tables.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any

from mlplr.errors import InputError
from mlplr.experiments.method import Method, has_objective
from mlplr.rankers.parameters import Rule
from mlplr.results.method_names import method_name, split_method_name

MAX_GRID_POINTS = 10_000
NON_EMPTY_LIST = Rule(
    lambda value: isinstance(value, list | tuple) and len(value) > 0, "a list of one or more"
)
# The keys of a study that apply to every method, each with its name among a method's settings.
_SETTING_OF_KEY = {"drop_labels": "drop_labels", "tune": "tuned"}


def expand_method_entry(
    entry: Any, keys: Mapping[str, Any], overrides: Mapping[str, Any]
) -> list[Method]:
    """Return the methods that an entry stands for.

    An entry is a name, or a dict with a name and settings, in which each list is an axis of a
    grid. `keys` are all the keys of the study, and `overrides` those that came from flags.
    """
    settings = dict(entry) if isinstance(entry, Mapping) else {"name": entry}
    name = settings.pop("name", None)
    if not isinstance(name, str):
        raise InputError(f'each method needs a name, such as "CA", but one is {entry!r}')
    alias = settings.pop("alias", "")
    if not (isinstance(alias, str) and alias.isprintable() and "(" not in alias):
        raise InputError(f"the alias of {name} must be a line of text without (, not {alias!r}")
    settings |= _settings_from_study(name, settings, keys, overrides)

    axes = _grid_axes(name, settings)
    methods = []
    for values in product(*axes.values()):
        grid_point = dict(zip(axes, values, strict=True))
        methods.append(Method.parse(name, grid_point))
    if not alias:
        return methods
    # The settings that vary in the grid, and any `drop_labels`, are appended to the alias.
    varied = [setting for setting, values in axes.items() if len(values) > 1]
    return [_with_alias(method, alias, shown=[*varied, "drop_labels"]) for method in methods]


def _settings_from_study(
    name: str, settings: dict[str, Any], keys: Mapping[str, Any], overrides: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the settings that a method takes from its study.

    A flag wins over the method's entry, which wins over a key of the study's file.
    """
    inherited = {}
    for key, setting in _SETTING_OF_KEY.items():
        if key in overrides or (key in keys and setting not in settings):
            value = keys[key]
            inherited[setting] = list(value) if isinstance(value, tuple) else value

    if "objective" in keys and has_objective(name):
        _, settings_in_name = split_method_name(name)
        sets_objective = "objective" in settings or "objective" in settings_in_name
        # --objective overrides a method from the file, but not one that a flag named too.
        flag_overrides_file = "objective" in overrides and "methods" not in overrides
        if flag_overrides_file or not sets_objective:
            inherited["objective"] = keys["objective"]
    return inherited


def _grid_axes(name: str, settings: dict[str, Any]) -> dict[str, list[Any]]:
    """Return the list of values of each setting, or refuse an empty or a huge grid."""
    axes = {}
    for setting, value in settings.items():
        axes[setting] = value if isinstance(value, list) else [value]
        NON_EMPTY_LIST.check(f"{setting} of {name}", axes[setting])
    n_points = math.prod(len(values) for values in axes.values())
    if n_points > MAX_GRID_POINTS:
        raise InputError(
            f"the grid of {name} has {n_points:,} points, and the limit is {MAX_GRID_POINTS:,}: "
            "shorten its lists, or make them a search_space"
        )
    return axes


def _with_alias(method: Method, alias: str, shown: list[str]) -> Method:
    shown_settings = {name: value for name, value in method.settings.items() if name in shown}
    return replace(method, alias=method_name(alias, shown_settings))
