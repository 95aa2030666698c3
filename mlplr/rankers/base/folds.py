"""Fitting one ranker for each fold of a cross-validation."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from sklearn.base import clone

from mlplr.arrays import Attributes, Floats, Ints
from mlplr.rankers.foreign import able_to_read
from mlplr.rankers.preparation import is_plain


def trains_folds_together(ranker: Any) -> bool:
    return hasattr(ranker, "_fit_folds")


def seeded(ranker: Any, seed: int) -> Any:
    """An unfitted copy, with every `random_state` in it set."""
    names = [name for name in ranker.get_params() if name.split("__")[-1] == "random_state"]
    return clone(ranker).set_params(**dict.fromkeys(names, seed))


def predict_folds(
    ranker: Any, X: Attributes, y: Floats, fold_of_row: Ints, seeds: Mapping[int, int]
) -> Iterator[Any]:
    """For each fold that has a seed, train on the other rows and predict its own.

    The rows must be shuffled already.
    """
    fitted = _fit_folds(ranker, X, y, fold_of_row, seeds)
    for fold, model in zip(seeds, fitted, strict=True):
        yield model.predict(X.take(np.flatnonzero(fold_of_row == fold), axis=0))


def _fit_folds(
    ranker: Any, X: Attributes, y: Floats, fold_of_row: Ints, seeds: Mapping[int, int]
) -> Iterator[Any]:
    if trains_folds_together(ranker) and is_plain(X):
        yield from ranker._fit_folds(X, y, fold_of_row, seeds)
        return
    for fold, seed in seeds.items():
        model, train = able_to_read(X, seeded(ranker, seed)), np.flatnonzero(fold_of_row != fold)
        if trains_folds_together(ranker):  # Alone it must meet the rows as it would in a batch.
            model.set_params(shuffle=False)
        model.fit(X.take(train, axis=0), y[train])
        yield model
