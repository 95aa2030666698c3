"""Cross-validate a study (methods on datasets), and summarise it beside the constant baseline.

That baseline ignores the features, and predicts the same ranking for every row.
"""

from typing import TYPE_CHECKING, Any

from mlplr._names import match_name
from mlplr.cli.running import compute_results
from mlplr.errors import InputError
from mlplr.metrics.registry import METRICS

if TYPE_CHECKING:
    import pandas as pd

    from mlplr.experiments.study import Study
    from mlplr.report.document import Document

# The baseline is computed afresh on every run, and more repeats of the cross-validation would
# hardly narrow a confidence interval.
MAX_BASELINE_REPEATS = 100


def resolve_metric(metric: str | None, study: "Study") -> str:
    """Return the name of the metric to show, which by default is the methods' objective.

    Call this before the work starts: it refuses a metric that a dataset cannot give.
    """
    from mlplr.analysis.published import default_metric

    # Under the objective tau, the `plr` datasets, whose rankings have ties, are shown in tau_x.
    if not metric and study.objective != "tau":
        metric = study.objective
    if not metric:
        metric = default_metric(study.datasets, study.methods)
    metric = match_name(metric, METRICS, "metric")

    for dataset in study.datasets.values():
        if METRICS[metric].needs_scores and dataset.scores is None:
            raise InputError(
                f"{metric} needs scores, but {dataset.name} has rankings: use --metric top1"
            )
    return metric


def run_and_summarise(study: "Study", metric: str | None, **runner: Any) -> "Document":
    """Run the study and return its summary. `runner` holds keywords of `complete_study`."""
    from mlplr.analysis.baselines import run_objective
    from mlplr.experiments.reuse import with_fold_facts
    from mlplr.report.summary import overlap_sentence, run_summary

    metric = resolve_metric(metric, study)
    results = compute_results(study, metric=metric, **runner)
    # Rows from an older results file lack the fold sizes that the t-tests need.
    results = with_fold_facts(results, study.evaluator)
    objective = study.objective or run_objective(study.methods, metric)
    summary = run_summary(
        results,
        metric,
        baseline=_compute_baseline(study, metric, objective),
        objective=objective,
        without_objective=_methods_without_objective(study, objective),
    )
    for dataset in study.datasets.values():
        summary.add(overlap_sentence(dataset))
    return summary


def _compute_baseline(study: "Study", metric: str, objective: str) -> "pd.DataFrame | None":
    """Return the constant baseline's results, or None if it is one of the study's own methods.

    They are computed on the study's folds, but stay out of the results file.
    """
    from mlplr.analysis.baselines import constant_for
    from mlplr.experiments.method import Method
    from mlplr.experiments.study import Study

    # Methods that drop different shares of the labels have different baselines.
    names = dict.fromkeys(constant_for(method, metric, objective) for method in study.methods)
    baselines = [Method.parse(name) for name in names if name not in study.methods]
    if not baselines:
        return None
    baseline_study = Study(
        study.datasets.values(),
        baselines,
        folds=study.folds,
        repeats=min(study.repeats, MAX_BASELINE_REPEATS),
        seed=study.seed,
    )
    return compute_results(baseline_study, jobs=1)


def _methods_without_objective(study: "Study", objective: str) -> list[str]:
    """Return the names or aliases of the methods that cannot be trained for the objective."""
    from mlplr.experiments.method import has_objective

    if objective == "tau":
        return []
    return [
        method.alias or name
        for name, method in study.methods.items()
        if not has_objective(method.base)
    ]
