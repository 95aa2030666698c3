"""Running a study in front of a person: a progress bar, failures, and the summary."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any

import click

from mlplr.cli.status import STATUS, echo
from mlplr.errors import InputError, match_name
from mlplr.metrics.registry import METRICS

if TYPE_CHECKING:
    import pandas as pd

    from mlplr.experiments.study import Study
    from mlplr.report.document import Document

# The constant's rows are never stored, and more repeats would hardly narrow an interval.
MAX_CONSTANT_REPEATS = 100


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """A function to tell how many tasks are done, of how many."""
    STATUS.doing("Training")
    with redirect_stdout(sys.stderr):  # Other people's rankers may print.
        yield STATUS.progress
    STATUS.doing("Working")


def compute(study: "Study", **runner: Any) -> "pd.DataFrame":
    """The study's rows. If a method failed, the command still finishes, but exits with 1."""
    from mlplr.experiments.runner import complete

    with progress_bar() as progress:
        results, failures = complete(study, progress=progress, **runner)
    for failure in failures:
        echo(f"Error: {failure}", err=True)
    context = click.get_current_context()
    if results.empty:
        context.exit(1)
    context.meta["failed"] = context.meta.get("failed") or bool(failures)
    return results


def fit_alone(study: "Study", scheduler: str | None = None, jobs: int | None = None) -> Any:
    """The model of a study's one method and dataset, with no cross-validation."""
    from mlplr.experiments.final_fit import final_fits
    from mlplr.experiments.runner import run_tasks
    from mlplr.experiments.tasks import Failure

    with progress_bar() as progress:
        [outcome] = run_tasks(study, final_fits(study), jobs, scheduler, progress)
    if isinstance(outcome, Failure):
        raise InputError(str(outcome))
    return outcome[0]


def checked_metric(metric: str | None, study: "Study") -> str:
    """Refuse a metric before the work, not after it. By default it is the methods' objective."""
    from mlplr.analysis.published import default_metric

    asked_objective = None if study.objective == "tau" else study.objective
    metric = metric or asked_objective or default_metric(study.datasets, study.methods)
    metric = match_name(metric, METRICS, "metric")
    for dataset in study.datasets.values():
        if METRICS[metric].needs_scores and dataset.scores is None:
            raise InputError(
                f"{metric} needs scores, but {dataset.name} has rankings: use --metric top1"
            )
    return metric


def summary_beside_constant(study: "Study", metric: str | None, **runner: Any) -> "Document":
    """Run a study and summarise it. The constant is computed too, but stays out of the file."""
    from mlplr.analysis.scores import constant_for, run_objective
    from mlplr.experiments.method import Method, has_objective
    from mlplr.experiments.reuse import with_fold_facts
    from mlplr.experiments.study import Study
    from mlplr.report.summary import overlap_sentence, run_summary

    metric = checked_metric(metric, study)
    results = with_fold_facts(compute(study, metric=metric, **runner), study.trial)
    objective = study.objective or run_objective(study.methods, metric)
    constants = dict.fromkeys(constant_for(name, metric, objective) for name in study.methods)
    missing = [Method.parse(name) for name in constants if name not in study.methods]
    baseline = None
    if missing:
        repeats = min(study.repeats, MAX_CONSTANT_REPEATS)
        protocol: dict[str, Any] = {"folds": study.folds, "repeats": repeats, "seed": study.seed}
        baseline = compute(Study(study.datasets.values(), missing, **protocol), jobs=1)
    lacking = [
        method.alias or name
        for name, method in study.methods.items()
        if objective != "tau" and not has_objective(method.base)
    ]
    summary = run_summary(
        results, metric, baseline=baseline, objective=objective, without_objective=lacking
    )
    summary.add(*map(overlap_sentence, study.datasets.values()))
    return summary
