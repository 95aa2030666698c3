"""Parameter sweeps: methods whose names differ only in numeric settings."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from mlplr.analysis.scores import Scores
from mlplr.results.method_names import method_name, split_method_name


@dataclass(frozen=True)
class Sweep:
    """`points` has the columns `method`, `mean` (over `datasets`) and each of `parameters`."""

    parameters: list[str]
    points: pd.DataFrame
    datasets: list[str]


def find_sweeps(scores: Scores, results: pd.DataFrame) -> list[Sweep]:
    """One sweep for each set of varied parameters, those with the most values first."""
    by_parameters = defaultdict(list)
    for family, settings in _families(results).items():
        counts = settings.nunique().sort_index().sort_values(ascending=False, kind="stable")
        if varied := tuple(counts.index[counts > 1]):
            by_parameters[varied].append(settings[list(varied)].assign(method=family))
    sweeps = []
    for varied, members in by_parameters.items():
        points = pd.concat(members)
        if len(table := scores.table[points.index].dropna()):
            sweeps.append(Sweep(list(varied), points.assign(mean=table.mean()), list(table.index)))
    return sweeps


def _families(results: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The numeric settings of each method, grouped by what is left of its name without them."""
    named: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
    recorded = {}
    for method, text in results.drop_duplicates("method")[["method", "parameters"]].to_numpy():
        base, settings = split_method_name(method)
        numeric = dict(_numbers(settings))
        family = method_name(base, {k: v for k, v in settings.items() if k not in numeric})
        named[family][method] = numeric
        recorded[method] = {"drop_labels": 0} | dict(_numbers(_parsed(text))) | numeric
    # A name leaves out the defaults, so their values come from the recorded parameters.
    values = pd.DataFrame.from_dict(recorded, orient="index")
    return {
        family: values.loc[list(methods), sorted(set().union(*methods.values()))].dropna()
        for family, methods in named.items()
    }


def _numbers(settings: dict[str, Any]) -> Iterator[tuple[str, float]]:
    return ((name, value) for name, value in settings.items() if type(value) in (int, float))


def _parsed(text: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError):
        return {}
