"""The whole `reproduce-table2` command against a plain compiled loop on the same cores.

The loop is timed without its start-up, loading and compiling; the command with all but the last.
"""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
from commands import cost, median_cost
from joblib import cpu_count
from plain_loop import fold_tau
from tabulate import tabulate

from mlplr import load_dataset
from mlplr.datasets.catalogue.entries import GROUPS

IRIS = "run", "--dataset", "iris", "--approach", "CA"


def plain_loop():
    """Seconds, and the mean tau of each approach, which shows that it does the same job."""
    tables = []
    for dataset in map(load_dataset, GROUPS["paper"]):
        order = np.random.default_rng(0).permutation(len(dataset.y))
        tables.append((dataset.X[order], dataset.y[order]))
    fold_tau(*tables[0], 0, 0)
    start = time.perf_counter()
    with ThreadPoolExecutor(cpu_count()) as pool:
        work = product(range(6), tables, range(10))
        taus = list(pool.map(lambda task: fold_tau(*task[1], task[0], task[2]), work))
    return time.perf_counter() - start, np.reshape(taus, (6, -1)).mean(axis=1)


def main():
    with tempfile.TemporaryDirectory() as empty_cache:
        first_run = cost(*IRIS, NUMBA_CACHE_DIR=empty_cache)
    cost(*IRIS)
    table2 = median_cost("reproduce-table2")
    rows = [
        ("--help", *median_cost("--help")),
        (" ".join(IRIS), *median_cost(*IRIS)),
        ("the same, first run", *first_run),
        ("reproduce-table2", *table2),
    ]
    seconds, taus = plain_loop()
    rows.append(("plain loop", seconds, None))
    print(tabulate(rows, ["command", "seconds", "MB"], "github", floatfmt=("", ".2f", ".0f")))
    print(f"\nreproduce-table2 is {seconds / table2.seconds:.1f} times as fast as the plain loop.")
    print(f"The loop's mean tau, GA to IWSGA: {taus.round(3).tolist()}.")


if __name__ == "__main__":
    main()
