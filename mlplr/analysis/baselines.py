"""Choose each method's baseline, and look up its scores.

A baseline is a `constant` ranker, which predicts one ranking for all rows, like a dummy estimator.
"""

from collections.abc import Iterable, Mapping

import pandas as pd

from mlplr.analysis.scores import Scores
from mlplr.metrics.registry import METRICS
from mlplr.results.method_names import method_name, objectives_of, split_method_name


def run_objective(methods: Iterable[str], metric: str) -> str:
    """Return the training objective of a run that has no `--objective`.

    It is the one that all methods share, or else `metric` if some method is trained for that, or
    else tau.
    """
    objectives = objectives_of(methods)
    if len(objectives) == 1:
        return objectives.pop()
    return metric if metric in objectives else "tau"


def constant_for(method: str, metric: str, objective: str = "tau") -> str:
    """Return the name of the constant ranker that is this method's baseline.

    It has the run's objective, and drops as many training labels as the method does. For a metric
    such as regret, it ranks first the label with the best mean score, whatever the objective.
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


def baseline_scores(scores: Scores, baseline_of_method: Mapping[str, str]) -> pd.DataFrame:
    """Return a table that has in each method's column the scores of its baseline, or else NaN."""
    baseline_columns = scores.table.reindex(columns=list(baseline_of_method.values()))
    return baseline_columns.set_axis(list(baseline_of_method), axis=1)


def not_above_constant(scores: Scores) -> dict[str, list[str]]:
    """Return for each method the datasets where it fails to beat its baseline, if there are any."""
    baseline_of_method = {method: constant_for(method, scores.metric) for method in scores.table}
    baseline = baseline_scores(scores, baseline_of_method)
    is_no_better = (
        scores.table.ge(baseline) if scores.lower_is_better else scores.table.le(baseline)
    )
    failures = {}
    for method in is_no_better:
        datasets = list(is_no_better.index[is_no_better[method]])
        if datasets and method != baseline_of_method[method]:
            failures[method] = datasets
    return failures
