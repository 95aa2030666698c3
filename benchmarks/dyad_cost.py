"""What the models of dyads add to the cost of `auto` on large tables.

    python benchmarks/dyad_cost.py

Each table is synthetic, with 10 features for the rows and 8 for the labels. `auto` is fitted with
the label features, and as release 1.1.0 would fit it. Tau is on 200 new rows.
"""

import time

import numpy as np
from tabulate import tabulate

from mlplr import AutoRanker, kendall_tau, scores_to_ranks

N_TEST = 200
# The rows, the labels, the share of missing cells, and the objective.
TABLES = [(2000, 50, 0, "tau"), (2000, 50, 0, "regret"), (20_000, 10, 0.5, "regret")]


class AutoWithoutDyads(AutoRanker):
    def _uses_dyads(self, data):
        return False


def measure(ranker, X, scores, is_missing):
    """Return the CPU-seconds of the fit, and the tau on the last rows."""
    training = np.where(is_missing, np.nan, scores[:-N_TEST])
    start = time.process_time()
    ranker.fit(X[:-N_TEST], scores_to_ranks(training), scores=training)
    seconds = time.process_time() - start
    return seconds, kendall_tau(scores_to_ranks(scores[-N_TEST:]), ranker.predict(X[-N_TEST:]))


def main():
    rng = np.random.default_rng(0)
    lines = []
    for n_rows, n_labels, missing_share, objective in TABLES:
        X = rng.normal(size=(n_rows + N_TEST, 10))
        labels = rng.normal(size=(n_labels, 8))
        of_rows = np.tanh(X @ rng.normal(size=(10, 16)) / 2)
        of_labels = np.tanh(labels @ rng.normal(size=(8, 16)) / 2)
        scores = of_rows @ of_labels.T / 2 + 0.3 * rng.normal(size=(len(X), n_labels))
        is_missing = rng.random((n_rows, n_labels)) < missing_share

        plain = AutoWithoutDyads(objective=objective, random_state=0)
        plain.fit(X[:5], scores_to_ranks(scores[:5]), scores=scores[:5])  # It loads the kernels.
        plain_seconds, plain_tau = measure(plain, X, scores, is_missing)
        ranker = AutoRanker(label_features=labels, objective=objective, random_state=0)
        seconds, tau = measure(ranker, X, scores, is_missing)
        ratio = seconds / plain_seconds
        lines.append([n_rows, n_labels, missing_share, objective, seconds, ratio, plain_tau, tau])
    headers = ["rows", "labels", "missing", "objective", "CPU-s", "ratio", "tau before", "tau"]
    print(tabulate(lines, headers, "github", floatfmt=".3g"))


if __name__ == "__main__":
    main()
