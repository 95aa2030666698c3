"""Run a study: find the result rows that are missing, compute them, and store each at once.

A study cross-validates methods on datasets, and has a result row for each fold.
"""

import logging
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from mlplr.errors import InputError
from mlplr.experiments.cluster import run_on_cluster
from mlplr.experiments.final_fit import final_fits
from mlplr.experiments.held_out_predictions import HeldOutPredictions
from mlplr.experiments.local import run_locally
from mlplr.experiments.study import Study
from mlplr.experiments.tasks import Failure, FoldResult, Outcome, Task
from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.base.slow_fit import slow_fit_message
from mlplr.results.locking import locked
from mlplr.results.store import ResultsStore, open_store

_LOG = logging.getLogger(__name__)


class RunResult(NamedTuple):
    """A study's result rows, and a failure for each dataset and method that had any.

    Failures are never stored, so the next run tries those folds again.
    """

    results: pd.DataFrame
    failures: list[Failure]


def complete_study(
    study: Study,
    *,
    out: Path | None = None,
    predictions: Path | None = None,
    metric: str = "tau",
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda n_done, n_tasks: None,
    keep: Callable[[LabelRanker], None] | None = None,
) -> RunResult:
    """Compute the rows of a study that the results file `out` lacks, and return all its rows.

    A stored row that lacks `metric` is computed again. `progress` is called with the number of
    finished tasks and their total. If `keep` is given, each method is also fitted to all rows of
    each dataset, and `keep` is called with that model. The other arguments are as in `run_study`.
    """
    if out and predictions and out.resolve() == predictions.resolve():
        raise InputError(f"{out} is named for both the results and the predictions: rename one")
    held_out = HeldOutPredictions(study, predictions) if predictions else None
    first_failures: dict[tuple[str, str], Failure] = {}
    with open_store(out, overwrite=overwrite) as store, locked(predictions):
        tasks = _remaining_tasks(study, store, metric, held_out)
        if out:
            _log_reused_rows(study, tasks, out)
        if keep:
            tasks = final_fits(study) + tasks
        with closing(run_tasks(study, tasks, jobs, scheduler, progress)) as outcomes:
            for outcome in outcomes:
                if isinstance(outcome, Failure):
                    first_failures.setdefault((outcome.dataset, outcome.method), outcome)
                elif isinstance(outcome[0], FoldResult):
                    _store_folds(outcome, store, held_out)
                elif keep:  # The outcome is that of a `FinalFit`.
                    [final_model] = outcome
                    keep(final_model)
        if held_out:
            held_out.finish(study.rows_in_study(store.rows))
    failures = [first_failures[key] for key in sorted(first_failures)]
    return RunResult(study.rows_in_study(store.current_rows), failures)


def run_tasks(
    study: Study,
    tasks: list[Task],
    jobs: int | None,
    scheduler: str | None,
    progress: Callable[[int, int], None],
) -> Generator[Outcome]:
    """Run tasks on this machine or on a cluster, and yield each outcome as it finishes."""
    if not tasks:
        return
    # The largest datasets come first, so that all cores finish at about the same time.
    tasks = sorted(tasks, key=lambda task: -study.datasets[task.dataset].y.size)
    _warn_of_slow_methods(study, tasks)
    progress(0, len(tasks))
    if scheduler:
        outcomes = run_on_cluster(tasks, study.datasets, scheduler)
    else:
        outcomes = run_locally(tasks, study.datasets, jobs)
    with closing(outcomes):
        for n_done, outcome in enumerate(outcomes, start=1):
            yield outcome
            progress(n_done, len(tasks))


def _remaining_tasks(
    study: Study, store: ResultsStore, metric: str, held_out: HeldOutPredictions | None
) -> list[Task]:
    """Return the tasks for the folds that lack a result row or, if wanted, their predictions."""
    if held_out is None:
        return study.remaining_tasks(store, metric)
    tasks = study.remaining_tasks(store, metric, held_out.lacks_predictions)
    held_out.keep_other_lines(study.rows_outside_study(store.rows), store.discarded)
    return [replace(task, keeps_predictions=True) for task in tasks]


def _store_folds(
    fold_results: list[FoldResult], store: ResultsStore, held_out: HeldOutPredictions | None
) -> None:
    if held_out:
        held_out.add(fold_results)
    store.add([fold_result.row for fold_result in fold_results])


def _log_reused_rows(study: Study, tasks: list[Task], out: Path) -> None:
    n_remaining = sum(len(task.folds) for task in tasks)
    _LOG.info(
        "Reused %d of %d rows from %s.", study.n_result_rows - n_remaining, study.n_result_rows, out
    )


def _warn_of_slow_methods(study: Study, tasks: list[Task]) -> None:
    distinct_pairs = dict.fromkeys((task.method.name, task.dataset) for task in tasks)
    for method_name, dataset_name in distinct_pairs:
        estimator = study.methods[method_name].estimator()
        n_labels = len(study.datasets[dataset_name].label_names)
        message = slow_fit_message(estimator, n_labels, method_name)
        if message:
            _LOG.warning("%s: %s", dataset_name, message)
