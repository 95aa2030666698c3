"""Time resuming and summarising a results file of 1,000,000 rows, against pandas reading it.

The file repeats one real cross-validation under new repeat numbers, and lacks its last repeat.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from commands import cost
from tabulate import tabulate

from mlplr import run_study

DATASETS = ["iris", "wine"]
METHODS = ["GA", "LA", "CA", "WSGA", "SSGA"]
N_REPEATS = 10_000


def write_unfinished_results(path):
    one_repeat = run_study(datasets=DATASETS, methods=METHODS)
    results = one_repeat.loc[one_repeat.index.repeat(N_REPEATS)]
    # The copies of a row share its index, so this numbers them from 0.
    results = results.assign(repeat=results.groupby(level=0).cumcount())
    results[results["repeat"] < N_REPEATS - 1].to_csv(path, index=False)


def main():
    with TemporaryDirectory() as folder:
        results_path = Path(folder, "results.csv")
        write_unfinished_results(results_path)
        study_path = Path(folder, "study.toml")
        study_path.write_text(f"datasets = {DATASETS}\nmethods = {METHODS}", encoding="utf-8")
        start = time.perf_counter()
        pd.read_csv(results_path)
        pandas_seconds = time.perf_counter() - start
        costs = {
            "study": cost("study", study_path, "--repeats", N_REPEATS, "--out", results_path),
            "stats": cost("stats", results_path),
        }
    rows = [
        (command, seconds, seconds / pandas_seconds, megabytes)
        for command, (seconds, megabytes) in costs.items()
    ]
    print(tabulate(rows, ["command", "seconds", "x read_csv", "MB"], "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
