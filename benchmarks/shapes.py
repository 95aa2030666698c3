"""Measure how the cost of one fit grows with the numbers of labels and of features.

    python benchmarks/shapes.py [METHOD:N_LABELS:N_FEATURES ...]

Each fit has 2,000 rows of noisy, smooth scores, and predicts 200 more. It runs on one thread in a
new process, and its memory is that process's peak. Needs POSIX.

Name some jobs, such as forest:50:10, to run only those.
"""

import time
from concurrent.futures import ProcessPoolExecutor

import click
import numpy as np
from commands import peak_megabytes
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from mlplr import kendall_tau, scores_to_ranks
from mlplr.experiments.method import Method

N_TRAIN = 2000
N_TEST = 200
N_INFORMATIVE = 10  # Any further features are noise.
N_HIDDEN = 16  # The scores come from a random network with this many hidden units.
N_LABELS_AS_FEATURES_GROW = 10
MAIN_METHODS = ("forest", "deep", "auto")


def default_jobs():
    jobs = []
    for method in MAIN_METHODS:
        jobs += [f"{method}:{n_labels}:10" for n_labels in (50, 100, 500)]
    for objective in ("tau_x", "regret"):
        for method in ("deep", "auto"):
            jobs += [f"{method}(objective={objective}):{n_labels}:10" for n_labels in (50, 500)]
    jobs += [f"labelwise:{n_labels}:10" for n_labels in (50, 100)]
    for method in MAIN_METHODS:
        for n_features in (10, 100, 1000):
            jobs.append(f"{method}:{N_LABELS_AS_FEATURES_GROW}:{n_features}")
    return jobs


def parse_job(job):
    method, n_labels, n_features = job.split(":")
    return method, int(n_labels), int(n_features)


def make_features_and_scores(n_labels, n_features):
    """Return arrays of shapes (N_TRAIN + N_TEST, n_features) and (N_TRAIN + N_TEST, n_labels)."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N_TRAIN + N_TEST, n_features))
    hidden = np.tanh(X[:, :N_INFORMATIVE] @ rng.normal(size=(N_INFORMATIVE, N_HIDDEN)) / 2)
    signal = hidden @ rng.normal(size=(N_HIDDEN, n_labels))
    noise = rng.normal(size=signal.shape)
    return X, signal / 2 + 0.3 * noise


def measure(job):
    """Return the CPU-seconds to fit, those to predict, the test tau, and the peak megabytes."""
    method, n_labels, n_features = parse_job(job)
    X, scores = make_features_and_scores(n_labels, n_features)
    needs_ties = "tau_x" in method
    y = scores_to_ranks(scores.round() if needs_ties else scores)
    ranker = Method.parse(method).estimator().set_params(random_state=0)

    def fit_first(n_rows, n_labels):
        fit_params = {"scores": scores[:n_rows, :n_labels]} if "regret" in method else {}
        # A subset of the labels must be ranked afresh, so that its positions start at 1.
        positions = scores_to_ranks(-y[:n_rows, :n_labels])
        return ranker.fit(X[:n_rows], positions, **fit_params)

    with threadpool_limits(1):
        # This loads the compiled kernels, which is not to be timed. Some of them run only
        # with more than 32 labels.
        fit_first(n_rows=4, n_labels=33).predict(X[:1])
        start = time.process_time()
        fit_first(N_TRAIN, n_labels)
        fit_end = time.process_time()
        predicted = ranker.predict(X[N_TRAIN:])
    predict_seconds = time.process_time() - fit_end
    return fit_end - start, predict_seconds, kendall_tau(y[N_TRAIN:], predicted), peak_megabytes()


@click.command(help=__doc__)
@click.argument("jobs", nargs=-1)
def main(jobs):
    jobs = jobs or default_jobs()
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        measurements = list(pool.map(measure, jobs))
    # A series is one method's jobs with ever more labels, or with ever more features.
    first_seconds_of_series = {}
    rows = []
    for job, (fit_seconds, predict_seconds, tau, megabytes) in zip(jobs, measurements, strict=True):
        method, n_labels, n_features = parse_job(job)
        series = method, n_labels == N_LABELS_AS_FEATURES_GROW
        seconds = fit_seconds + predict_seconds
        ratio = seconds / first_seconds_of_series.setdefault(series, seconds)
        rows.append(
            [method, n_labels, n_features, fit_seconds, predict_seconds, ratio, tau, megabytes]
        )
    headers = ["method", "labels", "features", "fit, CPU-s", "predict", "ratio", "tau", "MB"]
    formats = ["", "", "", ".1f", ".2f", ".1f", ".3f", ".0f"]
    print(tabulate(rows, headers, "github", floatfmt=formats))


if __name__ == "__main__":
    main()
