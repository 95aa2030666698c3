"""Runs tasks on this machine's cores."""

import logging
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Generator, Mapping
from concurrent.futures import BrokenExecutor

from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import threadpool_limits

from mlplr.datasets import Dataset
from mlplr.errors import InputError
from mlplr.experiments.tasks import Outcome, Task, evaluate
from mlplr.rankers.base.slow_fit import SlowFitWarning
from mlplr.rankers.fitting.folds import trains_folds_together

_LOG = logging.getLogger("mlplr")


def run_locally(
    tasks: list[Task], datasets: Mapping[str, Dataset], jobs: int | None
) -> Generator[Outcome]:
    """Outcomes as they finish. Each task gets one thread, so no score depends on `jobs`."""
    methods = {task.method.name: task.method for task in tasks}.values()
    # Threads start at once, but pay only where the time goes into a kernel that frees the GIL.
    # They are also the only way to a class in a script or notebook, which no process can import.
    is_local = any(method.base.startswith("__main__:") for method in methods)
    if is_local or all(trains_folds_together(method.estimator()) for method in methods):
        backend = parallel_config("threading")
    else:
        backend = parallel_config(
            "loky", inner_max_num_threads=1, initializer=_start_worker, initargs=(_LOG.level,)
        )
    with backend, threadpool_limits(1), warnings.catch_warnings():
        # When a run is cut short, joblib's note on the cancelled tasks would bury the reason.
        warnings.filterwarnings("ignore", r"\d+ tasks ", module="joblib")
        warnings.simplefilter("ignore", SlowFitWarning)  # The runner has said so, once.
        pool = Parallel(
            min(jobs or cpu_count(), len(tasks)),
            return_as="generator_unordered",
            batch_size=1,
            max_nbytes=None,
        )
        try:
            yield from pool(delayed(evaluate)(task, datasets[task.dataset]) for task in tasks)
        except BrokenExecutor as error:
            raise InputError(
                "a worker process crashed or ran out of memory: run again with fewer --jobs"
            ) from error


def _start_worker(log_level: int) -> None:
    """Send notes and prints to standard error, and on POSIX end with a run that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to act on.
    warnings.simplefilter("ignore", SlowFitWarning)
    _LOG.setLevel(log_level)
    _LOG.addHandler(handler := logging.StreamHandler())
    if sys.stderr.isatty():  # Over the line that shows the progress.
        handler.setFormatter(logging.Formatter("\r%(message)-79s"))
    sys.stdout, parent = sys.stderr, os.getppid()
    threading.Thread(target=watch, daemon=True).start()
