"""Time and memory of one fit on the largest jobs for ties and for regret.

Each fit runs on one thread in a new process, and its memory is that process's peak. Needs POSIX.
"""

import time
from concurrent.futures import ProcessPoolExecutor

from commands import peak_megabytes
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from mlplr import AutoRanker, load_dataset

JOBS = [("plr-letter", "tau_x"), ("GRAPHS-2015", "regret"), ("SAT12-INDU", "regret")]


def measure(name, objective):
    dataset, ranker = load_dataset(name), AutoRanker(objective=objective, random_state=0)

    def fit(rows):
        scores = {"scores": dataset.scores[rows]} if objective == "regret" else {}
        ranker.fit(dataset.X[rows], dataset.y[rows], **scores)

    with threadpool_limits(1):
        fit(slice(100))  # Loads the kernels.
        start = time.process_time()
        fit(slice(None))
    return name, objective, time.process_time() - start, peak_megabytes()


def main():
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        rows = list(pool.map(measure, *zip(*JOBS, strict=True)))
    print(tabulate(rows, ["dataset", "objective", "CPU-seconds", "MB"], "github", floatfmt=".0f"))


if __name__ == "__main__":
    main()
