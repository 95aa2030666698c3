"""Measure the time and memory of one fit of `auto` on the largest datasets for ties and regret.

Each fit runs on one thread in a new process, and its memory is that process's peak. Needs POSIX.
"""

import time
from concurrent.futures import ProcessPoolExecutor

from commands import peak_megabytes
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from mlplr import AutoRanker, load_dataset

OBJECTIVE_OF_DATASET = {"plr-letter": "tau_x", "GRAPHS-2015": "regret", "SAT12-INDU": "regret"}


def measure(dataset_name):
    """Return the dataset's row of the printed table."""
    dataset = load_dataset(dataset_name)
    objective = OBJECTIVE_OF_DATASET[dataset_name]
    ranker = AutoRanker(objective=objective, random_state=0)

    def fit_first(n_rows):
        fit_params = {"scores": dataset.scores[:n_rows]} if objective == "regret" else {}
        ranker.fit(dataset.X[:n_rows], dataset.y[:n_rows], **fit_params)

    with threadpool_limits(1):
        fit_first(100)  # This loads the compiled kernels, which is not to be timed.
        start = time.process_time()
        fit_first(len(dataset.y))
    return dataset_name, objective, time.process_time() - start, peak_megabytes()


def main():
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        rows = list(pool.map(measure, OBJECTIVE_OF_DATASET))
    print(tabulate(rows, ["dataset", "objective", "CPU-seconds", "MB"], "github", floatfmt=".0f"))


if __name__ == "__main__":
    main()
