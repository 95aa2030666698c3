"""How time and memory grow from fried to ten times fried, for reading and for each method.

A ratio near 10 is linear. A method trains on nine tenths of the rows and predicts the rest. Each
step runs in a new process, and its memory is what it adds to that process's peak. Needs POSIX.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from commands import peak_megabytes
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from mlplr import load_dataset
from mlplr.experiments.method import Method
from mlplr.rankings.notation import write_rankings

STEPS = "reading", "CA", "CC", "IBLR", "LRT", "EW", "ME", "RPC", "forest", "deep", "auto"


def write(stem, copies):
    """Each copy gets a little noise: equal rows would make trees and neighbours too easy."""
    fried = load_dataset("fried")
    X, y = np.tile(fried.X, (copies, 1)), np.tile(fried.y, (copies, 1))
    X = (X + np.random.default_rng(0).normal(0, 0.01, X.shape)).round(6)
    np.savez(stem, X=X, y=y)
    table = pd.DataFrame(X).assign(ranking=write_rankings(y, fried.label_names))
    table.to_csv(f"{stem}.csv", index=False, header=False)


def measure(step, stem):
    if step != "reading":
        ranker, (X, y) = Method.parse(step).estimator(), np.load(f"{stem}.npz").values()
        ranker.fit(X[:200], y[:200]).predict(X[:200])  # Loads the kernels.
    with threadpool_limits(1):
        memory, start = peak_megabytes(), time.process_time()
        if step == "reading":
            load_dataset(f"{stem}.csv")
        else:
            ranker.fit(X[len(X) // 10 :], y[len(X) // 10 :]).predict(X[: len(X) // 10])
    return time.process_time() - start, peak_megabytes() - memory


def main():
    rows = []
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        stems = [Path(folder, "once"), Path(folder, "tenfold")]
        list(pool.map(write, stems, (1, 10)))
        for step in sys.argv[1:] or STEPS:
            (once, small), (tenfold, large) = pool.map(measure, [step] * 2, stems)
            rows.append([step, once, tenfold, tenfold / once, small, large])
    header = ["step", "CPU-s", "CPU-s, tenfold", "ratio", "MB", "MB, tenfold"]
    print(tabulate(rows, header, "github", floatfmt=("", ".2f", ".1f", ".1f", ".0f", ".0f")))


if __name__ == "__main__":
    main()
