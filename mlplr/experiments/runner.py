"""Completes a study: finds the missing rows, computes them, and keeps each as it arrives."""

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
from mlplr.experiments.held_out import HeldOut
from mlplr.experiments.local import run_locally
from mlplr.experiments.study import Study
from mlplr.experiments.tasks import Failure, Outcome, Result, Task
from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.base.slow_fit import slow_fit_message
from mlplr.results.locking import locked
from mlplr.results.store import open_store


class Run(NamedTuple):
    results: pd.DataFrame
    failures: list[Failure]  # One for each dataset and method. Never stored, so always retried.


def complete(
    study: Study,
    *,
    out: Path | None = None,
    predictions: Path | None = None,
    metric: str = "tau",
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    keep: Callable[[LabelRanker], None] | None = None,
) -> Run:
    """The study's rows, all with `metric`. `progress` hears the tasks done, and their total.

    `keep` gets each method's model of all of a dataset's rows, which is fitted beside the folds.
    """
    if out and predictions and out.resolve() == predictions.resolve():
        raise InputError(f"{out} is named for both the results and the predictions: rename one")
    failures: dict[tuple[str, str], Failure] = {}
    held_out = HeldOut(study, predictions) if predictions else None
    with open_store(out, overwrite=overwrite) as store, locked(predictions):
        tasks = study.remaining(store, metric, held_out.lacking if held_out else None)
        if held_out:
            held_out.spare(study.other_rows(store.rows), store.discarded)
        if out:
            _tell_reuse(study, tasks, out)
        tasks = [replace(task, keeps_predictions=bool(held_out)) for task in tasks]
        final = final_fits(study) if keep else []
        with closing(run_tasks(study, final + tasks, jobs, scheduler, progress)) as outcomes:
            for outcome in outcomes:
                if isinstance(outcome, Failure):
                    failures.setdefault((outcome.dataset, outcome.method), outcome)
                elif keep and not isinstance(outcome[0], Result):
                    keep(outcome[0])
                else:
                    if held_out:
                        held_out.add(outcome)
                    store.add([result.row for result in outcome])
        if held_out:
            held_out.finish(study.own_rows(store.rows))
    return Run(study.own_rows(store.current_rows), [failures[key] for key in sorted(failures)])


def run_tasks(
    study: Study,
    tasks: list[Task],
    jobs: int | None,
    scheduler: str | None,
    progress: Callable[[int, int], None],
) -> Generator[Outcome]:
    """Outcomes as they finish, here or on a cluster."""
    if not tasks:
        return
    # The largest first, so that the cores finish together.
    tasks = sorted(tasks, key=lambda task: -study.datasets[task.dataset].y.size)
    _warn_of_slow_methods(study, tasks)
    progress(0, len(tasks))
    outcomes = (
        run_on_cluster(tasks, study.datasets, scheduler)
        if scheduler
        else run_locally(tasks, study.datasets, jobs)
    )
    with closing(outcomes):
        for done, outcome in enumerate(outcomes, start=1):
            yield outcome
            progress(done, len(tasks))


def _tell_reuse(study: Study, tasks: list[Task], out: Path) -> None:
    reused = study.size - sum(len(task.folds) for task in tasks)
    logging.getLogger(__name__).info("Reused %d of %d rows from %s.", reused, study.size, out)


def _warn_of_slow_methods(study: Study, tasks: list[Task]) -> None:
    for name, dataset in dict.fromkeys((task.method.name, task.dataset) for task in tasks):
        labels = len(study.datasets[dataset].label_names)
        if notice := slow_fit_message(study.methods[name].estimator(), labels, name):
            logging.getLogger(__name__).warning("%s: %s", dataset, notice)
