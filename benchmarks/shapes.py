"""How the cost of one fit grows with the labels and with the attributes.

Each fit has 2,000 rows of noisy, smooth scores, and predicts 200 more. It runs on one thread in a
new process, and its memory is that process's peak. Needs POSIX.

A job is METHOD:LABELS:ATTRIBUTES. Name some to run only those, as with an older release.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from commands import peak_megabytes
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from mlplr import kendall_tau, scores_to_ranks
from mlplr.experiments.method import Method

ROWS, NEW_ROWS = 2000, 200
OBJECTIVES = [f"{name}(objective={o})" for o in ("tau_x", "regret") for name in ("deep", "auto")]
JOBS = [
    *(f"{name}:{k}:10" for name in ("forest", "deep", "auto") for k in (50, 100, 500)),
    *(f"{name}:{k}:10" for name in OBJECTIVES for k in (50, 500)),
    *(f"labelwise:{k}:10" for k in (50, 100)),
    *(f"{name}:10:{width}" for name in ("forest", "deep", "auto") for width in (10, 100, 1000)),
]


def measure(job):
    name, labels, attributes = job.split(":")
    rng = np.random.default_rng(0)
    X = rng.normal(size=(ROWS + NEW_ROWS, int(attributes)))
    scores = np.tanh(X[:, :10] @ rng.normal(size=(10, 16)) / 2) @ rng.normal(size=(16, int(labels)))
    scores = scores / 2 + 0.3 * rng.normal(size=scores.shape)
    y = scores_to_ranks(scores.round() if "tau_x" in name else scores)
    ranker = Method.parse(name).estimator().set_params(random_state=0)

    def fit(rows, labels):
        known = {"scores": scores[:rows, :labels]} if "regret" in name else {}
        return ranker.fit(X[:rows], scores_to_ranks(-y[:rows, :labels]), **known)

    with threadpool_limits(1):
        fit(4, 33).predict(X[:1])  # Loads the kernels.
        start = time.process_time()
        fit(ROWS, None)
        fitted = time.process_time()
        predicted = ranker.predict(X[ROWS:])
    seconds = fitted - start, time.process_time() - fitted
    return name, labels, attributes, *seconds, kendall_tau(y[ROWS:], predicted), peak_megabytes()


def main():
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        rows = list(pool.map(measure, sys.argv[1:] or JOBS))
    first, table = {}, []
    for name, labels, attributes, fit, predict, *rest in rows:
        least = first.setdefault((name, labels == "10"), fit + predict)
        table.append([name, labels, attributes, fit, predict, (fit + predict) / least, *rest])
    header = ["method", "labels", "attributes", "fit, CPU-s", "predict", "ratio", "tau", "MB"]
    print(
        tabulate(table, header, "github", floatfmt=("",) * 3 + (".1f", ".2f", ".1f", ".3f", ".0f"))
    )


if __name__ == "__main__":
    main()
