"""What five measured scores add to a row's ranking, and how often the 80% intervals hold.

    python -m benchmarks.observed FOLDER... --datasets borylation SAT11-HAND

The datasets are the reaction screens of screens.py, in the folders, or ASlib's scenarios. In each
held-out row, five random cells are revealed, or half of a row with fewer than ten. Tau is among the
other cells, before and after.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.screens import DATASETS, SEEDS, protocol, reading_options
from mlplr import kendall_tau, load_dataset, predict_table, scores_to_ranks
from mlplr.experiments.label_evaluator import evaluator_for
from mlplr.experiments.method import Method
from mlplr.experiments.split import Split

SCREENS = [name for name, options in DATASETS.items() if "scores" in options]
N_REVEALED = 5
N_DRAWS = 10


def load(name, arguments):
    """Return a dataset with the split of the test, and its number of folds."""
    if name not in DATASETS:
        return load_dataset(name), 10
    keys = protocol(name, "new-labels" if arguments.new_labels else "new-rows")
    options = reading_options(name, arguments.folders)
    options |= {key: keys[key] for key in keys.keys() & {"shuffle", "group", "hold_out_labels"}}
    return load_dataset(options.pop("path"), **options), keys.get("folds", 10)


def coverage(interval, scores):
    low, high = interval
    return ((low <= scores) & (scores <= high))[np.isfinite(scores)].mean()


def measure(dataset, split, fold, method):
    """Return the figures of one fold."""
    evaluator = evaluator_for(dataset, split)
    model = evaluator.fit_fold(method, fold, split.fold_seeds()[fold])
    rows = evaluator.test_rows(fold)
    X = dataset.X.take(rows, axis=0)
    scores = dataset.scores[rows]
    if dataset.hold_out_labels:
        is_new = split.assign_labels(dataset) == fold
        new_scores = np.where(is_new, scores, np.nan)[:, split.label_order(dataset)]
        return {"coverage": coverage(model.predict_interval(X), new_scores)}

    figures = {"coverage": coverage(model.predict_interval(X), scores)}
    draws = np.tile(np.arange(len(rows)), N_DRAWS)
    X = X.take(draws, axis=0)
    scores = scores[draws]
    places = np.random.default_rng(fold).random(scores.shape).argsort(axis=1)
    is_revealed = places < min(N_REVEALED, scores.shape[1] // 2)
    observed = np.where(is_revealed, scores, np.nan)
    others = np.where(is_revealed, np.nan, scores)
    informed = predict_table(model, X, observed=observed)[model.label_names_].to_numpy(
        float, na_value=np.nan
    )
    figures["coverage after"] = coverage(model.predict_interval(X, observed), others)
    figures["tau before"] = kendall_tau(scores_to_ranks(others), model.predict(X))
    figures["gain"] = kendall_tau(scores_to_ranks(others), informed) - figures["tau before"]
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--datasets", nargs="+", default=SCREENS)
    parser.add_argument("--method", default="auto")
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS)
    parser.add_argument("--max-folds", type=int, help="run only the first folds")
    parser.add_argument("--new-labels", action="store_true", help="hold out labels, not rows")
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    method = Method.parse(arguments.method, {"objective": "regret"})
    table = {}
    for name in arguments.datasets:
        dataset, n_folds = load(name, arguments)
        tasks = []
        for seed in arguments.seeds:
            split = Split.first_repeat(dataset, n_folds, seed)
            for fold in range(split.n_folds)[: arguments.max_folds]:
                tasks.append(delayed(measure)(dataset, split, fold, method))
        table[name] = pd.DataFrame(Parallel(arguments.jobs)(tasks)).mean()
    table = pd.DataFrame(table).T
    table.loc["mean"] = table.mean()
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
