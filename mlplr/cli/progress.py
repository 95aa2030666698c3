"""Running a study in front of a person: a progress bar, failures, and the summary."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any

import click

from mlplr.cli.status import STATUS, echo
from mlplr.errors import InputError, match_name
from mlplr.metric_table import METRICS

if TYPE_CHECKING:
    import pandas as pd

    from mlplr.experiments.study import Study
    from mlplr.report.document import Document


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
    from mlplr.experiments.evaluation import Failure
    from mlplr.experiments.final_fit import final_fits
    from mlplr.experiments.runner import run_tasks

    with progress_bar() as progress:
        [outcome] = run_tasks(study, final_fits(study), jobs, scheduler, progress)
    if isinstance(outcome, Failure):
        raise InputError(str(outcome))
    return outcome[0]


def checked_metric(metric: str | None, study: "Study") -> str:
    """Refuse a metric before the work, not after it. By default it is the methods' objective."""
    from mlplr.analysis.published import default_metric

    metric = match_name(metric or default_metric(study.datasets, study.methods), METRICS, "metric")
    for dataset in study.datasets.values():
        if METRICS[metric].needs_scores and dataset.scores is None:
            raise InputError(
                f"{metric} needs scores, but {dataset.name} has rankings: use --metric top1"
            )
    return metric


def summary_beside_constant(study: "Study", metric: str | None, **runner: Any) -> "Document":
    """The constant ranking is computed for comparison only, and stays out of the results file."""
    import pandas as pd

    from mlplr.analysis.scores import constant_for
    from mlplr.experiments.method import Method
    from mlplr.experiments.study import Study
    from mlplr.report.summary import run_summary

    metric = checked_metric(metric, study)
    results = compute(study, metric=metric, **runner)
    constants = [Method.parse(constant_for(name, metric)) for name in study.methods]
    if extra := [method for method in constants if method.name not in study.methods]:
        protocol = {"folds": study.folds, "repeats": study.repeats, "seed": study.seed}
        baseline = compute(Study(study.datasets.values(), extra, **protocol), jobs=1)
        results = pd.concat([results, baseline], ignore_index=True)
    return run_summary(results, metric)
