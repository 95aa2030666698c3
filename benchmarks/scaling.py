"""Measure how time and memory grow from the dataset fried to ten times as many rows.

    python benchmarks/scaling.py [STEP ...]

A step is "reading", which loads a CSV file, or the name of a method, which trains on nine tenths
of the rows and predicts the rest. A ratio near 10 is linear. Each step runs in a new process, and
its memory is what it adds to that process's peak. Needs POSIX.
"""

import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd
from commands import Cost, peak_megabytes
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from mlplr import load_dataset
from mlplr.experiments.method import Method
from mlplr.rankings.notation import write_rankings

STEPS = "reading", "CA", "CC", "IBLR", "LRT", "EW", "ME", "RPC", "forest", "deep", "auto"


def write_copies(stem, n_copies):
    """Write fried, repeated `n_copies` times, to the files STEM.npz and STEM.csv."""
    fried = load_dataset("fried")
    X = np.tile(fried.X, (n_copies, 1))
    y = np.tile(fried.y, (n_copies, 1))
    # Duplicate rows would make trees and neighbours too easy.
    noise = np.random.default_rng(0).normal(0, 0.01, X.shape)
    X = (X + noise).round(6)
    np.savez(stem, X=X, y=y)
    table = pd.DataFrame(X).assign(ranking=write_rankings(y, fried.label_names))
    table.to_csv(f"{stem}.csv", index=False, header=False)


def measure_call(function):
    """Return the CPU-seconds that the call takes, and the megabytes that it adds to the peak."""
    with threadpool_limits(1):
        megabytes_before = peak_megabytes()
        start = time.process_time()
        function()
    return Cost(time.process_time() - start, peak_megabytes() - megabytes_before)


def measure(step, stem):
    """Return the cost of one step on the files that `write_copies` wrote."""
    if step == "reading":
        return measure_call(lambda: load_dataset(f"{stem}.csv"))
    ranker = Method.parse(step).estimator()
    arrays = np.load(f"{stem}.npz")
    X = arrays["X"]
    y = arrays["y"]
    # This loads the compiled kernels, which is not to be timed.
    ranker.fit(X[:200], y[:200]).predict(X[:200])
    n_test = len(X) // 10
    return measure_call(lambda: ranker.fit(X[n_test:], y[n_test:]).predict(X[:n_test]))


@click.command(help=__doc__)
@click.argument("steps", nargs=-1)
def main(steps):
    rows = []
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        small_stem = Path(folder, "once")
        large_stem = Path(folder, "tenfold")
        # A child's peak memory starts at its parent's, so this process never loads the data.
        pool.submit(write_copies, small_stem, 1).result()
        pool.submit(write_copies, large_stem, 10).result()
        for step in steps or STEPS:
            small = pool.submit(measure, step, small_stem).result()
            large = pool.submit(measure, step, large_stem).result()
            ratio = large.seconds / small.seconds
            rows.append(
                [step, small.seconds, large.seconds, ratio, small.megabytes, large.megabytes]
            )
    headers = ["step", "CPU-s", "CPU-s, tenfold", "ratio", "MB", "MB, tenfold"]
    print(tabulate(rows, headers, "github", floatfmt=("", ".2f", ".1f", ".1f", ".0f", ".0f")))


if __name__ == "__main__":
    main()
