"""Measure the overhead of running a task on a dask cluster.

The tasks are nearly empty: the constant ranking on iris. They run in this process, and then on a
scheduler with one worker on loopback, so the difference is the overhead.
"""

import time

from distributed import Client, LocalCluster

from mlplr import run_study

N_REPEATS = 200
N_TASKS = 10 * N_REPEATS  # one for each fold of each repeat


def milliseconds_per_task(**runner_options):
    """Return a task's mean wall-clock time, and the CPU time that this process spends on it."""
    study = {"datasets": ["iris"], "methods": ["constant"], **runner_options}
    run_study(study)  # This loads the libraries, which is not to be timed.
    wall_start = time.perf_counter()
    cpu_start = time.process_time()
    run_study(study, repeats=N_REPEATS)
    wall_seconds = time.perf_counter() - wall_start
    cpu_seconds = time.process_time() - cpu_start
    return 1000 * wall_seconds / N_TASKS, 1000 * cpu_seconds / N_TASKS


def main():
    local_ms, _ = milliseconds_per_task(jobs=1)
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=1, **options) as cluster, Client(cluster):
        # The client and the scheduler run in this process, and the worker in another.
        cluster_ms, cpu_ms = milliseconds_per_task(scheduler=cluster.scheduler_address)
    print(f"A task takes {local_ms:.1f} ms here and {cluster_ms:.1f} ms on the cluster.")
    print(f"The client and the scheduler together spend {cpu_ms:.1f} CPU-ms on it.")


if __name__ == "__main__":
    main()
