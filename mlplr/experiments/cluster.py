"""Runs tasks on a dask.distributed cluster. Workers need mlplr, but no file of ours."""

import logging
import warnings
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any

from mlplr import __version__
from mlplr.datasets import Dataset
from mlplr.errors import InputError
from mlplr.experiments.tasks import Outcome, Task, evaluate

_SECONDS_TO_CONNECT = 4


def run_on_cluster(
    tasks: list[Task], datasets: Mapping[str, Dataset], address: str
) -> Generator[Outcome]:
    """Outcomes as they finish. The scheduler hands a lost worker's tasks to another."""
    try:
        import distributed
    except ImportError as error:
        raise InputError(
            "--scheduler needs the extra 'cluster': in the clone, run pip install \".[cluster]\""
        ) from error
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no dask scheduler answers at {address}: start one with 'dask scheduler', and "
            "give its address as tcp://HOST:PORT"
        ) from error
    with _quiet_dask(), client:
        try:
            if not client.nthreads():
                logging.getLogger(__name__).info("Waiting for a worker to join %s...", address)
            task_of = _submit(client, tasks, datasets)
            for future in distributed.as_completed(list(task_of), loop=client.loop):
                yield _outcome(task_of.pop(future), future)
        except (OSError, CancelledError, distributed.client.ClosedClientError) as error:
            raise InputError(f"the scheduler at {address} was lost: run again to resume") from error


def _outcome(task: Task, future: Any) -> Outcome:
    if future.status == "error":  # Such as a task that kills every worker that tries it.
        return task.failure(future.exception())
    outcome: Outcome = future.result()
    future.release()
    return outcome


@contextmanager
def _quiet_dask() -> Iterator[None]:
    """It logs pages of traceback for what we put in one line."""
    with ExitStack() as levels:
        for logger in map(logging.getLogger, ("distributed", "distributed.client", "tornado")):
            levels.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        yield


def _submit(client: Any, tasks: list[Task], datasets: Mapping[str, Dataset]) -> dict[Any, Task]:
    task_of: dict[Any, Task] = {}
    for name in dict.fromkeys(task.dataset for task in tasks):
        # As a task, not scattered: the scheduler keeps it, so it survives the death of any worker.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            dataset = client.submit(_hold, datasets[name], pure=False)
        own = [task for task in tasks if task.dataset == name]
        futures = client.map(_evaluate, own, dataset=dataset, version=__version__, pure=False)
        task_of |= zip(futures, own, strict=True)
    return task_of


def _hold(dataset: Dataset) -> Dataset:
    return dataset


def _evaluate(task: Task, dataset: Dataset, version: str) -> Outcome:
    if version != __version__:
        raise InputError(f"a worker has mlplr {__version__}: install {version} on every worker")
    return evaluate(task, dataset)
