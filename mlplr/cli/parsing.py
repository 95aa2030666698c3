"""Turn the values of flags into lists of names, parameters and methods."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from mlplr._names import match_name, split_names
from mlplr.errors import InputError
from mlplr.metrics.registry import METRICS

if TYPE_CHECKING:
    from mlplr.experiments.method import Method


def parse_names(values: Iterable[str]) -> list[str]:
    """Return the names in the values of a repeated flag, each of which is a comma list.

    The name of a file that exists is kept whole, even if it holds commas.
    """
    names = []
    for value in values:
        # `Path.is_file` would raise an error for a list that is too long to be a file name.
        if os.path.isfile(value):  # noqa: PTH113
            names.append(value)
        else:
            names.extend(split_names(value))
    if "" in names:
        raise InputError(f"{','.join(values)!r} has an empty name: remove the stray comma")
    return names


def parse_settings(setting_flags: dict[str, Any]) -> dict[str, Any]:
    """Return the method parameters that the flags under "Method settings" give, by name."""
    from mlplr.results.method_names import read_value

    parameters = dict(setting_flags)
    assignments = parameters.pop("set", ())
    if "tune" in parameters:
        parameters["tuned"] = parameters.pop("tune")
    for assignment in assignments:
        name, equals_sign, value = assignment.partition("=")
        if not equals_sign:
            raise InputError(f"--set {assignment} has no value: write it like --set epochs=50")
        parameters[name.strip().replace("-", "_")] = read_value(value)
    return parameters


def parse_single_method(
    method_name: str, setting_flags: dict[str, Any], metric: str | None, *, has_scores: bool
) -> "Method":
    """Return the method of `train` or `explain`.

    If the target is scores, the objective defaults to regret. It does not if the flags name an
    objective, a metric that needs no scores, or a parameter that regret does not use.
    """
    from mlplr.experiments.method import parse_methods, require_objective

    parameters = parse_settings(setting_flags)
    metric_allows_regret = True
    if metric is not None:
        metric_allows_regret = METRICS[match_name(metric, METRICS, "metric")].needs_scores
    if has_scores and metric_allows_regret:
        regret_method = _method_for_regret(method_name, parameters)
        if regret_method is not None:
            return regret_method

    [method] = parse_methods([method_name], parameters)
    require_objective([method], parameters.get("objective"))
    return method


def _method_for_regret(method_name: str, parameters: dict[str, Any]) -> "Method | None":
    """Return the method with the objective regret, or None if it or its parameters forbid that."""
    from mlplr.experiments.method import has_objective, parse_methods
    from mlplr.results.method_names import split_method_name

    _, parameters_in_name = split_method_name(method_name)
    given_names = {name.casefold() for name in [*parameters, *parameters_in_name]}
    if "objective" in given_names or not has_objective(method_name):
        return None
    try:
        [method] = parse_methods([method_name], parameters | {"objective": "regret"})
    except InputError:
        # A parameter that is wrong under every objective is refused when the caller parses again.
        return None
    if given_names & method.unused_parameters:
        return None
    return method
