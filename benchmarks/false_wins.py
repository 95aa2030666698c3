"""Count how often a method is declared better than the constant ranking on pure noise.

    python benchmarks/false_wins.py [--datasets 200] [--method forest]

Each dataset has 100 rows, 5 features and 4 labels, and its rankings do not depend on its features.
Every win is thus a false positive. An exact 95% interval would lie above zero on 2.5% of them.
"""

from dataclasses import replace

import click
import numpy as np
from tabulate import tabulate

from mlplr import Dataset, run_study, scores_to_ranks
from mlplr.analysis.leads import BETTER
from mlplr.analysis.scores import score_results


def make_noise_dataset(seed: int) -> Dataset:
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(100, 5))
    y = scores_to_ranks(rng.normal(size=(100, 4)))
    feature_names = list("pqrst")
    label_names = list("abcd")
    return Dataset(f"noise-{seed}", X, y, feature_names, label_names)


@click.command(help=__doc__)
@click.option("--datasets", "n_datasets", default=200)
@click.option("--method", default="forest")
@click.option("--repeats", default=1)
@click.option("--jobs", type=int)
def main(n_datasets: int, method: str, repeats: int, jobs: int | None) -> None:
    datasets = [make_noise_dataset(seed) for seed in range(n_datasets)]
    results = run_study(datasets=datasets, methods=[method, "constant"], repeats=repeats, jobs=jobs)
    scores = score_results(results)
    n_wins = {"a positive mean lead": 0, "the plain t-test": 0, "the corrected t-test": 0}
    for dataset in datasets:
        paired = scores.paired(dataset.name)
        corrected = paired.lead(method, "constant")
        # The correction for overlapping training sets vanishes with the test-to-training ratio.
        uncorrected = replace(paired, test_ratio=0).lead(method, "constant")
        if corrected.mean > 0:
            n_wins["a positive mean lead"] += 1
        if uncorrected.verdict == BETTER:
            n_wins["the plain t-test"] += 1
        if corrected.verdict == BETTER:
            n_wins["the corrected t-test"] += 1
    print(tabulate(n_wins.items(), ["a win is", f"wins in {n_datasets} datasets"], "github"))


if __name__ == "__main__":
    main()
