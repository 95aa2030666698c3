"""How well do the probabilities of `deep` or `auto` match what happens in held-out rows?

    python benchmarks/calibration.py [--method auto] [--seed 0]

Small datasets are cross-validated in thirds, and of a large one a single third is held out. ECE
is the mean gap between forecast and frequency over ten equal intervals of the forecast. The base
rate forecasts each pair, or each first label, by its frequency in the training rows.
"""

from itertools import islice

import click
import numpy as np
from sklearn.model_selection import KFold
from tabulate import tabulate

from mlplr import AutoRanker, DeepLabelRanker, load_dataset
from mlplr.datasets.catalogue.entries import GROUPS
from mlplr.rankings.pairs import outcomes

METHODS = {"deep": DeepLabelRanker, "auto": AutoRanker}
MEASURES = ("ECE", "Brier", "base rate")


def calibration_error(forecast: np.ndarray, happened: np.ndarray) -> float:
    interval = np.minimum(10 * forecast, 9).astype(int).ravel()
    return np.abs(np.bincount(interval, (forecast - happened).ravel())).sum() / forecast.size


def measures(folds: list[tuple[np.ndarray, ...]]) -> list[float]:
    forecast, base_rate, happened = map(np.concatenate, zip(*folds, strict=True))
    briers = [np.square(each - happened).mean() for each in (forecast, base_rate)]
    return [calibration_error(forecast, happened), *briers]


def evaluate(name: str, method: str, seed: int) -> list[float]:
    data = load_dataset(name)
    X, y = np.asarray(data.X), np.asarray(data.y)
    first, second = np.triu_indices(y.shape[1], 1)
    pairs, firsts = [], []
    thirds = KFold(3, shuffle=True, random_state=seed).split(X)
    for train, test in islice(thirds, 3 if len(X) < 3000 else 1):
        ranker = METHODS[method](random_state=seed).fit(X[train], y[train])
        for folds, forecast, happened in (
            (pairs, ranker.predict_pairwise_proba(X[test])[:, first, second], outcomes(y)),
            (firsts, ranker.predict_first_proba(X[test]), y == 1),
        ):
            base_rate = np.broadcast_to(happened[train].mean(axis=0), forecast.shape)
            folds.append((forecast, base_rate, happened[test]))
    return measures(pairs) + measures(firsts)


@click.command(help=__doc__)
@click.option("--method", type=click.Choice(list(METHODS)), default="deep")
@click.option("--seed", default=0)
def main(method: str, seed: int) -> None:
    table = {name: evaluate(name, method, seed) for name in GROUPS["paper"]}
    table["mean"] = list(np.mean(list(table.values()), axis=0))
    headers = [f"{event}: {measure}" for event in ("pair", "first") for measure in MEASURES]
    rows = [[name, *values] for name, values in table.items()]
    print(tabulate(rows, ["dataset", *headers], tablefmt="pipe", floatfmt=".3f"))


if __name__ == "__main__":
    main()
