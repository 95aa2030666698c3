"""Time resuming a study of 1,000,000 result rows, against pandas reading its results file.

The file repeats one real cross-validation under new repeat numbers, and lacks its last repeat.
`against_release.py` measures `stats` on such a file.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from commands import cost

DATASETS = ["iris", "wine"]
METHODS = ["GA", "LA", "CA", "WSGA", "SSGA"]
N_REPEATS = 10_000


def repeat_results(path):
    """Rewrite a results file of one repeat, so that it has all but the last of `N_REPEATS`."""
    one_repeat = pd.read_csv(path, dtype=object)
    results = one_repeat.loc[one_repeat.index.repeat(N_REPEATS - 1)]
    # The copies of a row share its index, so this numbers them from 0.
    results.assign(repeat=results.groupby(level=0).cumcount()).to_csv(path, index=False)


def main():
    with TemporaryDirectory() as folder:
        study_path = Path(folder, "study.toml")
        study_path.write_text(f"datasets = {DATASETS}\nmethods = {METHODS}", encoding="utf-8")
        results_path = Path(folder, "results.csv")
        cost("study", study_path, "--out", results_path)
        repeat_results(results_path)
        start = time.perf_counter()
        pd.read_csv(results_path)
        pandas_seconds = time.perf_counter() - start
        study = cost("study", study_path, "--repeats", N_REPEATS, "--out", results_path)
    ratio = study.seconds / pandas_seconds
    print(f"{study.seconds:.1f} s, {ratio:.1f} times read_csv, and {study.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
