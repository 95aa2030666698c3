"""Time LRT beside scikit-lr's tree: ten folds of each dataset, in one process.

    python benchmarks/tree.py [DATASET ...]

It needs scikit-lr 0.3.0, which installs on Python 3.13 and is no dependency of mlplr. Both trees
get the same folds and stop at twice as many rows as labels. Times cover fitting and predicting.
"""

import sys
import time
from importlib.metadata import version

import numpy as np
from sklearn.model_selection import KFold
from sklr.tree import DecisionTreeLabelRanker
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from mlplr import TreeRanker, kendall_tau, load_dataset
from mlplr.datasets.catalogue.entries import GROUPS


def cross_validate(tree, X, y):
    """CPU-seconds and mean tau."""
    tree.fit(X[:100], y[:100]).predict(X[:100])  # Compiling and loading are not timed.
    seconds, taus = 0.0, []
    for train, test in KFold(10, shuffle=True, random_state=0).split(X):
        start = time.process_time()
        predicted = tree.fit(X[train], y[train]).predict(X[test])
        seconds += time.process_time() - start
        taus.append(kendall_tau(y[test], predicted))
    return seconds, np.mean(taus)


def compare(name):
    dataset = load_dataset(name)
    X, y = np.asarray(dataset.X, dtype=float), np.asarray(dataset.y, dtype=np.int64)
    other = DecisionTreeLabelRanker(min_samples_split=2 * y.shape[1], random_state=0)
    return *cross_validate(TreeRanker(), X, y), *cross_validate(other, X, y)


def main(names):
    with threadpool_limits(1):
        figures = np.array([compare(name) for name in names])
    overall = np.where([True, False, True, False], figures.sum(axis=0), figures.mean(axis=0))
    rows = [
        (name, ours, theirs, ours / theirs, our_tau, their_tau)
        for name, (ours, our_tau, theirs, their_tau) in zip(
            [*names, "all"], [*figures, overall], strict=True
        )
    ]
    other = f"scikit-lr {version('scikit-lr')}"
    headers = ["dataset", "LRT, CPU-s", f"{other}, CPU-s", "ratio", "LRT, tau", f"{other}, tau"]
    formats = ["", ".2f", ".2f", ".2f", ".3f", ".3f"]
    print(tabulate(rows, headers, tablefmt="github", floatfmt=formats))


if __name__ == "__main__":
    main(sys.argv[1:] or GROUPS["paper"])
