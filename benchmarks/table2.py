"""Time the whole `reproduce-table2` command against a plain compiled loop on the same cores.

The command's time includes its start-up and the loading of the data, and the loop's does not.
Neither includes compilation.
"""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
from commands import cost, median_cost
from joblib import cpu_count
from plain_loop import APPROACHES, GA, N_FOLDS, fold_tau
from tabulate import tabulate

from mlplr import load_dataset
from mlplr.datasets.catalogue.entries import GROUPS

RUN_IRIS = "run", "--dataset", "iris", "--approach", "CA"


def load_shuffled(name):
    dataset = load_dataset(name)
    order = np.random.default_rng(0).permutation(len(dataset.y))
    return dataset.X[order], dataset.y[order]


def time_plain_loop():
    """Return the seconds, and each approach's mean tau, which shows that it does the same job."""
    datasets = [load_shuffled(name) for name in GROUPS["paper"]]
    fold_tau(*datasets[0], approach=GA, fold=0)  # This compiles the loop.
    start = time.perf_counter()
    with ThreadPoolExecutor(cpu_count()) as pool:
        futures = [
            pool.submit(fold_tau, X, y, approach, fold)
            for approach, (X, y), fold in product(APPROACHES, datasets, range(N_FOLDS))
        ]
        taus = [future.result() for future in futures]
    seconds = time.perf_counter() - start
    taus_by_approach = np.reshape(taus, (len(APPROACHES), -1))
    return seconds, taus_by_approach.mean(axis=1)


def main():
    with tempfile.TemporaryDirectory() as empty_cache:
        first_run = cost(*RUN_IRIS, NUMBA_CACHE_DIR=empty_cache)
    cost(*RUN_IRIS)  # This fills numba's usual cache.
    table2 = median_cost("reproduce-table2")
    rows = [
        ("--help", *median_cost("--help")),
        (" ".join(RUN_IRIS), *median_cost(*RUN_IRIS)),
        ("the same, first run", *first_run),
        ("reproduce-table2", *table2),
    ]
    loop_seconds, loop_taus = time_plain_loop()
    rows.append(("plain loop", loop_seconds, None))
    print(tabulate(rows, ["command", "seconds", "MB"], "github", floatfmt=("", ".2f", ".0f")))
    speedup = loop_seconds / table2.seconds
    print(f"\nreproduce-table2 is {speedup:.1f} times as fast as the plain loop.")
    print(f"The loop's mean tau, GA to IWSGA: {loop_taus.round(3).tolist()}.")


if __name__ == "__main__":
    main()
