"""Find parameter sweeps: sets of methods that differ only in numeric parameters.

A method's *family* is its name without the numeric parameters. `CA(epochs=9,mix=sum)` belongs to
the family `CA(mix=sum)`.
"""

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import pandas as pd

from mlplr.analysis.scores import Scores
from mlplr.results.method_names import method_name, split_method_name


@dataclass(frozen=True)
class Sweep:
    """The mean scores of one or more families, as some parameters vary.

    parameters: the names of the parameters that vary, the one with the most values first.
    points: a row for each method. The columns are `method` (its family), `mean` (its mean score)
        and one for each of `parameters`.
    datasets: those on which every point has a score. The means are over these.
    """

    parameters: list[str]
    points: pd.DataFrame
    datasets: list[str]


def find_sweeps(scores: Scores, results: pd.DataFrame) -> list[Sweep]:
    """Return the sweeps among the methods. Families that vary the same parameters share one."""
    points_by_parameters = defaultdict(list)
    for family, values in _parameter_values_by_family(results).items():
        varied = _varied_parameters(values)
        if varied:
            points_by_parameters[tuple(varied)].append(values[varied].assign(method=family))

    sweeps = []
    for parameters, points_of_families in points_by_parameters.items():
        points = pd.concat(points_of_families)
        complete_table = scores.table[points.index].dropna()
        if len(complete_table):
            points = points.assign(mean=complete_table.mean())
            sweeps.append(Sweep(list(parameters), points, list(complete_table.index)))
    return sweeps


def _varied_parameters(values: pd.DataFrame) -> list[str]:
    """Return the columns that have several values, by falling number of values and then by name."""
    n_values = values.nunique().sort_index().sort_values(ascending=False, kind="stable")
    return list(n_values.index[n_values > 1])


def _parameter_values_by_family(results: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return for each family a table of shape (n_methods, n_parameters).

    Its columns are the numeric parameters that occur in the name of any of the family's methods.
    """
    methods_by_family: dict[str, list[str]] = defaultdict(list)
    parameters_by_family: dict[str, set[str]] = defaultdict(set)
    values_by_method = {}
    first_rows = results.drop_duplicates("method")
    for method, recorded_json in first_rows[["method", "parameters"]].to_numpy():
        base_name, parameters = split_method_name(method)
        numeric = _numeric_only(parameters)
        non_numeric = {name: value for name, value in parameters.items() if name not in numeric}
        family = method_name(base_name, non_numeric)
        methods_by_family[family].append(method)
        parameters_by_family[family].update(numeric)
        # A method's name omits the defaults, so their values come from the recorded parameters.
        recorded = _numeric_only(_parse_parameters(recorded_json))
        values_by_method[method] = {"drop_labels": 0} | recorded | numeric

    values = pd.DataFrame.from_dict(values_by_method, orient="index")
    return {
        family: values.loc[methods, sorted(parameters_by_family[family])].dropna()
        for family, methods in methods_by_family.items()
    }


def _numeric_only(parameters: dict[str, Any]) -> dict[str, float]:
    # isinstance would count True and False as numbers.
    return {name: value for name, value in parameters.items() if type(value) in (int, float)}


def _parse_parameters(recorded_json: str) -> dict[str, Any]:
    try:
        return dict(json.loads(recorded_json))
    except (ValueError, TypeError):
        return {}
