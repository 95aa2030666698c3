"""Time the label ranking tree LRT against scikit-lr's tree, on ten folds of each dataset.

    python benchmarks/tree.py [DATASET ...]

It needs scikit-lr 0.3.0, which installs on Python 3.13 and is no dependency of mlplr. Both trees
run in one process on the same folds, and split no node with fewer than twice as many rows as
labels. Times cover fitting and predicting.
"""

import time
from importlib.metadata import version

import click
import numpy as np
from sklearn.model_selection import KFold
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from mlplr import TreeRanker, kendall_tau, load_dataset
from mlplr.datasets.catalogue.entries import GROUPS


def cross_validate(tree, X, y):
    """Return the total CPU-seconds and the mean tau of a 10-fold cross-validation."""
    tree.fit(X[:100], y[:100]).predict(X[:100])  # Compiling and loading are not to be timed.
    seconds = 0.0
    taus = []
    for train, test in KFold(10, shuffle=True, random_state=0).split(X):
        start = time.process_time()
        predicted = tree.fit(X[train], y[train]).predict(X[test])
        seconds += time.process_time() - start
        taus.append(kendall_tau(y[test], predicted))
    return seconds, np.mean(taus)


def compare(dataset_name):
    """Return the CPU-seconds of LRT and of scikit-lr's tree, and then their two mean taus."""
    from sklr.tree import DecisionTreeLabelRanker  # Imported here so that --help works without it.

    dataset = load_dataset(dataset_name)
    X = np.asarray(dataset.X, dtype=float)
    y = np.asarray(dataset.y, dtype=np.int64)
    sklr_tree = DecisionTreeLabelRanker(min_samples_split=2 * y.shape[1], random_state=0)
    lrt_seconds, lrt_tau = cross_validate(TreeRanker(), X, y)
    sklr_seconds, sklr_tau = cross_validate(sklr_tree, X, y)
    return lrt_seconds, sklr_seconds, lrt_tau, sklr_tau


def table_row(name, lrt_seconds, sklr_seconds, lrt_tau, sklr_tau):
    return name, lrt_seconds, sklr_seconds, lrt_seconds / sklr_seconds, lrt_tau, sklr_tau


@click.command(help=__doc__)
@click.argument("datasets", nargs=-1)
def main(datasets):
    datasets = datasets or GROUPS["paper"]
    with threadpool_limits(1):
        measurements = np.array([compare(name) for name in datasets])
    rows = [table_row(name, *values) for name, values in zip(datasets, measurements, strict=True)]
    total_seconds = measurements[:, :2].sum(axis=0)
    mean_taus = measurements[:, 2:].mean(axis=0)
    rows.append(table_row("all", *total_seconds, *mean_taus))
    sklr = f"scikit-lr {version('scikit-lr')}"
    headers = ["dataset", "LRT, CPU-s", f"{sklr}, CPU-s", "ratio", "LRT, tau", f"{sklr}, tau"]
    formats = ["", ".2f", ".2f", ".2f", ".3f", ".3f"]
    print(tabulate(rows, headers, tablefmt="github", floatfmt=formats))


if __name__ == "__main__":
    main()
