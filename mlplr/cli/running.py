"""Run a study (methods on datasets) with a progress bar, and report the methods that fail."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any

import click

from mlplr.cli.status import STATUS_LINE, echo
from mlplr.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from mlplr.experiments.study import Study

# A key of click's `Context.meta`. If it is set when the command ends, the exit status is 1.
A_METHOD_FAILED = "mlplr.a_method_failed"


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Show a progress bar, and yield the function `progress(n_done, n_total)` that moves it."""
    STATUS_LINE.set_activity("Training")
    # A third-party estimator may print, which must not end up among the results.
    with redirect_stdout(sys.stderr):
        yield STATUS_LINE.set_progress
    STATUS_LINE.set_activity("Working")


def compute_results(study: "Study", **runner: Any) -> "pd.DataFrame":
    """Return the study's results, with a row for each dataset, method, repeat and fold.

    `runner` holds keywords of `complete_study`. If a method fails, its error is printed and the
    command goes on, but ends with exit status 1. If there are no results at all, it ends at once.
    """
    from mlplr.experiments.runner import complete_study

    with progress_bar() as progress:
        results, failures = complete_study(study, progress=progress, **runner)
    context = click.get_current_context()
    for failure in failures:
        echo(f"Error: {failure}", err=True)
        context.meta[A_METHOD_FAILED] = True
    if results.empty:
        context.exit(1)
    return results


def fit_on_all_rows(study: "Study", scheduler: str | None = None, jobs: int | None = None) -> Any:
    """Return the study's one method, fitted on its one dataset without cross-validation."""
    from mlplr.experiments.final_fit import final_fits
    from mlplr.experiments.runner import run_tasks
    from mlplr.experiments.tasks import Failure

    with progress_bar() as progress:
        [outcome] = run_tasks(study, final_fits(study), jobs, scheduler, progress)
    if isinstance(outcome, Failure):
        raise InputError(str(outcome))
    [model] = outcome
    return model
