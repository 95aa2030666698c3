"""Run tasks on a dask.distributed cluster. The workers need mlplr, but no shared disk."""

import logging
import warnings
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any

from mlplr import __version__
from mlplr.datasets import Dataset
from mlplr.errors import InputError
from mlplr.experiments.tasks import Outcome, Task, execute

CONNECT_TIMEOUT_SECONDS = 4


def run_on_cluster(
    tasks: list[Task], datasets: Mapping[str, Dataset], address: str
) -> Generator[Outcome]:
    """Yield each task's outcome as it finishes.

    If a worker is lost, the scheduler gives its tasks to another.
    """
    try:
        import distributed
    except ImportError as error:
        raise InputError(
            "--scheduler needs the extra 'cluster': in the clone, run pip install \".[cluster]\""
        ) from error
    try:
        client = distributed.Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no dask scheduler answers at {address}: start one with 'dask scheduler', and "
            "give its address as tcp://HOST:PORT"
        ) from error
    with _without_dask_logs(), client:
        try:
            if not client.nthreads():
                logging.getLogger(__name__).info("Waiting for a worker to join %s...", address)
            task_of_future = _submit(client, tasks, datasets)
            for future in distributed.as_completed(list(task_of_future), loop=client.loop):
                yield _outcome(task_of_future.pop(future), future)
        except (OSError, CancelledError, distributed.client.ClosedClientError) as error:
            raise InputError(f"the scheduler at {address} was lost: run again to resume") from error


@contextmanager
def _without_dask_logs() -> Iterator[None]:
    """Silence dask, which logs pages of traceback for errors that mlplr reports in one line."""
    with ExitStack() as on_exit:
        for name in ("distributed", "distributed.client", "tornado"):
            logger = logging.getLogger(name)
            on_exit.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        yield


def _submit(client: Any, tasks: list[Task], datasets: Mapping[str, Dataset]) -> dict[Any, Task]:
    """Submit all tasks, sending each dataset once, and return the task of each future."""
    task_of_future: dict[Any, Task] = {}
    dataset_names = dict.fromkeys(task.dataset for task in tasks)
    for name in dataset_names:
        # Unlike `client.scatter`, this leaves a copy of the dataset with the scheduler, which
        # survives the loss of any worker.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            dataset_future = client.submit(_identity, datasets[name], pure=False)
        dataset_tasks = [task for task in tasks if task.dataset == name]
        futures = client.map(
            _execute_on_worker,
            dataset_tasks,
            dataset=dataset_future,
            client_version=__version__,
            pure=False,
        )
        task_of_future.update(zip(futures, dataset_tasks, strict=True))
    return task_of_future


def _outcome(task: Task, future: Any) -> Outcome:
    if future.status == "error":  # For example, the task killed every worker that tried it.
        return task.failure(future.exception())
    outcome: Outcome = future.result()
    future.release()
    return outcome


def _identity(dataset: Dataset) -> Dataset:
    return dataset


def _execute_on_worker(task: Task, dataset: Dataset, client_version: str) -> Outcome:
    if client_version != __version__:
        raise InputError(
            f"a worker has mlplr {__version__}: install {client_version} on every worker"
        )
    return execute(task, dataset)
