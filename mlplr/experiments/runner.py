"""Completes a study: finds the missing rows, computes them, and keeps each as it arrives."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from mlplr.experiments.cluster import run_on_cluster
from mlplr.experiments.evaluation import Failure
from mlplr.experiments.local import run_locally
from mlplr.experiments.study import Study
from mlplr.results.ledger import open_ledger


class Run(NamedTuple):
    results: pd.DataFrame
    failures: list[Failure]  # One for each dataset and method. Never stored, so always retried.


def complete(
    study: Study,
    *,
    out: Path | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Run:
    """The study's rows. `progress` hears how many tasks are done, of how many."""
    failures: dict[tuple[str, str], Failure] = {}
    with open_ledger(out, overwrite=overwrite) as ledger:
        tasks = study.remaining(ledger)
        # The largest first, so that the cores finish together.
        tasks.sort(key=lambda task: -study.datasets[task.dataset].y.size)
        if tasks:
            progress(0, len(tasks))
            outcomes = (
                run_on_cluster(tasks, study.datasets, scheduler)
                if scheduler
                else run_locally(tasks, study.datasets, jobs)
            )
            with closing(outcomes):
                for done, outcome in enumerate(outcomes, start=1):
                    if isinstance(outcome, Failure):
                        failures.setdefault((outcome.dataset, outcome.method), outcome)
                    else:
                        ledger.add(outcome)
                    progress(done, len(tasks))
    return Run(study.own_rows(ledger.rows), [failures[key] for key in sorted(failures)])
