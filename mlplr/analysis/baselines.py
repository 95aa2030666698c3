"""Choose the constant ranking that each method is compared with, and look up its scores."""

from collections.abc import Iterable, Mapping

import pandas as pd

from mlplr.analysis.scores import (
    Scores,
)
from mlplr.metrics.registry import METRICS
from mlplr.results.method_names import method_name, objective_of, split_method_name


def run_objective(methods: Iterable[str], metric: str) -> str:
    """Return the objective of a run that names none.

    It is the one that all methods share, or else the metric if some method has that objective.
    """
    objectives = set()
    for method in methods:
        _, parameters = split_method_name(method)
        objectives.add(objective_of(parameters))
    if len(objectives) == 1:
        return objectives.pop()
    return metric if metric in objectives else "tau"


def constant_for(method: str, metric: str, objective: str = "tau") -> str:
    """Return the name of the constant ranker that is this method's baseline.

    It has the run's objective, and drops as many training labels as the method does. For a metric
    of the top pick, such as regret, it picks the single best label, whatever the objective.
    """
    _, parameters = split_method_name(method)
    baseline_parameters = {}
    if "drop_labels" in parameters:
        baseline_parameters["drop_labels"] = parameters["drop_labels"]
    if metric in METRICS and METRICS[metric].needs_scores:
        objective = "regret"
    if objective != "tau":
        baseline_parameters["objective"] = objective
    return method_name("constant", baseline_parameters)


def constant_scores(scores: Scores, constants: Mapping[str, str]) -> pd.DataFrame:
    """Return a table that has in each method's column the scores of its constant baseline.

    `constants` maps each method to its baseline. A cell is NaN where that was not run.
    """
    baseline_columns = scores.table.reindex(columns=list(constants.values()))
    return baseline_columns.set_axis(list(constants), axis=1)


def not_above_constant(scores: Scores) -> dict[str, list[str]]:
    """Return the datasets on which a method fails to beat its constant baseline, if it has any."""
    constants = {method: constant_for(method, scores.metric) for method in scores.table}
    baseline = constant_scores(scores, constants)
    is_no_better = (
        scores.table.ge(baseline) if scores.lower_is_better else scores.table.le(baseline)
    )
    failures = {}
    for method in is_no_better:
        datasets = list(is_no_better.index[is_no_better[method]])
        if datasets and method != constants[method]:
            failures[method] = datasets
    return failures
