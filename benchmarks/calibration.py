"""Measure how well the probabilities of `deep` or `auto` are calibrated on held-out rows.

    python benchmarks/calibration.py [--method auto] [--seed 0]

Two kinds of event are predicted: that one label of a pair precedes the other, and that a label is
ranked first. Small datasets get 3-fold cross-validation, and large ones only its first fold.

ECE, the expected calibration error, is the mean absolute difference between predicted probability
and observed frequency, over ten equal bins. Brier is the mean squared error of the probabilities.
The base rate is the Brier score of predicting each event by its frequency in the training rows.
"""

from typing import NamedTuple

import click
import numpy as np
from sklearn.model_selection import KFold
from tabulate import tabulate

from mlplr import AutoRanker, DeepLabelRanker, load_dataset
from mlplr.datasets.catalogue.entries import GROUPS
from mlplr.rankings.pairs import outcomes

METHODS = {"deep": DeepLabelRanker, "auto": AutoRanker}
METRICS = ("ECE", "Brier", "base rate")
N_BINS = 10
MIN_LARGE_ROWS = 3000


class Fold(NamedTuple):
    """The predictions and outcomes of one test fold, each of shape (n_test_rows, n_events)."""

    predicted: np.ndarray
    base_rate: np.ndarray
    observed: np.ndarray


def make_fold(predicted: np.ndarray, train_events: np.ndarray, test_events: np.ndarray) -> Fold:
    base_rate = np.broadcast_to(train_events.mean(axis=0), predicted.shape)
    return Fold(predicted, base_rate, test_events)


def expected_calibration_error(predicted: np.ndarray, observed: np.ndarray) -> float:
    bins = np.minimum(N_BINS * predicted, N_BINS - 1).astype(int)
    error_per_bin = np.bincount(bins.ravel(), weights=(predicted - observed).ravel())
    return np.abs(error_per_bin).sum() / predicted.size


def brier_score(predicted: np.ndarray, observed: np.ndarray) -> float:
    return np.square(predicted - observed).mean()


def pooled_metrics(folds: list[Fold]) -> list[float]:
    """Return the METRICS over the test rows of all the folds."""
    predicted = np.concatenate([fold.predicted for fold in folds])
    base_rate = np.concatenate([fold.base_rate for fold in folds])
    observed = np.concatenate([fold.observed for fold in folds])
    return [
        expected_calibration_error(predicted, observed),
        brier_score(predicted, observed),
        brier_score(base_rate, observed),
    ]


def evaluate(dataset_name: str, method: str, seed: int) -> list[float]:
    """Return the METRICS for pairs of labels, followed by those for first places."""
    dataset = load_dataset(dataset_name)
    X = np.asarray(dataset.X)
    y = np.asarray(dataset.y)
    first_labels, second_labels = np.triu_indices(y.shape[1], 1)
    pair_events = outcomes(y)
    first_place_events = y == 1
    splits = list(KFold(3, shuffle=True, random_state=seed).split(X))
    if len(X) >= MIN_LARGE_ROWS:
        splits = splits[:1]

    pair_folds = []
    first_place_folds = []
    for train, test in splits:
        ranker = METHODS[method](random_state=seed).fit(X[train], y[train])
        predicted = ranker.predict_pairwise_proba(X[test])[:, first_labels, second_labels]
        pair_folds.append(make_fold(predicted, pair_events[train], pair_events[test]))
        predicted = ranker.predict_first_proba(X[test])
        first_place_folds.append(
            make_fold(predicted, first_place_events[train], first_place_events[test])
        )
    return pooled_metrics(pair_folds) + pooled_metrics(first_place_folds)


@click.command(help=__doc__)
@click.option("--method", type=click.Choice(list(METHODS)), default="deep")
@click.option("--seed", default=0)
def main(method: str, seed: int) -> None:
    table = {name: evaluate(name, method, seed) for name in GROUPS["paper"]}
    table["mean"] = list(np.mean(list(table.values()), axis=0))
    headers = [f"{event}: {metric}" for event in ("pair", "first") for metric in METRICS]
    rows = [[name, *values] for name, values in table.items()]
    print(tabulate(rows, ["dataset", *headers], tablefmt="pipe", floatfmt=".3f"))


if __name__ == "__main__":
    main()
