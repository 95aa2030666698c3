"""Run tasks in parallel on this machine's cores."""

import logging
import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Generator, Mapping
from concurrent.futures import BrokenExecutor

from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import threadpool_limits

from mlplr.datasets import Dataset
from mlplr.errors import InputError
from mlplr.experiments.tasks import Outcome, Task, execute
from mlplr.rankers.base.slow_fit import SlowFitWarning
from mlplr.rankers.fitting.folds import trains_folds_together

_LOG = logging.getLogger("mlplr")
_SECONDS_BETWEEN_PARENT_CHECKS = 0.5
_SMALL_TASKS_PER_LARGE_TASK = 2


def run_locally(
    tasks: list[Task], datasets: Mapping[str, Dataset], jobs: int | None
) -> Generator[Outcome]:
    """Yield each task's outcome as it finishes. The tasks must come with the largest first.

    Each task is limited to one thread, so that no score depends on `jobs`.
    """
    n_workers = min(jobs or cpu_count(), len(tasks))
    if _should_use_threads(tasks):
        backend = parallel_config("threading")
        if n_workers > 1:
            tasks = _mix_small_with_large(tasks)
    else:
        backend = parallel_config(
            "loky", inner_max_num_threads=1, initializer=_set_up_worker, initargs=(_LOG.level,)
        )
    with backend, threadpool_limits(1), warnings.catch_warnings():
        # When a run is cut short, joblib's count of the cancelled tasks would bury the reason.
        warnings.filterwarnings("ignore", r"\d+ tasks ", module="joblib")
        warnings.simplefilter("ignore", SlowFitWarning)  # The runner has given this warning once.
        pool = Parallel(n_workers, return_as="generator_unordered", batch_size=1, max_nbytes=None)
        try:
            yield from pool(delayed(execute)(task, datasets[task.dataset]) for task in tasks)
        except BrokenExecutor as error:
            raise InputError(
                "a worker process crashed or ran out of memory: run again with fewer --jobs"
            ) from error


def _should_use_threads(tasks: list[Task]) -> bool:
    """Tell whether the tasks are to run in threads, and not in worker processes."""
    methods = {task.method.name: task.method for task in tasks}.values()
    # No other process can import a class that is defined in a script or a notebook.
    if any(method.base.startswith("__main__:") for method in methods):
        return True
    # Threads start at once, but run in parallel only while compiled code releases the GIL. The
    # methods that train all their folds in one batch spend their time in such code.
    return all(trains_folds_together(method.estimator()) for method in methods)


def _mix_small_with_large(largest_first: list[Task]) -> list[Task]:
    """Return the tasks with a few of the smallest after each of the largest.

    A small task spends most of its time in Python, where threads take turns. Left to the end, the
    small tasks would use one core. Here they run while a large one is in compiled code.
    """
    remaining = deque(largest_first)
    mixed = []
    while remaining:
        mixed.append(remaining.popleft())
        for _ in range(min(_SMALL_TASKS_PER_LARGE_TASK, len(remaining))):
            mixed.append(remaining.pop())
    return mixed


def _set_up_worker(log_level: int) -> None:
    """Make a worker process log and print to standard error, and end when its parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # It is the parent that handles Ctrl-C.
    warnings.simplefilter("ignore", SlowFitWarning)
    handler = logging.StreamHandler()
    if sys.stderr.isatty():
        # A message overwrites the progress line, so it is padded to that line's 79 columns.
        handler.setFormatter(logging.Formatter("\r%(message)-79s"))
    _LOG.setLevel(log_level)
    _LOG.addHandler(handler)
    sys.stdout = sys.stderr
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()


def _exit_with_parent(parent_id: int) -> None:
    """End this process once its parent has died, which on POSIX changes `os.getppid()`."""
    while os.getppid() == parent_id:
        time.sleep(_SECONDS_BETWEEN_PARENT_CHECKS)
    os._exit(1)
