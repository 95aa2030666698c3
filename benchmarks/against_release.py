"""Compare this checkout with release 1.1.0 on four long jobs, which must give the same output.

    python benchmarks/against_release.py OLD_PYTHON [predict] [table2] [ties] [stats]

OLD_PYTHON is the Python of a venv with that release. To make one:

\b
    git worktree add ../mlplr-1.1.0 f39e9db
    python -m venv ../mlplr-1.1.0/.venv
    ../mlplr-1.1.0/.venv/bin/pip install ../mlplr-1.1.0

The old release makes the models and the results file, which both then read. The two take turns to
run first, and each figure is a median. The job table2 needs the paper's datasets. Needs POSIX.
"""

import compileall
import os
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
import numpy as np
import pandas as pd
from commands import cost
from large_results import DATASETS, METHODS, repeat_results
from shapes import N_TRAIN, make_features_and_scores
from tabulate import tabulate

N_RUNS = 7
N_TRAINING_ROWS = 1000
N_PREDICTED_ROWS = 200_000
N_TIED_LABELS = 500

FIT_TIES = """
import pickle, numpy, mlplr
ranker = mlplr.DeepLabelRanker(objective="tau_x", random_state=0)
ranker.fit(numpy.load("X.npy"), mlplr.scores_to_ranks(numpy.load("scores.npy")))
with open("ranker.pickle", "wb") as stream:
    pickle.dump(ranker, stream)
"""
PREDICT_TIES = """
import pickle, time, numpy
with open("ranker.pickle", "rb") as stream:
    ranker = pickle.load(stream)
X = numpy.load("new.npy")
ranker.predict(X[:1])  # This compiles or loads the kernels.
start = time.perf_counter()
positions = ranker.predict(X)
print(time.perf_counter() - start)
print(positions.tolist())
"""


class Release(NamedTuple):
    python: str
    import_path: str  # It comes before the packages that this Python has installed.

    def command(self, folder, *arguments):
        """Run an mlplr command, and return its cost and its standard output."""
        output = folder / "output"
        measured = cost(*arguments, python=self.python, output=output, PYTHONPATH=self.import_path)
        return measured, output.read_bytes()

    def script(self, folder, code):
        """Run Python code in a folder, and return its standard output."""
        environment = os.environ | {"PYTHONPATH": self.import_path}
        return subprocess.check_output([self.python, "-c", code], cwd=folder, env=environment)


# Each job prepares its inputs. It returns a function that runs one release on them, and gives its
# figure and its output.


def predict_job(folder, old, new):
    table = make_table(N_TRAINING_ROWS + N_PREDICTED_ROWS)
    features = table.filter(regex="^(number|category)")
    table[:N_TRAINING_ROWS].to_csv(folder / "training.csv", index=False)
    features[:N_TRAINING_ROWS].to_csv(folder / "few.csv", index=False)
    features[N_TRAINING_ROWS:].to_csv(folder / "many.csv", index=False)
    model = folder / "model.mlplr"
    dataset = ["--dataset", folder / "training.csv", "--scores", "yield *", "--best", "high"]
    old.command(folder, "train", *dataset, "--no-estimate", "--out", model)
    flags = ["--top", 1, "--chances", "--scores"]
    for release in (old, new):  # This fills numba's cache.
        release.command(folder, "predict", model, folder / "few.csv", *flags)

    def run(release):
        measured, output = release.command(folder, "predict", model, folder / "many.csv", *flags)
        return measured.seconds, output

    return run


def table2_job(folder, old, new):
    def run(release):
        measured, output = release.command(folder, "reproduce-table2", "--format", "csv")
        return measured.seconds, output

    for release in (old, new):  # This fills numba's cache.
        run(release)
    return run


def ties_job(folder, old, new):
    X, scores = make_features_and_scores(N_TIED_LABELS, n_features=10)
    np.save(folder / "X.npy", X[:N_TRAIN])
    np.save(folder / "scores.npy", scores[:N_TRAIN].round())
    np.save(folder / "new.npy", X[N_TRAIN:])
    old.script(folder, FIT_TIES)

    def run(release):
        seconds, positions = release.script(folder, PREDICT_TIES).splitlines()
        return float(seconds), positions

    return run


def stats_job(folder, old, new):
    path = folder / "results.csv"
    study = ["--dataset", ",".join(DATASETS), "--method", ",".join(METHODS)]
    old.command(folder, "run", *study, "--out", path)
    repeat_results(path)

    def run(release):
        measured, output = release.command(folder, "stats", path, "--format", "csv")
        return measured.megabytes, output

    return run


JOBS = {
    "predict": (predict_job, "seconds"),
    "table2": (table2_job, "seconds"),
    "ties": (ties_job, "seconds"),
    "stats": (stats_job, "peak MB"),
}


def make_table(n_rows):
    """Return seven numeric features, three categorical ones, and the scores of eight labels."""
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(n_rows, 7))
    scores = np.tanh(numbers @ rng.normal(size=(7, 8)) / 2) + 0.3 * rng.normal(size=(n_rows, 8))
    table = pd.DataFrame(numbers.round(3)).add_prefix("number ")
    for index, n_categories in enumerate([3, 6, 12]):
        codes = rng.integers(n_categories, size=n_rows)
        table[f"category {index}"] = [f"kind {chr(ord('a') + code)}" for code in codes]
        scores += 0.4 * rng.normal(size=(n_categories, 8))[codes]
    return table.join(pd.DataFrame(scores.round(3)).add_prefix("yield "))


def median_figures(name, old, new):
    """Return the median figures of the old and the new release on a job."""
    job, _ = JOBS[name]
    figures = {old: [], new: []}
    outputs = set()
    with TemporaryDirectory() as folder:
        run = job(Path(folder), old, new)
        for index in range(N_RUNS):
            for release in (new, old) if index % 2 else (old, new):
                figure, output = run(release)
                figures[release].append(figure)
                outputs.add(output)
    if len(outputs) > 1:
        raise click.ClickException(f"the outputs of the job {name} differ")
    return statistics.median(figures[old]), statistics.median(figures[new])


@click.command(help=__doc__)
@click.argument("old_python", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("jobs", nargs=-1, type=click.Choice(list(JOBS)))
def main(old_python, jobs):
    # Resolving the link to a venv's Python would leave the venv.
    old = Release(str(old_python.absolute()), import_path="")
    checkout = Path(__file__).resolve().parents[1]
    new = Release(sys.executable, import_path=str(checkout))
    # pip gave the old release its bytecode. With PYTHONDONTWRITEBYTECODE, this one would have none.
    compileall.compile_dir(checkout / "mlplr", quiet=1)
    rows = []
    for name in jobs or JOBS:
        _, unit = JOBS[name]
        old_figure, new_figure = median_figures(name, old, new)
        rows.append([name, unit, old_figure, new_figure, old_figure / new_figure])
    headers = ["job", "unit", "release 1.1.0", "this checkout", "ratio"]
    print(tabulate(rows, headers, "github", floatfmt=".2f"))


if __name__ == "__main__":
    main()
