"""How often is a method called better than the constant on datasets of pure noise?

    python benchmarks/false_wins.py [--datasets 200] [--method forest]

Each dataset has 100 rows, 5 features and 4 labels, and its rankings do not depend on its features.
An exact 95% interval would lie above zero on 2.5% of them.
"""

from dataclasses import replace

import click
import numpy as np
from tabulate import tabulate

from mlplr import Dataset, run_study, scores_to_ranks
from mlplr.analysis.leads import BETTER
from mlplr.analysis.scores import score_results


def noise(seed: int) -> Dataset:
    rng = np.random.default_rng(seed)
    X, scores = rng.normal(size=(100, 5)), rng.normal(size=(100, 4))
    return Dataset(f"noise-{seed}", X, scores_to_ranks(scores), list("pqrst"), list("abcd"))


@click.command(help=__doc__)
@click.option("--datasets", default=200)
@click.option("--method", default="forest")
@click.option("--repeats", default=1)
@click.option("--jobs", type=int)
def main(datasets: int, method: str, repeats: int, jobs: int | None) -> None:
    data = [noise(seed) for seed in range(datasets)]
    results = run_study(datasets=data, methods=[method, "constant"], repeats=repeats, jobs=jobs)
    scores = score_results(results)
    wins = {"a positive mean lead": 0, "the plain t-test": 0, "the corrected t-test": 0}
    for dataset in data:
        paired = scores.paired(dataset.name)
        lead = paired.lead(method, "constant")
        uncorrected = replace(paired, test_ratio=0).lead(method, "constant")
        wins["a positive mean lead"] += lead.mean > 0
        wins["the plain t-test"] += uncorrected.verdict == BETTER
        wins["the corrected t-test"] += lead.verdict == BETTER
    print(tabulate(wins.items(), ["a win is", f"wins in {datasets} datasets"], "github"))


if __name__ == "__main__":
    main()
